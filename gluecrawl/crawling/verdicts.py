"""Judging a run once nothing is left to fetch."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.progress import Healing, load_progress
from gluecrawl.errors import GluecrawlError
from gluecrawl.health.collapse import collapse, hollowing
from gluecrawl.health.findings import Finding, Findings, odds
from gluecrawl.jobs.job import Job
from gluecrawl.store import configs, events, lifecycle, retention, runs
from gluecrawl.store.database import Database
from gluecrawl.store.runs import DEPTH_LIMIT, PAGE_LIMIT, RAN_OUT, Run, Verdict
from gluecrawl.wording import counted

HISTORY = 7
MOST_LOST = 0.1  # of a crawl's pages
LEAST_BEHIND = 5  # pages that make one a hub
MORE_ABSENT = 0.1  # the rise in the share of detail pages that are gone, from the last good run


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
    if plan.progress.caught_up:
        cut, stop_reason = False, runs.CAUGHT_UP
    found = _judge_crawl(plan, cut) if plan.job.kind == "crawl" else _judge_scrape(plan, cut)
    if (sitemaps := plan.progress.lost_sitemaps).count:  # any number of pages may lie behind one
        found.faults.append(Finding("lost-sitemap", sitemaps.gap("sitemap"), sitemaps.count, sitemaps.url))
    found = found.excusing(plan.job.accepted_causes)
    judgement = Judgement("ok", stop_reason, notes=_notes(plan, cut) + found.notes)
    if found.drift:
        shell = ["The page is filled by scripts, so it needs --mode auto or browser."] * bool(plan.progress.shells)
        judgement.verdict, judgement.error = "stale", " ".join(found.drift + shell)
    elif found.shortfall:
        judgement.verdict, judgement.error, judgement.causes = "partial", " ".join(found.shortfall), found.causes
    if healing := plan.progress.healed:
        _tell_of_healing(healing, judgement)
    return judgement


def finish(db: Database, job: Job, run: Run, judgement: Judgement, healing: Healing | None) -> None:
    """Store the verdict, and with it the healed config if the run has borne that out."""
    with db.transaction():
        if healing and judgement.verdict in runs.WITH_ROWS:
            version = configs.save(db, job, healing.config, "healed" if healing.drift else "corrected", healing.changes)
            runs.update(db, run, config_version=version)
            if healing.drift:
                events.emit(
                    db, "job.healed", job_id=job.id, run_id=run.id, job_status=job.status, changes=healing.changes
                )
        runs.update(db, run, causes=judgement.causes)
        lifecycle.finish(db, job, run, judgement.verdict, judgement.stop_reason, judgement.error, judgement.notes)
    retention.prune(db, job)


def _tell_of_healing(healing: Healing, judgement: Judgement) -> None:
    drift = " ".join(healing.drift)
    if not drift:
        judgement.notes[:0] = healing.changes
    elif judgement.verdict == "stale":
        judgement.error = f"{drift} A healed config did not hold either: {judgement.error}"
    else:
        judgement.notes[:0] = [f"The site changed. {drift}", *(f"Healed: {change}" for change in healing.changes)]


def findings(plan: Plan, complete: bool) -> Findings:
    """What the pages that have been read so far show."""
    from gluecrawl.health import verdict  # a crawl has no use for it

    earlier = (load_progress(plan.db, run) for run in _baselines(plan))
    history, profile = [progress.profile for progress in earlier if progress], plan.progress.profile
    if plan.progress.caught_up or (plan.options.max_pages and plan.run.page_count >= plan.options.max_pages):
        # The user wants no further page, so it does not matter whether there is a way to one.
        signs = {sign: seen for sign, seen in profile.signs.items() if sign not in ("short", "unreached")}
        profile, complete = replace(profile, unfollowed=None, hinted=None, signs=signs), False
    return verdict.judge(plan.reader.config, profile, history, allow_empty=plan.options.allow_empty, complete=complete)


def _baselines(plan: Plan) -> list[Run]:
    """The good runs to compare with, newest first."""
    if plan.progress.healed and not plan.progress.healed.drift:  # they misread the numbers
        return []
    # A person who changed the config meant to: runs from before that say nothing about what to expect now.
    since = max((c.version for c in configs.versions(plan.db, plan.job) if c.reason != "healed"), default=0)
    good = runs.good_runs(plan.db, plan.job, 3 * HISTORY, like=plan.run, unsure_too=True)
    good = [run for run in good if (run.config_version or 0) >= since]
    # Nor does a quick look at the first pages say how much there is.
    alike = [run for run in good if run.stop_reason != PAGE_LIMIT or run.options.max_pages == plan.options.max_pages]
    # A run that skipped what it knew has seen little, so those that read everything go first.
    whole = [run for run in alike if run.stop_reason != runs.CAUGHT_UP]
    return (whole or alike or good)[:HISTORY]


def _judge_crawl(plan: Plan, cut: bool) -> Findings:
    run, progress, found = plan.run, plan.progress, Findings()
    before = None if cut else next(iter(_baselines(plan)), None)
    ends = plan.frontier.cut_off_from(before) if before else []
    # A page that is gone or bare may have been withdrawn with all that it led to. For a few pages, that is likely.
    hubs = [(url, pages) for url, state, pages in ends if state == "lost" or pages >= LEAST_BEHIND]
    behind = sum(pages for _, pages in hubs)
    told = []
    if run.lost_count:
        first = progress.lost
        told.append(f"Lost {run.lost_count:,} of {counted(run.page_count, 'page')}, first {first.url}: {first.reason}.")
    if behind:
        told.append(f"{hubs[0][0]} no longer leads to the {counted(hubs[0][1], 'page')} that lay behind it.")
    if run.lost_count + behind > MOST_LOST * (run.page_count + behind):
        text = " ".join([*told, progress.lost.advice] if run.lost_count else told).strip()
        found.faults.append(
            Finding(
                "lost-pages", text, odds(run.lost_count + behind, run.page_count + behind), hubs[0][0] if hubs else ""
            )
        )
    else:
        found.notes += told
    if before:
        found.faults += collapse(run.page_count - progress.gone, _with_content(plan, before), "page")
        found.faults += _holding_pages(plan, before)
    if progress.gone:
        found.notes.append(f"Listed {counted(progress.gone, 'page')} with an error, such as a 404, and no content.")
    if progress.shells:
        shells = counted(progress.shells, "page")
        found.notes.append(f"{shells} had little content without scripts. Use --mode auto to render such pages.")
    return found


def _with_content(plan: Plan, run: Run) -> int:
    progress = load_progress(plan.db, run)
    return run.page_count - (progress.gone if progress else 0)


def _holding_pages(plan: Plan, before: Run) -> Iterator[Finding]:
    """A site that is down may keep its menu, and show one notice at every address."""
    echoes, pages, earlier = plan.progress.echoes, plan.run.page_count, load_progress(plan.db, before)
    if earlier and echoes >= 3 and echoes / pages - earlier.echoes / max(before.page_count, 1) > 0.4:
        text = f"{echoes + 1:,} of {pages:,} pages now have the same content, as when a site is down."
        yield Finding("holding-page", text, odds(echoes, pages))
    elif earlier and earlier.lengths:
        yield from hollowing(plan.progress.lengths, earlier.lengths)


def _judge_scrape(plan: Plan, cut: bool) -> Findings:
    progress, config = plan.progress, plan.reader.config
    found = findings(plan, complete=not (cut or progress.missing_listings.count))
    found.notes[:0] = config.notes
    if progress.absent_details.count:
        found.notes.append(f"{progress.absent_details.summary('detail page')} Those rows lack their detail cells.")
    if progress.overlap:
        found.notes.append(f"The site shows {counted(progress.overlap, 'row')} on more than one page. All are kept.")
    if not (found.drift or plan.run.item_count or plan.options.allow_empty or progress.missing_listings.count):
        found.faults.append(Finding("no-rows", f"The row selector {config.row_selector} found no rows."))
    found.faults[:0] = [*_losses(plan), *plan.faults(), *(_limits(plan) if cut else ())]
    if not cut and plan.run.item_count and not _is_vouched_for(plan):
        for before in _baselines(plan)[:1]:
            found.faults += collapse(plan.run.item_count, before.extracted, "row", plan.options.allow_empty)
    return found


def _is_vouched_for(plan: Plan) -> bool:
    """Whether every listing has as many rows as it states. That says nothing of listings that were not found."""
    profile = plan.progress.profile
    return not plan.reader.config.follow_links and profile.vouched >= max(profile.ends - profile.empty_pages, 1)


def _losses(plan: Plan) -> Iterator[Finding]:
    progress, details = plan.progress, plan.run.detail_count
    if (lost := progress.missing_listings).count:
        yield Finding("lost-listing", lost.gap("listing page"), lost.count, lost.url)
    if (lost := progress.lost_details).count:
        yield Finding("lost-details", lost.gap("detail page"), odds(lost.count, details + lost.count))
    absent, usual = progress.absent_details.count, 0.0
    if earlier := plan.earlier:
        usual = earlier.progress.absent_details.count / max(
            earlier.progress.absent_details.count + earlier.run.detail_count, 1
        )
    if absent > 1 and absent / (absent + details) > usual + MORE_ABSENT:
        text = f"{counted(absent, 'detail page')} missing is too many. Check their addresses."
        yield Finding("absent-details", text, odds(absent, absent + details))


def _limits(plan: Plan) -> Iterator[Finding]:
    """A limit that the user set is no shortfall."""
    progress = plan.progress
    if plan.run.page_count < plan.limit and not progress.expansion_cut:
        text = f"The search for listings stopped after {progress.explored:,} other pages. Narrow it with --include."
        yield Finding("page-limit", text, subject="search")
    elif plan.capped or plan.options.max_pages is None:
        advice = (
            "The operator set that cap." if plan.capped else "Give --max-pages to read more, or to accept the limit."
        )
        yield Finding(
            "page-limit", f"The site has more than the limit of {counted(plan.limit, 'listing page')}. {advice}"
        )


def _notes(plan: Plan, cut: bool) -> list[str]:
    notes = list(dict.fromkeys(plan.progress.notes))
    notes += [f"Skipped {counted(number, 'page')}: {reason}." for reason, number in plan.progress.skipped.items()]
    if cut and plan.capped:
        notes.append(f"The operator caps every run at {counted(plan.limit, 'page')} (GLUECRAWL_MAX_PAGES).")
    elif cut and plan.job.kind == "crawl" and plan.options.max_pages is None:
        notes.append(f"The site has more than the default limit of {plan.limit:,} pages. Raise it with --max-pages.")
    return notes
