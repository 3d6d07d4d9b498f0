"""Changes to a saved page: breakages, losses of data, and harmless ones. Each edits the parsed page."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from typing import Any
from zlib import crc32

from turbohtml import Element, Text

from gluecrawl.extract.config import Config
from gluecrawl.pages.page import Page

Cells = dict[str, list[Element]]


class NotApplicableError(Exception):
    """The page lacks what this change works on."""


@dataclass
class Subject:
    config: Config
    page: Page
    records: list[Element]
    cells: list[Cells]
    rng: random.Random

    def column(self, test: Callable[[Element], Any]) -> list[Element]:
        """The elements of one column, picked at random among those whose elements all pass the test."""
        columns = [[row[name][0] for row in self.cells if row[name]] for name in self.cells[0]]
        fitting = [found for found in columns if len(found) >= min(2, len(self.cells)) and all(map(test, found))]
        if not fitting:
            raise NotApplicableError
        return self.rng.choice(fitting)

    def new_name(self) -> str:
        return "x" + "".join(self.rng.choices("abcdefghkmnpqrstuvwz0123456789", k=6))


def _is_price(element: Element) -> bool:
    return bool(re.search(r"[$£€₹¥]\s?\d|\d\s?(?:€|EUR)", element.text)) and len(element.text.strip()) < 30


def _texts(element: Element) -> list[Text]:
    return [node for node in element.descendants if isinstance(node, Text)]


def _rename(subject: Subject, elements: list[Element], attributes: tuple[str, ...] = ("class",)) -> None:
    """A name gets the same new one on every page of a site."""
    salt, names = subject.new_name(), set()
    for element in elements:
        for attribute in attributes:
            if old := (element.attr(attribute) or "").split():
                element.attrs[attribute] = " ".join(f"x{crc32(f'{salt}{name}'.encode()):x}" for name in old)
                names.update(old)
    if not names:
        raise NotApplicableError


def rename_rows(subject: Subject) -> None:
    _rename(subject, subject.records)


def rename_some_rows(subject: Subject) -> None:
    _rename(subject, subject.records[1::3])


def rename_column(subject: Subject) -> None:
    _rename(subject, subject.column(lambda element: element.attr("class")))


def rename_some_cells(subject: Subject) -> None:
    _rename(subject, subject.column(lambda element: element.attr("class") and element not in subject.records)[1::3])


def insert_label(subject: Subject) -> None:
    """A new element of the same tag, before a value. A selector that goes by place then reads that."""
    for element in subject.column(lambda e: e.tag in ("div", "p", "span") and e not in subject.records)[::2]:
        label = Element(element.tag, {"class": "flag"})
        label.text = "Staff pick"
        element.insert_before(label)


def rehash_classes(subject: Subject) -> None:
    _rename(subject, [e for e in subject.page.document.select("[class]") if "rating" not in (e.attr("class") or "")])


def redesign(subject: Subject) -> None:
    """No name survives, and every row gets new wrappers inside and out."""
    named = [e for e in subject.page.document.select("body *") if "rating" not in (e.attr("class") or "")]
    _rename(subject, named, ("class", "id", "data-testid", "itemprop"))
    outer, inner = subject.new_name(), subject.new_name()
    for record in subject.records:
        if record.tag in ("div", "article", "li", "section"):
            record.wrap_children(Element("div", {"class": inner}))
        if record.tag in ("div", "article", "section"):
            record.wrap(Element("section", {"class": outer}))


def insert_old_price(subject: Subject) -> None:
    every = subject.rng.choice([1, 3])
    for element in subject.column(lambda e: _is_price(e) and e.tag not in ("td", "th"))[::every]:
        old = Element(element.tag, {"class": f"{element.attr('class') or ''} old-price"})
        old.text = re.sub(r"\d", "9", element.text)
        element.insert_before(old)


def strike_inside_price(subject: Subject) -> None:
    for element in subject.column(_is_price):
        old = Element("del")
        old.text = re.sub(r"\d", "9", element.text) + " "
        element.insert(0, old)


def swap_table_columns(subject: Subject) -> None:
    row = subject.records[0]
    table, own = row.closest("table"), row.select(":scope > td")
    read = [
        at
        for at, cell in enumerate(own)
        if any(e.closest("td") == cell for es in subject.cells[0].values() for e in es)
    ]
    if table is None or len(read) < 2:
        raise NotApplicableError
    first, second = sorted(subject.rng.sample(read, 2))
    rows = {row for record in subject.records for row in record.closest("table").select(":scope > * > tr")}
    for row in rows:
        if len(cells := row.select(":scope > td, :scope > th")) == len(own):
            marker = Element("td")
            cells[first].replace_with(marker)
            cells[second].replace_with(cells[first])
            marker.replace_with(cells[second])


def remove_column(subject: Subject) -> None:
    """The data is gone, so an alarm is right, unless the rows hold the value a second time."""
    elements = subject.column(lambda element: element not in subject.records and element.text.strip())
    if len(elements) < len(subject.records):
        raise NotApplicableError
    before = subject.config.rows(subject.page)
    for element in elements:
        element.clear()
        element.attrs.clear()
    if subject.config.rows(subject.page) == before:  # the value is in the rows twice
        raise NotApplicableError


def recommend_instead(subject: Subject) -> None:
    """An empty result, with some of the usual items as recommendations."""
    if len(subject.records) < 10 or subject.records[0].tag == "tr":
        raise NotApplicableError
    cards = "".join(record.html for record in subject.rng.sample(subject.records, 4))
    subject.page.document.select_one("body").set_inner_html(
        f"<main><p>No results found.</p><section><h2>You may also like</h2><div>{cards}</div></section></main>"
    )


def new_prices(subject: Subject) -> None:
    """A site changes each copy of a price in the row, such as the one in a link's tooltip."""
    for element in subject.column(_is_price):
        old = element.text.strip()
        for node in _texts(element):
            node.data = re.sub(r"[1-9]", lambda _: str(subject.rng.randint(1, 9)), node.data)
        record = next((node for node in element.ancestors if node in subject.records), element)
        for node in (node for node in _texts(record) if element not in node.ancestors):
            node.data = node.data.replace(old, element.text.strip())
        for part in record.select("*"):
            for name in [name for name in part.attrs if old in (part.attr(name) or "")]:
                part.attrs[name] = part.attr(name).replace(old, element.text.strip())


