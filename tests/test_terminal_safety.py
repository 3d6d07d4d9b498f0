"""What a page, or another program, could do to somebody at a command line."""

from contextlib import closing

import pytest

import gluecrawl
from gluecrawl.store import database, locks
from tests.support.listings import listing
from tests.support.stored import make_job

CODES = ("\x1b]0;title\x07", "\x9d0;title\x9c")


def test_a_pages_escape_codes_reach_a_pipe_but_no_terminal(cli, site):
    site.pages["/"] = listing(range(6)).replace("Kettle", "Kettle" + "".join(CODES))
    for words in (
        ("scrape", site.url(), "--columns", "name,price", "--name", "shop", "-o", "-"),
        ("run", "shop", "-o", "/dev/stdout", "--format", "csv"),
        ("export", "shop"),
        ("export", "shop", "--format", "json"),
        ("show", "shop"),
        ("show", "shop", "--config"),
        ("show", "shop", "--json"),
    ):
        code, shown = cli.at_terminal(*words)
        assert code == 0 and "Kettle" in shown and not any(each in shown for each in CODES), words
    assert all(each in cli("export", "shop").stdout for each in CODES)


def test_a_foreign_lock_is_reported_soon_and_our_own_is_waited_for(monkeypatch, site):
    monkeypatch.setattr(database, "FIRST_BUSY_SECONDS", 0.05)
    with closing(database.connect()) as other, other.transaction():
        with pytest.raises(gluecrawl.GluecrawlError, match="locked by another program"):
            gluecrawl.crawl(site.url())
        asked = []

        def is_at_work(_):
            asked.append(True)
            return len(asked) < 3 or other.commit() or True

        monkeypatch.setattr(locks, "is_any_held", is_at_work)
        with closing(database.connect()) as db:
            assert make_job(db) and len(asked) == 3


@pytest.mark.parametrize("start", [0, 8192])
def test_a_damaged_database_says_so(cli, start):
    with closing(database.connect()) as db:
        name, path = make_job(db).name, db.path
    whole = path.read_bytes()
    path.write_bytes(whole[:start] + b"\xff" * (len(whole) - start))
    assert "is damaged" in cli("run", name, code=1).stderr
    with pytest.raises(gluecrawl.GluecrawlError, match="is damaged"):
        gluecrawl.run(name)
