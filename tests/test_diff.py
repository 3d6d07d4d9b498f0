"""What changed between two good runs."""

import json
from collections import Counter
from contextlib import closing
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gluecrawl.jobs.options import Options
from gluecrawl.store import runs
from gluecrawl.store.diff import diff, has_changes
from tests.support.listings import GOAL, catalogue, listing, name_of
from tests.support.site import Reply, links, redirect
from tests.support.stored import db_fixture, make_job, store_run  # noqa: F401

names = count()
NOTHING = {"added": [], "removed": [], "changed": []}


def compare(db, old, new, key=(), **types):
    job = make_job(db, f"job {next(names)}")
    for rows in (old, new):
        store_run(db, job, rows, **types)
    with closing(diff(db, job, key=key)) as found:
        result = json.loads(b"".join(found.json_chunks()))
        assert found.counts == {kind: len(entries) for kind, entries in result.items()}
        return result, found


def products(*numbers):
    return [{"name": name_of(number), "price": number} for number in numbers]


ROWS = st.lists(
    st.fixed_dictionaries({"name": st.sampled_from([*"abcdef", None]), "price": st.integers(0, 2)}), min_size=1
)


@settings(derandomize=True, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck))
@given(ROWS, ROWS, st.sampled_from([(), ("name",)]))
def test_the_diff_turns_the_old_rows_into_the_new_and_names_no_row_that_stayed(db, old, new, key):
    result, _ = compare(db, old, new, key)

    def bag(rows):
        return Counter((row["name"], row["price"]) for row in rows)

    assert bag(result["removed"] + [change["old"] for change in result["changed"]]) == bag(old) - bag(new)
    assert bag(result["added"] + [change["new"] for change in result["changed"]]) == bag(new) - bag(old)
    for change in result["changed"]:
        assert change["key"] == {"name": change["old"]["name"]} == {"name": change["new"]["name"]} != {"name": None}
        assert change["columns"] == ["price"]


def test_order_and_the_spelling_of_a_number_are_no_change(db):
    assert compare(db, products(1, 2, 3), [*products(3, 1), {"name": name_of(2), "price": 2.0}])[0] == NOTHING


@pytest.mark.parametrize(
    ("row", "key"),
    [
        (lambda n, run: {"price": n + run, "name": f"N{n}", "link": f"http://x/{n}"}, ["link"]),
        (lambda n, run: {"price": n + run, "name": f"N{n}", "link": f"http://x/{n}?session={run}"}, ["name"]),
        (lambda n, run: {"price": n + run, "name": "Mug", "product_id": n}, ["product_id"]),
        (lambda n, run: {"price": n + run, "name": f"N{n // 4}", "size": f"S{n % 4}"}, ["name", "size"]),
        (lambda n, run: {"price": n + run * 100, "stock": "yes"}, []),
    ],
)
def test_the_key_is_inferred(db, row, key):
    result, found = compare(db, *([row(n, run) for n in range(20)] for run in (0, 1)), link="url")
    assert found.key == key
    assert len(result["changed"]) == (20 if key else 0)


def test_a_repeated_key_is_paired_only_if_that_is_no_guess(db):
    def mugs(*prices):
        return [{"name": "Mug", "price": price} for price in prices]

    (change,) = compare(db, mugs(1, 2, 3), mugs(3, 5, 1), ["Name"])[0]["changed"]
    assert (change["old"], change["new"]) == tuple(mugs(2, 5))
    assert compare(db, mugs(1, 2), mugs(5), ["name"])[0] == {"added": mugs(5), "removed": mugs(1, 2), "changed": []}


def test_only_the_columns_of_both_runs_are_compared(db):
    new = [{"sku": "x", **row} for row in products(1, 2)]
    new[1]["price"] = 9
    result, found = compare(db, [{**row, "colour": "red"} for row in products(1, 2)], new)
    assert [change["columns"] for change in result["changed"]] == [["price"]]
    assert "colour, sku" in found.notes[0]