def _remove(subject: Subject, records: list[Element]) -> None:
    """With the siblings that belong to each, where a row is a run of them."""
    all_records = set(subject.records)
    if len(all_records) < 2:
        raise NotApplicableError
    _remove_twins(subject, records)
    for record in records:
        run = takewhile(lambda node: node not in all_records, record.next_siblings) if _are_runs(subject) else ()
        for node in [record, *run]:
            node.extract()


def _remove_twins(subject: Subject, records: list[Element]) -> None:
    """Some pages hold the whole list twice, as a grid and as lines. A row that goes, goes from both."""
    links = [{a.attr("href") for a in record.select("a[href]")} for record in subject.records]
    owners = {href: at for at, own in enumerate(links) for href in own if sum(href in other for other in links) == 1}
    taken = {node for record in subject.records for node in (record, *record.ancestors, *record.select("a"))}

    def owned(node: Element) -> set[int]:
        return {owners[href] for a in node.select("a[href]") if (href := a.attr("href")) in owners}

    twins = {}
    for link in subject.page.document.select("a[href]"):
        if link not in taken and link.attr("href") in owners:
            holders = takewhile(lambda node: node not in taken and len(owned(node)) == 1, link.ancestors)
            twins[[link, *holders][-1]] = subject.records[owners[link.attr("href")]]
    if len(set(twins.values())) == len(subject.records) and not _are_runs(subject):
        for twin in (twin for twin, record in twins.items() if record in records):
            twin.extract()


def _are_runs(subject: Subject) -> bool:
    return any("following-sibling" in (column.selector or "") for column in subject.config.columns)


def fewer_rows(subject: Subject) -> None:
    _remove(subject, subject.records[len(subject.records) // 2 :])


def new_rows(subject: Subject) -> None:
    """The other half of the rows. It is compared with a run that saw `fewer_rows`, so that none is known."""
    _remove(subject, subject.records[: len(subject.records) // 2])


def reorder_rows(subject: Subject) -> None:
    if _are_runs(subject):
        raise NotApplicableError
    first = subject.records[0]
    for record in subject.records[1:]:
        if record.parent == first.parent and subject.rng.random() < 0.5:
            first.insert_before(record)


def add_classes(subject: Subject) -> None:
    for record in subject.records:
        for element in (record, *record.select("[class]")):
            element.add_class("spring-theme")


def add_badge_and_banner(subject: Subject) -> None:
    subject.page.document.select_one("body").insert_adjacent_html(
        "afterbegin", '<div class="notice">Free delivery today</div>'
    )
    for record in subject.records[::2]:
        if record.tag not in ("tr", "html"):
            record.insert_adjacent_html("beforeend", '<mark class="fresh-badge">New!</mark>')


def drop_optional_field(subject: Subject) -> None:
    rare = [
        name
        for name in subject.cells[0]
        if 0 < sum(bool(row[name]) for row in subject.cells) < 0.7 * len(subject.cells)
    ]
    if not rare:
        raise NotApplicableError
    others = [{**row, rare[0]: None} for row in subject.config.rows(subject.page)]
    for row in subject.cells:
        for element in row[rare[0]]:
            element.clear() if element.tag == "td" else element.extract()
    if subject.config.rows(subject.page) != others:  # it shifted another column, which is not harmless
        raise NotApplicableError


# The data stays on the page, so the right rows are those from before.
BREAKAGES = (
    *(rename_rows, rename_some_rows, rename_column, rehash_classes, redesign),
    *(insert_old_price, strike_inside_price, swap_table_columns, rename_some_cells, insert_label),
)
OF_DETAIL_PAGES = (rename_column, rehash_classes, redesign, insert_old_price, strike_inside_price, insert_label)
LOSSES = (remove_column, recommend_instead)
HARMLESS = (new_prices, new_rows, fewer_rows, reorder_rows, add_classes, add_badge_and_banner, drop_optional_field)
