"""What a column's numbers count, and how they are written. A typed cell keeps neither, so a change leaves no trace."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from gluecrawl.health.profile import ColumnProfile, Profile
from gluecrawl.pages.money import has_currency, language_decimal, may_be_currency

if TYPE_CHECKING:
    from gluecrawl.extract.config import Column, Config

_NINES = bytes.maketrans(b"012345678", b"9" * 9)
# Each measure's spellings. Any other word after a number may be mere wording: "3 left", "12 available".
_SPELLINGS = """%; mg; g gr gram grams; kg kgs kilo kilos; t ton tons tonne tonnes; oz; lb lbs; mm; cm; m metres meters;
    km; inch inches; ft feet; mi mile miles; sqm; sqft sq; ha; acre acres; ml; cl; l litre litres liter liters; gal;
    b byte bytes; kb kib; mb mib; gb gib; tb tib; w; kw; mw; hp; mph; °c; °f; ms; s sec secs second seconds;
    min mins minute minutes; h hr hrs hour hours; d day days night nights; wk week weeks; mo month months;
    yr yrs year years annum"""
_MEASURES = {word: words.split()[0] for words in _SPELLINGS.split(";") for word in words.split()}
_RATE = re.compile(r"\d.{0,6}?(?:/ ?|\b(?:per|an?) )([^\W\d]+)", re.I)
_TERM = re.compile(
    r"(?:/ ?|\b(?:per|pro|par|por) )[^\W\d]+"
    r"|\b(?:(?:hour|dai|week|month|year|annual)ly|p[ac]m?|pw|ht|ttc|nett?o|brutto)\b"
    r"|(?:\b(?:ex|in[ck]|zzgl|plus|before|after)\w*\.?|\+) ?(?:vat|tax|gst|mwst|ust|btw|iva)",
    re.I,
)
_MOST_OUTLINES = 60


def describe_numbers(texts: Iterable[str | None], unparsed: Sequence[str], column: ColumnProfile) -> None:
    """Cells that differ in their digits alone are looked at once, so this costs next to nothing for each row."""
    outlines, unread = _outlines(filter(None, texts)), _outlines(unparsed) if unparsed else ()
    termed = []
    for outline in sorted(outlines)[:_MOST_OUTLINES]:
        units, decimal, ambiguous, terms = _written(outline)
        column.ambiguous |= ambiguous
        if decimal and decimal not in column.decimals:
            column.decimals.append(decimal)
        if outline not in unread:
            column.units += [unit for unit in units if unit not in column.units]
            termed.append(terms)
    if any(termed):
        column.terms = {term: all(term in other for other in termed) for terms in termed for term in terms}


def _outlines(texts: Iterable[str]) -> set[bytes]:
    return set("\0".join(texts).encode(errors="replace").translate(_NINES).split(b"\0"))


@lru_cache(maxsize=4096)
def _written(outline: bytes) -> tuple[tuple[str, ...], str | None, bool, list[str]]:
    from gluecrawl.extract.number_formats import shown_decimals

    text = outline.decode()
    decimal = min(shown_decimals([text]), default=None)
    ambiguous = not decimal and re.search(r"\d[.,]\d{3}(?!\d)", text) is not None
    return tuple(units_in([text])), decimal, ambiguous, terms_in([text])


def terms_in(texts: Iterable[str]) -> list[str]:
    return [term for text in texts for term in _TERM.findall(text.lower())]


def units_in(texts: Iterable[str]) -> list[str]:
    """A rate has two: "$9 a month" is in "$" and "/mo"."""
    from gluecrawl.extract.numbers import unit_of

    found = []
    for text in texts:
        if unit := unit_of(text):
            found.append(unit if _is_currency(unit) else _MEASURES.get(unit, unit))
        if (rate := _RATE.search(text)) and (measure := _MEASURES.get(rate[1].lower())):
            found.append(f"/{measure}")
    return list(dict.fromkeys(found))


def _is_currency(unit: str) -> bool:
    return (unit.isupper() and may_be_currency(unit)) or has_currency(unit)


def _is_measure(unit: str) -> bool:
    return unit in _MEASURES or _is_currency(unit)


def foreign(units: Sequence[str], known: Sequence[str]) -> list[str]:
    """The currencies, measures and rates that stand where only others were known."""
    from gluecrawl.extract.numbers import same_unit

    new = [unit for unit in units if not any(same_unit(unit, old) for old in known)]
    rated, measured = any(old[0] == "/" for old in known), any(map(_is_measure, known))
    return [unit for unit in new if (rated if unit[0] == "/" else measured and _is_measure(unit))]


def replaced(units: Sequence[str], known: Sequence[str]) -> bool:
    """Whether no cell has a known unit or word."""
    from gluecrawl.extract.numbers import same_unit

    return bool(known) and not any(same_unit(unit, old) for unit in units for old in known)


def mixed(units: Sequence[str]) -> list[str]:
    """The measures of a column that has several."""
    measures = list(filter(_is_measure, units))
    return measures if foreign(measures, measures[:1]) else []


def has_money(units: Sequence[str]) -> bool:
    return any(map(_is_currency, units))


def settled_formats(config: "Config", profile: Profile) -> dict[str, "Column"]:
    """The columns whose decimal mark was a guess that the run has disproved, each with the mark put right."""
    from msgspec.structs import replace

    from gluecrawl.extract.number_formats import shown_decimals
    from gluecrawl.extract.values import ValueFormat

    settled = {}
    for column in config.columns:
        seen, format = profile.columns.get(column.name), column.format or ValueFormat()
        if seen and len(seen.decimals) == 1 and (seen.ambiguous or seen.unparsed):
            guessed, shown = format.decimal or language_decimal(format.language), seen.decimals[0]
            if shown != guessed and guessed not in shown_decimals(column.samples):
                settled[column.name] = replace(column, format=replace(format, decimal=shown, language=None))
    return settled
