"""Settles, once per column, how its numbers or dates are written."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import Any, Literal

from msgspec.structs import replace

from gluecrawl.columns import ColumnType, DateOrder
from gluecrawl.errors import MappingError
from gluecrawl.extract.dates import NUMERIC_DATE
from gluecrawl.extract.number_formats import number_format
from gluecrawl.extract.numbers import in_ascii, without_footnotes
from gluecrawl.extract.values import ValueFormat, converter
from gluecrawl.extract.zones import ZONES, telling_region
from gluecrawl.mapper.verifying.date_languages import date_languages, date_words, month_names, usual_date_order
from gluecrawl.pages.money import currency_signs

_MOST_SAMPLES = 500
_AMOUNT = re.compile(r"[-−+(¤\s]*\d[\d.,'’\s]*[-−–%kKM)*.¤\s]*")  # ¤ stands for any currency
_CODE = re.compile(r"0\d+|\d{10,}|\+\d[\d ]{7,}")  # postcodes, article and phone numbers
_DATE_LABELS = {"posted", "published", "updated", "added", "date"}
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|2[01])\d\d(?!\d)")


def learn_format(
    name: str, type: ColumnType, samples: Sequence[str], language: str | None, date_order: DateOrder | None = None
) -> ValueFormat:
    samples = [sample for sample in samples if sample][:_MOST_SAMPLES]
    if type == "number":
        return number_format(samples, language, name)
    if type != "date":
        return ValueFormat()
    format = _date_format(samples, language, date_order)
    if format.date_order is None and (unsure := next(filter(_reads_both_ways, samples), None)):
        raise MappingError(
            f"The dates in column '{name}', such as {unsure!r}, can be read day first or month first. "
            "Pass --date-order dmy or --date-order mdy."
        )
    return format


def infer_type(samples: Sequence[str], language: str | None) -> Literal["number", "date", "text"]:
    """The type that loses nothing: a column stays text unless its samples are plainly amounts or whole dates."""
    samples = [without_footnotes(in_ascii(sample).strip()) for sample in samples if sample and sample.strip()][:60]
    if not samples:
        return "text"
    amounts = all(
        len(sample) < 40 and _AMOUNT.fullmatch(currency_signs().sub("¤", sample)) and not _CODE.fullmatch(sample)
        for sample in samples
    )
    if amounts and len(_parsed("number", number_format(samples, language), samples)) == len(samples):
        return "number"
    dated = [sample for sample in samples if _YEAR.search(sample) or re.search(r"\d/\d\d?/\d\d\b", sample)]
    if 2 * len(dated) < len(samples) or any(len(sample) > 50 for sample in samples):
        return "text"
    format = _date_format(samples, language, None, guess=True)
    known = date_words("en") | date_words(format.language or "en") | _DATE_LABELS
    words = (word for sample in samples for word in re.findall(r"[^\W\d]{4,}", sample))
    if any(word.lower() not in known and word not in ZONES for word in words):
        return "text"
    return "date" if sum(len(day) >= 10 for day in _parsed("date", format, samples)) == len(samples) else "text"


def _parsed(type: ColumnType, format: ValueFormat, samples: Sequence[str]) -> list[Any]:
    convert, values = converter(type, format), []
    for sample in samples:
        with suppress(ValueError):
            values.append(convert(sample))
    return values


def _date_format(
    samples: Sequence[str], language: str | None, order: DateOrder | None, guess: bool = False
) -> ValueFormat:
    """`guess` takes any order where it is open, for a caller that only asks whether these are dates."""
    likely = _likely_order(samples, language)
    settled = order or (likely if likely == "ymd" else _shown_order(samples) or likely)
    best = ValueFormat(date_order=settled or ("dmy" if guess else None))
    days = _parsed("date", best, samples)
    worded = [sample for sample in samples if re.search(r"[^\W\d_]{2}", sample)]
    foreign = not (language or "en").lower().startswith("en")
    if worded and (foreign or len(_parsed("date", best, worded)) < 0.8 * len(worded)):
        for code in date_languages(worded, language):
            format = replace(best, months=month_names(code), language=code)
            # The page's own language wins a tie: this month's name may be like English, and next month's not.
            if len(read := _parsed("date", format, samples)) > len(days) - (foreign and best.language is None):
                best, days = format, read
            if len(days) == len(samples):
                break
    known = _parsed("date", best, [sample for sample in samples if _YEAR.search(sample) or "ago" in sample])
    past = bool(known) and max(known)[:10] <= date.today().isoformat()
    return replace(best, past=past, region=telling_region(language))


def _day_and_month(sample: str) -> tuple[int, int] | None:
    match = NUMERIC_DATE.search(sample)
    return (int(match[1]), int(match[3])) if match and len(match[1]) <= 2 else None


def _reads_both_ways(sample: str) -> bool:
    pair = _day_and_month(sample)
    return pair is not None and max(pair) <= 12


def _shown_order(samples: Sequence[str]) -> DateOrder | None:
    """The order that a number over 12 proves."""
    pairs = [pair for sample in samples if (pair := _day_and_month(sample))]
    day_first, month_first = sum(first > 12 for first, _ in pairs), sum(second > 12 for _, second in pairs)
    return "dmy" if day_first > month_first else "mdy" if month_first > day_first else None


def _likely_order(samples: Sequence[str], language: str | None) -> Literal["dmy", "mdy", "ymd"] | None:
    matches = [match for sample in samples if (match := NUMERIC_DATE.search(sample)) and len(match[1]) <= 2]
    if not matches:
        return None
    if all(match[2] == "." and len(match[4]) == 4 for match in matches):  # no country writes month.day.year
        return "dmy"
    order = usual_date_order(language)
    return None if order == "ymd" and any(len(match[4]) == 4 for match in matches) else order
