"""The one date in a piece of text, as ISO 8601. It is as exact as the text: a month, a day, or a day and time."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache

from gluecrawl.extract.numbers import in_ascii
from gluecrawl.extract.relative_dates import relative_date
from gluecrawl.extract.zones import in_named_zone

_ENGLISH = (
    *("january|jan", "february|feb", "march|mar", "april|apr", "may", "june|jun", "july|jul", "august|aug"),
    *("september|sept|sep", "october|oct", "november|nov", "december|dec"),
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)?", re.A)
_YEAR_OR_MONTH = re.compile(r"[12]\d{3}(?:-(?:0[1-9]|1[0-2]))?", re.A)
_EPOCH = re.compile(r"([12]\d{9})(?:\d{3})?")
_COMPACT = re.compile(r"(?:19|20)\d{6}")
_TIME = re.compile(
    r"(?P<half>午前|午後|上午|下午|오전|오후)?\s?(?<![\d:])(?P<hour>\d{1,2})"
    r"(?:[:h時时](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?|(?=\s?[ap]\.?m\b))(?:\s?(?P<meridiem>[ap])\.?m\b\.?)?"
    r"(?:\s?\(?(?P<utc>z\b|utc|gmt)(?: ?(?P<shift>[-+−](?:0?\d|1[0-4])(?::?[0-5]\d)?(?!\d)))?"
    r"|\s?(?P<offset>(?<!\d\d:\d\d(?=-))[-+](?:0\d|1[0-4]):?[0-5]\d(?!\d)))?"
)
NUMERIC_DATE = re.compile(r"(?<![\d.])(\d{1,4}) ?([-/.]) ?(\d{1,2}) ?\2 ?(\d{1,4})(?!\.?\d)")
_EAST_ASIAN = re.compile(r"(?:(\d{4})\s*[年년]\s*)?(\d{1,2})\s*[月월](?:\s*(\d{1,2})\s*[日일号]?)?")
_VIETNAMESE = re.compile(r"(\d{1,2}) (?:tháng|thg) (\d{1,2}),? (?:năm )?(\d{4})")
_TOKEN = re.compile(r"\d+|[^\s\d.,;:/()|'’\-–—]+")
_RANGE = re.compile(r"\d(?:st|nd|rd|th|\.)?\s*(?:[-–—&~]|to|and|bis|au|al)\s*\d{1,2}(?!\d)")
_LONGEST = 200

Parts = tuple[int | None, int, int | None]  # year, month, day


def date_reader(
    order: str | None, months: Sequence[str], language: str | None, past: bool, region: str | None
) -> Callable[[str], str]:
    names = {name: n for table in (_ENGLISH, months) for n, month in enumerate(table, 1) for name in month.split("|")}

    @lru_cache(maxsize=4096)
    def read_at(text: str, today: date, _hour: int) -> str:  # "3 hours ago" names another day later on
        if len(text) > _LONGEST:
            raise ValueError("too long to be a date")
        if (machine := _machine_date(text)) is not None:
            return machine
        rest, time = _split_time(text.lower())
        parts = _numeric(rest, order) or _east_asian(rest) or _named(rest, names)
        if parts is None:
            return relative_date(text, language, today).isoformat()
        year, month, day = parts
        if day is None:
            return date(year or 0, month, 1).isoformat()[:7]
        written = (date(year, month, day) if year else _nearest(month, day, today, past)).isoformat() + time
        if len(time) == len("T00:00:00") and (clock := _TIME.search(text.lower())):
            return in_named_zone(datetime.fromisoformat(written), text[clock.start() :], region).isoformat()
        return written

    def read(text: str) -> str:
        now = datetime.now()
        return read_at(in_ascii(text).strip(), now.date(), now.hour)

    return read


def _machine_date(text: str) -> str | None:
    if _ISO.fullmatch(text) or _COMPACT.fullmatch(text):
        moment = datetime.fromisoformat(text)
        return moment.isoformat(timespec="seconds") if len(text) > 10 else moment.date().isoformat()
    if match := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(int(match[1]), UTC).isoformat()
    return text if _YEAR_OR_MONTH.fullmatch(text) else None


def _split_time(text: str) -> tuple[str, str]:
    """The text without its time of day, and that time as an ISO suffix. Of a span of hours, the start counts."""
    match = _TIME.search(text)
    if not match:
        return text, ""
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    if (half := match["meridiem"] or match["half"]) and hour <= 12:
        hour = hour % 12 + (12 if half in ("p", "午後", "下午", "오후") else 0)
    offset = re.fullmatch(r"(.)(\d\d??):?(\d\d)?", match["offset"] or match["shift"] or ("+0" if match["utc"] else ""))
    zone = f"{'+' if offset[1] == '+' else '-'}{int(offset[2]):02}:{offset[3] or '00'}" if offset else ""
    # In "7:00 - 9:00 pm" the start's half of the day is not stated, so only the day is given.
    unsure = not half and re.search(r"\d\s?[ap]\.?m\b", text)
    ends_span = re.search(r"(?:^|\s)\d\d?\s?[-–]\s?$", text[: match.start()])
    valid = hour < 24 and minute < 60 and second < 60 and not unsure and not ends_span
    return _TIME.sub(" ", text), f"T{hour:02}:{minute:02}:{second:02}{zone}" if valid else ""


def _full_year(digits: str) -> int:
    year = int(digits)
    if len(digits) == 2:
        return year + (2000 if year <= date.today().year % 100 + 15 else 1900)
    if not 1500 <= year <= 2200:  # such as a Persian or Thai year, which belongs to another calendar
        raise ValueError(f"{digits} is not a Gregorian year")
    return year


def _numeric(text: str, order: str | None) -> Parts | None:
    found = set(NUMERIC_DATE.findall(text))
    if not found:
        return None
    if len(found) > 1:
        raise ValueError(f"more than one date in {text!r}")
    first, _, second, third = found.pop()
    if len(first) == 4 or (order == "ymd" and len(third) < 4):
        return _full_year(first), int(second), int(third)
    day, month = int(first), int(second)
    if order not in ("dmy", "mdy") and day != month and max(day, month) <= 12:
        raise ValueError(f"{text!r} can be read day first or month first")
    if order == "mdy" or (order != "dmy" and month > 12):
        day, month = month, day
    return _full_year(third), month, day


def _east_asian(text: str) -> Parts | None:
    if match := _VIETNAMESE.search(text):
        return int(match[3]), int(match[2]), int(match[1])
    found = _EAST_ASIAN.findall(text)
    if len(found) != 1 or (not found[0][0] and "年" in text):  # the second is a year of an era
        return None
    year, month, day = found[0]
    return int(year) if year else None, int(month), int(day) if day else None


def _named(text: str, names: dict[str, int]) -> Parts | None:
    """A month's name with the day and year that stand next to it."""
    tokens = _TOKEN.findall(text)
    digits = [at for at, token in enumerate(tokens) if token.isdigit()]
    # A word such as "mar" may also be a weekday or plain prose: the month is the one closest to the numbers.
    months = [at for at, token in enumerate(tokens) if token in names and any(abs(at - n) <= 2 for n in digits)]
    if len(months) == 2 and months[0] == 0 and digits[0] < months[1] and len(digits) <= 2 and tokens[0] == "mar":
        del months[0]
    if not months:
        return None
    if len(months) > 1 or _RANGE.search(text):
        raise ValueError(f"more than one date in {text!r}")
    at = months[0]
    near = [n for n in digits if abs(n - at) <= 3]
    years = [n for n in near if len(tokens[n]) == 4]
    days = [n for n in near if len(tokens[n]) <= 2 and not (years and at < years[0] < n)]
    if not years and len(days) == 2 and days[1] > at and (days[1] == len(tokens) - 1):
        years = [days.pop()]
    if len(years) > 1 or len(days) > 1 or not (years or days):
        raise ValueError(f"cannot tell the day and year in {text!r}")
    return _full_year(tokens[years[0]]) if years else None, names[tokens[at]], int(tokens[days[0]]) if days else None


def _nearest(month: int, day: int, today: date, past: bool) -> date:
    """Sites leave the year out of dates that are close to today."""
    options = []
    for year in range(today.year - 1, today.year + 2):
        with suppress(ValueError):
            options.append(date(year, month, day))
    return min((option for option in options if option <= today or not past), key=lambda option: abs(option - today))
