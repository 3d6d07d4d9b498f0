"""Records with as many elements are taken to be built alike, so one of each size stands for the rest."""

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

from turbohtml import Element

from gluecrawl.health.markup import mark, run_tails
from gluecrawl.health.profile import LONGEST_VALUE, MOST_PARTS

if TYPE_CHECKING:
    from gluecrawl.extract.config import Config

_MOST_EXAMPLES = 24
_LONGEST_TEXT = 1000


class Builds:
    def __init__(self, config: "Config", records: list[Element]) -> None:
        self._tails = run_tails(config, records)
        self._sizes = {record: len(record.select("*")) + len(self._tails.get(record, ())) for record in records}
        self._parts: dict[Element, dict[str, str]] = {}

    def examples(self, records: Iterable[Element]) -> list[Element]:
        return list({self._sizes[record]: record for record in records}.values())[:_MOST_EXAMPLES]

    def text(self, record: Element) -> str:
        text = " ".join(record.stripped_strings)
        for sibling in self._tails.get(record, ()):
            text = " ".join([text, *sibling.stripped_strings])
        return text[:_LONGEST_TEXT]

    def parts(self, records: Iterable[Element], each: bool = False) -> dict[str, str]:
        """The mark of each kind of element in these records, with one of its texts. `each` trusts no example."""
        parts: dict[str, str] = {}
        for record in records if each else self.examples(records):
            if record not in self._parts:
                self._parts[record] = self._parts_of(record)
            parts = self._parts[record] | parts
        return dict(islice(parts.items(), MOST_PARTS)) if len(parts) > MOST_PARTS else parts

    def _parts_of(self, record: Element) -> dict[str, str]:
        parts = {}
        for whole in (record, *self._tails.get(record, ())):
            for element in (whole, *whole.select("[class]")):
                text = " ".join(element.text[:_LONGEST_TEXT].split()) or element.attr("src") or element.attr("href")
                if text:
                    parts[mark(element)] = text[:LONGEST_VALUE]
        return parts
