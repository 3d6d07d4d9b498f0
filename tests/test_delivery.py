"""Runs sent to databases and feed storages."""

import json
import sqlite3
from base64 import b64encode
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from google_crc32c import Checksum
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import make_url

from gluecrawl.errors import GluecrawlError
from gluecrawl.exports.data import Table, json_text
from gluecrawl.exports.sql import SqlTable
from gluecrawl.jobs.destinations import masked, revealed
from gluecrawl.pipelines.delivery import guess_key
from tests.support.destinations import (  # noqa: F401
    PASSWORD,
    ftp_server,
    postgres_fixture,
    s3_fixture,
    s3_server_fixture,
)
from tests.support.listings import GOAL, catalogue, listing, name_of, price_of
from tests.support.redis import free_port
from tests.support.site import Reply
from tests.support.stored import db_fixture, make_job, store_run  # noqa: F401


def upsert(url, rows, key=(), **types):
    columns = [(n, types.get(n, "number" if isinstance(v, int | float) else "text")) for n, v in rows[0].items()]
    return SqlTable(revealed(url)).upsert(Table("t", columns, map(json_text, rows)), key, guess_key)


@pytest.fixture(params=["postgresql", "sqlite"])
def table(request, tmp_path):
    """The URL of a table named t, and a way to run SQL beside it."""
    if request.param == "postgresql":
        postgres = request.getfixturevalue("postgres")
        postgres.sql("DROP TABLE IF EXISTS t")
        return postgres.url("t"), postgres.sql

    def sql(statement):
        with closing(sqlite3.connect(tmp_path / "out.db")) as db, db:
            return db.execute(statement).fetchall()

    return f"sqlite:///{tmp_path}/out.db?table=t", sql


def test_rows_are_added_and_updated_but_never_deleted(table):
    url, sql = table
    assert upsert(url, [{"name": "a", "price": 1}, {"name": "b", "price": 2}, {"name": "b", "price": 2}]) == ["name"]
    upsert(url, [{"name": "b", "price": 2.5}, {"name": "c", "price": None}])
    assert sql("SELECT * FROM t ORDER BY name") == [("a", 1), ("b", 2.5), ("c", None)]


def test_a_table_of_the_users_own_keeps_its_other_columns_and_needs_no_index(table):
    url, sql = table
    sql("CREATE TABLE t (sku TEXT, price REAL, note TEXT DEFAULT 'new')")
    sql("INSERT INTO t VALUES ('7', 1, 'mine')")
    upsert(url, [{"SKU": 7, "Price": 3}, {"SKU": 8, "Price": 4}], key=["sku"])
    assert sql("SELECT * FROM t ORDER BY sku") == [("7", 3, "mine"), ("8", 4, "new")]


def test_names_and_cells_stay_text(table):
    url, sql = table
    name, cell = 'a"; DROP TABLE t; -- %s :x ?' + "é" * 30, "'); DELETE FROM t; -- %(x)s\u2028\n"
    for _ in range(2):
        upsert(url, [{"id": 1, name: cell}])
    assert sql("SELECT * FROM t") == [(1, cell)]


@pytest.mark.parametrize(
    ("rows", "key", "said"),
    [
        ([{"name": "b", "price": 2}, {"name": "b", "price": 3}], [], 'two different rows have the name "b"'),
        ([{"name": "b", "price": 2}, {"name": None, "price": 3}], [], "a row has no name"),
        ([{"name": "b", "colour": "red"}], [], "the table has no column colour"),
        ([{"name": "b", "price": 2}], ["sku"], "The key 'sku' is not a column"),
    ],
)
def test_rows_that_do_not_fit_change_nothing(table, rows, key, said):
    url, sql = table
    upsert(url, [{"name": "a", "price": 1}])
    with pytest.raises(GluecrawlError, match=said):
        upsert(url, [{**rows[0], "name": "a"}, *rows], key)
    assert sql("SELECT * FROM t") == [("a", 1)]


