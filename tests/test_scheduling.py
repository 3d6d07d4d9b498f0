"""`gluecrawl schedule`, and `gluecrawl run --due` as cron calls it."""

import os
import signal

import pytest

from gluecrawl.cli import due
from gluecrawl.jobs.job import describe
from gluecrawl.jobs.schedules import parse_schedule
from gluecrawl.store import jobs, locks, runs, schedules
from gluecrawl.store.database import now
from tests.support.commands import wait_until
from tests.support.gate import Gate
from tests.support.listings import GOAL, catalogue
from tests.support.site import Reply, html
from tests.support.stored import ago, db_fixture, make_job  # noqa: F401


def make_due(db, days=0):
    db.execute("UPDATE schedules SET next_run_at = ?", [ago(days=days, seconds=1)])


def due_crawl(db, site, name="page", **values):
    site.pages[f"/{name}"] = html(f"<p>About {name}</p>")
    job = jobs.create(db, *describe("crawl", [site.url(f"/{name}")], values={"retries": 0, **values}), name)
    schedules.put(db, job, parse_schedule("@yearly", "UTC"))
    make_due(db)
    return job


def states(db, job=None):
    return [run.verdict or run.state for run in runs.list_runs(db, job)][::-1]


def test_set_show_list_and_remove(cli, db, tmp_path):
    make_job(db)
    cli("schedule", "shop", "0 6 * * *", "-o", "shop.csv", env={"TZ": "Asia/Tokyo"})
    (entry,) = cli.json("schedule", "--json")
    assert (entry["timezone"], entry["output"]) == ("Asia/Tokyo", str(tmp_path / "shop.csv"))
    assert entry["next_run_at"].endswith("T21:00:00.000Z")
    assert "07:00 JST" in cli("schedule", "shop", "0 7 * * *").stdout
    assert "0 7 * * * (UTC)" in cli("schedule", "shop", "--tz", "utc").stdout
    assert "does not exist" in cli("schedule", "shop", "@daily", "-o", "no/such.csv", code=2).stderr
    assert "in quotes" in cli("schedule", "shop", "0", "6", "a.txt", code=2).stderr
    assert "0 7 * * * (UTC)" in cli("schedule").stdout
    assert "no schedule" in cli("schedule", "shop", "--off").stderr


def test_a_tick_is_quiet_fetches_afresh_and_catches_up_once(cli, db, site, tmp_path):
    site.pages["/"] = html("<p>Before</p>")
    cli("crawl", site.url(), "--name", "page")
    cli("schedule", "page", "@yearly", "-o", "page.md")
    site.pages["/"] = html("<p>After</p>")
    cli("run", "--due")
    assert states(db) == ["ok"]
    make_due(db, days=800)
    ticks = [cli.start("run", "--due") for _ in range(3)]
    assert [(*tick.communicate(), tick.returncode) for tick in ticks] == [("", "", 0)] * 3
    assert states(db) == ["ok", "ok"]
    assert site.requested == ["/", "/"]
    assert "After" in (tmp_path / "page.md").read_text()
    assert schedules.list_entries(db)[0].next_run_at > now()


def test_trouble_is_told_once_and_the_other_jobs_run(cli, db, site, tmp_path):
    due_crawl(db, site, "gone")
    due_crawl(db, site, "unwritable", output=str(tmp_path / "no/such.json"))
    due_crawl(db, site)
    site.pages["/gone"] = Reply("", 404)
    said = cli("run", "--due", code=2).stderr
    assert "gone: failed" in said
    assert "unwritable: Cannot write" in said
    assert states(db) == ["failed", "failed", "ok"]
    assert cli("run", "--due").stderr == ""


def test_a_run_lost_to_a_crash_is_taken_up_again(cli, db, site):
    job = due_crawl(db, site)
    gate = Gate(site, "/page")
    tick = cli.start("run", "--due", start_new_session=True)
    gate.wait()
    os.killpg(tick.pid, signal.SIGKILL)
    wait_until(lambda: states(db) == ["interrupted"])
    gate.open()
    make_due(db)  # the next time has come too, and the one run stands for both
    assert cli("run", "--due").stderr == ""
    assert states(db, job) == ["ok"]


