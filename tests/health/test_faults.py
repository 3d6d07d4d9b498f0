"""Each kind of fault, on a first run and on a later one; what looks like it but is none; and accepting it."""

import itertools
import json
import re

import msgspec
import pytest

from gluecrawl.extract.config import Column, dump_config, load_config
from gluecrawl.extract.values import ValueFormat
from gluecrawl.store import configs
from tests.support.faulty import (
    DETAIL_FAULTS,
    PAGE_FAULTS,
    Shop,
    changing,
    edit,
    framed,
    record,
    shuffling,
)
from tests.support.offline import OfflineJob
from tests.support.site import Reply, html, links, redirect
from tests.support.stored import db_fixture  # noqa: F401

nights = pytest.mark.parametrize("later", [False, True], ids=["first run", "later run"])


def job_for(db, shop, later=True, **options):
    job = OfflineJob(db, shop.config, **options)
    if later:
        assert_right(job, shop)
    return job


def assert_right(job, shop, **options):
    run = job.run(shop, **options)
    assert (run.verdict, run.error, job.rows) == ("ok", None, shop.rows())
    return " ".join(run.notes)


def causes(run):
    assert run.verdict == "partial", run.error
    return {key.split()[0] for key in run.causes}


def by_name(rows):
    return sorted(rows, key=lambda row: row["name"])


@nights
@pytest.mark.parametrize("name", PAGE_FAULTS)
def test_a_fault_on_one_page(db, name, later):
    fault, cause = PAGE_FAULTS[name]
    run = job_for(db, Shop(), later).run(Shop(faults={3: fault}))
    if later and run.verdict == "stale":  # a change of markup, which a heal may mend
        assert name in ("a row restyled", "a row rebuilt", "prices renamed", "one price renamed", "old prices")
    else:
        assert cause in causes(run)
        assert f"page={5 if cause == 'skipped-page' else 3}" in run.error


@nights
@pytest.mark.parametrize("name", DETAIL_FAULTS)
def test_a_fault_on_one_detail_page(db, name, later):
    fault, cause = DETAIL_FAULTS[name]
    job = job_for(db, Shop(20, details=True), later)
    assert cause in causes(job.run(Shop(20, details=True, faults={"item 14": fault})))
    assert cause != "other-record" or job.rows[14]["sku"] is None


@nights
@pytest.mark.parametrize("gone", [[5], [5, 9], range(3, 18)], ids=["one", "two", "most"])
def test_withdrawn_records_that_redirect_to_another_get_none_of_its_cells(db, gone, later):
    job = job_for(db, Shop(20, details=True), later)
    run = job.run(Shop(20, details=True, faults={f"item {n}": lambda *_: redirect("/item/900", 302) for n in gone}))
    assert [row["sku"] for row in job.rows] == [None if n in gone else f"SK-{1000 + n}" for n in range(20)]
    assert run.verdict == ("ok" if len(gone) < 3 else "partial")


@pytest.mark.parametrize(
    "heading",
    [
        lambda n, name: f"Buy {name.upper()} today",
        lambda n, name: name if n % 2 else f"Story {n}",
        lambda n, name: "Details",
    ],
    ids=["more words", "often other words", "the same on all"],
)
def test_a_detail_page_may_word_its_heading_in_its_own_way(db, heading):
    def reworded(shop, n):
        return shop.detail(n).replace(record(n)["name"], heading(n, record(n)["name"]))

    shop = Shop(20, details=True, faults={f"item {n}": reworded for n in range(20)})
    assert_right(job_for(db, shop), shop)


@pytest.mark.parametrize("landing", ["/login?back_url=%2F", "/account?next=/", "/users/sign_in"])
def test_a_start_page_that_redirects_to_a_login_is_not_scraped(db, landing):
    form = '<a href="/?page=2">Products</a><form><input name="user"><input type="password"></form>'
    login = Shop().listing(2, top=form + "<p>Welcome to our shop.</p>" * 80)

    def site(target):
        return {"/": redirect(landing, 302), landing: login}.get(target) or Shop()(target)

    for job in (OfflineJob(db, columns="name,price"), OfflineJob(db, Shop().config), OfflineJob(db)):
        run = job.run(site)
        assert (run.verdict, job.asked) == ("failed", ["/", landing])
        assert "login" in run.error


