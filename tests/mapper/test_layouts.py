import json
import random

import parsel
import pytest

from gluecrawl import map_pages
from gluecrawl.extract.cells import Locator, Reader
from gluecrawl.extract.config import dump_config, load_config
from gluecrawl.extract.selectors import is_xpath
from gluecrawl.mapper.language.words import squeezed
from tests.mapper.shapes_of_pages import LAYOUTS, NAMES, PEOPLE, PRICES, each, page


@pytest.mark.parametrize("name", LAYOUTS)
def test_layout_gives_its_rows_from_a_saved_config(name):
    layout = LAYOUTS[name]
    config = load_config(dump_config(map_pages([layout.page], columns=list(layout.columns))))
    assert config.rows(layout.page) == layout.rows


@pytest.mark.parametrize("name", LAYOUTS)
def test_selectors_find_the_same_in_parsel(name):
    page = LAYOUTS[name].page
    config = map_pages([page], columns=list(LAYOUTS[name].columns))
    if config.data:
        theirs = parsel.Selector(json.dumps(config.data.load(page))).jmespath(config.row_selector)
    else:
        theirs = select(parsel.Selector(page.document.html), config.row_selector)
    records = config.records(page)
    assert len(theirs) == len(records) > 0
    for column in config.columns:
        if column.header and "span" in name:
            continue  # parsel cannot follow a cell that spans rows
        selector_alone = Locator(selector=column.selector, link=False, pattern="(.+)")
        if config.data:
            found = [record.jmespath(column.selector).get() for record in theirs]
        else:
            found = [text_of(select(record, column.selector)) for record in theirs]
        if not column.selector.endswith("attr(src)"):  # we look past a lazy image's placeholder
            assert [text and squeezed(str(text)) for text in found] == [
                text and squeezed(text) for text in Reader(page).texts(selector_alone, records)
            ]


def test_the_tree_of_a_run_gives_parsel_the_rows_of_a_broken_page():
    rows = each(lambda i: f'<li class="item"><div><h3>{NAMES[i]}</h3><p class="price">{PRICES[i]}</p></li>')
    broken = page(f'<ul class="goods">{rows}</ul>')
    config = map_pages([broken], columns=["name", "price"])
    theirs = select(parsel.Selector(broken.document.html), config.row_selector)
    found = [{c.name: text_of(select(row, c.selector)) for c in config.columns} for row in theirs]
    assert found == config.rows(broken, raw=True) != []


def select(node, selector):
    return node.xpath(selector) if is_xpath(selector) else node.css(selector)


def text_of(matches):
    texts = (match.get() if isinstance(match.root, str) else match.xpath("string()").get() for match in matches)
    return next(filter(str.strip, texts), None)


def test_generated_classes_are_not_relied_on():
    def listing(first, second):
        return page(
            each(
                lambda i: (
                    f'<article class="css-{first}"><h3 class="Card_title__{second}">{NAMES[i]}</h3>'
                    f'<p class="sc-{first}">{PRICES[i]}</p></article>'
                )
            )
        )

    config = map_pages([listing("1x9ab", "3kTq9")], columns="name,price")
    assert config.rows(listing("7kq2z", "Zz01b")) == LAYOUTS["cards with no classes"].rows


def test_table_columns_are_found_by_header_after_they_move():
    def table(order):
        rows = [("Name ▲", "Price"), *zip(NAMES, PRICES, strict=True)]
        return page(
            "<table>"
            + "".join(
                "<tr>" + "".join(f"<t{'d' if n else 'h'}>{cell}" for cell in row[::order]) for n, row in enumerate(rows)
            )
            + "</table>"
        )

    assert map_pages([table(1)], columns="name,price").rows(table(-1)) == LAYOUTS["cards with no classes"].rows


def test_a_price_struck_out_later_is_not_read():
    config = map_pages([LAYOUTS["cards"].page], columns="price")
    on_sale = page(
        LAYOUTS["cards"].body.replace(
            '<span class="price">', '<del><span class="price">£99</span></del><span class="price"><s>£98</s> '
        )
    )
    assert [row["price"] for row in config.rows(on_sale)] == PRICES


@pytest.mark.parametrize("seed", range(25))
def test_no_row_is_lost_and_no_value_shifts_whatever_the_markup(seed):
    pick = random.Random(seed)
    tags = {name: pick.choice(["p", "div", "span"]) for name in ("price", "author", "date")}
    order = pick.sample(list(tags), 3)
    wrapper = pick.choice(["<li>{}</li>", '<div class="x"><div>{}</div></div>', "<article>{}</article>", "{}"])

    def listing(count):
        rows, html = [], ""
        for i in range(count):
            cells = {
                "price": f"${pick.randint(1, 900)}.99",
                "author": pick.choice(PEOPLE),
                "date": f"2024-05-{pick.randint(10, 28)}",
            }
            cells = {name: value if i < 2 or pick.random() < 0.75 else None for name, value in cells.items()}
            rows.append({"title": f"{pick.choice(NAMES)} no. {i}"} | cells)
            parts = "".join(
                f'<{tags[name]} class="{name}">{cells[name]}</{tags[name]}>' for name in order if cells[name]
            )
            html += wrapper.format(f'<h3><a href="/p/{i}">{rows[-1]["title"]}</a></h3>{parts}')
        return page(f"<main>{html}</main>"), rows

    config = map_pages([listing(pick.randint(4, 30))[0]], columns="title,price,author,date")
    later, rows = listing(20)
    assert config.rows(later) == rows
