"""Many sites in one table. Each is read, judged and healed in a part of the run, which has a history of its own."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from gluecrawl.crawling import mapping
from gluecrawl.crawling.progress import Healing
from gluecrawl.crawling.session import AfterBatch, Session
from gluecrawl.crawling.verdicts import Judgement, StaleError
from gluecrawl.errors import StartPageError, UsageError
from gluecrawl.jobs.spec import Action
from gluecrawl.store import configs, parts, runs
from gluecrawl.store.database import now
from gluecrawl.store.runs import RAN_OUT, Run

if TYPE_CHECKING:
    from gluecrawl.extract.config import Config

LOST_SITE = "lost-site"


async def perform(session: Session, action: Action) -> None:
    """An example may be of any site, or of a child row, so for those the job is mapped anew."""
    if action.name == "pin" and ((config := _config(session)).sites or config.children):
        action = Action("map_job")
    if action.name == "map_job" and len(session.job.target.urls) > 1:
        from gluecrawl.crawling.site_mapping import map_sites

        return await map_sites(session, **action.arguments)
    if action.name != "map_job" and session.job.config_version and (config := _config(session)).sites:
        with session.narrowed(config.starts_by_site(session.job.target.urls)[0] or session.job.target.urls):
            return await mapping.perform(session, action)  # a config is tried on its first site
    return await mapping.perform(session, action)


async def read_and_judge(session: Session, run: Run, after_batch: AfterBatch) -> Judgement:
    """The job is mapped first, if it has to be."""
    if due := mapping.due_action(session):
        await perform(session, due)
        runs.clear(session.db, run)
        session.options = replace(session.options, no_heal=True)  # a config that was just made has nothing to heal
    if session.job.kind == "crawl":
        return await mapping.read_and_judge(session, run, after_batch)
    config = _config(session)
    if session.has_spider_middlewares and (config.sites or config.children):
        raise UsageError("Spider middlewares cannot see child rows, or sites with a config each. Use a pipeline.")
    return await (_read_sites(session, run, config, after_batch) if config.sites else _read(session, run, after_batch))


async def _read(session: Session, run: Run, after_batch: AfterBatch) -> Judgement:
    judgement = await mapping.read_and_judge(session, run, after_batch)
    if judgement.verdict in runs.WITH_ROWS and session.plan and session.plan.reader.config.children:
        from gluecrawl.crawling.child_plan import spread_out

        judgement.notes += spread_out(session.plan)
    return judgement


async def _read_sites(session: Session, run: Run, config: "Config", after_batch: AfterBatch) -> Judgement:
    from gluecrawl.extract.config import dump_config, load_config

    db, columns = session.db, [(column.name, column.type) for column in config.output_columns]
    runs.update(db, run, columns=columns, config_version=session.job.config_version)
    sites, urls = config.each_site(), config.starts_by_site(session.job.target.urls)
    judged: list[tuple[str, Judgement]] = []
    read, healing = list[Run](), Healing("", [], [])
    for index, site in enumerate(sites):
        if not urls[index]:
            continue
        name = session.site_name(urls[index])
        if site.config is None:
            judged.append((name, Judgement("failed", "not mapped", f"{site.problem} Remap the job to try it again.")))
            continue
        part = parts.begin(db, run, urls[index])
        with session.narrowed(urls[index], dump_config(site.config), sum(done.page_count for done in read)):
            judgement = await _read_part(session, part, after_batch)
        runs.update(
            db,
            part,
            stop_reason=judgement.stop_reason,
            error=judgement.error,
            causes=judgement.causes,
            finished_at=now(),
        )
        judged.append((name, judgement))
        if judgement.verdict in runs.WITH_ROWS:
            read.append(part)
            if healed := session.plan and session.plan.progress.healed:
                sites[index] = replace(site, config=load_config(healed.config))
                healing.drift += [f"{name}: {text}" for text in healed.drift]
                healing.changes += [f"{name}: {text}" for text in healed.changes]
    parts.gather(db, run, read)
    if session.plan:  # which is where the run's end looks for a healed config
        healing.config = dump_config(replace(sites[0].config or config, sites=sites[1:]))
        session.plan.progress.healed = healing if healing.changes else None
    return _joined(judged, session.job.accepted_causes)


async def _read_part(session: Session, part: Run, after_batch: AfterBatch) -> Judgement:
    try:
        return await _read(session, part, after_batch)
    except StaleError as error:
        return Judgement("stale", "the site changed", str(error))
    except StartPageError as error:
        return Judgement("failed", "start page lost", str(error))


def _joined(judged: list[tuple[str, Judgement]], accepted: dict[str, float]) -> Judgement:
    """One site that falls short makes the run partial. It is worse only if no site gave rows."""
    has_rows = any(each.verdict in runs.WITH_ROWS for _, each in judged)
    reasons = [each.stop_reason for _, each in judged if each.verdict in runs.WITH_ROWS or not has_rows]
    whole, errors = Judgement("ok", next((reason for reason in reasons if reason != RAN_OUT), RAN_OUT)), []
    for name, each in judged:
        whole.notes += [f"{name}: {note}" for note in each.notes]
        if each.verdict in runs.WITH_ROWS:
            errors += [f"{name}: {each.error}"] if each.error else []
            whole.causes |= {key: max(size, whole.causes.get(key, 0)) for key, size in each.causes.items()}
        elif has_rows and f"{LOST_SITE} {name}" in accepted:
            whole.notes.append(f"Accepted before: {name} gave no rows. {each.error}")
        else:
            errors.append(f"{name} gave no rows. {each.error}")
            whole.causes[f"{LOST_SITE} {name}"] = 1
    if errors:
        is_stale = any(each.verdict == "stale" for _, each in judged)
        whole.verdict, whole.error = "partial" if has_rows else "stale" if is_stale else "failed", " ".join(errors)
    return whole


def _config(session: Session) -> "Config":
    return configs.in_use(session.db, session.job)
