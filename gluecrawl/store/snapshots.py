"""The saved copy of a job's pages. A job has one, which goes when the job does."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from gluecrawl.jobs.job import Job
from gluecrawl.store.database import Database, now

if TYPE_CHECKING:
    from gluecrawl.pages.page import Page

# A page's role is listing, detail or data (the JSON that stands for the listing), and from the second on its number.
Role = str
DRAFT = "draft"  # no page: as much of a config as could be found, for a job that has none

# A copy from before a mapping, a heal or a stale run may show a site that is no more.
CURRENT = (
    "job_id = ?1 AND NOT EXISTS (SELECT 1 FROM configs WHERE job_id = ?1 AND reason != 'corrected' "
    "AND configs.created_at > snapshots.created_at) "
    "AND NOT EXISTS (SELECT 1 FROM runs WHERE job_id = ?1 AND verdict = 'stale' AND finished_at > snapshots.created_at)"
)


class File(NamedTuple):
    name: str
    content_type: str
    body: bytes


def save(db: Database, job: Job, pages: Mapping[Role, "Page"], files: Iterable[File], draft: str | None = None) -> None:
    with db.transaction():
        forget(db, job)
        time = now()
        if draft:
            db.insert("snapshots", job_id=job.id, role=DRAFT, url="", asked="", text=draft, created_at=time)
        for role, page in pages.items():
            db.insert(
                "snapshots",
                job_id=job.id,
                role=role,
                url=page.url,
                asked=page.request.url,
                text=page.html,
                rendered=page.rendered,
                created_at=time,
            )
        for file in files:
            db.insert("snapshot_files", job_id=job.id, **file._asdict())


def forget(db: Database, job: Job) -> None:
    for table in ("snapshots", "snapshot_files"):
        db.execute(f"DELETE FROM {table} WHERE job_id = ?", [job.id])


def draft(db: Database, job: Job) -> str | None:
    text: str | None = db.value(f"SELECT text FROM snapshots WHERE {CURRENT} AND role = ?2", job.id, DRAFT)
    return text


def times(db: Database, job: Job) -> dict[Role, str]:
    """Which pages were saved, and when."""
    return dict(
        db.execute(
            f"SELECT role, created_at FROM snapshots WHERE {CURRENT} AND role != ?2 ORDER BY role", (job.id, DRAFT)
        )
    )


def page(db: Database, job: Job, role: Role) -> "Page | None":
    from gluecrawl.pages.fetch import Fetch
    from gluecrawl.pages.page import Page  # most commands need no HTML parser

    sql = f"SELECT url, text, asked, rendered FROM snapshots WHERE {CURRENT} AND role = ?2 AND role != ?3"
    row = db.execute(sql, (job.id, role, DRAFT)).fetchone()
    return Page(row[0], row[1], request=Fetch(row[2]), rendered=bool(row[3])) if row else None


def file_names(db: Database, job: Job) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM snapshot_files WHERE job_id = ?", [job.id])}


def file(db: Database, job: Job, name: str) -> File | None:
    sql = "SELECT name, content_type, body FROM snapshot_files WHERE job_id = ? AND name = ?"
    row = db.execute(sql, (job.id, name)).fetchone()
    return File(*row) if row else None
