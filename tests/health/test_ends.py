"""Whether a listing has ended where it should, on a first run: by totals, by its pager, and by asking further."""

import json
import random
import re

import pytest

from gluecrawl.extract.counts import Count, Figure
from tests.health.test_faults import assert_right, causes, job_for, nights
from tests.support.faulty import PAGE_FAULTS, Shop
from tests.support.offline import OfflineJob
from tests.support.stored import db_fixture  # noqa: F401

SAYS_EMPTY, NO_PAGER = PAGE_FAULTS["says it is empty"][0], PAGE_FAULTS["pager gone"][0]


def topped(shop, top):
    return lambda target: (page := shop(target)) and page.replace("</h1>", f"</h1>{top}")


def linked_data(total, names=()):
    items = [{"@type": "ListItem", "item": {"name": name}} for name in names]
    data = {"@graph": [{"@type": "ItemList", "numberOfItems": total, "itemListElement": items}]}
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def numbered(last):
    return "<nav>" + "".join(f'<a href="/?page={n}">{n}</a>' for n in range(1, last + 1)) + "</nav>"


TOTALS = {
    "a sentence": "<p>Showing 1–10 of {} results</p>".format,
    "a count": '<span class="count">{} pieces</span>'.format,
    "pages": lambda total: f"<p>Page 1 of {-(-total // 10)}</p>",
    "linked data": linked_data,
    "linked data with the rows": lambda total: linked_data(str(total), [Shop().rows()[0]["name"]]),
    "microdata": '<meta itemprop="numberOfItems" content="{}">'.format,
}


@nights
@pytest.mark.parametrize("name", TOTALS)
def test_a_total_that_the_config_does_not_know_counts(db, name, later):
    def site(total):
        shown = topped(Shop(45), TOTALS[name](total))
        return lambda target: (page := shown(target)) and page.replace("<main>", "<main itemscope>")

    job = job_for(db, Shop(45), later)
    assert causes(job.run(site(70))) == {"stated-total"}
    assert job.run(site(45)).verdict == "ok"


@pytest.mark.parametrize("top", [linked_data(10), linked_data(80, ["Glassware", "Linen"])], ids=["a page", "a menu"])
def test_linked_data_that_counts_something_else_is_no_total(db, top):
    assert job_for(db, Shop(), False).run(topped(Shop(45), top)).error is None


def test_a_count_of_one_pages_rows_vouches_for_nothing(db):
    config = Shop().config
    config.count = Count(Figure("p.count", r"(\d+) products"))
    site = topped(Shop(faults={3: NO_PAGER}), '<p class="count">10 products</p>')
    assert causes(OfflineJob(db, config).run(site)) == {"pager-gone"}


@pytest.mark.parametrize("past_end", ["404", "last", "first"])
@pytest.mark.parametrize("pages", [[5], [2, 3], [3, 4, 5]], ids=str)
def test_pages_that_say_they_are_empty_where_the_site_ends_in_another_way(db, pages, past_end):
    shop = Shop(past_end=past_end, faults=dict.fromkeys(pages, SAYS_EMPTY))
    assert causes(job_for(db, shop, False).run(shop)) <= {"dead-end", "pager-gone"}


def test_a_page_that_is_empty_only_once(db):
    shop = Shop(past_end="empty", faults={5: lambda shop, page: shop.faults.clear() or SAYS_EMPTY(shop, page)})
    assert "asked for again" in job_for(db, shop, False).run(shop).error


@pytest.mark.parametrize("fault", ["says it is empty", "teaser in unknown words"])
def test_a_page_that_the_pager_named_is_never_reached(db, fault):
    shop = Shop(past_end="empty", faults=dict.fromkeys((4, 5), PAGE_FAULTS[fault][0]))
    assert "named pages up to http://shop.test/?page=5" in job_for(db, shop, False).run(topped(shop, numbered(5))).error


def test_a_pager_may_name_pages_past_a_plain_end(db):
    shop = Shop(45, past_end="empty", always_next=True)
    assert job_for(db, shop, False).run(topped(shop, numbered(10))).error is None


def test_a_link_to_the_last_page_may_overshoot(db):
    shop = Shop(45, past_end="last")
    assert job_for(db, shop, False).run(topped(shop, '<a href="/?page=999">Last</a>')).error is None


def test_the_page_before_the_last_has_lost_its_pager(db):
    shop = Shop(past_end="last", faults={4: NO_PAGER})
    back = '<a href="/?page=4">Previous</a>'
    site = lambda target: topped(shop, back * (target[-1] > "4"))(target)  # noqa: E731
    assert causes(job_for(db, shop, False).run(site)) == {"pager-gone"}


@pytest.mark.parametrize(("start", "second"), [("/", "/?page=2"), ("/all/", "/all/page/2/"), ("/?p=1", "/?p=2")])
def test_a_first_page_without_its_pager(db, start, second):
    pages = {start: Shop().listing(1, pager=False), second: Shop().listing(2, pager=False)}
    job = OfflineJob(db, columns="name,price", paths=[start])
    assert causes(job.run(pages.get)) == {"pager-gone"}
    job.accept()
    assert (job.run(pages.get).verdict, job.asked) == ("ok", [start])


@pytest.mark.parametrize("past_end", ["404", "empty", "first"])
def test_one_page_may_be_all(db, past_end):
    shop = Shop(10, past_end=past_end)
    assert_right(job_for(db, shop, False), shop)


def test_a_page_of_random_picks_has_no_second_page(db):
    shop, rng = Shop(10), random.Random(1)
    site = lambda target: shop.listing(1, map(shop.card, rng.sample(range(900), 10)))  # noqa: E731
    assert job_for(db, shop, False).run(site).error is None


def tiles(shop, changed):
    """The list has an advert, which is what the selector's test is for."""
    advert = '<li class="item"><a href="/newsletter"><b>Join our list</b></a></li>'

    def card(n):
        return re.sub('<span class="price">.*?</span>', changed.get(n, r"\g<0>"), Shop().card(n)) + advert * (
            n % 9 == 4
        )

    shop.card = card
    return shop


@nights
@pytest.mark.parametrize("instead", ["", "<em>Sold out</em>", '<span class="sale"><b>$4</b></span>'])
def test_a_row_that_lacks_what_the_selector_tests_for(db, instead, later):
    config = Shop().config
    config.row_selector = ".goods > li:has(span.price)"
    job = OfflineJob(db, config)
    if later:
        assert_right(job, tiles(Shop(), {}))
    assert "misses" in job.run(tiles(Shop(), {44: instead})).error
