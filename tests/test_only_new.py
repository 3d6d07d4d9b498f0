"""--only-new, and a diff as rows."""

import json
import random
import sqlite3
from contextlib import closing
from datetime import date, timedelta

import pytest

import gluecrawl
from gluecrawl.extract.cells import Locator
from gluecrawl.extract.config import Column, Config
from gluecrawl.extract.paging.rules import NextLink
from gluecrawl.store import items, runs, seen
from gluecrawl.store.diff import diff
from tests.support.offline import OfflineJob
from tests.support.site import html
from tests.support.stored import db_fixture, make_job, store_run  # noqa: F401


class Blog:
    """Post n was written on day n. `order` is as the site lists them."""

    def __init__(self, order, first_day=date(2020, 1, 1)):
        self.order, self.first_day = list(order), first_day

    def __call__(self, target):
        if target.startswith("/post/"):
            number = int(target[6:])
            return html(f"<h1>Story {number}</h1><dl><dt>Author</dt><dd class=author>Writer {number % 7}</dd></dl>")
        page = int(target.partition("=")[2] or 1)
        posts = "".join(
            f'<li><h2><a href="/post/{n}">Story {n}</a></h2><time>{self.first_day + timedelta(n)}</time></li>'
            for n in self.order[page * 5 - 5 : page * 5]
        )
        pager = f'<a class="next" rel="next" href="/?page={page + 1}">Next</a>' * (page * 5 < len(self.order))
        return html(f'<ul class="posts">{posts}</ul>{pager}') if posts else None

    def rows(self):
        return [(f"Story {n}", f"Writer {n % 7}") for n in self.order]


def blog_job(db, dated=True, **values):
    columns = [Column(name="title", type="text", selector="h2", fill=1)]
    columns += [Column(name="date", type="date", selector="time", fill=1)] * dated
    columns += [Column(name="author", type="text", selector=".author", source="detail", fill=1)]
    link, pager = Locator(selector="a::attr(href)", link=True), NextLink(selector="a.next")
    return OfflineJob(db, Config(row_selector="li", columns=columns, detail_link=link, pager=pager), **values)


def run_new(job, blog, **changes):
    """The numbers of the new posts."""
    run = job.run(blog, only_new=True, **changes)
    assert run.verdict == "ok", run.error
    seen.mark_new(job.db, job.job, run)
    return [int(json.loads(row)["title"][6:]) for row in items.texts(job.db, run, as_output=True)]


def stored(job):
    return [(row["title"], row["author"]) for row in job.rows]


def test_two_new_posts_cost_four_requests_and_the_rest_is_carried(db):
    blog, job = Blog(range(32, 0, -1)), blog_job(db)
    first = job.run(blog)
    blog.order[:0] = [34, 33]
    assert run_new(job, blog) == [34, 33]
    assert sorted(job.asked) == ["/", "/?page=2", "/post/33", "/post/34"] and stored(job) == blog.rows()
    with closing(diff(db, job.job)) as found:
        assert found.counts == {"added": 2, "removed": 0, "changed": 0}
    runs.delete(db, first)
    assert run_new(job, blog) == [] and job.asked == ["/"] and job.last.stop_reason == "known rows"
    assert stored(job) == blog.rows() and all(row.url for row in items.placed(db, job.last))
    assert job.run(blog).verdict == "ok" and len(job.asked) >= 41


def test_pinned_posts_hide_nothing(db):
    blog, job = Blog([3, 9, 1, 2, 4, *range(40, 10, -1)]), blog_job(db)
    run_new(job, blog)
    blog.order.insert(5, 41)
    assert run_new(job, blog) == [41] and len(job.asked) == 4


@pytest.mark.parametrize("case", ["oldest first", "no dates", "future dates", "sorted anew", "limit raised"])
def test_it_reads_on_unless_the_listing_is_shown_to_be_newest_first(db, case):
    order = range(2, 34) if case == "oldest first" else range(33, 1, -1)
    blog = Blog(order, date.today() if case == "future dates" else date(2020, 1, 1))
    job = blog_job(db, dated=case != "no dates")
    known = run_new(job, blog, max_pages=3 if case == "limit raised" else None)
    blog.order = [*sorted(blog.order, reverse=case not in ("oldest first", "sorted anew")), 50]
    new = [number for number in blog.order if number not in known]
    assert run_new(job, blog) == new and stored(job) == blog.rows()
    assert sorted(int(target[6:]) for target in job.asked if "post" in target) == sorted(new)


