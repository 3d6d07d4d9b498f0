"""A config is learnt from a few pages. What those share by chance must not make it wrong on the next."""

import json

import pytest

from gluecrawl import Page, map_pages
from tests.mapper.shapes_of_pages import CITIES, NAMES, PEOPLE, PRICES, URL, N, card, each, page


def listing(classes=lambda i: "item", name=lambda i: NAMES[i], price=lambda i: PRICES[i], extra=lambda i: ""):
    def row(i):
        title = f'<h3><a href="/p/{i}">{name(i)}</a></h3>'
        return f'<li class="{classes(i)}">{title}<span class="price">{price(i)}</span>{extra(i)}</li>'

    return page(f'<ul class="grid">{each(row)}</ul>')


def replayed(samples, later, column, **options):
    config = map_pages(samples, columns=list(dict.fromkeys(["name", column])), **options)
    assert not config.missing
    return [row[column.partition(":")[0]] for row in config.rows(later)]


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ("item available", "item sold"),
        ("item in-stock", "item out-of-stock"),
        ("entry type-book", "entry type-dvd"),
        ("thing brand-acme", "thing brand-zed"),
        ("sale product", "product"),
        ("promoted job", "job"),
        ("has-thumbnail", ""),
        ("result author-ann", "result author-bob"),
    ],
)
def test_a_class_that_all_sample_rows_happen_to_have_drops_no_row(first, later):
    assert replayed([listing(lambda i: first)], listing(lambda i: later if i < 3 else first), "name") == NAMES


def test_a_post_about_adverts_is_no_advert():
    posts = listing(lambda i: "post tag-ad-networks" if i == 2 else "post")
    assert replayed([posts], posts, "name") == NAMES


@pytest.mark.parametrize("key", ["__typename", "@type"])
def test_a_json_list_keeps_records_of_a_new_type(key):
    def answer(types):
        items = [{key: types[i % len(types)], "name": NAMES[i], "price": i + 0.5} for i in N]
        return Page(URL, json.dumps({"items": items}))

    assert replayed([answer(["Book"])], answer(["Book", "Album"]), "name") == NAMES


@pytest.mark.parametrize(
    ("caption", "value"),
    [
        ("<h4>{}</h4>", "<p>{}</p>"),
        ("<dt>{}</dt>", "<dd>{}</dd>"),
        ("<label>{}</label>", "<div>{}</div>"),
        ('<div class="label">{}</div>', "<div>{}</div>"),
        ('<span class="label">{}</span>', "<span>{}</span>"),
    ],
)
def test_a_caption_with_no_value_does_not_take_the_next_one(caption, value):
    def record(i, publisher):
        facts = {"Publisher": publisher, "City": CITIES[i], "Pages": 100 + i}
        body = each(lambda key: caption.format(key) + (value.format(facts[key]) if facts[key] else ""), facts)
        return page(f"<h1>{NAMES[i]}</h1><div>{body}</div>", head=f"<title>{NAMES[i]}</title>")

    samples = [record(i, f"{PEOPLE[i]} Press") for i in range(3)]
    assert replayed(samples, record(3, "Owl Press"), "publisher", one_row_per_page=True) == ["Owl Press"]
    assert replayed(samples, record(3, None), "publisher", one_row_per_page=True) == [None]


def test_a_footnote_mark_is_left_out_and_raised_cents_are_not():
    first = listing(price=lambda i: f"${i + 11}.50" + "<sup>1</sup>" * (i % 2))
    assert replayed([first], first, "price:number") == [i + 11.5 for i in N]
    assert replayed([first], listing(price=lambda i: "$11<sup>99</sup>"), "price:number") == [11.99] * 6


@pytest.mark.parametrize("form", ['<span class="brand">Acme</span> {}', 'Big <span class="x">Acme</span> {}'])
def test_a_styled_word_in_a_title_is_no_badge(form):
    first = listing(name=lambda i: NAMES[i] if i % 3 else form.format(NAMES[i]))
    assert replayed([first], first, "name")[0].endswith(f"Acme {NAMES[0]}")


@pytest.mark.parametrize(("text", "count"), [("1&nbsp;204", 1204), ("1'204", 1204), ("12 000", 12000)])
def test_a_count_keeps_its_thousands(text, count):
    first = listing(extra=lambda i: f"<p>{i + 20} reviews · Ships today</p>")
    later = listing(extra=lambda i: f"<p>{text} reviews · Ships today</p>")
    assert replayed([first], later, "reviews:number") == [count] * 6


def test_a_figure_before_a_count_is_not_its_thousands():
    first = listing(extra=lambda i: f"<p>4.{i} {i + 20} reviews</p>")
    assert replayed([first], listing(extra=lambda i: "<p>5 120 reviews</p>"), "reviews:number") == [120] * 6


def test_half_a_star_in_a_class_is_not_rounded_down():
    first = listing(extra=lambda i: f'<i class="stars stars-{i % 5 + 1}"></i>')
    later = listing(extra=lambda i: '<i class="stars stars-4-5"></i>')
    assert map_pages([first], columns="name,rating:number").read_listing(later).unparsed == {"rating": ["4-5"] * 6}
    assert (
        replayed([first], listing(extra=lambda i: '<i class="stars stars-4-half"></i>'), "rating:number") == [4.5] * 6
    )


@pytest.mark.parametrize("name", ["Theory of Colours", "The Waves"])
def test_page_titles_that_begin_alike_by_chance_stay_whole(name):
    def record(title):
        return Page(URL, f"<title>{title} | Shop</title><p>Price: ${len(title)}.00</p>")

    samples = [record(title) for title in ("The Hobbit", "The Long Road", "The Sea Wolf")]
    assert replayed(samples, record(name), "name", one_row_per_page=True) == [name]


@pytest.mark.parametrize(
    ("column", "first", "later"),
    [
        ("availability", ("in-stock availability", "In stock"), ("out-of-stock availability", "Out of stock")),
        ("availability", ("available stock", "In stock"), ("gone stock", "Out of stock")),
        ("price", ("sale-price price", "$5.00"), ("price", "$9.00")),
    ],
)
def test_a_value_is_not_found_by_the_class_of_its_present_state(column, first, later):
    def showing(classes, text):
        return page(each(lambda i: f'<article><h3>{NAMES[i]}</h3><span class="{classes}">{text}</span></article>'))

    assert replayed([showing(*first)], showing(*later), column) == [later[1]] * 6


def test_rows_are_not_found_by_the_number_of_their_page():
    first, second = (page(f'<ul class="page-{number}">{each(card)}</ul>') for number in (1, 2))
    assert replayed([first], second, "name") == NAMES
