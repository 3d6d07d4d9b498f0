"""A value is found by its label, whatever the markup, and is empty where a page lacks it."""

import random

import pytest

from gluecrawl import Page, map_pages

PEOPLE = ["Ann Holt", "Ben Okafor", "Carla Diaz", "Dev Patel", "Erin Walsh", "Finn Berg", "Gina Rossi", "Hugo Klein"]
FIRMS = ["Acme Corp", "Harbor House", "Penguin", "Orbit Books", "Vantage Inc", "Northwind", "Globex", "Initech"]
COUNTRIES = ["Portugal", "Denmark", "India", "Peru", "Japan", "Italy", "Ghana", "Chile"]
N = range(8)
LABELS = {"weight": "Weight", "material": "Material", "country": "Country of origin"}


def joined(template, facts, separator=""):
    return separator.join(template.format(*fact) for fact in facts)


def table(rows):
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"


def above(facts):
    return [joined("<td class=h>{}</td>", facts), joined("<td>{1}</td>", facts)]


LAYOUTS = {
    "list": lambda facts: f"<ul>{joined('<li><b>{}:</b> {}</li>', facts)}</ul>",
    "plain lines": lambda facts: joined("{}: {}<br>", facts),
    "colon after the bold": lambda facts: joined("<b>{}</b>: {}<br>", facts),
    "no colon": lambda facts: joined("<strong>{}</strong><br>{}<br><br>", facts),
    "spans": lambda facts: joined("<span>{}:</span> <span>{}</span><br>", facts),
    "bars": lambda facts: f"<p>{joined('{}: {}', facts, ' | ')}</p>",
    "colon in a cell": lambda facts: table(joined("<td>{}</td><td>:</td><td>{}</td>", [fact]) for fact in facts),
    "two pairs a row": lambda facts: table(joined("<td>{}</td><td>{}</td>", facts[n : n + 2]) for n in (0, 2, 4)),
    "labels above": lambda facts: table(above(facts[:3]) + above(facts[3:])),
    "stacked rows": lambda facts: table(joined("<td><b>{}</b></td></tr><tr><td>{}</td>", [fact]) for fact in facts),
}


def replayed(bodies, columns):
    pages = [
        Page(f"https://shop.test/{i}", f"<title>Item {i}</title><h1>{FIRMS[i]} Tray</h1><div>{body}</div><p>Thanks</p>")
        for i, body in enumerate(bodies)
    ]
    config = map_pages(pages[:3], columns=columns, one_row_per_page=True)
    return [config.rows(page, raw=True)[0] for page in pages]


@pytest.mark.parametrize("gap", ["absent", "blank"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_facts_that_move_or_are_missing(layout, gap):
    rows, bodies = [], []
    for i in N:
        row = {"weight": f"0.{i + 1} kg", "material": ["Oak", "Cotton", "Steel"][i % 3], "country": COUNTRIES[i]}
        if i > 4:
            row[list(LABELS)[i % 3]] = None
        facts = [(LABELS[name], value or "") for name, value in row.items() if value or gap == "blank"]
        facts += [("Shipping weight", f"1{i}.5 kg"), ("Designer", PEOPLE[i]), ("SKU", f"K-{i}07")]
        if i > 2:
            random.Random(i).shuffle(facts)
        rows.append(row)
        bodies.append(LAYOUTS[layout](facts))
    assert replayed(bodies, list(LABELS)) == rows


@pytest.mark.parametrize(
    ("template", "wanted"),
    [
        ("<p>Ht/Wt: 6-{i} / 20{i} lbs<br>Age: 2{i}</p>", {"height": "6-{i}", "weight": "20{i} lbs"}),
        ("<p>Directed by {person}<br>Starring {firm}</p>", {"director": "{person}"}),
        ("<p>{person} (Author)</p>", {"author": "{person}"}),
        ("<p>Posted by {person} Sun Dec 1{i}, 2020</p>", {"author": "{person}"}),
        ("<p>Posted by {person} yesterday</p>", {"author": "{person}"}),
        ("<p><b>Publisher:</b> {firm} (May 1{i}, 2010)</p>", {"publisher": "{firm}"}),
        ("<p>Published by {firm}, May 1{i}, 2010</p>", {"publisher": "{firm}", "publication_date": "May 1{i}, 2010"}),
        ("<p>1{i} Oak St<br>Reno, NV 8950{i}<br>(775) 555-010{i}</p>", {"address": "1{i} Oak St Reno, NV 8950{i}"}),
        ("<p>2{i} mins · Serves {i} · Easy</p>", {"servings": "{i}"}),
        ("<p>Brand: {firm} Mfr Part #: AB{i}1 SKU: 12{i}99</p>", {"brand": "{firm}"}),
        ("<p>Seats - {i}<br>Fuel Economy - 2{i} City / 3{i} Hwy</p>", {"fuel_economy": "2{i} City / 3{i} Hwy"}),
        ("<p>Weight: {i} kg Country of origin: Peru Shipping weight: 1{i} kg</p>", {"weight": "{i} kg"}),
    ],
)
def test_a_value_ends_where_the_next_fact_starts(template, wanted):
    def filled(text, i):
        return text.format(i=i + 1, person=PEOPLE[i], firm=FIRMS[i])

    rows = replayed([filled(template, i) for i in N], list(wanted))
    assert rows == [{name: filled(value, i) for name, value in wanted.items()} for i in N]


def test_a_byline_that_says_what_it_is_of_is_not_the_author():
    topics = "".join(
        f'<li><a class="title" href="/t/{i}">News from {FIRMS[i]}</a><div>by {PEOPLE[i]} » May 1{i}, 2020</div>'
        f"<span>Last post by {PEOPLE[7 - i]} Sun Dec 1{i}, 2020</span></li>"
        for i in N
    )
    page = Page("https://forum.test/", f"<ul>{topics}</ul>")
    assert [row["author"] for row in map_pages([page], columns=["title", "author"]).rows(page)] == PEOPLE


def test_a_heading_with_a_code_and_a_count():
    rows = [{"code": f"BIO 2{i}0", "title": f"The Wildlife of {COUNTRIES[i]}", "credits": str(i % 4 + 1)} for i in N]
    block = "<div class=course><h3>{code}. {title}. {credits} Credits.</h3><p>A survey of {title}.</p></div>"
    page = Page("https://college.test/", "".join(block.format(**row) for row in rows))
    assert map_pages([page], columns=list(rows[0])).rows(page, raw=True) == rows
