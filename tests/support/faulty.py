"""A shop in several designs, and the faults that one of its pages can have."""

import random
import re
from dataclasses import dataclass, field

from gluecrawl.extract.cells import Locator
from gluecrawl.extract.config import Column, Config
from gluecrawl.extract.counts import Count, Figure
from gluecrawl.extract.paging.rules import NextLink
from gluecrawl.extract.values import ValueFormat
from tests.support.site import Reply, redirect

FIRST = "Amber Brisk Calm Deep Early Faint Grand Hazel Ivory Jolly Keen Lunar Misty".split()  # noqa: SIM905
SECOND = "harbour meadow lantern orchard signal valley window summit river forest candle".split()  # noqa: SIM905
THIRD = ("jug", "teapot", "serving bowl", "vase", "lamp", "tray", "carafe")
BRANDS = ("Acme", "Bolt & Co", "Corvid", "Dunmore")
CELLS = (
    '<{0} class="name"><a href="/item/{{n}}">{{name}}</a></{0}><{1} class="brand">{{brand}}</{1}>'
    '<{1} class="price">${{price:.2f}}</{1}><{1} class="weight">{{weight}} g</{1}>'
)
DESIGNS = {
    "list": ('<ul class="goods">{}</ul>', f'<li class="item">{CELLS.format("h3", "span")}{{offer}}</li>'),
    "table": ('<table><tbody class="goods">{}</tbody></table>', f'<tr class="item">{CELLS.format("td", "td")}</tr>'),
    "grid": ('<div class="goods">{}</div>', f'<article class="item">{{offer}}{CELLS.format("h2", "p")}</article>'),
}


def framed(body):
    menu = '<nav><a href="/">Home</a> <a href="/about">About</a></nav>'
    return f'<html lang="en"><head><title>Shop</title></head><body>{menu}<main>{body}</main></body></html>'


def record(n):
    name = f"{FIRST[n % 13]} {SECOND[n % 11]} {THIRD[n % 7]}"
    return {"name": name, "brand": BRANDS[n * n % 7 % 4], "price": 10.25 + n * 37 % 80, "weight": 200 + n * 53 % 700}


