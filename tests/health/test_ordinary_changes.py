"""What shops do from one night to the next. Each ends in the right rows, or in a run that is not ok."""

import re

import pytest
from msgspec.structs import replace

from gluecrawl.extract.config import Column
from tests.health.test_faults import causes
from tests.support.faulty import Shop, record
from tests.support.offline import OfflineJob
from tests.support.stored import db_fixture  # noqa: F401

PLACES = {"first page": {4}, "third page": {24}, "every page": set(range(2, 45, 5))}
places = pytest.mark.parametrize("chosen", PLACES.values(), ids=PLACES)


class Restyled(Shop):
    def __init__(self, chosen, change):
        super().__init__(45)
        self.chosen, self.change = chosen, change

    def card(self, n):
        return self.change(super().card(n), record(n)) if n in self.chosen else super().card(n)


def second_night(db, site, first=None):
    job = OfflineJob(db, Shop(45).config, no_heal=False)
    assert job.run(first or Shop(45)).verdict == "ok"
    return job.run(site), job.rows


def edited(change, pages=None):
    """`change` is given a page's text and its cards."""
    shop = Shop(45)

    def fault(shop, page):
        return change(shop.listing(page), list(map(shop.card, shop.on(page))))

    shop.faults = dict.fromkeys(pages or range(1, 6), fault)
    return shop


def cards(*numbers):
    return f'<ul class="goods">{"".join(map(Shop().card, numbers))}</ul>'


def priced(markup):
    def change(card, row):
        now = f"${row['price']:.2f}"
        return card.replace(f'<span class="price">{now}</span>', markup.format(now=now, old=f"${row['price'] + 5}"))

    return change


HEALED = {
    "a label in the name": lambda card, row: card.replace(row["name"], f'<b class="badge">New</b> {row["name"]}'),
    "a name in another element": lambda card, row: card.replace("h3", "h2").replace('"name"', '"headline"'),
    "a price in another element": priced('<s>{old}</s><span class="sale">{now}</span>'),
    "an advert among the rows": lambda card, row: (
        card + '<li class="item teaser"><h3 class="name"><a href="/newsletter">Join our newsletter</a></h3></li>'
    ),
}


@places
@pytest.mark.parametrize("name", HEALED)
def test_a_change_to_a_few_rows_is_healed_on_any_page(db, name, chosen):
    run, rows = second_night(db, Restyled(chosen, HEALED[name]))
    assert (run.error, rows) == (None, Shop(45).rows())


@places
@pytest.mark.parametrize(
    "markup",
    [
        '<span class="price">Was {old} Now {now}</span>',
        '<span class="price"><em>Save $5.00</em> {now}</span>',
        '<div class="was"><i>Was</i> <span class="price">{old}</span></div><b class="now">{now}</b>',
    ],
    ids=["was and now", "a saving", "an old price with a label"],
)
def test_a_second_amount_never_costs_a_row_its_price(db, markup, chosen):
    run, rows = second_night(db, Restyled(chosen, priced(markup)))
    assert run.verdict in ("partial", "stale") or rows == Shop(45).rows()


@pytest.mark.parametrize("chosen", [{4}, {4, 17, 33}], ids=["one", "several"])
def test_a_restyled_row_that_is_sold_out_is_kept(db, chosen):
    def sold_out(card, row):
        return priced("<i>Sold out</i>")(card, row).replace('"item"', '"gone"')

    run, rows = second_night(db, Restyled(chosen, sold_out))
    due = [record(n) | {"price": None} if n in chosen else record(n) for n in range(45)]
    assert (run.error, rows) == (None, due)


BOXES = {
    "a side box": lambda page, own: page.replace("<main>", f"<main><aside>{cards(5, 17, 33)}</aside>"),
    "a basket": lambda page, own: page.replace("</nav>", f"{cards(205)}</nav>"),
    "under a heading": lambda page, own: page.replace(
        "</main>", f'<h2>You may also like</h2><div class="more">{cards(200, 201)}</div></main>'
    ),
    "a hidden copy": lambda page, own: page.replace(
        "</main>", f'<div hidden><ul class="goods">{"".join(own)}</ul></div></main>'
    ),
}


@pytest.mark.parametrize("pages", [None, [5]], ids=["every page", "last page"])
@pytest.mark.parametrize("name", BOXES)
def test_a_new_box_of_like_items_is_left_out(db, name, pages):
    run, rows = second_night(db, edited(BOXES[name], pages))
    assert (run.error, rows) == (None, Shop(45).rows())


def test_a_first_run_questions_a_box_that_only_a_later_page_has(db):
    assert causes(OfflineJob(db, Shop(45).config).run(edited(BOXES["under a heading"], [5]))) == {"other-rows"}


def test_a_box_that_nothing_marks_is_left_to_the_user(db):
    site = edited(lambda page, own: page.replace("</h1>", f"</h1><h2>Ours</h2>{cards(200, 201)}"), [1])
    assert causes(second_night(db, site)[0]) == {"other-rows"}


def test_a_list_may_be_split_under_headings(db):
    site = edited(lambda page, own: page.replace(own[3], f'</ul><h2>More</h2><ul class="goods">{own[3]}'))
    run, rows = second_night(db, site)
    assert (run.error, rows) == (None, Shop(45).rows())


