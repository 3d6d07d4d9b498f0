"""A job meets a changed site, end to end: it gives the right rows, or it exits non-zero and keeps the old ones."""

import re
from dataclasses import dataclass, replace

import pytest

from tests.support.listings import name_of, price_of
from tests.support.site import Reply, html

COLUMNS = "name,price:number,brand,stock:number,offer?,url:url"
BRANDS = ("Acme", "Bolton & Sons", "Corvid", "Dunmore", "Elgar Works")
STALE, PARTIAL = 4, 3
CARD = (
    '<li class="product"><h3 class="name"><a href="{url}">{name}</a></h3><span class="price">£{price:,.2f}</span>'
    '<span class="brand">{brand}</span><span class="stock">{stock} in stock</span>{badge}</li>'
)
REDESIGNED = (
    '<div class="t1"><div class="t2"><i class="t3">{stock} in stock</i><p class="t4">{brand}</p></div>{badge}'
    '<a class="t5" href="{url}"><strong>{name}</strong></a><div class="t6"><b>£{price:,.2f}</b></div></div>'
)
FACTS = "<dl><dt>SKU</dt><dd>{sku}</dd><dt>Colour</dt><dd>Red</dd></dl>"
DETAIL = "<h1>{name}</h1><p>A sturdy thing for the kitchen.</p>" + FACTS


