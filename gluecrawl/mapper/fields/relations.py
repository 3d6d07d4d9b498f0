"""Evidence that comes from comparing the fields of a record with each other."""

import re
from collections import Counter, defaultdict
from itertools import pairwise, product
from urllib.parse import unquote

from gluecrawl.mapper.candidates import Field
from gluecrawl.mapper.fields.amounts import relate_amounts
from gluecrawl.mapper.fields.merging import ORIGINS
from gluecrawl.mapper.fields.shifts import mark_shifts
from gluecrawl.mapper.language.meanings import meanings_of
from gluecrawl.mapper.language.words import digits, squeezed
from gluecrawl.mapper.tallies import mean, weighted
from gluecrawl.pages.page import Page


def relate(fields: list[Field], pages: list[Page], *, single: bool = False) -> list[Field]:
    links = [field for field in fields if field.kind == "link" and field.filled]
    texts = [field for field in fields if field.kind == "text" and field.filled]
    _mark_links(links, pages[0].url)
    _mark_echoes(texts, [[page.title or ""] for page in pages] if single else _echoes(links, texts), single)
    _mark_rating_counts(texts)
    _mark_file_names(texts, links)
    _mark_only_paragraph(texts)
    relate_amounts(texts)
    if single:
        _mark_agreement(texts)
    else:
        mark_shifts(texts)
    for field in texts:
        _mark_values(field, pages, single)
    _mark_order(fields, single)
    return fields


def _mark_values(field: Field, pages: list[Page], single: bool) -> None:
    """What one field's values show when they are seen together."""
    if all(value.startswith(("http://", "https://")) for value in field.filled):
        field.traits["external"] = _share_external(field, pages[0].url)
    if single and _is_heading_in_address(field, pages):
        field.traits["addressed"] = 1.0
    if field.trait("composite") and field.share({"moment"}) > 0.8 and not field.share({"labelled date"}):
        field.traits["composite"] *= 0.2  # a day and its hour are one value
    if not single and len(field.filled) > 3 and field.share({"count"}) == 1:
        numbers = [int(digits(value)[:9] or 0) for value in field.filled]
        field.traits["counting"] = numbers[0] < 2 < numbers[-1] and mean(a < b for a, b in pairwise(numbers)) > 0.9
    if field.length > 14:
        field.traits["stopped"] = mean(bool(re.search(r"[a-z]{3}\.$", value)) for value in field.filled)
        field.traits.setdefault("cut", 0.5 * mean(value.endswith(("...", "…", " et al.")) for value in field.filled))


def _is_heading_in_address(field: Field, pages: list[Page]) -> bool:
    """Variants of one product share a heading, which then is in their addresses. A site's own name is not."""
    if field.trait("heading") != 1 or field.length <= 5 or field.fill < 1:
        return False
    paths = [squeezed(page.url.split("/", 3)[-1]) for page in pages]
    return all(
        squeezed(word) in path for value, path in zip(field.filled, paths, strict=True) for word in value.split()
    )


def _mark_order(fields: list[Field], single: bool) -> None:
    """Which picture and which plain text come first, and how each text compares with the longest."""
    images = [field for field in fields if field.kind == "image" and field.variety > 0.5 and field.fill > 0.5]
    if images:
        min(images, key=lambda field: field.trait("place")).traits["first"] = 1.0
    plain = [field for field in fields if field.kind == "text" and _is_plain(field)]
    start = min((field.trait("place") for field in plain if not field.locator.pattern), default=0)
    longest = max((field.length for field in plain), default=1)
    has_heading = any(field.trait("heading") or field.trait("linked") for field in plain)
    for field in plain:
        is_cut_from_all = bool(field.locator.pattern and field.trait("composite"))  # so its place is unknown
        is_first = not single and field.trait("place") <= start and not is_cut_from_all
        field.traits |= {"first": is_first, "lead": is_first and not has_heading, "longest": field.length / longest}


def _mark_rating_counts(texts: list[Field]) -> None:
    """A count in brackets beside the stars is how many gave them."""
    for field in texts:
        shown = next((element.text for element in field.elements if element is not None), "")
        is_bracketed = f"({field.filled[0].strip('()')})" in shown and field.share({"count"}) > 0.8
        if is_bracketed and any("rating" in meanings_of(label) for label in field.labels):
            field.labels = weighted(field.labels, 0.6) | {"review count": 0.9}


def _mark_only_paragraph(texts: list[Field]) -> None:
    """A record's one paragraph of running words describes it, however short that is."""
    paragraphs = [
        field
        for field in texts
        if field.variety > 0.5 and not field.locator.pattern and not field.trait("composite")
        if field.elements and all(element is None or element.tag == "p" for element in field.elements)
        if field.share({"words"}) > 0.8 and not field.share({"dated", "ago", "money"})
        if mean(len(words) > 2 and mean(map(str.islower, words)) >= 0.5 for words in map(str.split, field.filled)) > 0.8
    ]
    if len(paragraphs) == 1 and not (paragraphs[0].firm_meanings or paragraphs[0].share({"prose"})):
        paragraphs[0].hints = paragraphs[0].hints | {"description": 0.7}


