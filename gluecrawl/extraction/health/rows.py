"""Whether the row selector still finds the listing's rows: all of them, and nothing else."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gluecrawl.extraction.health.tally import ALWAYS, FEW_ROWS, Tally

if TYPE_CHECKING:
    from gluecrawl.extraction.config import Config


def row_drift(config: "Config", tally: Tally, history: Sequence[Tally]) -> Iterator[str]:
    rows = f"The row selector {config.row_selector!r}"
    if history and tally.strays > 1.5 * max(run.strays / run.pages for run in history) * tally.pages:
        yield f"{rows} misses {tally.strays} items that are built like its rows."
    shrunk = bool(history) and tally.rows <= FEW_ROWS and all(run.rows > 3 * tally.rows for run in history)
    lists_are_known = not tally.ends or any(run.ends for run in history)  # they are noted on last pages
    if (
        shrunk
        and lists_are_known
        and not all(any(name in run.other_lists for run in history) for name in tally.other_lists)
    ):
        yield f"{rows} finds only {tally.rows} of the usual {history[0].rows:,} rows, on a page that has a new list."
    usual = [column.name for column in config.columns if column.fill >= ALWAYS]
    new_gaps = [name for name in usual if all(tally.fill(name) < run.fill(name) for run in history)]
    headers = [
        c for c in config.columns if c.header and c.name in tally.columns and c.header in tally.columns[c.name].values
    ]
    had_headers = any(
        c.header in run.columns[c.name].values for c in headers for run in history if c.name in run.columns
    )
    if history and ((tally.excludes_nothing and len(new_gaps) > 1) or (len(headers) > 1 and not had_headers)):
        yield f"{rows} no longer leaves out the headings or adverts among the rows."
    moved = bool(tally.places) and not any(place in run.places for place in tally.places for run in history)
    if history and moved and tally.denials == tally.pages and not any(run.denials for run in history):
        yield f"{rows} finds items outside the list, on a page that says that nothing was found."
    just_healed = bool(history) and tally.selector != history[0].selector
    if just_healed and moved and _first_page(tally) < 0.4 * min(map(_first_page, history)):
        yield f"{rows} finds far fewer rows than the list had, in another part of the page."
    if config.detail_link and any(column.source == "detail" and column.selector for column in config.columns):
        linked = min((run.detail_links / run.rows for run in history), default=0.0)
        if not tally.detail_links or (linked >= ALWAYS and tally.detail_links <= 0.6 * tally.rows):
            yield (
                f"The link to each row's own page (selector {config.detail_link.selector!r}) "
                f"is in only {tally.detail_links} of {tally.rows} rows."
            )


def _first_page(run: Tally) -> int:
    return max((column.first[0] for column in run.columns.values()), default=0)
