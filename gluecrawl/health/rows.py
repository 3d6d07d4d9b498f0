"""Whether the row selector still finds the listing's rows: all of them, and nothing else."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gluecrawl.health.findings import Finding, odds
from gluecrawl.health.profile import ALWAYS, FEW_ROWS, Profile
from gluecrawl.wording import counted

if TYPE_CHECKING:
    from gluecrawl.extract.config import Config


def row_drift(config: "Config", profile: Profile, history: Sequence[Profile]) -> Iterator[str]:
    for check in (_missed, _intruders, _elsewhere, _ends_at_once) if history else ():
        yield from (f"The row selector {config.row_selector!r} {fault}." for fault in check(config, profile, history))
    if config.detail_link and any(column.source == "detail" and column.selector for column in config.columns):
        linked = min((run.detail_links / run.rows for run in history), default=0.0)
        if not profile.detail_links or (linked >= ALWAYS and profile.detail_links <= 0.6 * profile.rows):
            yield (
                f"The link to each row's own page (selector {config.detail_link.selector!r}) "
                f"is in only {profile.detail_links} of {profile.rows} rows."
            )


def other_boxes(profile: Profile, last: Profile) -> Iterator[Finding]:
    """The first page has a new box of items. Only a person can tell whether those are wanted."""
    size, usual = _first_page(profile), _first_page(last)
    is_paged = _is_paged(profile) and _is_paged(last)
    if size < usual and (missed := _set_apart(profile, last, usual - size if is_paged else 0)):
        text = f"The first page has fewer rows than usual, and shows {counted(missed, 'item')} apart from its list."
        yield Finding("other-rows", text, odds(missed, usual), "apart")
    if is_paged and last.boxes == 1 and profile.fullest_box == usual < size:
        text = f"The first page has {counted(size - usual, 'row')} more than usual, from a new box beside its list."
        yield Finding("other-rows", text, odds(size - usual, size), "added")


def _set_apart(profile: Profile, last: Profile, due: int) -> int:
    """How many records have moved to another box. `due` are those that a page with more to follow is short of."""
    if not (profile.outer_links and last.outer_links):
        return 0
    (above, below), before = profile.outer_links, {*last.outer_links[0], *last.outer_links[1]}
    shown = {*above, *below}
    # What has left a list for a box below it may be over, or sold. That leaves no gap on a full page.
    moved = (shown if due else set(above)).intersection(last.row_links).difference(before, profile.row_links)
    return len(moved) or due * (len(shown) - len(before) == due)


def _is_paged(run: Profile) -> bool:
    return run.pages > run.ends


def _missed(config: "Config", profile: Profile, history: Sequence[Profile]) -> Iterator[str]:
    if profile.strays > 1.5 * max(run.strays / run.pages for run in history) * profile.pages:
        yield f"misses {profile.strays} items that are built like its rows"
    last = history[0]
    if left_out := len(set(profile.other_links).intersection(last.row_links).difference(last.other_links)):
        yield f"misses {left_out} of the last good run's rows, which are still in the list"
    shrunk = profile.rows <= FEW_ROWS and all(run.rows > 3 * profile.rows for run in history)
    lists_are_known = not profile.ends or any(run.ends for run in history)  # they are noted on last pages
    familiar = {name for run in history for name in run.other_lists}
    if shrunk and lists_are_known and not familiar.issuperset(profile.other_lists):
        yield f"finds only {profile.rows} of the usual {history[0].rows:,} rows, on a page that has a new list"


def _intruders(config: "Config", profile: Profile, history: Sequence[Profile]) -> Iterator[str]:
    usual = [column.name for column in config.columns if column.fill >= ALWAYS]
    new_gaps = [name for name in usual if all(profile.fill(name) < run.fill(name) for run in history)]
    new_header_row = _has_header_row(config, profile) and not any(_has_header_row(config, run) for run in history)
    if new_header_row or (profile.excludes_nothing and len(new_gaps) > 1):
        yield "no longer leaves out the headings or adverts among the rows"
    if profile.outsiders and not any(run.outsiders for run in history):
        yield f"takes in {counted(profile.outsiders, 'item')} from a side box, a second copy of the list or an advert"
    has_spread = profile.boxes > 1 and all(
        run.boxes == 1 and _first_page(profile) > 1.5 * _first_page(run) for run in history
    )
    is_scattered = profile.scattered and not any(run.scattered for run in history)
    if profile.selector != history[0].selector and (has_spread or is_scattered):
        yield "finds items in unlike parts of the page, where the rows stood together"
    # New rows push old ones off a full page, and a larger page draws them in from the next.
    links, before = profile.row_links, history[0].row_links
    is_padded = set(links) > set(before) and links[-1:] == before[-1:] and _is_paged(profile)
    if profile.selector != history[0].selector and is_padded and _is_paged(history[0]):
        yield f"finds {counted(len(links) - len(before), 'item')} on top of the rows that filled the first page"


def _has_header_row(config: "Config", run: Profile) -> bool:
    read = (column for column in config.columns if column.header and column.name in run.columns)
    return run.has_headers or sum(column.header in run.columns[column.name].values for column in read) > 1


def _elsewhere(config: "Config", profile: Profile, history: Sequence[Profile]) -> Iterator[str]:
    are_new = [all(place not in run.places for run in history) for place in profile.places]
    if any(are_new) and profile.denials and not any(run.denials for run in history):
        yield "finds items outside the list, on a page that says that nothing was found"
    has_moved = bool(are_new) and all(are_new) and profile.selector != history[0].selector
    if has_moved and _first_page(profile) < 0.4 * min(map(_first_page, history)):
        yield "finds far fewer rows than the list had, in another part of the page"


def _ends_at_once(config: "Config", profile: Profile, history: Sequence[Profile]) -> Iterator[str]:
    """A redesign can hide the pager too. That the list shrank to just one full page on the same day is less likely."""
    last = history[0]
    said_to_be_all = 0 < profile.most_rows <= profile.rows or profile.most_pages == 1
    one_full_page = profile.pages == profile.ends == 1 and not profile.empty_pages and profile.rows == _first_page(last)
    if config.pager and profile.selector != last.selector and last.pages > 1 and one_full_page and not said_to_be_all:
        yield f"finds one full page and no way to a second, where there were {last.pages:,} pages"


def _first_page(run: Profile) -> int:
    return max((column.first[0] for column in run.columns.values()), default=0)
