"""The numbered versions of a scrape job's mapper config."""

from itertools import dropwhile
from typing import TYPE_CHECKING, Literal

from msgspec import Struct, json, structs

from gluecrawl.errors import UsageError
from gluecrawl.jobs.job import Job
from gluecrawl.store import jobs
from gluecrawl.store.database import Database, now

if TYPE_CHECKING:
    from gluecrawl.extract.config import Config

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
            jobs.update(db, job, accepted_causes={}, accepted_doubts=[])
        jobs.set_status(db, job, "ready")
    return version


def restore(db: Database, job: Job, version: int) -> None:
    """Put an earlier version in use again. If it has had a good run, its doubts were accepted, and still are."""
    from gluecrawl.extract.config import load_config
    from gluecrawl.mapper.goal.conditions import goal_filter

    with db.transaction():
        stored = get(db, job, version)
        earlier = load_config(stored.config)
        options = structs.replace(job.options, key=_key_in(earlier, in_use(db, job), job.options.key))
        jobs.update(db, job, options=options, goal_filter=goal_filter(job.target.goal or "", earlier))
        if db.value("SELECT 1 FROM runs WHERE job_id = ? AND config_version = ? AND verdict = 'ok'", job.id, version):
            jobs.accept_doubts(db, job, _doubts(stored))
        save(db, job, stored.config, "restored", [f"Went back to version {version}."])


def _key_in(earlier: "Config", held: "Config", key: tuple[str, ...]) -> tuple[str, ...]:
    """A diff's key follows a column that was renamed since, and ends with one that was added."""
    names = {column.selector: column.name for column in earlier.output_columns}
    known = {column.name: names.get(column.selector) for column in held.output_columns}
    known |= {column.name: column.name for column in earlier.output_columns}
    followed = tuple(filter(None, (known.get(name, name) for name in key)))
    return followed if len(followed) == len(key) else ()


def in_use(db: Database, job: Job) -> "Config":
    """With only the doubts that are still open."""
    from gluecrawl.extract.config import load_config

    return load_config(get(db, job).config).without_doubts(job.accepted_doubts)


def lineage(db: Database, job: Job) -> list[ConfigVersion]:
    """The versions that led to the one in use, from the mapping that began them. Going back skips those between."""
    stored, line = versions(db, job), list[ConfigVersion]()
    while stored:
        latest = stored.pop(0)
        if latest.reason == "restored":
            stored = list(dropwhile(lambda earlier: earlier.config != latest.config, stored))  # noqa: B023
            continue
        line.append(latest)
        if latest.reason == "mapped":
            break
    return line[::-1]


def open_doubts(db: Database, job: Job) -> list[str]:
    """Those of the config in use that nobody has answered or accepted."""
    doubts = _doubts(get(db, job)) if job.config_version else []
    return [doubt for doubt in doubts if doubt not in job.accepted_doubts]


def _doubts(stored: ConfigVersion) -> list[str]:
    return list(json.decode(stored.config).get("doubts", ()))
