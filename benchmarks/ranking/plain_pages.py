"""Generated pages with one obvious list or record. The corpus has few such, and on them the mapper must be sure."""

import random
from html import escape
from typing import Any, NamedTuple

WORDS = """amber basket candle delta ember fable garden harbour island jasmine kettle lantern meadow north orchard
quartz river saddle timber umber valley willow yarrow zinc copper linen marble oak stone winter summer blue quiet"""
FIRST = "Ana Bo Cleo Dan Elif Femi Gus Hana Ivo Jo Kai Lena Max Noor Omar Pia"
LAST = "Abbot Brandt Chen Dubois Evans Fox Garcia Haas Ito Jones Khan Lund Moreau Nagy"
TOWNS = "Leeds Austin Lyon Osaka Perth Bergen Quito Denver Porto Cork Gdansk Tampa"
MONTHS = "January February March April May June July August September October November December"


def _title(pick, n):
    return " ".join(pick.sample(WORDS.split(), pick.randint(2, 4))).title()


def _one_of(text, separator=" "):
    return lambda pick, n: pick.choice(text.split(separator))


def _number(low, high, form="{}"):
    return lambda pick, n: form.format(pick.randint(low, high))


def _person(pick, n):
    return f"{pick.choice(FIRST.split())} {pick.choice(LAST.split())}"


def _sentence(pick, n):
    return (
        " and the ".join(" ".join(pick.sample(WORDS.split(), 3)) for _ in range(pick.randint(2, 6))).capitalize() + "."
    )


class Fact(NamedTuple):
    names: str  # what people call the column. The first is its caption
    forms: list[Any]  # a site uses one of these to make its values
    is_plain: bool = False  # its values say what it is, with no class or caption


PRICES = [_number(2, 900, form) for form in ("${}.99", "£{}.50", "€{}.00", "{},95 €", "${}")]
DATES = [
    lambda pick, n: f"20{pick.randint(20, 26)}-0{pick.randint(1, 9)}-{pick.randint(10, 28)}",
    lambda pick, n: f"{pick.choice(MONTHS.split())} {pick.randint(1, 28)}, 2025",
    lambda pick, n: f"{pick.randint(1, 28)} {pick.choice(MONTHS.split())[:3]} 2026",
]
FACTS = {
    "title": Fact(
        "name title", [_title, _title, lambda pick, n: f"Item {n + 1}", lambda pick, n: f"Widget no. {n}"], True
    ),
    "person": Fact("name", [_person], True),
    "price": Fact("price price cost", PRICES, True),
    "date": Fact("date", DATES, True),
    "text": Fact("description summary", [_sentence], True),
    "email": Fact("email", [lambda pick, n: f"{pick.choice(FIRST.split()).lower()}{n}@mail.test"], True),
    "phone": Fact("phone", [_number(1000, 9999, "(555) 201-{}"), _number(1000, 9999, "+44 113 496 {}")], True),
    "stock": Fact(
        "availability stock", [_one_of("In stock,In stock,Out of stock", ","), _one_of("In stock", ",")], True
    ),
    "author": Fact("author", [_person]),
    "company": Fact(
        "company employer", [lambda pick, n: f"{pick.choice(LAST.split())} {pick.choice(['Ltd', 'Labs'])}"]
    ),
    "brand": Fact("brand", [_one_of(LAST)]),
    "place": Fact("location city", [_one_of(TOWNS)]),
    "venue": Fact("venue", [lambda pick, n: f"{pick.choice(TOWNS.split())} Hall"]),
    "salary": Fact("salary pay", [_number(25, 95, "£{},000"), _number(40, 180, "${},000 a year")]),
    "sku": Fact("sku", [_number(100, 9999, "K-{}"), _number(10000, 99999), _number(100, 999, "SKU{}")]),
    "isbn": Fact("isbn", [_number(10**9, 10**10 - 1, "978{}")]),
    "rating": Fact("rating", [_number(1, 5), _number(0, 9, "4.{}")]),
    "category": Fact("category", [_one_of("Home Garden Travel Science Sport")]),
    "colour": Fact("colour color", [_one_of("Red Green Blue Black")]),
    "weight": Fact("weight", [_number(1, 40, "{} kg")]),
    "year": Fact("year", [_number(1950, 2025)]),
    "role": Fact("role position", [_one_of("Engineer Nurse Director Clerk Analyst")]),
    "status": Fact("status", [_one_of("Open Closed Pending")]),
    **{
        name: Fact(name, [_number(0, 99), _number(100, 9000)]) for name in ("points", "wins", "views", "quantity", "id")
    },
    **{name: Fact(name, [_one_of(WORDS.title()), _number(1, 500)]) for name in ("batch", "berth", "finish", "zone")},
}
KINDS = {
    "product": "title price stock sku brand rating colour weight text category quantity finish",
    "item": "title price id sku date status batch zone",
    "book": "title author price year isbn rating stock",
    "job": "title company place salary date text",
    "post": "title date author text category views",
    "event": "title date venue price text",
    "member": "person email role phone place",
    "team": "title points wins year place berth",
}
NARROWER = "old_price member_price shipping_cost pdf_url image end_date last_poster review_count discount"
MENU = "".join(f'<li><a href="/{word}">{word.title()}</a></li>' for word in ("home", "shop", "news", "about", "help"))


