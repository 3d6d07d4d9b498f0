"""Decides whether a page is a list of records or is one record, as a product is beside some related ones."""

import re

from gluecrawl.mapper.candidates import Field
from gluecrawl.mapper.choosing.choice import Choice
from gluecrawl.mapper.choosing.columns import LIKELY
from gluecrawl.mapper.goal.goals import Goal
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import squeezed
from gluecrawl.mapper.records.json_records import JSON_LD
from gluecrawl.pages.page import Page
from gluecrawl.pages.xml import FEED_ENTRIES

CLEAR_QUALITY = 0.4
FAIR_QUALITY = 0.2
FEW = 8  # as many as a box of related items may hold
THING = re.compile(
    r"Product(?:Group)?|JobPosting|Recipe|Movie|Book|\w*Event|Course|Vehicle|Car|RealEstateListing|Restaurant|Hotel"
)


def is_plainly_a_list(listing: Choice, goal: Goal) -> bool:
    """Whether it is not worth reading the page as one record at all."""
    records = listing.records
    if records.data is not None and records.data.script is None:
        return records.selector in ("[]", "[*]") or (records.count > 1 and listing.has_most_columns)
    if records.selector in FEED_ENTRIES and records.pages[0].is_xml:
        return True
    if goal.wants_related and listing.has_most_columns:
        return True
    # "The reviews" on a product's page are its list. "The products" there may only be the related ones.
    is_other_kind = goal.says_many and word_list("records").isdisjoint(goal.subject[-1:])
    if is_other_kind and listing.features["subject in markup"] >= 1 and listing.has_most_columns:
        return True
    if declares_a_thing(records.pages[0]):
        return False
    if goal.open_ended:
        return (
            records.quality >= FAIR_QUALITY
            and len(listing.picks) > 1
            and (records.leads_on or records.count > FEW or goal.says_many)
        )
    if goal.says_many and records.quality >= FAIR_QUALITY and len(listing.picks) == len(listing.asks):
        return True
    return records.quality >= CLEAR_QUALITY and records.count > FEW and listing.has_most_columns


def is_one_record(single: Choice, listing: Choice | None, goal: Goal) -> bool:
    page = single.records.pages[0]
    if page.json is not None:
        return listing is None or len(single.picks) > len(listing.picks)
    listed = [pick.field for pick in listing.picks.values() if pick.field.kind == "text"] if listing else []
    values = {value for field in listed for value in field.filled}
    own = [
        field
        for pick in single.picks.values()
        if (field := pick.field).kind == "text" and pick.chance >= LIKELY and field.filled
        if not (field.filled[0] in values or field.trait("elsewhere") or _is_inside(field, listing))
    ]
    # Any page has a heading and a paragraph. A record has something more particular, or says that it is one.
    particular = [
        field for field in own if not (field.trait("heading") or field.trait("echoed") or field.share({"prose"}))
    ]
    if declares_a_thing(page) and own:
        return (
            goal.open_ended
            or len(own) >= len(listed)
            or (listing is not None and listing.records.quality < CLEAR_QUALITY)
        )
    if goal.open_ended:
        return len(particular) > (2 if goal.says_many else 0) and len(own) > len(listed)
    if listing is None:
        is_article = len(own) == len(single.asks) > 1 and len(page.document.select("article")) == 1
        return is_article or (bool(particular) and (len(own) > 1 or len(single.asks) == 1 or not goal.says_many))
    if len(own) < min(2, len(single.asks)) or not particular:
        return False
    quality, few = listing.records.quality, listing.records.count <= FEW
    # A heading with a clearly labelled value right under it is a record, however good the list below looks.
    title = next((field for field in own if field.trait("heading") == 1), None)
    sure = [pick.field for pick in single.picks.values() if pick.chance > 0.8 and pick.field in particular]
    is_headed = (
        title is not None
        and not goal.says_many
        and few
        and any(0 < field.trait("place") - title.trait("place") < 30 for field in sure)
    )
    return len(own) - len(listed) > (-1 if quality < CLEAR_QUALITY or is_headed else 0 if few else 1)


def _is_inside(field: Field, listing: Choice | None) -> bool:
    element = field.elements[0] if field.elements else None
    if listing is None or listing.records.data is not None or element is None or listing.records.count < 2:
        return False
    is_credible = len(listing.picks) > 1 or listing.records.quality >= CLEAR_QUALITY
    return is_credible and element.closest(listing.records.selector) is not None


def declares_a_thing(page: Page) -> bool:
    """Whether the page's metadata says that it is about one thing, and that thing is its heading."""
    heading = page.document.select_one("h1")
    if heading is None:
        return False
    if heading.closest("[itemscope]:is([itemtype$=Product], [itemtype$=JobPosting], [itemtype$=Recipe])") is not None:
        return True
    items = [item for script in JSON_LD.load(page) for item in (script if isinstance(script, list) else [script])]
    items += [
        inner
        for item in items
        if isinstance(item, dict) and isinstance(item.get("@graph"), list)
        for inner in item["@graph"]
    ]
    things = [item for item in items if isinstance(item, dict) and THING.fullmatch(str(item.get("@type")))]
    names = {squeezed(str(thing.get("name") or thing.get("title") or "")) for thing in things}
    # A category page may pose as a product with a range of prices.
    is_range = any("AggregateOffer" in str(thing.get("offers"))[:200] and "sku" not in thing for thing in things)
    return 0 < len(names) < 3 and not is_range and any(name and name[:15] in squeezed(heading.text) for name in names)
