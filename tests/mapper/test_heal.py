"""Healing on other kinds of page than the plain listing of tests/test_healing.py."""

import json
from contextlib import suppress

import pytest

from gluecrawl import MappingError, Page
from gluecrawl.columns import Wanted, parse_columns
from gluecrawl.mapper.heal import heal
from gluecrawl.mapper.live.site import map_site
from tests.support.healing import HOME, SavedSite, items, run
from tests.support.listings import name_of, price_of

NUMBERS = range(1, 9)


def healed_rows(columns, before, after, path="", known=True):
    """The rows before the change, and those after it was noticed and healed."""
    old, new = SavedSite(before), SavedSite(after)
    config = map_site(old.start, Wanted(columns=parse_columns(columns)), old)
    rows, tally, _ = run(config, Page(HOME + path, before[path]), [])
    page, history = Page(HOME + path, after[path]), [tally] * known
    findings = run(config, page, history)[2]
    assert findings.drift
    healed = heal(config, rows * known, new.start, new, findings.columns)
    assert [(c.name, c.type) for c in healed.config.columns] == [(c.name, c.type) for c in config.columns]
    again, _, findings = run(healed.config, page, history)
    assert not findings.drift
    return rows, again


def cards(template, **more):
    items = (
        template.format(n=n, name=name_of(n), price=price_of(n), **{k: v(n) for k, v in more.items()}) for n in NUMBERS
    )
    return f"<h1>Kitchen</h1><div>{''.join(items)}</div>"


PLAIN = cards('<div class="item"><h3>{name}</h3><p class="price">£{price:.2f}</p></div>')
RESTYLED = cards('<section class="a"><b class="b">{name}</b><i class="c">£{price:.2f}</i></section>')
API = json.dumps({"products": [{"name": name_of(n), "price": price_of(n), "weight": n} for n in NUMBERS]})
NEW_API = json.dumps({"data": {"hits": [{"g": n, "t": name_of(n), "p": {"v": price_of(n)}} for n in NUMBERS]}})


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (API, NEW_API),
        (PLAIN, f'<div id="app"></div><script id="__NEXT_DATA__" type="application/json">{API}</script>'),
        (API, PLAIN),
        (
            '<h1>Copper kettle</h1><p class="price">£24.50</p><p>Boils water quickly and quietly.</p>',
            '<div><span>Delivery £3.00</span><h2 class="t">Copper kettle</h2><b>£24.50</b></div>',
        ),
    ],
    ids=["JSON keys renamed", "HTML to embedded JSON", "JSON to HTML", "a single record"],
)
def test_the_same_rows_from_another_form(before, after):
    rows, again = healed_rows("name,price:number", {"": before}, {"": after})
    assert rows
    assert again == rows


def test_with_no_good_run_the_configs_samples_are_the_examples():
    rows, again = healed_rows("name,price:number", {"": PLAIN}, {"": RESTYLED}, known=False)
    assert again == rows


def test_listings_behind_a_home_page():
    home = '<h1>Welcome</h1><a href="/about">About</a> <a href="/products">Products</a>'
    before = {"": home, "about": "<p>We sell things.</p>", "products": PLAIN}
    rows, again = healed_rows("name,price:number", before, before | {"products": RESTYLED}, "products")
    assert len(rows) == len(NUMBERS)
    assert again == rows


def test_dates_in_a_new_order_and_arrays_in_a_new_form():
    values = {"day": lambda n: 3 * n, "tag": lambda n: ("steel", "wood", "glass")[n % 3]}
    before = cards(
        '<div class="item"><h3>{name}</h3><p class="date">{day:02}/03/2024</p>'
        '<ul class="tags"><li>{tag}</li><li>home</li></ul></div>',
        **values,
    )
    after = cards(
        '<div class="item"><h3>{name}</h3><p class="date">03/{day:02}/2024</p><p>{tag}, home</p></div>', **values
    )
    rows, again = healed_rows("name,date:date,tags:array", {"": before}, {"": after})
    assert rows[0] == {"name": name_of(1), "date": "2024-03-03", "tags": ["wood", "home"]}
    assert again == rows


def test_another_kind_of_list_is_refused():
    news = cards("<article><h3>Our news, part {n}</h3><time>2024-03-0{n}</time></article>")
    with pytest.raises(MappingError):
        healed_rows("name,price:number", {"": PLAIN}, {"": news})


def test_day_and_month_swapped_where_both_readings_are_dates():
    before = '<html lang="en-GB">' + cards('<div><h3>{name}</h3><p class="date">0{n}/11/2024</p></div>')
    after = '<html lang="en-GB">' + cards('<div><h3>{name}</h3><p class="date">11/0{n}/2024</p></div>')
    rows, again = healed_rows("name,date:date", {"": before}, {"": after})
    assert again == rows


