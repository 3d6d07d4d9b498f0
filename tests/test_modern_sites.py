"""Kinds of site that are common today. Each comes out right, or is refused with the cause."""

import json
from html import escape

import pytest

from tests.support.site import Reply, html

NAMES = [f"{glaze} {shape}" for glaze in ("Ash", "Moss", "Rust", "Sand") for shape in ("mug", "jug", "bowl", "vase")]
GOODS = [{"name": name, "price": 12.5 + n * 7 % 31} for n, name in enumerate(NAMES)]
PROSE = "<p>Every piece is thrown by hand in our workshop, dried for a week and fired twice.</p>" * 5


def card(good):
    return f'<li class="item"><h3>{good["name"]}</h3><span class="price">${good["price"]:.2f}</span></li>'


def cards(goods, write=card):
    return "".join(map(write, goods))


def shop(body):
    return html(f'<nav><a href="/">Home</a></nav><main><h1>Pottery</h1>{body}</main>')


def storefront():
    """Every card holds the markup of both a plain and a reduced price, and a style sheet shows one."""

    def write(good):
        sale, price = good["price"] > 30, f"${good['price']:.2f} USD"
        was = f"${good['price'] + 9:.2f} USD" if sale else ""
        return (
            f'<li class="grid__item"><h3 class="card__heading">{good["name"]}</h3>'
            f'<div class="price{" price--on-sale" * sale}"><div class="price__regular"><span class="visually-hidden">'
            f'Regular price</span><span class="price-item price-item--regular">{price}</span></div>'
            f'<div class="price__sale"><span class="visually-hidden">Regular price</span><s class="price-item">{was}'
            f'</s><span class="visually-hidden">Sale price</span><span class="price-item--sale">{price}</span></div>'
            "</div></li>"
        )

    consent = '<div role="dialog"><h2>We value your privacy</h2><button>Accept all</button></div>'
    return {"/": shop(f"{consent}<ul>{cards(GOODS, write)}</ul>")}


def icon_font():
    """Icons are words that a font draws as pictures, and names have soft hyphens."""

    def write(good):
        name = good["name"].replace("ow", "o&shy;w").replace("as", "a\u200bs")
        icon = '<span class="material-symbols-outlined">{}</span>'
        return card({**good, "name": icon.format("verified") + name}).replace("$", icon.format("sell") + "$")

    return {"/": shop(f"<ul>{cards(GOODS, write)}</ul>")}


def grid_of_divs():
    def row(role, *cells):
        return '<div role="row">' + "".join(f'<div role="{role}">{cell}</div>' for cell in cells) + "</div>"

    rows = "".join(row("cell", 90 - n, good["name"], good["price"]) for n, good in enumerate(GOODS))
    return {"/": shop(f'<div role="table">{row("columnheader", "Stock", "Name", "Price")}{rows}</div>')}


def htmx_fragments():
    def part(page):
        more = f'<li><button hx-get="/rows?page={page + 1}" hx-swap="outerHTML">Load more</button></li>'
        return cards(GOODS[page * 6 - 6 : page * 6]) + more * (page < 3)

    script = """<script>onclick = async ({target}) =>
        target.parentNode.outerHTML = await (await fetch(target.getAttribute("hx-get"))).text()</script>"""
    return {"/": shop(f'<ul class="items">{part(1)}</ul>{script}'), "/rows?page=2": part(2), "/rows?page=3": part(3)}


def lazy_frame():
    script = """<script>for (const frame of document.querySelectorAll("turbo-frame[src]"))
        fetch(frame.getAttribute("src")).then(r => r.text()).then(text => frame.innerHTML = text)</script>"""
    return {
        "/": shop(f'{PROSE * 3}<turbo-frame id="goods" src="/goods"></turbo-frame>{script}'),
        "/goods": f"<ul>{cards(GOODS)}</ul>",
    }


def embedded_board():
    return {"/": shop(f'{PROSE}<iframe src="/embed"></iframe>'), "/embed": html(f"<ul>{cards(GOODS)}</ul>")}


