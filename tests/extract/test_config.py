import json
import subprocess
import sys

import parsel
import pytest

from gluecrawl import Page, UsageError
from gluecrawl.extract.config import dump_config, load_config
from gluecrawl.extract.patterns import SlowPatternError
from gluecrawl.extract.selectors import compile_selector

HTML = """<base href="/v2/"><div class="box"><ul>
<li class="item"><a class="item" href="a">Mug <b>big</b></a> new
<p class="price"><del>£9</del> £4</p><i>x</i><i>y</i></li>
<li class="item"></li>
<li class="item"><a href="b">Jug</a><p class="price">ask us</p></li></ul></div>"""
PAGE = Page("http://shop.test/list", HTML)


def config(*columns, **more):
    columns = [{"name": f"c{number}", "type": "text"} | column for number, column in enumerate(columns)]
    return load_config(json.dumps({"format": 1, "row_selector": "li.item", "columns": columns} | more))


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ({"selector": "a"}, ["Mug big", "Jug"]),
        ({"selector": "a::text"}, ["Mug", "Jug"]),
        ({"selector": "a ::text"}, ["Mug big", "Jug"]),
        ({"selector": "a::attr(href)"}, ["http://shop.test/v2/a", "http://shop.test/v2/b"]),
        ({"selector": "./a/@href"}, ["http://shop.test/v2/a", "http://shop.test/v2/b"]),
        ({"selector": "normalize-space(.//b)"}, ["big", None]),
        ({"selector": "p", "without": "del"}, ["£4", "ask us"]),
        ({"selector": "p", "pattern": r"£(\d)$"}, ["4", None]),
        ({"selector": "i", "join": "+"}, ["x+y", None]),
        ({"selector": "i", "type": "array"}, [["x", "y"], None]),
        ({"selector": "a", "type": "array", "split": " "}, [["Mug", "big"], ["Jug"]]),
        ({"selector": "b", "fallback": {"selector": "a"}}, ["big", "Jug"]),
        ({}, [None, None]),
    ],
)
def test_cells(column, cells):
    assert [row["c1"] for row in config({"selector": "a"}, column).rows(PAGE)] == cells


@pytest.mark.parametrize(
    "css", [".item", "li a", "div a", ".box li a", "li.item > p", ":scope > a", "a, p", "div a, i"]
)
def test_css_is_relative_to_the_row_as_in_parsel(css):
    tags = [
        [element.tag for element in row["c1"]]
        for row in config({"selector": "a"}, {"selector": css, "type": "array"}).elements(PAGE)
    ]
    assert tags == [[match.root.tag for match in row.css(css)] for row in parsel.Selector(HTML).css("li.item")[::2]]


@pytest.mark.parametrize(
    "xpath",
    [
        "following-sibling::p[1]",
        "following-sibling::*[self::p or self::h3][1][not(self::h3)]//b",
        "following-sibling::*[self::p or self::h3][1][not(self::h3)]/following-sibling::*[self::p or self::h3][1]",
        "following-sibling::node()[self::text()[normalize-space()] or self::h3][1][self::text()]",
        "following-sibling::*[2][1]",
        "preceding-sibling::p[@class='x'][1]/text()",
        "../preceding-sibling::h2[1]",
        'following-sibling::p[has-class("x")][1]',
    ],
)
def test_the_shortcut_to_the_nearest_sibling_finds_what_parsel_does(xpath):
    html = "<h2>K</h2><div><h3>a</h3><p class='x'>1<b>2</b></p><p>3</p><h3>b</h3>4<!-- c --><h3>c</h3><p>5</p></div>"
    ours = [compile_selector(xpath).find(row) for row in Page(PAGE.url, html).document.select("h3")]
    theirs = [row.xpath(xpath).getall() for row in parsel.Selector(html).css("h3")]
    assert [[getattr(match, "html", match) for match in row] for row in ours] == theirs


def test_a_cell_that_will_not_parse_is_reported():
    listing = config({"selector": "p", "without": "del", "type": "number"}).read_listing(PAGE)
    assert (listing.rows, listing.unparsed) == ([{"c0": 4}, {"c0": None}], {"c0": ["ask us"]})


def test_elements_are_those_behind_each_cell():
    first, _ = config({"selector": "a::attr(href)"}, {"selector": "text()"}, {"selector": "i"}).elements(PAGE)
    assert {name: [element.tag for element in found] for name, found in first.items()} == {
        "c0": ["a"],
        "c1": ["li"],
        "c2": ["i"],
    }


