"""--notify, through Apprise to a web server on loopback."""

import json

import pytest

from gluecrawl.errors import UsageError
from gluecrawl.jobs.job import describe
from gluecrawl.jobs.spec import Result
from gluecrawl.pipelines.notices import notify
from gluecrawl.store import runs
from tests.support.listings import GOAL, catalogue
from tests.support.site import Reply
from tests.support.stored import db_fixture, make_job, store_run  # noqa: F401


@pytest.fixture
def inbox(make_site):
    site = make_site({"*": "ok"})
    site.address = f"json://127.0.0.1:{site.server_port}/hunter2"

    def take():
        taken, site.seen[:] = [json.loads(seen.body) for seen in site.seen], []
        return taken

    site.take = take
    return site


def run_and_notify(db, job, rows):
    result = Result(exit_code=0, run_id=store_run(db, job, rows).id)
    notify(db, job, job.options, result)
    return result


def test_only_changes_are_told_with_their_old_values(db, inbox):
    job = make_job(db, notify=inbox.address)
    mug, bowl = {"name": "Mug", "price": 12, "link": "http://a.example/1"}, {"name": "Bowl", "price": 5, "link": None}
    for _ in range(2):
        run_and_notify(db, job, [mug, bowl])
    assert inbox.take() == []
    run_and_notify(db, job, [mug | {"price": 14}, bowl | {"name": "<!channel>\n@everyone Jug"}])
    (notice,) = inbox.take()
    assert notice["title"] == "shop: 1 added, 1 removed, 1 changed"
    assert notice["message"].splitlines()[:3] == [
        "Added: <\u200b!channel> @\u200beveryone Jug | price 5",
        "Changed: Mug | price 12 → 14 | http://a.example/1",
        "Removed: Bowl | price 5",
    ]


def test_a_notice_stays_short_and_shows_where_a_long_text_changed(db, inbox):
    job = make_job(db, notify=inbox.address)
    for ending in ("old", "new"):
        run_and_notify(db, job, [{"name": f"Post {n}", "text": "word " * 500 + ending} for n in range(300)])
    (notice,) = inbox.take()
    assert len(notice["message"]) < 1500 and "And 290 more" in notice["message"]
    assert "word old → …word" in notice["message"]


def test_the_changes_of_a_lost_notice_come_with_the_next(db, inbox):
    job = make_job(db, notify=inbox.address)
    run_and_notify(db, job, [{"name": "Mug", "price": 12}])
    inbox.pages["*"] = Reply("down", 500)
    result = run_and_notify(db, job, [{"name": "Mug", "price": 9}])
    assert result.exit_code == 1 and "could not be sent" in result.notes[0] and "hunter2" not in result.notes[0]
    assert runs.get(db, result.run_id).verdict == "ok" and inbox.take()
    inbox.pages["*"] = "ok"
    for _ in range(2):
        run_and_notify(db, job, [{"name": "Mug", "price": 9}])
    assert ["price 12 → 9" in notice["message"] for notice in inbox.take()] == [True]


@pytest.mark.parametrize("values", [{"notify": "json://127.0.0.1/"}, {"output": "s3://bucket/a.csv"}])
def test_a_caller_of_the_api_sets_no_notice_or_destination(values):
    with pytest.raises(UsageError, match="Only the local user"):
        describe("scrape", ["http://127.0.0.1:9/"], "names", values=values, origin="api")


def test_a_price_alert_a_heal_and_bad_runs(cli, make_site, inbox):
    site = make_site(catalogue(pages=1, per_page=8))
    words = ("scrape", site.url(), GOAL, "--name", "shop", "--where", "price < 20", "--notify")
    refused = cli(*words, "nothing://hunter2", code=2).stderr
    assert "Apprise cannot use" in refused and not site.seen
    said = refused + cli(*words, inbox.address).stderr
    assert inbox.take() == []

    site.pages["/"] = site.pages["/"].replace("£42.50", "£12.50")
    said += cli("run", "shop", env={"GLUECRAWL_LOG_LEVEL": "DEBUG"}).stderr
    (notice,) = inbox.take()
    assert f"Now matches: Toaster model 1 | price 42.5 → 12.5 | {site.url('/item/1')}" in notice["message"]

    site.pages["/"] = site.pages["/"].replace('class="price"', 'class="amount"').replace("span", "em")
    cli.scrapy("-a", "job=shop")
    assert [notice["title"] for notice in inbox.take()] == ["shop: healed"]

    site.pages["/"] = Reply("down", 500)
    cli("run", "shop", "--retries", "0", code=1)
    cli("run", "shop", "-o", "missing/out.csv", code=2)
    down, unwritable = inbox.take()
    assert (down["title"], down["type"]) == ("shop: failed", "failure") and "500" in down["message"]
    assert "does not exist" in unwritable["message"]
    assert "hunter2" not in said + cli("show", "shop").stdout + cli("runs", "--json").stdout
