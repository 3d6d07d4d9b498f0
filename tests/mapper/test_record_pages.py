"""Pages that are each one record: mapped on three, replayed on the others."""

import json

import pytest

from gluecrawl import map_pages
from tests.mapper.shapes_of_pages import CITIES, NAMES, PEOPLE, PRICES, N, card, each, page

RELATED = f"<h2>More from us</h2><ul>{each(card, (5, 4, 3))}</ul>"
WEIGHTS = [f"{i + 2} kg" for i in N]
CODES = [f"K-{i}07" for i in N]


def shuffled(i, *parts):
    """Later pages have the parts in another order, and one more before them."""
    return "".join(parts if i < 3 else [parts[0].replace("Weight", "Width").replace("kg", "cm"), *reversed(parts)])


BY_LABEL = {"weight": WEIGHTS, "sku": CODES}
TEMPLATES = {
    "table": (
        lambda i: (
            "<table>"
            + shuffled(i, f"<tr><th>Weight</th><td>{WEIGHTS[i]}</td></tr>", f"<tr><th>SKU</th><td>{CODES[i]}</td></tr>")
            + "</table>"
        ),
        BY_LABEL,
    ),
    "definitions": (
        lambda i: (
            "<dl>"
            + shuffled(i, f"<dt>Weight</dt><dd>{WEIGHTS[i]}</dd>", f"<dt>SKU</dt><dd>{CODES[i]}</dd>")
            + "<dt>Colour</dt><dd>Red</dd></dl>"
        ),
        BY_LABEL | {"colour": ["Red"] * 6},
    ),
    "items": (
        lambda i: "<ul>" + shuffled(i, f"<li>Weight: {WEIGHTS[i]}</li>", f"<li>SKU: {CODES[i]}</li>") + "</ul>",
        BY_LABEL,
    ),
    "lines": (
        lambda i: "<p>" + shuffled(i, f"<b>Weight:</b> {WEIGHTS[i]}<br>", f"<b>SKU</b>: {CODES[i]}<br>") + "</p>",
        BY_LABEL,
    ),
    "one text": (lambda i: "<p>" + shuffled(i, f"Weight: {WEIGHTS[i]} ", f"SKU: {CODES[i]} ") + "</p>", BY_LABEL),
    "divs": (
        lambda i: shuffled(
            i, f"<div><div>Weight</div><div>{WEIGHTS[i]}</div></div>", f"<div><div>SKU</div><div>{CODES[i]}</div></div>"
        ),
        BY_LABEL,
    ),
    "headers above": (
        lambda i: (
            f"<table><tr><th>Weight</th><th>SKU</th></tr><tr><td>{WEIGHTS[i]}</td><td>{CODES[i]}</td></tr></table>"
        ),
        BY_LABEL,
    ),
    "a caption that turns plural, and a name that is not always a link": (
        lambda i: (
            f"<p><b>Director{'s' * (i > 3)}:</b> "
            + (f'<a href="/who/{i}">{PEOPLE[i]}</a>' if i < 5 else PEOPLE[i])
            + f' <b>Studio:</b> <a href="/s/{i}">{CITIES[i]}</a></p>'
        ),
        {"director": PEOPLE},
    ),
    "a value that some records lack": (
        lambda i: (
            "<table>"
            + f"<tr><th>Weight</th><td>{WEIGHTS[i]}</td></tr>" * (i % 2)
            + f"<tr><th>SKU</th><td>{CODES[i]}</td></tr></table>"
        ),
        {"weight": [WEIGHTS[i] if i % 2 else None for i in N]},
    ),
    "a value that is left empty": (
        lambda i: f"<p><b>Weight:</b> {WEIGHTS[i] * (i < 4)}<br><b>SKU:</b> {CODES[i]}</p>",
        {"weight": [*WEIGHTS[:4], None, None]},
    ),
    "ISBNs": (
        lambda i: f"<ul><li>ISBN-10: 031612558{i}</li><li>ISBN-13: 978-031612558{i}</li></ul>",
        {"isbn_13": [f"978-031612558{i}" for i in N], "isbn_10": [f"031612558{i}" for i in N]},
    ),
    "JSON-LD": (
        lambda i: (
            '<script type="application/ld+json">'
            + json.dumps(
                {
                    "@graph": [
                        {"@type": "WebSite", "name": "Shop"},
                        {"@type": "Product", "name": NAMES[i], "sku": CODES[i], "brand": {"name": PEOPLE[i]}},
                    ]
                }
            )
            + "</script>"
        ),
        {"sku": CODES, "brand": PEOPLE},
    ),
}


def record_page(i, details=""):
    body = f'<h1>{NAMES[i]}</h1><p class="price">{PRICES[i]}</p>{details}{RELATED}'
    return page(body, f"http://shop.test/p/{i}", head=f"<title>Buy {NAMES[i]} at Shop</title>")


@pytest.mark.parametrize("template", TEMPLATES)
def test_values_are_found_by_their_labels(template):
    details, cells = TEMPLATES[template]
    cells = {"name": NAMES, "price": PRICES} | cells
    pages = [record_page(i, details(i)) for i in N]
    config = map_pages(pages[:3], columns=list(cells), one_row_per_page=True)
    assert [config.rows(page) for page in pages] == [[{name: cells[name][i] for name in cells}] for i in N]


def test_a_name_that_only_the_page_title_gives():
    pages = [page(f"<p>{PRICES[i]}</p>", head=f"<title>Buy {NAMES[i]} online today</title>") for i in N]
    config = map_pages(pages[:3], columns=["name"], one_row_per_page=True)
    assert config.rows(pages[4]) == [{"name": NAMES[4]}]


@pytest.mark.parametrize("template", ["table", "JSON-LD"])
def test_a_page_that_is_one_record_gives_one_row_despite_its_related_items(template):
    start = record_page(0, TEMPLATES[template][0](0))
    assert map_pages([start], "name, price and SKU").rows(start) == [{"name": NAMES[0], "price": 24, "sku": CODES[0]}]


def test_a_product_beside_related_ones_is_one_row_though_they_have_every_column():
    start = record_page(0)
    assert map_pages([start], "name and price").rows(start) == [{"name": NAMES[0], "price": 24}]
