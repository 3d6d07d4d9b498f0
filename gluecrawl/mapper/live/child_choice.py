"""Chooses the list of children on some records' pages, and their fields."""

import re
from dataclasses import replace

from gluecrawl.columns import Wanted
from gluecrawl.errors import MappingError
from gluecrawl.extract.config import Config
from gluecrawl.mapper.choosing.choice import Choice, Pick
from gluecrawl.mapper.choosing.overlap import overlap
from gluecrawl.mapper.goal.parents import REMARKS
from gluecrawl.mapper.language.words import squeezed
from gluecrawl.mapper.live.child_marks import is_marked, selectors_for
from gluecrawl.mapper.mapper import Mapper
from gluecrawl.mapper.verifying.doubts import add_doubts
from gluecrawl.mapper.verifying.verify import draft_config, measure
from gluecrawl.pages.page import Page
from gluecrawl.pages.urls import split, without_fragment

LEAST_CHANCE = 0.25


def choose_children(mapper: Mapper, wanted: Wanted, pages: list[Page], compared: list[Page]) -> Config:
    """`compared` are the pages on which an unmarked list has to prove itself; none if it will not do."""
    listed, noun = mapper.listings(pages), mapper.goal.subject[-1]
    named = [mapper.within(Config(row_selector=css, columns=[]), pages[0]) for css in selectors_for(pages[0], noun)]
    for choice in (*listed, *named):
        choice.picks = {name: pick for name, pick in choice.picks.items() if _is_childs(pick, len(pages))}
        choice.picks |= _what_is_said(choice) if noun in REMARKS else {}
    choices = [choice for choice in listed if is_marked(choice, noun)] + named
    if not any(len(choice.picks) == len(choice.asks) for choice in choices):
        choices += [choice for choice in listed if compared and _is_each_pages_own(choice, compared)]

    def merit(choice: Choice) -> tuple[int, int, float]:
        """A selector must also find a child that has no sibling."""
        config = draft_config(choice)
        found = sum(bool(config.row_records(page)) for page in pages)
        return len(choice.picks), found, sum(pick.chance for pick in choice.picks.values())

    if not any(choice.picks for choice in choices):
        raise MappingError(f"The records' pages have no list of each {noun}.")
    choice = max(choices, key=merit)
    shown = [draft_config(choice).rows(page, raw=True) for page in pages]
    if len(shown) > 2 and all(rows == shown[0] for rows in shown):
        choice.picks = {
            name: replace(pick, doubt="every record's page shows the same values")
            for name, pick in choice.picks.items()
        }
    choice = replace(choice, asks=[ask for ask in choice.asks if ask.name in choice.picks], rivals=[])
    rows = draft_config(choice)
    for column, ask in zip(rows.columns, choice.asks, strict=True):
        if column.header and not all(squeezed(column.header) in squeezed(page.text) for page in pages):
            column.header = None  # it was a child's own heading
        if noun in REMARKS and ask.concept and ask.concept.key == "author":
            column.join = None  # a remark has one
    add_doubts(rows, choice, None, wanted, None)
    rows.doubts += [
        f"The column {name!r} may be wrong: it reads {pick.field.samples[0][:60]!r}, and little confirms that."
        for name, pick in choice.picks.items()
        if pick.chance < 2 * LEAST_CHANCE and not pick.doubt and pick.field.samples and not _is_named(choice, name)
    ]
    measure(rows, pages, [], wanted, inferred=not wanted.columns)
    return rows


def _is_named(choice: Choice, name: str) -> bool:
    """Whether the markup calls the value what the column means, and nothing else comes near it."""
    pick, concept = choice.picks[name], next(ask.concept for ask in choice.asks if ask.name == name)
    is_alone = all(other.chance < pick.chance / 2 for other in choice.runners_up.get(name, ()))
    return concept is not None and pick.field.meanings.get(concept.key, 0) > 0.5 and is_alone


def _is_childs(pick: Pick, page_count: int) -> bool:
    """What stands once over all of a page's children is their record's."""
    is_records = pick.field.trait("shared") and len(set(pick.field.filled)) <= page_count
    return pick.chance >= LEAST_CHANCE and not is_records


def _what_is_said(choice: Choice) -> dict[str, Pick]:
    """A remark's text needs no label: it is the longest that is no other column."""
    texts = [
        field
        for field in choice.records.fields
        if field.share({"sentence", "prose"}) > 0.5 and field.variety > 0.5 and not field.trait("shared")
        if field.kind == "text" and not field.locator.pattern
        if not any(overlap(field, pick.field) for pick in choice.picks.values())
    ]
    asks = [
        ask
        for ask in choice.asks
        if ask.name in REMARKS - {"rating", "bid"}
        or (ask.concept and ask.concept.key == "description" and not ask.qualifiers)
    ]
    if not (texts and asks) or asks[0].name in choice.picks:
        return {}
    return {asks[0].name: Pick(max(texts, key=lambda field: field.length), 2 * LEAST_CHANCE)}


def _is_each_pages_own(choice: Choice, pages: list[Page]) -> bool:
    """Unlike a table of facts, children differ in number. Unlike "similar products", they lead to no other record."""
    config, own = draft_config(choice), {page.url for page in pages}
    counts = {len(config.row_records(page)) for page in pages}
    kinds = {_kind_of(url) for url in own}
    leads_to_others = any(
        field.kind == "link" and field.fill > 0.7 and _kind_of(url) in kinds and without_fragment(url) not in own
        for field in choice.records.fields
        for url in field.filled[:1]
    )
    has_columns = choice.has_most_columns and len(choice.picks) >= min(2, len(choice.asks))
    return has_columns and len(counts - {0}) > 1 and not leads_to_others


def folder_of(url: str) -> str:
    return split(url)[1].rstrip("/").rpartition("/")[0]


def _kind_of(url: str) -> tuple[str, ...]:
    """The same for the pages of two records: their folder, or their script and its parameters."""
    host, path, query = split(url)
    return (
        (host, path, *re.findall(r"([^&=]+)=", query))
        if query
        else (
            host,
            re.sub(r"\d+", "0", folder_of(url)),
        )
    )
