"""Each mistake gets one clear message and the right exit code."""

import json
import sqlite3

import pytest

from gluecrawl.errors import UsageError
from gluecrawl.jobs.job import describe
from tests.support.listings import GOAL, catalogue
from tests.support.site import Reply, html, links, redirect


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["scrape", "file:///etc/hostname", GOAL], "http"),
        (["scrape", "not a url", GOAL], "not a URL"),
        (["scrape", "127.0.0.1:1"], "Say what you want"),
        (["scrape", "127.0.0.1:1", "name", "and", "price"], "in quotes"),
        (["scrape", "127.0.0.1:1", "--columns", "price:money"], "text, number"),
        (["scrape", "127.0.0.1:1", "--columns", "a,A"], "named twice"),
        (["scrape", "127.0.0.1:1", GOAL, "--name", "../x"], "cannot name a job"),
        (["scrape", "127.0.0.1:1", GOAL, "-o", "missing/x.csv"], "does not exist"),
        (["scrape", "127.0.0.1:1", GOAL, "-o", "x.docx"], "csv"),
        (["scrape", "127.0.0.1:1", GOAL, "--colour"], "--colour"),
        (["crawl", "--from", "missing.txt"], "missing.txt"),
        (["crawl", "--from", "~$urls.csv"], "Cannot read ~$urls.csv"),
        (["crawl", "127.0.0.1:1", "-o", "~no-such-user/x.json"], "does not exist"),
        (["run", "~no-such-user/job.toml"], "Cannot read the job file"),
        (["run", "nothing"], "no job named"),
        (["run", "missing.toml"], "Cannot read the job file"),
        (["run", "broken.toml"], "line 1"),
        (["scrap"], "scrape"),
    ],
)
def test_usage_errors(cli, words, message):
    (cli.folder / "broken.toml").write_text("url = shop.test")
    done = cli(*words, code=2)
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert cli.json("jobs", "--json") == []


@pytest.mark.parametrize(("words", "message"), [([], "-a job=NAME"), (["-a", "job=nothing"], "no job named")])
def test_usage_errors_under_scrapy(cli, words, message):
    assert message in cli.scrapy(*words, code=2).stderr


def test_sites_that_cannot_be_scraped(cli, site, make_site):
    closed = make_site()
    closed.close()
    site.pages = catalogue() | {"/wall": Reply(status=403), "/essay": html("<p>Only a few words about us.</p>")}
    assert "refused" in cli("scrape", closed.url(), GOAL, "--retries", 0, code=1).stderr
    assert "blocks this request" in cli("scrape", site.url("/wall"), GOAL, code=1).stderr
    cli("scrape", site.url("/essay"), GOAL, code=1)
    lacking = cli("scrape", site.url(), "--columns", "isbn", code=1).stderr
    assert "isbn" in lacking
    assert "price" in lacking
    assert {job["status"] for job in cli.json("jobs", "--json")} == {"failed"}


def test_a_pattern_that_never_ends_is_stopped(cli, site):
    site.pages = {"/": links("/" + "a" * 60 + "!")}
    assert "takes too long" in cli("crawl", site.url(), "--include", "^/(a|a)+$", code=2).stderr


def test_a_file_that_is_no_database_is_left_alone(cli):
    (cli.folder / "notes.txt").write_text("Dear diary, " * 20)
    assert "not a database" in cli("jobs", "--db", "notes.txt", code=1).stderr
    assert (cli.folder / "notes.txt").read_text() == "Dear diary, " * 20


def test_a_newer_database_is_refused(cli):
    sqlite3.connect(cli.folder / "gluecrawl.db").execute("PRAGMA user_version = 999")
    assert "newer Gluecrawl" in cli("jobs", code=1).stderr


@pytest.mark.parametrize(
    "words, env, message",
    [
        (["scrap"], {}, "Did you mean scrape?"),
        (["show", "caf\udce9"], {}, "UTF-8"),
        (["scrape", "127.0.0.1:1", "--columns", "name,_url"], {}, "of their own"),
        (["run", "shop.yaml"], {}, "ends in .toml"),
        (["scrape", "127.0.0.1:1", "name\x01 and price"], {}, "control character"),
        (["crawl", "127.0.0.1:1"], {"GLUECRAWL_LOG_LEVEL": "loud"}, "DEBUG, INFO"),
    ],
)
def test_slips_are_named(cli, words, env, message):
    assert message in cli(*words, env=env, code=2).stderr


def test_advice_follows_the_cause_and_not_the_words_of_an_address(cli, site, make_site):
    elsewhere = make_site()
    site.pages = {"/": links("/a"), "/a": html("<p>Course dates</p>")}
    cli("crawl", site.url())
    site.pages["/a"] = redirect(elsewhere.url("/certificate-challenge"), 302)
    assert "Check the URL" in cli("crawl", site.url(), "--fresh", code=3).stderr
    site.pages["/a"] = redirect(elsewhere.url("/sign-in"), 302)
    assert "--cookie" in cli("crawl", site.url(), "--fresh", code=3).stderr


def test_a_mistyped_key_of_a_column_is_refused():
    with pytest.raises(UsageError, match="no key 'typ'"):
        describe("scrape", ["shop.test"], None, [{"name": "price", "typ": "number"}])


def test_columns_from_python_keep_their_types():
    target, _ = describe("scrape", ["shop.example"], columns={"name": "text", "price": "number"})
    assert [(column.name, column.type) for column in target.columns] == [("name", "text"), ("price", "number")]
    with pytest.raises(UsageError, match="columns="):
        describe("scrape", ["shop.example"], ["name", "price"])


def test_data_is_printed_as_utf8_in_any_locale(cli, site):
    site.pages = {"/": html("Home")}
    cli("crawl", site.url(), "--name", "café")
    assert "café" in cli("show", "café", env={"PYTHONIOENCODING": "ascii"}).stdout


def test_slips_in_an_edited_config_are_named(cli, site):
    site.pages = catalogue()
    cli("scrape", site.url(), "--columns", "name,price", "--name", "shop")
    config = cli("show", "shop", "--config").stdout
    for text, message in [
        (config.replace('"price"', '"_url"'), "Choose another name"),
        (config.replace(",", ",,", 1), "(line 2)"),
    ]:
        (cli.folder / "config.json").write_text(text)
        assert message in cli("edit", "shop", "--file", "config.json", code=2).stderr


def test_a_key_that_is_no_column_is_refused(cli, site):
    site.pages = catalogue()
    said = cli("scrape", site.url(), "--columns", "name,price", "--key", "nmae", "-o", "shop.csv", code=2).stderr
    assert "'nmae' is not a column. Use: name, price" in said
    assert not (cli.folder / "shop.csv").exists()


@pytest.mark.parametrize("expires", [None, "-1"])
def test_a_login_from_another_tool_may_spell_no_expiry_otherwise(cli, site, expires):
    site.pages = {"/": html("<p>Members only.</p>")}
    cookie = {"name": "member", "value": "ann", "domain": "127.0.0.1", "expires": expires}
    (cli.folder / "login.json").write_text(json.dumps({"cookies": [cookie]}))
    cli("crawl", site.url(), "--login", "login.json")
    assert site.seen[-1].headers["Cookie"] == "member=ann"


def test_an_output_cannot_replace_the_database(cli):
    cli("jobs", "--db", "mine.data")
    done = cli("scrape", "127.0.0.1:1", GOAL, "--db", "mine.data", "-o", "mine.data", "--format", "csv", code=2)
    assert "it is a database" in done.stderr
