"""A start page is the listing if its rows lead to their own pages, and a home page if they lead to lists."""

import pytest

from tests.mapper.shapes_of_pages import CITIES, PEOPLE, each
from tests.mapper.test_site import SavedSite

VERBS = ["abort", "begin", "close", "copy", "declare", "execute", "fetch", "grant", "listen", "lock", "move", "notify"]
ALL = range(len(VERBS))
BAR = '<div class="bar"><table><tr><th>4.1. Commands</th></tr><tr><td><a href="/">Home</a></td></tr></table></div>'


def command(i):
    verb = VERBS[i]
    prose = f"<p>Use <code>{verb}</code> with care, as the server {{}} and then waits for the <em>next</em> order.</p>"
    sections = {
        "Description": prose.format("ends the current piece of work") * 2,
        "Parameters": prose.format("reads the name of the block") * 2,
        "Notes": prose.format("writes a warning to its log") * 2,
        "Author": f"<p>{PEOPLE[i % len(PEOPLE)]}</p>",
        "Compatibility": prose.format("departs from the standard here") * 2,
        "See also": prose.format(f'prefers <a href="/c/{(i + 1) % 12}">{VERBS[(i + 1) % 12]}</a>'),
    }
    parts = "".join(f'<div class="section"><h2>{name}</h2>{body}</div>' for name, body in sections.items())
    return f'<h1>{verb.upper()}</h1><h2>Synopsis</h2><pre class="synopsis">{verb} [ WORK ]</pre><div>{parts}</div>'


def manual(entry='<dt><a href="/c/{0}">{1}</a></dt>'):
    contents = f'{BAR}<h1>Commands</h1><dl class="toc">{each(lambda i: entry.format(i, VERBS[i].upper()), ALL)}</dl>'
    return SavedSite({"/": contents} | {f"/c/{i}": command(i) for i in ALL})


@pytest.mark.parametrize("columns", ["name,link,description,synopsis", "name,description", "synopsis,author"])
def test_a_table_of_contents_is_the_listing_though_its_pages_have_sections(columns):
    site = manual()
    config = site.map("/", columns=columns)
    assert (config.follow_links, config.missing) == (False, [])
    assert config.read_listing(site.page("/")).detail_urls == [f"http://shop.test/c/{i}" for i in ALL]
    cells = config.read_detail(site.page("/c/7")).cells
    assert any("grant" in cell.lower() for cell in cells.values())


def test_the_subheadings_in_a_table_of_contents_are_not_its_records():
    parts = '<dd><dl><dt><a href="/c/{0}#use">Using {1}</a></dt><dt><a href="/c/{0}#why">Why {1}</a></dt></dl></dd>'
    site = manual('<dt><a href="/c/{0}">{1}</a></dt>' + parts)
    site.bodies |= {f"/c/{i}#{part}": command(i) for i in ALL for part in ("use", "why")}
    config = site.map("/", columns="title,link,author")
    assert [row["title"] for row in config.rows(site.page("/"))] == [verb.upper() for verb in VERBS]


@pytest.mark.parametrize(
    ("box", "row"),
    [
        (
            "<table><tr><th>Name</th><th>Role</th><th>Town</th></tr>{}</table>",
            "<tr><td>{}</td><td>{}</td><td>{}</td></tr>",
        ),
        ("<div>{}</div>", '<div class="person"><h3>{}</h3><p class="role">{}</p><p class="town">{}</p></div>'),
    ],
)
def test_a_list_of_departments_leads_to_their_people(box, row):
    roles = ["Clerk", "Manager", "Driver", "Buyer", "Cook", "Porter"]
    site = manual('<dt><a href="/d/{0}">Office {1}</a></dt>')
    for d in ALL:
        people = each(lambda i, d=d: row.format(f"{PEOPLE[i]}-{VERBS[d].title()}", roles[i], CITIES[i]))
        site.bodies[f"/d/{d}"] = f"<h1>Office {VERBS[d]}</h1>{box.format(people)}"
    config = site.map("/", columns="name,role,town")
    assert config.follow_links
    assert [row["role"] for row in config.rows(site.page("/d/3"))] == roles


def test_a_table_is_not_left_for_its_like_on_a_neighbouring_page():
    def table(extra):
        rows = each(lambda i: f'<tr><td class="name">{VERBS[i]}</td><td>{i + 3} kg</td>{extra(i)}</tr>', ALL)
        return f"<table><tbody>{rows}</tbody></table>"

    own, other = table(lambda i: ""), table(lambda i: f'<td class="author">{PEOPLE[i % 6]}</td>')
    site = SavedSite({"/": f'<h1>Tools</h1>{own}<a href="/parts">Parts</a>', "/parts": f"<h1>Parts</h1>{other}"})
    config = site.map("/", columns="name,author")
    assert (config.follow_links, config.missing) == (False, ["author"])


def test_a_product_with_many_related_ones_is_no_category():
    def product(i):
        link = '<div class="product"><h3><a href="/c/{0}">{1} set</a></h3><span class="price">£{0}9.50</span></div>'
        others = each(lambda n: link.format(n, VERBS[n]), [n for n in ALL if n != i])
        facts = f'<p class="price">£{i}9.50</p><dl><dt>SKU</dt><dd>K-{i}07</dd></dl>'
        return f"<h1>{VERBS[i].upper()}</h1>{facts}<h2>More from the range</h2><div>{others}</div>"

    site = manual()
    site.bodies |= {f"/c/{i}": product(i) for i in ALL}
    config = site.map("/", columns="name,price,sku")
    assert (config.follow_links, config.read_detail(site.page("/c/4")).cells) == (
        False,
        {"price": "£49.50", "sku": "K-407"},
    )
