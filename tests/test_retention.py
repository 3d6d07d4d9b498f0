"""Pruning old runs, by hand and after each run."""

from contextlib import closing

from gluecrawl.jobs.options import Options
from gluecrawl.store import lifecycle, retention, runs
from tests.support.site import html
from tests.support.stored import db_fixture, make_job, store_run  # noqa: F401

ROWS = [{"name": f"{number} {'x' * 200}"} for number in range(1000)]


def kept(db):
    return sorted(run.number for run in runs.list_runs(db))


def test_prune_gives_the_space_back(cli, db):
    job = make_job(db)
    for days in range(10, 0, -1):
        store_run(db, job, ROWS, days_ago=days)
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    size = db.path.stat().st_size
    assert "Nothing was deleted" in cli("prune", code=2).stderr
    assert "would delete 7 runs" in cli("prune", "--keep", 3, "--dry-run").stderr
    cli("prune", "shop", "--keep", 3, "--keep-days", 6)
    assert kept(db) == [6, 7, 8, 9, 10]
    cli("prune", env={"GLUECRAWL_KEEP_RUNS": "1"})
    assert kept(db) == [9, 10]
    assert sum(file.stat().st_size for file in db.path.parent.glob("gluecrawl.db*") if file.is_file()) < size / 3
    assert db.value("SELECT count(*) FROM job_shop") == 1000


def test_what_is_never_pruned(cli, db):
    job = make_job(db)
    for verdict in ("ok", "ok", "partial", "ok", "stale"):
        store_run(db, job, ROWS[:1], verdict, days_ago=50)
    for path in ("/a", "/b"):
        store_run(db, job, ROWS[:1], days_ago=50, options=Options(include=(path,)))
    store_run(db, job, [], "failed", days_ago=50)
    runs.create(db, job, job.options, queued=True)
    with closing(lifecycle.take_lease(db, job)):
        lifecycle.begin(db, job, job.options)
        assert "a run is under way" in cli("prune", "--keep", 0).stderr
    assert kept(db) == [2, 4, 7, 8, 9, 10]


def test_later_runs_reuse_the_space(db):
    job, sizes = make_job(db), []
    for _ in range(20):
        store_run(db, job, ROWS)
        retention.prune(db, job, retention.Retention(3, None))
        sizes.append(db.value("PRAGMA page_count"))
    assert sizes[-1] < 1.1 * sizes[4]


def test_the_setting_is_applied_after_each_run_and_is_off_by_default(cli, db, site):
    site.pages["/"] = html("<p>Hello</p>")
    for _ in range(3):
        cli("crawl", site.url(), "--name", "page", "--fresh")
    assert kept(db) == [1, 2, 3]
    cli("run", "page", env={"GLUECRAWL_KEEP_RUNS": "2"})
    assert kept(db) == [3, 4]
