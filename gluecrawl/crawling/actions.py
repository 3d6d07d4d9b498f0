"""Work that needs a job's live site. Each action runs in the mapper's thread and returns sentences for the user."""

from collections.abc import Callable, Iterable
from typing import Any

import msgspec
from msgspec.structs import replace

from gluecrawl.columns import ColumnType, DateOrder, Wanted, parse_columns
from gluecrawl.crawling.live_site import LiveSite
from gluecrawl.crawling.session import Session
from gluecrawl.crawling.snapshot import save_snapshot
from gluecrawl.errors import UsageError
from gluecrawl.extract.config import Config, dump_config, load_config
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import Filters, Options
from gluecrawl.mapper import corrections, keeping
from gluecrawl.mapper.goal.conditions import goal_filter, needed_columns
from gluecrawl.mapper.live.children import map_family
from gluecrawl.mapper.live.site import first_listing, repin, verify_config
from gluecrawl.mapper.pagination.proving import paged_by
from gluecrawl.mapper.verifying.doubts import NOT_FOUND
from gluecrawl.store import configs, jobs, snapshots
from gluecrawl.wording import counted


def map_job(site: LiveSite, forget: bool = False) -> list[str]:
    """Map from scratch, then make again the corrections that people had made."""
    wanted, made = to_be_mapped(site.session, forget)
    return save_mapped(site, map_family(site.start, wanted, site, site.model, site.other_starts), made)


def to_be_mapped(session: Session, forget: bool) -> tuple[Wanted, keeping.Corrections | None]:
    db, job, wanted = session.db, session.job, _wanted(session)
    if forget or not job.config_version:
        jobs.update(db, job, hints=[hint for hint in job.hints if "=" not in hint])
        return wanted, None
    history = [(stored.reason, load_config(stored.config)) for stored in configs.lineage(db, job)]
    made = keeping.corrections_in(history, _pairs(job.hints), wanted)
    return made.excusing(wanted), made


def save_mapped(site: LiveSite, fresh: Config, made: keeping.Corrections | None) -> list[str]:
    db, job = site.session.db, site.session.job
    if made and (fresh.sites or fresh.children):
        was_corrected = any(stored.reason == "corrected" for stored in configs.lineage(db, job))
        return _save(site, fresh, "mapped") + ["Earlier corrections were not kept. Make them again."] * was_corrected
    kept, changes = made.applied_to(fresh, site.start, site) if made else (fresh, [])
    with db.transaction():
        notes = _save(site, fresh, "mapped")
        return [*_save(site, kept, "corrected", changes), *changes] if changes else notes


def choose(site: LiveSite, numbers: list[int]) -> list[str]:
    """Take the alternatives with these numbers, which count from 1."""
    config = _config(site)
    if not all(0 < number <= len(config.alternatives) for number in numbers):
        raise UsageError(f"The mapping has {counted(len(config.alternatives), 'alternative')}. Choose among those.")
    chosen = sorted((config.alternatives[number - 1] for number in set(numbers)), key=lambda each: -each.doubt)
    if len({each.doubt for each in chosen}) < len(chosen) or (chosen[1:] and any(each.rows for each in chosen)):
        raise UsageError("Choose one alternative for each doubt, or another list alone.")
    for alternative in chosen:  # the last doubt first, since taking one moves up those after it
        config = config.taking(alternative)
    changes = [f"Chose for {'the rows' if each.rows else ', '.join(each.examples)}: {each.shows}." for each in chosen]
    return correct(site, dump_config(config), " ".join(changes))


def correct(site: LiveSite, config: str, change: str) -> list[str]:
    """Like `verify`, and what the change leaves open is found on the site: another list's pager, or a detail link."""
    changed, held = load_config(config), _config(site) if site.session.job.config_version else None
    page = first_listing(changed, site.start, site)
    if held is None or not changed.has_rows_of(held):
        changed = corrections.repaged(changed, page, site)
    if any(column.source == "detail" and column.selector for column in changed.columns):
        changed.detail_link = corrections.record_link(changed, page)
    optional = [column.name for column in site.session.job.target.columns if column.optional]
    changed = changed.without_doubts([NOT_FOUND.format(name) for name in optional])
    return _save(site, verify_config(changed, site.start, site), "corrected", [change])


def take_answer(site: LiveSite, answer: dict[str, Any], find: str | None = None) -> list[str]:
    """The views that an agent's answer leads to. One that is whole, and holds, is saved as the config."""
    from gluecrawl.mapper.answers.agents import take_turn
    from gluecrawl.mapper.answers.forms import Answer

    held = _config(site) if site.session.job.config_version else None
    views, config = take_turn(msgspec.convert(answer, Answer), find, _wanted(site.session), held, site.start, site)
    if config:
        _save(site, config, "corrected" if held else "mapped", ["Mapped by an AI agent."])
    return views


def pin(site: LiveSite, on_detail: bool = False) -> list[str]:
    """Repoint or add the columns that the options give examples for, and keep the rest of the config."""
    examples = _pairs(site.session.options.example)
    changes = [f"Pinned {name} by the example {value!r}." for name, value in examples.items()]
    return _save(site, repin(_config(site), examples, site.start, site, on_detail), "corrected", changes)


