"""Runs that are killed, interrupted, out of disk or in one another's way lose and double nothing."""

import json
import resource
import signal
from contextlib import closing

import pytest

from gluecrawl.store import jobs, lifecycle, runs
from gluecrawl.store.database import connect
from tests.support.commands import wait_until
from tests.support.gate import Gate
from tests.support.listings import catalogue, name_of
from tests.support.site import html
from tests.support.stored import ago, db_fixture, make_job  # noqa: F401

PAGES, PER_PAGE = 12, 5
NUMBERS = range(1, PAGES * PER_PAGE + 1)
COMMANDS = {
    "scrape": ["--columns", "name,sku"],
    "crawl": ["--max-depth", 20, "--content", "text"],
}


@pytest.fixture(params=COMMANDS)
def kind(request):
    return request.param


def first_run(kind, site):
    site.pages = catalogue(PAGES, PER_PAGE)
    return [kind, site.url(), *COMMANDS[kind], "--name", "job", "-o", "out.jsonl"]


def assert_whole(cli, site, kind):
    rows = cli.rows("out.jsonl")
    if kind == "scrape":
        assert rows == [{"name": name_of(number), "sku": f"K-{number:05}"} for number in NUMBERS]
    else:
        assert sorted(row["url"] for row in rows) == sorted(site.url(path) for path in site.pages if path != "/?page=1")


def stop_midway(cli, db, site, command, how=signal.SIGKILL):
    gate = Gate(site, "/?page=9")
    process = cli.start(*command)
    gate.wait()
    wait_until(lambda: runs.list_runs(db)[0].item_count >= 20)
    assert runs.list_runs(db)[0].state == "running"
    process.send_signal(how)
    _, said = process.communicate(timeout=60)
    gate.open()
    site.seen.clear()
    return process.returncode, said


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_a_stopped_run_resumes(cli, db, site, tmp_path, kind, how):
    code, said = stop_midway(cli, db, site, first_run(kind, site), how)
    if how == signal.SIGINT:
        assert (code, said.splitlines()[-1]) == (130, "Interrupted. Run the job again to resume.")
    assert [run.state for run in runs.list_runs(db)] == ["interrupted"]
    assert not (tmp_path / "out.jsonl").exists()
    assert "Resumed" in cli("run", "job").stderr
    assert_whole(cli, site, kind)
    assert "/?page=2" not in site.requested
    assert [run.verdict for run in runs.list_runs(db)] == ["ok"]


def test_a_run_too_old_to_be_one_snapshot_starts_afresh(cli, db, site):
    stop_midway(cli, db, site, first_run("scrape", site))
    db.execute("UPDATE runs SET started_at = ?", [ago(seconds=lifecycle.RESUME_SECONDS + 1)])
    assert "Resumed" not in cli("run", "job").stderr
    assert "/?page=2" in site.requested
    assert_whole(cli, site, "scrape")
    assert [run.verdict for run in runs.list_runs(db)] == ["ok", "failed"]


def test_a_full_disk(cli, site, tmp_path, kind):
    """The limit on the size of a file stands in for the disk. It is lowered in the middle of the run."""
    command = first_run(kind, site)
    gate = Gate(site, "/?page=9")
    process = cli.start(*command)
    gate.wait()
    size = (tmp_path / "gluecrawl.db-wal").stat().st_size
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, size))
    gate.open()
    _, said = process.communicate(timeout=60)
    assert process.returncode == 1
    assert "free space" in said
    assert "Traceback" not in said
    assert not (tmp_path / "out.jsonl").exists()
    assert "Resumed" in cli("run", "job").stderr
    assert_whole(cli, site, kind)


def test_a_dead_run_is_not_running_while_another_process_has_its_job(db):
    job = make_job(db)
    with closing(lifecycle.take_lease(db, job)):
        run = lifecycle.begin(db, job, job.options)
    with closing(lifecycle.take_lease(db, job)):  # as a remap does
        assert runs.get(db, run.id).state == "interrupted"
        assert lifecycle.begin(db, job, job.options).id == run.id
        assert runs.get(db, run.id).state == "running"


def test_a_second_run_of_a_job_is_skipped_and_says_so(cli, db, site):
    command = first_run("scrape", site)
    gate = Gate(site, "/?page=9")
    first = cli.start(*command)
    gate.wait()
    assert "already running, so this run was skipped" in cli("run", "job", code=1).stderr
    gate.open()
    assert first.wait() == 0
    assert_whole(cli, site, "scrape")
    assert len(runs.list_runs(db)) == 1


def test_twenty_jobs_share_a_new_database(cli, site):
    site.pages = {f"/{number}": html(f"<p>Page {number}</p>") for number in range(20)}
    started = [cli.start("crawl", site.url(path), "-q") for path in site.pages]
    for number, process in enumerate(started):
        printed, said = process.communicate(timeout=300)
        assert (process.returncode, said) == (0, "")
        assert f"Page {number}" in json.dumps(json.loads(printed))
    with closing(connect()) as db:
        assert len({job.name for job in jobs.list_jobs(db)}) == 20
        assert [run.verdict for run in runs.list_runs(db)] == ["ok"] * 20
