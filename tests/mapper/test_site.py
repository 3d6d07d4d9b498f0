"""Mapping across a site's pages. The site is a dict here; tests/test_scrape.py goes through a real server."""

import json

import pytest

from gluecrawl import MappingError, Page
from gluecrawl.columns import Wanted, parse_columns
from gluecrawl.extract.cells import Reader
from gluecrawl.extract.config import dump_config, load_config
from gluecrawl.mapper.live.site import map_site, repin, verify_config
from gluecrawl.pages.fetch import Fetch
from tests.mapper.shapes_of_pages import CITIES, NAMES, OBJECTS, PEOPLE, PRICES, N, card, each, page

HOST = "http://shop.test"
NEXT = '<a rel="next" href="/list?page=2">Next</a>'
SHELL = '<div id="app"></div><script src="/app.js"></script>'


class SavedSite:
    max_depth = 2

    def __init__(self, bodies, rendered=None):
        self.bodies, self.rendered, self.asked = bodies, rendered or {}, []
        self.can_render = bool(rendered)

    def page(self, path):
        body = self.bodies.get(path)
        return body and (Page(HOST + path, body) if body[0] in "[{" else page(body, HOST + path))

    def get(self, fetches, *, render=False):
        paths = [fetch.url.removeprefix(HOST) for fetch in fetches]
        self.asked += paths
        return [self.rendered.get(path) if render else self.page(path) for path in paths]

    def in_scope(self, url):
        return url.startswith(HOST)

    def map(self, path="/list", goal=None, columns=()):
        return map_site(self.page(path), Wanted(goal=goal, columns=parse_columns(columns)), self)


def listing(items, more="", extra=lambda i: ""):
    return f'<ul class="results">{each(lambda i: card(i, extra(i)), items)}</ul>{more}'


def detail(i):
    return f"<h1>{NAMES[i]}</h1><dl><dt>SKU</dt><dd>K-{i}07</dd><dt>Wood</dt><dd>{NAMES[i].split()[0]}</dd></dl>"


@pytest.fixture
def shop():
    return SavedSite(
        {"/list": listing(range(3), NEXT), "/list?page=2": listing(range(3, 6))} | {f"/p/{i}": detail(i) for i in N}
    )


def test_the_pager_is_tried_and_no_detail_page_is_fetched_without_need(shop):
    config = shop.map(columns="name,price")
    assert config.read_listing(shop.page("/list")).next == Fetch(f"{HOST}/list?page=2")
    assert shop.asked == ["/list?page=2"]


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("name,sku,stock", {"sku": "K-507", "stock": "In stock (16 available)"}),
        ("name,sku,stock_status", {"sku": "K-507"}),
        ("name,stock", None),
    ],
)
def test_stock_has_its_number_where_detail_pages_are_fetched_anyway(columns, cells):
    state = '<p class="instock availability">In stock{}</p>'.format
    pages = {f"/p/{i}": detail(i) + state(f" ({3 * i + 1} available)") for i in N}
    site = SavedSite({"/list": listing(N, extra=lambda i: state(""))} | pages)
    config = site.map(columns=columns)
    assert (config.detail_link and config.read_detail(site.page("/p/5")).cells) == cells


def test_a_column_that_the_listing_lacks_comes_from_detail_pages(shop):
    config = shop.map(columns="name,sku")
    second = config.read_listing(shop.page("/list?page=2"))
    assert (second.rows[0], second.detail_urls[0]) == ({"name": NAMES[3], "sku": None}, f"{HOST}/p/3")
    assert config.read_detail(shop.page("/p/5")).cells == {"sku": "K-507"}


def test_a_title_that_the_listing_cuts_short_comes_whole_from_detail_pages(shop):
    for name in NAMES:
        shop.bodies["/list"] = shop.bodies["/list"].replace(name, f"{name[:6]}…")
    assert shop.map(columns="name,price").read_detail(shop.page("/p/4")).cells == {"name": NAMES[4]}


def test_a_field_that_only_page_two_has_is_found(shop):
    shop.bodies["/list?page=2"] = listing(range(3, 6), extra=lambda i: f'<span class="author">{PEOPLE[i]}</span>')
    assert shop.map(columns="name,author").rows(shop.page("/list?page=2"))[0]["author"] == PEOPLE[3]


def test_a_named_column_that_is_not_found_is_a_doubt_and_what_was_found_is_said(shop):
    config = shop.map(columns="name,price,isbn")
    assert config.doubts == ["Could not find 'isbn'."]
    assert 'price ("£24.00")' in config.notes[0] and 'sku ("K-007")' in config.notes[0]
    optional = shop.map(columns="name,price,isbn?")
    assert (optional.missing, optional.doubts, optional.notes) == (["isbn"], [], [])
    with pytest.raises(MappingError, match=r"not find 'isbn'.*price \(\"£24\.00\"\)"):
        shop.map(columns="isbn")