def plain_cases(count):
    """In the corpus's shape, with each page's HTML in place of its file."""
    return [_case(seed) for seed in range(count)]


def _case(seed):
    pick = random.Random(seed)
    kind = pick.choice(list(KINDS))
    first, *others = KINDS[kind].split()
    keys = [first, *(key for place, key in enumerate(others) if pick.random() < (0.85 if place == 0 else 0.35))]
    is_single = len(keys) > 1 and seed % 4 == 0
    is_ambiguous = seed % 16 == 3  # two lists, and nothing to say which is meant
    forms = {key: pick.choice(FACTS[key].forms) for key in keys}
    gaps = {key: pick.choice([0, 0, 0, 0, 0.15, 0.3, 0.8]) * (key != first) for key in keys}
    count = pick.choice([1, 6] if is_single else [2, 3, 3, 4, 5, 6, 8, 10, 12, 20, 30])
    rows = [
        {key: forms[key](pick, n) if n < 2 or pick.random() >= gaps[key] else None for key in keys}
        for n in range(count)
    ]
    names = {pick.choice(FACTS[key].names.split()): key for key in keys if key == first or pick.random() < 0.8}
    url = f"http://plain{seed}.test"
    show = _template(pick, kind, keys, is_single, 2 < count < 7 and seed % 8 != 1)
    things = None
    if is_single:
        values = [{name: [row[key]] if row[key] else [] for name, key in names.items()} for row in rows]
        bodies = [(row[first], show([row])) for row in rows]
        pages = [{"url": f"{url}/p/{n}", "values": own} for n, own in enumerate(values)]
    else:
        bodies = [("Site", pick.choice(["", f"<h1>{kind.title()}s</h1>"]) + show(rows))]
        labelled = [{name: row[key] for name, key in names.items()} for row in rows]
        if seed % 8 == 1:
            more = [{key: forms[key](pick, n) for key in keys} for n in range(count, count + pick.randint(3, 12))]
            body, things, is_all = _sections(pick, kind, show(rows), show(more, count))
            bodies = [("Site", body)]
            labelled += [{name: row[key] for name, key in names.items()} for row in more] * is_all
        elif is_ambiguous:
            more = [{key: forms[key](pick, n) for key in keys} for n in range(count, 2 * count)]
            parts = [show(rows), _template(pick, kind, keys, False, False)(more, count)]
            bodies = [("Site", "<div>{}</div><section>{}</section>".format(*pick.sample(parts, 2)))]
        if 'href="/p/0"' in bodies[0][1] and pick.random() < 0.5:
            link = pick.choice(["url", "link"])
            labelled = [row | {link: f"{url}/p/{n}"} for n, row in enumerate(labelled)]
        pages, names = [{"url": url, "rows": labelled}], labelled[0]
    frame = pick.choice(
        ["{}", "<main>{}</main>", f"<nav><ul>{MENU}</ul></nav><main>{{}}</main><footer>© Site</footer>"]
    )
    head = pick.choice(["", "<title>{}</title>", "<title>{} | Site</title>"])
    after = "" if is_single else pick.choice(["", '<a rel="next" href="?page=2">Next</a>'])
    for page, (title, body) in zip(pages, bodies, strict=True):
        page["html"] = f"<html><head>{head.format(title)}</head><body>{frame.format(body + after)}</body></html>"
    said = ", ".join(names)
    goal = pick.choice([None, f"{said} of each {kind}", f"the {kind}s with {said}"])
    goal = f"Get the {things}, with {said}" if things else goal
    # A column that would pass for one of the page's own is not absent.
    alike = {"salary": "price", "price": "salary", "place": "venue", "venue": "place", "id": "sku", "sku": "id"}
    alike |= {"date": "year", "year": "date", "brand": "company", "company": "brand", "quantity": "stock"}
    unlike = [key for key in FACTS if key not in (*keys, "title", "person", "status") and alike.get(key) not in keys]
    absent = [FACTS[key].names.split()[0] for key in pick.sample(unlike, pick.randint(1, 3))]
    absent += [name for name in pick.sample(NARROWER.split(), 2) if name != "image" or "<img" not in bodies[0][1]]
    case = {"id": f"plain-{seed}", "pages": pages, "goal": goal, "columns": list(names), "absent": absent}
    return case | {"set": "ambiguous" if is_ambiguous else "plain"}


