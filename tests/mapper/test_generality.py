"""Things that stand among records, or beside a value, and look like them."""

import json

import pytest

from gluecrawl import map_pages
from tests.mapper.shapes_of_pages import NAMES, PEOPLE, PRICES, N, card, each, page

CARDS = f"<ul class=items>{each(card)}</ul>"


def columns_of(body, goal=None, columns=None):
    shown = page(body)
    rows = map_pages([shown], goal, columns and columns.split(",")).rows(shown, raw=True)
    return {name: [row[name] for row in rows] for name in rows[0]}


def cards(inner):
    return each(lambda i: f'<div class="item"><h3><a href="/p/{i}">{NAMES[i]}</a></h3>{inner(i)}</div>')


def breadcrumbs_and_products():
    crumbs = [{"@type": "ListItem", "name": name} for name in ("Home", "Kitchen")]
    items = [{"@type": "ListItem", "name": NAMES[i], "offers": {"price": PRICES[i]}} for i in N]
    lists = {"BreadcrumbList": crumbs, "ItemList": items}
    graph = [{"@type": kind, "itemListElement": own} for kind, own in lists.items()]
    return f'<script type="application/ld+json">{json.dumps({"@graph": graph})}</script>'


DISTRACTIONS = {
    "breadcrumbs in JSON-LD": breadcrumbs_and_products(),
    "a box after the records": "<main>"
    + cards(lambda i: f"<b class=price>{PRICES[i]}</b>")
    + "<div class=cloud><h2>Often sought</h2><i>kettles and pans</i><i>aprons and cloths</i></div></main>",
    "a total row": "<table><tr><th>Name<th>Price"
    + each(lambda i: f"<tr><td>{NAMES[i]}<td>{PRICES[i]}")
    + "<tr><td><b>Total</b><td>£139.60</table>",
    "a split list and a related box": f"<ul class=items>{each(card, range(4))}</ul>"
    f"<div><ul class=items>{each(card, (4, 5))}</ul></div>"
    f"<section class=recently-viewed><ul class=items>{each(card, (0, 1))}</ul></section>",
    "an instalment": cards(
        lambda i: f"<p><span class=amount>£{i + 1}</span> per month</p><p><span class=amount>{PRICES[i]}</span></p>"
    ),
    "a delivery fee": cards(lambda i: f"<p>Shipping £3.00</p><p>{PRICES[i]}</p>"),
    "lines under headings": each(
        lambda g: (
            f"<h2>{('Pots', 'Tools')[g]}</h2><ul>{each(lambda i: f'<li>{NAMES[i]} - {PRICES[i]}', N[3 * g :][:3])}</ul>"
        ),
        (0, 1),
    ),
}


@pytest.mark.parametrize("name", DISTRACTIONS)
def test_names_and_prices_are_found_beside(name):
    assert columns_of(DISTRACTIONS[name], "each product with its price") == {"name": NAMES, "price": PRICES}


def test_an_optional_badge_does_not_shift_a_column():
    body = cards(lambda i: "<p class=text-sm>Popular</p>" * (i % 3 == 1) + f'<p class="text-sm mt-2">{PEOPLE[i]}</p>')
    assert columns_of(body, "title and instructor of each course")["instructor"] == PEOPLE


def test_an_optional_line_does_not_shift_a_run_of_siblings():
    texts = [f"We tried the {name.lower()} for a week, and this is what we found." for name in NAMES]
    body = each(
        lambda i: f"<h3>{NAMES[i]}</h3>" + f"<p><em>{i + 1} May 2026</em></p>" * (i != 2) + f"<p>{texts[i]}</p>"
    )
    assert columns_of(body, columns="title,summary")["summary"] == texts


def test_an_email_link_is_found_after_an_optional_phone_link():
    body = cards(lambda i: f'<a href="tel:0113496000{i}">Call</a>' * (i % 2) + f'<a href="mailto:{i}@a.test">Write</a>')
    assert columns_of(body, columns="name,email")["email"] == [f"{i}@a.test" for i in N]


def test_a_nested_item_has_its_own_name():
    brand = "<span itemprop=brand itemscope><span itemprop=name>{}</span></span>"
    body = each(lambda i: f"<div itemscope>{brand.format(PEOPLE[i])} <span itemprop=name>{NAMES[i]}</span> £{i}</div>")
    assert columns_of(body, columns="name,brand") == {"name": NAMES, "brand": PEOPLE}


def test_a_name_and_a_headline_each_get_their_own():
    body = each(lambda i: f"<div class=item><p class=name>{PEOPLE[i]}</p><h3 class=title>{NAMES[i]}</h3></div>")
    assert columns_of(body, columns="name,headline") == {"name": PEOPLE, "headline": NAMES}


def test_a_caption_ends_a_list_of_people():
    body = cards(lambda i: f'<p>Director: <a href="/n/{i}">{PEOPLE[i]}</a> | Stars: <a href="/n/9">{PEOPLE[i - 1]}</a>')
    assert columns_of(body, columns="title,director")["director"] == PEOPLE


def test_a_goal_can_ask_for_the_related_box():
    body = f"<h1>Tin Mug</h1><p class=price>£3.00</p><section class=related>{CARDS}</section>"
    assert columns_of(body, "the related products with name and price") == {"name": NAMES, "price": PRICES}


@pytest.mark.parametrize(
    ("column", "neighbour"),
    [
        ("price", lambda i: f"<p class=old-price><span class=price>{PRICES[i]}</span></p>"),
        ("breed", lambda i: f"<p><b>Breed:</b> <b>Owner:</b> {PEOPLE[i]}</p>"),
        ("author", lambda i: f"<p class=userTitle>{('Beginner', 'Old Hand')[i % 2]}</p>"),
    ],
)
def test_a_missing_column_is_not_filled_with_its_neighbour(column, neighbour):
    assert map_pages([page(cards(neighbour))], columns=["name", column]).missing == [column]
