"""What a crawl gives for each page, and the daily cache."""

import json
import sqlite3
import subprocess
import sys

import pytest

import gluecrawl
from tests.pages.test_page import pdf
from tests.support.site import Reply, html, links, redirect


def test_json_output(cli, site):
    site.pages = {"/": html('<h1>Hi</h1><a href="/gone">Gone</a>', "Home")}
    result = cli.json("crawl", site.url())
    assert (result["success"], result["totalCrawled"]) == (True, 2)
    home, gone = result["pages"]
    assert home == {
        "url": site.url(),
        "depth": 0,
        "status": 200,
        "contentType": "text/html",
        "markdown": f"# Hi\n\n[Gone]({site.url('/gone')})",
        "metadata": {"title": "Home", "description": None, "language": "en"},
        "links": [site.url("/gone")],
    }
    assert (gone["markdown"], gone["status"], gone["error"]) == (None, 404, "HTTP 404 Not Found")


def test_text_output(cli, site):
    site.pages = {"/": html("<p>Hello</p>")}
    assert cli("crawl", site.url(), "--content", "text").stdout == f"Page {site.url()}\n\nHello\n\n"
    cli("crawl", site.url(), "--content", "text", "-o", "out.json")
    assert json.loads((cli.folder / "out.json").read_text()) == [{"url": site.url(), "text": "Hello"}]


@pytest.mark.parametrize(
    ("body", "content_type", "text"),
    [
        ('<meta charset="Shift_JIS"><p>東京の天気</p>'.encode("shift_jis"), "text/html", "東京の天気"),
        ("\ufeff<p>Grüße</p>".encode(), "text/html; charset=windows-1252", "Grüße"),
        ("<p>Grüße</p>".encode(), "text/html", "Grüße"),
        (
            '<?xml version="1.0" encoding="UTF-8"?><html><body><p>Öl</p></body></html>'.encode(),
            "application/xhtml+xml",
            "Öl",
        ),
        (b"<!doctype html><p>No type</p>", None, "No type"),
    ],
)
def test_encodings(cli, site, body, content_type, text):
    site.pages = {"/": Reply(body, content_type=content_type)}
    assert cli.json("crawl", site.url())["pages"][0]["markdown"] == text


def test_a_binary_is_listed_without_being_downloaded(cli, site):
    def endless(seen):
        seen.handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\n\r\n")
        site.closing.wait()

    site.pages = {"/": links("/film.mp4"), "/film.mp4": endless}
    film = cli.json("crawl", site.url())["pages"][1]
    assert (film["status"], film["contentType"], film["markdown"], "error" in film) == (200, "video/mp4", None, False)


def test_a_linked_pdf_gives_its_text(cli, site):
    report = Reply(pdf(b"BT /F1 12 Tf 10 50 Td (Annual report) Tj ET"), content_type="application/octet-stream")
    site.pages = {"/": links("/report"), "/report": report}
    assert cli.json("crawl", site.url())["pages"][1]["markdown"] == "Annual report"


def test_over_a_tenth_lost_is_partial_and_written_beside_the_output(cli, site):
    site.pages = {"/": links("/ok", "/down", "/dropped"), "/ok": html("Fine"), "/down": Reply(status=500)}
    site.pages["/dropped"] = lambda seen: None
    cli("crawl", site.url(), "--retries", 0, "-o", "out.jsonl", code=3)
    assert [page["status"] for page in cli.rows("out.partial.jsonl")] == [200, 200, 500, 0]
    assert not (cli.folder / "out.jsonl").exists()


def test_a_login_page_is_lost_only_where_it_stands_in_for_another(cli, site):
    form = html('<h1>Sign in</h1><form><input name="user"><input type="password"><button>Go</button></form>')
    site.pages = {"/": links("/login", "/report"), "/login": form, "/report": form}
    pages = cli.json("crawl", site.url(), code=3)["pages"]
    assert [page.get("error") for page in pages] == [None, None, "it is a login page"]


@pytest.mark.parametrize(("target", "status", "code"), [("/login", 302, 3), ("/down", 302, 3), ("/elsewhere", 301, 0)])
def test_pages_that_start_to_redirect_out_of_scope(cli, site, target, status, code):
    site.pages = {"/docs/": links("a", "b"), "*": lambda seen: html(seen.target)}
    cli("crawl", site.url("/docs/"), "--include", "^/docs", "--name", "docs")
    site.pages["*"] = redirect(target, status)
    assert len(cli.json("run", "docs", code=code)["pages"]) == (3 if code else 1)


def test_the_same_crawl_is_cached_at_every_door_but_run(cli, site):
    site.pages = {"/": html("<p>Old</p>")}
    cli("crawl", site.url(), "--name", "docs")
    site.pages, site.seen = {"/": html("<p>New</p>")}, []
    assert "From today's cache" in cli("crawl", site.url(), "--name", "copy").stderr
    cli.scrapy("-a", "job=docs", "-O", "out.jsonl")
    assert cli.rows("out.jsonl")[0]["markdown"] == "Old"
    assert gluecrawl.crawl(site.url()).cached
    assert site.seen == []
    assert cli.json("run", "docs")["pages"][0]["markdown"] == "New"


def test_a_cached_crawl_starts_no_scrapy(cli, site):
    site.pages = {"/": html("<p>Hello</p>")}
    cli("crawl", site.url())
    program = (
        f"import sys, gluecrawl.cli as c; c.dispatch(['crawl', '{site.url()}']); assert 'scrapy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)


def test_other_options_secrets_and_days_miss_the_cache(cli, site):
    site.pages = {"/": lambda seen: html(f"<p>{seen.headers['X-Key']}</p>")}
    command = "crawl", site.url(), "--header", "X-Key: ${KEY}"
    assert cli.json(*command, env={"KEY": "one"})["pages"][0]["markdown"] == "one"
    assert cli.json(*command, env={"KEY": "two"})["pages"][0]["markdown"] == "two"
    with sqlite3.connect(cli.folder / "gluecrawl.db") as db:
        db.execute("UPDATE cache SET day = '2020-01-01'")
    cli(*command, env={"KEY": "two"})
    assert len(site.requested) == 3
    assert db.execute("SELECT count(*) FROM cache").fetchone() == (1,)


def test_a_crawl_with_a_lost_page_is_not_cached(cli, site):
    site.pages = {"/": links(*(f"/{n}" for n in range(12))), "/0": Reply(status=403), "*": lambda s: html(s.target)}
    cli("crawl", site.url())
    assert "cache" not in cli("crawl", site.url()).stderr