def test_a_run_that_keeps_dying_is_given_up(cli, db, site):
    due_crawl(db, site)
    schedules.queue_due(db)
    db.execute("UPDATE schedules SET tries = ?", [due.MOST_TRIES])
    assert "interrupted 3 times" in cli("run", "--due", code=1).stderr
    assert states(db) == ["failed"]


def test_a_slow_job_holds_up_no_other_and_its_next_run_waits(cli, db, site):
    slow, quick = due_crawl(db, site, "slow"), due_crawl(db, site, "quick")
    gate = Gate(site, "/slow")
    tick = cli.start("run", "--due")
    gate.wait()
    wait_until(lambda: states(db, quick) == ["ok"] and not locks.is_held(db.path, locks.claim_of(quick.id)))
    make_due(db)
    assert "slow is due, but is still running" in cli("run", "--due").stderr
    assert cli("run", "--due").stderr == ""
    assert (states(db, slow), states(db, quick)) == (["running"], ["ok", "ok"])
    gate.open()
    assert tick.wait() == 0
    cli("run", "--due")
    assert states(db, slow) == ["ok", "ok"]


def test_beside_the_service_a_time_runs_once(cli, db, site):
    server = cli.start("serve", "--port", 0)
    server.stderr.readline()
    due_crawl(db, site)
    for times in (1, 2, 3):
        assert cli("run", "--due").stderr == ""
        wait_until(lambda times=times: states(db) == ["ok"] * times)
        assert len(site.requested) == times
        make_due(db)


def test_a_job_follows_its_file(cli, db, site, tmp_path):
    site.pages = catalogue()
    file, start = tmp_path / "shop.toml", f'url = "{site.url()}"\noutput = "shop.csv"\n'
    file.write_text(f'{start}columns = "name"')
    cli("schedule", "shop.toml", "@yearly")
    assert "follows its file" in cli("schedule", "shop", "-o", "other.csv", code=2).stderr
    file.write_text(f'{start}columns = "name, price"\nmax_pages = 1')
    make_due(db)
    cli("run", "--due")
    assert [list(row) for row in cli.rows("shop.csv")] == [["name", "price"]] * 4
    file.write_text(f'{start}columns = "name, price"\nmax_pages = 2')
    cli("run", "shop")
    assert len(cli.rows("shop.csv")) == 8
    file.write_text("url = ")
    make_due(db)
    assert "not valid TOML" in cli("run", "--due", code=1).stderr
    assert states(db) == ["ok", "ok", "failed"]


def test_a_trial_does_not_change_a_scheduled_job(db):
    target, options = describe("crawl", ["http://127.0.0.1:9/"], values={"output": "nightly.json"})
    job = jobs.reuse_or_create(db, target, options)
    schedules.put(db, job, parse_schedule("@daily", "UTC"))
    jobs.reuse_or_create(db, *describe("crawl", target.urls, values={"max_pages": 1}))
    assert jobs.get(db, job.id).options == options


@pytest.mark.parametrize("words", [["shop"], ["--all"], ["--max-pages", "1"]])
def test_due_takes_nothing_else(cli, words):
    assert "saved options" in cli("run", "--due", *words, code=2).stderr


def test_the_cache_keeps_kinds_of_content_apart_and_can_be_turned_off(cli, site):
    site.pages["/"] = html("<h1>Before</h1>")
    assert "# Before" in cli("crawl", site.url()).stdout
    text = cli("crawl", site.url(), "--content", "text").stdout
    assert "Before" in text
    assert "# Before" not in text
    site.pages["/"] = html("<h1>After</h1>")
    assert cli("crawl", site.url(), "--content", "text").stdout == text
    assert "After" in cli("crawl", site.url(), "--content", "text", "--fresh").stdout


def test_a_page_with_no_rows_fails_the_tick_and_keeps_yesterdays_rows(cli, db, site):
    site.pages = catalogue()
    cli("scrape", site.url(), GOAL, "--name", "shop", "-o", "shop.csv")
    cli("schedule", "shop", "@yearly")
    yesterday = cli.rows("shop.csv")
    site.pages["/"] = html("<h1>Kitchen</h1><p>We are rearranging the shelves.</p>")
    make_due(db)
    assert ".product" in cli("run", "--due", code=4).stderr
    assert cli.rows("shop.csv") == yesterday
    assert db.value("SELECT count(*) FROM job_shop") == len(yesterday) == 12