def _mark_agreement(texts: list[Field]) -> None:
    """How many parts of the page give the value, however each writes it: its text, its <meta> tags, its JSON."""
    origins: dict[tuple[str, ...], set[str]] = defaultdict(set)
    gists = {field: tuple(_gist(value or "") for value in field.values) for field in texts}
    for field, gist in gists.items():
        origins[gist].update(filter(field.trait, ORIGINS))
    for field, gist in gists.items():
        field.traits["agreed"] = len(origins[gist]) - 1


def _gist(value: str) -> str:
    if date := re.match(r"\d{4}-\d\d-\d\d", value):
        return date[0]
    figure = re.fullmatch(r"\D{0,4}(\d[\d.,' ]*?)(?:[.,]00?)?(?: ?\D{1,5})?", value)
    return digits(re.sub(r"([.,]\d)0$", r"\1", figure[1])) if figure else squeezed(value[:200])


def _mark_file_names(texts: list[Field], links: list[Field]) -> None:
    """A link that shows the last step of its own address names a file."""
    for link, field in product(links, texts):
        if field.elements == link.elements and field.variety > 0.9 and re.search(r"\w\.\w|/$", "".join(field.filled)):
            pairs = [
                (text, unquote(address))
                for text, address in zip(field.values, link.values, strict=True)
                if text and address
            ]
            if (
                mean(
                    address.endswith(f"/{text}") and address.count("/") > 2 + text.count("/") for text, address in pairs
                )
                > 0.7
            ):
                field.labels |= {"name": 1.0, "file name": 1.0}


def _is_plain(field: Field) -> bool:
    flawed = any(field.trait(name) > 0.2 for name in ("composite", "part", "attribute", "shared", "fragment", "hidden"))
    return not flawed and field.fill > 0.5 and field.variety > 0.3 and field.share({"words"}) > 0.6


def _host(url: str) -> list[str]:
    return url.split("/")[2].split(".")[-2:] if url.count("/") > 1 else []


def _mark_links(links: list[Field], page_url: str) -> None:
    """A record's own address tends to be linked more than once: from its picture, its title and "more"."""
    per_record = [
        Counter(
            value.partition("#")[0]
            for value, _ in {(link.values[n], link.elements[n]) for link in links if link.elements}
            if value
        )
        for n in range(len(links[0].values) if links else 0)
    ]
    for link in links:
        counts = [
            counts[value.partition("#")[0]] for value, counts in zip(link.values, per_record, strict=True) if value
        ]
        link.traits["repeated"] = max(link.trait("repeated"), mean(count > 1 for count in counts))
        link.traits["anchor"] = mean(bool(re.search(r"#(?![/!])", value)) for value in link.filled)
        link.traits["external"] = _share_external(link, page_url)


def _share_external(field: Field, page_url: str) -> float:
    """Low too where all lead to one other site."""
    hosts = [tuple(_host(value)) for value in field.filled]
    return mean(host != tuple(_host(page_url)) for host in hosts) * len(set(hosts)) / len(hosts)


def _echoes(links: list[Field], texts: list[Field]) -> list[list[str]]:
    """For each record, the texts that tend to repeat its title: the last step of an address, a picture's alt text."""
    alts = [field.values for field in texts if (field.locator.selector or "").endswith("attr(alt)")]
    slugs = [
        [value and max(unquote(value).partition("?")[0].split("/")[3:] or [""], key=len) for value in link.values]
        for link in links
        if link.variety > 0.8
    ]
    return [[value for value in values if value] for values in zip(*alts[:2], *slugs[:4], strict=True)]


def _mark_echoes(texts: list[Field], echoes: list[list[str]], single: bool) -> None:
    """A title is repeated in its page's <title>, its address or its picture's alt text."""
    others = [[squeezed(echo) for echo in record] for record in echoes]
    for field in texts:
        if field.variety > 0.4 and 3 < field.length < 250 and not (field.locator.selector or "").endswith("attr(alt)"):
            pairs = [(squeezed(value), record) for value, record in zip(field.values, others, strict=False) if value]
            pairs = pairs[:12]
            field.traits["echoed"] = mean(_echo_share(own, record, single) for own, record in pairs)
            is_echoed_whole = bool(pairs) and mean(own in record for own, record in pairs) > 0.6
            if is_echoed_whole and not single and field.trait("composite") > 0.5:
                field.traits["composite"] = 0.1  # one title, though each word has an element of its own


def _echo_share(own: str, echoes: list[str], single: bool) -> float:
    """How much of an echo the text makes up. A page's title also holds the site's name, so less will do there."""
    shares = (len(own) / len(echo) for echo in echoes if len(own) > 2 and own[:30] in echo)
    return min(1.0, (2.5 if single else 1.6) * max(shares, default=0.0))
