"""Lists that are split by first letter, with a row of letters and no "Next"."""

import pytest

from tests.mapper.test_next_document import FIRST, SECOND, document, mapped, table
from tests.support.site import html

SIZES = {"A": 6, "B": 10, "C": 0, "D": 2, "E": 9, "F": 0, "G": 3}


def names(letter):
    return [f"{letter}-line {name}" for name in (FIRST + SECOND)[: SIZES[letter]]]


def body(letter, current="<span>{}</span>", links_empty=False, before=""):
    def entry(each):
        if each == letter:
            return current.format(each)
        return f'<a href="/stock/{each}">{each}</a>' if SIZES[each] or links_empty else f"<span>{each}</span>"

    rows = table(names(letter)) if SIZES.get(letter) else table(FIRST) if before else "<p>No products found.</p>"
    return f'<p class="letters">{before} {" ".join(map(entry, SIZES))}</p>{rows}'


@pytest.mark.parametrize("links_empty", [False, True])
def test_every_letter_is_read_however_few_rows_it_has(cli, site, links_empty):
    site.pages = {f"/stock/{each}": html(f"<h1>Stock</h1>{body(each, links_empty=links_empty)}") for each in SIZES}
    cli("scrape", site.url("/stock/A"), "--columns", "name,price", "--name", "stock", "-o", "stock.csv")
    cli("run", "stock")
    assert [row["name"] for row in cli.rows("stock.csv")] == [name for letter in SIZES for name in names(letter)]


@pytest.mark.parametrize("current", ["<b>{}</b>", '<a class="active" href="/stock/{0}">{0}</a>'])
def test_only_the_page_of_a_leads_on_to_the_other_letters(current):
    a, b, *rest = (document(f"/stock/{each}", "Stock", body(each, current)) for each in SIZES)
    assert mapped(a, b, *rest).read_listing(b).next.url.endswith("/stock/D")
    assert mapped(b, a, *rest).pager is None
    assert mapped(document("/stock", "Stock", body("", before="<b>New</b>")), a, b, *rest).pager is None
