"""Settles how a column's numbers are written, from any number of its cells: a page's, or a whole run's."""

import re
from collections.abc import Sequence

from gluecrawl.extract.numbers import Kind, accountants_sign, evident_decimal, kind_of, numerals
from gluecrawl.extract.values import ValueFormat
from gluecrawl.pages.money import has_currency, language_decimal

_CAN_BE_NEGATIVE = re.compile(
    r"profit|loss|income|earning|expens|expenditure|cost|balance|amount|cash|change|margin|deficit|(?<![a-z])net", re.I
)


def number_format(samples: Sequence[str], language: str | None, name: str = "") -> ValueFormat:
    found = [n for sample in samples if not re.search(r"\d[kKmMB]\b", sample) for n in numerals(sample)[:1]]
    marks = shown_decimals(samples)
    decimal = next(iter(marks)) if len(marks) == 1 else None if marks else _open_decimal(found, samples, language)
    kind = _kind(samples)
    return ValueFormat(
        decimal=None if decimal is None else "," if decimal == "," else ".",
        millions=any(re.search(r"\d[kK]\b", sample) for sample in samples),
        kind=kind,
        signed=kind is not None and _is_signed(samples, name),
        language=language if decimal is None and language_decimal(language) == "," else None,
    )


def shown_decimals(texts: Sequence[str]) -> set[str]:
    """The decimal marks that these cells prove, as "12,50" does and "1,299" does not."""
    found = (n for text in texts if not re.search(r"\d[kKmMB]\b", text) for n in numerals(text)[:1])
    return set(filter(None, map(evident_decimal, found)))


def _kind(samples: Sequence[str]) -> Kind | None:
    kinds = [kind_of(sample) for sample in samples if numerals(sample)]
    pence = sum(bool(re.fullmatch(r"\d\d? ?[pc]", sample)) for sample in samples) if "price" in kinds else 0
    if 2 * (kinds.count("price") + pence) > len(kinds):
        return "price"
    return "plain" if 2 * (kinds.count("plain") + kinds.count("price")) > len(kinds) else None


def _is_signed(samples: Sequence[str], name: str) -> bool:
    """Marks that every value has may be ornament, as around a count of reviews or after a round price."""
    figures = [sample for sample in samples if re.search(r"[^\D0]", sample)]
    signs = [accountants_sign(sample) for sample in figures]
    if not signs or None in signs or _CAN_BE_NEGATIVE.search(name):
        return True
    return "brackets" not in signs and not any(map(has_currency, figures))


def _open_decimal(found: Sequence[str], samples: Sequence[str], language: str | None) -> str | None:
    """The decimal mark of a column in which every mark stands before three digits, as in "1.299"."""
    marked = [numeral for numeral in found if re.search(r"[.,]", numeral)]
    if not marked:
        return None
    mark = marked[0][-4]
    other = "," if mark == "." else "."
    in_hundreds = any(len(numeral) == 3 for numeral in found)  # 899 beside 1.299
    # Prices have three decimals only at a fuel pump, where they are small.
    prices = any(has_currency(sample) and not re.match(r"[$£]\d\.", sample) for sample in samples)
    large_prices = prices and any(numeral[:-4] not in ("1", "2", "3") for numeral in marked)
    if in_hundreds or large_prices or all(numeral.endswith("000") for numeral in marked):
        return other
    if language is None and any("€" in sample for sample in samples):
        return other
    return language_decimal(language)
