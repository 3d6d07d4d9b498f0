"""A run from its config to its verdict: read, judged, and healed if the site changed."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from gluecrawl.crawling import verdicts
from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.progress import Healing
from gluecrawl.crawling.session import AfterBatch, Session
from gluecrawl.crawling.verdicts import Judgement
from gluecrawl.errors import MappingError, StartPageError
from gluecrawl.health.units import settled_formats
from gluecrawl.jobs.spec import Action
from gluecrawl.store import runs
from gluecrawl.store.runs import Run


async def read_and_judge(session: Session, run: Run, after_batch: AfterBatch) -> Judgement:
    """Raises StaleError if the site has changed and the config cannot be healed."""
    plan = await session.resumed_plan(run)
    _show_filters(session)
    may_heal = session.job.kind == "scrape" and not (session.options.no_heal or session.spec.preview)
    may_heal = may_heal and not plan.progress.healed
    look_early = may_heal and not run.page_count and len(session.job.target.urls) == 1
    drift: list[str] = []

    def first_page_has_changed() -> bool:
        """If so, the rest need not be fetched."""
        nonlocal look_early, drift
        if look_early and run.page_count:
            look_early, drift = False, [] if _settled(plan) else verdicts.findings(plan, complete=False).drift
        return bool(drift)

    await session.read(plan, after_batch, until=first_page_has_changed)
    if not drift:
        if settling := _settled(plan):
            plan = _afresh(session, plan, settling)
            await session.read(plan, after_batch)
        judgement = _judge(session, plan)
        # An endpoint moves or gets a new token while its page stays as it was.
        has_moved = may_heal and judgement.stop_reason == "start page lost" and plan.reader.config.endpoint
        gappy = _gappy_details(plan, judgement) if may_heal else []
        if has_moved or gappy:
            try:
                plan = await _healed(session, plan, [judgement.error or ""], gappy)
            except verdicts.StaleError:
                return judgement
            await session.read(plan, after_batch)
            return _judge(session, plan)
        if not (may_heal and judgement.verdict == "stale") or plan.stopped:
            return judgement
        drift = [judgement.error or ""]
    plan = await _healed(session, plan, drift)
    await session.read(plan, after_batch)
    return _judge(session, plan)


async def perform(session: Session, action: Action) -> None:
    # A replay needs none of the mapper, so it is imported only here.
    from gluecrawl.crawling.actions import ACTIONS
    from gluecrawl.crawling.live_site import LiveSite

    session.phase = "Mapping"
    site = LiveSite(session)
    session.notes += await site.work(partial(ACTIONS[action.name], site, **action.arguments))


def _judge(session: Session, plan: Plan) -> Judgement:
    session.phase = "Finishing"
    plan.arrange()
    return verdicts.judge(plan)


def _gappy_details(plan: Plan, judgement: Judgement) -> list[str]:
    """The columns that some detail pages have stopped giving, if nothing else is amiss. Those may have a new look."""
    if not (plan.earlier and judgement.causes):
        return []
    names = {f"empty-cells {c.name}": c.name for c in plan.reader.config.columns if c.source == "detail"}
    is_all = judgement.causes.keys() <= {*names, "blank-details"}
    return [name for cause, name in names.items() if cause in judgement.causes] if is_all else []


def _settled(plan: Plan) -> Healing | None:
    """The config with another decimal mark, if the first pages left that open and a later one has shown it."""
    if plan.job.kind == "crawl" or plan.progress.healed or plan.stopped:
        return None
    from gluecrawl.extract.config import dump_config

    config = plan.reader.config
    if not (settled := settled_formats(config, plan.progress.profile)):
        return None
    marks = plan.progress.profile.columns
    changes = [f"Column '{name}' has {marks[name].decimals[0]!r} for its decimal mark." for name in settled]
    columns = [settled.get(column.name, column) for column in config.columns]
    return Healing(dump_config(replace(config, columns=columns)), [], changes)


def _afresh(session: Session, plan: Plan, healing: Healing) -> Plan:
    with session.db.transaction():
        runs.clear(session.db, plan.run)
        plan = session.new_plan(plan.run, healing.config)
        plan.progress.healed = healing
        plan.save()
    return plan


def due_action(session: Session) -> Action | None:
    job, options = session.job, session.options
    if job.kind == "crawl":
        followed = job.filters.instructions if job.filters else None
        return Action("follow_instructions") if options.instructions not in (None, followed) else None
    if job.config_version is None or options.date_order not in (None, *job.hints):
        return Action("map_job")
    return Action("pin") if set(options.example) - set(job.hints) else None


def _show_filters(session: Session) -> None:
    filters = session.job.filters
    if filters and filters.instructions == session.options.instructions:
        rules = [f"--include '{p}'" for p in filters.include] + [f"--exclude '{p}'" for p in filters.exclude]
        session.notes.append(f"The instructions stand for: {' '.join(rules) or 'every page'}.")


async def _healed(session: Session, plan: Plan, drift: list[str], gappy: Sequence[str] = ()) -> Plan:
    """A plan that starts the run afresh on a healed config."""
    from gluecrawl.crawling.child_healing import FamilyHealer
    from gluecrawl.crawling.earlier import known_rows
    from gluecrawl.crawling.live_site import LiveSite
    from gluecrawl.extract.config import dump_config
    from gluecrawl.mapper.heal import heal

    session.phase = "Healing"
    site, config = LiveSite(session), plan.reader.config
    known = known_rows(session.db, session.job, config, plan.run if plan.run.part_of else None)
    suspects = [*verdicts.findings(plan, complete=False).columns, *gappy]
    listed = [column.name for column in config.columns if column.source == "listing" and column.name in suspects]
    odd_pages = plan.progress.profile.odd_pages(listed)
    mend = FamilyHealer(plan) if config.children else partial(heal, odd_pages=odd_pages)
    try:
        healed = await site.work(lambda: mend(config, known, site.start, site, suspects, site.model))
    except (MappingError, StartPageError) as error:
        raise verdicts.StaleError(f"{' '.join(drift)} It could not be healed: {error}") from None
    return _afresh(session, plan, Healing(dump_config(healed.config), drift, healed.changes))