def test_a_part_of_a_goal_that_the_site_lacks_is_left_out_and_said(shop):
    config = shop.map(goal="name, price and ISBN of each product")
    assert [column.name for column in config.columns] == ["name", "price"]
    assert config.doubts == ["Could not find 'isbn'."]


@pytest.mark.parametrize(
    "wanted",
    [{"columns": "name,price"}, {"goal": "name, price and link of each product"}, {"goal": "all the products"}],
)
@pytest.mark.parametrize(
    "link",
    [
        '<li><a href="/c/{0}">{1}</a></li>',
        '<div class="tile"><h2><a href="/c/{0}">{1}</a></h2><p>Things from {1}</p></div>',
    ],
)
def test_a_home_page_leads_to_its_listings(link, wanted):
    home = "<h1>Welcome</h1><main>" + each(lambda i: link.format(i, CITIES[i]), range(3)) + "</main>"
    site = SavedSite({"/": home} | {f"/c/{i}": listing(N) for i in range(3)})
    config = site.map("/", **wanted)
    assert config.follow_links
    assert (config.rows(site.page("/")), len(config.rows(site.page("/c/1")))) == ([], 6)


def test_a_start_url_that_answers_json():
    site = SavedSite(
        {
            "/api": json.dumps({"items": OBJECTS[:3], "next": f"{HOST}/api?page=2"}),
            "/api?page=2": json.dumps({"items": OBJECTS[3:], "next": None}),
        }
    )
    first = site.map("/api", "name, price and link").read_listing(site.page("/api"))
    assert first.rows[1] == {"name": NAMES[1], "price": 11.5, "link": f"{HOST}/p/1"}
    assert first.next.url == f"{HOST}/api?page=2"


def test_a_shell_needs_a_browser():
    with pytest.raises(MappingError, match="browser mode"):
        SavedSite({"/list": SHELL}).map(columns="name,price")


@pytest.mark.parametrize("answers_directly", [True, False])
def test_the_endpoint_behind_a_rendered_page_replaces_the_browser_if_it_can(answers_directly):
    answer = json.dumps({"results": OBJECTS})
    calls = [
        Page(f"{HOST}/menu", json.dumps([{"title": city, "price": 1} for city in CITIES])),
        Page(f"{HOST}/api", answer),
    ]
    rendered = Page(f"{HOST}/list", listing(N), rendered=True, json_calls=calls)
    site = SavedSite({"/list": SHELL, "/api": answers_directly and answer}, {"/list": rendered})
    config = site.map(columns="name,price")
    assert config.needs_browser != answers_directly
    assert config.first_fetch(f"{HOST}/list").url == HOST + ("/api" if answers_directly else "/list")


def test_an_edited_config_is_tried_on_the_site(shop):
    text = dump_config(shop.map(columns="name,price"))
    edited = verify_config(load_config(text.replace('"span.price"', '"a::attr(href)"')), shop.page("/list"), shop)
    assert edited.columns[1].samples[0] == f"{HOST}/p/0"
    for old, complaint in (("span.price", "column 'price'"), ("ul.results", "row selector")):
        with pytest.raises(MappingError, match=complaint):
            verify_config(load_config(text.replace(old, "b.gone")), shop.page("/list"), shop)


def test_an_example_adds_a_column_and_a_whole_value_beats_a_part_of_one(shop):
    before = shop.map(columns="name,price")
    after = repin(before, {"stuff": "Oak"}, shop.page("/list"), shop)
    assert (after.columns[:2], after.pager) == (before.columns, before.pager)
    assert after.read_detail(shop.page("/p/2")).cells == {"stuff": "Linen"}


def test_an_example_repoints_a_column(shop):
    after = repin(shop.map(columns="name,price"), {"name": PRICES[1]}, shop.page("/list"), shop)
    assert after.rows(shop.page("/list"))[2]["name"] == PRICES[2]


def test_a_table_column_that_is_empty_so_far_does_not_block_an_edit():
    rows = each(lambda i: f"<tr><td>{NAMES[i]}<td>{PRICES[i]}<td>")
    site = SavedSite({"/list": f"<table><tr><th>Name<th>Price<th>Remarks{rows}</table>"})
    remarks = verify_config(site.map(columns="name,remarks"), site.page("/list"), site).columns[1]
    assert (remarks.header, remarks.fill) == ("Remarks", 0)


def with_details(detail_of):
    return SavedSite({"/list": listing(N)} | {f"/p/{i}": f"<h1>{NAMES[i]}</h1>{detail_of(i)}" for i in N})


def crumbs(*steps):
    return '<ol class="breadcrumb">' + "".join(f'<li><a href="/c/{s}">{s}</a>' for s in ("Home", *steps)) + "</ol>"