@pytest.mark.parametrize(("count", "verdict"), [(101, "ok"), (102, "ok"), (105, "partial"), (111, "partial")])
def test_an_exact_total_may_be_off_by_a_row_or_two(db, count, verdict):
    shop = Shop(100, total=True)
    run = job_for(db, shop, False).run(lambda target: shop(target).replace("100 products", f"{count} products"))
    assert run.verdict == verdict


def test_one_short_listing_is_not_hidden_by_the_others(db):
    def site(target):
        number = int(re.search(r"/c(\d+)", target)[1])
        page = Shop(numbers=list(range(number * 10, number * 10 + 10)), total=True).listing(1)
        return page.replace("10 products", "14 products") if number == 7 else page

    job = OfflineJob(db, Shop(total=True).config, paths=[f"/c{n}" for n in range(30)])
    assert causes(job.run(site)) == {"stated-total"}


def test_pages_that_are_one_record_each_may_lack_a_value(db):
    def site(target):
        n = int(target[1:])
        page = framed(Shop().card(n))
        return page.replace(record(n)["brand"], "" if n % 4 == 1 else str(n) if n % 4 == 2 else "Acme")

    config = Shop().config
    config.row_selector, config.pager, config.columns[1].fill = ":root", None, 0.7
    assert OfflineJob(db, config, paths=[f"/{n}" for n in range(40)]).run(site).error is None


def test_a_column_that_is_often_empty_raises_no_alarm(db):
    config = Shop().config
    config.columns.append(Column(name="offer", type="text", selector=".offer", fill=0.2, samples=["New"]))
    assert OfflineJob(db, config).run(Shop(120, size=5)).error is None


def unpriced_from(first, words="", count=50):
    shop = Shop(count)
    shop.card = lambda n: re.sub(r"\$[\d.]+", words if n >= first else r"\g<0>", Shop().card(n))
    return shop


@nights
@pytest.mark.parametrize(
    ("first", "words", "verdict"),
    [(43, "", "ok"), (15, "Sold out", "ok"), (20, "Price on request", "ok"), (40, "", "partial"), (40, "?", "partial")],
)
def test_unpriced_rows_may_come_last_if_they_begin_in_mid_page_or_say_why(db, first, words, verdict, later):
    assert job_for(db, Shop(), later).run(unpriced_from(first, words)).verdict == verdict


def test_a_column_may_run_out_early_but_not_all_of_a_sudden(db):
    job = job_for(db, Shop(), False)
    assert [job.run(unpriced_from(first)).verdict for first in (23, 20, 17)] == ["ok"] * 3
    assert causes(job_for(db, Shop()).run(unpriced_from(23))) == {"empty-cells"}


def test_sold_out_rows_do_not_hide_a_page_without_prices(db):
    shop = Shop(faults={3: edit(r"\$[\d.]+|Sold out", "")})
    shop.card = lambda n: re.sub(r"\$[\d.]+", "Sold out" if n % 4 == 1 else r"\g<0>", Shop().card(n))
    assert causes(job_for(db, shop, False).run(shop)) == {"empty-cells"}


def test_a_price_in_another_element_on_every_later_page(db):
    shop = Shop(30, size=6, faults=dict.fromkeys(range(2, 6), PAGE_FAULTS["one price renamed"][0]))
    assert causes(job_for(db, shop, False).run(shop)) == {"empty-cells"}


@pytest.mark.parametrize("column", ["brand", "price", "name"])
def test_a_sorted_listing_raises_no_alarm(db, column):
    shop = Shop(numbers=sorted(range(200), key=lambda n: record(n)[column]))
    assert_right(job_for(db, shop), shop)


def test_a_row_in_another_build_on_the_last_page(db):
    shop = Shop(45, faults={5: PAGE_FAULTS["a row rebuilt"][0]})
    assert causes(job_for(db, shop, False).run(shop)) == {"other-rows"}


def test_a_later_page_may_call_itself_by_its_number(db):
    shop = Shop(15, faults={2: edit("Pottery", "Older pieces, page 2")})
    assert_right(job_for(db, shop), shop)


def test_detail_pages_that_all_show_one_of_the_records(db):
    shop = Shop(20, details=True, faults={f"item {n}": lambda shop, n: shop.detail(2) for n in range(20)})
    assert "other-record" in causes(job_for(db, shop, False).run(shop))


