"""What curl and browsers read, we read: odd headers, encodings, cookies, proxies and certificates."""

import gzip
import ssl
import subprocess
import time
import zlib

import brotli
import pytest

from gluecrawl.crawling.answers import retry_after
from gluecrawl.downloads.proxies import usual_proxy
from gluecrawl.downloads.quirks import zstd
from tests.support.scripted import crawl
from tests.support.site import Reply, html, links, redirect

PAGE = html("<p>Thrown by hand.</p>").encode()
LENGTH = b"Content-Length: %d\r\n" % len(PAGE)


def raw(head, body=PAGE, status=b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n"):
    """It comes in two pieces, the second of which starts within the head."""

    def answer(seen):
        whole = status + head + b"\r\n" + body
        seen.handler.wfile.write(whole[:30])
        time.sleep(0.01)
        seen.handler.wfile.write(whole[30:])

    return answer


def encoded(body, *names):
    return raw(b"".join(b"Content-Encoding: %b\r\n" % name for name in names), body)


def chunked(body):
    return b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)


def test_odd_answers_are_read(cli, site):
    readable = {
        "/many": raw(b"".join(b"X-%d: 1\r\n" % n for n in range(400)) + LENGTH),
        "/twice": raw(LENGTH * 2),
        "/listed": raw(b"Content-Length: %d, %d\r\n" % (len(PAGE), len(PAGE))),
        "/names": raw(b"X Y: 1\r\nX(z): 2\r\nCaf\xe9: 3\r\nno colon\r\n: 4\r\nA : 5\r\nB: \x01\r\n\tc\r\n" + LENGTH),
        "/both": raw(b"Content-Length: 3\r\nTransfer-Encoding: chunked\r\n", chunked(PAGE)),
        "/hinted": raw(LENGTH * 2, status=b"HTTP/1.1 103 Early Hints\r\nX Y: 1\r\n\r\nHTTP/1.0 200 OK\n"),
        "/x-gzip": encoded(gzip.compress(PAGE), b"X-Gzip"),
        "/stacked": encoded(brotli.compress(gzip.compress(PAGE)), b"gzip, br"),
        "/lines": encoded(zstd.compress(zlib.compress(PAGE)), b"deflate", b"zstd"),
        "/transfer": raw(b"Transfer-Encoding: gzip, chunked\r\n", chunked(gzip.compress(PAGE))),
        "/trailing": encoded(gzip.compress(PAGE) + b"\n\n", b"gzip"),
        "/parts": encoded(gzip.compress(PAGE[:20]) + gzip.compress(PAGE[20:]), b"x-gzip"),
        "/frames": encoded(zstd.compress(PAGE[:20]) + zstd.compress(PAGE[20:]), b"zstd"),
        "/charset": encoded(PAGE, b"UTF-8"),
        "/untyped": Reply(gzip.compress(PAGE), headers={"Content-Encoding": "x-gzip"}, content_type=None),
        "/caf%E9": Reply(PAGE),
    }
    broken = {
        "/unknown": (encoded(PAGE, b"compress"), "'compress', which cannot be undone"),
        "/short": (encoded(gzip.compress(PAGE)[:-12], b"x-gzip"), "cut short"),
        "/bomb": (encoded(gzip.compress(gzip.compress(bytes(40_000_000), 1)), b"gzip, gzip"), "over the limit"),
        "/lengths": (raw(LENGTH + b"Content-Length: 20\r\n"), "broken"),
    }
    site.pages = readable | {path: answer for path, (answer, _) in broken.items()} | {"/latin": redirect("/café")}
    site.pages["/"] = links(*(path for path in site.pages if path != "/caf%E9"))
    cli("crawl", site.url(), "--retries", "0", "-o", "pages.jsonl", code=3)
    pages = {page["url"].removeprefix(site.home): page for page in cli.rows("pages.partial.jsonl")}
    assert {path: pages[path]["markdown"] for path in readable} == dict.fromkeys(readable, "Thrown by hand.")
    assert [path for path, (_, cause) in broken.items() if cause not in pages[path].get("error", "")] == []


