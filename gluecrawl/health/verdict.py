"""Judges a run's figures against its config and the earlier good runs."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from gluecrawl.health.columns import column_drift
from gluecrawl.health.rows import row_drift
from gluecrawl.health.tally import ALWAYS, Tally

if TYPE_CHECKING:
    from gluecrawl.extract.config import Config

_NEARLY_ALL = 0.9


class Findings(Struct):
    """Sentences for the user."""

    drift: list[str] = []  # the site changed: heal, or else the run is stale
    shortfall: list[str] = []  # the rows are right but some are missing: the run is partial
    notes: list[str] = []
    columns: list[str] = []  # the names of the columns that drifted


def judge(config: "Config", tally: Tally, history: Sequence[Tally], *, allow_empty: bool, complete: bool) -> Findings:
    """`history` is newest first. `complete` is false while pages are unread, or if a limit or a loss left some so."""
    familiar = {name for run in history for name in (*run.other_lists, *run.unread_lists)}
    overlooked = not familiar.issuperset(tally.unread_lists)  # a page without rows has a list that is new
    history = [run for run in history if run.rows]
    if not tally.rows:
        return Findings(drift=list(_no_rows(config, tally, overlooked, allow_empty, complete)))
    drifted = column_drift(config, tally, history)
    drift = [*row_drift(config, tally, history), *drifted.values()]
    findings = Findings(drift, [], list(_notes(config, tally, history)), list(drifted))
    unread = list(_unread_pages(config, tally, history, complete))
    # A pager that used to lead further has changed, and mapping again may mend it.
    changed = bool(history) and (
        bool(tally.unfollowed) or (tally.pages <= tally.ends + 1 and _is_shorter(tally, history))
    )
    (findings.drift if changed else findings.shortfall).extend(unread)
    if not findings.drift:
        findings.shortfall += _gaps(config, tally, history, overlooked, allow_empty)
    return findings


def _no_rows(config: "Config", tally: Tally, overlooked: bool, allow_empty: bool, complete: bool) -> Iterator[str]:
    if not tally.empty_pages and not complete:  # no listing page has been reached yet
        return
    nothing = f"The row selector {config.row_selector!r} finds no rows"
    if overlooked or tally.most_rows:
        yield f"{nothing}, though the page has a list."
    elif not allow_empty:
        yield f"{nothing}. If this list is sometimes rightly empty, pass --allow-empty."


def _is_shorter(tally: Tally, history: Sequence[Tally]) -> bool:
    return bool(history) and tally.pages < history[0].pages


def _unread_pages(config: "Config", tally: Tally, history: Sequence[Tally], complete: bool) -> Iterator[str]:
    # Listings that are found by following links overlap, so their totals cannot be added up.
    summed = not config.follow_links
    rows = tally.final_rows if summed and tally.final_rows else tally.most_rows
    pages = tally.final_pages if summed and tally.final_pages else tally.most_pages
    all_there = (pages or (rows and tally.pages > 1)) and tally.rows >= rows and tally.pages >= pages
    pager = getattr(config.pager, "selector", None) or getattr(config.pager, "path", None)
    rule = f"the pager (selector {pager!r})" if pager else "the config"
    url = tally.unfollowed or (tally.hinted if _is_shorter(tally, history) and not history[0].hinted else None)
    if url and not all_there:
        yield f"{url} shows that more pages follow, but {rule} finds no way to them."
    elif not complete:
        return
    elif tally.rows < _NEARLY_ALL * rows and rows - tally.rows > 1:
        yield f"The site says that it has {rows:,} rows, but only {tally.rows:,} were found."
    elif tally.pages + tally.empty_pages < pages:
        yield f"The site says that it has {pages:,} pages, but only {tally.pages:,} were found."
    elif tally.pages == 1 and not tally.ends and not all_there and _is_shorter(tally, history) and history[0].ends:
        yield f"The next page that {rule} leads to only repeats the first."


def _gaps(
    config: "Config", tally: Tally, history: Sequence[Tally], overlooked: bool, allow_empty: bool
) -> Iterator[str]:
    if tally.unexplained and (overlooked or not allow_empty):
        is_like_the_rest = tally.unexplained_headline == tally.headline
        ended_early = _is_shorter(tally, history) and not any(run.empty_pages for run in history)
        is_usual = any(run.unexplained for run in history)
        if not is_usual and (ended_early or not is_like_the_rest or (overlooked and history)):
            yield f"{tally.unexplained} has no rows, and does not say that the list is empty or at its end."
    detail_columns = sum(column.source == "detail" and column.fill >= ALWAYS for column in config.columns)
    always_read = sum(run.details for run in history) >= 10 and not any(run.blank_details for run in history)
    if tally.blank_details and always_read and detail_columns > 1:
        yield f"{tally.blank_details:,} of {tally.details:,} detail pages had none of the wanted values."


def _notes(config: "Config", tally: Tally, history: Sequence[Tally]) -> Iterator[str]:
    for column in config.columns:
        counts = tally.columns.get(column.name)
        if counts and counts.unparsed:
            yield (
                f"Column '{column.name}': {counts.unparsed:,} of {counts.filled:,} cells could not be read as a "
                f"{column.type} and are empty, such as {', '.join(map(repr, counts.unparsed_samples))}."
            )
        usual = min((run.fill(column.name) for run in history), default=column.fill)
        if counts and counts.cells >= 5 and tally.fill(column.name) < (1 if history and usual == 1 else usual / 2):
            yield f"Column '{column.name}' is filled in {counts.filled:,} of {counts.cells:,} rows; it was {usual:.0%}."
