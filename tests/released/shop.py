"""The site that the stored jobs read. It answers as a proxy, so that their address needs no fixed port."""

from hashlib import sha256

from tests.support.site import Reply, Site, html

HOME = "http://127.0.0.1:8765"
NAMES = [f"{glaze} {thing}" for thing in ("Mug", "Bowl", "Jug") for glaze in ("Moss", "Slate", "Fern", "Amber")]
PAGE_SIZE = 6


class Shop(Site):
    def __init__(self, card_class="product"):
        super().__init__({"*": self.answer})
        self.card_class = card_class
        self.prices = {name: 10.5 + 3 * number for number, name in enumerate(NAMES)}
        self.env = {"HTTP_PROXY": self.home, "GLUECRAWL_ALLOW_HOSTS": "127.0.0.1"}

    @property
    def rows(self):
        return [{"name": name, "price": self.prices[name], "sku": f"PT-{700 + n}"} for n, name in enumerate(NAMES)]

    def answer(self, seen):
        body = self.body(seen.target.removeprefix(HOME))
        if body is None:
            return Reply("Not found", 404)
        tag = f'"{sha256(body.encode()).hexdigest()[:12]}"'
        return Reply(status=304) if seen.headers["If-None-Match"] == tag else Reply(body, headers={"ETag": tag})

    def body(self, path):
        if path.startswith("/products/"):
            row = self.rows[int(path.rpartition("/")[2])]
            return html(f"<h1>{row['name']}</h1><table><tr><th>SKU</th><td>{row['sku']}</td></tr></table>")
        if path not in ("/", "/?page=2"):
            return "Thank you." if path == "/hook" else None
        first = PAGE_SIZE * (path != "/")
        cards = "".join(
            f'<article class="{self.card_class}"><h2><a href="/products/{number}">{name}</a></h2>'
            f'<p class="{self.card_class}-price">£{self.prices[name]:.2f}</p></article>'
            for number, name in enumerate(NAMES[first : first + PAGE_SIZE], first)
        )
        return html(f"<h1>Pottery</h1><main>{cards}</main>" + '<a rel="next" href="/?page=2">Next</a>' * (not first))
