"""What a page itself calls a review, a comment or whatever else each row is to be."""

import re
from itertools import islice

from turbohtml import Element

from gluecrawl.extract.children import BESIDE
from gluecrawl.mapper.choosing.choice import Choice
from gluecrawl.mapper.language.words import stems
from gluecrawl.pages.page import Page
from gluecrawl.pages.urls import split


def is_about(page: Page, noun: str) -> bool:
    """By its address, its title or its headline."""
    return noun in stems(" ".join([split(page.url)[1], *(part.text for part in page.document.select("title, h1"))]))


def marked(page: Page, noun: str) -> list[Element]:
    """The elements that a class, or the box or heading over them, calls by the noun."""
    if page.json is not None:
        return []
    if selectors := selectors_for(page, noun):
        return [part for part in page.document.select(selectors[0]) if not part.closest(BESIDE)]
    boxes = [part for part in page.document.select("[id], [class], table") if _names_box(part, noun)]
    for heading in page.document.select("h2, h3, h4, caption, summary"):
        if _heads(heading.text, noun):
            boxes += islice((node for node in heading.next_siblings if isinstance(node, Element)), 1)
    boxes += [table for cell in page.document.select("th:first-child") if (table := _table_of(cell, noun))]
    boxes = [box for box in boxes if not box.closest(BESIDE)]
    groups = [box.select("tr:has(td)") or box.select("li") or box.select(":scope > :has(*)") for box in boxes]
    return max(groups, key=len, default=[])


def selectors_for(page: Page, noun: str) -> list[str]:
    """For the elements that are each one child: `.review` and `.product-review`, but not `.review-count`."""
    found, by_id = dict[str, None](), dict[str, None]()
    for part in page.document.select(":is([class], [id], [itemprop]):has(> * + *, > * > * + *):not(body, form, main)"):
        if part.closest(BESIDE):
            continue
        if (prop := part.attr("itemprop")) and prop.isalpha() and prop.lower() == noun:
            found[f'[itemprop="{prop}"]'] = None
        for name in (part.attr("class") or "").split():
            if re.fullmatch(rf"(?:[a-z]+[-_]+)?{re.escape(noun)}(?:[-_]*(?:item|card|row|entry))?", name, re.I):
                found[f"{part.tag}.{name}"] = None
        if numbered := re.fullmatch(rf"({re.escape(noun)}[-_]?)\d+", part.attr("id") or "", re.I):
            by_id[f'{part.tag}[id^="{numbered[1]}"]:not([id^="{numbered[1]}"] *)'] = None
    return list(found or by_id)[:2]


def _names_box(part: Element, noun: str) -> bool:
    names = f"{part.attr('id') or ''} {part.attr('class') or ''}".lower().split()
    stem = re.escape(noun.removesuffix("y"))
    return any(re.fullmatch(rf"(?:[a-z]+[-_]+)?{stem}(?:y?[-_]*(?:list|table)|ies|e?s)", name) for name in names)


def _table_of(cell: Element, noun: str) -> Element | None:
    is_header = _heads(cell.text, noun) and not cell.matches(":has(~ td)")
    return cell.closest("table") if is_header else None


def _heads(text: str, noun: str) -> bool:
    words = [word for word in stems(text) if not word.isdigit()]
    return len(words) <= 3 and words[-1:] == [noun]


def is_marked(choice: Choice, noun: str) -> bool:
    """Whether the records are those elements, or wrap little else."""
    sample = choice.records.samples[0]
    named = set(marked(sample.reader.page, noun))
    records = [record for record in sample.records if isinstance(record, Element)]

    def is_named(record: Element) -> bool:
        return record in named or any(
            part in named and len(part.text) > 0.8 * len(record.text.strip()) for part in record.select("*")
        )

    return bool(records) and 2 * sum(map(is_named, records[:20])) > len(records[:20])
