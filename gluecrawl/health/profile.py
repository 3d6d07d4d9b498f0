"""Figures about what a run read. They stay small however long the run is."""

from typing import Any

from msgspec import Struct

ALWAYS = 0.9  # a column that is filled less often than this is optional
FEW_ROWS = 3
FIRST_ROWS = 12
FIRST_VALUES = 30
LONGEST_VALUE = 120
_MOST_VALUES = 60
_MOST_NAMES = 12
MOST_PARTS = 300


def _union(mine: list[str], others: list[str], most: int = _MOST_NAMES) -> None:
    if others != mine:
        mine += [other for other in others if other not in mine][: max(most - len(mine), 0)]


def _merge(mine: dict[str, str], others: dict[str, str], most: int) -> None:
    if len(mine) < most and not others.keys() <= mine.keys():
        mine |= others | mine


class ColumnProfile(Struct, omit_defaults=True):
    cells: int = 0
    filled: int = 0  # the page had text for it, whether or not that parsed
    unparsed: int = 0
    first: tuple[int, int, int] = (0, 0, 0)  # the same three figures for the first page alone
    blank_pages: int = 0  # pages of several rows without one value
    unparsed_samples: list[str] = []
    values: list[Any] = []  # from the first rows, then one from each later page
    first_cells: list[Any] = []  # those of the first rows, with their gaps
    # About the elements that were read:
    selector: str | None = None
    marks: list[str] = []  # their tags and classes
    currencies: list[str] = []
    struck: list[str] = []  # the marks of those that are struck out, or of such parts within them
    matches: int = 0  # the most that the selector found in one row
    fewest: int = 0  # and the fewest, where it found any
    followers: dict[str, str] = {}  # for each mark, that of the element after it
    stand_ins: dict[str, str] = {}  # the parts that only rows without this cell have
    rivalled: int = 0  # inspected rows where the selector also finds another value

    def add(self, other: "ColumnProfile") -> None:
        self.first = self.first if self.cells else other.first
        self.first_cells = self.first_cells or other.first_cells
        self.selector = self.selector or other.selector
        self.cells += other.cells
        self.filled += other.filled
        self.unparsed += other.unparsed
        self.blank_pages += other.blank_pages
        self.matches = max(self.matches, other.matches)
        self.fewest = min(self.fewest or other.fewest, other.fewest or self.fewest)
        _merge(self.followers, other.followers, _MOST_NAMES)
        _merge(self.stand_ins, other.stand_ins, MOST_PARTS)
        self.rivalled += other.rivalled
        if len(self.values) < _MOST_VALUES:
            self.values += other.values[: max(FIRST_VALUES - len(self.values), 1)]
        _union(self.unparsed_samples, other.unparsed_samples, 3)
        _union(self.struck, other.struck)
        _union(self.marks, other.marks)
        _union(self.currencies, other.currencies)


class Profile(Struct, omit_defaults=True):
    pages: int = 0  # listing pages that had rows
    rows: int = 0
    selector: str | None = None  # of the rows
    columns: dict[str, ColumnProfile] = {}
    detail_links: int = 0
    details: int = 0
    blank_details: int = 0
    strays: int = 0  # elements built like the rows, and beside them, that the row selector missed
    blanks: int = 0  # records built like a row, in which no column found anything
    excludes_nothing: bool = False  # some row lacks a cell, while the row selector's :not() has no effect
    parts: dict[str, str] = {}  # the tag and classes of each kind of element in the rows, with one of its texts
    texts: list[str] = []  # what each of the first rows shows
    places: list[str] = []  # the tags and classes of what holds the rows
    scattered: bool = False  # a page's first and last rows stand under different chains of tags
    headline: str | None = None  # of the first page with rows
    # Pages where the pager ended:
    ends: int = 0
    unfollowed: str | None = None  # one that shows that more pages follow
    hinted: str | None = None  # one that merely links to an address like a next page's
    denials: int = 0  # those that have rows, yet say that nothing was found
    other_lists: list[str] = []  # their menus and boxes
    # Pages without rows:
    empty_pages: int = 0
    unexplained: str | None = None  # one that does not say that it is empty
    unexplained_headline: str | None = None
    unread_lists: list[str] = []  # the lists that such pages do hold
    # The site's own totals: the highest on any page, and the sum over each listing's last page.
    most_rows: int = 0
    most_pages: int = 0
    final_rows: int = 0
    final_pages: int = 0

    def fill(self, column: str) -> float:
        return self.columns[column].filled / self.columns[column].cells if column in self.columns else 0.0

    def add(self, other: "Profile") -> None:
        self.selector = self.selector or other.selector
        self.pages += other.pages
        self.rows += other.rows
        self.detail_links += other.detail_links
        self.details += other.details
        self.blank_details += other.blank_details
        self.strays += other.strays
        self.blanks += other.blanks
        self.ends += other.ends
        self.denials += other.denials
        self.empty_pages += other.empty_pages
        self.final_rows += other.final_rows
        self.final_pages += other.final_pages
        self.most_rows = max(self.most_rows, other.most_rows)
        self.most_pages = max(self.most_pages, other.most_pages)
        self.scattered |= other.scattered
        self.excludes_nothing |= other.excludes_nothing
        self.headline = other.headline if self.headline is None else self.headline
        self.texts = self.texts or other.texts
        self.unfollowed = self.unfollowed or other.unfollowed
        self.hinted = self.hinted or other.hinted
        if not self.unexplained:
            self.unexplained, self.unexplained_headline = other.unexplained, other.unexplained_headline
        _merge(self.parts, other.parts, MOST_PARTS)
        _union(self.other_lists, other.other_lists, MOST_PARTS)
        _union(self.unread_lists, other.unread_lists, MOST_PARTS)
        _union(self.places, other.places)
        for name, column in other.columns.items():
            if name not in self.columns:
                self.columns[name] = ColumnProfile()
            self.columns[name].add(column)