def test_a_newsletter_or_a_hidden_dialog_is_no_teaser(db):
    top = '<p>Sign up for all our news</p><div class="modal"><p>Your session has expired</p></div>'
    assert job_for(db, Shop(8), False).run(lambda target: Shop(8).listing(1, top=top)).error is None
    top = "<p>Showing a few. Sign in to see all products.</p>"
    assert causes(job_for(db, Shop(8), False).run(lambda target: Shop(8).listing(1, top=top))) == {"login-teaser"}


def test_listings_may_differ_in_their_page_size(db):
    shops = {"/a": Shop(size=20), "/b": Shop(size=5, numbers=list(range(100, 118)))}

    def site(target):
        page = shops[target[:2]]("/" + target[2:])
        return page and page.replace('"/?page', f'"{target[:2]}?page')

    job = OfflineJob(db, Shop().config, paths=list(shops))
    assert (job.run(site).verdict, job.rows) == ("ok", shops["/a"].rows() + shops["/b"].rows())


@pytest.mark.parametrize("total", [False, True])
@pytest.mark.parametrize("details", [False, True])
def test_a_listing_in_random_order_is_read_until_it_is_whole(db, total, details):
    shop = shuffling(Shop(30, total=total, details=details))
    job = job_for(db, shop, False)
    run = job.run(shop)
    assert (run.verdict, run.page_count, by_name(job.rows)) == ("ok", 3, by_name(shop.rows()))
    assert len([target for target in job.asked if "item" in target]) == 30 * details


def test_rows_without_links_in_random_order_are_merged_too(db):
    shop = shuffling(Shop(30))
    job = job_for(db, shop, False)
    assert job.run(lambda target: re.sub(' href="/item[^"]+"', "", shop(target) or "") or None).verdict == "ok"
    assert by_name(job.rows) == by_name(shop.rows())


def test_reading_again_has_a_bound(db):
    shop = shuffling(Shop(900, total=True))
    job = job_for(db, shop, False)
    assert causes(job.run(shop)) == {"moving-listing"}
    assert len(job.asked) <= 4 * 90
    assert len({row["name"] for row in job.rows}) == len(job.rows) > 800


@pytest.mark.parametrize("total", [False, True])
def test_an_order_that_loses_the_same_rows_each_time_is_partial(db, total):
    shop = Shop(numbers=[n - 22 if n in (25, 27, 33, 38) else n for n in range(50)], total=total)
    job = job_for(db, shop, False)
    assert causes(job.run(shop)) == {"moving-listing"}
    assert len(job.rows) == 46


@pytest.mark.parametrize(
    "change", [lambda rows: rows.pop(2), lambda rows: rows.insert(0, 77), lambda rows: rows.insert(45, rows.pop(0))]
)
def test_a_listing_that_changes_once_is_read_again(db, change):
    shop = changing(Shop(total=True), 3, change)
    assert_right(job_for(db, shop, False), shop)


def test_a_listing_that_keeps_growing_at_its_top_gives_each_row_once(db):
    shop, news = Shop(35), itertools.count(100)
    shop.before_each = lambda page: page == 3 and shop.numbers.insert(0, next(news))
    job = job_for(db, shop, False)
    assert (job.run(shop).verdict, job.rows) == ("ok", shop.rows([100, *range(35)]))


@pytest.mark.parametrize("pages", [2, 4])
def test_an_order_that_always_repeats_a_pages_last_rows_is_no_growing_listing(db, pages):
    shop = Shop(numbers=[*range(10), 7, 8, 9, *range(13, pages * 10)])
    assert causes(job_for(db, shop, False).run(shop)) == {"moving-listing"}


def test_pages_that_overlap_by_design_are_read_once(db):
    job = job_for(db, Shop(), False)
    assert job.run(Shop(numbers=[n for first in range(0, 36, 9) for n in range(first, first + 10)])).verdict == "ok"
    assert (job.rows, job.asked.count("/")) == (Shop(37).rows(), 1)


def test_equal_rows_that_are_other_records_are_all_kept(db):
    config = Shop().config
    config.columns = [column for column in config.columns if column.name == "brand"]
    job = OfflineJob(db, config)
    assert job.run(Shop()).verdict == "ok"
    assert job.rows == [{"brand": row["brand"]} for row in Shop().rows()]