@pytest.mark.parametrize("seed", range(5))
def test_each_post_is_output_once_whatever_happens_between_runs(db, seed):
    chance, blog, job = random.Random(seed), Blog(range(22, 0, -1)), blog_job(db)
    output, newest = run_new(job, blog), 22
    for _ in range(8):
        more = chance.choice([0, 1, 2, 5, 11])
        blog.order[:0], newest = range(newest + more, newest, -1), newest + more
        del blog.order[chance.randrange(more, len(blog.order))]
        if chance.random() < 0.3:
            job.run(blog, stop_after=1, only_new=True)
        output += run_new(job, blog)
        assert set(stored(job)) >= set(blog.rows()) and len(set(stored(job))) == len(job.rows)
        for old in runs.list_runs(db, job.job, offset=2):
            runs.delete(db, old)
    assert sorted(output) == list(range(1, newest + 1))


def new_names(db, job, rows, **types):
    run = store_run(db, job, rows, **types)
    runs.update(db, run, delivered=False)
    seen.mark_new(db, job, run)
    runs.update(db, run, delivered=True)
    return [json.loads(row)["name"] for row in items.texts(db, run, as_output=True)]


def test_a_row_that_comes_back_or_changes_is_not_new_and_a_token_is_no_key(db):
    def rows(names, token):
        return [{"link": f"http://a.example/{name}?t={token}", "name": name, "price": token} for name in names]

    job = make_job(db)
    found = [new_names(db, job, rows(names, n), link="url") for n, names in enumerate(["abc", "bcd", "abcde"])]
    assert found == [list("abc"), ["d"], ["e"]]


def test_a_row_is_new_until_it_has_been_delivered(cli, site):
    blog = Blog(range(12, 0, -1))
    site.pages["*"] = lambda seen: blog(seen.target) or html("<p>Nothing found.</p>")
    words = ("--name", "blog", "--only-new", "--accept", "-o", "sqlite:///out.db?table=posts")
    cli("scrape", site.url(), "title, date and link of each post", *words)

    def sql(statement):
        with closing(sqlite3.connect(cli.folder / "out.db")) as out, out:
            return out.execute(statement).fetchall()

    blog.order[:0] = [13]
    assert [row["title"] for row in gluecrawl.run("blog", output="-").rows] == ["Story 13"]
    sql("DELETE FROM posts")
    sql("CREATE TRIGGER full BEFORE INSERT ON posts WHEN new.title NOTNULL BEGIN SELECT raise(ABORT, 'full'); END")
    assert "export blog --only-new" in cli("run", "blog", code=1).stderr
    sql("DROP TRIGGER full")
    blog.order[:0] = [14]
    assert "2 new rows from 2 pages; stopped: known rows" in cli("run", "blog").stderr
    assert sql("SELECT title FROM posts ORDER BY title") == [("Story 13",), ("Story 14",)]
    assert [len(cli("export", "blog", *flag).stdout.splitlines()) for flag in ([], ["--only-new"])] == [15, 3]
    cli.scrapy("-a", "job=blog", "-O", "new.csv")
    assert cli.rows("new.csv") == []


def test_a_diff_as_rows(cli, db):
    job = make_job(db)
    store_run(db, job, [{"name": "Mug", "price": 12}, {"name": "Jug", "price": 5}, {"name": "Pot", "price": 1}])
    store_run(db, job, [{"name": "Mug", "price": 14}, {"name": "Bowl", "price": 7}, {"name": "Pot", "price": 1}])
    cli("diff", "shop", "-o", "changes.jsonl")
    assert cli.rows("changes.jsonl") == [
        {"_change": "added", "name": "Bowl", "price": 7, "_old": None},
        {"_change": "removed", "name": "Jug", "price": 5, "_old": None},
        {"_change": "changed", "name": "Mug", "price": 14, "_old": '{"price":12}'},
    ]
    assert cli("diff", "shop", "--removed").stdout.splitlines() == ["_change,name,price,_old", "removed,Jug,5,"]
    for output in ("a.xlsx", "a.parquet", "a.xml", "sqlite:///a.db?table=changes"):
        assert "Wrote" in cli("diff", "shop", "-o", output).stderr
    cli("diff", "shop", "--json", "--added", code=2)
