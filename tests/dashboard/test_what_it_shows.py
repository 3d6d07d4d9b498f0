"""What the pages say of jobs and runs is so, and stays so while they are open."""

import ast
import csv
import json
import re
from codecs import BOM_UTF8
from contextlib import closing

import pytest
from playwright.sync_api import expect

from gluecrawl.errors import UsageError
from gluecrawl.jobs.job import describe
from gluecrawl.jobs.schedules import parse_schedule
from gluecrawl.server.dashboard.advice import linked, plain
from gluecrawl.store import configs, items, lifecycle, runs, schedules, seen
from tests.dashboard.helpers import follow, press, submit
from tests.support.commands import ROOT
from tests.support.site import links
from tests.support.stored import ago, make_job, store_run


@pytest.fixture
def idle(page, make_server):
    """A server that starts no runs, with its owner signed in."""
    server = make_server("--workers", 0)
    page.goto(server.link)
    return server


def mugs(*numbers):
    return [{"name": f"{'Crème' if number % 2 else 'Slate'} mug {number}", "price": number} for number in numbers]


def test_the_list_follows_a_job_through_a_break_a_remap_and_a_heal(page, idle):
    db, row, attention = idle.db, page.locator(".jobs li"), page.get_by_role("heading", name="Need attention")
    job = make_job(db)
    lifecycle.cancel(db, job, runs.create(db, job, job.options))
    expect(row.locator(".badge")).to_have_text("not run yet")
    configs.save(db, job, "{}", "mapped")
    first = store_run(db, job, mugs(1), "partial")
    expect(row.locator(".badge")).to_have_text("partial")
    expect(row).not_to_contain_text("good run")

    good = store_run(db, job, mugs(1, 2))
    store_run(db, job, [], "stale")
    expect(attention).to_be_visible()
    expect(row.get_by_role("link", name="Last good run: 2 rows")).to_have_attribute("href", f"/runs/{good.id}")

    configs.save(db, job, "{}", "mapped")
    expect(row.locator(".badge")).to_have_text("remapped")
    expect(attention).to_be_hidden()
    expect(row).not_to_contain_text("went badly")

    configs.save(db, job, "{}", "healed", ["The price has moved."])
    store_run(db, job, mugs(1, 2))
    expect(row.locator(".badge")).to_have_text(["ok", "healed"])

    runs.update(db, store_run(db, job, mugs(1, 2)), send_error="The table is locked.")
    expect(row.locator(".badge")).to_have_text(["not sent", "healed"])
    expect(attention).to_be_visible()
    follow(page, "See what changed")
    expect(page.locator("#top")).to_contain_text("The price has moved.")
    expect(page.locator("#top")).to_contain_text("The table is locked.")
    page.goto(f"{idle.url}/runs/{first.id}")
    expect(page.locator("#top")).to_contain_text("a newer run")


def test_a_first_run_that_falls_short_speaks_of_no_good_one(page, idle):
    page.goto(f"{idle.url}/runs/{store_run(idle.db, make_job(idle.db), mugs(1), 'partial').id}")
    expect(page.locator(".notice.warn")).to_contain_text("incomplete")
    expect(page.locator("main")).not_to_contain_text(re.compile("good run|to the end"))


def test_a_run_can_show_and_download_only_its_new_rows(page, idle):
    job = make_job(idle.db, only_new=True, key="name")
    for rows in (mugs(1, 2), mugs(1, 2, 3)):
        run = store_run(idle.db, job, rows)
        seen.mark_new(idle.db, job, run)
    page.goto(f"{idle.url}/runs/{run.id}")
    follow(page, "Show only what is new: 1 row")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_text("Download").click()
    assert downloaded(page, "CSV")[1] == [{"name": "Crème mug 3", "price": "3"}]


def test_open_pages_show_new_runs_and_rows_and_keep_what_is_typed(page, idle):
    db, job = idle.db, make_job(idle.db)
    schedules.put(db, job, parse_schedule("@yearly", "UTC"))
    page.goto(f"{idle.url}/jobs/shop")
    page.get_by_label("When").fill("daily at")
    db.execute("UPDATE schedules SET next_run_at = ?", [ago(minutes=1)])
    expect(page.locator("tbody .badge")).to_have_text("queued")
    expect(page.get_by_label("When")).to_have_value("daily at")

    page.locator("tbody a").click()
    page.get_by_role("searchbox").press_sequentially("mu")
    with closing(lifecycle.take_lease(db, job)):
        run = lifecycle.begin(db, job, job.options, runs.list_runs(db, job)[0].id)
        items.stage(db, run, 0, list(map(json.dumps, mugs(1, 2))))
        runs.update(db, run, item_count=2, columns=[("name", "text"), ("price", "number")])
        expect(page.locator("tbody tr")).to_have_count(2)
        lifecycle.finish(db, job, run, "ok", runs.RAN_OUT)
    expect(page.locator("h1")).to_have_text("2 rows ok")
    page.keyboard.type("g")
    expect(page.get_by_role("searchbox")).to_have_value("mug")


