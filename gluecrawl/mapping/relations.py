"""Evidence that comes from comparing the fields of a record with each other."""

import re
from collections import Counter
from itertools import pairwise, permutations
from statistics import fmean
from urllib.parse import unquote

from gluecrawl.mapping.candidates import Field, weighted
from gluecrawl.mapping.shapes import CURRENCY, MONEY, compiled
from gluecrawl.mapping.vocabulary import concepts, meanings_of, word_list
from gluecrawl.mapping.words import squeezed, stems
from gluecrawl.pages.page import Page

NEAR = 12  # elements apart
ONE_AMOUNT = rf"(?:{CURRENCY})? ?\d+(?:[.,'’ ]\d{{3}})*(?:[.,]\s?\^?|\^)(?:\d\d|[-–]+) ?(?:{CURRENCY})?\W?"


def relate(fields: list[Field], pages: list[Page], *, single: bool = False) -> list[Field]:
    links = [field for field in fields if field.kind == "link" and field.filled]
    texts = [field for field in fields if field.kind == "text" and field.filled]
    _mark_links(links, pages[0].url)
    for field in texts:
        if all(value.startswith(("http://", "https://")) for value in field.filled):
            field.traits["external"] = _share_external(field, pages[0].url)
    _mark_echoes(texts, [[page.title or ""] for page in pages] if single else _echoes(links, texts), single)
    _mark_split_amounts(texts)
    _mark_rating_counts(texts)
    _mark_extras(texts)
    _mark_prices(texts)
    _mark_priced_names(texts)
    for field in texts if single else ():
        # Variants of one product share a heading, which then is in their addresses. A site's own name is not.
        if (
            field.trait("heading") == 1
            and all(
                squeezed(word) in squeezed(page.url.split("/", 3)[-1])
                for value, page in zip(field.values, pages, strict=True)
                for word in (value or "?").split()
            )
            and field.length > 5
            and field.fill == 1
        ):
            field.traits["addressed"] = 1.0
    for field in texts:
        if field.trait("composite") and field.share({"moment"}) > 0.8 and not field.share({"labelled date"}):
            field.traits["composite"] *= 0.2  # a day and its hour are one value
        if not single and len(field.filled) > 3 and field.share({"count"}) == 1:
            numbers = [int(_digits(value)[:9] or 0) for value in field.filled]
            field.traits["counting"] = numbers[0] < 2 < numbers[-1] and fmean(a < b for a, b in pairwise(numbers)) > 0.9
        if field.length > 14:
            field.traits["stopped"] = fmean(bool(re.search(r"[a-z]{3}\.$", value)) for value in field.filled)
            field.traits.setdefault(
                "cut", 0.5 * fmean(value.endswith(("...", "…", " et al.")) for value in field.filled)
            )
    images = [field for field in fields if field.kind == "image" and field.variety > 0.5 and field.fill > 0.5]
    if images:
        min(images, key=lambda field: field.trait("place")).traits["first"] = 1.0
    plain = [field for field in texts if _is_plain(field)]
    start = min((field.trait("place") for field in plain if not field.locator.pattern), default=0)
    longest = max((field.length for field in plain), default=1)
    has_heading = any(field.trait("heading") or field.trait("linked") for field in plain)
    for field in plain:
        is_cut_from_all = bool(field.locator.pattern and field.trait("composite"))  # so its place is unknown
        is_first = not single and field.trait("place") <= start and not is_cut_from_all
        field.traits |= {"first": is_first, "lead": is_first and not has_heading, "longest": field.length / longest}
    return fields


def _mark_split_amounts(texts: list[Field]) -> None:
    """An amount whose cents have an element of their own is one value, and neither piece of it is one."""
    for whole in texts:
        is_split = whole.trait("composite") and not whole.locator.pattern and whole.share({"money", "number"}) > 0.8
        if not is_split or fmean(bool(compiled(ONE_AMOUNT).fullmatch(value)) for value in whole.filled) < 0.7:
            continue
        whole.traits["composite"] = 0.0
        for piece in texts:
            rows = zip(piece.elements[:6], piece.values, whole.elements, whole.values, strict=False)
            short = [
                (inner is outer or outer in inner.ancestors) and _digits(part) != _digits(amount)
                for inner, part, outer, amount in rows
                if inner is not None and outer is not None and part and amount
            ]
            if short and fmean(short) > 0.6 and piece.share({"digits"}):
                piece.traits["fragment"] = 3.0


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _mark_rating_counts(texts: list[Field]) -> None:
    """A count in brackets beside the stars is how many gave them."""
    for field in texts:
        shown = next((element.text for element in field.elements if element is not None), "")
        is_bracketed = f"({field.filled[0].strip('()')})" in shown and field.share({"count"}) > 0.8
        if is_bracketed and any("rating" in meanings_of(label) for label in field.labels):
            field.labels = weighted(field.labels, 0.6) | {"review count": 0.9}