def test_a_row_that_the_database_refuses_takes_the_updates_back(table):
    url, sql = table
    sql("CREATE TABLE t (name TEXT PRIMARY KEY, price NUMERIC CHECK (price > 0))")
    upsert(url, [{"name": "a", "price": 1}])
    with pytest.raises(GluecrawlError, match=r"(?i)check constraint"):
        upsert(url, [{"name": "a", "price": 2}, {"name": "b", "price": -1}])
    assert sql("SELECT * FROM t") == [("a", 1)]


def test_postgres_gets_typed_columns(postgres):
    row = {
        "id": 2**60,
        "price": 0.1,
        "day": "2027-01-31",
        "at": "2027-01-31T10:00:00+01:00",
        "tags": ["x"],
        "m": "2027",
    }
    types = {"day": "date", "at": "date", "m": "date", "tags": "array"}
    upsert(postgres.url("public.typed"), [row], **types)
    at = datetime(2027, 1, 31, 9, tzinfo=UTC)
    assert postgres.sql("SELECT * FROM typed") == [(2**60, Decimal("0.1"), date(2027, 1, 31), at, ["x"], "2027")]
    with pytest.raises(GluecrawlError, match="day would lose part"):
        upsert(postgres.url("typed"), [row | {"day": "2027-01-31T10:00:00"}], **types)


@settings(derandomize=True, max_examples=200, database=None, deadline=None)
@given(st.text("ab1/@#?:&= ", min_size=1).map(lambda text: f"Z{text}Z"))
def test_any_password_is_hidden_and_arrives_whole(password):
    url = f"postgresql://me:{password}@db.example:5432/shop?table=t"
    assert masked(url) == "postgresql://me:***@db.example:5432/shop?table=t"
    assert make_url(revealed(url)).password == password


def test_only_a_good_run_reaches_postgres_and_the_password_is_never_shown(cli, make_site, postgres):
    site = make_site(catalogue(pages=2))
    said = cli("scrape", site.url(), GOAL, "--name", "shop", "-o", postgres.url("shop")).stderr
    assert "loader:***@" in said and "(key: link)" in said
    expected = sorted((name_of(n), price_of(n)) for n in range(1, 9))
    assert sorted(postgres.sql("SELECT name, price FROM shop")) == expected

    site.pages["/"] = listing([20, 21, 22, 23], "/?page=2")
    site.pages["/?page=2"] = Reply("down", 500)
    said += cli("run", "shop", "--retries", "0", code=3).stderr
    assert sorted(postgres.sql("SELECT name, price FROM shop")) == expected
    for words in (["jobs", "--json"], ["runs", "--json"], ["show", "shop"], ["schedule", "shop", "@daily"]):
        said += cli(*words).stdout
    said += cli("accept", "shop").stderr
    assert postgres.sql("SELECT count(*) FROM shop") == [(12,)]
    assert "s3cr" not in said and not list(cli.folder.glob("*partial*"))


def test_a_failed_delivery_loses_nothing_and_export_repeats_it(cli, make_site, postgres):
    site = make_site(catalogue(pages=1))
    postgres.sql("CREATE TABLE strict (name TEXT, price NUMERIC CONSTRAINT cheap CHECK (price < 1), link TEXT)")
    url, env = postgres.url("strict", "${PW}"), {"PW": PASSWORD}
    said = cli("scrape", site.url(), GOAL, "--name", "shop", "-o", url, env=env, code=1).stderr
    assert "gluecrawl export shop" in said
    postgres.sql("ALTER TABLE strict DROP CONSTRAINT cheap")
    site.seen.clear()
    cli("export", "shop", "-o", url, env=env)
    assert postgres.sql("SELECT count(*) FROM strict") == [(4,)] and not site.seen


def test_a_bad_destination_is_refused_before_any_page_is_fetched(cli, site, postgres, s3):
    postgres.sql("CREATE USER reader PASSWORD 'hunter2'")
    for url, said in {
        postgres.url("t", "hunter2"): "password authentication failed",
        postgres.url("new", "hunter2", "reader"): "permission denied",
        f"postgresql://me:hunter2@127.0.0.1:{free_port()}/x?table=t": "Connection refused",
        "postgresql://me:hunter2@127.0.0.1/x": "names no table",
        "s3://id:hunter2@missing/out.csv": "NoSuchBucket",
        "s3://id:hunter2@feeds/": "does not name a file",
        "sftp://me:hunter2@127.0.0.1/out.csv": "Use one of",
    }.items():
        done = cli("scrape", site.url(), GOAL, "-o", url, code=2)
        assert said in done.stderr and "hunter2" not in done.stderr and done.stderr.count("\n") == 1
    assert not site.seen


