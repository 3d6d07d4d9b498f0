"""Markup and column names that mislead: each case is a kind of fault that real pages showed."""

import pytest

from gluecrawl import MappingError, map_pages
from gluecrawl.extract.config import dump_config, load_config
from tests.mapper.shapes_of_pages import CITIES, LINKS, NAMES, PEOPLE, PLAIN, PRICES, Layout, N, each, page

DAYS = [f"March {i + 10}, 2026" for i in N]
COUNTS = [str(17 * i + 3) for i in N]


def titled(inside):
    return (
        "<ul>" + each(lambda i: f'<li class="row"><h3><a href="/p/{i}">{NAMES[i]}</a></h3>{inside(i)}</li>') + "</ul>"
    )


def cell(i):
    return f'<td><img src="/{i}.jpg"><p><a href="/p/{i}">{NAMES[i]}</a></p><b>{PRICES[i]}</b></td><td width="9"></td>'


def feature(icon, text):
    return f'<span><i class="icon icon-{icon}"></i> {text}</span>'


CASES = {
    "a grid of table cells": Layout(
        "<table>" + each(lambda r: f"<tr>{each(cell, N[3 * r :][:3])}</tr><tr><td><br></td></tr>", (0, 1)) + "</table>",
        PLAIN | {"url": LINKS},
    ),
    "empty placeholders before the values": Layout(
        each(
            lambda i: f'<div class="item">{"<div class=x></div>" * 14}<div>{NAMES[i]}</div><div>{PRICES[i]}</div></div>'
        ),
        PLAIN,
    ),
    "a header over a grid of divs": Layout(
        '<div class="head"><div>Title</div><div>Views</div><div>Replies</div></div><div>'
        + each(lambda i: f'<div class="line"><div>{NAMES[i]}</div><div>{COUNTS[i]}</div><div>{i}</div></div>')
        + "</div>",
        {"title": NAMES, "replies": [str(i) for i in N], "views": COUNTS},
    ),
    "a second table with no header": Layout(
        each(
            lambda t: (
                f'<table class="t">{"" if t else "<tr><th>Title</th><th>Replies</th><th>Views</th></tr>"}'
                + each(lambda i: f"<tr><td>{NAMES[i]}</td><td>{i}</td><td>{COUNTS[i]}</td></tr>", N[3 * t :][:3])
                + "</table>"
            ),
            (0, 1),
        ),
        {"title": NAMES, "views": COUNTS},
    ),
    "values told by icons": Layout(
        titled(lambda i: f"<p>{feature('bed', i + 1) * (i != 2)}{feature('bath', 9 - i)}</p>"),
        {"title": NAMES, "bedrooms": ["1", "2", None, "4", "5", "6"], "bathrooms": [str(9 - i) for i in N]},
    ),
    "links told by their words": Layout(
        titled(
            lambda i: (
                f'<a href="/a/{i}.pdf">Agenda</a> '
                + f'<a href="/k/{i}.pdf">Packet</a> ' * (i % 2)
                + f'<a href="/m/{i}.pdf">Minutes</a>' * (i > 1)
            )
        ),
        {"title": NAMES, "minutes": [f"http://shop.test/m/{i}.pdf" if i > 1 else None for i in N]},
    ),
    "a link around the record": Layout(
        each(lambda i: f'<a href="/p/{i}"><div class="item"><h3>{NAMES[i]}</h3><b>{PRICES[i]}</b></div></a>'),
        PLAIN | {"url": LINKS},
    ),
    "cents in an element of their own": Layout(
        titled(lambda i: f'<div class="price">{i + 20},<span>{i}9</span></div>'),
        {"name": NAMES, "price": [f"{i + 20},{i}9" for i in N]},
    ),
    "a badge in some titles": Layout(
        each(
            lambda i: (
                f'<div class="item"><h3>{"<span class=flag>Just in</span>" * (i % 3 == 0)}{NAMES[i]}</h3>'
                f"<b>{PRICES[i]}</b></div>"
            )
        ),
        PLAIN,
    ),
    "a picture before only some headings": Layout(
        "<main>"
        + each(lambda i: f'<figure><img src="/{i}.jpg"></figure>' * (i != 3) + f"<h2>{NAMES[i]}</h2><p>{PRICES[i]}</p>")
        + "</main>",
        PLAIN,
    ),
    "a name with a second sense": Layout(
        titled(lambda i: f'<s class="was">£{90 + i}.00</s> <span class="price">{PRICES[i]}</span>'),
        {"price": PRICES, "msrp": [f"£{90 + i}.00" for i in N]},
    ),
    "how a record came to be": Layout(
        titled(lambda i: f'<a class="user" href="/u/{i}">{PEOPLE[i]}</a> <time>{DAYS[i]}</time>'),
        {"title": NAMES, "asked_by": PEOPLE, "asked": DAYS},
    ),
    "a header that overrules the values' shape": Layout(
        "<table><tr><th>Name</th><th>Version</th></tr>"
        + each(lambda i: f"<tr><td>{NAMES[i]}</td><td>{CITIES[i]}</td></tr>")
        + "</table>",
        {"name": NAMES, "version": CITIES},
    ),
    "a day and its hour in two columns": Layout(
        titled(lambda i: f'<span class="date">{DAYS[i]} @ {i + 1}:30 pm</span>'),
        {"title": NAMES, "date": DAYS, "time": [f"{i + 1}:30 pm" for i in N]},
    ),
    "long phone numbers": Layout(
        titled(lambda i: f"<p>+39 02 7634050{i}</p>"), {"name": NAMES, "phone": [f"+39 02 7634050{i}" for i in N]}
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_page_gives_its_rows(name):
    case = CASES[name]
    config = load_config(dump_config(map_pages([case.page], columns=list(case.columns))))
    assert config.rows(case.page) == case.rows


def test_a_link_that_only_some_records_have_loses_none_of_the_others():
    pages = '<span class="pages"><a href="/p/{0}?page=2">Page two of the long discussion</a></span>'.format
    listing = page(titled(lambda i: pages(i) * (i % 2)))
    assert [row["title"] for row in map_pages([listing], columns="title,url").rows(listing)] == NAMES


def test_a_list_of_bare_links_is_no_answer_to_a_goal_that_wants_more():
    links = each(lambda i: f'<li><a href="/c/{i}">{CITIES[i]}</a></li>')
    with pytest.raises(MappingError, match="No records"):
        map_pages([page(f"<main><ul>{links}</ul></main>")], "title, description, picture and link of each report")


def test_on_a_records_own_page_adverts_and_sentences_give_no_values():
    def article(i):
        return page(
            f'<div class="sponsored"><a href="/ad">{CITIES[i]} cars</a> <span>(512) 877-942{i}</span></div>'
            f"<div>{NAMES[i]}</div><p class='byline'>By {PEOPLE[i]}</p><span>(512) 253-372{i}</span>"
            f"<p>It was harmed by {CITIES[i]} rain</p>",
            head=f"<title>{NAMES[i]}</title>",
        )

    config = map_pages([article(i) for i in range(3)], columns="name,author,phone", one_row_per_page=True)
    assert config.rows(article(4)) == [{"name": NAMES[4], "author": PEOPLE[4], "phone": "(512) 253-3724"}]