@dataclass
class Shop:
    count: int = 50
    size: int = 10
    design: str = "list"
    total: bool = False  # each page says how many there are
    details: bool = False
    past_end: str = "404"  # or "empty", "last" or "first": what a page beyond the last shows
    always_next: bool = False
    pinned: bool = False  # the first row heads every page
    faults: dict = field(default_factory=dict)  # by page number, or by "item N"
    numbers: list = None
    before_each = None  # called with the number of each listing page that is asked for

    def __post_init__(self):
        self.numbers = list(range(self.count)) if self.numbers is None else self.numbers

    @property
    def pages(self):
        return -(-len(self.numbers) // self.size)

    @property
    def config(self):
        def column(name, type, selector, **more):
            return Column(name=name, type=type, selector=selector, fill=1.0, **more)

        columns = [
            column("name", "text", ".name"),
            column("brand", "text", ".brand"),
            column("price", "number", ".price", format=ValueFormat(decimal=".", kind="price"), samples=["$10.25"]),
            column("weight", "number", ".weight", samples=["200 g"]),
            *[column("sku", "text", "dd.sku", source="detail", samples=["SK-1000", "SK-1001"])] * self.details,
        ]
        return Config(
            row_selector=".goods > .item",
            columns=columns,
            detail_link=Locator(selector="a::attr(href)") if self.details else None,
            pager=NextLink("a.next"),
            count=Count(Figure("p.count", r"(\d+) products")) if self.total else None,
        )

    def rows(self, numbers=None):
        numbers = self.numbers if numbers is None else numbers
        return [record(n) | ({"sku": f"SK-{1000 + n}"} if self.details else {}) for n in numbers]

    def __call__(self, target):
        if found := re.fullmatch(r"/item/(\d+)", target):
            fault = self.faults.get(f"item {found[1]}")
            return fault(self, int(found[1])) if fault else self.detail(int(found[1]))
        if target == "/sale":
            return self.listing(1, map(self.card, range(800, 804)), pager=False)
        if not (found := re.fullmatch(r"/(?:\?page=(\d+))?", target)):
            return None
        page = int(found[1] or 1)
        if self.before_each:
            self.before_each(page)
        if page > self.pages:
            beyond = {"empty": framed("<h1>Pottery</h1><p>No products found.</p>"), "first": self.listing(1)}
            return (beyond | {"last": self.listing(self.pages)}).get(self.past_end)
        return self.faults[page](self, page) if page in self.faults else self.listing(page)

    def card(self, n):
        return DESIGNS[self.design][1].format(n=n, offer='<em class="offer">New</em>' * (n % 7 == 3), **record(n))

    def on(self, page):
        return self.numbers[: self.pinned and page > 1] + self.numbers[(page - 1) * self.size : page * self.size]

    def listing(self, page, cards=None, pager=True, top=""):
        cards = "".join(map(self.card, self.on(page)) if cards is None else cards)
        top += f'<p class="count">{len(self.numbers)} products</p>' * self.total
        has_next = pager and (page < self.pages or self.always_next)
        way_on = f'<div class="pager"><a class="next" rel="next" href="/?page={page + 1}">Next</a></div>' * has_next
        return framed(f"<h1>Pottery</h1>{top}{DESIGNS[self.design][0].format(cards)}{way_on}")

    def detail(self, n):
        facts = f'<dl><dt>SKU</dt><dd class="sku">SK-{1000 + n}</dd><dt>Glaze</dt><dd>Matt</dd></dl>'
        return framed(f"<h1>{record(n)['name']}</h1><p>Thrown by hand, and fired twice.</p>{facts}")


def edit(pattern, replacement, count=0):
    return lambda shop, page: re.sub(pattern, replacement, shop.listing(page), count=count)


def cut_off(shop, page):
    whole = shop.listing(page)
    return whole[: whole.rindex('"price">$') + 10]


def teaser(shop, page, plea="Your session has expired. Log in to see all products."):
    return shop.listing(page, map(shop.card, shop.on(page)[:2]), pager=False, top=f"<p>{plea}</p>")


def suggestions(shop, page):
    return shop.listing(page, map(shop.card, range(800, 804)), pager=False).replace("Pottery", "Lost? Try these")


def restyled(shop, page):
    *cards, last = map(shop.card, shop.on(page))
    return shop.listing(page, [*cards, last.replace('"item"', '"featured"')])


def rebuilt(shop, page):
    tag = "tr><td" if shop.design == "table" else "li"
    other = f'<{tag} class="tile"><b>{record(shop.on(page)[0])["name"]}</b> <i>$5.00</i></{tag.split(">")[0]}>'
    return shop.listing(page, [other, *map(shop.card, shop.on(page)[1:])])


def other_layout(shop, page):
    tiles = "".join(
        f"<section><b>{row['name']}</b><i>${row['price']}</i></section>" for row in shop.rows(shop.on(page))
    )
    return framed(f"<h1>Pottery</h1><div>{tiles}</div>")


def swapped(shop, page):
    def card(n):
        name, brand = record(n)["name"], record(n)["brand"]
        return shop.card(n).replace(name, "\0").replace(brand, name).replace("\0", brand)

    return shop.listing(page, map(card, shop.on(page)))


# Each with the cause that it is reported under, in the middle of a listing that states no total.
PAGE_FAULTS = {
    "error status": (lambda shop, page: Reply("Busy", 503), "lost-listing"),
    "cut off": (cut_off, "cut-off"),
    "repeats the page before": (lambda shop, page: shop.listing(page - 1), "dead-end"),
    "repeats the first page": (lambda shop, page: redirect("/", 302), "dead-end"),
    "another layout": (other_layout, "dead-end"),
    "soft 404": (lambda shop, page: framed("<h1>Lost?</h1><p>That shelf is bare.</p>"), "dead-end"),
    "soft 404 with suggestions": (suggestions, "dead-end"),
    "redirects to another listing": (lambda shop, page: redirect("/sale", 302), "lost-listing"),
    "empty grid": (lambda shop, page: shop.listing(page, [], pager=False), "dead-end"),
    "says it is empty": (lambda shop, page: framed("<h1>Pottery</h1><p>No products found.</p>"), "pager-gone"),
    "teaser": (teaser, "login-teaser"),
    "teaser for members": (lambda shop, page: teaser(shop, page, "Guests see a preview only."), "login-teaser"),
    "teaser in unknown words": (
        lambda shop, page: teaser(shop, page, "Vain jäsenet näkevät koko listan"),
        "pager-gone",
    ),
    "pager passes over a page": (
        lambda shop, page: shop.listing(page).replace(f"={page + 1}", f"={page + 2}"),
        "skipped-page",
    ),
    "pager gone": (lambda shop, page: shop.listing(page, pager=False), "pager-gone"),
    "few rows": (lambda shop, page: shop.listing(page, map(shop.card, shop.on(page)[:2])), "thin-page"),
    "a row restyled": (restyled, "other-rows"),
    "a row rebuilt": (rebuilt, "other-rows"),
    "prices renamed": (edit('"price"', '"amount"'), "empty-cells"),
    "one price renamed": (edit('"price"', '"amount"', 1), "empty-cells"),
    "prices left out": (edit(r"\$[\d.]+", ""), "empty-cells"),
    "prices hidden": (edit(r"\$[\d.]+", "Members only"), "unread-cells"),
    "decimal comma": (edit(r"\$(\d+)\.(\d+)", r"$\1,\2"), "unread-cells"),
    "euros": (edit(r"\$(\d)", r"€1\1"), "other-unit"),
    "one price in kronor": (edit(r"\$([\d.]+)", r"1\1 SEK", 1), "other-unit"),
    "pounds for grams": (edit(r"(\d)\d+ g", r"\1 lbs"), "other-unit"),
    "cents": (edit(r"\$(\d+)\.(\d+)", r"$\1\2"), "other-values"),
    "prices zeroed": (edit(r"\$[\d.]+", "$0.00"), "other-values"),
    "prices by the dozen": (edit(r"\$([\d.]+)", r"$9\1"), "other-values"),
    "prices without tax": (edit(r"(\$[\d.]+)", r"\1 excl. VAT"), "other-values"),
    "brands withheld": (edit(r'(class="brand">)[^<]+', r"\1Unknown"), "other-values"),
    "names masked": (edit(r'(/item/\d+">[^<]{3})[^<]+', r"\1*****"), "other-values"),
    "old prices": (edit(r"\$([\d.]+)", r"<del>$1\1</del>"), "other-values"),
    "dates for brands": (edit(r'(class="brand">)[^<]+', r"\g<1>2026-03-04"), "other-values"),
    "names withheld": (edit(r'(/item/\d+">)[^<]+', r"\1Reserved for members"), "other-values"),
    "columns swapped": (swapped, "other-values"),
}
DETAIL_FAULTS = {
    "error status": (lambda shop, n: Reply("Busy", 503), "lost-details"),
    "another row's record": (lambda shop, n: shop.detail(shop.numbers[shop.numbers.index(n) - 1]), "other-record"),
    "an unlisted record": (lambda shop, n: shop.detail(900), "other-record"),
    "a successor": (
        lambda shop, n: shop.detail(n + 500).replace("<h1>", f"<p>{record(n)['name']} is sold out.</p><h1>"),
        "other-record",
    ),
    "cut off": (lambda shop, n: shop.detail(n).partition("</dd>")[0][:-2], "cut-off"),
    "value renamed": (lambda shop, n: shop.detail(n).replace('"sku"', '"code"'), "empty-cells"),
}


def shuffling(shop, rng=None):
    rng = rng or random.Random(1)
    shop.before_each = lambda page: rng.shuffle(shop.numbers)
    return shop


def changing(shop, at, change):
    """`change` is done to the list of records once, as that page is asked for."""

    def once(page):
        if page == at:
            shop.before_each = None
            change(shop.numbers)

    shop.before_each = once
    return shop
