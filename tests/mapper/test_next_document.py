"""A "Next" link may lead to the next page of a list, or to the next document."""

import json

import pytest

from gluecrawl import Page
from gluecrawl.columns import Wanted, parse_columns
from gluecrawl.health.observe import profile_of
from gluecrawl.mapper.live.sampling import SavedPages
from gluecrawl.mapper.live.site import map_site
from gluecrawl.pages.fetch import Fetch
from tests.support.site import html

HOST = "http://site.test"
FIRST = ["Alder Stool", "Ash Bench", "Beech Table", "Birch Shelf", "Cedar Chest"]
SECOND = ["Elm Desk", "Fir Ladder", "Larch Gate", "Maple Tray", "Oak Chair"]
NEXT = '<a rel="next" href="{}">Next</a>'


def table(names, headers=("Name", "Price")):
    rows = "".join(f"<tr><td>{name}</td><td>£{7 * len(name) + at}.50</td></tr>" for at, name in enumerate(names))
    return f"<table><thead><tr><th>{'</th><th>'.join(headers)}</th></tr></thead><tbody>{rows}</tbody></table>"


def document(path, title, body, heading=None):
    return Page(HOST + path, f"<html><head><title>{title}</title></head><body><h1>{heading or title}</h1>{body}</html>")


def mapped(first, *others):
    return map_site(first, Wanted(columns=parse_columns("name,price")), SavedPages([first, *others]))


DOCUMENTS = {
    "docbook": ("/a.html", "/b.html", "8.1. Stools", "8.2. Desks", '<a href="{}" title="8.2. Desks">Next</a>'),
    "sphinx": ("/seats/", "/desks/", "Seats — Wood 2.1 docs", "Desks — Wood 2.1 docs", NEXT),
    "docusaurus": (
        *("/docs/seats", "/docs/desks", "Seats | Wood", "Desks | Wood"),
        '<nav class="pagination-nav"><a class="pagination-nav__link--next" rel="next" href="{}">Next</a></nav>',
    ),
    "next page": ("/guide/seats", "/guide/desks", "Seats", "Desks", '<a rel="next" href="{}">Next page</a>'),
    "numbered team": ("/team/1", "/team/2", "Rovers", "United", NEXT),
    "post by id": ("/?p=41", "/?p=42", "What I made", "What I sold", NEXT),
    "next product": ("/item?id=7", "/item?id=8", "Kitchen set", "Office set", '<a rel=next href="{}">Next product</a>'),
    "longer name": ("/a.html", "/b.html", "Seats", "Garden Seats", '<a href="{}" title="Garden Seats">Next</a>'),
    "shorter name": ("/a.html", "/b.html", "Garden Seats", "Seats", '<a href="{}" title="Seats">Next</a>'),
    "release": ("/r-2-1", "/r-2-0", "Release 2.1", "Release 2.0", '<a href="{}" title="Release 2.0">Next</a>'),
}
PAGES = {
    "letters": ("/index/a", "/index/b", "Furniture: A", "Furniture: B", '<a href="{}" title="Furniture: B">Next</a>'),
    "letter ranges": ("/aa-ce", "/el-oa", "Furniture Aa-Ce", "Furniture El-Oa", NEXT),
    "guide words": ("/alder", "/elm", "Alder to Cedar", "Elm to Oak", '<a href="{}" title="Elm to Oak">Next</a>'),
    "months": ("/2026/may", "/2026/june", "Sold in May 2026", "Sold in June 2026", NEXT),
    "foreign months": ("/mai", "/juin", "Ventes de mai 2026", "Ventes de juin 2026", NEXT),
    "days": ("/d/a", "/d/b", "Monday 14.11.26", "Tuesday 15.11.26", '<a href="{}" title="Tuesday 15.11.26">Next</a>'),
    "slug": ("/stock", "/stock/after/cedar-chest", "Stock", "Stock", NEXT),
    "cursor": ("/stock", "/stock?k=Zm9v", "Buy fine furniture", "Stock list", NEXT),
    "page in the title": ("/stock", "/xkq", "Buy fine furniture", "Stock - Page 2", NEXT),
    "page in the address": ("/stock", "/stock/page/2", "Buy fine furniture", "Stock list", NEXT),
    "bare number": ("/stock.html", "/stock2.html", "Buy fine furniture", "Stock list", NEXT),
    "continued": ("/stock", "/rest", "Stock", "Stock (continued)", NEXT),
    "parts": ("/one", "/two", "Stock, part one", "Stock, part II", NEXT),
    "first row's title": ("/alder-stool", "/elm-desk", "Alder Stool | Wood", "Elm Desk | Wood", NEXT),
    "older posts": ("/", "/older", "Welcome", "From the workshop", '<a rel="next" href="{}">Older posts</a>'),
}


