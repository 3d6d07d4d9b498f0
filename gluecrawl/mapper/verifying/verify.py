"""Step three of mapping: turns a choice into a config, and tries that on the sample pages."""

import re
from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from gluecrawl.columns import ColumnType, Wanted
from gluecrawl.errors import MappingError
from gluecrawl.extract.cells import Locator, Reader
from gluecrawl.extract.config import Column, Config, Source, column_texts, exact_value, page_record
from gluecrawl.extract.selectors import is_xpath
from gluecrawl.extract.values import ValueFormat, converter
from gluecrawl.mapper.candidates import Field, RecordSet
from gluecrawl.mapper.choosing.choice import Choice, Pick
from gluecrawl.mapper.fields.traits import STRUCK
from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.language.vocabulary import Concept
from gluecrawl.mapper.records.selectors import excluding
from gluecrawl.mapper.tallies import mean
from gluecrawl.mapper.verifying.formats import infer_type, learn_format
from gluecrawl.mapper.verifying.sampled import sampled_records
from gluecrawl.pages.page import Page

SHOWN_SAMPLES = 3
EMPTY_SO_FAR = "it has a header, but is empty on the sample pages"
LIST_SEPARATORS = (";", "|", "·", "•", ",", " / ")


def draft_config(choice: Choice) -> Config:
    columns = [draft_column(ask, choice.picks.get(ask.name), choice.records, "listing") for ask in choice.asks]
    return Config(
        row_selector=_row_selector(choice), section=choice.records.section, data=choice.records.data, columns=columns
    )


def draft_column(ask: Ask, pick: Pick | None, records: RecordSet, source: Source) -> Column:
    if pick is None:
        return Column(ask.name, ask.type or "text")
    field, key = pick.field, ask.concept.key if ask.concept else None
    if ask.name.endswith("s") and ask.concept and ask.concept.several and _may_have_more(field):
        field = replace(field, plural=_each_link(field))
    type = ask.type or _inferred_type(ask, field, records)
    is_listable = ask.concept is not None and ask.concept.several
    # Several authors or genres in a text column are joined, so that none is lost.
    joins = (
        type == "text"
        and is_listable
        and field.plural is not None
        and (not field.elements or field.trait("linked") > 0.9 or ask.wants_several)
    )
    locator = field.plural if field.plural and (joins or type == "array") else field.locator
    column = Column(ask.name, type, source, **structs.asdict(locator))
    if type == "date":
        column.exact = _exact_date(field)
    if joins:
        column.join = ", "
    elif type == "array" and not field.plural and field.kind == "text":
        column.split = next((mark for mark in LIST_SEPARATORS if any(mark in value for value in field.filled)), None)
    if key == "price" and field.elements and not field.trait("struck"):  # the samples may have had no sale on
        column.without = ", ".join(dict.fromkeys(filter(None, (column.without, STRUCK))))
    if not field.filled:
        column.doubt = EMPTY_SO_FAR
    return column


def _may_have_more(field: Field) -> bool:
    """A link that stands alone in each sample record, as one category does, may have fellows in a later one."""
    is_alone = not (field.plural or field.locator.pattern or field.trait("several") or field.trait("positional"))
    return is_alone and field.kind == "text" and field.trait("linked") > 0.9


def _each_link(field: Field) -> Locator:
    """The field may be the box that the links stand in."""
    selector = field.locator.selector or ""
    if all(element is None or element.select_one("a[href]") is not None for element in field.elements):
        selector += "//a" if is_xpath(selector) else " a"
    return structs.replace(field.locator, selector=selector)


def _exact_date(field: Field) -> str | None:
    """The attribute that gives in full what the text gives as "3 days ago" or "June 5"."""
    elements = [element for element in field.elements if element is not None]
    if not elements or field.locator.pattern or all(re.search(r"\d{4}", value) for value in field.filled):
        return None
    for name in ("datetime", "title"):
        if all(re.match(r"\d{4}-\d\d-\d\d", exact_value(element, name) or "") for element in elements):
            return name
    return None


def _is_a_date(concept: Concept, field: Field) -> bool:
    """Any value may have a date for its tooltip, so that counts only where a date is asked for."""
    return _exact_date(field) in (("datetime", "title") if "date" in concept.proves else ("datetime",))