@pytest.mark.parametrize("links_itself", [False, True])
def test_a_category_is_the_last_breadcrumb_before_the_record(links_itself):
    site = with_details(lambda i: crumbs(*["World"] * (i % 2), CITIES[i], *[NAMES[i]] * links_itself))
    config = site.map(columns="name,category")
    assert [config.read_detail(site.page(f"/p/{i}")).cells["category"] for i in N] == CITIES
    assert config.read_detail(page(f"<h1>Mug</h1>{crumbs(*['Mug'] * links_itself)}")).cells == {"category": None}


def test_a_breadcrumb_is_no_category_if_it_names_the_whole_list_or_a_caption_gives_one():
    assert with_details(lambda i: crumbs("All products")).map(columns="name,category").missing == ["category"]
    site = with_details(lambda i: f"{crumbs(CITIES[i])}<dl><dt>Category<dd>{NAMES[i].split()[1]}s</dl>")
    assert site.map(columns="name,category").read_detail(site.page("/p/1")).cells == {
        "category": f"{NAMES[1].split()[1]}s"
    }


def test_a_file_is_found_in_whichever_paragraph_links_it():
    def text(paragraphs, link):
        return f"<div class=body>{'<p>The council met and talked at length.</p>' * paragraphs}<p>{link}</p></div>"

    site = with_details(lambda i: text(2, f'<a href="/f/{i}.pdf">Download the minutes</a>'))
    config = site.map(goal="name and minutes PDF of each meeting")
    for paragraphs, link, wanted in [
        (5, '<a href="/f/9.pdf">Download the minutes</a>', f"{HOST}/f/9.pdf"),
        (2, '<a href="/f/9.pdf">Download the agenda</a>', None),
    ]:
        assert config.read_detail(page(text(paragraphs, link), f"{HOST}/p/9")).cells == {"minutes_pdf": wanted}


def test_facts_under_their_own_captions_are_not_doubted():
    def facts(i):
        pair = '<div class="attribute"><div class="label">{}:</div><div class="value">{}</div></div>'.format
        return (
            pair("Start date", f"2026-11-1{i}")
            + pair("Due date", f"2027-04-2{i}" * (i % 2))
            + pair("Estimated time", f"{i}:30 h" * (i % 3 > 0))
            + f'<div class="description"><p><strong>Description</strong></p><div><p>Seen at {i} today.</p></div></div>'
        )

    site = with_details(facts)
    config = site.map(columns="name,start_date,due_date,estimated_time,description")
    assert config.doubts == []
    cells = config.read_detail(site.page("/p/2")).cells
    assert list(cells.values()) == ["2026-11-12", None, "2:30 h", "Seen at 2 today."]


def test_a_hash_is_told_from_its_fellows_and_an_age_gives_way_to_its_tooltip():
    def hashes(i):
        rows = (f"<tr><th>{kind}<td>{f'{n}a{i}f' * 10}" for n, kind in enumerate(("tree", "commit", "parent")))
        return f"<table>{''.join(rows)}</table>"

    site = with_details(hashes)
    site.bodies["/list"] = listing(N, extra=lambda i: f'<span title="2026-12-2{i}">{9 - i} days ago</span>')
    config = site.map(goal="name, date and commit hash")
    assert config.rows(site.page("/list"))[1]["date"] == "2026-12-21"
    assert config.read_detail(site.page("/p/3")).cells == {"commit_hash": "1a3f" * 10}


def test_a_record_keeps_its_link_when_it_has_no_read_more():
    def posts(more):
        return each(lambda i: f'<article><h2><a href="/p/{i}">{NAMES[i]}</a></h2>{more.format(i)}</article>')

    config = SavedSite({"/list": posts('<a class="more-link" href="/p/{}">Read more</a>')}).map(columns="title,link")
    assert config.rows(page(posts(""), f"{HOST}/list"))[2]["link"] == f"{HOST}/p/2"


def test_a_very_long_page_is_mapped_from_a_sample(monkeypatch):
    site = SavedSite({"/list": listing([*N[:4]] * 2000, "<p>8000 results</p>")})
    sizes, texts_of = [], Reader.texts_of
    monkeypatch.setattr(Reader, "texts_of", lambda *a, **k: sizes.append(len(a[2])) or texts_of(*a, **k))
    config = site.map(columns="name,price")
    assert max(sizes) <= 3000
    assert len(config.rows(site.page("/list"))) == 8000


def test_of_two_dates_that_agree_on_the_samples_the_named_one_is_read():
    def dates(published, modified):
        data = json.dumps({"@type": "Article", "dateModified": modified, "datePublished": published})
        return f'<script type="application/ld+json">{data}</script>'

    site = with_details(lambda i: dates(f"2026-03-1{i}", f"2026-03-1{i}"))
    config = site.map(columns="name,published_date")
    assert config.read_detail(page(dates("2026-01-01", "2026-02-02"))).cells == {"published_date": "2026-01-01"}
