"""Child rows in the many ways that sites lay them out, page them and name them."""

import json
from contextlib import closing

import pytest

from gluecrawl.store import configs, jobs
from gluecrawl.store.database import connect
from tests.support.offline import OfflineJob
from tests.support.site import html

NAMES = [f"{town} {thing}" for thing in ("Lamp", "Chair", "Table") for town in ("Oslo", "Bergen", "Malmo", "Turku")]
PEOPLE = [
    "Ana Ruiz",
    "Ben Okafor",
    "Chen Wei",
    "Dora Lim",
    "Eli Stone",
    "Faye Moor",
    "Gus Hart",
    "Ida Berg",
    "Jon Park",
]
TEXTS = ["Sturdy and well made, would buy again", "Arrived late but works fine for us", "Not quite the colour shown"]
COUNTS = [2, 0, 3, 1, 7, 3, 0, 2, 1, 12, 3, 2]
REVIEWS = "name, reviewer and score of each review", ("record", "who", "score")
PLAIN = '<div class="review"><b class="reviewer">{who}</b> <span class="rating">{score}/5</span><p>{text}</p></div>'
BOX = '<section id="reviews"><h2>Reviews</h2>{children}{pager}</section>'
NEXT = '<a href="{next}">Next</a>'


def children_of(record):
    return [
        {
            "record": NAMES[record],
            "id": record * 100 + n,
            "who": PEOPLE[(record * 2 + n) % 9],
            "score": (record + n * 3) % 5 + 1,
            "text": f"{TEXTS[(record + n) % 3]} ({record}-{n}).",
            "date": f"2026-0{record % 9 + 1}-{n + 10}",
            "part": f"{['Opening', 'Basics', 'Practice'][n % 3]} {record}{n}",
            "length": f"{n + 2}:{record + 10}",
        }
        for n in range(COUNTS[record])
    ]