def _inferred_type(ask: Ask, field: Field, records: RecordSet) -> ColumnType:
    if field.kind != "text":
        return "url"
    plural = ask.name.endswith("s") and ask.concept is not None and ask.concept.several
    if ask.wants_several or (plural and field.plural):
        return "array"
    if ask.concept and (
        ask.concept.role == "title"
        or ask.concept.key in ("id", "sku", "isbn", "barcode", "postcode", "phone", "version", "docket")
    ):
        return "text"
    if ask.concept and ask.concept.key != "time" and _is_a_date(ask.concept, field):
        return "date"
    if ask.concept and ask.concept.key == "rating" and all(_parses("number", None, value) for value in field.filled):
        return "number"
    return infer_type(field.filled, records.samples[0].reader.page.language)


def _row_selector(choice: Choice) -> str:
    """Leaves out what stands among the records but lacks their title, link and most else, such as a pager."""
    records = choice.records
    if records.data is not None or records.single:
        return records.selector
    picked = {ask: pick.field for ask in choice.asks if (pick := choice.picks.get(ask.name))}
    usual = [field for field in picked.values() if field.fill > 0.5 and not field.trait("shared")]
    keys = [
        field
        for ask, field in picked.items()
        if ask.concept and ask.concept.role in ("title", "link") and field in usual
    ]
    rows = [row for sample in records.samples for row in sample.records]
    strays = []
    for number, row in enumerate(rows if usual else ()):
        share = mean(bool(field.values[number]) for field in usual)
        is_keyless = bool(keys) and not any(key.values[number] for key in keys)
        # A row with no cell at all needs no test: replay skips it.
        if any(field.values[number] for field in picked.values()) and (share == 0 or (is_keyless and share < 0.5)):
            strays.append(row)
    if not strays:
        return records.selector
    wanted = [row for n, row in enumerate(rows) if row not in strays and any(field.values[n] for field in usual)]
    return records.selector + (excluding(wanted, strays) or "")


def measure(
    config: Config, listings: Sequence[Page], details: Sequence[Page], wanted: Wanted, *, inferred: bool = False
) -> None:
    """Gives each column its format, fill rate and samples, from replaying the config on these pages.

    `inferred`: the types are our own guess, so one that cannot be settled gives way to text.
    """
    samples = {
        "listing": [(Reader(page), sampled_records(config, page)) for page in listings],
        "detail": [(Reader(page), [page_record(page)]) for page in details],
    }
    for column in config.columns:
        if column.selector is None or not samples[column.source]:
            continue
        cells = [cell for reader, records in samples[column.source] for cell in column_texts(column, reader, records)]
        texts = [", ".join(cell) if isinstance(cell, list) else cell for cell in cells if cell]
        column.fill = round(len(texts) / len(cells), 3) if cells else 0.0
        column.samples = [text[:200] for text in list(dict.fromkeys(texts))[:SHOWN_SAMPLES]]
        if column.type in ("number", "date") and texts:
            try:
                _learn_format(config, column, texts, samples[column.source][0][0].page.language, wanted)
            except MappingError as error:
                if not inferred:
                    raise
                column.type, column.format, column.exact = "text", None, None
                config.notes.append(f"{error} Until then they are kept as text.")


def _learn_format(config: Config, column: Column, texts: list[str], language: str | None, wanted: Wanted) -> None:
    for_machines = (
        config.data or column.data or re.search(r"(?:content|datetime|data-[\w-]+)\)?$", column.selector or "")
    )
    if for_machines and all(re.fullmatch(r"-?\d+(?:\.\d+)?", text) for text in texts):
        language = "en"
    column.format = column.format or learn_format(column.name, column.type, texts, language, wanted.date_order)
    if not any(_parses(column.type, column.format, text) for text in texts):
        raise MappingError(
            f"Column '{column.name}' is typed {column.type}, but its values, such as {texts[0][:60]!r}, cannot be read "
            f"as that. Make it text, or point to the right value with --example {column.name}=VALUE."
        )


def _parses(type: ColumnType, format: ValueFormat | None, text: str) -> bool:
    try:
        converter(type, format)(text)
    except ValueError:
        return False
    return True
