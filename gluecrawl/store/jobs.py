"""Jobs: finding, making and changing them."""

import hashlib
import re
import uuid
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from gluecrawl.environment import typed_path
from gluecrawl.errors import GluecrawlError, UnknownError, UsageError
from gluecrawl.jobs.job import Job, Origin, Status, Target, check_name
from gluecrawl.jobs.options import Options
from gluecrawl.pages.urls import hostname_of
from gluecrawl.store import events, locks, runs, snapshots, views
from gluecrawl.store.database import Database, now


def list_jobs(db: Database, limit: int = -1, offset: int = 0) -> list[Job]:
    """Newest first."""
    return db.records(Job, "jobs", "ORDER BY rowid DESC LIMIT ? OFFSET ?", limit, offset)


def find(db: Database, name_or_id: str) -> Job | None:
    found = db.records(Job, "jobs", "WHERE id = ?1 OR name = ?1 ORDER BY id = ?1 DESC", name_or_id)
    return found[0] if found else None


def get(db: Database, name_or_id: str) -> Job:
    if job := find(db, name_or_id):
        return job
    raise UnknownError(f"There is no job named {name_or_id!r} in {db.path}. `gluecrawl jobs` lists them.")


def resolve(db: Database, reference: str) -> Job:
    """The job that the local user means by a name, an id or the path of a job file."""
    if reference.lower().endswith(".toml"):
        return _from_file(db, typed_path(reference))
    if not find(db, reference) and ("/" in reference or reference.lower().endswith((".yaml", ".yml", ".json"))):
        raise UnknownError(f"There is no job named {reference!r}, and the name of a job file ends in .toml.")
    return get(db, reference)


def create(db: Database, target: Target, options: Options, name: str | None = None, origin: Origin = "local") -> Job:
    with db.transaction():
        if name and find(db, check_name(name)):
            raise UsageError(
                f"The name {name!r} belongs to a different job (other URLs, goal or columns). "
                f"Choose another name, or delete that job first."
            )
        id, time = str(uuid.uuid4()), now()
        db.insert(
            "jobs",
            id=id,
            name=name or _free_name(db, target),
            named=bool(name),
            origin=origin,
            identity=_identity(target, origin),
            target=target,
            options=options,
            created_at=time,
            updated_at=time,
        )
        return get(db, id)


def reuse_or_create(
    db: Database,
    target: Target,
    options: Options,
    name: str | None = None,
    origin: Origin = "local",
    trial: bool = False,
) -> Job:
    """The job with this target. It takes on the options, unless that would change a named job by the way."""
    options = msgspec.structs.replace(options, fresh=False)
    with db.transaction():
        same = db.records(Job, "jobs", "WHERE identity = ? ORDER BY named, rowid", _identity(target, origin))
        if name:
            owner = find(db, name)
            same = [job for job in same if (job.id == owner.id if owner else not job.named)]
        if not same:
            return create(db, target, options, name, origin)
        job = same[0]
        if name and not job.named:
            rename(db, job, name)
        if (name or not job.named) and not trial and options != job.options:
            update(db, job, options=options)
        return job


def _from_file(db: Database, path: Path) -> Job:
    from gluecrawl.jobs.files import read_job_file

    name, target, options = read_job_file(path)
    file = str(path.resolve())
    with db.transaction():
        job = find(db, name)
        if job and job.file == file and job.target != target:
            if locks.is_held(db.path, job.id):
                raise runs.already_running(job)
            retarget(db, job, target)
        job = reuse_or_create(db, target, options, name)
        if job.file != file:
            update(db, job, file=file)
        return job


def update(db: Database, job: Job, **changes: Any) -> None:
    """Change the job, both in the database and in place."""
    changes["updated_at"] = now()
    db.update("jobs", job.id, **changes)
    for name, value in changes.items():
        setattr(job, name, value)


def rename(db: Database, job: Job, name: str) -> None:
    with db.transaction():
        if (owner := find(db, check_name(name))) and owner.id != job.id:
            raise UsageError(f"The name {name!r} belongs to a different job. Choose another.")
        views.drop(db, job.name)
        update(db, job, name=name, named=True)
        views.refresh(db, job)


def retarget(db: Database, job: Job, target: Target) -> None:
    """Its next run maps it afresh."""
    db.update("jobs", job.id, identity=_identity(target, job.origin))
    snapshots.forget(db, job)
    update(db, job, target=target, config_version=None, hints=[], filters=None, status="in_progress", error=None)


def accept_causes(db: Database, job: Job, run: runs.Run) -> None:
    """What made this run partial raises no alarm again, unless it gets much worse."""
    with db.transaction():
        known = get(db, job.id).accepted_causes
        sizes = {key: max(size, known.get(key, 0)) for key, size in run.causes.items()}
        update(db, job, accepted_causes=known | sizes)


def accept_doubts(db: Database, job: Job, doubts: list[str]) -> None:
    with db.transaction():
        update(db, job, accepted_doubts=list(dict.fromkeys([*get(db, job.id).accepted_doubts, *doubts])))


def set_status(db: Database, job: Job, status: Status, error: str | None = None) -> None:
    with db.transaction():
        if status != job.status:
            event = "job.ready" if status == "ready" else "job.failed"
            events.emit(db, event, job_id=job.id, job_status=status, error=error)
        update(db, job, status=status, error=error)


def delete(db: Database, job: Job, wait: float = 0.5) -> None:
    lease = locks.acquire(db.path, job.id, wait)
    if lease is None:
        raise GluecrawlError(f"The job {job.name} is running. Stop it or let it end, then delete it.")
    with closing(lease), db.transaction():
        for run in runs.list_runs(db, job):
            runs.delete(db, run)
        views.drop(db, job.name)
        db.execute("DELETE FROM jobs WHERE id = ?", [job.id])
    locks.remove(db.path, job.id)


def _identity(target: Target, origin: Origin) -> str:
    return hashlib.sha256(msgspec.json.encode([origin, target])).hexdigest()


def _free_name(db: Database, target: Target) -> str:
    host = hostname_of(target.urls[0]).removeprefix("www.")
    stem = re.sub(r"\W+", "-", host).strip("-")[:60] or "job"
    taken = {name.lower() for (name,) in db.execute("SELECT name FROM jobs WHERE name LIKE ?", [f"{stem}%"])}
    return next(name for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}") not in taken)
