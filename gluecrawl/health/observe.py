"""One page's profile. This runs for every page, so only a listing's first and last get a closer look."""

import re
from collections.abc import Iterable
from itertools import islice
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from turbohtml import Element

from gluecrawl.health import emptiness, extent, gates, identity, inspection, shapes, units
from gluecrawl.health.profile import ALWAYS, FEW_ROWS, FIRST_ROWS, FIRST_VALUES, LONGEST_VALUE, ColumnProfile, Profile
from gluecrawl.health.strays import unit_of
from gluecrawl.health.trail import Trail
from gluecrawl.pages.page import Page

if TYPE_CHECKING:
    from gluecrawl.extract.config import Column, Config, Detail, Listing

_WORD = re.compile(r"[^\W\d]+")
_MONEY = re.compile("price|cost|salary|wage|fare", re.I)  # for JSON, whose amounts have no currency
_ALWAYS_CLOSED = ("div", "ul", "ol", "table", "main", "section", "article", "a", "span")


def profile_of(config: "Config", pages: Iterable[Page], details: Iterable[Page] = ()) -> Profile:
    """Of one listing's pages, in their order, and of the detail pages that its rows lead to."""
    profile, trail = Profile(), Trail()
    for page in pages:
        seen = observe_listing(config, page, config.read_listing(page), first=not trail.pages)
        trail.step(seen, page.url, profile)
        if seen.ends:
            trail.end(page.url, profile)
            trail = Trail()
    for page in details:
        profile.add(observe_detail(config, page, config.read_detail(page)), page.url)
    return profile


def observe_listing(config: "Config", page: Page, listing: "Listing", first: bool) -> Profile:
    rows, claim = listing.rows, extent.stated(config, page, listing) if first else listing.claim
    profile = Profile(most_rows=claim.rows or 0, most_pages=claim.pages or 0, rough=claim.rough)
    profile.closed = int(page.is_closed)
    profile.torn = not profile.closed and _is_torn(page)
    if listing.next is None or not rows:
        _observe_end(config, page, listing, profile)
    if not rows:
        return profile
    profile.pages, profile.rows, profile.selector = 1, len(rows), config.row_selector
    heading = _heading(page, listing.found)
    profile.headline, profile.numbered = _unnumbered(heading), _names_its_number(heading)
    profile.detail_links = len(listing.detail_urls) - listing.detail_urls.count(None)
    if first and listing.next and page.json is None:
        profile.farthest = extent.farthest_page(page, listing.next.url)
    lacking = {}
    for column in config.columns:
        if column.source == "listing" and column.selector:
            cells = list(map(itemgetter(column.name), rows))
            profile.columns[column.name] = counts = _count(
                column, cells, listing, FIRST_VALUES if first else FIRST_ROWS
            )
            if first and column.type in ("text", "url", "number"):
                counts.first_cells = [c[:LONGEST_VALUE] if isinstance(c, str) else c for c in cells[:FIRST_ROWS]]
            _observe_course(column, cells, counts)
            if counts.filled < len(rows):
                lacking[column.name] = [at for at, cell in enumerate(cells) if cell is None]
    if config.data is None:
        inspection.inspect_rows(config, listing, profile, lacking, first)
        if first or listing.next is None or len(rows) <= FEW_ROWS:
            _observe_surroundings(page, listing.records, profile)
    for name, counts in profile.columns.items():
        if len(counts.values) > FEW_ROWS and isinstance(counts.values[0], str):
            counts.echoes = [
                other for other, its in profile.columns.items() if its.values == counts.values and other != name
            ]
        counts.look = _state(counts) + _shape(counts.values)
    return profile


def observe_detail(config: "Config", page: Page, detail: "Detail", name: str = "") -> Profile:
    """`name` is that of the row which led here."""
    columns = [column for column in config.columns if column.source == "detail" and column.selector]
    counts = {column.name: _count(column, [detail.cells[column.name]], detail) for column in columns}
    profile = Profile(columns=counts, details=1, closed_details=int(page.is_closed))
    profile.blank_details = int(not any(count.filled for count in counts.values()))
    profile.torn = not profile.closed_details and _is_torn(page)
    if isinstance(root := detail.found[0], Element):
        inspection.inspect_cells(columns, detail.reader, detail.found, detail.found, profile)
        for column in columns:
            if not counts[column.name].filled and column.fill >= ALWAYS:
                counts[column.name].stand_ins = inspection.value_elsewhere(column, root)
        if name:
            profile.named = int(identity.heads(name, page))
            profile.unnamed = 1 - profile.named
    for key, count in counts.items():
        if isinstance(text := detail.cells[key], str) and (words := gates.withholding(text)):
            count.withheld = [words]
        count.look = _state(count)
    return profile


def _count(column: "Column", cells: list[Any], read: "Listing | Detail", most: int = 1) -> ColumnProfile:
    unparsed = read.unparsed.get(column.name, [])
    filled = len(cells) - cells.count(None) + len(unparsed)
    values = [cell for cell in cells[:most] if cell is not None]
    if values and not isinstance(values[0], int | float):
        texts = values if isinstance(values[0], str) else map(", ".join, values)
        values = [text[:LONGEST_VALUE] for text in texts]
    samples = [text[:LONGEST_VALUE] for text in sorted(dict.fromkeys(unparsed), key=_lacks_digits)[:3]]
    counts = ColumnProfile(len(cells), filled, len(unparsed), (len(cells), filled, len(unparsed)), samples, values)
    if column.type == "number" and filled:
        units.describe_numbers(read.reader.texts(column, read.found), unparsed, counts)
    return counts


