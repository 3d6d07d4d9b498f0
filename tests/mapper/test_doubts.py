"""The mapper says when it is unsure, offers what else it might be, and is right after one correction."""

import pytest

from gluecrawl import Page, map_pages
from gluecrawl.columns import Wanted, parse_columns
from gluecrawl.extract.config import dump_config, load_config
from gluecrawl.mapper.live.site import map_site, repin, verify_config
from tests.mapper.shapes_of_pages import CITIES, LAYOUTS, NAMES, PEOPLE, PRICES, N, card, each, page
from tests.mapper.test_site import SavedSite, listing

TWO_DATES = each(lambda i: card(i, f"<p>2024-03-1{i}</p><p>2025-04-2{i}</p>"))
OTHER_CARD = '<article><h2><a href="/q/{0}">{1}</a></h2><b class="price">{2}</b></article>'.format
TWO_LISTS = (
    f"<ul>{each(card, N[:3])}</ul><section>{each(lambda i: OTHER_CARD(i, NAMES[i], PRICES[i]), N[3:])}</section>"
)
TEXTS = [
    f"We used the {name.lower()} every day for a month, and in that time it never once let us down." for name in NAMES
]


def column(config, shown, name):
    return [row[name] for row in config.rows(shown, raw=True)]


def mapped(site, goal=None, columns=(), **examples):
    return map_site(site.page("/list"), Wanted(goal=goal, columns=parse_columns(columns), examples=examples), site)


@pytest.mark.parametrize("name", ["cards", "two cards", "cards with no classes", "a table", "a list of links"])
def test_a_plain_page_is_sure(name):
    config = map_pages([LAYOUTS[name].page], columns=list(LAYOUTS[name].columns))
    assert (config.doubts, config.alternatives) == ([], [])


def test_a_column_that_was_not_found_is_a_doubt_unless_it_is_optional():
    assert map_pages([LAYOUTS["cards"].page], columns="name,price,isbn").doubts == ["Could not find 'isbn'."]
    assert map_pages([LAYOUTS["cards"].page], columns="name,price,isbn?").doubts == []


def test_another_value_is_offered_and_can_be_taken_from_a_saved_config():
    shown = page(TWO_DATES)
    config = load_config(dump_config(map_pages([shown], columns="name,date")))
    (doubt,), offer = config.doubts, config.alternatives[0]
    assert "'date'" in doubt
    taken = config.taking(offer)
    assert {column(one, shown, "date")[1] for one in (config, taken)} == {"2024-03-11", "2025-04-21"}
    assert (taken.doubts, taken.alternatives, column(taken, shown, "name")) == ([], [], NAMES)
    by_example = map_pages([shown], columns="name,date", examples=offer.examples)
    assert (by_example.rows(shown), by_example.doubts) == (taken.rows(shown), [])


def test_another_list_is_offered_and_can_be_taken():
    site = SavedSite({"/list": TWO_LISTS})
    config, shown = mapped(site, columns="name,price"), site.page("/list")
    assert "Another list" in config.doubts[0]
    taken = verify_config(config.taking(config.alternatives[0]), shown, site)
    assert sorted(column(config, shown, "name") + column(taken, shown, "name")) == sorted(NAMES)
    assert taken.doubts == []


@pytest.mark.parametrize("wanted", [N[:3], N[3:]])
def test_one_example_chooses_the_list_in_a_new_job_and_in_an_old_one(wanted):
    site, examples = SavedSite({"/list": TWO_LISTS}), {"name": NAMES[wanted[1]]}
    shown = site.page("/list")
    corrected = repin(mapped(site, columns="name,price"), examples, shown, site)
    for config in (mapped(site, columns="name,price", **examples), corrected):
        assert (column(config, shown, "price"), config.doubts) == ([PRICES[i] for i in wanted], [])