def _sections(pick, kind, wanted, other):
    """Two lists of one template under headings, the words that ask for the first or for both, and which that is."""
    own, others = (word.title() for word in pick.sample(WORDS.split(), 2))
    things = pick.choice([None, f"{kind}s under {own}", f"{kind}s in the {own} section", f"{own.lower()} {kind}s", ""])
    if things == "":
        things, own, others = f"{kind}s", f"{kind.title()}s", f"{others}s"
    frame = pick.choice(["<h2>{}</h2>{}", "<section><h2>{}</h2>{}</section>"])
    parts = [frame.format(own, wanted), frame.format(others, other)]
    return "".join(pick.sample(parts, 2) if things else parts), things, things is None


def _template(pick, kind, keys, is_single, may_turn):
    """A function from rows to HTML, in one site's style."""
    caption = {key: pick.choice(FACTS[key].names.split()) for key in keys}
    linked, heading = pick.random() < 0.7 and not is_single, pick.choice(["h2", "h3", "h3", "h4", "span", "div", "b"])
    heading = "h1" if is_single else heading

    def title(n, row):
        return f'<a href="/p/{n}">{escape(row[keys[0]])}</a>' if linked else escape(row[keys[0]])

    if not is_single and len(keys) > 1 and pick.random() < 0.3:
        order = pick.choice([keys, pick.sample(keys, len(keys))])
        header = "".join(f"<th>{caption[key].title()}</th>" for key in order)

        def cells(n, row):
            return "".join(f"<td>{title(n, row) if key == keys[0] else row[key] or ''}</td>" for key in order)

        def table(rows, start=0):
            return f"<table><tr>{header}{''.join(f'<tr>{cells(*row)}' for row in enumerate(rows, start))}</table>"

        def turned(rows, start=0):
            lines = (f"<tr><th>{caption[k].title()}" + "".join(f"<td>{row[k] or ''}" for row in rows) for k in keys)
            return f"<table>{''.join(lines)}</table>"

        return turned if may_turn and len(keys) > 2 and pick.random() < 0.5 else table
    tag, prefix = pick.choice(["span", "p", "div"]), pick.choice(["", "", f"{kind}-"])
    by_class = f'<{tag} class="{prefix}{{0}}">{{2}}</{tag}>'
    captioned = [
        "<p>{1}: {2}</p>",
        "<p><b>{1}:</b> {2}</p>",
        "<b>{1}</b>: {2}<br>",
        "<dl><dt>{1}</dt><dd>{2}</dd></dl>",
    ]
    captioned += ["<table><tr><th>{1}</th><td>{2}</td></tr></table>"] * is_single
    style = pick.choice([by_class, by_class, by_class, *captioned])
    bare = iter(
        pick.sample(["<p>{2}</p>", "<span>{2}</span>", "<div>{2}</div>", "<i>{2}</i>", "<small>{2}</small>"], 5)
    )
    plain = pick.choice(["bare", "class", "class"])
    forms = {k: (next(bare) if plain == "bare" else by_class) if FACTS[k].is_plain else style for k in keys[1:]}
    named = f' class="{prefix}{caption[keys[0]]}"' * (pick.random() < (0.3 if heading[0] == "h" else 0.7))
    picture = '<img src="/i/{0}.jpg" alt="">' * (pick.random() < 0.3)
    button = pick.choice(["", "", "", "<button>Save</button>"])
    box = pick.choice(["li", "div", "article"])
    opening = box + pick.choice([f' class="{kind}"', ' class="card"', ' class="item"', ""])

    is_unwrapped = heading[0] == "h" and len(keys) > 1 and not is_single and pick.random() < 0.25
    has_price_box = keys[1:3] == ["price", "stock"] and pick.random() < 0.5

    def record(n, row):
        parts = [form.format(caption[k], caption[k].title(), row[k]) if row[k] else "" for k, form in forms.items()]
        if has_price_box:
            parts[:2] = [f'<div class="{kind}_price">{parts[0]} {parts[1]}</div>']
        facts = " ".join(filter(None, parts)).replace("</dl> <dl>", "").replace("</table> <table>", "")
        inside = f"<{heading}{named}>{title(n, row)}</{heading}> {facts}{button}"
        return inside if is_unwrapped else f"<{opening}>{picture.format(n)}{inside}</{box}>"

    outer = "<ul>{}</ul>" if box == "li" and not is_unwrapped else pick.choice(["{}", '<div class="list">{}</div>'])
    return lambda rows, start=0: outer.format("".join(record(n, row) for n, row in enumerate(rows, start)))