def test_cookies_go_back_as_they_came(cli, site):
    pairs = ['a="ajax:1=="', 'b={"c":[1, 2]}', "d=x y,z", 'e="\\054"', "f[g]=%20+/=", "h=", 'i=""', "j=é"]
    head = b"".join(b"Set-Cookie: %b; Path=/\r\n" % pair.encode() for pair in pairs)
    site.pages = {"/": raw(head, links("/next").encode()), "/next": Reply(PAGE)}
    crawl(cli, site, "--cookie", 'own="q r"; more=s t')
    sent = site.seen[-1].headers["Cookie"].encode("latin-1").decode()
    assert sorted(sent.split("; ")) == sorted([*pairs, 'own="q r"', "more=s t"])


@pytest.mark.parametrize("later", ["Sun Nov  6 08:49:37 1994", "Sunday, 06-Nov-94 08:49:37 GMT"])
def test_retry_after_in_the_old_forms(later):
    assert retry_after({"retry-after": later, "date": "Sun, 06 Nov 1994 08:49:30 GMT"}) == 7


@pytest.mark.parametrize(
    ("exceptions", "url", "is_proxied"),
    [
        ("", "https://shop.test/", True),
        ("127.0.0.0/8, fc00::/7", "http://127.0.0.9:81/", False),
        ("127.0.0.0/8, fc00::/7", "http://[fd00::1]/", False),
        ("127.0.0.0/30", "http://127.0.0.9/", True),
        ("a.test *.shop.test", "http://www.shop.test/", False),
        ("shop.test", "http://myshop.test/", True),
    ],
)
def test_the_environments_proxy(monkeypatch, exceptions, url, is_proxied):
    monkeypatch.setenv("ALL_PROXY", "proxy.test:3128")
    monkeypatch.setenv("NO_PROXY", exceptions)
    assert usual_proxy(url) == ("http://proxy.test:3128" if is_proxied else None)


def test_only_our_own_name_is_our_group_in_robots_txt(cli, site):
    rules = "User-agent: Glue\r\nDisallow: /\r\n\r\nUser-agent: *\r\nDisallow: /b\r\n"
    site.pages = {"/robots.txt": Reply(rules, content_type="text/plain"), "/": links("/a", "/b"), "*": Reply(PAGE)}
    assert list(crawl(cli, site)) == ["/", "/a"]
    site.pages["/robots.txt"].body += "\nUser-agent: gluecrawl/1.0 # us\nDisallow: /a\n"
    assert list(crawl(cli, site, "--fresh")) == ["/", "/b"]


def test_a_crawl_delay_of_a_day_is_said_at_once(cli, site):
    site.pages = {
        "/robots.txt": Reply("User-agent: *\nCrawl-delay: 86400", content_type="text/plain"),
        "/": Reply(PAGE),
    }
    assert "86,400 seconds" in cli("crawl", site.url(), code=1).stderr
    assert site.requested == []


def test_a_password_in_one_start_url_goes_to_that_host_alone(cli, make_site):
    own, other = make_site({"/": Reply(PAGE)}), make_site({"/": Reply(PAGE)}, "127.0.0.2")
    (cli.folder / "urls.txt").write_text(f"{own.url().replace('//', '//ann:pw@')}\n{other.url()}\n")
    cli("crawl", "--from", "urls.txt", "--name", "job", "-o", "pages.jsonl")
    cli("run", "job")
    assert {seen.headers["Authorization"] for seen in own.seen} == {"Basic YW5uOnB3"}
    assert {seen.headers["Authorization"] for seen in other.seen} == {None}


def test_an_authority_as_openssl_makes_it(cli, make_site):
    for command in (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ca.key -out ca.pem -subj /CN=Ours",
        "req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout site.key -out site.csr -subj /CN=Site",
        "x509 -req -in site.csr -CA ca.pem -CAkey ca.key -set_serial 1 -out site.pem -extfile /dev/stdin",
    ):
        names = b"subjectAltName=IP:127.0.0.1"
        subprocess.run(["openssl", *command.split()], cwd=cli.folder, input=names, capture_output=True, check=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(cli.folder / "site.pem", cli.folder / "site.key")
    site = make_site({"/": Reply(PAGE)}, tls=tls)
    assert crawl(cli, site, "--ca-bundle", "ca.pem")["/"]["markdown"] == "Thrown by hand."
