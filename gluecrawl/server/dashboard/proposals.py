"""The change that the click panel's form comes to, for each use of a click."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec import ValidationError, convert
from msgspec.structs import replace
from turbohtml import Element

from gluecrawl.columns import ColumnType, DateOrder, Wanted
from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.extract.cells import locator_of
from gluecrawl.extract.config import WHOLE_PAGE, Config, dump_config
from gluecrawl.extract.paging.controls import CONTROLS, control_fetch
from gluecrawl.jobs.spec import Action
from gluecrawl.mapper import corrections
from gluecrawl.mapper.clicks import lists
from gluecrawl.mapper.clicks.in_json import strings_in
from gluecrawl.mapper.clicks.skipping import ways_to_skip
from gluecrawl.mapper.clicks.values import KINDS, Asked, ValueChoice, columns_for
from gluecrawl.mapper.verifying.doubts import settled
from gluecrawl.mapper.verifying.verify import measure
from gluecrawl.pages.text import inline_text
from gluecrawl.server.dashboard.panel import Panel
from gluecrawl.server.dashboard.previews import Preview, elements_read, mark_of, preview_of
from gluecrawl.wording import counted

UNNAMED = "new column"


class Offer(NamedTuple):
    """One of the things that a click could mean."""

    kind: str
    shows: str


@dataclass
class Proposal:
    """What the form's fields come to."""

    options: list[Offer] = field(default_factory=list)
    chosen: int = 0
    lists: list[Offer] = field(default_factory=list)  # that a value outside the job's rows could belong to
    chosen_list: int = 0
    action: Action | None = None
    problem: str | None = None
    note: str | None = None
    columns: list[tuple[str, ColumnType]] = field(default_factory=list)
    pages: Preview = field(default_factory=list)
    marked: list[Element] = field(default_factory=list)


def propose(panel: Panel) -> Proposal:
    """After a problem, it still has the options that were found, so that another can be chosen."""
    ways = {"column": _as_column, "list": _as_list, "skip": _as_skip, "detail": _as_detail, "next": _as_next}
    proposal = Proposal()
    try:
        ways[panel.use](panel, proposal)
    except GluecrawlError as error:
        proposal.action, proposal.problem = None, str(error)
    return proposal


def _choose(panel: Panel, proposal: Proposal, options: list[Offer], problem: str) -> int:
    if not options:
        raise UsageError(problem)
    proposal.options = options
    proposal.chosen = min(panel.call.number("option", 0), len(options) - 1)
    return proposal.chosen


def _as_column(panel: Panel, proposal: Proposal) -> None:
    chosen_type, order = _chosen_type(panel.call.text("type"))
    name, is_new = panel.name or UNNAMED, not any(panel.call.texts("column"))
    asked_for = [column.type for column in panel.call.job.target.columns if column.name == name]
    held = [column.type for column in panel.config.columns if column.name == name and column.selector]
    asked = Asked(name, next(iter(held + asked_for), None), chosen_type, panel.call.text("part"))
    config, choice = _value(panel, proposal, asked)
    if is_new and name in (column.name for column in config.columns if column.selector):
        raise UsageError(f"The column {name!r} is named twice. Choose it under “Column”, or give another name.")
    config = corrections.with_column(settled(config, [name]), choice.column)
    if choice.column.source == "detail":
        config.detail_link = corrections.record_link(config, panel.samples.listings(config)[0], panel.samples.shown[0])
    change = f"Pointed {name} at {choice.clicked!r:.80}."
    _propose(panel, proposal, config, change, choice, order)
    if not panel.name:
        proposal.action = None


def _chosen_type(text: str) -> tuple[ColumnType | None, DateOrder | None]:
    """From "number" or "date:dmy". The text is empty for automatic."""
    name, _, order = text.partition(":")
    try:
        return convert((name or None, order or None), tuple[ColumnType | None, DateOrder | None])
    except ValidationError:
        raise UsageError("Choose one of the types.") from None


def _value(panel: Panel, proposal: Proposal, asked: Asked) -> tuple[Config, ValueChoice]:
    config, found = _in_rows(panel, proposal, asked)
    wrong = set(panel.call.texts("wrong"))
    right = [each for each in found if wrong.isdisjoint(mark_of(n, text) for n, text in enumerate(each.texts))]
    if found and wrong and found[0].clicked not in [mark.partition(":")[2] for mark in wrong]:
        right = [each for each in right if each.clicked == found[0].clicked]  # what was clicked is still right
    if found:
        problem = "Click the right value of that row on the saved page."
    elif asked.part:
        problem = "That is not a part of the text. Copy it from the page."
    else:
        problem = "Nothing can be read there. Click the value itself, or another one like it."
    options = [Offer(each.kind, " · ".join(_distinct([each.clicked, *each.texts]))) for each in right]
    return config, right[_choose(panel, proposal, options, problem)]


