"""Several runs of a job as one table, and the dates that choose them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from gluecrawl.columns import ColumnType
from gluecrawl.errors import UsageError
from gluecrawl.exports.data import Pages, Table, as_table, decoded, json_text
from gluecrawl.jobs.job import Job
from gluecrawl.store.database import Database, timestamp
from gluecrawl.store.publishing import data_of
from gluecrawl.store.runs import Run

RUN_TIME = "_run_time"
MAX_DATE_LENGTH = 100
YEAR_FIRST = re.compile(r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)\b")
DOTTED = re.compile(r"\d\d?\. ?\d\d?\.")  # always day first
HOURS = re.compile(r"\d ?(h|hrs?|hours?)\b", re.IGNORECASE)


def table_of(db: Database, job: Job, runs: list[Run], with_source: bool, only_new: bool = False) -> Table:
    """With the columns of all the runs, and each row's run time. A column whose type has changed becomes text."""
    types: dict[str, ColumnType] = {}
    for run in reversed(runs):
        for name, kind in as_table(data_of(db, job, run, with_source)).columns:
            types[name] = kind if types.get(name, kind) == kind else "text"

    def rows() -> Iterator[str]:
        for run in runs:
            table = as_table(data_of(db, job, run, with_source, as_output=only_new))
            retyped = [name for name, kind in table.columns if kind != types[name]]
            blank, time = dict.fromkeys(types), {RUN_TIME: f"{(run.started_at or run.created_at)[:19]}Z"}
            for row in decoded(table.rows):
                texts = {name: json_text(row[name]) for name in retyped if not isinstance(row[name], str | None)}
                yield json_text(blank | row | texts | time)

    types[RUN_TIME] = "date"
    return Table(job.name, list(types.items()), rows())


def named_table(data: Table | Pages, name: str) -> Table:
    table = as_table(data)
    return Table(name, table.columns, table.rows)


def parse_since(text: str, now: datetime | None = None) -> str:
    """The timestamp for a date as a person types it. A day starts at midnight on this machine's clock."""
    typed = YEAR_FIRST.sub(lambda m: f"{m[1]}-{m[2]:0>2}-{m[3]:0>2}", " ".join(text.split()))
    with suppress(ValueError, OverflowError):
        return timestamp(datetime.fromisoformat(typed))
    orders = ["YMD"] if YEAR_FIRST.match(typed) else ["DMY"] if DOTTED.match(typed) else ["DMY", "MDY"]
    now = now or datetime.now()
    readings = sorted({found for order in orders if (found := _read(typed, order, now))})
    if len(readings) > 1:
        raise UsageError(f"{text!r} can be read day first or month first. Write the year first, as in 2027-01-31.")
    if not readings:
        raise UsageError(f'{text!r:.80} is not a date. Write one such as 2027-01-31, "31 Jan 2027" or "7 days ago".')
    return readings[0]


def _read(text: str, order: str, now: datetime) -> str | None:
    if len(text) > MAX_DATE_LENGTH or (text.isdigit() and len(text) != 4):
        return None
    import dateparser

    earliest = {"PREFER_DATES_FROM": "past", "PREFER_DAY_OF_MONTH": "first", "PREFER_MONTH_OF_YEAR": "first"}
    with suppress(ValueError, OverflowError):
        if moment := dateparser.parse(text, settings={"DATE_ORDER": order, "RELATIVE_BASE": now, **earliest}):
            if moment.time() == now.time() and not HOURS.search(text):  # "yesterday" is all of that day
                moment = moment.replace(hour=0, minute=0, second=0, microsecond=0)
            return timestamp(moment)
    return None
