"""The judge: a run's profile against its own other pages, its config's samples and the earlier good runs."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gluecrawl.health import units
from gluecrawl.health.columns import column_drift
from gluecrawl.health.findings import Cause, Finding, Findings, odds
from gluecrawl.health.profile import ALWAYS, Profile, Sign
from gluecrawl.health.rows import other_boxes, row_drift
from gluecrawl.health.siblings import odd_cells
from gluecrawl.health.trail import is_short

if TYPE_CHECKING:
    from gluecrawl.extract.config import Config

_TELLS: dict[Sign, tuple[Cause, str]] = {
    "torn": ("cut-off", "{url} breaks off before its end."),
    "unclosed": ("cut-off", "{url} breaks off before its end."),
    "torn detail": ("cut-off", "{url} breaks off before its end."),
    "thin": ("thin-page", "{url} {remark}, though more pages follow it."),
    "other rows": ("other-rows", "{url} has items among its rows that the config misses."),
    "outsiders": ("other-rows", "{url} has rows from a side box, a second copy of the list or an advert."),
    "teaser": ("login-teaser", "The listing ends at {url}, which shows {remark}. Renew the login, if the job has one."),
    "gated": ("login-teaser", "{url} shows {remark}. Pass a login with --cookie, --header or --login."),
    "dead end": ("dead-end", "{url} {remark}."),
    "other layout": ("dead-end", "{url} {remark}."),
    "other page": ("dead-end", "{url} {remark}."),
    "repeat": ("dead-end", "{url} {remark}."),
    "bare end": ("dead-end", "{url} {remark}."),
    "empty end": ("dead-end", "{url} {remark}."),
    "skipped": ("skipped-page", "The pager passes over a page before {url}."),
    "more behind": ("pager-gone", "The listing ends at {url}, but {remark} has further rows."),
    "hole": ("dead-end", "{url} has no rows, though a full page led there, and {remark}."),
    "unreached": ("dead-end", "The listing ends with {url}, but its pager named pages up to {remark}."),
    "short": ("stated-total", "The site says that it has {remark} were found."),
    "moving": (
        "moving-listing",
        "The listing at {url} {remark}. Start from an address that sorts it in a fixed order.",
    ),
    "blank detail": ("blank-details", "{url} has none of the wanted values."),
    "other record": ("other-record", "{url} shows {remark}, so its cells were left out."),
}
_OF_DETAILS: tuple[Sign, ...] = ("blank detail", "torn detail", "other record")
_OF_ONE_PLACE: tuple[Cause, ...] = ("dead-end", "pager-gone", "login-teaser")  # any number of rows may lie behind it


def judge(
    config: "Config", profile: Profile, history: Sequence[Profile], *, allow_empty: bool = False, complete: bool = True
) -> Findings:
    """`history` is newest first. `complete` is false while pages are unread, or if a limit or a loss left some so."""
    familiar = {name for run in history for name in (*run.other_lists, *run.unread_lists)}
    overlooked = not familiar.issuperset(profile.unread_lists)  # a page without rows has a list that is new
    earlier = [run for run in history if run.rows]
    if not profile.rows:
        return Findings(list(_no_rows(config, profile, history, overlooked, allow_empty, complete)))
    drifted = column_drift(config, profile, earlier)
    faults = [Finding("rows-changed", text) for text in row_drift(config, profile, earlier)]
    faults += [Finding("column-changed", text, subject=name) for name, text in drifted.items()]
    faults += _pager(config, profile, earlier)
    if not any(fault.is_drift for fault in faults):
        faults += _odd_pages(config, profile, earlier, complete)
        faults += other_boxes(profile, earlier[0]) if earlier else ()
        faults += _empty_listings(profile, earlier, overlooked, allow_empty)
        faults += odd_cells(config, profile, earlier)
    return Findings(faults, list(_notes(config, profile, earlier)))


def _no_rows(
    config: "Config", profile: Profile, history: Sequence[Profile], overlooked: bool, allow_empty: bool, complete: bool
) -> Iterator[Finding]:
    if not profile.empty_pages and not complete:  # no listing page has been reached yet
        return
    nothing = f"The row selector {config.row_selector!r} finds no rows"
    known = {headline for run in history for headline in (run.headline, run.unexplained_headline)} - {None}
    if overlooked or profile.most_rows:
        yield Finding("no-rows", f"{nothing}, though the page has a list.")
    elif not allow_empty:
        yield Finding("no-rows", f"{nothing}. If this list is sometimes rightly empty, pass --allow-empty.")
    elif profile.unexplained and known and profile.unexplained_headline not in known:
        yield Finding("holding-page", f"{profile.unexplained} shows another page in place of the list.")


def _pager(config: "Config", profile: Profile, history: Sequence[Profile]) -> Iterator[Finding]:
    """A pager that used to lead further has changed, and mapping again may mend it."""
    pager = getattr(config.pager, "selector", None) or getattr(config.pager, "path", None)
    rule = f"the pager (selector {pager!r})" if pager else "the config"
    last = history[0] if history else None
    is_shorter = last is not None and profile.pages < last.pages
    stops_at_once = is_shorter and profile.pages <= profile.ends + 1
    if url := profile.unfollowed or (profile.hinted if is_shorter and last and not last.hinted else None):
        is_new = last is not None and not last.unfollowed and (bool(profile.unfollowed) or stops_at_once)
        text = f"{url} shows that more pages follow, but {rule} finds no way to them."
        yield Finding("pager-changed" if is_new else "pager-gone", text, odds(1, profile.pages + 1), "shown")
    elif stops_at_once and not profile.empty_pages and (short := profile.signs.get("short")):
        if last and "short" not in last.signs and not profile.signs.keys() & {"torn", "teaser", "gated", "repeat"}:
            yield Finding("pager-changed", _TELLS["short"][1].format(remark=short.remark))
    elif last and is_shorter and last.ends and profile.pages == 1 and not profile.ends and "repeat" in profile.signs:
        yield Finding("pager-changed", f"The next page that {rule} leads to only repeats the first.")


def _odd_pages(config: "Config", profile: Profile, history: Sequence[Profile], complete: bool) -> Iterator[Finding]:
    for sign, seen in profile.signs.items():
        if _is_amiss(sign, config, profile, history):
            cause, text = _TELLS[sign]
            text = text.format(url=seen.url, remark=seen.remark)
            text += f" That goes for {seen.pages:,} pages." if seen.pages > 1 and sign != "short" else ""
            if seen.rows:
                size = odds(seen.rows, profile.rows + seen.rows)
            elif cause in _OF_ONE_PLACE:
                size = odds(seen.pages, profile.pages + seen.pages)
            else:
                size = odds(seen.pages, profile.details if sign in _OF_DETAILS else profile.pages + profile.details)
            yield Finding(cause, text, size, sign if cause == "dead-end" or sign == "outsiders" else "")
    # Listings that are found by following links overlap, so only the largest total says anything.
    is_unchecked = complete and config.follow_links and "short" not in profile.signs
    if is_unchecked and is_short(profile.rows, profile.most_rows, rough=True):
        text = _TELLS["short"][1].format(remark=f"{profile.most_rows:,} rows, but only {profile.rows:,}")
        yield Finding("stated-total", text, odds(profile.most_rows - profile.rows, profile.most_rows))


def _is_amiss(sign: Sign, config: "Config", profile: Profile, history: Sequence[Profile]) -> bool:
    """Some signs are a fault on one site and a habit on another."""
    from gluecrawl.extract.paging import guesses_end, has_uneven_pages

    runs, seen = (profile, *history), profile.signs[sign]
    has_fewer = bool(history) and profile.rows < history[0].rows
    if sign in ("thin", "empty end") and has_uneven_pages(config.pager):
        return False
    if sign == "torn":
        return (
            bool(profile.closed)
            or seen.pages < profile.pages
            or (profile.pages == 1 and (has_fewer or not any(sign in run.signs for run in history)))
        )
    if sign == "torn detail":
        return (
            bool(profile.closed_details) or seen.pages < profile.details or any(run.closed_details for run in history)
        )
    if sign == "unclosed":
        return profile.closed >= seen.pages or (has_fewer and history[0].closed >= history[0].pages)
    if sign in ("repeat", "bare end", "dead end", "empty end"):
        if any(sign in run.overruns for run in runs) or guesses_end(config.pager):
            return False
        if any(sign in run.signs for run in history):  # a pager that leads on from every full page
            return has_fewer and sign != "empty end"
        return has_fewer or sign != "empty end"
    if sign == "blank detail":
        usual = sum(column.source == "detail" and column.fill >= ALWAYS for column in config.columns)
        return usual > 1
    return True


def _empty_listings(
    profile: Profile, history: Sequence[Profile], overlooked: bool, allow_empty: bool
) -> Iterator[Finding]:
    """A start page without rows, beside others that have them."""
    if profile.unexplained and (overlooked or not allow_empty) and not any(run.unexplained for run in history):
        has_emptied = bool(history) and profile.pages < history[0].pages and not any(r.empty_pages for r in history)
        has_new_list = not set(profile.other_lists).issuperset(profile.unread_lists)
        if has_emptied or has_new_list or profile.unexplained_headline != profile.headline:
            text = f"{profile.unexplained} has no rows, and does not say that the list is empty."
            yield Finding("holding-page", text, odds(profile.empty_pages, profile.pages + profile.empty_pages))


def _notes(config: "Config", profile: Profile, history: Sequence[Profile]) -> Iterator[str]:
    for column in config.columns:
        if (counts := profile.columns.get(column.name)) is None:
            continue
        if counts.unparsed:
            yield (
                f"Column '{column.name}': {counts.unparsed:,} of {counts.filled:,} cells could not be read as a "
                f"{column.type} and are empty, such as {', '.join(map(repr, counts.unparsed_samples))}."
            )
        if measures := units.mixed(counts.units):
            yield f"Column '{column.name}' has numbers in {' and '.join(measures)}. Make it a text to keep the unit."
        usual = min((run.fill(column.name) for run in history), default=column.fill)
        if counts.cells >= 5 and profile.fill(column.name) < (1 if history and usual == 1 else usual / 2):
            yield f"Column '{column.name}' is filled in {counts.filled:,} of {counts.cells:,} rows; it was {usual:.0%}."
