"""A paged catalogue for tests to scrape."""

from tests.support.site import html

GOAL = "name, price and link of each product"
WORDS = ("Kettle", "Toaster", "Blender", "Teapot", "Ladle", "Skillet", "Grater")


def name_of(number):
    return f"{WORDS[number % len(WORDS)]} model {number}"


def price_of(number):
    return 5 + number * 37 % 90 + 0.5


def card(number):
    return (
        f'<li class="product"><h3><a href="/item/{number}">{name_of(number)}</a></h3>'
        f'<span class="price">£{price_of(number):.2f}</span></li>'
    )


def listing(numbers, next=None):
    pager = f'<nav><a class="next" href="{next}">Next</a></nav>' if next else ""
    return html(f'<h1>Kitchen</h1><ul class="products">{"".join(map(card, numbers))}</ul>{pager}')


def detail(number):
    facts = f"<dl><dt>SKU</dt><dd>K-{number:05}</dd><dt>Weight</dt><dd>{number * 3 + 100} g</dd></dl>"
    return html(f"<h1>{name_of(number)}</h1><p>A sturdy thing for the kitchen, made to last for years.</p>{facts}")


def catalogue(pages=3, per_page=4, path="/", first=1):
    """Site pages: listings at `path` and `path?page=N`, and a detail page for each product."""
    found = {}
    for page in range(1, pages + 1):
        numbers = range(first + (page - 1) * per_page, first + page * per_page)
        found[f"{path}?page={page}"] = listing(numbers, f"{path}?page={page + 1}" if page < pages else None)
        found |= {f"/item/{number}": detail(number) for number in numbers}
    return {path: found[f"{path}?page=1"], **found}