def test_a_table_column_whose_header_is_gone_is_empty():
    priced = config(
        {"selector": "td"}, {"selector": ":scope > :nth-child(2)", "header": "Price"}, row_selector="tbody > tr"
    )
    table = Page(PAGE.url, "<table><thead><tr><th>Name<th>Weight<tbody><tr><td>Mug<td>3</table>")
    assert priced.rows(table) == [{"c0": "Mug", "c1": None}]


def test_a_config_for_one_kind_of_answer_finds_no_rows_in_the_other():
    assert config({"selector": "name"}, row_selector="items", data={}).rows(PAGE) == []
    assert config({"selector": "a"}).rows(Page(PAGE.url, '{"error": 1}')) == []


def test_a_config_survives_saving():
    saved = config(
        {"selector": "b", "fallback": {"selector": "a"}},
        {"selector": "p", "source": "detail"},
        detail_link={"selector": "a::attr(href)"},
    )
    assert load_config("\ufeff" + dump_config(saved)) == saved


@pytest.mark.parametrize(
    ("column", "more", "complaint"),
    [
        ({"selector": "a[["}, {}, "column 'c0'"),
        ({"selector": ".//a[nope()]"}, {}, "column 'c0'"),
        ({"selector": "a", "pattern": "("}, {}, "column 'c0'"),
        ({"selector": "a", "without": "del["}, {}, "column 'c0'"),
        ({"selector": "a", "fallback": {"selector": ">>"}}, {}, "column 'c0'"),
        ({"selector": "a..b"}, {"data": {}, "row_selector": "items"}, "column 'c0'"),
        ({"selector": "nope(a)"}, {"data": {}, "row_selector": "items"}, "column 'c0'"),
        ({"selecter": "a"}, {}, "selecter"),
        ({"type": "money"}, {}, "money"),
        ({"selector": "a", "source": "detail"}, {}, "detail_link"),
        ({}, {"row_selector": "li["}, "the rows"),
        ({}, {"pager": {"kind": "link", "selector": "a["}}, "the pager"),
        ({}, {"count": {"rows": {"selector": "p", "pattern": "("}}}, "the count"),
        ({}, {"format": 3}, "format 3"),
    ],
)
def test_a_broken_config_names_its_fault(column, more, complaint):
    with pytest.raises(UsageError, match=complaint):
        config(column, **more)


def test_replay_does_not_load_the_mapper():
    code = "import sys, gluecrawl.extract.config; sys.exit('gluecrawl.mapper' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def names(html, **more):
    return [row["c0"] for row in config({"selector": "b"}, **more).rows(Page("http://shop.test/", html))]


def items(*texts):
    return "<ul>" + "".join(f"<li class=item><h2><b>{text}</b></h2></li>" for text in texts) + "</ul>"


@pytest.mark.parametrize(("heading", "wanted"), [("sheds", ["a"]), ("Boats (7)", ["b", "c", "d"]), ("Cars", [])])
def test_a_section_ends_at_the_next_heading_or_with_its_box(heading, wanted):
    main = f"<h2>Sheds</h2>{items('a')}<h2>Boats (3)</h2>{items('b', 'c')}<h3>Small</h3>{items('d')}"
    assert names(f"<main>{main}</main><aside>{items('e')}</aside>", section={"heading": heading}) == wanted


@pytest.mark.parametrize(("cells", "prices"), [("<td>4<td>5", ["4", "5"]), ("<td colspan=2>4", [None, None])])
def test_a_counterpart_is_paired_by_order_or_not_at_all(cells, prices):
    page = Page("http://shop.test/", f"<table><tr><th>Model<td>A<td>B<tr><th>Price{cells}</table>")
    models = "//tr[th = 'Model']/td"
    price = {"selector": ".", "counterpart": {"these": models, "those": "//tr[th = 'Price']/td"}}
    assert [row["c1"] for row in config({"selector": "."}, price, row_selector=models).rows(page)] == prices


def test_a_pattern_that_runs_away_is_stopped():
    slow = config({"selector": "b", "pattern": r"^((?:\w+\s?)+)(?<!\w)\1$"})
    with pytest.raises(SlowPatternError, match="gluecrawl edit"):
        slow.rows(Page("http://shop.test/", items("many short words " * 200 + "end")))


def test_a_config_of_format_1_is_read_as_the_current_one():
    assert json.loads(dump_config(config({"selector": "a"})))["format"] == 2
