"""Scrapy's stock settings are honoured or refused, and a job keeps to its project."""

import gzip
import json
import re
import shutil
from itertools import pairwise

import pytest
from scrapy.settings import default_settings

from gluecrawl.spiders.stock_settings import REFUSED
from tests.support.commands import BIN, ROOT
from tests.support.listings import name_of, price_of
from tests.support.site import Reply


def test_the_name_and_robots_txt(project):
    project.site.pages["/robots.txt"] = Reply("User-agent: Shopbot\nDisallow: /", content_type="text/plain")
    project.set(USER_AGENT="Shopbot/1.0")
    assert "robots.txt" in project.run(code=1).stderr
    project.set(USER_AGENT="Shopbot/1.0", ROBOTSTXT_OBEY=False, DOWNLOAD_MAXSIZE=0)
    project.run()
    assert len(project.rows()) == 12
    assert {seen.headers["User-Agent"] for seen in project.site.seen} == {"Shopbot/1.0"}


@pytest.mark.parametrize(
    ("setting", "job", "items"),
    [
        ({"DEPTH_LIMIT": 1}, "pages", 6),
        ({"DEPTH_LIMIT": 1}, "shop", 8),
        ({"CLOSESPIDER_PAGECOUNT": 2}, "shop", 8),
        ({"CLOSESPIDER_ITEMCOUNT": 3}, "shop", 4),
        ({"CLOSESPIDER_ITEMCOUNT": 3}, "pages", 3),
    ],
)
def test_limits(project, setting, job, items):
    project.set(**setting)
    project.run(job=job)
    assert len(project.rows()) == items


@pytest.mark.parametrize("name", ["CLOSESPIDER_TIMEOUT", "CLOSESPIDER_TIMEOUT_NO_ITEM"])
def test_a_run_that_is_out_of_time_is_partial(project, name):
    project.site.pages["/?page=2"] = lambda seen: project.site.closing.wait() and None
    project.set(**{name: 3})
    assert f"{name} ended the run" in project.run(code=3).stderr
    assert len(project.rows("out.partial.jsonl")) == 4


def test_a_crawl_ends_at_its_count_of_errors(project):
    project.site.pages["/item/1"] = Reply(status=403)
    project.set(CLOSESPIDER_ERRORCOUNT=1)
    assert "CLOSESPIDER_ERRORCOUNT ended the run" in project.run(job="pages", code=3).stderr


def test_autothrottle(project):
    project.set(AUTOTHROTTLE_ENABLED=True, AUTOTHROTTLE_START_DELAY=1, DOWNLOAD_DELAY_JITTER=0)
    project.run()
    gaps = [later.time - earlier.time for earlier, later in pairwise(project.site.seen)]
    assert gaps[0] > 0.7 and gaps[1] > 0.3


def test_the_http_cache(project):
    project.set(HTTPCACHE_ENABLED=True, CLOSESPIDER_PAGECOUNT=2)
    project.run()
    project.site.seen.clear()
    project.set(HTTPCACHE_ENABLED=True)
    project.run()
    assert (len(project.rows()), project.site.requested) == (12, ["/?page=3"])


def test_a_feeds_options(project):
    project.site.pages = {path: page.replace("model", "modèle") for path, page in project.site.pages.items()}
    gzipped = ["scrapy.extensions.postprocessing.GzipPlugin"]
    feeds = {
        "out/part-%(batch_id)02d.csv": {"batch_item_count": 5, "fields": {"price": "Cost", "name": "What"}},
        "latin.csv": {"encoding": "latin-1", "fields": ["name"]},
        "all.jsonl.gz": {"format": "jsonlines", "postprocessing": gzipped, "encoding": "ascii"},
        "wide.json": {"indent": 2},
        "semi.csv": {"item_export_kwargs": {"delimiter": ";", "include_headers_line": False}},
    }
    project.set(FEEDS=feeds)
    project.run(output=None)
    folder, first = project.folder, name_of(1).replace("model", "modèle")
    parts = [project.rows(f"out/part-0{batch}.csv") for batch in (1, 2, 3)]
    assert list(map(len, parts)) == [5, 5, 2]
    assert list(parts[0][0].items()) == [("Cost", str(price_of(1))), ("What", first)]
    assert (folder / "latin.csv").read_bytes().startswith(f"name\r\n{first}\r\n".encode("latin-1"))
    lines = gzip.decompress((folder / "all.jsonl.gz").read_bytes()).decode("ascii").splitlines()
    assert (len(lines), json.loads(lines[0])["name"]) == (12, first)
    assert (folder / "wide.json").read_text().startswith('[\n  {\n    "name"')
    assert (folder / "semi.csv").read_text().startswith(f"{first};{price_of(1)}")