def _in_rows(panel: Panel, proposal: Proposal, asked: Asked) -> tuple[Config, list[ValueChoice]]:
    """A value outside the job's rows may be about them, as a heading is, or may stand in other rows."""
    config, clicks, samples = panel.config, panel.clicks, panel.samples
    if clicks[-1].page in samples.details or (panel.has_rows and lists.record_of(clicks[-1], config) is not None):
        return config, columns_for(clicks, config, samples, asked)
    found = columns_for(clicks, config, samples, asked) if panel.has_rows else []
    if found and config.data is not None:
        return config, found
    others = lists.lists_holding(clicks, samples)
    proposal.lists = [Offer("The rows as they are", "")] * bool(found) + list(map(_list_offer, others))
    is_about_them = bool(found) and (len(set(found[0].texts) - {None}) > 1 or not others[1:])
    likeliest = 0 if is_about_them else len(proposal.lists) - len(others)
    proposal.chosen_list = min(panel.call.number("rows", likeliest), len(proposal.lists) - 1)
    if found and not proposal.chosen_list:
        return config, found
    rows, records = others[proposal.chosen_list - bool(found)]
    if panel.has_rows:
        proposal.note = f"This makes a list of {counted(len(records), 'row')} the job's rows, for all its columns."
    config = lists.moved_to(rows, config, samples)
    return config, columns_for(clicks, config, samples, asked)


def _as_detail(panel: Panel, proposal: Proposal) -> None:
    found = columns_for(panel.clicks, panel.config, panel.samples, Asked("url"))
    links = [each for each in found if each.kind == KINDS["link"]]
    options = [Offer(each.kind, " · ".join(_distinct(each.texts))) for each in links]
    column = links[_choose(panel, proposal, options, "That is no link. Click the link to a row's own page.")].column
    config = replace(panel.config, detail_link=locator_of(column))
    proposal.action = _correction(config, "Chose the link to each row's own page.")
    proposal.note = "Columns from detail pages will be read from where this link leads."


def _as_list(panel: Panel, proposal: Proposal) -> None:
    found = lists.lists_holding(panel.clicks, panel.samples)
    rows, records = found[_choose(panel, proposal, list(map(_list_offer, found)), "")]
    config = lists.moved_to(rows, panel.config, panel.samples)
    if len(config.missing) == len(config.columns):
        raise UsageError("None of the columns was found in these rows. Choose “A column”, and say which this is.")
    _propose(panel, proposal, config, f"Chose a list of {counted(len(records), 'row')}.")
    proposal.marked = records


def _as_skip(panel: Panel, proposal: Proposal) -> None:
    found = ways_to_skip(panel.clicks, panel.config, panel.samples)
    options = [
        Offer(f"Leave out {counted(len(way.left_out), 'row')} {way.said}".strip(), _starts(way.left_out[::-1]))
        for way in found
    ]
    way = found[
        _choose(panel, proposal, options, "Nothing tells this row from the others. Click a word that marks its kind.")
    ]
    _propose(panel, proposal, way.config, f"Left out rows like {_starts(way.left_out[:1])!r}.")
    proposal.note = "Rows of this kind are left out on every page, and in every later run."
    proposal.marked = [row for row in way.left_out if isinstance(row, Element)]


def _as_next(panel: Panel, proposal: Proposal) -> None:
    click = panel.clicks[-1]
    control = click.element.closest(CONTROLS)
    if control is not None and (fetch := control_fetch(control, click.page)):
        proposal.marked = [control]
        proposal.note = f"It leads to {fetch.url}. It is tried on the following pages before it is saved."
        proposal.action = Action("set_next_link", {"url": fetch.url})
        if not panel.call.job.config_version:
            raise UsageError("Save a column first, then choose the next page.")


def _propose(
    panel: Panel,
    proposal: Proposal,
    config: Config,
    change: str,
    choice: ValueChoice | None = None,
    order: DateOrder | None = None,
) -> None:
    """Offer this config, with its preview. `choice` is given if the change is to one column."""
    config, samples = deepcopy(config), panel.samples
    measure(config, samples.listings(config), samples.details, Wanted(date_order=order))
    changed = [column for column in config.columns if choice and column.name == choice.column.name]
    source = choice.column.source if choice else "listing"
    others = [c for c in config.columns if c not in changed and c.source == source and c.selector]
    shown = [*others[:1], *changed] if choice else others  # one other column tells the rows apart
    proposal.columns = [(column.name, column.type) for column in shown]
    proposal.pages = preview_of(config, samples, choice)
    proposal.marked = elements_read(config, samples, choice.column) if choice else []
    if panel.config is not panel.whole:
        config = corrections.with_child_rows(panel.whole, config, [column.name for column in changed])
    proposal.action = _correction(config, change)


def _correction(config: Config, change: str) -> Action:
    return Action("correct", {"config": dump_config(config), "change": change})


def _distinct(texts: list[str | None]) -> list[str]:
    return [text[:80] for text in dict.fromkeys(texts) if text][:3]


def _starts(records: list[Any]) -> str:
    texts = (inline_text(row) if isinstance(row, Element) else ", ".join(strings_in(row)) for row in records[:3])
    return " · ".join(_distinct([text[:50] for text in texts]))


def _list_offer(choice: lists.RowChoice) -> Offer:
    if choice.rows.row_selector == WHOLE_PAGE:
        return Offer("The page as one row", "")
    return Offer(counted(len(choice.records), "row"), _starts(choice.records))
