"""Records that hold more than one value of a kind, and things among the records that are none."""

import pytest

from gluecrawl import map_pages
from tests.mapper.shapes_of_pages import CITIES, NAMES, PEOPLE, PRICES, N, card, each, page

FILLERS = {
    "template": '<li class="item" style="display:none"><h3>{{name}}</h3><span class="price">{{price}}</span></li>',
    "unmounted": '<li class="item" v-for="p in ps"><h3>{{ p.name }}</h3><span class="price">{{ p.price }}</span></li>',
    "mock-up": '<li class="item skeleton"><h3>Loading…</h3><span class="price">£0.00</span></li>',
    "clone": card(0).replace('"item"', '"item slick-cloned"'),
    "sign-up": '<li class="item signup"><h3>Get 10% off</h3><form><input type="email"></form></li>',
    "way to all": '<li class="item"><h3><a href="/all">View all products</a></h3></li>',
}
FIRMS = [f"{name.split()[1]} Labs" for name in PEOPLE]


def cells(body, columns, later=None):
    config = map_pages([page(body)], columns=columns)
    rows = config.rows(page(later or body), raw=True)
    return [[row[name] for row in rows] for name in columns.split(",")]


def line(i, *cells):
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells or (NAMES[i], PRICES[i])) + "</tr>"


@pytest.mark.parametrize("filler", FILLERS)
def test_a_filler_is_no_record(filler):
    assert cells(f"<ul>{each(card)}{FILLERS[filler]}</ul>", "name,price") == [NAMES, PRICES]


def test_a_record_with_a_placeholder_picture_is_kept():
    body = each(card, N[:5]) + card(5).replace('"item"', '"item placeholder"')
    assert cells(f"<ul>{body}</ul>", "name") == [NAMES]


def test_a_list_that_is_there_twice_is_read_once():
    body = f'<ul class="d-none d-md-block">{each(card)}</ul><ul class="d-md-none">{each(card)}</ul>'
    assert cells(body, "name,price") == [NAMES, PRICES]


@pytest.mark.parametrize("between", [("<b>Name</b>", "<b>Price</b>"), ("<b>Subtotal</b>", "£51.75")])
def test_a_repeated_header_or_a_subtotal_is_no_record(between):
    body = (
        f"<table><tr><th>Name</th><th>Price</th></tr>{each(line, N[:3])}{line(0, *between)}{each(line, N[3:])}</table>"
    )
    assert cells(body, "name,price") == [NAMES, PRICES]


@pytest.mark.parametrize(
    ("full", "half", "empty"),
    [("fa fa-star", "fa fa-star-half", "fa fa-star-o"), ("fas fa-star", "fas fa-star-half-alt", "far fa-star")],
)
def test_drawn_stars_are_counted_and_halves_too(full, half, empty):
    def rated(i, halves=0):
        icons = [full] * (1 + i % 4) + [half] * halves + [empty] * 5
        stars = "".join(f'<i class="{icon}"></i>' for icon in icons[:5])
        return card(i, f'<div class="rating">{stars} <span>({12 * i + 7})</span></div>')

    ratings, counts = cells(each(rated), "rating,reviews", later=rated(2, halves=1) + rated(3))
    assert (ratings, [count.strip("()") for count in counts]) == (["3.5", "4"], ["31", "43"])


def test_the_first_of_some_broken_lines_is_the_name():
    body = each(lambda i: f"<p><b>{FIRMS[i]}</b><br>{i + 3} Mill Road<br>{CITIES[i]}<br>555-201-10{i}0</p>")
    assert cells(body, "name,phone")[0] == FIRMS


def test_a_line_of_facts_is_parted():
    body = each(
        lambda i: f'<div class="job"><h3>{NAMES[i]} Maker</h3><p>{FIRMS[i]} · {CITIES[i]} · Full-time</p></div>'
    )
    assert cells(body, "title,company,location")[1:] == [FIRMS, CITIES]


def test_a_fact_that_some_records_lack_is_not_taken_from_its_neighbour_in_silence():
    def job(i):
        facts = [FIRMS[i % 6]] * (i % 3 != 1) + [["Leeds", "Lyon", "Porto"][i // 3], "Full-time"]
        return f'<div class="job"><h3><a href="/j/{i}">Maker of item {i}</a></h3><p>{" · ".join(facts)}</p></div>'

    config = map_pages([page(each(job, range(9)))], columns="title,company")
    assert any("'company'" in doubt for doubt in config.doubts)


@pytest.mark.parametrize(
    ("text", "columns", "first"),
    [
        ("Pay: $5{0},000 - $7{0},000", "min_salary,max_salary", ["$50,000", "$70,000"]),
        ("May 1{0}, 2026 – May 2{0}, 2026", "start_date,end_date", ["May 10, 2026", "May 20, 2026"]),
        ("Austin, TX 7870{0}", "state,zip", ["TX", "78700"]),
    ],
)
def test_the_parts_of_a_range_or_a_town_line_can_be_columns(text, columns, first):
    body = each(lambda i: f'<div class="job"><h3><a href="/j/{i}">{NAMES[i]}</a></h3><p>{text.format(i)}</p></div>')
    assert [column[0] for column in cells(body, f"name,{columns}")[1:]] == first


def test_beside_a_name_a_title_is_a_position():
    roles = ["Data Analyst", "Office Manager", "Staff Nurse", "Lead Designer", "Site Engineer", "Sales Director"]
    assert cells(each(lambda i: f"<div><h3>{PEOPLE[i]}</h3><p>{roles[i]}</p></div>"), "name,title") == [PEOPLE, roles]


def test_a_reference_is_no_part_of_a_cell():
    rows = each(lambda i: line(i, NAMES[i] + '<sup class="reference"><a href="#n">[1]</a></sup>' * (i % 2), PRICES[i]))
    assert cells(f"<table><tr><th>Name</th><th>Price</th></tr>{rows}</table>", "name,price")[0] == NAMES


def test_a_caption_is_no_twin_of_its_value():
    def post(i):
        filed = f'Categorized as <a rel="category tag" href="/c/{i % 3}">{["Council", "Schools", "Parks"][i % 3]}</a>'
        title = f'<h2 class="entry-title"><a href="/a/{i}">{NAMES[i % 6]} {i}</a></h2>'
        return f'<article class="post">{title}<footer><span class="cat-links">{filed}</span></footer></article>'

    assert map_pages([page(each(post, range(8)))], "title and categories of each post").doubts == []
