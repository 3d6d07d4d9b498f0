"""What a column's values look like, apart from what they are."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import Any

from gluecrawl.pages.money import currency_signs

PROSE = 80  # characters
ELLIPSES = ("...", "…")
_AMOUNT = re.compile(r"¤ ?\d[\d.,]*|\d[\d.,]* ?¤")  # ¤ stands for any currency
_DIGIT, _LETTER = re.compile(r"\d"), re.compile(r"[^\W\d_]")


def kind(value: Any) -> str:
    """A coarse class, named so that it reads well in a message."""
    if not isinstance(value, str):
        return "numbers"
    if value.startswith(("http://", "https://")):
        return "addresses"
    if ("***" in value or "•••" in value or "█" in value) and _LETTER.search(value):
        return "masked words"
    if not _DIGIT.search(value):
        return "words" if _LETTER.search(value) else "signs"
    letters = sum(map(str.isalpha, value))
    if letters < 16 and (amounts := len(_AMOUNT.findall(currency_signs().sub("¤", value)))):
        return "prices" if amounts == 1 else "several prices"
    if re.fullmatch(r"\d{1,4}([-/.])\d\d?\1\d{1,4}(?:[T ].*)?", value):
        return "dates"
    return "words" if letters else "numbers"


def has_several_prices(text: str) -> bool:
    return len(text) < 60 and len(_AMOUNT.findall(currency_signs().sub("¤", text))) > 1


def outline(text: str) -> str:
    return re.sub(r"\d[\d.,]*", "9", text)


def is_cut_short(value: Any, whole: Any) -> bool:
    """Whether a text is the start of another and an ellipsis."""
    if not (isinstance(value, str) and isinstance(whole, str) and value.endswith(ELLIPSES)):
        return False
    stem = value.removesuffix("...").removesuffix("…").rstrip()
    return bool(stem) and whole.startswith(stem)


def are_amounts(values: Sequence[Any]) -> bool:
    """Whether these are mostly typed numbers, or prices as text."""
    return 2 * sum(not isinstance(value, str) or kind(value) == "prices" for value in values) > len(values)


def are_names(values: Sequence[Any]) -> bool:
    """Whether these are words that differ in every row."""
    return len(values) >= 5 and variety(values) > 0.8 and all(kind(value) == "words" for value in values)


def is_prose(values: Sequence[Any]) -> bool:
    return 2 * sum(kind(value) == "words" and len(value) >= PROSE for value in values) > len(values)


def are_figures(values: Sequence[Any]) -> bool:
    """Whether these are mostly short values with digits, such as prices, counts and ages, which change by the day."""
    texts = [str(value) for value in values if kind(value) != "addresses"]
    return 2 * sum(len(text) < 30 and any(map(str.isdigit, text)) for text in texts) > len(values)


def _features(value: Any) -> tuple[str, ...]:
    if not isinstance(value, str):
        return f"size {round(2 * math.log10(abs(value) + 1))}", f"whole {value == int(value)}"
    shape = re.sub(r"\d+", "9", re.sub(r"[^\W\d]+(?: [^\W\d]+)*", "a", value))
    return (
        kind(value),
        f"outline {shape[:5]}",
        f"length {round(2 * math.log2(len(value) + 1))}",
        f"words {len(value.split()).bit_length()}",
        f"case {value.isupper()} {value.islower()}",
        f"start {value.split('/')[3][:3] if value.count('/') > 3 and kind(value) == 'addresses' else ''}",
    )


def likeness(values: Sequence[Any], others: Sequence[Any]) -> float:
    """From 0 to 1: how far two sets of values are written alike."""
    if not values or not others:
        return 0.0
    shares = []
    for group in (values, others):
        counts = Counter(feature for value in group for feature in _features(value))
        shares.append({feature: count / counts.total() for feature, count in counts.items()})
    return sum(min(share, shares[1].get(feature, 0)) for feature, share in shares[0].items())


def overlap(values: Sequence[Any], others: Sequence[Any]) -> float:
    """The share of the distinct values that are among the others."""
    return len(set(values) & set(others)) / len(set(values)) if values else 0.0


def variety(values: Sequence[Any]) -> float:
    return len(set(values)) / len(values) if values else 0.0


def scale_change(values: Sequence[Any], others: Sequence[Any]) -> float:
    """How many times larger or smaller the numbers have become; 1 where their ranges still meet."""
    now, before = ([abs(v) for v in group if isinstance(v, int | float) and v] for group in (values, others))
    if min(len(now), len(before)) < 4:
        return 1.0
    ratio = median(now) / median(before)
    spread = max(sorted(before)[-1 - len(before) // 4] / sorted(before)[len(before) // 4], 1)
    return max(ratio, 1 / ratio) if max(ratio, 1 / ratio) > 5 * spread else 1.0


def shared_words(values: Sequence[Any]) -> set[str]:
    """The words, such as a unit or a label, that several different values all have."""
    return set.intersection(*map(words, values)) if len(set(values)) > 2 else set()


def words(value: Any) -> set[str]:
    return set(re.findall(r"[^\W\d]+", str(value)))


def differ(values: Sequence[Any], others: Sequence[Any]) -> bool:
    """Whether values are plainly of another sort: unlike, or without a word such as a unit that all the others had."""
    shared = shared_words(others)
    return likeness(values, others) < 0.45 or (bool(shared) and not any(word in str(values) for word in shared))