def two_pages(path, next_path, title, next_title, link):
    return document(path, title, table(FIRST) + link.format(next_path)), document(next_path, next_title, table(SECOND))


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_the_next_document_is_set_aside_and_raises_no_alarm(kind):
    first, second = two_pages(*DOCUMENTS[kind])
    config = mapped(first, second)
    assert (config.pager, len(config.rows(first))) == (None, 5)
    assert [second.url in note and '"pager": {' in note for note in config.notes] == [True]
    profile = profile_of(config, [first])
    assert (profile.unfollowed, profile.hinted) == (None, None)


@pytest.mark.parametrize("kind", PAGES)
def test_a_pager_is_kept_whatever_its_pages_are_called(kind):
    first, second = two_pages(*PAGES[kind])
    config = mapped(first, second)
    assert (config.read_listing(first).next, config.notes) == (Fetch(second.url), [])


@pytest.mark.parametrize(
    ("heading", "body", "is_followed"),
    [
        ("Desks", table(SECOND), False),
        ("Seats", table(SECOND, ("Maker", "Fee")), False),
        ("Desks", '<p>Prose alone.</p><a href="/seats">Previous</a>', False),
        ("Something went wrong", '<p>Try again.</p><a href="/seats">Seats</a>', True),
        ('<a href="/elm">A desk of note</a>', table(SECOND), True),
    ],
)
def test_where_every_page_has_one_title(heading, body, is_followed):
    first = document("/seats", "Wood", table(FIRST) + NEXT.format("/desks"), "Seats")
    assert bool(mapped(first, document("/desks", "Wood", body, heading)).pager) == is_followed


def test_a_link_is_kept_if_its_page_is_lost_or_the_site_states_more_rows():
    first, second = two_pages(*DOCUMENTS["sphinx"])
    assert mapped(first).pager
    counted = document("/seats/", "Seats", "<p>Showing 1-5 of 10</p>" + table(FIRST) + NEXT.format("/desks/"))
    assert mapped(counted, second).pager


def test_a_pager_beside_the_next_document_is_followed_to_its_end():
    onward = '<a class="next" href="/team/2">Next</a>'
    numbers = '<div class="pagination"><b>1</b> <a href="/team/1?page=2">2</a></div>'
    first = document("/team/1", "Rovers", table(FIRST) + numbers + onward)
    last = document("/team/1?page=2", "Rovers", table(SECOND) + onward)
    config = mapped(first, last, document("/team/2", "United", table(SECOND[::-1])))
    assert (config.read_listing(first).next, config.read_listing(last).next) == (Fetch(last.url), None)
    assert (config.notes, profile_of(config, [first, last]).unfollowed) == ([], None)


def teams(site, rovers=""):
    site.pages = {
        "/team/1": html(f"<h1>Rovers</h1>{table(FIRST)}{rovers}{NEXT.format('/team/2')}", "Rovers"),
        "/team/2": html(f"<h1>United</h1>{table(SECOND)}", "United"),
    }


def test_runs_are_ok_without_the_next_document_and_the_note_says_how_to_follow_it(cli, site):
    teams(site)
    said = cli("scrape", site.url("/team/1"), "--columns", "name,price", "--name", "team", "-o", "t.csv").stderr
    cli("run", "team")
    assert [row["name"] for row in cli.rows("t.csv")] == FIRST
    pager = json.loads(next(line for line in said.splitlines() if "not followed" in line).partition('"pager": ')[2])
    config = cli.json("show", "team", "--config") | {"pager": pager}
    (cli.folder / "config.json").write_text(json.dumps(config))
    cli("edit", "team", "--file", "config.json")
    assert "another page than 'Rovers'" in cli("run", "team", code=3).stderr
    cli("accept", "team")
    assert "not followed" not in cli("run", "team").stderr
    assert [row["name"] for row in cli.rows("t.csv")] == FIRST + SECOND


def test_a_pager_that_appears_later_is_not_taken_for_the_next_document(cli, site):
    teams(site)
    cli("scrape", site.url("/team/1"), "--columns", "name,price", "--name", "team", "-o", "t.csv")
    teams(site, '<div class="pagination"><b>1</b> <a href="/team/1?page=2">2</a></div>')
    site.pages["/team/1?page=2"] = html(f"<h1>Rovers</h1>{table(['Pine Box', 'Teak Bowl'])}", "Rovers")
    cli("run", "team")
    assert [row["name"] for row in cli.rows("t.csv")] == [*FIRST, "Pine Box", "Teak Bowl"]


def test_a_pager_that_runs_on_into_other_documents_is_not_ok(cli, site):
    titles = {"/a": "Stock A", "/b": "Stock B", "/tools": "Tools", "/parts": "Parts"}
    for (path, title), following in zip(titles.items(), [*list(titles)[1:], None], strict=True):
        rows = table([f"{name} {title}" for name in FIRST])
        site.pages[path] = html(f"<h1>{title}</h1>{rows}{NEXT.format(following) if following else ''}", title)
    assert "/tools has rows, but is another page" in cli("scrape", site.url("/a"), "name and price", code=3).stderr
