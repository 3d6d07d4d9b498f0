"""Records that are not HTML: frameworks' embedded data, feeds and other XML. Each is mapped, saved and replayed."""

import json
from html import escape

import pytest

from gluecrawl import MappingError, Page, map_pages
from gluecrawl.extract.config import dump_config, load_config
from gluecrawl.extract.dialects import unpack
from gluecrawl.pages.sitemap import read_sitemap

URL = "http://shop.test/list"
NAMES = ["Tall jug", "Café “bowl”", "Tea & cake plate", "Egg cup", "Butter dish", "Oil lamp", "Bread bin", "Salt pig"]
FIRST = [{"name": name, "price": 4.5 + n % 3} for n, name in enumerate(NAMES[:6])]
SECOND = [{"name": name, "price": 9.25} for name in NAMES[6:]]


def replay(write, columns, later=SECOND):
    config = load_config(dump_config(map_pages([Page(URL, write(FIRST))], columns=columns)))
    return [row for goods in (FIRST, later) for row in config.rows(Page(URL, write(goods)))]


def flight(rows):
    stream = '1:I[47,["a.js"],"default"]\n:HL["a.css","style"]\n' + rows
    pieces = (stream[at : at + 70] for at in range(0, len(stream), 70))
    pushes = "".join(f"<script>self.__next_f.push([1,{json.dumps(piece)}])</script>" for piece in pieces)
    return f"<script>(self.__next_f=self.__next_f||[]).push([0])</script>{pushes}"


def next_list(goods):
    first = goods[0]["name"]
    listed = [goods[0] | {"name": "$a"}, *goods[1:]]
    tree = ["$", "main", None, {"children": ["$", "$L1", None, {"products": "$b", "sort": "$undefined"}]}]
    return flight(f"a:T{len(first.encode()):x},{first}b:{json.dumps(listed)}\n{len(goods)}:{json.dumps(tree)}\n")


def next_cards(goods):
    cards = [["$", "$L1", str(n), good] for n, good in enumerate(goods)]
    menu = ["$", "$L1", None, {"href": "/", "label": "Home"}]
    return flight(f"0:{json.dumps(['$', 'div', None, {'children': [menu, cards]}])}\n")


def table_of(value, keys_too, table):
    place = len(table)
    table.append(value)
    if isinstance(value, list):
        table[place] = [table_of(item, keys_too, table) for item in value]
    elif isinstance(value, dict):
        table[place] = {
            f"_{table_of(key, True, table)}" if keys_too else key: table_of(item, keys_too, table)
            for key, item in value.items()
        }
    return place


def nuxt(goods):
    table_of({"data": {"goods": goods}}, False, table := [["ShallowReactive", 1]])
    return f'<script type="application/json" id="__NUXT_DATA__">{json.dumps(table)}</script>'


def react_router(goods):
    table = [{"_1": 2}, "loaderData", {"_3": 4, "_5": -5}, "goods", ["P", 4], "error"]
    table_of(goods, True, table)
    lines = json.dumps(table[:6]) + "\n", f"P4:{json.dumps(table[6:])}\n"
    return "".join(
        f"<script>window.__reactRouterContext.streamController.enqueue({json.dumps(x)});</script>" for x in lines
    )


def called_at_once(goods):
    first, rest = (
        goods[0],
        ",".join(f"{{name:{json.dumps(g['name'])},price:{g['price']},old:void 0}}" for g in goods[1:]),
    )
    body = f"a.name=b;a.price=c;a.self=a;return {{data:[{{goods:[a,{rest}],fresh:!0,at:new Date(0)}}]}}"
    return f"(function(a,b,c){{{body}}}({{}},{json.dumps(first['name'])},{first['price']}))"


def astro(goods):
    props = {"goods": [1, [[0, {key: [0, value] for key, value in good.items()}] for good in goods]], "none": [0]}
    return f'<astro-island props="{escape(json.dumps(props))}"></astro-island>'


FRAMEWORKS = {
    "next list": next_list,
    "next cards": next_cards,
    "nuxt": nuxt,
    "nuxt 2": lambda goods: f"<script>window.__NUXT__={called_at_once(goods)};</script>",
    "react router": react_router,
    "sveltekit": lambda goods: (
        f"<script>kit.start(app, element, {{form, data: [null,{called_at_once(goods)}]}})</script>"
    ),
    "sveltekit fetched": lambda goods: (
        f'<script type="application/json" data-sveltekit-fetched>{json.dumps({"body": json.dumps(goods)})}</script>'
    ),
    "astro": astro,
    "parsed string": lambda goods: (
        f"<script>window.state = JSON.parse({json.dumps(json.dumps({'goods': goods}))})</script>"
    ),
}


