"""Work that needs a job's live site. Each action runs in the mapper's thread and returns sentences for the user."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from gluecrawl.columns import ColumnType, DateOrder, Wanted
from gluecrawl.crawling.live_site import LiveSite
from gluecrawl.crawling.snapshot import save_snapshot
from gluecrawl.extract.config import Config, dump_config, load_config
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import Filters, Options
from gluecrawl.mapper import corrections
from gluecrawl.mapper.goal.conditions import goal_filter, needed_columns
from gluecrawl.mapper.live.site import first_listing, map_site, repin, verify_config
from gluecrawl.store import configs, jobs
from gluecrawl.wording import counted


def map_job(site: LiveSite) -> list[str]:
    """Map from scratch."""
    return _save(site, map_site(site.start, _wanted(site), site, site.model, site.other_starts), "mapped")


def take_answer(site: LiveSite, answer: dict[str, Any], find: str | None = None) -> list[str]:
    """The views that an agent's answer leads to. One that is whole, and holds, is saved as the config."""
    from gluecrawl.mapper.answers.agents import take_turn
    from gluecrawl.mapper.answers.forms import Answer

    held = _config(site) if site.session.job.config_version else None
    views, config = take_turn(msgspec.convert(answer, Answer), find, _wanted(site), held, site.start, site)
    if config:
        _save(site, config, "corrected" if held else "mapped", ["Mapped by an AI agent."])
    return views


def pin(site: LiveSite, on_detail: bool = False) -> list[str]:
    """Repoint or add the columns that the options give examples for, and keep the rest of the config."""
    examples = _examples(site.session.options)
    changes = [f"Pinned {name} by the example {value!r}." for name, value in examples.items()]
    return _save(site, repin(_config(site), examples, site.start, site, on_detail), "corrected", changes)


def verify(site: LiveSite, config: str, reason: configs.Reason = "corrected", change: str = "Edited.") -> list[str]:
    """Put a config that a person wrote or chose in use, if it works on the site today."""
    return _save(site, verify_config(load_config(config), site.start, site), reason, [change])


def change_column(
    site: LiveSite, column: str, new_name: str, type: ColumnType | None = None, date_order: DateOrder | None = None
) -> list[str]:
    """Rename a column, give it another type, or both."""
    config, changes = _config(site), []
    if type:
        config = corrections.retyped(config, column, type, site.start.language, date_order)
        changes.append(f"Changed the type of {column} to {type}.")
    if new_name != column:
        config = corrections.renamed(config, column, new_name)
        changes.append(f"Renamed {column} to {new_name}.")
    notes = verify(site, dump_config(config), change=" ".join(changes))
    _rekey(site, column, new_name)
    return notes


def drop_column(site: LiveSite, column: str) -> list[str]:
    notes = verify(site, dump_config(corrections.without(_config(site), column)), change=f"Dropped {column}.")
    _rekey(site, column, None)
    return notes


def set_next_link(site: LiveSite, url: str) -> list[str]:
    """Page through the listing by the link that leads from its first page to `url`."""
    config = _config(site)
    paged = corrections.paged_by(config, url, first_listing(config, site.start, site), site)
    return verify(site, dump_config(paged), change=f"The next page is found by the link to {url}.")


def snapshot(site: LiveSite) -> list[str]:
    return save_snapshot(site, _config(site) if site.session.job.config_version else None)


def follow_instructions(site: LiveSite) -> list[str]:
    from gluecrawl.mapper.instructions.filters import path_filters

    session = site.session
    instructions = session.options.instructions or ""
    found = path_filters(instructions, site.start, site.model)
    jobs.update(session.db, session.job, filters=Filters(instructions, tuple(found.include), tuple(found.exclude)))
    return [found.note] if found.note else []


ACTIONS: dict[str, Callable[..., list[str]]] = {
    action.__name__: action
    for action in (
        map_job,
        take_answer,
        pin,
        verify,
        change_column,
        drop_column,
        set_next_link,
        snapshot,
        follow_instructions,
    )
}


def _wanted(site: LiveSite) -> Wanted:
    target, options = site.session.job.target, site.session.options
    return Wanted(
        goal=target.goal,
        columns=target.columns,
        examples=_examples(options),
        date_order=options.date_order,
        also=needed_columns(target.goal or ""),
    )


def _config(site: LiveSite) -> Config:
    return load_config(configs.get(site.session.db, site.session.job).config)


def _rekey(site: LiveSite, name: str, new_name: str | None) -> None:
    """A diff's key follows its column. Part of a key may not tell rows apart, so a dropped column ends it."""
    job = site.session.job
    if name in job.options.key:
        key = tuple(new_name if part == name else part for part in job.options.key) if new_name else ()
        jobs.update(site.session.db, job, options=replace(job.options, key=key))


def _examples(options: Options) -> dict[str, str]:
    return {name.strip(): value.strip() for name, _, value in (example.partition("=") for example in options.example)}


def _save(site: LiveSite, config: Config, reason: configs.Reason, changes: list[str] | None = None) -> list[str]:
    db, job = site.session.db, site.session.job
    expression = goal_filter(job.target.goal or "", config)
    with db.transaction():
        version = configs.save(db, job, dump_config(config), reason, changes)
        jobs.update(db, job, hints=_merged_hints(job, site.session.options), goal_filter=expression)
    found = [column for column in config.columns if column.selector]
    saved = f"Saved config version {version}, with {counted(len(found), 'column')}: {', '.join(c.name for c in found)}."
    doubts = [f"Check the column {column.name}: {column.doubt.rstrip('.')}." for column in found if column.doubt]
    return [saved, *doubts, *(config.notes if site.session.spec.action else [])]


def _merged_hints(job: Job, options: Options) -> list[str]:
    kept = [hint for hint in job.hints if not (options.date_order and hint in ("dmy", "mdy"))]
    return list(dict.fromkeys([*kept, *options.example, *filter(None, [options.date_order])]))
