"""Judging a run once nothing is left to fetch."""

from msgspec import Struct
from msgspec.structs import replace

from gluecrawl import health
from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.progress import Healing, load_progress
from gluecrawl.errors import GluecrawlError
from gluecrawl.jobs.job import Job
from gluecrawl.store import configs, events, lifecycle, retention, runs
from gluecrawl.store.database import Database
from gluecrawl.store.runs import DEPTH_LIMIT, PAGE_LIMIT, RAN_OUT, Run, Verdict
from gluecrawl.wording import counted

HISTORY = 7
MOST_LOST = 0.1  # of a crawl's pages
MORE_ABSENT = 0.25  # the rise in the share of detail pages that are gone, from the last good run


class StaleError(GluecrawlError):
    """The site has changed, and the run cannot go on."""


class Judgement(Struct):
    verdict: Verdict
    stop_reason: str
    error: str | None = None
    notes: list[str] = []
    causes: dict[str, float] = {}


def judge(plan: Plan) -> Judgement:
    starts = plan.progress.unread_starts
    if starts.count and starts.count >= plan.frontier.count_starts():
        return Judgement("failed", "start page lost", starts.explain())
    if plan.stopped and plan.frontier.pending(0, 1):  # what was not read may be anything, so nothing is compared
        error = f"{plan.stopped} ended the run before all was read. Raise it, or set a page limit."
        verdict: Verdict = "partial" if plan.run.item_count else "failed"
        return Judgement(verdict, plan.stopped.lower(), error, _notes(plan, cut=False))
    profile = plan.progress.profile
    shows_more = profile.unfollowed or profile.most_pages > profile.pages
    cut = bool(plan.progress.expansion_cut or plan.frontier.pending(0, 1) or (plan.room <= 0 and shows_more))
    stop_reason = PAGE_LIMIT if cut else DEPTH_LIMIT if plan.progress.depth_cut else RAN_OUT
    judgement = Judgement("ok", stop_reason, notes=_notes(plan, cut))
    (_judge_crawl if plan.job.kind == "crawl" else _judge_scrape)(plan, judgement)
    if plan.progress.lost_sitemaps.count and judgement.verdict == "ok":  # any number of pages may lie behind one
        judgement.verdict, judgement.error = "partial", plan.progress.lost_sitemaps.gap("sitemap")
    if healing := plan.progress.healed:
        _tell_of_healing(healing, judgement)
    return judgement


def finish(db: Database, job: Job, run: Run, judgement: Judgement, healing: Healing | None) -> None:
    """Store the verdict, and with it the healed config if the run has borne that out."""
    with db.transaction():
        if healing and judgement.verdict in runs.WITH_ROWS:
            version = configs.save(db, job, healing.config, "healed", healing.changes)
            runs.update(db, run, config_version=version)
            events.emit(db, "job.healed", job_id=job.id, run_id=run.id, job_status=job.status, changes=healing.changes)
        runs.update(db, run, causes=judgement.causes)
        lifecycle.finish(db, job, run, judgement.verdict, judgement.stop_reason, judgement.error, judgement.notes)
    retention.prune(db, job)


def _tell_of_healing(healing: Healing, judgement: Judgement) -> None:
    drift = " ".join(healing.drift)
    if judgement.verdict == "stale":
        judgement.error = f"{drift} A healed config did not hold either: {judgement.error}"
    else:
        judgement.notes[:0] = [f"The site changed. {drift}", *(f"Healed: {change}" for change in healing.changes)]


def findings(plan: Plan, complete: bool) -> health.Findings:
    # A person who changed the config meant to: runs from before that say nothing about what to expect now.
    since = max((c.version for c in configs.versions(plan.db, plan.job) if c.reason != "healed"), default=0)
    good = runs.good_runs(plan.db, plan.job, HISTORY, like=plan.run)
    earlier = (load_progress(plan.db, run) for run in good if (run.config_version or 0) >= since)
    history = [progress.profile for progress in earlier if progress]
    allow_empty = plan.options.allow_empty
    profile = plan.progress.profile
    if plan.options.max_pages and plan.run.page_count >= plan.options.max_pages:
        # The user wants no further page, so it does not matter whether there is a way to one.
        profile, complete = replace(profile, unfollowed=None, hinted=None), False
    return health.judge(plan.reader.config, profile, history, allow_empty=allow_empty, complete=complete)