def test_a_wrong_key_stops_the_run_at_its_first_page(cli, make_site):
    site = make_site(catalogue(pages=12))
    assert (
        "Use: name, price"
        in cli("scrape", site.url(), GOAL, "-o", "sqlite:///a.db?table=t", "--key", "x", code=2).stderr
    )
    assert "/?page=12" not in site.requested


def test_s3_from_a_job_file_from_scrapy_and_from_export(cli, make_site, s3):
    def stored(key):
        return s3.get_object(Bucket="feeds", Key=key)["Body"].read().decode()

    site = make_site(catalogue(pages=1))
    output = "s3://id:a/b+hunter2@feeds/day/out.csv"
    (cli.folder / "shop.toml").write_text(f'url = "{site.url()}"\ngoal = "{GOAL}"\noutput = "{output}"')
    assert "hunter2" not in cli("run", "shop.toml", env={"GLUECRAWL_LOG_LEVEL": "DEBUG"}).stderr
    assert stored("day/out.csv") == cli("export", "shop").stdout.replace("\n", "\r\n")
    cli.scrapy("-a", "job=shop", "-O", "s3://feeds/%(name)s.jsonl", "-O", "sqlite:///out.db?table=t")
    assert len(stored("gluecrawl.jsonl").splitlines()) == 4
    with closing(sqlite3.connect(cli.folder / "out.db")) as db:
        assert db.execute("SELECT count(*) FROM t").fetchone() == (4,)
    cli("export", "shop", "-o", "s3://feeds/at/%(time)s.json")
    (found,) = s3.list_objects_v2(Bucket="feeds", Prefix="at/20")["Contents"]
    assert len(json.loads(stored(found["Key"]))) == 4


def test_a_crawl_and_its_cached_repeat_go_to_ftp(cli, make_site, tmp_path):
    site = make_site(catalogue(pages=1))
    with ftp_server(tmp_path) as port:
        assert "530" in cli("crawl", site.url(), "-o", f"ftp://loader:no@127.0.0.1:{port}/a.jsonl", code=2).stderr
        for name in ("a", "b"):
            said = cli("crawl", site.url(), "-o", f"ftp://loader:{PASSWORD}@127.0.0.1:{port}/{name}.jsonl").stderr
    assert "cache" in said and len(cli.rows("a.jsonl")) == len(cli.rows("b.jsonl")) == 5


def test_google_cloud_storage(cli, db, site):
    store_run(db, make_job(db), [{"name": "Moss Mug"}])
    stored = json_text({"crc32c": b64encode(Checksum(b"name\r\nMoss Mug\r\n").digest()).decode()})
    site.pages["*"] = Reply(stored, headers={"Location": site.url("/upload")}, content_type="application/json")
    env = {"STORAGE_EMULATOR_HOST": site.home, "NO_GCE_CHECK": "true", "GCE_METADATA_HOST": site.home[7:]}
    cli("export", "shop", "-o", "gs://feeds/out.csv", env=env | {"GCE_METADATA_IP": site.home[7:]})
    assert any("/b/feeds/o" in seen.target for seen in site.seen)
    assert any(b"name\r\nMoss Mug\r\n" in seen.body for seen in site.seen)


def test_history_keeps_a_row_for_each_run(cli, db):
    job = make_job(db)
    for days, price in ((2, 5), (1, 6)):
        store_run(db, job, [{"name": "a", "price": price}], days_ago=days)
    cli("export", "shop", "--since", "2020-01-01", "-o", "${TARGET}?table=t", env={"TARGET": "sqlite:///out.db"})
    with closing(sqlite3.connect(cli.folder / "out.db")) as out:
        assert out.execute("SELECT price FROM t ORDER BY _run_time").fetchall() == [(5,), (6,)]
