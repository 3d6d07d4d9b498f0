"""What a page gave, in figures. A run's profile is the sum of its pages', and stays small however long the run is."""

from collections.abc import Collection
from typing import Any, Literal

from msgspec import Struct, field

ALWAYS = 0.9  # a column that is filled less often than this is optional
FEW_ROWS = 3
FIRST_ROWS = 12
FIRST_VALUES = 30
LONGEST_VALUE = 120
MOST_PARTS = 300
_MOST_VALUES = 60
_MOST_NAMES = 12
_MOST_LOOKS = 10
_ODD_STATES = {"struck", "rivalled", "misplaced", "badged"}

# How a page can stand out among the others of its listing.
Sign = Literal[
    "unclosed",
    "torn",
    "thin",
    "other rows",
    "outsiders",
    "teaser",
    "gated",
    "dead end",
    "other layout",
    "other page",
    "repeat",
    "skipped",
    "bare end",
    "empty end",
    "more behind",
    "hole",
    "unreached",
    "short",
    "moving",
    "blank detail",
    "torn detail",
    "other record",
]


def _union(mine: list[str], others: list[str], most: int = _MOST_NAMES) -> None:
    if others and others != mine:
        mine += [other for other in others if other not in mine][: max(most - len(mine), 0)]


def _merge(mine: dict[str, str], others: dict[str, str], most: int) -> None:
    if others and len(mine) < most and not others.keys() <= mine.keys():
        mine |= others | mine


class Sighting(Struct):
    """The pages that showed one sign."""

    url: str  # the first of them
    remark: str  # about that one
    pages: int = 0
    rows: int = 0  # that may be missing for it


class ColumnProfile(Struct, omit_defaults=True):
    cells: int = 0
    filled: int = 0  # the page had text for it, whether or not that parsed
    unparsed: int = 0
    first: tuple[int, int, int] = (0, 0, 0)  # the same three figures for the first page alone
    unparsed_samples: list[str] = []
    values: list[Any] = []  # from the first rows, then one from each later page
    first_cells: list[Any] = []  # those of the first rows, with their gaps
    tail: int = 0  # the rows that lack it at a page's end; of a run, at its listings' ends
    late: int = 0  # of a run: like rows that began to lack it just where a page turned, with no word of why
    # Of one page:
    last: Any = None
    constant: bool = False
    is_money: bool = False
    terms: dict[
        str, bool
    ] = {}  # periods and taxes that its amounts name, and whether all do; a run has its first page's
    # About how its numbers are written:
    units: list[str] = field(default_factory=list, name="currencies")
    decimals: list[str] = []  # the decimal marks that cells prove, as "12,50" does
    ambiguous: bool = False  # some cell depends on the mark, as "1,299" does
    # About the elements that were read:
    selector: str | None = None
    marks: list[str] = []  # their tags and classes
    struck: list[str] = []  # the marks of those that are struck out, or of such parts within them
    badges: list[str] = []  # the marks of labels within them, such as "New"
    withheld: list[str] = []  # of a detail page's text: the words that stand in for it, or for the rest of it
    echoes: list[str] = []  # other columns that held the very same texts on a page
    matches: int = 0  # the most that the selector found in one row
    fewest: int = 0  # and the fewest, where it found any
    followers: dict[str, str] = {}  # for each mark, that of the element after it
    # Where it goes by place: by the number of like elements there, the text that was read and then the others'
    peers: dict[int, list[list[str]]] = {}
    stand_ins: dict[str, str] = {}  # the parts that only rows without this cell have
    rivalled: int = 0  # inspected rows where the selector also finds another value
    # Pages on which the column looks alike are summed apart too, so that a few odd ones are not lost in the total.
    look: str = ""  # of one page; what follows a "|" matters less
    looks: dict[str, "ColumnProfile"] = {}  # of a run, that of its first page first
    url: str = ""  # of a look: its first page

    @property
    def first_look(self) -> "ColumnProfile":
        """The first pages that had values. Runs from before there were looks have only their total."""
        return next((look for look in self.looks.values() if look.values), self)

    def add(self, page: "ColumnProfile", url: str) -> None:
        if not self.cells:
            self.first, self.first_cells, self.terms = page.first, page.first_cells, page.terms
        self.matches = max(self.matches, page.matches)
        self.fewest = min(self.fewest or page.fewest, page.fewest or self.fewest)
        self.ambiguous |= page.ambiguous
        _union(self.decimals, page.decimals)
        _merge(self.followers, page.followers, _MOST_NAMES)
        for count, rows in page.peers.items() if len(self.peers) < _MOST_LOOKS else ():
            kept = self.peers.setdefault(count, [])
            kept += rows[: max(FEW_ROWS - len(kept), 0)]
        if len(self.values) < _MOST_VALUES:
            self.values += page.values[: max(FIRST_VALUES - len(self.values), 1)]
        self._count(page)
        name = page.look
        if name not in self.looks and len(self.looks) >= _MOST_LOOKS:
            name = name.partition("|")[0] if len(self.looks) < 3 * _MOST_LOOKS else "others"
        if (look := self.looks.get(name)) is None:
            look = self.looks[name] = ColumnProfile(url=url)
        if len(look.values) < FIRST_ROWS:
            look.values += page.values[: FIRST_ROWS - len(look.values)]
        look._count(page)

    def _count(self, page: "ColumnProfile") -> None:
        self.selector = self.selector or page.selector
        self.cells += page.cells
        self.filled += page.filled
        self.unparsed += page.unparsed
        self.rivalled += page.rivalled
        _union(self.unparsed_samples, page.unparsed_samples, 3)
        _union(self.struck, page.struck)
        _union(self.badges, page.badges)
        _union(self.echoes, page.echoes)
        _union(self.withheld, page.withheld, 3)
        _union(self.marks, page.marks)
        _union(self.units, page.units)


