"""Whether a list on a linked page holds the wanted records, so that the start page only leads to them.

Any document can be read as a list of its sections, with a guess for each column that one of them happens to fill.
"""

from gluecrawl.mapper.choosing.choice import Choice
from gluecrawl.mapper.choosing.columns import LIKELY
from gluecrawl.mapper.choosing.single_records import CLEAR_QUALITY, FAIR_QUALITY, FEW
from gluecrawl.mapper.language.words import stems
from gluecrawl.mapper.mapper import Mapper
from gluecrawl.mapper.verifying.verify import draft_config
from gluecrawl.pages.page import Page

MOST_ROWS = 0.7


def are_listings(mapper: Mapper, listing: Choice, pages: list[Page]) -> bool:
    """Whether the pages that the listing's rows lead to are categories, and not each one record."""
    inner = None if listing.records.has_figures else mapper.listing_or_single(pages[:1])
    if inner is None or inner.records.single or inner.records.quality < FAIR_QUALITY:
        return False
    has_prices = any(f.fill > MOST_ROWS and f.share({"money"}) > 0.7 for f in inner.records.fields)
    is_richer = not listing.open_ended and _outdoes(inner, listing) and not _are_sections(inner, pages[1:])
    return ((has_prices and inner.records.leads_on) or is_richer) and not _is_beside_a_record(mapper, listing, inner)


def _is_beside_a_record(mapper: Mapper, listing: Choice, inner: Choice) -> bool:
    """As related products are: the page has a wanted fact of its own that neither list has. A blurb is no such fact."""
    lacked = {ask.name for ask in listing.asks} - listing.picks.keys() - inner.picks.keys()
    single = mapper.single(inner.records.pages) if lacked else None
    facts = [single.picks[name] for name in lacked if name in single.picks] if single else []
    return any(
        pick.chance > 0.8 and pick.field.kind == "text" and not pick.field.share({"sentence", "prose"})
        for pick in facts
        if not (pick.field.trait("heading") or pick.field.trait("echoed") or pick.field.trait("linked"))
    )


def _outdoes(other: Choice, own: Choice) -> bool:
    records = other.records
    are_records = records.leads_on or records.has_figures or records.quality >= CLEAR_QUALITY
    # Against a menu, any list will do.
    is_credible = are_records or own.records.quality < FAIR_QUALITY or len(_filled(other)) == len(other.asks)
    return is_credible and len(_filled(other)) > len(_filled(own))


def _stands_alone(own: Choice) -> bool:
    """A long list whose rows lead nowhere is what its page is for, and no menu."""
    return own.records.quality >= CLEAR_QUALITY and own.records.count > FEW and not own.records.leads_on


def may_replace(other: Choice, own: Choice) -> bool:
    """A list that stands alone gives way only to one that has every column, and is not of its own kind."""
    if not _stands_alone(own):
        return _outdoes(other, own)
    is_alike = bool(draft_config(other).row_records(own.records.pages[0]))
    return len(_filled(other)) == len(other.asks) and not is_alike


def _filled(choice: Choice) -> list[str]:
    """The columns that most rows have, or that several plainly have. Any paragraph may have a link."""
    return [
        name
        for name, pick in choice.picks.items()
        if pick.field.fill > MOST_ROWS
        or (pick.field.kind == "text" and pick.chance >= LIKELY and len(pick.field.filled) > 2)
    ]


def _are_sections(inner: Choice, others: list[Page]) -> bool:
    """Each record's page has the same ones: "Description", "Parameters", "Examples"."""
    if inner.records.leads_on:
        return False
    captions = {_words(part.text) for page in others for part in page.document.select("h2, h3, h4, dt, th")}
    return any(
        2 * sum(_words(value) in captions for value in field.filled) >= len(field.values)
        for field in inner.records.fields
        if field.kind == "text" and field.variety > 0.7 and any(map(_words, field.filled))
    )


def _words(text: str) -> tuple[str, ...]:
    return tuple(word for word in stems(text[:100]) if len(word) > 1 and not word.isdigit())