@pytest.mark.parametrize("write", FRAMEWORKS.values(), ids=FRAMEWORKS)
def test_embedded_data(write):
    assert replay(lambda goods: f"<h1>Shop</h1>{write(goods)}", "name,price:number") == FIRST + SECOND


def test_shared_parts_cannot_stand_for_billions(monkeypatch):
    monkeypatch.setattr("gluecrawl.extract.dialects.MOST_VALUES", 5000)
    assert unpack("devalue", [json.dumps([[n + 1] * 9 for n in range(12)] + ["x"])]) == []


def link(good):
    return f"http://shop.test/p?n={NAMES.index(good['name'])}&copy=1"


def rss(goods):
    items = "".join(
        f"<item><title>{good['name'].replace('é', '&eacute;')}</title><link>{link(good)}</link>"
        f"<guid>http://shop.test/id/{n}</guid><pubDate>Mon, 02 Mar 2026 08:00:00 EST</pubDate>"
        f"<dc:creator>Ann</dc:creator><description><![CDATA[<p>All about the {escape(good['name'])}.</p>"
        f"<p>And more.</p>]]></description><media:content url='http://shop.test/{good['price']}' medium='image'/>"
        "</item>"
        for n, good in enumerate(goods)
    )
    return (
        '<?xml version="1.0" encoding="ISO-8859-1"?>\n<rss xmlns:dc="urn:dc" xmlns:media="urn:m"><channel>'
        f"<title>News</title><link>http://shop.test/</link>{items}</channel></rss>"
    )


def atom(goods):
    entries = "".join(
        f"<entry><id>urn:{n}</id><title>{escape(good['name'])}</title><link rel='edit' href='/edit/{n}'/>"
        f"<link href='{escape(link(good))}'/><published>2026-03-02T08:00:00-05:00</published>"
        f"<author><name>Ann</name></author><summary type='xhtml'><div><p>All about the {escape(good['name'])}.</p>"
        "<p>And more.</p></div></summary>"
        f"<link rel='enclosure' type='image/png' href='http://shop.test/{good['price']}'/>"
        "</entry>"
        for n, good in enumerate(goods)
    )
    head = '<title>News</title><link rel="next" href="?page=2"/>'
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{head}{entries}</feed>'


@pytest.mark.parametrize("write", [rss, atom])
def test_feed(write):
    assert replay(write, "title,link:url,date:date,author,summary,image:url", later=SECOND[:1]) == [
        {
            "title": good["name"],
            "link": link(good),
            "date": "2026-03-02T08:00:00-05:00",
            "author": "Ann",
            "summary": f"All about the {good['name']}. And more.",
            "image": f"http://shop.test/{good['price']}",
        }
        for good in FIRST + SECOND[:1]
    ]
    assert read_sitemap(write(FIRST).encode()).pages == list(map(link, FIRST))
    assert Page(URL, write(FIRST)).is_closed and not Page(URL, write(FIRST)[:-200]).is_closed


@pytest.mark.parametrize("write", [rss, atom])
def test_a_feed_that_has_one_entry_today(write):
    config = map_pages([Page(URL, write(FIRST[:1]))], columns="title,link:url")
    assert config.rows(Page(URL, write(FIRST))) == [{"title": good["name"], "link": link(good)} for good in FIRST]
    assert not config.doubts


def test_a_feeds_links_go_by_its_base():
    entry = "<entry xml:base='{0}/'><title>Firing, part {0}</title><link href='p'/></entry>"
    page = Page(URL, f"<feed xml:base='/blog/'>{''.join(map(entry.format, range(4)))}</feed>")
    links = [row["link"] for row in map_pages([page], columns="title,link:url").rows(page)]
    assert links == [f"http://shop.test/blog/{n}/p" for n in range(4)]


def test_a_feed_names_its_next_page():
    page = Page(URL, atom(FIRST))
    assert map_pages([page], columns="title").read_listing(page).next.url == f"{URL}?page=2"


@pytest.mark.parametrize(
    "record",
    [
        '<good name="{name}" price="{price}"/>',
        '<good id="7"><name>{name}</name><price unit="EUR">{price}</price></good>',
    ],
)
def test_other_xml(record):
    def write(goods):
        records = "".join(record.format(name=escape(good["name"]), price=good["price"]) for good in goods)
        return f"<?xml version='1.0'?><!-- stock --><stock><day>Monday</day><goods>{records}</goods></stock>"

    assert replay(write, "name,price:number") == FIRST + SECOND


def test_xhtml_is_html():
    assert not Page(URL, '<?xml version="1.0"?><!DOCTYPE html><html xmlns="urn:x"><p>Hello</p></html>').is_xml


def test_a_table_past_the_stated_width_is_refused():
    row = "<tr>" + "<td>17</td>" * 201
    with pytest.raises(MappingError, match="201 columns, and at most 200"):
        map_pages([Page(URL, f"<table>{row * 5}</table>")], "all the rows")
