import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.exports.write import ExportOptions, Table, check_target, path_beside, write_file
from tests.exports.samples import page, pages, table

APPEND = ExportOptions(append=True)


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    def rows():
        yield '{"a": 1}'
        raise KeyboardInterrupt

    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_file(Table("t", [("a", "text")], rows()), tmp_path / "a.csv")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.csv", "old")]


def test_a_symlink_is_followed_and_permissions_are_kept(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.touch(0o600)
    link.symlink_to(real)
    write_file(table([{"a": 1}]), link)
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("a\n1\n", 0o600)


def test_a_pipe_is_written_in_place(tmp_path):
    os.mkfifo(pipe := tmp_path / "rows.jsonl")
    with ThreadPoolExecutor() as pool:
        read = pool.submit(pipe.read_text)
        write_file(table([{"a": 1}]), pipe)
    assert read.result() == '{"a": 1}\n'
    assert path_beside(pipe, "partial") == str(pipe)


def test_stdout_that_is_appended_to_a_log_keeps_the_log(tmp_path):
    (log := tmp_path / "log").write_text("before\n")
    code = "from gluecrawl.exports.write import *; write_file(Table('t', [('a', 'text')], []), '/dev/stdout')"
    with log.open("a") as out:
        subprocess.run([sys.executable, "-c", code], stdout=out, check=True)
    assert log.read_text() == "before\na\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_a_clear_error():
    with pytest.raises(GluecrawlError, match="No space left"):
        write_file(table([{"a": 1}]), "/dev/full")


def test_append_adds_rows_under_one_header_even_from_many_writers(tmp_path):
    (path := tmp_path / "a.csv").write_text("\ufeffa\nfirst")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: write_file(table([{"a": n}]), path, APPEND), range(8)))
    lines = path.read_text().splitlines()
    assert lines[:2] + sorted(lines[2:]) == ["\ufeffa", "first", *"01234567"]


def test_append_refuses_other_columns_and_whole_documents(tmp_path):
    for name in ("a.csv", "a.json"):
        write_file(table([{"a": 1}]), tmp_path / name, APPEND)
        before = (tmp_path / name).read_bytes()
        with pytest.raises(GluecrawlError, match=r"other columns|can be added to"):
            write_file(table([{"b": 1}]), tmp_path / name, APPEND)
        assert (tmp_path / name).read_bytes() == before


@pytest.mark.parametrize(
    ("name", "kind", "message"),
    [
        ("a.docx", "scrape", "Use one of"),
        ("a", "scrape", "extension"),
        ("a.csv/", "scrape", "extension"),
        ("no/a.csv", "scrape", "does not exist"),
        ("file/a.csv", "scrape", "not a folder"),
        ("file/", "crawl", "not a folder"),
        ("x" * 300 + ".csv", "scrape", "too long"),
    ],
)
def test_bad_targets_are_refused_before_the_run(tmp_path, name, kind, message):
    (tmp_path / "file").touch()
    with pytest.raises(UsageError, match=message):
        check_target(f"{tmp_path}/{name}", kind, ExportOptions())


def test_a_bad_separator_is_refused():
    with pytest.raises(UsageError, match="one character"):
        check_target("a.csv", "scrape", ExportOptions(separator=";;"))


@pytest.mark.parametrize(
    ("path", "partial"), [("a.b.csv", "a.b.partial.csv"), ("site/", "site.partial/"), ("site", "site.partial/")]
)
def test_path_beside(path, partial):
    assert path_beside(path, "partial") == partial


def markdown_files(folder):
    return {path.name: path.read_text() for path in folder.glob("*.md")}


def test_folder_names_never_collide_or_leave_the_folder(tmp_path):
    paths = ["", "a", "A", "a/", "a.html", "a?x=1", "a#/x", "%2e%2e%2f%2e%2e%2fup", "con", "é" * 400, "%00", "İ"]
    write_file(pages([page(f"http://a.test/{path}") for path in paths]), tmp_path / "new" / "out")
    names = markdown_files(tmp_path / "new" / "out")
    assert len({name.casefold() for name in names}) == len(list(tmp_path.rglob("*.md"))) == len(paths)
    write_file(pages([page("http://a.test/")]), tmp_path / "new" / "out")
    assert list(markdown_files(tmp_path / "new" / "out").values()) == [
        '---\nurl: "http://a.test/"\ntitle: "T"\n---\n\nHello\n'
    ]


def test_folder_leaves_alone_what_we_did_not_write(tmp_path):
    site = [page(f"http://a.test/{name}", name) for name in ("start", "edited", "dropped")]
    write_file(pages(site), tmp_path)
    mine = [tmp_path / "notes.md", *tmp_path.glob("*edited*"), *tmp_path.glob("*dropped*")]
    for path in mine:
        path.write_text("mine")
    for _ in range(2):
        write_file(pages(site[:2]), tmp_path)
        assert [path.read_text() for path in mine] == ["mine"] * 3
        assert len(markdown_files(tmp_path)) == 5


def test_folder_keeps_lost_pages_and_other_crawls_but_not_pages_that_are_gone(tmp_path):
    write_file(pages([page("http://other.test/")]), tmp_path)
    write_file(pages([page(f"http://a.test/{name}") for name in ("start", "lost", "gone")]), tmp_path)
    lost = page("http://a.test/lost", None, status=503, error="HTTP 503")
    gone = page("http://a.test/gone", None, status=404, error="HTTP 404")
    write_file(pages([page("http://a.test/start", "New"), lost, gone]), tmp_path)
    files = {name.rsplit("-", 1)[0]: text.split()[-1] for name, text in markdown_files(tmp_path).items()}
    assert files == {"other-test": "Hello", "a-test-start": "New", "a-test-lost": "Hello"}


def test_folder_keeps_the_pages_behind_a_lost_page_until_that_is_read_again(tmp_path):
    start, hub, behind = (page(f"http://a.test/{name}") for name in ("start", "hub", "behind"))
    scan = page("http://a.test/scan.pdf", None, error="It has no text.")
    write_file(pages([start, hub, scan, behind]), tmp_path)
    for _ in range(2):
        write_file(pages([start, page(hub["url"], None, status=503, error="HTTP 503"), scan]), tmp_path)
        assert len(markdown_files(tmp_path)) == 3
    write_file(pages([start, hub, scan]), tmp_path)
    assert len(markdown_files(tmp_path)) == 2
