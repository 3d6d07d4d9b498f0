"""Crawls in a real Chromium: what is rendered, and when a page counts as settled."""

import pytest

from tests.support.scripted import app, crawl, data, javascript, never
from tests.support.site import Reply, html, links, redirect

PROSE = "<p>" + "A paragraph that was in the page from the start. " * 80 + "</p>"


def test_auto_renders_only_what_needs_it_and_fetches_each_page_once(cli, site):
    site.pages = {
        "/": links("/app", "/plain"),
        "/app": app(
            "show('Grüße from a script'); document.body.insertAdjacentHTML('beforeend', '<a href=/deep>x</a>')"
        ),
        "/plain": html(PROSE + "<script>fetch('/ran')</script>"),
        "/deep": html("Deep"),
    }
    pages = crawl(cli, site)
    assert "Grüße from a script" in pages["/app"]["markdown"]
    assert sorted(site.requested) == ["/", "/app", "/deep", "/plain"]


@pytest.mark.parametrize("mode, pages", [("http", app("show('Filled')")), ("auto", html(PROSE))], ids=["http", "auto"])
def test_a_run_that_renders_nothing_imports_no_playwright(cli, site, mode, pages):
    site.pages = {"/": pages}
    done = cli("crawl", site.url(), "--mode", mode, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "gluecrawl.downloads.downloader" in done.stderr
    assert "playwright" not in done.stderr


def test_hash_routes_are_pages_of_their_own(cli, site):
    code = "const route = () => show('View ' + (location.hash || 'home')); onhashchange = route; route()"
    site.pages = {"/": app(code, '<a href="#/alpha">a</a> <a href="#/beta">b</a>')}
    pages = crawl(cli, site, "--concurrency", 1)
    assert list(pages) == ["/", "/#/alpha", "/#/beta"]
    assert [page["markdown"].split("View ")[1] for page in pages.values()] == ["home", "#/alpha", "#/beta"]


def test_pages_that_drop_or_never_answer_do_not_use_up_the_tabs(cli, site):
    paths = [f"/{number}" for number in range(19)]
    site.pages = {"/": links(*paths), **{path: app(f"show('Page {path}')") for path in paths}}
    site.pages |= dict.fromkeys(paths[1:4], lambda seen: None) | dict.fromkeys(paths[6:9], never)
    pages = crawl(cli, site, "--mode", "browser", "--concurrency", 2, "--timeout", 4, "--retries", 0, code=3)
    assert sum(page["markdown"] is not None for page in pages.values()) == 14
    assert [path for path, page in pages.items() if page.get("error")] == paths[1:4] + paths[6:9]


LATE = {
    "timer": "setTimeout(() => show('Done'), 1200)",
    "long-timer": "setTimeout(() => show('Done'), 4000)",
    "slow-fetch": "show('Loading…'); fetch('/slow').then(r => r.json()).then(show)",
    "chain": """show('First'); fetch('/quick').then(() => setTimeout(() => fetch('/slow').then(r =>
        r.json()).then(show), 300))""",
    "xhr": """show('First'); const x = new XMLHttpRequest(); x.onload = () =>
        show(x.responseText); x.open('GET', '/slow'); x.send()""",
    "drip": """let n = 0; const id = setInterval(() => { show(++n < 15 ? 'x'.repeat(n) : 'Done') ;
        n < 15 || clearInterval(id) }, 60)""",
    "polling": "show('Done'); (function poll() { fetch('/quick').then(() => setTimeout(poll, 100)) })()",
    "long-poll": "show('Done'); fetch('/never')",
    "restless": "show('Done'); (function poll() { fetch('/tick', {method: 'POST', body: Date.now()}).then(poll) })()",
    "clock": "setInterval(() => show('Done at ' + Date.now()), 50); (function f() { requestAnimationFrame(f) })()",
    "module": "show('First'); import('/late.js').then(m => show(m.default))",
    "worker": "show('First'); new Worker('/worker.js').onmessage = event => show(event.data)",
    "in-view": "show('First'); new IntersectionObserver(() => show('Done')).observe(document.body)",
    "half-a-character": r"show('Done \ud83d')",
    "shadow": "document.getElementById('app').attachShadow({mode: 'open'}).innerHTML = '<p>Done</p>'",
    "dialog": "alert('Hello'); window.open('/popup'); onbeforeunload = () => 'Stay'; show('Done')",
}


def test_a_page_is_read_once_it_has_settled(cli, site):
    site.pages = {
        "/": links(*LATE),
        **{f"/{name}": app(code, "<h1>Shop</h1>") for name, code in LATE.items()},
        "/slow": data("Done", 1.5),
        "/tick": data("", 0.5),
        "/quick": data("Done"),
        "/never": never,
        "/late.js": javascript("export default 'Done'"),
        "/worker.js": javascript("fetch('/slow').then(r => r.json()).then(text => postMessage(text))"),
    }
    pages = crawl(cli, site, "--mode", "browser", "--concurrency", 8, "--timeout", 18)
    assert {name: pages[f"/{name}"] for name in LATE if "Done" not in (pages[f"/{name}"]["markdown"] or "")} == {}
    assert "/popup" not in site.requested


def test_a_page_whose_content_does_not_come_is_lost(cli, site):
    site.pages = {
        "/": links("/refused", "/hangs", "/spins", "/fine"),
        "/refused": app("fetch('/down').then(r => r.json()).then(show, () => show('Sorry, that did not work.'))"),
        "/hangs": app("show('Loading…'); fetch('/never').then(show)"),
        "/spins": app("while (true) {}"),
        "/fine": app("show('Fine')"),
        "/down": Reply("", 503),
        "/never": never,
    }
    pages = crawl(cli, site, "--timeout", 4, "--retries", 0, code=3)
    assert "HTTP 503" in pages["/refused"]["error"]
    assert pages["/refused"]["status"] == 200
    assert [path for path, page in pages.items() if page["markdown"] is None] == ["/refused", "/hangs", "/spins"]


def test_files_are_read_as_over_http_and_pictures_are_skipped(cli, site):
    style = (
        "<style>@font-face { font-family: f; src: url(/f.woff) } p { font-family: f; background: url(/b.png) }</style>"
    )
    media = '<img src="/i.png" alt="I"><video src="/v.mp4" autoplay></video><script src="/shared.js"></script>'
    files = ["/a.json", "/b.txt", "/c.zip", "/d", "/e"]
    site.pages = {
        "/": html(style + media + "".join(f'<a href="{path}">x</a> ' for path in files)),
        "/a.json": data({"a": "<b>"}),
        "/b.txt": Reply("1 < 2", content_type="text/plain"),
        "/c.zip": Reply(b"PK\0", content_type="application/zip"),
        "/d": html(media + "D"),
        "/e": Reply(html("E"), headers={"Content-Security-Policy": "sandbox"}),
        "/shared.js": javascript(""),
    }
    rendered = crawl(cli, site, "--mode", "browser")
    assert sorted(site.requested) == ["/", *files, "/shared.js"]
    assert rendered == crawl(cli, site, "--mode", "http")


def test_scope_and_robots_hold_for_redirects_and_scripts(cli, site, make_site):
    other = make_site({"*": html("Elsewhere")}, host="127.0.0.2")
    pages = {
        "/moved": redirect("/staff/a"),
        "/to-staff": app("location.href = '/staff/b'"),
        "/to-other": app(f"setTimeout(() => location.replace('{other.url()}'), 200)"),
        "/to-excluded": html('<meta http-equiv="refresh" content="0; url=/basket">'),
        "/to-fine": app("document.cookie = 'seen=1'; location.href = '/fine'"),
        "/asks": app("fetch('/staff/c'); fetch('/basket'); show('Asked')", '<iframe src="/staff/d"></iframe>'),
    }
    site.pages = {"/": links(*pages), **pages, "/robots.txt": "User-agent: *\nDisallow: /staff/"}
    site.pages["/fine"] = lambda seen: app(f"show('Fine with {seen.headers['Cookie']}')")
    found = crawl(cli, site, "--mode", "browser", "--exclude", "^/basket")
    assert found["/fine"]["markdown"] == "Fine with seen=1"
    assert "Asked" in found["/asks"]["markdown"]
    assert sorted(site.requested) == sorted(["/", "/fine", *pages])
    assert other.seen == []
    assert [seen.target for seen in site.seen].count("/robots.txt") == 1


def test_a_page_that_scripts_blow_up_is_refused(cli, site):
    site.pages = {"/": app("show('x '.repeat(200000))")}
    (cli.folder / "job.toml").write_text(f'kind = "crawl"\nurl = "{site.url()}"\n')
    done = cli.scrapy("-a", "job=job.toml", "-s", "DOWNLOAD_MAXSIZE=100000", code=1)
    assert "over the limit" in done.stderr


def test_an_unchanged_shell_is_rendered_again(cli, site):
    def shell(seen):
        page = Reply(app("fetch('/data').then(r => r.json()).then(show)"), headers={"ETag": '"1"'})
        return Reply(status=304) if seen.headers["If-None-Match"] else page

    for text in ("Monday", "Tuesday"):
        site.pages = {"/": shell, "/data": data(text)}
        assert crawl(cli, site, "--fresh")["/"]["markdown"] == text