def test_which_runs_are_compared(db, cli):
    job = make_job(db)
    first = store_run(db, job, products(1, 2))
    assert "two good runs" in cli("diff", "shop", code=1).stderr
    second = store_run(db, job, products(1, 2))
    bad = store_run(db, job, products(1), "partial")
    other = store_run(db, job, products(7), options=Options(include=("/sale",)))
    last = store_run(db, job, products(2, 3, 4))
    assert [has_changes(db, job, run) for run in (first, second, bad, other, last)] == [False] * 4 + [True]
    assert cli.json("diff", "shop", "--json") == {"added": products(3, 4), "removed": products(1), "changed": []}
    assert cli.json("diff", "shop", "--json", "--old", first.id[:8], "--new", second.id) == NOTHING
    assert "not a good run" in cli("diff", "shop", "--old", bad.id, code=2).stderr
    assert "different things" in cli("diff", "shop", "--old", other.id, code=2).stderr
    assert "name, price" in cli("diff", "shop", "--key", "sku", code=2).stderr
    with closing(diff(db, job)) as found:
        runs.delete(db, last)
        assert list(found.added(1, 1)) == products(4)


def test_rows_that_move_up_from_behind_a_page_limit_are_not_added(cli, site):
    def changes(job, first, second):
        site.pages |= {"/": listing(first, "/?page=2"), "/?page=2": listing(second, "/?page=3")}
        cli("run", job)
        return {kind: [row["name"] for row in rows] for kind, rows in cli.json("diff", job, "--json").items()}

    site.pages = catalogue()
    cli("scrape", site.url(), GOAL, "--name", "shop", "--max-pages", 2)
    cli("scrape", site.url(), GOAL, "--name", "cheap", "--max-pages", 2, "--where", "price < 45 or name like '%99'")
    assert changes("shop", [1, 3, 4, 5], [6, 7, 8, 9]) == NOTHING
    assert changes("shop", [1, 50, 5, 6], [7, 8, 9, 10]) == NOTHING | {"added": [name_of(50)]}
    # It is the last row that the filter keeps, but one that the filter drops shows that it is new.
    assert changes("cheap", [1, 2, 3, 4], [5, 6, 99, 7]) == NOTHING | {"added": [name_of(99)]}


def test_a_scrape_and_its_page_limit(cli, site):
    site.pages = catalogue()
    cli("scrape", site.url(), GOAL, "--name", "shop")
    site.pages["/"] = listing([99, 2, 3, 4], "/?page=2").replace("£79.50", "£1.00")
    cli("run", "shop")
    done = cli("diff", "shop")
    assert [line[0] for line in done.stdout.splitlines()] == ["+", "-", "~"]
    assert f'~ link="{site.url("/item/2")}": price 79.5 -> 1' in done.stdout
    assert "1 added, 1 removed, 1 changed" in done.stderr
    for limit in (1, 3):  # the rows behind the limit neither go nor come back
        cli("run", "shop", "--max-pages", limit)
        done = cli("diff", "shop", "--json")
        assert json.loads(done.stdout) == NOTHING
        assert "Left out 8 rows" in done.stderr


def test_a_crawl_with_lost_pages_and_limits(cli, site):
    def changes(*words):
        cli("run", "docs", *words)
        found = cli.json("diff", "docs", "--json")
        urls = {kind: [entry.get("key", entry)["url"] for entry in entries] for kind, entries in found.items()}
        return {kind: [url.removeprefix(site.home) for url in found] for kind, found in urls.items() if found}

    fillers = [f"/{n}" for n in range(30)]
    site.pages = {path: links(text=path) for path in [*fillers, "/gone", "/unlinked", "/deepest", "/new", "/behind"]}
    site.pages |= {
        "/flaky": links("/moved"),
        "/moved": redirect("/deep"),
        "/deep": links("/deepest"),
        "/gone": links("/behind"),
    }
    site.pages |= {"/": links("/flaky", "/gone", "/list", *fillers), "/list": links("/unlinked")}
    cli("crawl", site.url(), "--name", "docs", "--max-depth", 5, "--retries", 0)

    flaky = site.pages["/flaky"]
    site.pages |= {"/flaky": Reply("", 503), "/gone": Reply("", 404), "/list": links("/new")}
    assert changes() == {"added": ["/new"], "removed": ["/gone", "/behind", "/unlinked"], "changed": ["/list"]}
    site.pages["/flaky"] = flaky
    assert changes() == {}
    site.pages["/list"] = Reply("", 410)
    assert changes("--max-pages", 5) == {"removed": ["/list"]}
    assert changes() == {}


def test_a_latest_run_that_is_passed_over_is_named(db):
    job = make_job(db)
    good = [store_run(db, job, products(1, 2)) for _ in range(2)]
    store_run(db, job, products(3), verdict="stale")
    with closing(diff(db, job)) as usual, closing(diff(db, job, good[1])) as chosen:
        assert usual.notes == ["The latest run is stale, so this compares two earlier ones."]
        assert chosen.notes == []