def _lacks_digits(text: str) -> bool:
    return not any(map(str.isdigit, text))


def _observe_course(column: "Column", cells: list[Any], counts: ColumnProfile) -> None:
    last = cells[-1]
    counts.last = last[:LONGEST_VALUE] if isinstance(last, str) else None if isinstance(last, list) else last
    counts.constant = cells[0] == last and cells.count(last) == len(cells)
    counts.tail = next((at for at, cell in enumerate(reversed(cells)) if cell is not None), len(cells))
    counts.is_money = column.type == "number" and (units.has_money(counts.units) or bool(_MONEY.search(column.name)))


def _state(counts: ColumnProfile) -> str:
    fill = "read"  # one or two rows without a value say nothing of their page
    if counts.cells > 2 and 2 * counts.filled <= counts.cells:
        fill = "empty" if 4 * counts.filled <= counts.cells else "sparse"
    elif 2 * counts.unparsed > counts.filled:
        fill = "unread" if counts.cells > 2 else "read hardly"
    traits = {"struck": counts.struck, "rivalled": counts.rivalled, "misplaced": counts.stand_ins}
    traits |= {"echoing": counts.echoes, "withheld": counts.withheld}
    traits |= {"badged": counts.badges, "doubled": any(map(shapes.has_several_prices, counts.unparsed_samples))}
    return " ".join([fill, *sorted(counts.units), *filter(traits.get, traits)])


def _shape(values: list[Any]) -> str:
    """Only a rough sorting of pages. Whether two looks differ in earnest is for the comparisons to say."""
    if len(values) < 3:
        return ""
    middle, variety = values[len(values) // 2], len(set(values))
    if not isinstance(middle, str):
        return f" {'whole' if float not in map(type, values) else 'decimal'}|{len(str(int(middle))) // 2}"
    length = (sum(map(len, values)) // len(values)).bit_length()
    return (
        f" {shapes.kind(middle)}{' constant' * (variety == 1 < len(values))}|{length} {4 * variety > 3 * len(values)}"
    )


def _is_torn(page: Page) -> bool:
    """HTML may leave out its last closing tags, but not these."""
    html = page.html.lower()
    if html.rfind("<") > html.rfind(">"):
        return True
    return any(max(html.rfind(f"<{tag}>"), html.rfind(f"<{tag} ")) > html.rfind(f"</{tag}>") for tag in _ALWAYS_CLOSED)


def _heading(page: Page, records: list[Any]) -> str:
    """What a page calls itself."""
    heading = None if page.json is not None else page.document.select_one("h1")
    if heading is not None and records and isinstance(records[0], Element) and records[0].select_one("h1") == heading:
        return ""  # it is a row's
    if heading is None and page.json is None:
        heading = page.document.select_one("title")
    return heading.text[:200] if heading is not None else ""


def _unnumbered(heading: str) -> str:
    return " ".join(_WORD.findall(heading))


def _names_its_number(heading: str) -> bool:
    from gluecrawl.extract.paging.words import PAGE_WORD

    return any(PAGE_WORD.fullmatch(word) for word in re.findall(r"(\w+) \d\d?\b", heading.lower()))


def _observe_end(config: "Config", page: Page, listing: "Listing", profile: Profile) -> None:
    from gluecrawl.extract.config import WHOLE_PAGE
    from gluecrawl.extract.paging.onward import onward_evidence

    profile.ends = 1
    if not listing.rows:
        profile.empty_pages = 1
        profile.unread_lists = emptiness.unread_lists(config, page)
        profile.gates = gates.gates(page, [], gates.notices(page, []))
        if not emptiness.says_empty(config, page):
            profile.unexplained, profile.unexplained_headline = page.url, _unnumbered(_heading(page, []))
    elif config.row_selector != WHOLE_PAGE:  # a record's own page may well have pages of reviews
        evidence = onward_evidence(page, None if config.data else listing.found[-1], config.next_is_document)
        profile.unfollowed = page.url if evidence == "shown" else None
        profile.hinted = page.url if evidence == "hinted" else None


def _observe_surroundings(page: Page, records: list[Element], profile: Profile) -> None:
    if records[0].tag != "html":
        # The selector may find just one of the recommendations, far below the words that announce them.
        box = unit_of(records[0]).parent
        starts = [records[0], *(box.select(":scope > :first-child") if isinstance(box, Element) else ())]
        profile.denials = int(any(map(emptiness.follows_denial, starts)))
        rows = {node for record in records for node in (record, *islice(record.ancestors, 3))}
        profile.other_lists = [name for name, first in emptiness.lists_on(page).items() if first not in rows]
        notices = gates.notices(page, records)
        profile.gates, profile.notices = gates.gates(page, records, notices), gates.checksums(notices)
