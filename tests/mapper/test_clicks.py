"""What a click is taken to mean."""

import json

import pytest

from gluecrawl.extract.config import Column, Config, dump_config, load_config
from gluecrawl.extract.embedded import Data
from gluecrawl.mapper.clicks.lists import lists_holding
from gluecrawl.mapper.clicks.samples import Click, SamplePages
from gluecrawl.mapper.clicks.skipping import ways_to_skip
from gluecrawl.mapper.clicks.values import Asked, columns_for
from gluecrawl.mapper.corrections import with_column
from gluecrawl.pages.page import Page
from tests.support.listings import name_of
from tests.support.site import html

NAME = Column("name", "text", selector="h3")
CONFIG = Config(row_selector="li.item", columns=[NAME])
ROWS = range(8)


def item(n, more=""):
    return f'<li class="item"><h3>{name_of(n)}</h3>{more}</li>'


def clicked(body, *texts):
    page = Page("https://shop.example/", html(body))
    leaves = page.document.select("body :not(:has(*))")
    return [Click(page, next(e for e in leaves if e.text == text)) for text in texts], SamplePages([page], [], [])


def values(body, *texts, part=""):
    clicks, samples = clicked(body, *texts)
    column = columns_for(clicks, CONFIG, samples, Asked("value", "text", part=part))[0].column
    return [row["value"] for row in load_config(dump_config(with_column(CONFIG, column))).rows(samples.shown[0])]


def test_two_clicks_count_a_place_from_the_end():
    places = [f"<i>Town {n}</i>{f'<i>State {n}</i>' * (n % 2)}<i>Land {n}</i><i>World</i>" for n in ROWS]
    body = f"<ul>{''.join(item(n, f'<p>{places[n]}</p>') for n in ROWS)}</ul>"
    assert values(body, "Land 0", "Land 1") == [f"Land {n}" for n in ROWS]


def test_a_heading_goes_with_the_rows_under_it():
    body = "".join(f"<h2>Aisle {a}</h2><ul>{item(2 * a)}{item(2 * a + 1)}</ul>" for a in range(4))
    assert values(body, "Aisle 1") == [f"Aisle {n // 2}" for n in ROWS]


def test_a_row_that_lacks_its_second_line_does_not_take_the_next_rows():
    body = "".join(item(n) + f'<li class="note"><b>Note {n}</b></li>' * (n != 2) for n in ROWS)
    assert values(f"<ul>{body}</ul>", "Note 1") == [None if n == 2 else f"Note {n}" for n in ROWS]


def test_a_part_still_holds_after_a_click_in_another_row():
    body = f"<ul>{''.join(item(n, f'<p>Made in {1990 + n} by hand</p>') for n in ROWS)}</ul>"
    found = values(body, "Made in 1991 by hand", "Made in 1994 by hand", part="1991")
    assert found == [str(1990 + n) for n in ROWS]


def test_a_plural_name_takes_all_of_a_rows_tags_whichever_was_clicked():
    body = "".join(item(n, f"<p>{''.join(f'<i class=tag>Tag {n}{t}</i> ' for t in 'abc')}</p>") for n in ROWS)
    clicks, samples = clicked(f"<ul>{body}</ul>", "Tag 1b")
    column = columns_for(clicks, CONFIG, samples, Asked("tags"))[0].column
    assert with_column(CONFIG, column).rows(samples.shown[0])[2]["tags"] == ["Tag 2a", "Tag 2b", "Tag 2c"]


def names_left(config, clicks, samples):
    skipped = load_config(dump_config(ways_to_skip(clicks, config, samples)[0].config))
    return [row["name"] for row in skipped.rows(samples.listings(skipped)[0])]


@pytest.mark.parametrize("selector", ["li.item", "//ul/li"])
@pytest.mark.parametrize("mark", ["<i>Sponsored</i>", '<i class="paid">Sponsored</i>'])
def test_rows_are_left_out_by_markup_or_by_a_word(selector, mark):
    body = f"<ul>{''.join(item(n, mark if n % 3 == 1 else '<i>New</i>') for n in ROWS)}</ul>"
    config = Config(row_selector=selector, columns=[NAME])
    assert names_left(config, *clicked(body, "Sponsored")) == [name_of(n) for n in ROWS if n % 3 != 1]


def test_rows_from_json_are_left_out_by_what_marks_them():
    clicks, samples = clicked(f"<ul>{''.join(map(item, ROWS))}</ul>", name_of(4))
    records = [{"name": name_of(n), "paid for": n % 3 == 1} for n in ROWS]
    samples.data = [Page("https://shop.example/api", json.dumps({"items": records}))]
    config = Config(row_selector="items", data=Data(), columns=[Column("name", "text", selector="name")])
    assert names_left(config, clicks, samples) == [name_of(n) for n in ROWS if n % 3 != 1]


def test_clicks_in_two_lists_unite_them():
    spares = "".join(f'<div class="spare"><h3>{name_of(n)}</h3><b>£{n}.50</b></div>' for n in range(20, 23))
    body = f"<ul>{''.join(item(n, '<p>Finely made</p>') for n in ROWS)}</ul><section hidden>{spares}</section>"
    assert len(lists_holding(*clicked(body, name_of(1), name_of(21)))[0].records) == len(ROWS) + 3