def site(child=PLAIN, box=BOX, path="/product/{n}/", further="", pager=NEXT, tab=""):
    """`further` is the address of later pages of five. With a `tab`, the children are on a page of their own."""
    pages, cards = {}, ""
    for n, name in enumerate(NAMES):
        own, children = path.format(n=n + 1), children_of(n)
        cards += f'<div class="tile"><h2><a href="{own}">{name}</a></h2><span class="amount">€{n + 20}.00</span></div>'
        head = f'<h1>{name}</h1><p class="lead">A fine piece, number {n}, made by hand from solid wood.</p>'
        size = 5 if further else 99
        later = range(2, 1 + -(-len(children) // size))
        addresses = [own + tab, *(further.format(own=own + tab, n=n + 1, page=p, offset=5 * p - 5) for p in later)]
        for page, address in enumerate(addresses):
            shown = "".join(child.format(**each) for each in children[page * size : (page + 1) * size])
            onward = "".join(
                pager.format(next=following, at=page + 1, to=page + 2) for following in addresses[page + 1 : page + 2]
            )
            pages[address] = html(f"<main>{head}{box.format(children=shown, pager=onward)}</main>", name)
        if tab:
            pages[own] = html(f'<main>{head}<a href="{own + tab}">Reviews ({len(children)})</a></main>', name)
    return pages | {"/": html(f'<main><h1>All</h1><div class="grid">{cards}</div></main>')}


def table(*headers):
    return "<table><thead><tr>" + "".join(f"<th>{name}</th>" for name in headers) + "</thead>{children}</table>{pager}"


def grouped():
    return "".join(
        f"<section><h2>{name}</h2><div>{''.join(PLAIN.format(**each) for each in children_of(n))}</div></section>"
        for n, name in enumerate(NAMES)
    )


LAYOUTS = {
    "no class says review": (
        *REVIEWS,
        site(
            '<article class="py-4"><b>{who}</b> <span>{score} out of 5 stars</span><p>{text}</p></article>',
            "<section><h2>What customers say</h2><div>{children}</div>{pager}</section>",
            further="{own}?r={page}",
        ),
    ),
    "a table": (
        *REVIEWS,
        site(
            "<tr><td>{who}<td>{score}<td>{text}",
            "<h3>Customer reviews</h3>" + table("Reviewer", "Score", "Comment"),
            "/item.php?id={n}",
            "{own}&rpage={page}",
        ),
    ),
    "a page of their own": (*REVIEWS, site(tab="reviews/", further="{own}?page={page}")),
    "older ones elsewhere": (
        *REVIEWS,
        site(further="/reviews?product={n}&offset={offset}", pager='<a href="{next}">Older reviews</a>'),
    ),
    "beside other products": (
        *REVIEWS,
        site(
            "<li><b>{who}</b> gave it <span>{score} stars</span><p>{text}</p></li>",
            "<h2>You may like</h2><ul>"
            + "".join(f'<li><a href="/product/{n}/">{NAMES[n]}</a> by <b>{PEOPLE[n]}</b> 4 stars' for n in range(1, 6))
            + "</ul><h2>Opinions</h2><ul>{children}</ul>",
        ),
    ),
    "all on one page": (*REVIEWS, {"/": html(f"<main>{grouped()}</main>")}),
    "the record named alone": ("product, reviewer and rating for all reviews", REVIEWS[1], site()),
    "the record named first": ("For each product, the name, author and rating of every review", REVIEWS[1], site()),
    "the reviews named first": ("the reviews of every product: name, reviewer, score", REVIEWS[1], site()),
    "numbered pages at any address": (
        *REVIEWS,
        site(
            further="/x{n}-p{page}.html",
            pager='<p class="pages"><b class="current">{at}</b> <a href="{next}">{to}</a></p>',
        ),
    ),
    "a ticket's changes": (
        "ticket title, author name, date and text of each comment",
        ("record", "who", "date", "text"),
        site(
            '<div class="change"><h3>By <span class="who">{who}</span>, <i>{date}</i></h3><p>{text}</p></div>',
            '<h3>Change History</h3><div id="log">{children}</div>',
            "/ticket/{n}",
        ),
    ),
    "messages in two table rows": (
        "issue title, author, date and content of each message",
        ("record", "who", "date", "text"),
        site(
            '<tr><th><a href="msg{id}">msg{id}</a><th>Author: {who}<th>Date: {date}<tr><td colspan=3>{text}',
            '<table class="messages"><tr><th colspan="3">Messages</th></tr>{children}</table>',
            "/issue{n}",
        ),
    ),
    "a forum's messages": (
        "thread, user and message of each reply",
        ("record", "who", "text"),
        site(
            '<article class="message"><div class="message-user"><h4><a class="username" href="/u">{who}</a></h4></div>'
            '<div class="message-main"><div class="wrapper">{text}</div></div></article>',
            "<div>{children}</div>",
            "/threads/{n}/",
        ),
    ),
    "tracks": (
        "album, title and length of each track",
        ("record", "part", "length"),
        site("<tr><td>{part}<td>{length}", "<h2>Tracklist</h2>" + table("Title", "Length"), "/release/{n}"),
    ),
}


@pytest.fixture
def db():
    with closing(connect(None)) as database:
        yield database


def doubts_of(db, job):
    return configs.in_use(db, jobs.get(db, job.job.id)).doubts


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_child_is_a_row(db, layout):
    goal, cells, pages = LAYOUTS[layout]
    job = OfflineJob(db, goal=goal)
    run = job.run(pages.get)
    wanted = [[child[name] for name in cells] for record in range(12) for child in children_of(record)]
    assert [list(row.values()) for row in job.rows] == wanted
    assert (run.verdict, doubts_of(db, job)) == ("ok", [])


def test_two_names_for_one_record_give_no_children(db):
    job = OfflineJob(db, goal="ticket title, author and description of each issue")
    job.run(LAYOUTS["a ticket's changes"][2].get)
    assert [row["ticket_title"] for row in job.rows] == NAMES


def test_children_behind_a_button_make_the_run_partial(db):
    job = OfflineJob(db, goal=REVIEWS[0])
    run = job.run(site(further="/api/{n}/{page}", pager="<button>Load more reviews</button>").get)
    assert run.verdict == "partial" and "only a script can work" in run.error


def test_a_row_for_each_record_in_place_of_each_review_is_a_doubt(db):
    job = OfflineJob(db, goal=REVIEWS[0])
    job.run(site("", '<p>By <span class="author">Zed Last</span></p><p class="rating">4.5 out of 5</p>').get)
    assert len(job.rows) == 12 and "no list of each review" in json.dumps(doubts_of(db, job))


def test_children_on_a_page_of_their_own_are_healed(db):
    job = OfflineJob(db, goal=REVIEWS[0])
    job.run(site(tab="reviews/").get)
    rows = job.rows
    run = job.run(site(PLAIN.replace("reviewer", "by"), tab="reviews/").get)
    assert (run.verdict, job.rows) == ("ok", rows)
