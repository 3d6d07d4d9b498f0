"""What the click panel's form says: the elements that were clicked, and what they could be used as."""

from gluecrawl.columns import Wanted
from gluecrawl.errors import UsageError
from gluecrawl.extract.config import PARENT_LINK, WHOLE_PAGE
from gluecrawl.extract.paging.controls import CONTROLS, control_fetch, label
from gluecrawl.mapper.clicks import lists
from gluecrawl.mapper.clicks.samples import Click, SamplePages
from gluecrawl.mapper.goal.goals import read_goal
from gluecrawl.mapper.verifying.doubts import NOT_FOUND
from gluecrawl.server.dashboard.calls import Call
from gluecrawl.server.dashboard.copies import as_shown

MOST_CLICKS = 8
LONGEST_PAGER_LABEL = 20


class Panel:
    """`whole` is the job's config. `config` is the part that the clicks are about: the same, or that of child rows."""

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
