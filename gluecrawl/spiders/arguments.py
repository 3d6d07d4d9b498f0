"""Turning a spider's arguments into a run spec, and tying its job to the project."""

from contextlib import closing, suppress
from typing import Any

from msgspec import DecodeError, json
from msgspec.structs import replace
from scrapy.settings import BaseSettings

from gluecrawl.environment import project_of
from gluecrawl.errors import UsageError
from gluecrawl.jobs.job import Job, for_one_run
from gluecrawl.jobs.spec import RunSpec
from gluecrawl.store import jobs, schedules
from gluecrawl.store.database import Database, connect


def spec_from_arguments(arguments: dict[str, Any]) -> RunSpec:
    values = {name: value for name, value in arguments.items() if not name.startswith("_")}
    if not (reference := values.pop("job", None)):
        raise UsageError("Name the job to run: scrapy crawl gluecrawl -a job=NAME. `gluecrawl jobs` lists them.")
    with closing(connect(values.pop("db", None))) as db:
        job = schedules.as_written(db, jobs.resolve(db, reference))
    options, urls = for_one_run(job, {name: _as_list(value) for name, value in values.items()})
    scheduled = "_job" in arguments  # Scrapyd adds it
    return RunSpec(db=str(db.path), job_id=job.id, options=options, urls=urls, use_cache=not (scheduled or urls))


def _as_list(value: Any) -> Any:
    """An argument cannot be repeated, so several values come as a JSON list."""
    if isinstance(value, str) and value.startswith('["'):
        with suppress(DecodeError):
            return json.decode(value, type=list[str])
    return value


def remember_project(db: Database, job: Job, settings: BaseSettings, spider_name: str) -> list[str]:
    """So that no later run goes without the project's proxy, login or pipelines. Returns what to tell the user."""
    project = project_of(settings["SETTINGS_MODULE"])
    if project is None and job.project:
        raise UsageError(
            f"The job {job.name} belongs to the Scrapy project {job.project.module} in {job.project.folder}. "
            f"Run it there, or with `gluecrawl run {job.name}`. To part them, add --forget-project to that."
        )
    if project is None or (project := replace(project, spider=spider_name)) == job.project:
        return []
    jobs.update(db, job, project=project)
    return [f"From now on this job runs with the Scrapy settings {project.module} and the spider {spider_name}."]
