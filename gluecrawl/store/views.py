"""A SQL view for each job: its latest good run, with plain columns."""

from gluecrawl.jobs.job import Job
from gluecrawl.store import runs
from gluecrawl.store.database import Database, id_range

PAGE_COLUMNS = {
    "url": "url",
    "depth": "depth",
    "status": "status",
    "content_type": "contentType",
    "title": "metadata.title",
    "description": "metadata.description",
    "language": "metadata.language",
    "markdown": "markdown",
    "text": "text",
    "links": "links",
    "error": "error",
}


def view_name(job_name: str) -> str:
    """The prefix keeps a job named `runs` or `jobs` clear of the tables."""
    return f"job_{job_name}"


def refresh(db: Database, job: Job) -> None:
    drop(db, job.name)
    for run in runs.good_runs(db, job):
        if job.kind == "crawl" and not run.has_chunks:
            cells = {name: f"json_extract(data, '$.{path}')" for name, path in PAGE_COLUMNS.items()}
        else:
            cells = {name: _cell(name) for name, _ in run.columns}
        columns = ", ".join(f"{cell} AS {_identifier(name)}" for name, cell in cells.items())
        first, last = id_range(run.number)
        db.execute(
            f"CREATE VIEW {_identifier(view_name(job.name))} AS "
            f"SELECT {columns} FROM items WHERE items.id BETWEEN {first} AND {last} ORDER BY items.id"
        )


def drop(db: Database, job_name: str) -> None:
    db.execute(f"DROP VIEW IF EXISTS {_identifier(view_name(job_name))}")


def _cell(name: str) -> str:
    # A JSON path cannot hold a quote or a backslash, so such a column is looked up by its key.
    if '"' in name or "\\" in name:
        return f"(SELECT value FROM json_each(data) WHERE key = {_literal(name)})"
    return "json_extract(data, " + _literal(f'$."{name}"') + ")"


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
