"""Holds a healed config's rows against the known ones: none may be dropped, and nothing else taken in."""

from collections.abc import Sequence
from itertools import islice

from turbohtml import Element

from gluecrawl.errors import MappingError
from gluecrawl.extract.cells import Reader
from gluecrawl.extract.config import WHOLE_PAGE, Config
from gluecrawl.health import shapes
from gluecrawl.health.markup import mark, run_tails, sources
from gluecrawl.health.outsiders import boxes_of
from gluecrawl.health.strays import box_of, build_of
from gluecrawl.mapper.heal.cell_checks import Record
from gluecrawl.mapper.heal.known import ADVICE, USUALLY_FILLED, Known, comparable
from gluecrawl.mapper.heal.places import old_boxes
from gluecrawl.mapper.records.selectors import excluding
from gluecrawl.pages.page import Page


def records_on(page: Page, config: Config, known: Known) -> list[Record]:
    nodes = config.row_records(page)
    tails = run_tails(config, nodes)
    return [
        Record(page, node, row, known.find(row), tails[node] if tails else ())
        for node, row in zip(nodes, config.rows(page), strict=True)
    ]


def emptied_rows(config: Config, page: Page, known: Known) -> list[Element]:
    """Records that show a known value but give no cell, and so no row."""
    if config.data is not None:
        return []
    rows = set(config.row_records(page))
    blanks = [record for record in config.records(page) if record not in rows]
    texts = {cell for row in known.rows for cell in row.values() if isinstance(cell, str)} if blanks else set()
    return [record for record in blanks if any(len(text) > 3 and text in texts for text in record.stripped_strings)]


def without_extras(config: Config, records: Sequence[Record], known: Known) -> str:
    """CSS that leaves out what stands among the rows and lacks most of their cells, such as a heading or a pager."""
    if config.data is not None or config.row_selector == WHOLE_PAGE:
        return ""
    extras = [*_extras(config, records), *_second_copies(records, known)]
    unwanted = {record.node for record in extras}
    wanted = [record.node for record in records if record.node not in unwanted]
    return (extras and excluding(wanted, [record.node for record in extras])) or ""


def _second_copies(records: Sequence[Record], known: Known) -> list[Record]:
    """A known row that is in the list, and in a smaller box as well."""
    first = [record for record in records if record.page is records[0].page]
    if not first or len(set(map(repr, known.rows))) < len(known.rows):
        return []
    fullest = max(boxes_of([record.node for record in first]).values(), key=len)
    main = set(fullest)
    listed = {id(record.before) for record in first if record.node in main and record.before}
    copies = [record for record in first if record.node not in main and id(record.before) in listed]
    is_surplus = len({id(record.before) for record in first if record.before}) == len(first) - len(copies)
    return copies if is_surplus and len(first) > len(known.rows) else []


def _extras(config: Config, records: Sequence[Record]) -> list[Record]:
    usual = [c for c in config.columns if c.source == "listing" and c.selector and c.fill > 0.95]
    return [
        record
        for record in records
        if not record.before and 2 * sum(record.now[c.name] in (None, c.header) for c in usual) > len(usual)
    ]


def check_rows(old: Config, healed: Config, records: Sequence[Record], known: Known) -> None:
    """`records` are those of the first page."""
    if not records:
        raise MappingError("The page has no list any more.")
    if extras := _extras(healed, records):
        raise MappingError(f"{len(extras)} items among the rows lack most of the cells that every row had. {ADVICE}")
    _require_all(healed, records, known)
    if healed.data is None:
        _require_one_place(old, records)
        _require_one_row_each(healed, records)
        _require_no_new_kind(records)


def require_old_rows(old: Config, records: Sequence[Record]) -> None:
    """Where the old config still reads some of the list, a new one has no cause to lose those rows."""
    links = [name for name, cell in records[0].now.items() if shapes.kind(cell) == "addresses"]
    is_readable = old.data is not None or records[0].page.json is None
    rows = old.rows(records[0].page) if links and is_readable else []
    for name in links:
        still, got = {row.get(name) for row in rows} - {None}, {record.now[name] for record in records}
        if still & got and still - got:
            raise MappingError(f"Some rows that the old selector still finds would be lost. {ADVICE}")


