"""The commands that list, delete and run several jobs, with the slips that people make."""

import os
import pty
import subprocess
from contextlib import closing

import pytest

from gluecrawl.store import jobs, lifecycle, runs
from tests.support.commands import BIN
from tests.support.listings import catalogue
from tests.support.site import html
from tests.support.stored import ago, db_fixture, make_job, store_run  # noqa: F401

HUGE = "9" * 30


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["runs", "--limit", HUGE], "whole number"),
        (["show", "shop", "--version", HUGE], "whole number"),
        (["remap", "shop", "--to", HUGE], "whole number"),
        (["remap", "shop", "--to", "1", "--example", "name=Mug"], "Give it alone"),
        (["export", "shop", "--run", ""], "no run"),  # as from a shell variable that is not set
        (["diff", "shop", "--old", ""], "no run"),
    ],
)
def test_slips_are_refused(cli, db, words, message):
    store_run(db, make_job(db), [{"name": "Mug"}])
    done = cli(*words, code=2)
    assert message in done.stderr and not done.stdout


def test_a_limit_of_zero_lists_all_runs(cli, db):
    store_run(db, make_job(db), [{"name": "Mug"}])
    assert len(cli.json("runs", "--limit", 0, "--json")) == 1


def test_export_says_that_a_run_stopped_at_its_page_limit(cli, db):
    runs.update(db, store_run(db, make_job(db), [{"name": "Mug"}]), stop_reason=runs.PAGE_LIMIT)
    assert "page limit" in cli("export", "shop").stderr


def test_running_all_of_no_jobs_is_no_success(cli):
    assert "no jobs in" in cli("run", "--all", code=1).stderr


def test_several_jobs_share_urls_from_stdin_and_each_error_names_its_job(cli, db, site):
    site.pages["*"] = html("<p>Hello</p>")
    make_job(db)
    for name in ("one", "two"):
        cli("crawl", site.url(f"/{name}"), "--name", name)
    said = cli("run", "--all", "--from", "-", "--main-only", input=site.url("/other"), code=2).stderr
    assert site.requested.count("/other") == 2
    assert "shop: The option main_only" in said


def test_delete_takes_job_files_and_goes_on_past_a_running_job(cli, db):
    (cli.folder / "filed.toml").write_text('url = "shop.test"\ngoal = "names"')
    cli("show", "filed.toml")
    with closing(lifecycle.take_lease(db, make_job(db, "busy"))):
        assert "is running" in cli("delete", "busy", "filed.toml", "filed", code=1).stderr
    assert [job.name for job in jobs.list_jobs(db)] == ["busy"]


def test_ctrl_d_at_the_question_deletes_nothing(db):
    make_job(db)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"\x04")
    done = subprocess.run([BIN / "gluecrawl", "delete", "shop"], stdin=terminal, capture_output=True, timeout=60)
    os.close(keyboard), os.close(terminal)
    assert done.returncode == 0 and jobs.find(db, "shop")


def test_remap_by_name_follows_the_job_file(cli, site):
    site.pages = catalogue(pages=1)
    file = cli.folder / "shop.toml"
    file.write_text(f'url = "{site.url()}"\ncolumns = "name"')
    cli("show", file)
    file.write_text(f'url = "{site.url()}"\ncolumns = "name, price"')
    assert "2 columns" in cli("remap", "shop").stderr


def test_the_crontab_line_works_in_the_bare_environment_of_cron(cli, db, site, tmp_path):
    site.pages["/"] = html("<p>Hello</p>")
    cli("crawl", site.url(), "--name", "page")
    line = cli("schedule", "page", "@yearly").stderr.splitlines()[-1]
    db.execute("UPDATE schedules SET next_run_at = ?", [ago(seconds=1)])
    subprocess.run(["/bin/sh", "-c", line.removeprefix("* * * * * ")], env={"HOME": str(tmp_path)}, check=True)
    assert [run.verdict for run in runs.list_runs(db)] == ["ok", "ok"]


def test_a_worker_without_the_extra_says_how_to_install_it(cli, site):
    (cli.folder / "sitecustomize.py").write_text("import sys\nsys.modules['redis'] = None")
    address = f"127.0.0.1:{site.server_port}"
    assert "'redis' extra" in cli("worker", "--redis", address, env={"PYTHONPATH": str(cli.folder)}, code=1).stderr
