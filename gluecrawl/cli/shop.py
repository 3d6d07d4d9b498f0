"""The demo shop: three listing pages and a page for each product, served on loopback."""

from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from itertools import product
from threading import Thread
from typing import Any
from urllib.parse import parse_qs, urlsplit

PER_PAGE = 8
GLAZES = {"Moss": "#7d9b6a", "Slate": "#6b7b8c", "Amber": "#d9a04c", "Plum": "#8e6182"}
# Each shape's price, weight in grams and outline.
SHAPES = {
    "Mug": (12.5, 340, "M30 25h36v10h12v26h-12v14h-36zM66 42v12h6v-12z"),
    "Bowl": (18, 420, "M18 38h64c0 20-12 30-22 32v5h-20v-5c-10-2-22-12-22-32z"),
    "Jug": (29, 780, "M32 18h34l-5 16c12 12 12 32 4 46h-30c-8-14-8-34 4-46z"),
    "Vase": (42, 1150, "M42 15h16v20c18 10 16 36 4 48h-24c-12-12-14-38 4-48z"),
    "Plate": (15, 510, "M12 50h76l-16 12h-44z"),
    "Planter": (34.5, 1600, "M24 28h52v10h-4l-6 40h-32l-6-40h-4z"),
}


@dataclass
class Product:
    number: int
    glaze: str
    shape: str
    price: float
    rating: float

    @property
    def name(self) -> str:
        return f"{self.glaze} {self.shape}"


def stock() -> list[Product]:
    pairs = enumerate(product(SHAPES, GLAZES), 1)
    return [
        Product(n, glaze, shape, SHAPES[shape][0] + n % 4 * 1.25, 3.5 + n * 7 % 16 / 10) for n, (shape, glaze) in pairs
    ]


class Shop(ThreadingHTTPServer):
    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.products = stock()
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.thread = Thread(target=self.serve_forever, daemon=True)

    def answer(self, target: str) -> tuple[str, str] | None:
        """The content type and body at this path and query."""
        address = urlsplit(target)
        page = parse_qs(address.query).get("page", ["1"])[0]
        if address.path == "/" and page.isdecimal() and 0 <= (int(page) - 1) * PER_PAGE < len(self.products):
            return "text/html", _listing(self.products, int(page))
        if address.path == "/shop.css":
            return "text/css", files(__package__).joinpath("shop.css").read_text()
        for item in self.products:
            if address.path == f"/products/{item.number}":
                return "text/html", _detail(item)
            if address.path == f"/images/{item.number}.svg":
                return "image/svg+xml", _picture(item)
        return None


def serve_shop(port: int = 0) -> Shop:
    shop = Shop(port)
    shop.thread.start()
    return shop


class _Handler(BaseHTTPRequestHandler):
    server: Shop

    def do_GET(self) -> None:
        if answer := self.server.answer(self.path):
            self.send_response(200)
            self.send_header("Content-Type", f"{answer[0]}; charset=utf-8")
            self.end_headers()
            self.wfile.write(answer[1].encode())
        else:
            self.send_error(404)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _frame(title: str, content: str) -> str:
    return f"""<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title} | Demo Pottery</title>
<meta name="viewport" content="width=device-width"><link rel="stylesheet" href="/shop.css"></head>
<body><header><a class="brand" href="/">Demo Pottery</a> <span>Free delivery over £50</span></header>
<main>{content}</main><footer>A made-up shop. Nothing here is for sale.</footer></body></html>"""


def _listing(products: list[Product], page: int) -> str:
    cards = "".join(map(_card, products[(page - 1) * PER_PAGE : page * PER_PAGE]))
    previous = f'<a href="/?page={page - 1}">Previous</a>' if page > 1 else ""
    following = f'<a class="next" href="/?page={page + 1}">Next</a>' if page * PER_PAGE < len(products) else ""
    return _frame(
        "Stoneware",
        f'<h1>Stoneware</h1><p class="count">{len(products)} products</p><div class="products">{cards}</div>'
        f'<nav class="pager">{previous} <span>Page {page}</span> {following}</nav>',
    )


def _card(item: Product) -> str:
    old_price = f'<del class="was">£{item.price + 6:.2f}</del> ' if item.number % 5 == 0 else ""
    return f"""<article class="product"><img src="/images/{item.number}.svg" alt="">
<h2><a href="/products/{item.number}">{item.name}</a></h2>
<p>{old_price}<span class="price">£{item.price:.2f}</span></p><p class="rating">{item.rating:.1f}</p></article>"""


def _detail(item: Product) -> str:
    facts = {
        "SKU": f"DP-{item.shape[:2].upper()}-{1000 + item.number * 37}",
        "Weight": f"{SHAPES[item.shape][1] + item.number * 5} g",
        "Glaze": item.glaze,
        "Added": f"2026-{item.number % 12 + 1:02}-{item.number + 3:02}",
    }
    rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts.items())
    return _frame(
        item.name,
        f'<div class="detail"><img src="/images/{item.number}.svg" alt=""><div><h1>{item.name}</h1>'
        f'<p class="price">£{item.price:.2f}</p><p class="description">A stoneware {item.shape.lower()}, thrown on '
        f"the wheel and fired twice under a {item.glaze.lower()} glaze.</p><table>{rows}</table></div></div>",
    )


def _picture(item: Product) -> str:
    outline = f'<path fill-rule="evenodd" fill="{GLAZES[item.glaze]}" d="{SHAPES[item.shape][2]}"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{outline}</svg>'
