"""Saving the files that rows link to."""

from contextlib import closing
from pathlib import Path

import pytest

from gluecrawl.errors import UsageError
from gluecrawl.jobs.job import describe
from gluecrawl.store import jobs
from gluecrawl.store.database import connect
from tests.support.site import Reply, html

COLUMNS = ("--columns", "title,pdf:url")
LINKS = ["/a/minutes.pdf", "/b/minutes.pdf", "/a/minutes.pdf", "/..%2F..%2F.profile.pdf", "/get.php?id=5", "/gone.pdf"]


def publish(site, links):
    cards = "".join(
        f'<li class="report"><h3>Report on ward {number}</h3><a class="pdf" href="{link}">PDF</a></li>'
        for number, link in enumerate(links)
    )
    site.pages = {
        "/": html(f"<ul>{cards}</ul>"),
        "/gone.pdf": Reply("Gone", 404),
        "*": lambda seen: Reply(f"%PDF {seen.target}", content_type="application/pdf"),
    }


def test_each_file_is_saved_once_under_a_safe_name(cli, site):
    publish(site, LINKS)
    words = ("scrape", site.url(), *COLUMNS, "--download", "PDF", "--accept", "-o", "reports.csv")
    assert "1 file could not be read" in cli(*words).stderr
    rows = cli.rows("reports.csv")
    paths = [Path(row["pdf_file"]) for row in rows[:-1]]
    assert [path.read_text() for path in paths] == [f"%PDF {link}" for link in LINKS[:-1]]
    assert [path.name[:-17] for path in paths] == ["minutes", "minutes", "minutes", "profile", "get-php"]
    assert set(paths) == set((cli.folder / "reports_files").glob("*.pdf")) and rows[-1]["pdf_file"] == ""
    site.seen.clear()
    cli(*words)
    assert (cli.rows("reports.csv"), site.requested) == (rows, ["/", "/gone.pdf"])


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply("x" * 200_000, content_type="application/pdf"), "limit"),
        (html("<p>Please accept our terms.</p>"), "a web page in its place"),
    ],
    ids=["too large", "a page"],
)
def test_a_file_that_is_not_saved_makes_the_run_partial(cli, site, reply, message):
    publish(site, [f"/{number}.pdf" for number in range(4)])
    site.pages["/2.pdf"] = reply
    job = f'url = "{site.url()}"\ncolumns = "title,pdf:url"\ndownload = "pdf"\ndownload_dir = "saved"\naccept = true'
    (cli.folder / "job.toml").write_text(job)
    done = cli.scrapy("-a", "job=job.toml", "-s", "DOWNLOAD_MAXSIZE=100000", code=None)
    assert "job: partial" in done.stderr and message in done.stderr
    assert len(list((cli.folder / "saved").iterdir())) == 3


def test_a_job_from_the_api_reaches_no_private_file(cli, make_site):
    site, inner = make_site(host="127.0.0.2"), make_site({"*": "Secret"})
    publish(site, ["/0.pdf", "/1.pdf", "/2.pdf", inner.url("/3.pdf")])
    values = {"download": "pdf", "accept": True}
    with closing(connect(None)) as db:
        jobs.create(db, *describe("scrape", [site.url()], None, COLUMNS[1], values, "api"), "job", "api")
    done = cli("run", "job", env={"GLUECRAWL_ALLOW_HOSTS": "127.0.0.2"}, code=3)
    assert "private address" in done.stderr and str(cli.folder) not in done.stdout
    assert (len(list((cli.folder / "files/job").iterdir())), inner.seen) == (3, [])


def test_bad_input(cli, site):
    publish(site, LINKS)
    (cli.folder / "taken").write_text("")
    done = cli("scrape", site.url(), *COLUMNS, "--download", "pdf", "--download-dir", "taken/files", code=2)
    assert "Cannot save files" in done.stderr and not site.seen
    assert "The job has: pdf." in cli("scrape", site.url(), *COLUMNS, "--download", "image", code=2).stderr
    with pytest.raises(UsageError, match="Only the local user can set download_dir"):
        describe("scrape", [site.url()], "title", values={"download": "pdf", "download_dir": "x"}, origin="api")
