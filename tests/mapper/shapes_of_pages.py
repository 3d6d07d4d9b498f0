"""Small pages, one for each way that sites lay out records, with the rows that each should give."""

import json
from dataclasses import dataclass

from gluecrawl import Page

URL = "http://shop.test/list"
NAMES = ["Copper Kettle", "Oak Tray", "Linen Apron", "Stone Mortar", "Glass Teapot", "Iron Skillet"]
PEOPLE = ["Ada Byron", "Tom Reed", "Mia Wong", "Raj Patel", "Eva Novak", "Sam Ortiz"]
CITIES = ["Leeds", "Lyon", "Porto", "Graz", "Turin", "Ghent"]
PRICES = ["£24.00", "£9.50", "£18.25", "£31.00", "£12.75", "£44.10"]
N = range(6)
MENU = "".join(
    f'<li><a href="/{word}">{word.title()} and more</a></li>'
    for word in ["home", "shop", "sale", "blog", "help", "about", "press"]
)


def page(body, url=URL, lang="en", head="<title>Shop</title>"):
    return Page(
        url,
        f'<html lang="{lang}"><head>{head}</head><body><nav><ul>{MENU}</ul>'
        f"</nav>{body}<footer>© Shop</footer></body></html>",
    )


def each(template, items=N):
    return "".join(map(template, items))


def card(i, extra=""):
    return (
        f'<li class="item"><h3><a href="/p/{i}">{NAMES[i]}</a></h3><span class="price">{PRICES[i]}</span>{extra}</li>'
    )


@dataclass
class Layout:
    body: str
    columns: dict  # column, as a user types it -> its cells
    lang: str = "en"

    @property
    def page(self):
        return page(self.body, lang=self.lang)

    @property
    def rows(self):
        return [
            dict(zip((name.split(":")[0] for name in self.columns), cells, strict=True))
            for cells in zip(*self.columns.values(), strict=True)
        ]


LINKS = [f"http://shop.test/p/{i}" for i in N]
PLAIN = {"name": NAMES, "price": PRICES}
OBJECTS = [{"id": i, "title": NAMES[i], "price": {"amount": 10.5 + i, "currency": "GBP"}, "url": f"/p/{i}"} for i in N]
FROM_JSON = {"name": NAMES, "price:number": [10.5 + i for i in N], "url": LINKS}