def _require_all(config: Config, records: Sequence[Record], known: Known) -> None:
    text = _plain(records[0].page.text) if config.data is None else ""
    always = [c.name for c in config.columns if c.source == "listing" and all(row.get(c.name) for row in known.rows)]
    for name, keys in known.keys.items():
        cells = [comparable(record.now[name]) for record in records]
        got = set(cells)
        missing = (key for key, at in keys.items() if at < 2 * len(cells) and key not in got)
        dropped = [key for key in missing if len(key) > 11 and key in text]
        # One may have moved to a box such as "recently viewed", but not to a place between the rows.
        is_many = len(dropped) > min(1, 0.1 * len(cells))
        if (is_many or any(_is_between(key, records) for key in dropped)) and not got.isdisjoint(keys):
            raise MappingError(f"Some rows that the page still shows, such as {dropped[0][:60]!r}, were not found.")
        if _drops_keyless(name, records, known):
            raise MappingError(f"The rows that have no '{name}' were not found, though the page still shows them.")
        if name in always and None in got and len(got & keys.keys()) > len(cells) / 2:
            raise MappingError(f"{cells.count(None)} items among the known rows have no '{name}', which every row had.")


def _drops_keyless(name: str, records: Sequence[Record], known: Known) -> bool:
    """Nothing tells such a row, but its values still stand outside the records."""
    keyless = [row for row in known.rows[: 2 * len(records)] if row.get(name) is None]
    if len(keyless) < 2 or any(r.now[name] is None or not isinstance(r.node, Element) for r in records):
        return False
    shown = " ".join(records[0].page.document.text.split())
    within = " ".join(word for record in records for node in (record.node, *record.tail) for word in node.text.split())
    values = ([cell for cell in row.values() if isinstance(cell, str) and len(cell) > 3] for row in keyless)
    return all(cells and all(shown.count(cell) > within.count(cell) for cell in cells) for cells in values)


def _is_between(text: str, records: Sequence[Record]) -> bool:
    box = box_of([record.node for record in records])
    within = (_plain(node.text) for record in records for node in (record.node, *record.tail))
    return box is not None and text in _plain(box.text) and not any(text in own for own in within)


def _require_one_row_each(config: Config, records: Sequence[Record]) -> None:
    """A day's box looks like a row while it has one event, and has each of a row's parts again for the next."""
    reader, nodes = Reader(records[0].page), [record.node for record in records]
    usual = [c for c in config.columns if c.source == "listing" and c.selector and c.fill >= USUALLY_FILLED]
    doubled: list[set[Element]] = [set() for _ in nodes]
    for column in usual:
        found = sources(column, reader, nodes)
        counts = [sum(mark(other.element) == mark(row[0].element) for other in row) for row in found]
        for own, row, count in zip(doubled, found, counts, strict=True):
            if count > 1 and count >= 2 * min(filter(None, counts)) and len({other.text for other in row}) > 1:
                own.add(row[0].element)
    if any(len(own) > 1 and 2 * len(own) >= len(usual) for own in doubled):
        raise MappingError(f"Some of the items found hold several rows. {ADVICE}")


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _require_no_new_kind(records: Sequence[Record]) -> None:
    """Among known rows, new ones that all have a look of their own may be adverts that the old selector left out."""
    kinds: dict[tuple[str, ...], list[Record]] = {}
    for record in records:
        boxes = (node for node in islice(record.node.ancestors, 2) if isinstance(node, Element))
        kinds.setdefault(tuple(map(mark, (record.node, *boxes))), []).append(record)
    builds = [set(build_of(record.node)) for record in records if record.before]
    if len(builds) < 0.7 * len(records):
        return
    usual = set.intersection(*builds) if len(builds) >= 8 else set()
    if any(not record.before and not usual.issubset(build_of(record.node)) for record in records):
        raise MappingError(f"A new item among the rows lacks a part that every row had, and may be a heading. {ADVICE}")
    fewest = 1 if 2 * max(map(len, kinds.values())) > len(records) else 2  # on some sites no two rows look alike
    for alike in kinds.values():
        if len(alike) >= fewest and 2 * sum(bool(record.before) for record in alike) < len(alike):
            raise MappingError(f"New items among the rows have a look of their own, and may be adverts. {ADVICE}")


def _require_one_place(old: Config, records: Sequence[Record]) -> None:
    """Where most rows stand with the known ones, or in the list's old box, the rest are another list of that look."""
    recognised = [record.node for record in records if record.before]
    boxes = (
        {box_of(recognised)} if len(recognised) >= max(3, len(records) / 2) else set(old_boxes(old, records[0].page))
    )
    outside = [record for record in records if boxes.isdisjoint(record.node.ancestors)]
    if outside and 2 * len(outside) <= len(records):
        raise MappingError(f"{len(outside)} items like the rows stand apart from them. {ADVICE}")
