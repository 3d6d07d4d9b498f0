"""Work that needs a job's live site. Each errand runs in the mapper's thread and returns sentences for the user."""

from gluecrawl.columns import Wanted
from gluecrawl.crawling.live_site import LiveSite
from gluecrawl.extraction.config import Config, dump_config, load_config
from gluecrawl.jobs import Job
from gluecrawl.mapping.site import map_site, repin, verify_config
from gluecrawl.options import Filters, Options
from gluecrawl.store import configs, jobs
from gluecrawl.wording import counted


def map_job(site: LiveSite) -> list[str]:
    """Map from scratch."""
    job, options = site.session.job, site.session.options
    examples = _examples(options)
    wanted = Wanted(goal=job.target.goal, columns=job.target.columns, examples=examples, date_order=options.date_order)
    return _save(site, map_site(site.start, wanted, site, site.usage, site.other_starts), "mapped")


def pin(site: LiveSite) -> list[str]:
    """Repoint or add the columns that the options give examples for, and keep the rest of the config."""
    session = site.session
    config = load_config(configs.get(session.db, session.job).config)
    examples = _examples(session.options)
    changes = [f"Pinned {name} by the example {value!r}." for name, value in examples.items()]
    return _save(site, repin(config, examples, site.start, site, site.usage), "corrected", changes)


def verify(site: LiveSite, config: str, reason: configs.Reason = "corrected", change: str = "Edited.") -> list[str]:
    """Put a config that a person wrote or chose in use, if it works on the site today."""
    return _save(site, verify_config(load_config(config), site.start, site), reason, [change])


def follow_instructions(site: LiveSite) -> list[str]:
    from gluecrawl.mapping.instructions import path_filters

    session = site.session
    instructions = session.options.instructions or ""
    found = path_filters(instructions, site.start)
    site.usage.input_tokens += found.usage.input_tokens
    site.usage.output_tokens += found.usage.output_tokens
    jobs.update(session.db, session.job, filters=Filters(instructions, tuple(found.include), tuple(found.exclude)))
    return [found.note] if found.note else []


def _examples(options: Options) -> dict[str, str]:
    return {name.strip(): value.strip() for name, _, value in (example.partition("=") for example in options.example)}


def _save(site: LiveSite, config: Config, reason: configs.Reason, changes: list[str] | None = None) -> list[str]:
    db, job = site.session.db, site.session.job
    with db.transaction():
        version = configs.save(db, job, dump_config(config), reason, changes)
        jobs.update(db, job, hints=_merged_hints(job, site.session.options))
    found = [column for column in config.columns if column.selector]
    saved = f"Saved config version {version}, with {counted(len(found), 'column')}: {', '.join(c.name for c in found)}."
    doubts = [f"Check the column {column.name}: {column.doubt.rstrip('.')}." for column in found if column.doubt]
    return [saved, *doubts, *(config.notes if site.session.order.errand else [])]


def _merged_hints(job: Job, options: Options) -> list[str]:
    kept = [hint for hint in job.hints if not (options.date_order and hint in ("dmy", "mdy"))]
    return list(dict.fromkeys([*kept, *options.example, *filter(None, [options.date_order])]))