def _judge_crawl(plan: Plan, judgement: Judgement) -> None:
    run = plan.run
    if run.lost_count:
        first = plan.progress.lost
        lost = f"Lost {run.lost_count:,} of {counted(run.page_count, 'page')}, first {first.url}: {first.reason}."
        if run.lost_count > MOST_LOST * run.page_count:
            judgement.verdict, judgement.error = "partial", f"{lost} {first.advice}"
        else:
            judgement.notes.append(lost)
    if plan.progress.gone:
        judgement.notes.append(
            f"Listed {counted(plan.progress.gone, 'page')} with an error, such as a 404, and no content."
        )
    if plan.progress.shells:
        shells = counted(plan.progress.shells, "page")
        judgement.notes.append(f"{shells} had little content without scripts. Use --mode auto to render such pages.")


def _judge_scrape(plan: Plan, judgement: Judgement) -> None:
    progress, config = plan.progress, plan.reader.config
    cut = judgement.stop_reason == PAGE_LIMIT
    found = findings(plan, complete=not (cut or progress.missing_listings.count))
    found = found.excusing(plan.job.accepted_causes)
    judgement.causes = found.causes
    judgement.notes += [*config.notes, *found.notes]
    if progress.absent_details.count:
        judgement.notes.append(f"{progress.absent_details.summary('detail page')} Those rows lack their detail cells.")
    if progress.overlap:
        rows = counted(progress.overlap, "row")
        judgement.notes.append(f"The site showed {rows} again on the following page. They are kept both times.")
    drift = found.drift
    if not (drift or plan.run.item_count or plan.options.allow_empty or progress.missing_listings.count):
        drift = [f"The row selector {config.row_selector} found no rows."]
    if drift and progress.shells:
        drift.append("The page is filled by scripts, so it needs --mode auto or browser.")
    if drift:
        judgement.verdict, judgement.error = "stale", " ".join(drift)
    elif gaps := [*_gaps(plan, cut), *found.shortfall]:
        judgement.verdict, judgement.error = "partial", " ".join(gaps)


def _gaps(plan: Plan, cut: bool) -> list[str]:
    progress, gaps = plan.progress, []
    for unread, noun in ((progress.missing_listings, "listing page"), (progress.lost_details, "detail page")):
        if unread.count:
            gaps.append(unread.gap(noun))
    # Some pagers always run into an empty or repeated page. It is a loss if that is new, and cut the listing short.
    earlier = plan.earlier
    if (
        earlier
        and progress.dead_ends.count > earlier.progress.dead_ends.count
        and plan.run.item_count < earlier.run.extracted
    ):
        gaps.append(progress.dead_ends.gap("listing page"))
    if _lacks_many_details(plan):
        gaps.append(
            f"{counted(progress.absent_details.count, 'detail page')} missing is too many. Check their addresses."
        )
    if cut and plan.run.page_count < plan.limit and not progress.expansion_cut:
        gaps.append(
            f"The search for listings stopped after {progress.explored:,} other pages. Narrow it with --include."
        )
    elif cut and (plan.capped or plan.options.max_pages is None):
        advice = (
            "The operator set that cap." if plan.capped else "Give --max-pages to read more, or to accept the limit."
        )
        gaps.append(f"The site has more than the limit of {counted(plan.limit, 'listing page')}. {advice}")
    return gaps


def _lacks_many_details(plan: Plan) -> bool:
    def share(absent: int, read: int) -> float:
        return absent / max(absent + read, 1)

    absent, earlier = plan.progress.absent_details.count, plan.earlier
    most = share(earlier.progress.absent_details.count, earlier.run.detail_count) + MORE_ABSENT if earlier else 0.5
    return absent > 1 and share(absent, plan.run.detail_count) > most


def _notes(plan: Plan, cut: bool) -> list[str]:
    notes = list(dict.fromkeys(plan.progress.notes))
    notes += [f"Skipped {counted(number, 'page')}: {reason}." for reason, number in plan.progress.skipped.items()]
    if cut and plan.capped:
        notes.append(f"The operator caps every run at {counted(plan.limit, 'page')} (GLUECRAWL_MAX_PAGES).")
    elif cut and plan.job.kind == "crawl" and plan.options.max_pages is None:
        notes.append(f"The site has more than the default limit of {plan.limit:,} pages. Raise it with --max-pages.")
    return notes
