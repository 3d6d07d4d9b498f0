"""The panel that clicks on the saved page open: what they could mean, what each would read, and saving one.

The form holds all its state. The change that is saved is worked out again from the same fields as its preview.
"""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple, get_args

from msgspec.structs import replace
from starlette.responses import Response
from turbohtml import Element

from gluecrawl.columns import ColumnType, DateOrder, Wanted
from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.extract.cells import locator_of
from gluecrawl.extract.config import PARENT_LINK, WHOLE_PAGE, Config, dump_config
from gluecrawl.extract.paging.controls import CONTROLS, control_fetch, label
from gluecrawl.jobs.spec import Action, plan_remap
from gluecrawl.mapper import corrections
from gluecrawl.mapper.clicks import lists
from gluecrawl.mapper.clicks.in_json import strings_in
from gluecrawl.mapper.clicks.samples import Click, SamplePages
from gluecrawl.mapper.clicks.skipping import ways_to_skip
from gluecrawl.mapper.clicks.values import KINDS, MOST_RECORDS, Asked, ValueChoice, columns_for
from gluecrawl.mapper.goal.goals import read_goal
from gluecrawl.mapper.verifying.doubts import NOT_FOUND, settled
from gluecrawl.mapper.verifying.verify import measure
from gluecrawl.pages.page import Page
from gluecrawl.pages.text import inline_text
from gluecrawl.server.dashboard.calls import Call
from gluecrawl.server.dashboard.copies import as_shown, state_of
from gluecrawl.server.limits import NEW_RUNS
from gluecrawl.server.routing import Endpoints
from gluecrawl.wording import counted

endpoint = Endpoints()
USES = {
    "column": "A column",
    "list": "This list",
    "skip": "Not a row",
    "detail": "The row's page",
    "next": "The next page",
}
MOST_CLICKS = 8
ROWS_SHOWN = 60  # of each page
LONGEST_PAGER_LABEL = 20
UNNAMED = "new column"


class Option(NamedTuple):
    kind: str
    shows: str


class PreviewRow(NamedTuple):
    cells: dict[str, Any]
    mark: str = ""  # what the form sends to say that this value is wrong


@dataclass
class Proposal:
    """What the form's fields come to."""

    options: list[Option] = field(default_factory=list)
    chosen: int = 0
    lists: list[Option] = field(default_factory=list)  # that a value outside the job's rows could belong to
    chosen_list: int = 0
    action: Action | None = None
    problem: str | None = None
    note: str | None = None
    columns: list[tuple[str, ColumnType]] = field(default_factory=list)
    pages: list[tuple[str, list[PreviewRow]]] = field(default_factory=list)
    marked: list[Element] = field(default_factory=list)