def client_templates():
    """As Alpine does it: the markup of a row is in a template, and the rows in an attribute."""
    script = """<script>const template = document.querySelector("template");
        for (const good of JSON.parse(template.parentNode.getAttribute("x-data"))) {
          const row = template.content.cloneNode(true);
          row.querySelector("h3").textContent = good.name; row.querySelector("span").textContent = "$" + good.price;
          template.before(row) }</script>"""
    row = '<template x-for="good in goods"><li class="item"><h3></h3><span class="price"></span></li></template>'
    return {"/": shop(f'<ul x-data="{escape(json.dumps(GOODS))}">{row}</ul>{script}')}


def arabic_shop():
    digits = str.maketrans("0123456789.", "٠١٢٣٤٥٦٧٨٩٫")

    def write(good):
        price = f"{good['price']:.2f}".translate(digits)
        return f'<li class="item"><h3>{good["name"]}</h3><span class="price">\u200f{price}\xa0ر.س.\u200f</span></li>'

    return {"/": shop(f"<ul>{cards(GOODS, write)}</ul>").replace('lang="en"', 'lang="ar" dir="rtl"')}


def json_lines():
    return {"/": Reply("".join(json.dumps(good) + "\n" for good in GOODS), content_type="application/x-ndjson")}


def guarded_json():
    return {"/": Reply(")]}',\n" + json.dumps({"goods": GOODS}), content_type="application/json")}


def published_sheet():
    lines = "".join(f'"{good["name"]}",{good["price"]}\r\n' for good in GOODS)
    return {"/": Reply(f"\ufeffName,Price\r\n{lines}", content_type="text/csv")}


@pytest.mark.parametrize(
    "pages",
    [
        *(storefront, icon_font, grid_of_divs, htmx_fragments, lazy_frame, embedded_board, client_templates),
        *(arabic_shop, json_lines, guarded_json, published_sheet),
    ],
)
def test_the_rows_are_right(cli, site, pages):
    site.pages = pages()
    cli("scrape", site.url(), "--columns", "name,price:number", "-o", "goods.jsonl")
    assert cli.rows("goods.jsonl") == GOODS


@pytest.mark.parametrize(
    ("title", "body", "cause"),
    [
        ("Making sure you're not a bot!", "<h1>Making sure you're not a bot!</h1><p>Calculating...</p>", "challenge"),
        ("Vercel Security Checkpoint", "<p>We're verifying your browser</p>", "challenge"),
        ("Cider Works", "<h1>Are you over 18?</h1><form method=post><button>Yes</button></form>", "age check"),
        ("Before you continue", "<h1>Before you continue</h1><p>We use cookies and data.</p>"
         "<form method=post><button>Accept all</button><button>Reject all</button></form>", "consent"),
        ("Queue", "<h1>You are now in line</h1><p>Your estimated wait time is 5 minutes.</p>", "waiting room"),
    ],
)  # fmt: skip
def test_a_gate_is_refused_with_its_cause(cli, site, title, body, cause):
    site.pages = {"/": html(body, title)}
    done = cli("crawl", site.url(), "--retries", "0", code=None)
    assert done.returncode and cause in done.stderr


def test_a_manual_reads_cleanly(cli, site):
    lines = "".join(f'<span class="line"><span>{line}</span></span>\n' for line in ("fire(kiln)", "cool(kiln)"))
    site.pages = {
        "/": html(
            f'<h1><i class="material-icons">menu_book</i>Fir&shy;ing</h1>{PROSE}'
            f'<div class="language-py"><button class="copy">Copy</button><pre><code>{lines}</code></pre></div>'
            '<p>Heat is <span class="katex"><span class="katex-mathml"><math><semantics><mi>Q</mi>'
            '<annotation encoding="application/x-tex">Q=mc</annotation></semantics></math></span>'
            '<span class="katex-html" aria-hidden="true">Q=mc</span></span>.</p>'
            "<details><summary>Why twice?</summary><p>The glaze needs it.</p></details>"
            '<ul><li><input type="checkbox" checked disabled> Dry</li><li><input type="checkbox"> Glaze</li></ul>'
        )
    }
    markdown = cli.json("crawl", site.url())["pages"][0]["markdown"]
    assert markdown.startswith("# Firing\n") and markdown.count("Q=mc") == 1
    assert all(part in markdown for part in ("fire(kiln)\ncool(kiln)\n```", "The glaze needs it.", "[x] Dry"))