def test_an_example_that_fits_two_places_is_asked_about():
    shown = page(each(lambda i: card(i, f"<i>{7 + i}</i> <u>{7 + 11 * i}</u>")))
    config = map_pages([shown], columns="name,depth", examples={"depth": "7"})
    assert "more than one place" in config.doubts[0]
    assert {column(one, shown, "depth")[1] for one in (config, config.taking(config.alternatives[0]))} == {"8", "18"}
    assert map_pages([shown], columns="name,depth", examples={"depth": "18"}).doubts == []


@pytest.mark.parametrize("end", ["", "…"])
def test_the_start_of_a_long_text_is_enough(end):
    shown = page(each(lambda i: card(i, f"<p>{TEXTS[i]}</p>")))
    config = map_pages([shown], columns="name,verdict", examples={"verdict": TEXTS[1][:30] + end})
    assert column(config, shown, "verdict") == TEXTS


def test_an_example_is_found_far_down_a_long_list():
    rows = each(lambda i: f"<tr><td>Mug {i}<td>{i * 7 + 1000}<td>{i * 3 + 5000}", range(500))
    shown = page(f"<table>{rows}</table>")
    assert column(map_pages([shown], columns="name,depth", examples={"depth": "5903"}), shown, "depth")[1] == "5003"


@pytest.mark.parametrize("sampled", [0, 5])
def test_an_example_may_be_from_a_breadcrumb_of_a_detail_page_though_a_menu_has_it_too(sampled):
    menu = "<div class=side><ul>" + each(lambda i: f'<li><a href="/c/{i}">{CITIES[i]}</a></li>') + "</ul></div>"
    crumbs = '<nav><ol class="breadcrumb"><li><a href="/">Home</a><li><a href="/c/{}">{}</a><li>{}</ol></nav>'.format
    details = {f"/p/{i}": f"{crumbs(i, CITIES[i], NAMES[i])}<h1>{NAMES[i]}</h1>" for i in N}
    site = SavedSite({"/list": menu + listing(N)} | details)
    examples = {"shelf": CITIES[sampled]}
    added = repin(mapped(site, columns="name,price"), examples, site.page("/list"), site)
    for config in (mapped(site, columns="name,price,shelf", **examples), added):
        assert column(config, site.page("/list"), "name") == NAMES
        assert config.read_detail(site.page("/p/3")).cells == {"shelf": CITIES[3]}


@pytest.mark.parametrize(
    ("goal", "wanted"),
    [
        ("name and price of each kettle", N[:2]),
        ("Get the products under Trays, with name and price", N[2:]),
        ('From the "Kettles" section, get name and price', N[:2]),
        ("name and price of each product", N),
    ],
)
def test_a_goal_names_one_of_two_tables(goal, wanted):
    def table(heading, numbers):
        rows = each(lambda i: f"<tr><td>{NAMES[i]}<td>{PRICES[i]}", numbers)
        return f"<h2>{heading}</h2><table><tr><th>Name<th>Price{rows}</table>"

    shown = page(table("Kettles", N[:2]) + table("Trays", N[2:]))
    config = map_pages([shown], goal)
    assert (column(config, shown, "name"), config.notes) == ([NAMES[i] for i in wanted], [])


@pytest.mark.parametrize("box", ["price-box", "product-price", "pricing"])
def test_a_price_is_read_without_what_shares_its_box(box):
    inside = '<div class="{}"><span class="amount">{}</span> <em>Ships today</em></div>'.format
    shown = page(each(lambda i: f"<div class=item><h3>{NAMES[i]}</h3>{inside(box, PRICES[i])}</div>"))
    assert column(map_pages([shown], "name and price of each product"), shown, "price") == PRICES


def test_a_price_is_not_read_with_its_box_because_some_records_have_none():
    def box(i):
        price = f'<p class="price_color">{PRICES[i] if i != 2 else ""}</p>'
        return (
            f'<div class="product_price">{price} <p class="availability">{"Available" if i - 2 else "Gone"}</p></div>'
        )

    shown = page(each(lambda i: f"<article><h3>{NAMES[i]}</h3>{box(i)}</article>"))
    assert column(map_pages([shown], "name and price"), shown, "price") == [*PRICES[:2], None, *PRICES[3:]]