LAYOUTS = {
    "cards": Layout(f"<ul>{each(card)}</ul>", PLAIN | {"url": LINKS}),
    "a card with no price": Layout(
        '<div class="card"><h3>Mug</h3><span class="price">£4</span></div><div class="card"><h3>Bowl</h3></div>'
        '<div class="card"><h3>Jug</h3><span class="price">£9</span></div>',
        {"name": ["Mug", "Bowl", "Jug"], "price": ["£4", None, "£9"]},
    ),
    "a restaurant's menu": Layout(
        '<div class="menu">'
        + each(lambda i: f'<div class="menu-item"><b>{NAMES[i]}</b> <i>{PRICES[i]}</i></div>')
        + "</div>",
        PLAIN,
    ),
    "two cards": Layout(f"<ul>{each(card, range(2))}</ul>", {"name": NAMES[:2], "price": PRICES[:2]}),
    "one card": Layout(f"<h1>Results</h1><ul>{card(0)}</ul>", {"name": NAMES[:1], "price": PRICES[:1]}),
    "cards with no classes": Layout(each(lambda i: f"<div><div>{NAMES[i]}</div><div>{PRICES[i]}</div></div>"), PLAIN),
    "cards that are links": Layout(
        each(lambda i: f'<a class="tile" href="/p/{i}"><b>{NAMES[i]}</b> <i>{PRICES[i]}</i></a>'),
        PLAIN | {"url": LINKS},
    ),
    "a list of links": Layout(
        "<main><ul>" + each(lambda i: f'<li><a href="/p/{i}">{NAMES[i]}</a></li>') + "</ul></main>",
        {"title": NAMES, "url": LINKS},
    ),
    "pairs of table rows": Layout(
        "<table>"
        + each(
            lambda i: f'<tr class="name"><td>{NAMES[i]}</td></tr><tr class="info"><td>{PRICES[i]}</td></tr>', range(3)
        )
        + "</table>",
        {"name": NAMES[:3], "price": PRICES[:3]},
    ),
    "pairs of bare table rows": Layout(
        "<table>"
        + each(lambda i: f'<tr><td><a href="/p/{i}">{NAMES[i]}</a></td></tr><tr><td>{PRICES[i]}</td></tr>')
        + "</table>",
        PLAIN,
    ),
    "a table": Layout(
        "<table><tr><th>City</th><th>Goals for</th><th>GA</th><th>Coach</th></tr>"
        + each(lambda i: f"<tr><td>{CITIES[i]}</td><td>{40 + i}</td><td>{9 * i}</td><td>{PEOPLE[i]}</td></tr>")
        + "</table>",
        {
            "coach": PEOPLE,
            "goals_against:number": [9 * i for i in N],
            "goals_for:number": [40 + i for i in N],
            "city": CITIES,
        },
    ),
    "a table with plain cells for headers": Layout(
        "<table><tr><td><b>Product</b></td><td><b>Maker</b></td><td><b>Cost</b></td></tr>"
        + each(lambda i: f"<tr><td>{NAMES[i]}</td><td>{PEOPLE[i]}</td><td>{PRICES[i]}</td></tr>")
        + "</table>",
        PLAIN | {"brand": PEOPLE},
    ),
    "a table with a total": Layout(
        "<table><thead><tr><th>Name</th><th>Price</th></tr></thead><tbody>"
        + each(lambda i: f"<tr><td>{NAMES[i]}</td><td>{PRICES[i]}</td></tr>")
        + "</tbody><tfoot><tr><td>Total</td><td>£139.60</td></tr></tfoot></table>",
        PLAIN,
    ),
    "a table with spans": Layout(
        '<table><tr><th rowspan="2">Fruit</th><th colspan="2">Box</th></tr><tr><th>Size</th><th>Price</th></tr>'
        '<tr><td rowspan="2">Pear</td><td>S</td><td>£1</td></tr><tr><td>L</td><td>£2</td></tr>'
        '<tr><td>Plum</td><td>M</td><td rowspan="2">£3</td></tr><tr><td>Fig</td><td>XL</td></tr></table>',
        {"fruit": ["Pear", "Pear", "Plum", "Fig"], "size": ["S", "L", "M", "XL"], "price": ["£1", "£2", "£3", "£3"]},
    ),
    "several tables": Layout(
        each(
            lambda t: (
                f"<h2>{CITIES[t]}</h2><table><tr><th>Name</th><th>Price</th></tr>"
                + each(lambda i: f"<tr><td>{NAMES[i]}</td><td>{PRICES[i]}</td></tr>", range(3 * t, 3 * t + 3))
                + "</table>"
            ),
            range(2),
        ),
        PLAIN | {"category": [CITIES[i // 3] for i in N]},
    ),
    "a table with heading rows": Layout(
        "<table><tr><th>Name</th><th>Price</th></tr>"
        + each(
            lambda i: (
                (f'<tr><td colspan="2">{CITIES[i]}</td></tr>' if i % 3 == 0 else "")
                + f"<tr><td>{NAMES[i]}</td><td>{PRICES[i]}</td></tr>"
            )
        )
        + "</table>",
        PLAIN | {"section": [CITIES[i // 3 * 3] for i in N]},
    ),
    "a definition list": Layout(
        "<dl>" + each(lambda i: f"<dt>{NAMES[i]}</dt><dd>Something for the kitchen from {CITIES[i]}.</dd>") + "</dl>",
        {"term": NAMES, "definition": [f"Something for the kitchen from {city}." for city in CITIES]},
    ),
    "siblings with no wrapper, one without a price": Layout(
        "<main>"
        + each(
            lambda i: (
                f"<h3>{NAMES[i]}</h3>"
                + (f'<p class="price">{PRICES[i]}</p>' if i != 2 else "")
                + f'<p class="maker">{PEOPLE[i]}</p>'
            )
        )
        + "</main>",
        {"name": NAMES, "price": [*PRICES[:2], None, *PRICES[3:]], "maker": PEOPLE},
    ),
    "links and bare text": Layout(
        "<div>" + each(lambda i: f'<a href="/p/{i}">{NAMES[i]}</a> {PRICES[i]}<br>') + "</div>", PLAIN
    ),
    "groups under headings": Layout(
        each(lambda g: f"<section><h2>{CITIES[g]}</h2><ul>{card(2 * g)}{card(2 * g + 1)}</ul></section>", range(3)),
        PLAIN | {"category": [CITIES[i // 2] for i in N]},
    ),
    "days as headings": Layout(
        "<div>"
        + each(
            lambda i: (
                (f"<h2>{i + 13} March 2024</h2>" if i % 2 == 0 else "")
                + f'<div class="event"><a href="/p/{i}">{NAMES[i]}</a> <span>1{i}:30</span></div>'
            )
        )
        + "</div>",
        {"title": NAMES, "date:date": [f"2024-03-{13 + i // 2 * 2}" for i in N], "time": [f"1{i}:30" for i in N]},
    ),
    "lines of a grid": Layout(each(lambda g: f'<ul class="row">{card(2 * g)}{card(2 * g + 1)}</ul>', range(3)), PLAIN),
    "a lead item in its own style": Layout(
        f'<main><article class="story lead"><h1><a href="/p/0">{NAMES[0]}</a></h1>'
        f'<p class="byline">{PEOPLE[0]}</p></article>'
        + each(
            lambda i: (
                f'<article class="story"><h3><a href="/p/{i}">{NAMES[i]}</a></h3>'
                f'<span class="author">{PEOPLE[i]}</span></article>'
            ),
            range(1, 6),
        )
        + "</main>",
        {"title": NAMES, "author": PEOPLE, "url": LINKS},
    ),
    "a lead item outside the list": Layout(
        f'<main><div class="hero"><h2><a href="/p/0">{NAMES[0]}</a></h2>'
        f'<span class="price">{PRICES[0]}</span></div><ul>{each(card, range(1, 6))}</ul></main>',
        PLAIN | {"url": LINKS},
    ),
    "adverts and related items": Layout(
        f'<ul id="results">{each(card, range(3))}<li class="item sponsored"><h3>'
        '<a href="//ads.test/">Buy gold</a></h3><span class="price">£1</span></li>'
        f'<li class="signup">Join our newsletter</li>{card(3)}</ul><div><h2>You may also like</h2>'
        f"<ul>{each(card, (4, 5))}</ul></div>",
        {"name": NAMES[:4], "price": PRICES[:4]},
    ),
    "values in attributes": Layout(
        each(
            lambda i: (
                f'<article><img src="blank.gif" data-src="/i/{i}.jpg">'
                f'<p class="star-rating {["One", "Two", "Five"][i % 3]}"></p>'
                f'<h3><a href="/p/{i}" title="{NAMES[i]}">{NAMES[i][:6]}...</a></h3>'
                f'<meta itemprop="sku" content="K-{i}07">'
                f'<time datetime="2024-03-1{i}">{i + 2} days ago</time></article>'
            )
        ),
        {
            "title": NAMES,
            "image": [f"http://shop.test/i/{i}.jpg" for i in N],
            "rating:number": [1, 2, 5] * 2,
            "sku": [f"K-{i}07" for i in N],
            "date:date": [f"2024-03-1{i}" for i in N],
        },
    ),
    "parts of a text": Layout(
        each(
            lambda i: (
                f"<article><h2>{NAMES[i]}</h2>"
                f'<p class="meta">Posted by {PEOPLE[i]} on March {i + 1}, 2024'
                f" | {i + 1} comment{'s' * bool(i)}</p></article>"
            )
        ),
        {
            "title": NAMES,
            "author": PEOPLE,
            "date:date": [f"2024-03-0{i + 1}" for i in N],
            "comments:number": [i + 1 for i in N],
        },
    ),
    "values told apart by their units": Layout(
        each(
            lambda i: (
                f"<article><h2>{NAMES[i]}</h2><ul>"
                + (f"<li>{i + 1} beds</li>" if i != 1 else "")
                + f"<li>{7 - i} baths</li><li>{i}50 sqft</li></ul></article>"
            )
        ),
        {"title": NAMES, "bedrooms:number": [1, None, 3, 4, 5, 6], "bathrooms:number": [7 - i for i in N]},
    ),
    "labelled values in any order": Layout(
        each(
            lambda i: (
                f"<article><h2>{NAMES[i]}</h2><dl>"
                + "".join(
                    [f"<dt>Curator</dt><dd>{PEOPLE[i]}</dd>", f"<dt>Origin</dt><dd>{CITIES[i]}</dd>"][
                        :: 1 if i % 2 else -1
                    ]
                )
                + "</dl></article>"
            )
        ),
        {"curator": PEOPLE, "origin": CITIES},
    ),
    "a struck price in the same element": Layout(
        each(
            lambda i: (
                f'<div class="item"><h3>{NAMES[i]}</h3><p class="price">'
                + f"<del>£9{i}.00</del> " * (i % 2)
                + f"{PRICES[i]}</p></div>"
            )
        ),
        PLAIN | {"old_price": [f"£9{i}.00" if i % 2 else None for i in N]},
    ),
    "a sale price in an element of its own": Layout(
        each(
            lambda i: (
                f'<div class="item"><h3>{NAMES[i]}</h3>'
                + (
                    f'<span class="was">£9{i}.00</span><span class="now">{PRICES[i]}</span>'
                    if i % 3 == 0
                    else f'<span class="price">{PRICES[i]}</span>'
                )
                + "</div>"
            )
        ),
        PLAIN,
    ),
    "two prices that only size tells apart": Layout(
        each(
            lambda i: (
                f'<div class="a1b2c"><div class="x9y8z">{NAMES[i]}</div><div>'
                f'<span class="q1w2e">£9{i}.00</span><span class="r4t5y">{PRICES[i]}</span></div></div>'
            )
        ),
        PLAIN | {"original_price": [f"£9{i}.00" for i in N]},
    ),
    "arrays": Layout(
        "<ul>"
        + each(
            lambda i: card(
                i,
                '<div class="tags">'
                + each(lambda t: f'<a class="tag" href="/tag/{t}">{t}</a>', CITIES[: i % 3])
                + f'</div><p class="colours">red, {CITIES[i]}</p>',
            )
        )
        + "</ul>",
        {
            "name": NAMES,
            "tags:array": [CITIES[: i % 3] or None for i in N],
            "colours:array": [["red", city] for city in CITIES],
        },
    ),
    "numbered titles": Layout(
        each(lambda i: f"<article><h3>{i + 1}. {NAMES[i]}</h3><p>199{i}</p><p>4.{i} ({i + 1}2 reviews)</p></article>"),
        {"rank:number": [i + 1 for i in N], "title": NAMES, "rating": [f"4.{i}" for i in N]},
    ),
    "another language": Layout(
        "<table><tr><th>Verlag</th><th>Titel</th><th>Verfasser</th><th>Preis</th></tr>"
        + each(lambda i: f"<tr><td>{CITIES[i]}</td><td>{NAMES[i]}</td><td>{PEOPLE[i]}</td><td>1.29{i},50 €</td></tr>")
        + "</table>",
        {"title": NAMES, "author": PEOPLE, "publisher": CITIES, "price:number": [1290.5 + i for i in N]},
        "de",
    ),
    "microdata": Layout(
        each(
            lambda i: (
                f'<div itemscope><span itemprop="brand">{PEOPLE[i]}</span>'
                f'<span itemprop="name">{NAMES[i]}</span><meta itemprop="price" content="{10.5 + i}">'
                f'<link itemprop="url" href="/p/{i}"></div>'
            )
        ),
        FROM_JSON | {"brand": PEOPLE},
    ),
    "JSON-LD": Layout(
        '<script type="application/ld+json">'
        + json.dumps(
            {
                "@type": "ItemList",
                "itemListElement": [
                    {
                        "@type": "ListItem",
                        "position": i + 1,
                        "item": {
                            "@type": "Product",
                            "name": NAMES[i],
                            "url": f"/p/{i}",
                            "offers": {"price": str(10.5 + i)},
                        },
                    }
                    for i in N
                ],
            }
        )
        + "</script>",
        FROM_JSON,
    ),
    "framework state": Layout(
        '<div id="__next"></div><script id="__NEXT_DATA__" type="application/json">'
        + json.dumps(
            {
                "props": {
                    "menu": [{"title": city, "url": f"/{city}"} for city in CITIES],
                    "pageProps": {"items": OBJECTS},
                }
            }
        )
        + "</script>",
        FROM_JSON,
    ),
    "a JavaScript literal": Layout(
        "<script>var config = {a: 1}; window.__STATE__ = {list: ["
        + each(lambda i: f"{{title: '{NAMES[i]}', price: {10.5 + i}, url: '/p/{i}'}},")
        + "]}; start();</script>",
        FROM_JSON,
    ),
}
