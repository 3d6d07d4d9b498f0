"""What the terminal shows. Data goes to stdout; progress and messages go to stderr."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TextIO

import msgspec

from gluecrawl.exports.files import write_stream
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import shown
from gluecrawl.store import items
from gluecrawl.store.database import Database
from gluecrawl.store.runs import Run
from gluecrawl.wording import counted, printable

if TYPE_CHECKING:
    from gluecrawl.crawling.session import Session
    from gluecrawl.runner import Watcher

FIRST_ROWS = 10
WIDEST_CELL = 80


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


def print_bytes(chunks: Iterable[bytes]) -> None:
    write_stream(sys.stdout.buffer, chunks)


def print_json(value: Any) -> None:
    print_bytes([msgspec.json.format(msgspec.json.encode(value)), b"\n"])


def job_as_json(job: Job) -> dict[str, Any]:
    fields = msgspec.to_builtins(job)
    return {**fields.pop("target"), **fields, "options": shown(job.options)}


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[Any]], file: TextIO | None = None, wrap: bool = True
) -> None:
    """Without `wrap`, cells that do not fit the terminal are cut. Into a pipe they are always whole."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    file = file or sys.stdout
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        table.add_column(Text(printable(header)), overflow="fold" if wrap else "ellipsis")
    for row in rows:
        table.add_row(*(Text(printable(_text(cell)), no_wrap=not wrap) for cell in row))
    Console(file=file, width=None if file.isatty() else 10_000, highlight=False).print(table)


def _text(cell: Any) -> str:
    return "" if cell is None else ", ".join(map(str, cell)) if isinstance(cell, list) else str(cell)


def short_time(time: str | None) -> str:
    return time[:16].replace("T", " ") if time else ""


@contextmanager
def progress_bar(wanted: bool) -> Iterator["Watcher | None"]:
    if not (wanted and sys.stderr.isatty()):
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Starting", total=None)

        def watch(session: "Session") -> None:
            text, done, total = str(session.phase), 0, None
            if session.phase == "Reading" and session.plan:
                run = session.plan.run
                done, total = run.page_count + run.detail_count, session.plan.expected_pages()
                text = counted(done, "page") + (f", {counted(run.item_count, 'row')}" * (session.job.kind == "scrape"))
            bar.update(task, description=text, completed=done, total=total, refresh=True)

        yield watch


def print_rows(db: Database, run: Run, file: TextIO) -> None:
    rows = [msgspec.json.decode(text).values() for text in items.texts(db, run, limit=FIRST_ROWS, as_output=True)]
    cells = [[_shortened(cell) for cell in row] for row in rows]
    print_table([name for name, _ in run.columns], cells, file, wrap=False)


def _shortened(cell: object) -> object:
    return cell[: WIDEST_CELL - 1] + "…" if isinstance(cell, str) and len(cell) > WIDEST_CELL else cell
