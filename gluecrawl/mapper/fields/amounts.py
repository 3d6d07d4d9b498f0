"""Tells the amounts in a record apart: the price, a former price, a fee, the cents of another amount."""

import re
from itertools import permutations

from gluecrawl.mapper.candidates import Field
from gluecrawl.mapper.language.meanings import meanings_of
from gluecrawl.mapper.language.shapes import MONEY, compiled
from gluecrawl.mapper.language.vocabulary import concepts, word_list
from gluecrawl.mapper.language.words import digits, squeezed, stems
from gluecrawl.mapper.tallies import mean
from gluecrawl.pages.money import CURRENCY

NEAR = 12  # elements apart
PER_UNIT = re.compile(r"/ ?\d* ?(?:k?g|m?l|lb|oz|m²|sq ?ft|count)(?!\w)", re.IGNORECASE)
ONE_AMOUNT = rf"(?:{CURRENCY})? ?\d+(?:[.,'’ ]\d{{3}})*(?:[.,]\s?\^?|\^)(?:\d\d|[-–]+) ?(?:{CURRENCY})?\W?"


def relate_amounts(texts: list[Field]) -> None:
    _mark_split_amounts(texts)
    _mark_extras(texts)
    _mark_prices(texts)
    _mark_priced_names(texts)


def _mark_split_amounts(texts: list[Field]) -> None:
    """An amount whose cents have an element of their own is one value, and neither piece of it is one."""
    for whole in texts:
        is_split = whole.trait("composite") and not whole.locator.pattern and whole.share({"money", "number"}) > 0.8
        if not is_split or mean(bool(compiled(ONE_AMOUNT).fullmatch(value)) for value in whole.filled) < 0.7:
            continue
        whole.traits["composite"] = 0.0
        for piece in texts:
            rows = zip(piece.elements[:6], piece.values, whole.elements, whole.values, strict=False)
            short = [
                (inner is outer or outer in inner.ancestors) and digits(part) != digits(amount)
                for inner, part, outer, amount in rows
                if inner is not None and outer is not None and part and amount
            ]
            if short and mean(short) > 0.6 and piece.share({"digits"}):
                piece.traits["fragment"] = 3.0


def _mark_extras(texts: list[Field]) -> None:
    """Beside a plain price, an amount that its own words call a fee, a saving or a rate is not the price."""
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
    return is_fee or bool(PER_UNIT.search(words)) or not word_list("extras").isdisjoint(stems(words))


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
        near = abs(high.trait("place") - low.trait("place")) <= NEAR and _has_words_after(high) == _has_words_after(low)
        is_special = any(
            concepts()["price"].against.intersection(stems(label))
            for label, weight in low.labels.items()
            if weight > 0.75
        )
        if near and pairs and not is_special and mean(0.1 * a < b < a for a, b in pairs) > 0.8:
            high.traits["higher"] = max(high.trait("higher"), len(pairs) / len(high.filled))
            if not high.trait("part") or low.trait("part"):
                low.traits["lower"] = 1.0


def _has_words_after(price: Field) -> bool:
    """Whether words follow the amount, as in "€3 / kg" or "$20 off"."""
    return bool(re.search(r"[^\W\d]{2}|/", compiled(MONEY).split(price.filled[0])[-1]))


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


def _amount(value: str | None) -> int | None:
    """In hundredths, and only of a text with one amount."""
    amounts = compiled(MONEY).findall(value or "")
    whole = digits(re.sub(r"[.,]\d\d?(?!\d)\D*$", "", amounts[0])) if len(amounts) == 1 else ""
    cents = re.search(r"[.,](\d\d)\D*$", amounts[0]) if whole else None
    return int(whole[:15]) * 100 + int(cents[1] if cents else 0) if whole else None