def verify(site: LiveSite, config: str, change: str = "Edited.", answers_doubts: bool = False) -> list[str]:
    """Put a config that a person wrote or chose in use, if it works on the site today."""
    written = load_config(config)
    written = written.without_doubts(written.doubts if answers_doubts else ())
    return _save(site, verify_config(written, site.start, site), "corrected", [change])


def change_column(
    site: LiveSite, column: str, new_name: str, type: ColumnType | None = None, date_order: DateOrder | None = None
) -> list[str]:
    """Rename a column, give it another type, or both."""
    config, changes = _config(site), []
    if type:
        config = _wherever(
            config, column, lambda own: corrections.retyped(own, column, type, site.start.language, date_order)
        )
        changes.append(f"Changed the type of {column} to {type}.")
    if new_name != column:
        parse_columns([{"name": new_name if each.name == column else each.name} for each in config.output_columns])
        config = _wherever(config, column, lambda own: corrections.renamed(own, column, new_name))
        for children in filter(None, (each.config.children for each in config.each_site() if each.config)):
            children.order = [new_name if name == column else name for name in children.order]
        changes.append(f"Renamed {column} to {new_name}.")
    notes = verify(site, dump_config(config), change=" ".join(changes))
    _rekey(site, column, new_name)
    return notes


def drop_column(site: LiveSite, column: str) -> list[str]:
    config = _wherever(_config(site), column, lambda own: corrections.without(own, column))
    notes = verify(site, dump_config(config), change=f"Dropped {column}.")
    was_key = column in site.session.job.options.key
    _rekey(site, column, None)
    return notes + [f"The job has no key now, since {column} was part of it."] * was_key


def set_next_link(site: LiveSite, url: str) -> list[str]:
    """Page through the listing by the link that leads from its first page to `url`."""
    config = _config(site)
    paged = paged_by(config, url, first_listing(config, site.start, site), site)
    return verify(site, dump_config(paged), change=f"The next page is found by the link to {url}.")


def snapshot(site: LiveSite) -> list[str]:
    return save_snapshot(site, _config(site) if site.session.job.config_version else None, _wanted(site.session))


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
        choose,
        correct,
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


def _wanted(session: Session) -> Wanted:
    target, options = session.job.target, session.options
    return Wanted(
        goal=target.goal,
        columns=target.columns,
        examples=_pairs(options.example),
        date_order=options.date_order,
        also=needed_columns(target.goal or ""),
    )


def _config(site: LiveSite) -> Config:
    return configs.in_use(site.session.db, site.session.job)


def _wherever(config: Config, column: str, change: Callable[[Config], Config]) -> Config:
    """Change each config that has the column: the job's own, that of its child rows, and those of other sites."""

    def changed(own: Config) -> Config:
        children = own.children and replace(own.children, rows=changed(own.children.rows))
        sites = [replace(site, config=site.config and changed(site.config)) for site in own.sites]
        own = replace(own, children=children, sites=sites)
        return change(own) if any(each.name == column for each in own.columns) else own

    return changed(config) if any(each.name == column for each in config.output_columns) else change(config)


def _rekey(site: LiveSite, name: str, new_name: str | None) -> None:
    """A diff's key follows its column. Part of a key may not tell rows apart, so a dropped column ends it."""
    job = site.session.job
    if name in job.options.key:
        key = tuple(new_name if part == name else part for part in job.options.key) if new_name else ()
        jobs.update(site.session.db, job, options=replace(job.options, key=key))


def _pairs(examples: Iterable[str]) -> dict[str, str]:
    return {name.strip(): value.strip() for name, sign, value in (each.partition("=") for each in examples) if sign}


def _save(site: LiveSite, config: Config, reason: configs.Reason, changes: list[str] | None = None) -> list[str]:
    db, job = site.session.db, site.session.job
    expression = goal_filter(job.target.goal or "", config)
    with db.transaction():
        if not (job.config_version and _leads_alike(_config(site), config)):
            snapshots.forget(db, job)
        version = configs.save(db, job, dump_config(config), reason, changes)
        jobs.update(db, job, hints=_merged_hints(job, site.session.options), goal_filter=expression)
    found = [column for column in config.output_columns if column.selector]
    saved = f"Saved config version {version}, with {counted(len(found), 'column')}: {', '.join(c.name for c in found)}."
    unasked = [c for c in found if c.doubt and not any(c.doubt in doubt for doubt in config.doubts)]
    doubts = [f"Check the column {column.name}: {(column.doubt or '').rstrip('.')}." for column in unasked]
    return [saved, *doubts, *(config.notes if site.session.spec.action else [])]


def _leads_alike(old: Config, new: Config) -> bool:
    """Whether the same pages are the samples of both."""
    return new.has_rows_of(old) and new.pager == old.pager and old.detail_link in (None, new.detail_link)


def _merged_hints(job: Job, options: Options) -> list[str]:
    kept = [hint for hint in job.hints if not (options.date_order and hint in ("dmy", "mdy"))]
    return list(dict.fromkeys([*kept, *options.example, *filter(None, [options.date_order])]))