def downloaded(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link, exact=True).click()
    content = download.value.path().read_bytes()
    assert content.startswith(BOM_UTF8)
    return download.value.suggested_filename, list(csv.DictReader(content.decode("utf-8-sig").splitlines()))


def test_a_download_is_what_the_page_shows(page, idle):
    run = store_run(idle.db, make_job(idle.db, "café mugs"), mugs(*range(200)))
    page.goto(f"{idle.url}/runs/{run.id}")
    page.get_by_role("searchbox").fill("crème")
    submit(page, "Search")
    for _ in range(2):
        with page.expect_navigation():
            page.locator("th a").last.click()
    follow(page, "Next")
    page.get_by_text("Download").click()
    name, rows = downloaded(page, "CSV")
    assert re.fullmatch(r"café mugs-\d{4}-\d\d-\d\d-\d{4}-search\.csv", name)
    assert rows == [{"name": f"Crème mug {number}", "price": str(number)} for number in range(199, 0, -2)]


def test_every_change_can_be_paged_to(page, idle):
    job = make_job(idle.db)
    store_run(idle.db, job, mugs(*range(330)))
    run = store_run(idle.db, job, [row | {"price": 0} for row in mugs(1)] + mugs(*range(120, 560)))
    page.goto(f"{idle.url}/runs/{run.id}/changes")
    lines = page.locator("tbody tr").all_inner_texts()
    for _ in range(3):
        follow(page, "Next")
        lines += page.locator("tbody tr").all_inner_texts()
    assert [line.split()[0] for line in dict.fromkeys(lines)] == ["changed"] + ["added"] * 230 + ["removed"] * 119
    follow(page, "119 removed")
    expect(page.locator(".pager")).to_contain_text("1–100 of 119")
    assert len(downloaded(page, "Changes as CSV")[1]) == 350


def test_times_are_the_readers_own(page, idle):
    run = store_run(idle.db, make_job(idle.db), mugs(1))
    runs.update(idle.db, run, finished_at="2025-03-01T22:30:00.000Z")
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Tokyo"})
    page.goto(f"{idle.url}/runs/{run.id}")
    expect(page.locator("time")).to_have_text("Mar 2, 2025, 7:30 AM")


def test_every_page_means_every_page_and_a_limit_is_not_green(page, server, site):
    site.pages = {"/": links("/1"), "/5": links("/")} | {f"/{n}": links(f"/{n + 1}") for n in range(1, 5)}
    page.goto(server.link)
    page.goto(f"{server.url}/new?kind=crawl")
    page.fill("[name=url]", site.url())
    page.get_by_label("Page limit").fill("3")
    submit(page, "Start the crawl")
    expect(page.locator("h1")).to_have_text("3 pages cut short")
    follow(page, "“Page limit”")
    page.locator(":focus").fill("many")
    press(page, "Save and run")
    expect(page.get_by_role("alert")).to_contain_text("“Page limit” cannot take the value 'many'. Use a whole number")
    page.get_by_label("Page limit").fill("50")
    submit(page, "Save and run")
    expect(page.locator("h1")).to_have_text("6 pages ok")


def messages_with_flags():
    """Those of every part that a run goes through."""
    for part in ("crawling", "downloads", "extract", "health", "mapper", "pipelines"):
        for path in (ROOT / "gluecrawl" / part).rglob("*.py"):
            nodes = list(ast.walk(ast.parse(path.read_text()))) if "cluster" not in path.parts else []
            skipped = [node.value for node in nodes if isinstance(node, ast.Expr)]  # docstrings
            skipped += [value for node in nodes if isinstance(node, ast.JoinedStr) for value in node.values]
            for node in set(nodes).difference(skipped):
                values = node.values if isinstance(node, ast.JoinedStr) else [node] * isinstance(node, ast.Constant)
                text = "".join(str(value.value) if isinstance(value, ast.Constant) else "x" for value in values)
                if re.search(r"\w.* (--[a-z]|`gluecrawl)", text):
                    yield text


def test_advice_names_controls_and_never_a_flag():
    messages = list(messages_with_flags())
    assert len(messages) > 30
    assert [text for text in map(plain, messages) if re.search(r" --(?!with-deps)|`gluecrawl", text)] == []
    assert (
        linked("<b>: use --ignore-robots.", "/f")
        == '&lt;b&gt;: tick <a href="/f#ignore_robots">“Ignore robots.txt”</a>.'
    )


@pytest.mark.parametrize(
    ("asked", "advice"),
    [
        ({"values": {"where": "price <"}}, "cannot be used: it stops making sense"),
        ({"values": {"where": "price < £20 20"}}, 'it stops making sense at "20". Write'),
        ({"values": {"include": "(docs"}}, "'(docs' is not a pattern. For any text"),
        ({"values": {"delay": "-1"}}, "“Delay in seconds” cannot take the value '-1'. Use a number from 0 to 3,600."),
        ({"columns": "price:money"}, "url, date."),
    ],
)
def test_no_parser_is_quoted(asked, advice):
    with pytest.raises(UsageError) as refusal:
        describe("scrape", ["shop.example"], "prices", **asked)
    text = plain(str(refusal.value))
    assert advice in text and not re.search("`|syntax error|position|Expected", text)
