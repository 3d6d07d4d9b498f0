"""Judges a run's figures against its config and the earlier good runs."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gluecrawl.health.columns import column_drift
from gluecrawl.health.findings import Finding, Findings
from gluecrawl.health.profile import ALWAYS, Profile
from gluecrawl.health.rows import row_drift

if TYPE_CHECKING:
    from gluecrawl.extract.config import Config

_NEARLY_ALL = 0.9


def judge(
    config: "Config", profile: Profile, history: Sequence[Profile], *, allow_empty: bool = False, complete: bool = True
) -> Findings:
    """`history` is newest first. `complete` is false while pages are unread, or if a limit or a loss left some so."""
    familiar = {name for run in history for name in (*run.other_lists, *run.unread_lists)}
    overlooked = not familiar.issuperset(profile.unread_lists)  # a page without rows has a list that is new
    history = [run for run in history if run.rows]
    if not profile.rows:
        return Findings(
            [Finding("no-rows", text) for text in _no_rows(config, profile, overlooked, allow_empty, complete)]
        )
    drifted = column_drift(config, profile, history)
    faults = [Finding("rows-changed", text) for text in row_drift(config, profile, history)]
    faults += [Finding("column-changed", text, subject=name) for name, text in drifted.items()]
    findings = Findings(faults, list(_notes(config, profile, history)))
    unread = list(_unread_pages(config, profile, history, complete))
    # A pager that used to lead further has changed, and mapping again may mend it.
    changed = bool(history) and (
        bool(profile.unfollowed) or (profile.pages <= profile.ends + 1 and _is_shorter(profile, history))
    )
    faults += [Finding("pager-changed" if changed else "pager-gone", text) for text in unread]
    if not findings.drift:
        faults += [Finding("dead-end", text) for text in _gaps(config, profile, history, overlooked, allow_empty)]
    return findings


def _no_rows(config: "Config", profile: Profile, overlooked: bool, allow_empty: bool, complete: bool) -> Iterator[str]:
    if not profile.empty_pages and not complete:  # no listing page has been reached yet
        return
    nothing = f"The row selector {config.row_selector!r} finds no rows"
    if overlooked or profile.most_rows:
        yield f"{nothing}, though the page has a list."
    elif not allow_empty:
        yield f"{nothing}. If this list is sometimes rightly empty, pass --allow-empty."


def _is_shorter(profile: Profile, history: Sequence[Profile]) -> bool:
    return bool(history) and profile.pages < history[0].pages


def _unread_pages(config: "Config", profile: Profile, history: Sequence[Profile], complete: bool) -> Iterator[str]:
    # Listings that are found by following links overlap, so their totals cannot be added up.
    summed = not config.follow_links
    rows = profile.final_rows if summed and profile.final_rows else profile.most_rows
    pages = profile.final_pages if summed and profile.final_pages else profile.most_pages
    all_there = (pages or (rows and profile.pages > 1)) and profile.rows >= rows and profile.pages >= pages
    pager = getattr(config.pager, "selector", None) or getattr(config.pager, "path", None)
    rule = f"the pager (selector {pager!r})" if pager else "the config"
    url = profile.unfollowed or (profile.hinted if _is_shorter(profile, history) and not history[0].hinted else None)
    if url and not all_there:
        yield f"{url} shows that more pages follow, but {rule} finds no way to them."
    elif not complete:
        return
    elif profile.rows < _NEARLY_ALL * rows and rows - profile.rows > 1:
        yield f"The site says that it has {rows:,} rows, but only {profile.rows:,} were found."
    elif profile.pages + profile.empty_pages < pages:
        yield f"The site says that it has {pages:,} pages, but only {profile.pages:,} were found."
    elif (
        profile.pages == 1 and not profile.ends and not all_there and _is_shorter(profile, history) and history[0].ends
    ):
        yield f"The next page that {rule} leads to only repeats the first."


def _gaps(
    config: "Config", profile: Profile, history: Sequence[Profile], overlooked: bool, allow_empty: bool
) -> Iterator[str]:
    if profile.unexplained and (overlooked or not allow_empty):
        is_like_the_rest = profile.unexplained_headline == profile.headline
        ended_early = _is_shorter(profile, history) and not any(run.empty_pages for run in history)
        is_usual = any(run.unexplained for run in history)
        if not is_usual and (ended_early or not is_like_the_rest or (overlooked and history)):
            yield f"{profile.unexplained} has no rows, and does not say that the list is empty or at its end."
    detail_columns = sum(column.source == "detail" and column.fill >= ALWAYS for column in config.columns)
    always_read = sum(run.details for run in history) >= 10 and not any(run.blank_details for run in history)
    if profile.blank_details and always_read and detail_columns > 1:
        yield f"{profile.blank_details:,} of {profile.details:,} detail pages had none of the wanted values."


def _notes(config: "Config", profile: Profile, history: Sequence[Profile]) -> Iterator[str]:
    for column in config.columns:
        counts = profile.columns.get(column.name)
        if counts and counts.unparsed:
            yield (
                f"Column '{column.name}': {counts.unparsed:,} of {counts.filled:,} cells could not be read as a "
                f"{column.type} and are empty, such as {', '.join(map(repr, counts.unparsed_samples))}."
            )
        usual = min((run.fill(column.name) for run in history), default=column.fill)
        if counts and counts.cells >= 5 and profile.fill(column.name) < (1 if history and usual == 1 else usual / 2):
            yield f"Column '{column.name}' is filled in {counts.filled:,} of {counts.cells:,} rows; it was {usual:.0%}."
