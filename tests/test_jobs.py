"""Naming, reusing, correcting and deleting jobs, and job files."""

import json
import sqlite3

import pytest

from gluecrawl.errors import UsageError
from gluecrawl.jobs.files import read_job_file
from gluecrawl.jobs.options import Options, parse_options
from tests.support.listings import GOAL, catalogue, name_of


def test_the_same_scrape_reuses_its_job_and_a_name_belongs_to_one_job(cli, site):
    site.pages = catalogue()
    cli("scrape", site.url(), GOAL)
    cli("scrape", site.url(), GOAL, "--name", "shop", "-o", "shop.csv")
    cli("scrape", site.url(), GOAL, "--max-pages", 1)
    cli("run", "shop", "--max-pages", 2, "-o", "two.csv")
    (job,) = cli.json("jobs", "--json")
    assert (job["name"], job["config_version"], job["options"]) == ("shop", 1, {"output": str(cli.folder / "shop.csv")})
    assert len(cli.rows("shop.csv")) == 12
    assert "different job" in cli("scrape", site.url(), "the names", "--name", "shop", code=2).stderr


def test_the_database_file_alone_holds_a_finished_run(cli, site):
    site.pages = catalogue()
    cli("scrape", site.url(), GOAL, "--name", "shop")
    (cli.folder / "copy.db").write_bytes((cli.folder / "gluecrawl.db").read_bytes())
    assert len(cli.json("export", "shop", "--db", "copy.db", "--format", "json")) == 12


def test_delete_takes_the_runs_and_rows_along(cli, site):
    site.pages = catalogue()
    cli("scrape", site.url(), GOAL, "--name", "shop")
    cli("delete", "shop")
    db = sqlite3.connect(cli.folder / "gluecrawl.db")
    for table in ("jobs", "configs", "runs", "visits", "items"):
        assert db.execute(f"SELECT count(*) FROM {table}").fetchone() == (0,)


def test_a_job_file_maps_again_when_its_columns_change(cli, site):
    site.pages = catalogue()
    file = cli.folder / "jobs" / "shop.toml"
    file.parent.mkdir()
    file.write_text(f'url = "{site.url()}"\ncolumns = "name"\nmax_pages = 1\noutput = "shop.jsonl"\n')
    cli("run", file)
    cli.scrapy("-a", f"job={file}")
    assert cli.rows("jobs/shop.jsonl") == [{"name": name_of(n)} for n in range(1, 5)]
    file.write_text(file.read_text().replace('"name"', '["name", { name = "price", type = "number" }]'))
    cli("run", file)
    assert list(cli.rows("jobs/shop.jsonl")[0]) == ["name", "price"]
    assert cli.json("show", "shop", "--json")["config_version"] == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_job_file_as_editors_save_it(tmp_path, encoding):
    file = tmp_path / "cafes.toml"
    file.write_bytes('URL = "shop.test"\r\nGoal = "the name of each café"\r\nmax-pages = "5"\r\n'.encode(encoding))
    name, target, options = read_job_file(file)
    assert (name, target.urls, target.goal) == ("cafes", ("https://shop.test/",), "the name of each café")
    assert options == Options(max_pages=5)


def test_corrections_are_verified_and_can_be_undone(cli, site):
    site.pages = catalogue(1)
    cli("scrape", site.url(), "--columns", "label", "--example", f"label={name_of(2)}", "--name", "shop")
    cli("remap", "shop", "--example", "label=£42.50")
    assert cli.json("run", "shop", "--format", "json")[0] == {"label": "£42.50"}
    cli("remap", "shop", "--example", "label=nowhere on the page", code=1)
    config = cli.json("show", "shop", "--config")
    (cli.folder / "bad.json").write_text(json.dumps(config | {"row_selector": "table.none"}))
    assert "Nothing was saved" in cli("edit", "shop", "--file", "bad.json", code=1).stderr
    cli("edit", "shop", env={"VISUAL": "sed -i s/label/cost/"})
    assert cli.json("run", "shop", "--format", "json")[0] == {"cost": "£42.50"}
    cli("remap", "shop", "--to", 1)
    assert cli.json("run", "shop", "--format", "json")[0] == {"label": name_of(1)}
    assert "version 4: restored" in cli("show", "shop").stdout


def test_options_may_be_typed_as_text():
    typed = {"Max-Pages": "5", "subdomains": "Yes", "include": "^/a", "mode": "HTTP", "headers": {"X-A": "1"}}
    assert parse_options(typed, "crawl") == Options(
        max_pages=5, subdomains=True, include=("^/a",), mode="http", header=("X-A: 1",)
    )


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"max_pagez": 1}, "Did you mean max_pages"),
        ({"max_pages": 0}, "whole number from 1"),
        ({"delay": "nan"}, "delay"),
        ({"mode": "fast"}, "auto, http, browser"),
        ({"include": "*.html"}, "not a regular expression"),
        ({"include": "((a{999}){999}){999}"}, "too large"),
        ({"header": "X-A: 1\r\nX-B: 2"}, "line break"),
        ({"allow_empty": True}, "does not apply to a crawl"),
    ],
)
def test_bad_options(values, message):
    with pytest.raises(UsageError, match=message):
        parse_options(values, "crawl")
