"""Stored runs as files and as SQL views."""

import json
import sqlite3
import subprocess
from contextlib import closing
from datetime import datetime

import openpyxl
import pytest
from pyarrow import parquet

from gluecrawl.errors import UsageError
from gluecrawl.store import lifecycle
from gluecrawl.store.database import timestamp
from gluecrawl.store.history import parse_since
from tests.support.commands import BIN
from tests.support.site import html
from tests.support.stored import db_fixture, make_job, store_run  # noqa: F401

MUG, JUG = {"name": "Mug", "price": 4.5}, {"name": "Jüg", "price": 12}


def test_every_job_is_written_whatever_became_of_the_others(cli, db, site, tmp_path):
    make_job(db, "never run")
    stale = make_job(db, "v1.2")
    store_run(db, stale, [MUG], days_ago=3)
    store_run(db, stale, [], "stale")
    store_run(db, make_job(db), [JUG])
    site.pages["/"] = html("<p>Hello</p>")
    cli("crawl", site.url(), "--name", "docs")

    said = cli("export", "--all", "-o", "new/out/", code=4).stderr
    assert sorted(path.name for path in (tmp_path / "new/out").iterdir()) == ["docs.json", "shop.csv", "v1.2.csv"]
    assert cli.rows("new/out/v1.2.csv") == [{"name": "Mug", "price": "4.5"}]
    assert [word in said for word in ("3 days old", "latest run is stale", "no good run yet")] == [True] * 3

    cli("export", "shop", "docs", "-o", "book.xlsx")
    book = openpyxl.load_workbook(tmp_path / "book.xlsx")
    assert book.sheetnames == ["shop", "docs"]
    assert list(book["shop"].values) == [("name", "price"), ("Jüg", 12)]
    assert cli("export", "shop", "docs", "-o", "new/", "--format", "parquet", "-q").stderr == ""
    assert parquet.read_table(tmp_path / "new/shop.parquet").to_pylist() == [JUG]
    cli("export", "docs", "-o", "pages/")
    assert list((tmp_path / "pages").rglob("*.md"))
    cli("export", "docs", "--since", "yesterday", "-o", "pages.jsonl")
    assert {"url", "markdown", "_run_time"} < set(cli.rows("pages.jsonl")[0])
    assert "-o DIR/" in cli("export", "--all", "-o", "all.csv", code=2).stderr


def test_one_job_and_a_chosen_run(cli, db, tmp_path):
    job = make_job(db)
    first, partial = store_run(db, job, [MUG]), store_run(db, job, [MUG, MUG], "partial")
    failed = store_run(db, job, [], "failed")
    store_run(db, job, [JUG])
    assert cli("export", "shop").stdout.splitlines() == ["name,price", "Jüg,12"]
    assert cli.json("export", "--run", first.id[:8], "--format", "json") == [MUG]
    assert cli.json("export", "shop", "--run", partial.id, "--format", "json", code=3) == [MUG, MUG]
    assert "nothing to export" in cli("export", "--run", failed.id, code=1).stderr
    cli("export", "shop", "-o", "out/", "--excel", "--separator", ";")
    assert (tmp_path / "out/shop.csv").read_bytes() == "\ufeffname;price\r\nJüg;12\r\n".encode()
    with closing(lifecycle.take_lease(db, job)):
        lifecycle.begin(db, job, job.options)
        cli("export", "shop")  # a run that is under way is no fault
    assert "interrupted" in cli("export", "shop", code=1).stderr


def test_runs_since_a_date_with_columns_that_changed(cli, db, tmp_path):
    job = make_job(db)
    store_run(db, job, [JUG], days_ago=9)
    older = store_run(db, job, [{**MUG, "colour": "red"}], days_ago=2)
    store_run(db, job, [JUG], "partial", days_ago=1)
    newer = store_run(db, job, [{"name": "Mug", "price": "ask"}])
    cli("export", "shop", "--since", "7 days ago", "-o", "all.parquet")
    rows = parquet.read_table(tmp_path / "all.parquet").to_pylist()
    assert [timestamp(row.pop("_run_time"))[:19] for row in rows] == [run.started_at[:19] for run in (older, newer)]
    assert rows == [{"name": "Mug", "price": "4.5", "colour": "red"}, {"name": "Mug", "price": "ask", "colour": None}]
    assert "no good run since" in cli("export", "shop", "--since", "2999-01-01", code=1).stderr


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        *((text, "2027-03-02") for text in (" 2027-3-2 ", "2027/03/02", "2 March 2027", "Mar 2, 2027", "2.3.2027")),
        *((text, "2027-03-14") for text in ("yesterday", "1 day ago", "14/03/2027", "3/14/2027", "14 March")),
        ("March 2027", "2027-03-01"),
        ("2027-03", "2027-03-01"),
        ("today", "2027-03-15"),
        ("2 hours ago", "2027-03-15T08:30:05"),
        ("2027-03-02 6:30 pm", "2027-03-02T18:30"),
        ("2027-03-02T06:00+02:00", "2027-03-02T04:00Z"),
    ],
)
def test_dates_as_people_type_them(text, meant):
    assert parse_since(text, datetime(2027, 3, 15, 10, 30, 5)) == timestamp(datetime.fromisoformat(meant))


@pytest.mark.parametrize(
    ("text", "cause"), [("02/03/2027", "day first"), *((t, "not a date") for t in ("", "7", "xx"))]
)
def test_unclear_dates_are_refused(text, cause):
    with pytest.raises(UsageError, match=cause):
        parse_since(text)


def test_a_view_has_plain_columns_whatever_their_names(db):
    names = [
        "data",
        "id",
        "key",
        "value",
        "order",
        "a.b",
        "a[0]",
        "$",
        "it's",
        'the "best"',
        "a\\b",
        "größe €",
        "?",
        ":x",
    ]
    job = make_job(db, "runs v1.2")
    store_run(db, job, [MUG])
    row = {name: f"cell {number}" for number, name in enumerate(names)} | {"price": 4.5, "none": None}
    store_run(db, job, [row, row])
    store_run(db, job, [MUG], "partial")
    printed = subprocess.check_output([BIN / "sqlite-utils", "rows", db.path, "job_runs v1.2"])
    assert json.loads(printed) == [row, row]
    with closing(sqlite3.connect(f"file:{db.path}?mode=ro", uri=True)) as plain:
        assert plain.execute('SELECT sum(price), max("a.b") FROM "job_runs v1.2"').fetchall() == [(9, "cell 5")]