class Panel:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.copy, self.whole = as_shown(call)
        self.config, self.samples = self.whole, self.copy.samples
        clicks = self.copy.clicks(call.texts("at"))
        if not clicks:
            raise UsageError("Click a value on the saved page.")
        self.on_detail = clicks[-1].page in self.samples.details
        clicks = [click for click in clicks if (click.page in self.samples.details) == self.on_detail]
        children = self.whole.children if self.on_detail else None
        if children and (call.text("use") == "list" or lists.record_of(clicks[-1], children.rows) is not None):
            # The detail pages are the listings of child rows.
            pages = list(dict.fromkeys([clicks[-1].page, *self.samples.details]))
            self.config, self.samples = children.rows, SamplePages(pages, [], [])
        self.has_rows = len(self.config.missing) < len(self.config.columns)
        self.clicks = self._one_in_each_record(clicks)
        self.uses = self._uses()
        self.use = call.text("use") if call.text("use") in self.uses else self.uses[0]
        self.name = next(iter(call.texts("column")), "") or call.text("new_name")
        self.proposal = Proposal()
        ways = {
            "column": self._as_column,
            "list": self._as_list,
            "skip": self._as_skip,
            "detail": self._as_detail,
            "next": self._as_next,
        }
        try:
            ways[self.use]()
        except GluecrawlError as error:
            self.proposal.action, self.proposal.problem = None, str(error)

    @property
    def names(self) -> list[str]:
        """The columns that are there, and those of the goal that were not found."""
        asked = [ask.name for ask in read_goal(Wanted(goal=self.call.job.target.goal)).asks]
        lacked = [name for name in asked if NOT_FOUND.format(name) in self.whole.doubts]
        columns = self.config.columns if self.config is self.whole else self.whole.output_columns
        return list(dict.fromkeys([*(column.name for column in columns if column.name != PARENT_LINK), *lacked]))

    def _one_in_each_record(self, clicks: list[Click]) -> list[Click]:
        """A later click in the same row takes the place of the earlier one."""
        details, is_list = self.samples.details, self.call.text("use") == "list" or not self.has_rows
        rows = (None if is_list else lists.record_of(click, self.config) for click in clicks)
        rows = (click.element if row is None else row for click, row in zip(clicks, rows, strict=True))
        by_row = {click.page if click.page in details else row: click for click, row in zip(clicks, rows, strict=True)}
        return [*(click for click in by_row.values() if click != clicks[-1]), clicks[-1]][-MOST_CLICKS:]

    def _uses(self) -> list[str]:
        """The likeliest first."""
        click, config = self.clicks[-1], self.config
        if click.page in self.samples.details:
            return ["column", *["list"] * bool(config.children)]
        if config is not self.whole:
            return ["column", "list", "skip"]
        control = click.element.closest(CONTROLS)
        is_link = control is not None and control_fetch(control, click.page) is not None
        if config.row_selector != WHOLE_PAGE and lists.record_of(click, config) is not None:
            return ["column", "list", "skip", *["detail"] * is_link]
        if config.data is not None or config.row_selector == WHOLE_PAGE:
            return ["column", "list", *["skip"] * (config.data is not None)]
        if control is None or not is_link or click.page is not self.samples.shown[0]:
            return ["list", "column"]
        return ["next", "list", "column"] if len(label(control)) <= LONGEST_PAGER_LABEL else ["list", "column", "next"]

    def _choose(self, options: list[Option], problem: str) -> int:
        if not options:
            raise UsageError(problem)
        self.proposal.options = options
        self.proposal.chosen = min(self.call.number("option", 0), len(options) - 1)
        return self.proposal.chosen

    def _as_column(self) -> None:
        type, _, order = self.call.text("type").partition(":")
        if type not in ("", *get_args(ColumnType)) or order not in ("", *get_args(DateOrder)):
            raise UsageError("Choose one of the types.")
        name, is_new = self.name or UNNAMED, not any(self.call.texts("column"))
        asked_for = [column.type for column in self.call.job.target.columns if column.name == name]
        held = [column.type for column in self.config.columns if column.name == name and column.selector]
        asked = Asked(name, next(iter(held + asked_for), None), type or None, self.call.text("part"))  # type: ignore[arg-type]
        config, choice = self._value(asked)
        if is_new and name in (column.name for column in config.columns if column.selector):
            raise UsageError(f"The column {name!r} is named twice. Choose it under “Column”, or give another name.")
        config = corrections.with_column(settled(config, [name]), choice.column)
        if choice.column.source == "detail":
            config.detail_link = corrections.record_link(
                config, self.samples.listings(config)[0], self.samples.shown[0]
            )
        change = f"Pointed {name} at {choice.clicked!r:.80}."
        key = [c.name for c in config.columns if c.name != name and c.selector and c.source == choice.column.source]
        self._propose(config, change, [*key[:1], name], choice, order or None)
        if not self.name:
            self.proposal.action = None

    def _value(self, asked: Asked) -> tuple[Config, ValueChoice]:
        config, found = self._in_rows(asked)
        wrong = set(self.call.texts("wrong"))
        right = [each for each in found if wrong.isdisjoint(f"{n}:{text}" for n, text in enumerate(each.texts))]
        if found and wrong and found[0].clicked not in [mark.partition(":")[2] for mark in wrong]:
            right = [each for each in right if each.clicked == found[0].clicked]  # what was clicked is still right
        problem = "Nothing can be read there. Click the value itself, or another one like it."
        problem = "That is not a part of the text. Copy it from the page." if asked.part else problem
        problem = "Click the right value of that row on the saved page." if found else problem
        options = [Option(each.kind, " · ".join(_distinct([each.clicked, *each.texts]))) for each in right]
        return config, right[self._choose(options, problem)]

    def _in_rows(self, asked: Asked) -> tuple[Config, list[ValueChoice]]:
        """A value outside the job's rows may be about them, as a heading is, or may stand in other rows."""
        config, clicks, samples, proposal = self.config, self.clicks, self.samples, self.proposal
        if clicks[-1].page in samples.details or (self.has_rows and lists.record_of(clicks[-1], config) is not None):
            return config, columns_for(clicks, config, samples, asked)
        found = columns_for(clicks, config, samples, asked) if self.has_rows else []
        if found and config.data is not None:
            return config, found
        others = lists.lists_holding(clicks, samples)
        proposal.lists = [Option("The rows as they are", "")] * bool(found) + list(map(_list_option, others))
        is_about_them = bool(found) and (len(set(found[0].texts) - {None}) > 1 or not others[1:])
        likeliest = 0 if is_about_them else len(proposal.lists) - len(others)
        proposal.chosen_list = min(self.call.number("rows", likeliest), len(proposal.lists) - 1)
        if found and not proposal.chosen_list:
            return config, found
        rows, records = others[proposal.chosen_list - bool(found)]
        if self.has_rows:
            proposal.note = f"This makes a list of {counted(len(records), 'row')} the job's rows, for all its columns."
        config = lists.moved_to(rows, config, samples)
        return config, columns_for(clicks, config, samples, asked)

    def _as_detail(self) -> None:
        found = columns_for(self.clicks, self.config, self.samples, Asked("url"))
        links = [each for each in found if each.kind == KINDS["link"]]
        options = [Option(each.kind, " · ".join(_distinct(each.texts))) for each in links]
        column = links[self._choose(options, "That is no link. Click the link to a row's own page.")].column
        link = locator_of(column)
        change = "Chose the link to each row's own page."
        self.proposal.action = Action(
            "correct", {"config": dump_config(replace(self.config, detail_link=link)), "change": change}
        )
        self.proposal.note = "Columns from detail pages will be read from where this link leads."

    def _as_list(self) -> None:
        found = lists.lists_holding(self.clicks, self.samples)
        rows, records = found[self._choose(list(map(_list_option, found)), "")]
        config = lists.moved_to(rows, self.config, self.samples)
        if len(config.missing) == len(config.columns):
            raise UsageError("None of the columns was found in these rows. Choose “A column”, and say which this is.")
        self._propose(config, f"Chose a list of {counted(len(records), 'row')}.")
        self.proposal.marked = records

    def _as_skip(self) -> None:
        found = ways_to_skip(self.clicks, self.config, self.samples)
        options = [
            Option(f"Leave out {counted(len(way.left_out), 'row')} {way.said}".strip(), _starts(way.left_out[::-1]))
            for way in found
        ]
        way = found[self._choose(options, "Nothing tells this row from the others. Click a word that marks its kind.")]
        self._propose(way.config, f"Left out rows like {_starts(way.left_out[:1])!r}.")
        self.proposal.note = "Rows of this kind are left out on every page, and in every later run."
        self.proposal.marked = [row for row in way.left_out if isinstance(row, Element)]

    def _as_next(self) -> None:
        click = self.clicks[-1]
        control = click.element.closest(CONTROLS)
        if control is not None and (fetch := control_fetch(control, click.page)):
            self.proposal.marked = [control]
            self.proposal.note = f"It leads to {fetch.url}. It is tried on the following pages before it is saved."
            self.proposal.action = Action("set_next_link", {"url": fetch.url})
            if not self.call.job.config_version:
                raise UsageError("Save a column first, then choose the next page.")

    def _propose(
        self,
        config: Config,
        change: str,
        names: list[str] | None = None,
        choice: ValueChoice | None = None,
        order: Any = None,
    ) -> None:
        """The preview is what a run would read from the saved pages."""
        config, samples, proposal = deepcopy(config), self.samples, self.proposal
        listings = samples.listings(config)
        measure(config, listings, samples.details, Wanted(date_order=order))
        shown = [c for c in config.columns if (c.name in names if names else c.source == "listing" and c.selector)]
        proposal.columns = [(c.name, c.type) for c in sorted(shown, key=lambda c: [c.name] == (names or [])[-1:])]
        is_whole = self.config is self.whole
        whole = config if is_whole else corrections.with_child_rows(self.whole, config, (names or [])[-1:])
        proposal.action = Action("correct", {"config": dump_config(whole), "change": change})
        marks = [f"{n}:{text}" for n, text in enumerate(choice.texts)] if choice else []
        source = choice.column.source if choice else "listing"
        if source == "detail":
            rows = [
                PreviewRow(config.read_detail(p).cells, mark) for p, mark in zip(samples.details, marks, strict=False)
            ]
            proposal.pages = [(counted(len(rows), "detail page"), rows)]
        else:
            proposal.pages = _listing_previews(config, listings, marks, choice.column.name if choice else None)
        if choice and (source == "detail" or config.data is None):
            for page in samples.details if source == "detail" else listings:
                proposal.marked += [e for row in config.elements(page, source) for e in row[choice.column.name]]