def test_the_fields_to_export(project):
    project.set(FEED_EXPORT_FIELDS=["price"])
    project.run(output="out.csv")
    assert project.rows("out.csv")[0] == {"price": str(price_of(1))}
    if project.door == "gluecrawl":
        assert project.run(output=None).stdout.startswith("price\n")


@pytest.mark.parametrize(
    ("setting", "advice"), [({"JOBDIR": "state"}, "resumes"), ({"HTTPAUTH_USER": "ann"}, "--auth")]
)
def test_what_cannot_be_honoured_is_refused(project, setting, advice):
    project.set(**setting)
    said = project.run(code=2).stderr
    assert f"cannot honour the setting {next(iter(setting))}" in said and advice in said
    assert project.site.seen == []


def test_the_manual_says_what_becomes_of_each_stock_setting():
    table = re.findall(r"`([A-Z][A-Z0-9_]+)(\*?)`", (ROOT / "docs/scrapy.md").read_text())
    beginnings = (*(name for name, star in table if star), *(name for names in REFUSED.values() for name in names))
    stock = [name for name in vars(default_settings) if name.isupper() and not name.endswith("_BASE")]
    assert [name for name in stock if not name.startswith(beginnings) and (name, "") not in table] == []


def test_a_job_keeps_to_its_project(project, tmp_path_factory):
    cli, site, elsewhere = project.cli, project.site, tmp_path_factory.mktemp("cron")
    project.set(USER_AGENT="Shopbot")
    project.run()
    site.seen.clear()
    cli("run", "shop", "-o", "out.csv", cwd=elsewhere)
    assert {seen.headers["User-Agent"] for seen in site.seen} == {"Shopbot"}
    assert (elsewhere / "out.csv").exists()
    site.seen.clear()
    assert "belongs to the Scrapy project" in cli.scrapy("-a", "job=shop", cwd=elsewhere, code=2).stderr
    shutil.rmtree(project.folder / "shopbot")
    assert "--forget-project" in cli("run", "shop", cwd=elsewhere, code=2).stderr
    assert site.seen == []
    cli("run", "shop", "--forget-project", cwd=elsewhere)
    assert site.seen[0].headers["User-Agent"].startswith("Gluecrawl")


def test_the_projects_database_serves_every_command(project, monkeypatch):
    monkeypatch.setenv("GLUECRAWL_DB", str(project.folder / "another.db"))
    project.set(GLUECRAWL_DB=str(project.folder / "gluecrawl.db"), GLUECRAWL_MAX_PAGES=2)
    assert "caps every run" in project.run(code=3).stderr
    assert len(project.cli.json("runs", "--json")) == 1


def test_a_project_that_cannot_start(project):
    project.set(ITEM_PIPELINES={"shopbot.missing.Part": 1})
    assert "shopbot.missing" in project.run(code=1 if project.door == "scrapy" else 2, traceback=True).stderr


def test_other_spiders_get_a_real_export_or_a_refusal(cli):
    code = "import scrapy\nclass S(scrapy.Spider):\n name = 's'\n async def start(self): yield {'a': 1, 'b': 2}"
    (cli.folder / "s.py").write_text(code)
    command, env = [BIN / "scrapy", "runspider", "s.py", "-O"], {"SCRAPY_SETTINGS_MODULE": "gluecrawl.settings"}
    cli.run([*command, "s.tsv"], env=env)
    assert (cli.folder / "s.tsv").read_text() == "a\tb\n1\t2\n"
    assert "Unrecognized output format" in cli.run([*command, "s.xlsx"], code=2, env=env).stderr
