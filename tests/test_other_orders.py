"""A listing whose last page always repeats some rows in place of others."""

from contextlib import closing
from urllib.parse import parse_qsl, urlsplit

import pytest

from gluecrawl.store.database import connect
from tests.support.listings import GOAL, card, name_of
from tests.support.offline import OfflineJob
from tests.support.site import html

MENU = '<select name="sort"><option value="best" selected>Best<option value="sale">Sale<option value="old">Old</select>'
LINKS = '<a href="/?sort=sale">Sale</a> <a href="/?sort=old">Oldest</a>'


def shop(controls):
    def answer(target):
        asked = dict(parse_qsl(urlsplit(target).query))
        order, page = asked.get("sort", "best"), int(asked.get("page", 1))
        numbers = {"best": range(1, 19), "old": range(18, 0, -1), "sale": range(1, 6)}[order]
        shown = {1: numbers[:10], 2: numbers[8:16]}.get(page)
        onward = f'<a rel="next" href="/?sort={order}&page=2">Next</a>' * (page == 1 and len(numbers) > 10)
        cards = "".join(map(card, shown or ()))
        return html(f"<p>{len(numbers)} results</p>{controls}<ul>{cards}</ul>{onward}") if shown else None

    return answer


@pytest.mark.parametrize(
    ("controls", "verdict", "count"),
    [(MENU, "ok", 18), (LINKS, "ok", 18), ("", "partial", 16), ('<a href="/?sort=sale">Sale</a>', "partial", 16)],
    ids=["menu", "links", "no other order", "only a filter"],
)
def test_the_rows_that_it_hides_are_found_in_another_order(controls, verdict, count):
    with closing(connect(None)) as db:
        job = OfflineJob(db, goal=GOAL)
        for _ in range(2):
            run = job.run(shop(controls))
            assert run.verdict == verdict
            assert sorted(row["name"] for row in job.rows) == sorted(map(name_of, range(1, count + 1)))
