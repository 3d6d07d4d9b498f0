"""Dates such as "3 days ago" and "gestern", counted from the day of the run."""

import re
from datetime import date, datetime, timedelta

_DAYS = {"today": 0, "just now": 0, "just posted": 0, "yesterday": -1, "tomorrow": 1}
_DAY_WORD = re.compile(rf"\b(?:{'|'.join(_DAYS)})\b")
_SPAN = r"\b(\d+|an?|one)\s?(mo(?=s?\b|nth)|[smhdwy])(?:ec(?:ond)?|in(?:ute)?|o?u?r|ay|e?e?k|nth|e?a?r)?s?\b"
_AGO = re.compile(rf"(?:{_SPAN},? (?:and )?)+ago\b")
_AHEAD = re.compile(rf"\bin {_SPAN}")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800, "mo": 2_629_746, "y": 31_556_952}


def relative_date(text: str, language: str | None, today: date) -> date:
    now = datetime.combine(today, datetime.now().time())
    lower = text.lower()
    if re.search(r"\d\+|\d\s?[-–]\s?\d|\d[.,]\d", lower):  # "30+ days ago" and "in 3-5 days" name no one day
        raise ValueError(f"{text!r} is not one date")
    if match := _AGO.search(lower) or _AHEAD.search(lower):
        spans = re.findall(_SPAN, match[0])
        seconds = sum((int(count) if count.isdigit() else 1) * _SECONDS[unit] for count, unit in spans)
        if seconds < 200 * _SECONDS["y"]:
            return (now + timedelta(seconds=-seconds if match.re is _AGO else seconds)).date()
    if len(words := _DAY_WORD.findall(lower)) == 1 and not re.search(r"\bday (?:before|after)", lower):
        return today + timedelta(days=_DAYS[words[0]])
    if language and language != "en" and (moment := _in_language(text, language, now)):
        return moment.date()
    raise ValueError(f"no date in {text!r}")


def _in_language(text: str, language: str, now: datetime) -> datetime | None:
    import dateparser  # slow to load and to run, so it is asked last

    settings = {"PARSERS": ["relative-time"], "RELATIVE_BASE": now.replace(minute=0, second=0, microsecond=0)}
    moment: datetime | None = dateparser.parse(text, languages=[language], settings=settings)
    return moment