def _listing_previews(
    config: Config, listings: list[Page], marks: list[str], name: str | None
) -> list[tuple[str, list[PreviewRow]]]:
    previews, left = [], iter(marks)
    for number, page in enumerate(listings, 1):
        # A choice has a text for every record, also for one with no cell, which is no row.
        by_record = {_key(record): next(left, "") for record in config.records(page)[:MOST_RECORDS]}
        pairs = zip(config.rows(page), config.row_records(page), strict=True)
        rows = [PreviewRow(cells, by_record.get(_key(record), "")) for cells, record in pairs]
        empty = sum(row.cells[name] is None for row in rows) if name else 0
        title = f"Page {number}: {counted(len(rows), 'row')}" + f", {empty} with no value" * bool(empty)
        previews.append((title, rows[:ROWS_SHOWN]))
    return previews


def _key(record: Any) -> Any:
    return record if isinstance(record, Element) else repr(record)


def _distinct(texts: list[str | None]) -> list[str]:
    return [text[:80] for text in dict.fromkeys(texts) if text][:3]


def _starts(records: list[Any]) -> str:
    texts = (inline_text(row) if isinstance(row, Element) else ", ".join(strings_in(row)) for row in records[:3])
    return " · ".join(_distinct([text[:50] for text in texts]))


def _list_option(choice: lists.RowChoice) -> Option:
    if choice.rows.row_selector == WHOLE_PAGE:
        return Option("The page as one row", "")
    return Option(counted(len(choice.records), "row"), _starts(choice.records))


@endpoint("GET", "/jobs/{job}/clicks")
def show_panel(call: Call) -> Response:
    panel = Panel(call)
    places = panel.copy.places
    return call.page(
        "clicks",
        job=call.job,
        panel=panel,
        proposal=panel.proposal,
        given=call.text,
        wrong=call.texts("wrong"),
        clicked=[places[click.element] for click in panel.clicks],
        marked=[places[element] for element in panel.proposal.marked if element in places],
        state=state_of(call),
        uses=USES,
    )


@endpoint("POST", "/jobs/{job}/clicks", limit=NEW_RUNS)
def save(call: Call) -> Response:
    panel = Panel(call)
    if panel.proposal.action is None:
        raise UsageError(panel.proposal.problem or "Choose the column, or give the new one a name.")
    notes = call.service.run_action(call.job, plan_remap(call.job, {})[0], panel.proposal.action)
    role = "detail" if panel.on_detail else "listing"
    return call.go(f"/jobs/{call.job.id}/check?source={role}", *notes)