@dataclass
class Shop:
    card: str = CARD
    frame: str = '<h1>Kitchen</h1><ul class="products">{cards}</ul>{pager}'
    pager: str = '<a class="next" href="/?page={n}">Next</a>'
    detail: str = DETAIL
    pages: int = 3
    first: int = 1
    rise: float = 0
    offers: bool = True
    edit: object = str

    def item(self, n):
        offer = ("Clearance", "Weekend special", "Last chance")[n // 3 % 3] if self.offers and n % 3 == 0 else None
        cells = {
            "name": name_of(n),
            "price": price_of(n) + self.rise,
            "brand": BRANDS[n % 5],
            "stock": 100 + n * 7 % 400,
        }
        earlier = {"old": price_of(n) + 20, "yesterday": price_of(n)}
        return cells | {"offer": offer, "url": f"/item/{n}", "sku": f"K-{n:05}"} | earlier

    def serve(self, site):
        site.pages = {}
        for page in range(1, self.pages + 1):
            items = [self.item(n) for n in range(self.first + page * 6 - 6, self.first + page * 6)]
            badges = [f'<em class="offer">{item["offer"]}</em>' if item["offer"] else "" for item in items]
            cards = "".join(self.card.format(**item, badge=badge) for item, badge in zip(items, badges, strict=True))
            pager = self.pager.format(n=page + 1) * (page < self.pages)
            site.pages[f"/?page={page}"] = html(self.edit(self.frame.format(cards=cards, pager=pager)))
            site.pages |= {item["url"]: html(self.detail.format(**item), item["name"]) for item in items}
        site.pages["/"] = site.pages["/?page=1"]

    def rows(self, site, columns=COLUMNS):
        items = [self.item(n) for n in range(self.first, self.first + self.pages * 6)]
        names = re.findall(r"(?:^|,)(\w+)", columns)
        return [{name: site.url(item[name]) if name == "url" else item[name] for name in names} for item in items]


class Job:
    def __init__(self, cli, site, shop, columns=COLUMNS):
        self.cli, self.site, self.columns = cli, site, columns
        shop.serve(site)
        cli("scrape", site.url(), "--columns", columns, "--name", "shop", "-o", "rows.jsonl")
        self.good = shop.rows(site, columns)
        assert cli.rows("rows.jsonl") == self.good

    def gives(self, shop, *options):
        shop.serve(self.site)
        said = self.cli("run", "shop", "-o", "rows.jsonl", *options).stderr
        assert self.cli.rows("rows.jsonl") == shop.rows(self.site, self.columns)
        return said

    def exits(self, code, *options):
        said = self.cli("run", "shop", "-o", "rows.jsonl", *options, code=code).stderr
        assert self.cli.rows("rows.jsonl") == self.good
        return " ".join(said.split())


@pytest.fixture
def job(cli, site):
    return Job(cli, site, Shop())


def swap(old, new):
    return lambda text: text.replace(old, new)


def before_price(markup):
    return CARD.replace('<span class="price">', markup + '<span class="price">')


REDESIGN = Shop(
    REDESIGNED, "<main><h2>Kitchen</h2><section>{cards}</section>{pager}</main>", '<a href="/?page={n}">›</a>'
)
BREAKAGES = {
    "row class": Shop(edit=swap('"product"', '"tile"')),
    "row class of some": Shop(edit=lambda text: text.replace('"product"', '"featured"', 2)),
    "column class": Shop(edit=swap('"price"', '"amount"')),
    "column class in some rows": Shop(edit=lambda text: text.replace('"price"', '"amount"', 1)),
    "optional column class": Shop(edit=swap('"offer"', '"promo"')),
    "optional column class in some rows": Shop(edit=lambda text: text.replace('"offer"', '"promo"', 1)),
    "classes re-hashed": Shop(edit=lambda text: re.sub(r'class="(\w+)"', lambda m: f'class="css-{m[1][::-1]}7"', text)),
    "redesign": REDESIGN,
    "redesign and new prices": replace(REDESIGN, rise=3),
    "row class and new rows": Shop(edit=swap('"product"', '"tile"'), first=101),
    "column class and new rows": Shop(edit=swap('"price"', '"amount"'), first=101),
    "old price with a class": Shop(before_price('<span class="price old">£{old:.2f}</span>')),
    "old price is yesterday's": Shop(before_price('<span class="price was">£{yesterday:.2f}</span>'), rise=-2),
    "old price unmarked": Shop(before_price('<span class="price">£{old:.2f}</span>')),
    "old price in the same text": Shop(CARD.replace("£{price", "Was £{old:.2f} Now £{price")),
    "next link with no words": Shop(pager='<a href="/?page={n}"><svg></svg></a>'),
    "numbers in another locale": Shop(edit=lambda text: re.sub(r"£(\d+)\.(\d\d)", r"\1,\2 £", text)),
    "cells stop parsing": Shop(CARD.replace("£{price:,.2f}", "<b>£{price:.2f}</b> <small>or 3 x £9.99</small>")),
    "next link": Shop(pager='<a class="onward" href="/?page={n}">Continue</a>'),
}


@pytest.mark.parametrize("name", BREAKAGES)
def test_a_breakage_heals(job, name):
    assert "Healed" in job.gives(BREAKAGES[name])


def test_the_healed_config_is_kept(job):
    job.gives(REDESIGN)
    assert "Healed" not in job.gives(replace(REDESIGN, first=50))


@pytest.mark.parametrize(
    "shop",
    [
        Shop(CARD.replace("£{price", "<del>£{old:.2f}</del> £{price")),
        Shop(edit=lambda text: text.replace("</h3>", '</h3><span class="price"><s>£99.00</s></span>', 2)),
    ],
    ids=["inside the price", "in a price of its own, on some cards"],
)
def test_a_struck_price_is_never_read(job, shop):
    job.gives(shop)


@pytest.mark.parametrize(
    "shop",
    [
        Shop(rise=7.25),
        Shop(first=500),
        Shop(pages=1),
        Shop(offers=False),
        Shop(CARD.replace("</li>", '<span class="badge">New!</span></li>').replace('"product"', '"product spring"')),
    ],
    ids=["new prices", "new rows", "fewer pages", "optional field gone", "a badge and a class"],
)
def test_ordinary_change_raises_no_alarm(job, shop):
    assert "changed" not in job.gives(shop)


def test_a_listing_that_grows_a_pager_is_read_whole(cli, site):
    Job(cli, site, Shop(pages=1)).gives(Shop())


def table(*order, header=True):
    titles = {"name": "Name", "brand": "Brand", "stock": "Stock", "price": "Price"}
    cells = "".join(f"<td>{'£{price:.2f}' if name == 'price' else '{' + name + '}'}</td>" for name in order)
    head = "<tr>" + "".join(f"<th>{titles[name]}</th>" for name in order) + "</tr>"
    return Shop(f"<tr>{cells}</tr>", f"<h1>Kitchen</h1><table>{head * header}{{cards}}</table>{{pager}}")


@pytest.mark.parametrize("first", [1, 101], ids=["same rows", "new rows"])
def test_table_columns_swapped(cli, site, first):
    job = Job(cli, site, table("name", "brand", "stock", "price"), "name,brand,stock:number,price:number")
    job.gives(replace(table("brand", "name", "price", "stock"), first=first))


def test_table_columns_swapped_with_no_header(cli, site):
    job = Job(cli, site, table("name", "stock", "price", header=False), "name,price:number")
    assert "Healed" in job.gives(table("name", "price", "stock", header=False))


@pytest.mark.parametrize(
    "shop",
    [
        Shop(detail='<h2>{name}</h2><p>A sturdy thing for the kitchen.</p><div class="ref">Ref: <b>{sku}</b></div>'),
        replace(
            REDESIGN,
            detail="<h2>{name}</h2><table><tr><td>Colour</td><td>Red</td></tr><tr><td>No.</td><td>{sku}</td></tr></table>",
        ),
    ],
    ids=["alone", "with the listing"],
)
def test_detail_pages_changed(cli, site, shop):
    assert "Healed" in Job(cli, site, Shop(), "name,price:number,sku").gives(shop)


def test_detail_pages_without_the_value_are_stale(cli, site):
    job = Job(cli, site, Shop(), "name,price:number,sku")
    Shop(detail=DETAIL.replace("<dt>SKU</dt><dd>{sku}</dd>", "")).serve(site)
    assert "'sku'" in job.exits(STALE)


@pytest.mark.parametrize(
    "reply",
    [
        Reply("Busy", 503),
        html("<h1>Something went wrong</h1>", "Error"),
        html('<h1>Sign in</h1><form><input name="user"><input type="password"></form>', "Sign in"),
        html("<p>Checking your browser</p>", "Just a moment..."),
        html("<h1>Our hamsters need a rest</h1>"),
        html("<h1>Kitchen</h1><p>Hmm.</p>"),
        html('<h1>Kitchen</h1><ul class="products"></ul>'),
        Reply(""),
    ],
    ids=["503", "error", "login", "challenge", "unknown words", "usual heading", "empty grid", "blank"],
)
def test_a_lost_middle_page_is_partial(job, reply):
    job.site.pages["/?page=2"] = reply
    assert "page=2" in job.exits(PARTIAL)


@pytest.mark.parametrize(
    "shop",
    [
        Shop(CARD.replace('<span class="price">£{price:,.2f}</span>', "")),
        Shop(CARD.replace("£{price:,.2f}", "Log in for prices")),
        Shop(CARD.replace('<span class="price">£{price:,.2f}</span>', '<span class="shipping">£3.99 delivery</span>')),
        Shop(before_price('<span class="price">£{yesterday:.2f}</span>'), rise=-2),
    ],
    ids=["price gone", "price hidden", "another amount in its place", "two unmarked prices"],
)
def test_what_cannot_be_verified_is_stale(job, shop):
    shop.serve(job.site)
    assert "price" in job.exits(STALE)
    job.gives(Shop())


@pytest.mark.parametrize("box", ['<div class="picks">{}</div>', '<aside><ul class="products">{}</ul></aside>'])
@pytest.mark.parametrize("options", [(), ("--allow-empty",)])
def test_recommendations_are_not_the_listing(job, box, options):
    cards = "".join(CARD.format(**Shop().item(n), badge="") for n in (2, 5, 9, 14))
    job.site.pages["/"] = html(f"<h1>Kitchen</h1><p>No products found.</p><h2>Recommended</h2>{box.format(cards)}")
    done = job.cli("run", "shop", "-o", "rows.jsonl", *options, code=None)
    assert (done.returncode, job.cli.rows("rows.jsonl")) in [(STALE, job.good), *[(0, [])] * len(options)]


def test_an_empty_list_is_stale_unless_allowed(job):
    job.site.pages["/"] = html('<h1>Kitchen</h1><ul class="products"></ul>')
    assert "product" in job.exits(STALE)
    job.cli("run", "shop", "-o", "rows.jsonl", "--allow-empty")
    assert job.cli.rows("rows.jsonl") == []


def test_allow_empty_does_not_hide_a_redesign(job):
    job.gives(REDESIGN, "--allow-empty")


def test_no_heal(job):
    REDESIGN.serve(job.site)
    assert "row selector" in job.exits(STALE, "--no-heal")


def test_fewer_rows_than_the_site_claims_is_partial(cli, site):
    Shop(frame='<p class="count">90 results</p>' + Shop.frame).serve(site)
    said = cli("scrape", site.url(), "--columns", "name,price", "-o", "rows.jsonl", code=PARTIAL).stderr
    assert "90 rows" in said


def test_a_pager_that_cannot_be_followed_is_partial_from_the_first_run(cli, site):
    Shop(pager='<div class="pagination"><b>1</b> <button>2</button> <button>Next</button></div>').serve(site)
    site.pages = {"/": site.pages["/"]}
    said = cli(
        "scrape", site.url(), "--columns", "name,price", "--mode", "http", "-o", "rows.jsonl", code=PARTIAL
    ).stderr
    assert "more pages follow" in " ".join(said.split())


def test_a_redesign_that_hides_the_pager_is_stale(cli, site):
    job = Job(cli, site, Shop(pages=2))
    replace(REDESIGN, pager='<span onclick="go({n})"></span>').serve(site)
    del site.pages["/?page=2"]
    assert "no way to a second" in job.exits(STALE)