def test_a_later_record_may_have_more_categories_than_the_sampled_ones():
    def posts(count):
        links = ", ".join(f'<a href="/category/{city}">{city}</a>' for city in CITIES[:count])
        return page(each(lambda i: card(i, f'<span class="categories">{links}</span>')))

    assert map_pages([posts(1)], "name and categories").rows(posts(2))[0]["categories"] == CITIES[:2]


@pytest.mark.parametrize("ending", [" […]", '… <a href="/p/0">Read more</a>', ""])
def test_the_whole_text_comes_from_each_records_own_page(ending):
    teasers = listing(N, extra=lambda i: f"<div class=body><p>{TEXTS[i]}{ending}</p></div>")
    bodies = {f"/p/{i}": f"<h1>{NAMES[i]}</h1><div class=body><p>{TEXTS[i]}</p><p>{TEXTS[i - 1]}</p></div>" for i in N}
    site = SavedSite({"/list": teasers} | bodies)
    config = mapped(site, "name and full text of each review")
    assert config.read_detail(site.page("/p/3")).cells == {"text": f"{TEXTS[3]} {TEXTS[2]}"}


def test_every_column_of_a_wide_table_is_taken():
    names = [f"{a}{b}q" for a in "bcdfgh" for b in "aeiouyjkl"]
    rows = each(lambda i: "<tr>" + each(lambda j: f"<td>{100 * j + i}", range(len(names))))
    shown = Page("http://shop.test/", f"<table><tr>{each('<th>{}'.format, names)}{rows}</table>")
    config = map_pages([shown], "the whole table")
    assert (config.rows(shown)[2], config.doubts) == ({name: 100 * j + 2 for j, name in enumerate(names)}, [])


@pytest.mark.parametrize(
    ("record", "wanted"),
    [
        ("<div><span>Item {n}</span><span>${n}0.99</span></div>", {"name": "Item {n}", "price": "${n}0.99"}),
        ("<li><b>{person}</b>, Nurse {n}, {city}</li>", {"name": "{person}", "city": "{city}"}),
        ("<div><h3>{name}</h3><p>Notes on product {n}</p></div>", {"description": "Notes on product {n}"}),
        ("<div><h3>{name}</h3><p>Tel.: 555-010{n}</p></div>", {"name": "{name}", "phone": "555-010{n}"}),
        (
            "<div><h3>{name}</h3><dl><dt>Owned by<dd>{person}<dt>Reported by<dd>user{n}x</dl></div>",
            {"reporter": "user{n}x", "owner": "{person}"},
        ),
    ],
)
def test_bare_records_are_read_right_and_without_doubt(record, wanted):
    values = [{"n": i + 1, "name": NAMES[i], "person": PEOPLE[i], "city": CITIES[i]} for i in N]
    shown = page("".join(record.format(**own) for own in values))
    config = map_pages([shown], columns=list(wanted))
    assert config.rows(shown) == [{name: form.format(**own) for name, form in wanted.items()} for own in values]
    assert config.doubts == []


def test_rows_that_have_no_cell_for_a_blank_header_are_not_shifted():
    rows = each(lambda i: f"<tr><td>{NAMES[i]}<td>{i + 2}<td>{i + 900}")
    shown = page(f"<table><tr><th>Topic<th><th>Replies<th>Views{rows}</table>")
    assert map_pages([shown], columns="topic,replies,views").rows(shown)[1] == {
        "topic": NAMES[1],
        "replies": "3",
        "views": "901",
    }


def test_the_link_of_a_post_is_its_own_and_not_its_posters():
    def post(i):
        poster = f'<h3><a class="username" href="/members/{i}">{PEOPLE[i]}</a></h3>'
        return f'<li class="message">{poster}<blockquote>{TEXTS[i]}</blockquote><a href="/t/1#post-{i}">#{i}</a></li>'

    shown = page(f"<ol>{each(post)}</ol>")
    assert column(map_pages([shown], "author and link of each post"), shown, "link")[2].endswith("/t/1#post-2")
