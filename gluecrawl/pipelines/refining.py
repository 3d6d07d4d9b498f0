"""What a job's own options make of a run's items, once the run is judged and the user's pipelines have had them."""

from collections import Counter
from collections.abc import Iterator, Sequence

import msgspec

from gluecrawl.columns import ColumnType
from gluecrawl.exports.data import json_text, named_columns
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import Options
from gluecrawl.store import items
from gluecrawl.store.database import Database
from gluecrawl.store.runs import CHUNK_COLUMNS, Run
from gluecrawl.wording import counted


def check_columns(options: Options, columns: Sequence[tuple[str, ColumnType]]) -> None:
    """Refuse at the first page what would be refused after the last."""
    # Those two add columns later, which a table may have as its key.
    if options.only_new or not (options.with_source or options.download):
        named_columns(options.key, [name for name, _ in columns])
    if options.where:
        from gluecrawl.jobs.where import Where

        Where(options.where, columns)


def refine(db: Database, job: Job, run: Run) -> list[str]:
    """Returns what to tell the user."""
    if run.options.chunk:
        _chunk(db, run, run.options.chunk)
    filters = (("The goal's filter", job.goal_filter), ("The filter", run.options.where))
    return [_filter(db, run, expression, name) for name, expression in filters if expression]


def mark_new(db: Database, job: Job, run: Run) -> list[str]:
    """The last step, once the rows have all their columns."""
    if not run.options.only_new:
        return []
    from gluecrawl.store import seen

    return [seen.mark_new(db, job, run)]


def _chunk(db: Database, run: Run, limit: int) -> None:
    from gluecrawl.pages.chunks import chunks_of

    added = [column for column in run.columns if column[0] not in dict(CHUNK_COLUMNS)]  # by pipelines

    def chunks(text: str) -> Iterator[str]:
        page = msgspec.json.decode(text)
        for chunk in chunks_of(page["url"], page.get("markdown") or "", limit):
            yield json_text(msgspec.structs.asdict(chunk) | {name: page[name] for name, _ in added})

    items.transform(db, run, chunks, [*CHUNK_COLUMNS, *added])


def _filter(db: Database, run: Run, expression: str, name: str) -> str:
    from gluecrawl.jobs.where import Where

    where, total, answers = Where(expression, run.columns), run.item_count, Counter[bool | None]()

    def kept(row: str) -> list[str]:
        answers[answer := where.holds(msgspec.json.decode(row))] += 1
        return [row] if answer else []

    items.transform(db, run, kept, run.columns)
    empty = f" An empty cell left out {counted(answers[None], 'row')}." if answers[None] else ""
    return f"{name} kept {run.item_count:,} of {counted(total, 'row')}: {expression}.{empty}"