@pytest.mark.parametrize(("count", "total", "verdict"), [(60, False, "ok"), (35, False, "partial"), (35, True, "ok")])
def test_far_fewer_rows_are_a_collapse_unless_the_site_says_so(db, count, total, verdict):
    job = job_for(db, Shop(100, total=total))
    assert job.run(Shop(count, total=total)).verdict == verdict


def test_a_quick_look_is_no_measure_for_the_next_run(db):
    job = job_for(db, Shop(100))
    assert job.run(Shop(100), max_pages=1).verdict == "ok"
    assert causes(job.run(Shop(15))) == {"collapse"}


def test_a_holding_page_is_no_empty_list(db):
    job = job_for(db, Shop(), allow_empty=True)
    assert causes(job.run(lambda target: framed("<h1>Restocking</h1><p>See you on Monday.</p>"))) == {"holding-page"}
    assert job.run(lambda target: framed("<h1>Pottery</h1><p>No products found.</p>")).verdict == "ok"


def manual(docs=80, **changes):
    pages = {"/": links(*(f"/a{n}" for n in range(100)), "/docs"), "/docs": links(*(f"/d{n}" for n in range(docs)))}
    pages |= {f"/{name}": page for name, page in changes.items()}
    return lambda target: pages.get(target) or html(f"<h1>{target}</h1><p>All about {target}.</p>")


@pytest.mark.parametrize("hub", [Reply(status=503), Reply(status=404), html("<p>We are tidying up.</p>")])
def test_a_crawl_that_loses_a_page_with_many_behind_it_is_partial(db, hub):
    job = OfflineJob(db, max_pages=500)
    assert job.run(manual(30)).verdict == "ok"
    pages = manual(30)
    run = job.run(lambda target: hub if target == "/docs" else pages(target))
    assert causes(run) == {"lost-pages"}
    assert "/docs no longer leads to the 30 pages" in run.error
    assert job.run(manual(5, a1=Reply(status=503))).verdict == "ok"


@pytest.mark.parametrize("menu", [[], [f"/a{n}" for n in range(100)]], ids=["bare", "with its menu"])
def test_a_crawl_of_a_holding_page_is_partial(db, menu):
    job = OfflineJob(db, max_pages=500)
    job.run(manual(0))
    assert causes(job.run(lambda target: links(*menu, text="Gone fishing."))) & {"collapse", "holding-page"}


@pytest.mark.parametrize(("locked", "verdict"), [(3, "ok"), (20, "partial")])
def test_a_crawl_whose_pages_lose_their_text_is_partial(db, locked, verdict):
    def site(locked):
        texts = ["Subscribers only." if n < locked else "A sentence about the glaze. " * 30 for n in range(30)]
        pages = {f"/{n}": html(f"<h1>Lesson {n}</h1><p>{text}</p>") for n, text in enumerate(texts)}
        return (pages | {"/": links(*pages)}).get

    job = OfflineJob(db)
    job.run(site(0))
    assert job.run(site(locked)).verdict == verdict


def test_a_resumed_run_goes_on_if_the_listing_is_as_it_was(db):
    shop = Shop(pinned=True)
    job = job_for(db, shop, False)
    job.run(shop, stop_after=3)
    assert "Resumed" in assert_right(job, shop)
    assert "/?page=2" not in job.asked


@pytest.mark.parametrize(
    "numbers", [range(1, 50), range(10, 50), range(-3, 50)], ids=["one gone", "a page gone", "more"]
)
def test_a_resumed_run_starts_again_if_the_listing_has_moved(db, numbers):
    job = job_for(db, Shop(), False)
    job.run(Shop(), stop_after=3)
    assert "began again" in assert_right(job, Shop(numbers=[n % 900 for n in numbers]))


@pytest.mark.parametrize(("old", "new"), [(r"\$", "€"), (r"\$([\d.]+)", r"\1 SEK"), (r" g<", " oz<")])
def test_another_unit_between_runs_is_stale_though_the_figures_are_the_same(db, old, new):
    run = job_for(db, Shop(10)).run(Shop(10, faults={1: edit(old, new)}))
    assert run.verdict == "stale"
    assert "is now in" in run.error


