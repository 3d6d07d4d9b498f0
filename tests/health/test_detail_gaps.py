"""Detail pages that lack a value: the record has none, or the page has failed to give it."""

import re

import pytest

from gluecrawl.extract.config import Column
from tests.health.test_faults import causes, nights
from tests.support.faulty import Shop, framed, record
from tests.support.offline import OfflineJob
from tests.support.stored import db_fixture  # noqa: F401

STORY = (
    '<div class="story">Each piece is thrown on the wheel, dried for a week and fired twice. No two are alike.</div>'
)


def shop_with(changed=(), change=None):
    def detail(shop, n):
        page = shop.detail(n).replace("<dl>", f'{STORY}<b class="cost">${record(n)["price"]:.2f}</b><dl>')
        return change(page, n) if n in changed else page

    return Shop(40, details=True, faults={f"item {n}": detail for n in range(40)})


def job_for(db, later=False, **options):
    config = shop_with().config
    config.columns += [
        Column(name="text", type="text", selector=".story", source="detail", fill=1.0),
        Column(name="cost", type="number", selector=".cost", source="detail", fill=1.0),
        Column(name="finish", type="text", selector="dd.sku ~ dd:not([class])", source="detail", fill=1.0),
    ]
    job = OfflineJob(db, config, **options)
    if later:
        assert job.run(shop_with()).error is None
    return job


def edit(pattern, replacement=""):
    return lambda page, n: re.sub(pattern, replacement, page)


FAULTS = {
    "prose in a new element": ([7, 22], edit('"story"', '"blurb"')),
    "prose in another template": (
        [7],
        edit('<div class="story">(.*?)</div>', r'<section class="x"><p>\1</p></section>'),
    ),
    "a new element under the old label": ([31], edit("<dd>", '<dd class="v2">')),
    "a price with nothing in it": ([3, 19], edit(r"\$[\d.]+")),
    "for members": ([9, 30], edit(STORY, "<p>Log in to read the full story.</p>")),
    "an outage": (range(12, 24), edit(STORY)),
    "hollow from some page on": (range(25, 40), edit(r"SK-\d+")),
    "unpriced from some page on": (range(25, 40), edit("<b .*?</b>")),
}
NO_FAULTS = {
    "scattered": ([3, 11, 12, 26, 35], edit(STORY)),
    "scattered under a label": ([3, 11, 26], edit("Matt")),
    "another fact in its place": ([5, 17], edit("<dt>Glaze</dt><dd>Matt</dd>", '<dt>Wood</dt><dd class="w">Oak</dd>')),
    "other prose elsewhere": (
        [6, 28],
        lambda page, n: page.replace(STORY, "").replace("</dl>", "</dl>" + STORY.replace("story", "review")),
    ),
    "the oldest": (range(34, 40), edit(STORY)),
    "sold out": (range(14, 20), edit("<b .*?</b>", "<i>Sold out</i>")),
}


@nights
@pytest.mark.parametrize("name", FAULTS)
def test_a_value_that_should_be_there(db, name, later):
    job, shop = job_for(db, later), shop_with(*FAULTS[name])
    assert causes(job.run(shop)) == {"empty-cells"}
    job.accept()
    assert job.run(shop).error is None


@nights
@pytest.mark.parametrize("name", NO_FAULTS)
def test_a_record_that_has_no_such_value(db, name, later):
    job, shop = job_for(db, later), shop_with(*NO_FAULTS[name])
    assert job.run(shop).error is None
    assert job.run(shop).error is None
    assert len(job.asked) == len(set(job.asked))


def test_a_value_that_is_missing_only_once(db):
    failing = {8, 21}
    shop = shop_with(failing, lambda page, n: failing.discard(n) or page.replace(STORY, ""))
    assert "only at times" in job_for(db).run(shop).error


def test_a_site_that_stops_showing_a_value_during_the_run(db):
    job = job_for(db)
    shop = shop_with(range(40), lambda page, n: page.replace(STORY, "") if len(job.asked) > 36 else page)
    assert "only at times" in job.run(shop).error


@nights
@pytest.mark.parametrize(("closed", "found"), [([4, 9], set()), (range(0, 40, 3), {"absent-details"})])
def test_a_record_that_has_closed_is_as_good_as_gone(db, closed, found, later):
    def closing(page, n):
        return framed(f"<h1>{record(n)['name']}</h1><p>This offer has expired.</p>")

    run = job_for(db, later).run(shop_with(closed, closing))
    assert (run.verdict, set(run.causes)) == ("partial" if found else "ok", found)


def test_pages_that_close_in_unknown_words_can_be_accepted(db):
    job = job_for(db, True, no_heal=False)
    shop = shop_with(range(0, 40, 3), lambda page, n: framed(f"<h1>{record(n)['name']}</h1><p>Myyty loppuun.</p>"))
    assert causes(job.run(shop)) == {"blank-details", "empty-cells"}
    job.accept()
    assert job.run(shop).error is None


def test_a_new_look_on_some_pages_is_healed(db):
    job = job_for(db, True, no_heal=False)
    before = job.rows
    assert (job.run(shop_with(range(0, 40, 2), edit('"cost"', '"amount"'))).error, job.rows) == (None, before)


def test_a_page_may_tell_of_a_closure_where_its_value_is_optional(db):
    shop = shop_with(range(0, 40, 3), lambda page, n: framed(f"<h1>{record(n)['name']}</h1><p>The road is closed.</p>"))
    config = shop.config
    config.columns[-1].fill = 0.6
    run = OfflineJob(db, config).run(shop)
    assert (run.verdict, run.detail_count) == ("ok", 40)
