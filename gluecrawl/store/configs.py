"""The numbered versions of a scrape job's mapper config."""

from typing import Literal

from msgspec import Struct

from gluecrawl.errors import UsageError
from gluecrawl.jobs.job import Job
from gluecrawl.store import jobs
from gluecrawl.store.database import Database, now

Reason = Literal["mapped", "healed", "corrected", "restored"]


class ConfigVersion(Struct):
    version: int
    config: str
    reason: Reason
    changes: list[str]
    created_at: str


def versions(db: Database, job: Job) -> list[ConfigVersion]:
    """Newest first."""
    return db.records(ConfigVersion, "configs", "WHERE job_id = ? ORDER BY version DESC", job.id)


def get(db: Database, job: Job, version: int | None = None) -> ConfigVersion:
    """That version, or the one in use."""
    wanted = job.config_version if version is None else version
    if found := db.records(ConfigVersion, "configs", "WHERE job_id = ? AND version = ?", job.id, wanted):
        return found[0]
    if job.kind == "crawl":
        raise UsageError(f"The job {job.name} is a crawl, which has no mapper config.")
    if wanted is None:
        raise UsageError(f"The job {job.name} has not been mapped yet. Run it first.")
    raise UsageError(f"The job {job.name} has no config version {wanted}. `gluecrawl show` lists its versions.")


def save(db: Database, job: Job, config: str, reason: Reason, changes: list[str] | None = None) -> int:
    """Add a version and put it in use."""
    with db.transaction():
        version: int = db.value("SELECT coalesce(max(version), 0) + 1 FROM configs WHERE job_id = ?", job.id)
        db.insert(
            "configs",
            job_id=job.id,
            version=version,
            config=config,
            reason=reason,
            changes=changes or [],
            created_at=now(),
        )
        jobs.update(db, job, config_version=version)
        if reason == "mapped":
            jobs.update(db, job, accepted_causes={})
        jobs.set_status(db, job, "ready")
    return version