def test_a_rate_that_changes_its_period_is_another_unit(db):
    faults = {page: edit(r"(\$[\d.]+)", rf"\1 / {'year' if page == 4 else 'month'}") for page in range(1, 6)}
    assert causes(job_for(db, Shop(), False).run(Shop(faults=faults))) == {"other-unit"}


@pytest.mark.parametrize(("old", "new"), [(r"\$", "US$"), (" g<", " grams<"), (r"\$", "From $")])
def test_another_spelling_of_a_unit_is_no_change(db, old, new):
    assert_right(job_for(db, Shop()), Shop(faults={3: edit(old, new)}))


def test_a_later_page_settles_the_decimal_mark(db):
    shop = Shop(faults={1: edit(r"(\d+) g", r"1.\1 g"), 2: edit(r"(\d+) g", r"2.\1 g"), 4: edit(r" g<", ",5 g<")})
    config = shop.config
    config.columns[3] = msgspec.structs.replace(config.columns[3], format=ValueFormat(decimal="."), samples=["1.200 g"])
    job = OfflineJob(db, config)
    for _ in range(2):
        assert job.run(shop).verdict == "ok"
        assert [row["weight"] for row in job.rows[::10]] == [1200, 2730, 560, 390.5, 220]
    assert load_config(configs.get(db, job.job, 2).config).columns[3].format.decimal == ","


def unpriced(*pages, **more):
    return Shop(100, faults=dict.fromkeys(pages, edit(r"\$[\d.]+", "")), **more)


def test_an_accepted_cause_raises_no_alarm_but_a_worse_or_another_one_does(db):
    job = job_for(db, Shop(100), False)
    assert causes(job.run(unpriced(9, 10))) == {"empty-cells"}
    job.accept()
    run = job.run(unpriced(8, 9, 10))
    assert (run.verdict, run.causes) == ("ok", {})
    assert any(note.startswith("Accepted before: Column 'price'") for note in run.notes)
    assert causes(job.run(unpriced(*range(4, 11)))) == {"empty-cells"}
    assert causes(job.run(Shop(100, faults=dict.fromkeys((9, 10), edit(r"\d+ g", ""))))) == {"empty-cells"}
    configs.save(db, job.job, dump_config(Shop().config), "mapped")
    assert causes(job.run(unpriced(9, 10))) == {"empty-cells"}


@nights
@pytest.mark.parametrize("name", sorted(set(PAGE_FAULTS) - {"error status"}))
def test_every_partial_run_can_be_accepted(db, name, later):
    job, shop = job_for(db, Shop(), later), Shop(faults={3: PAGE_FAULTS[name][0]})
    if job.run(shop).verdict == "stale":
        configs.save(db, job.job, dump_config(shop.config), "mapped")
        job.run(shop)
    assert causes(job.last)
    job.accept()
    assert (job.run(shop).error, job.run(shop).error) == (None, None)


def test_an_accepted_collapse_is_the_new_level(db):
    job = job_for(db, Shop(200))
    job.run(Shop(75))
    job.accept()
    for count in (75, 200, 75):
        assert_right(job, Shop(count))
    assert causes(job.run(Shop(25))) == {"collapse"}


def test_a_capped_pager_is_accepted_once(db):
    def capped(total, count=50):
        return lambda target: (page := Shop(count, total=True)(target)) and page.replace(f">{count} p", f">{total} p")

    job = job_for(db, Shop(total=True), False)
    assert causes(job.run(capped(2000))) == {"stated-total"}
    job.accept()
    assert job.run(capped(2300)).verdict == "ok"
    assert "stated-total" in causes(job.run(capped(2000, 20)))


def test_the_progress_of_the_last_release_is_a_baseline(db):
    job = job_for(db, Shop())
    price = {"cells": 50, "filled": 50, "first": [10, 10, 0], "blank_pages": 0, "values": [10.25], "currencies": ["£"]}
    tally = {"pages": 5, "rows": 50, "ends": 1, "final_rows": 0, "columns": {"price": price}}
    dead_ends = {"count": 0, "url": "", "status": 0, "reason": "", "cause": None}
    stored = {
        "release": "0.1.0",
        "pages_close": True,
        "overlap": 0,
        "dead_ends": dead_ends,
        "tally": tally,
        "healed": None,
    }
    db.execute("UPDATE runs SET progress = ?", [json.dumps(stored)])
    assert "where it was in £" in job.run(Shop()).error