@pytest.mark.parametrize("is_new", [False, True], ids=["a known row", "a new row"])
def test_a_row_that_is_lifted_out_of_the_list_is_missed(db, is_new):
    def lifted(page, own):
        return page.replace(own[4], "").replace("</h1>", f'</h1><p><a href="/item/{300 if is_new else 4}">Pick</a></p>')

    assert causes(second_night(db, edited(lifted, [1]))[0]) == {"other-rows"}


def test_a_row_may_go_while_a_box_still_links_to_it(db):
    def site(count):
        return lambda target: (page := Shop(count)(target)) and page.replace("</h1>", '</h1><a href="/item/6">Pick</a>')

    assert second_night(db, site(6), first=site(7))[0].error is None


@pytest.mark.parametrize(
    "change",
    [
        lambda card, row: card.replace(f"${row['price']:.2f}", f"${row['price'] / 4:.2f}/mo"),
        lambda card, row: card.replace(".25</span>", "</span><small>.25</small>"),
        lambda card, row: card.replace(row["name"], f"{row['name'][:12]}…"),
    ],
    ids=["instalments for prices", "cents outside the price", "names cut short"],
)
def test_values_that_lose_their_meaning_in_every_row_are_noticed(db, change):
    assert second_night(db, Restyled(range(45), change))[0].verdict in ("partial", "stale")


def test_a_price_that_stays_may_gain_a_word_about_tax(db):
    site = Restyled(range(45), lambda card, row: card.replace(".25</span>", ".25 incl. VAT</span>"))
    assert second_night(db, site)[0].error is None


def test_a_column_that_repeats_another_on_one_page(db):
    site = Restyled(range(20, 30), lambda card, row: card.replace(row["brand"], row["name"]))
    assert causes(second_night(db, site)[0]) == {"other-values"}


class Facts(Shop):
    """Nothing but their order tells a row's brand from its town."""

    def __init__(self, change=None, chosen=()):
        super().__init__(45)
        self.change, self.chosen = change, chosen

    def card(self, n):
        facts = [record(n)["brand"], ("Leeds", "York", "Bath")[n % 3]]
        shown = "".join(f"<p>{fact}</p>" for fact in (self.change(facts) if n in self.chosen else facts))
        return f'<li class="item"><h3 class="name">{record(n)["name"]}</h3>{shown}</li>'

    @property
    def config(self):
        by_place = {"name": ".name", "brand": "p:nth-of-type(1)", "town": "p:nth-of-type(2)"}
        return replace(super().config, columns=[Column(name, "text", selector=css) for name, css in by_place.items()])


@places
@pytest.mark.parametrize(
    ("change", "is_harmless"),
    [(lambda facts: facts[1:], False), (lambda facts: ["Hot", *facts], False), (lambda facts: [*facts, "Hot"], True)],
    ids=["one is gone", "one more before", "one more after"],
)
def test_values_that_go_by_place_in_a_row_with_other_parts(db, change, is_harmless, chosen):
    job = OfflineJob(db, Facts().config)
    assert job.run(Facts()).error is None
    assert (job.run(Facts(change, chosen)).verdict == "ok") == is_harmless


def advert(shop, n):
    story = f"We need someone to make the {record(n)['name']}. You will work with friendly people, and learn as you go."
    pay = f'<p class="pay">${30000 + 130 * n:,}</p>'
    return shop.detail(n).replace("</h1>", f'</h1>{pay}<div class="story">{story}</div>')


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (r"You will[^<]*", "You… Log in to read more", "other-values"),
        (r"We need[^<]*", "Loading…", "other-values"),
        (r"You will", '</div><div class="story">You will', "other-values"),
        (r"\$[\d,]+", "$14.50 per hour", "other-unit"),
        (r"as you go\.", "as you go. Sign in to apply.", None),
        (r"\$[\d,]+", "$31,000 per year", None),
    ],
    ids=["a teaser", "a placeholder", "a second part", "by the hour", "a way to apply", "by the year"],
)
def test_one_detail_page_whose_value_is_filled_but_not_whole(db, old, new, cause):
    shop = Shop(20, details=True, faults={f"item {n}": advert for n in range(20)})
    config = shop.config
    config.columns += [
        Column("pay", "number", selector=".pay", source="detail", fill=1.0),
        Column("story", "text", selector=".story", source="detail", fill=1.0),
    ]
    job = OfflineJob(db, config)
    assert job.run(shop).error is None
    shop.faults["item 14"] = lambda shop, n: re.sub(old, new, advert(shop, n))
    run = job.run(shop)
    assert causes(run) == {cause} if cause else run.error is None


def test_counted_icons_may_be_many_and_new(db):
    def rated(card, n):
        half = '<i class="star half"></i>' * (n > 20)
        return card.replace("</li>", '<i class="star"></i>' * (1 + n % 4) + f"{half}</li>")

    class Rated(Shop):
        def card(self, n):
            return rated(super().card(n), n)

    config = Shop(45).config
    config.columns.append(Column("rating", "number", selector="i.star", counted=True, fill=1.0))
    job = OfflineJob(db, config)
    assert (job.run(Rated(45)).error, job.rows[21]["rating"]) == (None, 2.5)