class Profile(Struct, omit_defaults=True):
    pages: int = 0  # listing pages that had rows
    rows: int = 0
    selector: str | None = None  # of the rows
    columns: dict[str, ColumnProfile] = {}
    signs: dict[Sign, Sighting] = {}
    turns: dict[str, Sighting] = {}  # by column, the pages on which it breaks with those before
    lapses: dict[str, Sighting] = {}  # by column, a detail page that should have given its cell
    closed: int = 0  # listing pages whose text reaches its closing tag
    torn: bool = False  # of one page: its text ends within an element that needs closing
    # Detail pages:
    detail_links: int = 0
    details: int = 0
    blank_details: int = 0
    closed_details: int = 0
    named: int = 0  # those whose heading names the row that led to them
    unnamed: int = 0
    # The rows' elements:
    strays: int = 0  # elements built like the rows, and beside them, that the row selector missed
    outsiders: int = 0  # rows that stand in a side box, are second copies, or are adverts
    spare: int = 0  # of one page: items of any build among the rows
    blanks: int = 0  # records built like a row, in which no column found anything
    excludes_nothing: bool = False  # some row lacks a cell, while the row selector's :not() has no effect
    has_headers: bool = False  # a table's row of headers got past the row selector's :not()
    parts: dict[str, str] = {}  # the tag and classes of each kind of element in the rows, with one of its texts
    texts: list[str] = []  # what each of the first rows shows
    places: list[str] = []  # the tags and classes of what holds the rows
    boxes: int = 0  # how many elements hold the first page's rows
    fullest_box: int = 0  # and the most rows in one of them
    row_links: list[int] = []  # checksums of the first page's links to its records
    other_links: list[int] = []  # and of like links that stand among the rows, but in none
    outer_links: tuple[list[int], list[int]] | None = None  # those above and below the rows, unless they are many
    scattered: bool = False  # a page's first and last rows stand under different chains of tags
    headline: str | None = None  # of the first page with rows
    numbered: bool = False  # of one page: its headline says which page it is
    # The first and last page of each listing:
    ends: int = 0
    farthest: str = ""  # of a first page: the last one that its pager names
    overruns: list[Sign] = []  # what pagers were seen to lead to, past the true end of their listing
    unfollowed: str | None = None  # a last page that shows that more pages follow
    hinted: str | None = None  # one that merely links to an address like a next page's
    denials: int = 0  # those that have rows, yet say that nothing was found
    other_lists: list[str] = []  # their menus and boxes
    gates: list[str] = []  # what they show of a login
    notices: list[int] = []  # of one page: checksums of what it says apart from its rows and links
    # Pages without rows:
    empty_pages: int = 0
    unexplained: str | None = None  # one that does not say that it is empty
    unexplained_headline: str | None = None
    unread_lists: list[str] = []  # the lists that such pages do hold
    # The site's own totals, the highest on any page:
    most_rows: int = 0
    most_pages: int = 0
    rough: bool = False  # as in "about 2,000"
    vouched: int = 0  # listings that had all the rows which they state

    def fill(self, column: str) -> float:
        return self.columns[column].filled / self.columns[column].cells if column in self.columns else 0.0

    def odd_pages(self, columns: Collection[str]) -> list[str]:
        """Listing pages on which the rows, or one of these columns, are unlike those of the first."""
        urls = [self.signs[sign].url for sign in ("other rows", "outsiders") if sign in self.signs]
        for looks in (self.columns[name].looks for name in columns if name in self.columns):
            states = {name: set(name.partition("|")[0].split()) & _ODD_STATES for name in looks}
            usual = next(iter(states.values()), set())
            urls += [looks[name].url for name, own in states.items() if own - usual]
        return list(dict.fromkeys(urls))

    def note(self, sign: Sign, url: str, remark: str = "", rows: int = 0) -> None:
        sighting = self.signs.setdefault(sign, Sighting(url, remark))
        sighting.pages += 1
        sighting.rows += rows

    def add(self, page: "Profile", url: str, again: bool = False) -> None:
        """The cells of a page that is read `again` are judged too, but the run has no more pages or rows for it."""
        for name, column in page.columns.items():
            if (total := self.columns.get(name)) is None:
                total = self.columns[name] = ColumnProfile()
            if total.stand_ins or column.stand_ins:
                self._add_stand_ins(total, column, page)
            total.add(column, url)
        if page.details:
            self._add_detail(page, url)
        elif not again:
            self._add_listing(page)

    def _add_stand_ins(self, total: ColumnProfile, column: ColumnProfile, page: "Profile") -> None:
        """A part that stands beside the cell on any page is no stand-in for it."""
        kept = {
            part: text for part, text in total.stand_ins.items() if part in column.stand_ins or part not in page.parts
        }
        _merge(kept, {part: text for part, text in column.stand_ins.items() if part not in self.parts}, MOST_PARTS)
        total.stand_ins = kept

    def _add_detail(self, page: "Profile", url: str) -> None:
        self.details += 1
        self.closed_details += page.closed_details
        self.named += page.named
        self.unnamed += page.unnamed
        self.blank_details += page.blank_details
        if page.blank_details:
            self.note("blank detail", url)
        if page.torn:
            self.note("torn detail", url)

    def _add_listing(self, page: "Profile") -> None:
        self.selector = self.selector or page.selector
        self.pages += page.pages
        self.rows += page.rows
        self.closed += page.closed
        self.detail_links += page.detail_links
        self.strays += page.strays
        self.outsiders += page.outsiders
        self.blanks += page.blanks
        self.ends += page.ends
        self.denials += page.denials
        self.empty_pages += page.empty_pages
        self.most_rows = max(self.most_rows, page.most_rows)
        self.most_pages = max(self.most_pages, page.most_pages)
        self.rough |= page.rough
        self.scattered |= page.scattered
        self.has_headers |= page.has_headers
        self.excludes_nothing |= page.excludes_nothing
        self.headline = page.headline if self.headline is None else self.headline
        if not self.texts:
            self.texts, self.boxes, self.fullest_box = page.texts, page.boxes, page.fullest_box
            self.outer_links = page.outer_links
            self.row_links, self.other_links = page.row_links, page.other_links
        self.unfollowed = self.unfollowed or page.unfollowed
        self.hinted = self.hinted or page.hinted
        if not self.unexplained:
            self.unexplained, self.unexplained_headline = page.unexplained, page.unexplained_headline
        _merge(self.parts, page.parts, MOST_PARTS)
        _union(self.other_lists, page.other_lists, MOST_PARTS)
        _union(self.unread_lists, page.unread_lists, MOST_PARTS)
        _union(self.places, page.places)
        _union(self.gates, page.gates)