def _mark_priced_names(texts: list[Field]) -> None:
    """In "Fish pie - £15", what the price leaves is a whole value, and the line is not."""
    parts = [field for field in texts if field.trait("part") and field.fill > 0.8]
    for price in (field for field in parts if field.share({"money"}) > 0.8):
        beside = [field for field in texts if field.elements == price.elements and field is not price]
        for line, name in permutations(beside, 2):
            rows = zip(line.values, name.values, price.values, strict=True)
            if (
                name in parts
                and name.share({"words"}) > 0.7
                and all(squeezed(a or "") == squeezed(f"{b}{c}") for a, b, c in rows if c)
            ):
                name.traits["part"], line.traits["padded"] = 0.1, 2.0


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
        link.traits["repeated"] = max(link.trait("repeated"), fmean(count > 1 for count in counts))
        link.traits["anchor"] = fmean(bool(re.search(r"#(?![/!])", value)) for value in link.filled)
        link.traits["external"] = _share_external(link, page_url)


def _share_external(field: Field, page_url: str) -> float:
    """Low too where all lead to one other site."""
    hosts = [tuple(_host(value)) for value in field.filled]
    return fmean(host != tuple(_host(page_url)) for host in hosts) * len(set(hosts)) / len(hosts)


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
            pairs = [(squeezed(value), record) for value, record in zip(field.values, others, strict=False) if value][
                :12
            ]
            shares = [
                max(
                    (
                        min(1.0, (2.5 if single else 1.6) * len(own) / len(other))
                        for other in record
                        if len(own) > 2 and own[:30] in other
                    ),
                    default=0.0,
                )
                for own, record in pairs
            ]
            field.traits["echoed"] = fmean(shares or [0])
            if (
                not single
                and pairs
                and fmean(own in record for own, record in pairs) > 0.6
                and field.trait("composite") > 0.5
            ):
                field.traits["composite"] = 0.1  # one title, though each word has an element of its own


def _mark_prices(texts: list[Field]) -> None:
    """Of two prices side by side, the higher is the former one, even where nothing strikes it out."""
    for field in texts:
        if field.length < 80 and field.share({"digits"}):
            field.traits["amounts"] = any(
                len(compiled(MONEY).findall(value)) > 1 and not re.search(r"[-–—~]| to ", value)
                for value in field.filled
            )
    prices = {
        field: [_amount(value) for value in field.values]
        for field in texts
        if field.share({"money"}) > 0.8
        and not field.trait("elsewhere")
        and not field.trait("extra")
        and field.trait("composite") < 0.3
        and field.firm_meanings.keys().isdisjoint({"discount", "shipping", "tax"})
    }
    for (high, highs), (low, lows) in permutations(list(prices.items())[:25], 2):
        pairs = [(a, b) for a, b in zip(highs, lows, strict=True) if a and b and a != b]
        near = abs(high.trait("place") - low.trait("place")) <= NEAR and _wording(high) == _wording(low)
        is_special = any(
            concepts()["price"].against.intersection(stems(label))
            for label, weight in low.labels.items()
            if weight > 0.75
        )
        if near and pairs and not is_special and fmean(0.1 * a < b < a for a, b in pairs) > 0.8:
            high.traits["higher"] = max(high.trait("higher"), len(pairs) / len(high.filled))
            if not high.trait("part") or low.trait("part"):
                low.traits["lower"] = 1.0


def _mark_extras(texts: list[Field]) -> None:
    """Beside a plain price, an amount that its own words call a fee, a saving or an instalment is not the price."""
    amounts = [field for field in texts if field.share({"money"}) > 0.8 and not field.trait("elsewhere")]
    extras = [field for field in amounts if _is_extra(field)]
    taken = {value for field in extras for value in map(_amount, field.filled)}
    if any(field.fill > 0.8 and _amount(field.filled[0]) not in {None, *taken} for field in amounts):
        for field in extras:
            field.traits["extra"] = 1.0


def _is_extra(amount: Field) -> bool:
    element = next(filter(None, amount.elements), None)
    around = (
        " ".join(node.text.split())
        for node in ((element.parent, element) if element is not None else ())
        if node is not None
    )
    text = next((text for text in around if len(text) < 40 and _amount(text)), amount.filled[0])
    words = compiled(MONEY).sub(" ", text)
    is_fee = meanings_of(words.strip()).get("shipping", 0) > 0.8
    return is_fee or not word_list("extras").isdisjoint(stems(words))


def _wording(price: Field) -> bool:
    """Whether words follow the amount, as in "€3 / kg" or "$20 off"."""
    return bool(re.search(r"[^\W\d]{2}|/", compiled(MONEY).split(price.filled[0])[-1]))


def _amount(value: str | None) -> int | None:
    """In hundredths, and only of a text with one amount."""
    amounts = compiled(MONEY).findall(value or "")
    whole = re.sub(r"\D", "", re.sub(r"[.,]\d\d?(?!\d)\D*$", "", amounts[0])) if len(amounts) == 1 else ""
    cents = re.search(r"[.,](\d\d)\D*$", amounts[0]) if whole else None
    return int(whole[:15]) * 100 + int(cents[1] if cents else 0) if whole else None
