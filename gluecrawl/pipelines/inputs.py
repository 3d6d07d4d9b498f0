"""Copies the columns of each input line onto the rows that its URL gave."""

from collections.abc import Iterator

import msgspec

from gluecrawl.columns import ColumnType
from gluecrawl.crawling.session import Session
from gluecrawl.jobs.inputs import Line, input_names, start_lines
from gluecrawl.store import items, jobs
from gluecrawl.store.database import id_range
from gluecrawl.store.runs import Run
from gluecrawl.wording import counted

NAMED = 3


def copy_inputs(session: Session, run: Run) -> list[str]:
    """Returns notes for the user."""
    db, lines = session.db, session.options.inputs
    starts = start_lines(jobs.get(db, session.job.id).target.urls, lines)
    names = input_columns(lines, run.columns)
    start_of = _start_of_each_listing(session, run)
    unanswered = dict.fromkeys(starts)

    def rows() -> Iterator[tuple[int, int, int, str]]:
        for data, visit, page, position in items.located(db, run):
            url = start_of.get(visit, "")
            unanswered.pop(url, None)
            for line in starts.get(url, [{}]):
                cells = {column: line.get(name) or None for name, column in names.items()}
                yield visit, page, position, msgspec.json.encode(cells | msgspec.json.decode(data)).decode()

    added: list[tuple[str, ColumnType]] = [(column, "text") for column in names.values()]
    items.rewrite(db, run, rows(), [*added, *run.columns])
    empty = [", ".join(line.values()) for url in unanswered for line in starts[url]]
    named = "; ".join(empty[:NAMED]) + ("; and others" if len(empty) > NAMED else "")
    return [f"{counted(len(empty), 'input')} gave no rows: {named}."] if empty else []


def input_columns(lines: tuple[Line, ...], scraped: list[tuple[str, ColumnType]]) -> dict[str, str]:
    """The column for each of the inputs' names. One that the site's rows have too gets a prefix."""
    names, own = input_names(lines), {name.casefold() for name, _ in scraped}
    taken, columns = own | set(map(str.casefold, names)), {}
    for name in names:
        column = name
        if name.casefold() in own:
            while column.casefold() in taken:
                column = f"input_{column}"
        columns[name] = column
    return columns


def _start_of_each_listing(session: Session, run: Run) -> dict[int, str]:
    sql = "SELECT id, parent, json_extract(task, '$.url') FROM visits WHERE id BETWEEN ? AND ? AND role = 'listing'"
    start_of: dict[int, str] = {}
    for visit, parent, url in session.db.execute(f"{sql} ORDER BY id", id_range(run.number)):
        start_of[visit] = start_of.get(parent, url)
    return start_of