def test_a_slider_of_known_rows_cannot_stand_in_for_the_list():
    slides = "".join(f'<a class="slide"><b>{name_of(n)}</b><i>£{price_of(n):.2f}</i></a>' for n in (2, 5))
    without_prices = cards('<div class="item"><h3>{name}</h3><p class="note">Ask us</p></div>')
    with pytest.raises(MappingError):
        healed_rows("name,price:number", {"": PLAIN}, {"": f"<header>{slides}</header>{without_prices}"})


ITEM = '<li class="item"><h3>{name}</h3><p class="price">£{price:.2f}</p></li>'
TILE = '<div class="a"><h3>{name}</h3><p class="b">£{price:.2f}</p></div>'
LIST = f"<h1>Kitchen</h1><ul>{items(ITEM, NUMBERS)}</ul>"


def test_new_rows_in_two_lists_are_refused():
    tiles, rows = items(TILE, range(30, 42)), items(ITEM.replace("item", "c"), range(20, 28))
    with pytest.raises(MappingError, match="could be the listing"):
        healed_rows("name,price", {"": LIST}, {"": f"<h1>Kitchen</h1><div>{tiles}</div><ul>{rows}</ul>"})


def test_a_label_is_not_taken_into_a_price():
    tiles = items(TILE, range(20, 28)) + items(TILE.replace("£", "New price£"), [28])
    _, rows = healed_rows("name,price:text", {"": LIST}, {"": f"<h1>Kitchen</h1><div>{tiles}</div>"})
    assert [row["price"] for row in rows] == [f"£{price_of(n):.2f}" for n in range(20, 29)]


@pytest.mark.parametrize("copy", ["Salt &amp;amp; pepper mill", "Salt &amp; pe…"])
def test_a_spoilt_copy_is_not_taken_for_a_name(copy):
    def page(template, last):
        rows = items(template, range(1, 12)) + template.format(n=12, name=last, price=5)
        return {"": f"<h1>Kitchen</h1><ul>{rows}</ul>"}

    tooltip = ITEM.replace("<h3>{name}</h3>", '<img src="/{n}.png" alt="{name}">')
    with pytest.raises(MappingError, match="not how it was written"):
        healed_rows("name,price", page(ITEM, "Salt &amp; pepper mill"), page(tooltip, copy))


def test_nameless_items_are_not_taken_in_among_the_known_rows():
    linked = '<div class="{kind}"><h3>{{name}}</h3><a href="/item/{{n}}">Details of {{n}}</a></div>'
    note = '<div class="{kind}"><a href="/help/{{n}}">Delivery help {{n}}</a></div>'
    after = items(linked.format(kind="x"), range(1, 13)) + items(note.format(kind="x"), [1, 2])
    old = SavedSite({"": f"<h1>Kitchen</h1><div>{items(linked.format(kind='item'), range(1, 13))}</div>"})
    config = map_site(old.start, Wanted(columns=parse_columns("name,url:url")), old)
    new = SavedSite({"": f"<h1>Kitchen</h1><div>{after}</div>"})
    with pytest.raises(MappingError, match="have no 'name'"):
        heal(config, config.rows(old.start), new.start, new)


def test_one_row_among_recommendations_is_noticed():
    others = items(TILE.replace("{name}", "{name}" + ", made to last" * 8), range(20, 24))
    empty = f"<p>No results found.</p><h2>You may also like</h2><ul>{others}{items(ITEM, [3])}</ul>"
    old = SavedSite({"": f"<main>{LIST}</main>"})
    config = map_site(old.start, Wanted(columns=parse_columns("name,price")), old)
    rows, _, findings = run(config, Page(HOME, f"<section>{empty}</section>"), [run(config, old.start, [])[1]])
    assert len(rows) == 1
    assert "nothing was found" in " ".join(findings.drift)


def test_a_known_name_in_other_markup_is_not_left_empty():
    plain = ITEM.replace("<h3>{name}</h3>", '<div class="who">{name}</div>')
    nested = ITEM.replace("<h3>{name}</h3>", '<div><span itemprop="name">{name}</span> <i>member {n}</i></div>')
    odd = ITEM.replace("<h3>{name}</h3>", "<del>{name}</del>")
    before, after = items(plain, range(1, 31)), items(nested, range(1, 30)) + items(odd, [30])
    with suppress(MappingError):
        rows, again = healed_rows("name,price", {"": f"<ul>{before}</ul>"}, {"": f"<ul>{after}</ul>"})
        assert again == rows


def test_a_heal_does_not_take_in_a_second_box_of_like_items():
    others = f'<section><h2>Services</h2><div class="more">{items(TILE, (21, 22, 23))}</div></section>'
    before = f'<section><h2>Products</h2><ul class="items">{items(ITEM, NUMBERS)}</ul></section>{others}'
    after = f'<section><h2>Products</h2><div class="more">{items(TILE, NUMBERS)}</div></section>{others}'
    with suppress(MappingError):
        rows, again = healed_rows("name,price:number", {"": before}, {"": after})
        assert len(again) == len(rows) == len(NUMBERS)
