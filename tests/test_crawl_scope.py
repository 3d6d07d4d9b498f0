"""Which pages a crawl reads, and under which addresses."""

import gzip

import pytest

from tests.support.site import Reply, html, links, redirect


def paths(cli, site, *options, start="/", code=0):
    pages = cli.json("crawl", site.url(start), *options, code=code)["pages"]
    return [page["url"].removeprefix(site.home) for page in pages]


def test_links_are_requested_as_written(cli, site):
    targets = ["/guide/", "/app.php?/board/7/", "/list?all", "/a%2Fb?q=a+b&q=c"]
    site.pages = {"/": links(*targets)} | {target: html(f"<p>Page {n}</p>") for n, target in enumerate(targets)}
    assert paths(cli, site) == ["/", *targets]
    assert sorted(site.requested) == sorted(["/", *targets])


def test_scope_follows_the_host_where_the_start_lands(cli, site, make_site):
    new = make_site({"/": links("/a", "/b"), "/a": html("A"), "/b": html("B")}, host="127.0.0.2")
    site.pages = {"/": redirect(new.url())}
    assert [page["url"] for page in cli.json("crawl", site.url())["pages"]] == [new.url(p) for p in ("/", "/a", "/b")]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("auto", ["/p?id=1", "/p?id=2"]),
        ("ignore", ["/p?id=1"]),
        ("keep", ["/p?id=1", "/p?id=1&utm_source=mail", "/p?id=2", "/p?id=2&sort=up"]),
    ],
)
def test_query_variants(cli, site, mode, expected):
    def product(seen):
        return html(f'<p>Product {seen.target[6]}</p><a href="#top">Top</a>')

    site.pages = {"/": links("/p?id=1", "/p?id=1&utm_source=mail", "/p?id=2", "/p?id=2&sort=up"), "*": product}
    assert paths(cli, site, "--query", mode) == ["/", *expected]


def test_base_href(cli, site):
    site.pages = {"/docs/intro": html('<base href="/v2/"><a href="setup">Setup</a>'), "/v2/setup": html("Setup")}
    assert paths(cli, site, start="/docs/intro") == ["/docs/intro", "/v2/setup"]


def test_page_limit_is_exact(cli, site):
    site.pages = {"/": links(*(f"/{n}" for n in range(40))), "*": lambda seen: html(seen.target)}
    assert paths(cli, site, "--max-pages", 7, "--concurrency", 16) == ["/", *(f"/{n}" for n in range(6))]
    assert len(site.requested) == 7


def test_operator_cap_is_said(cli, site):
    site.pages = {"/": links(*(f"/{n}" for n in range(9))), "*": lambda seen: html(seen.target)}
    done = cli("crawl", site.url(), "--max-pages", 50, env={"GLUECRAWL_MAX_PAGES": "3"})
    assert len(site.requested) == 3
    assert "caps every run at 3 pages" in done.stderr


def test_depth_counts_hops_and_path_depth_counts_segments(cli, site):
    site.pages = {"/a/b/c/d/": links("e/", "/x"), "/a/b/c/d/e/": links("f/"), "*": html("Leaf")}
    assert paths(cli, site, "--max-depth", 1, start="/a/b/c/d/") == ["/a/b/c/d/", "/a/b/c/d/e/", "/x"]
    assert paths(cli, site, "--max-depth", 0, start="/a/b/c/d/") == ["/a/b/c/d/"]
    assert paths(cli, site, "--max-path-depth", 1, start="/a/b/c/d/") == ["/a/b/c/d/", "/x"]


def test_patterns_keep_pages_from_being_fetched_even_by_redirect(cli, site):
    site.pages = {
        "/": links("/item/3", "/item/3?basket=3", "/item/old", "/item/secret", "/about"),
        "/item/old": redirect("/item/secret"),
        "*": html("Item"),
    }
    assert paths(cli, site, "--include", "^/item/", "--exclude", "basket=", "secret$") == ["/", "/item/3"]
    assert sorted(site.requested) == ["/", "/item/3", "/item/old"]


def test_patterns_may_come_before_the_url(cli, site):
    site.pages = {"/": links("/a", "/b"), "*": html("Leaf")}
    assert len(cli.json("crawl", "--exclude", "/b", site.url())["pages"]) == 2


def test_other_hosts_need_external(cli, site, make_site):
    other = make_site({"/": html("Elsewhere")}, host="127.0.0.2")
    site.pages = {"/": links(other.url(), "file:///etc/hostname", "/away"), "/away": redirect(other.url())}
    assert paths(cli, site) == ["/"]
    assert other.seen == []
    assert paths(cli, site, "--external") == ["/", other.url()]


def test_a_page_reached_by_redirect_and_by_link_is_listed_once(cli, site):
    site.pages = {"/": links("/old", "/new", "/older"), "/old": redirect("/new"), "/older": redirect("/old")}
    site.pages["/new"] = html("New")
    assert paths(cli, site) == ["/", "/new"]


def test_sitemaps_of_the_host_where_the_start_lands(cli, site, make_site):
    new = make_site(host="127.0.0.2")
    space = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
    urlset = f"<urlset {space}><url><loc>{new.url('/extra')}</loc></url></urlset>"
    new.pages = {
        "/": html("Home"),
        "/robots.txt": f"Sitemap: {new.url('/index.xml')}",
        "/index.xml": f"<sitemapindex {space}><sitemap><loc> {new.url('/s.gz')} </loc></sitemap></sitemapindex>",
        "/s.gz": Reply(gzip.compress(urlset.encode()), content_type="application/gzip"),
        "/extra": html("Extra"),
    }
    site.pages = {"/": redirect(new.url())}
    assert paths(cli, site, "--sitemap") == [new.url(), new.url("/extra")]


@pytest.mark.parametrize(
    "robots, status, code", [("", 503, 3), ("Sitemap: /sitemap.xml", 403, 3), ("", 403, 0), ("", 404, 0)]
)
def test_a_lost_sitemap_is_not_taken_for_an_empty_one(cli, site, robots, status, code):
    site.pages = {"/": html("Home"), "/robots.txt": robots, "/sitemap.xml": Reply(status=status)}
    assert "sitemap.xml" in cli("crawl", site.url(), "--sitemap", "--retries", 0, code=code).stderr


def test_instructions_become_saved_filters(cli, site):
    posts = ["/blog/first-post", "/blog/second-post"]
    site.pages = {"/": links(*posts, "/pricing", "/docs/setup"), "*": lambda seen: html(seen.target)}
    assert paths(cli, site, "--instructions", "blog posts only", "--name", "blog") == ["/", *posts]
    assert "blog" in cli.json("show", "blog", "--json")["filters"]["include"][0]


def test_start_urls_from_stdin_are_one_batch(cli, site):
    site.pages = {"*": lambda seen: html(seen.target)}
    done = cli("crawl", "--from", "-", "--content", "urls", input=f"url\n{site.url('/b')}\n{site.url('/a')}\n")
    assert done.stdout.split() == ["Page", site.url("/b"), "Page", site.url("/a")]
