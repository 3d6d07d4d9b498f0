"""The time zone that a text names after a time of day."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_HOURS = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "CST MDT",
    -5: "EST CDT COT PET",
    -4: "EDT CLT",
    -3.5: "NST",
    -3: "ADT BRT ART CLST",
    -2.5: "NDT",
    0: "UTC GMT UT WET WEZ",
    1: "CET MEZ BST WEST WAT SEČ",
    2: "CEST MESZ EET OEZ SAST CAT SELČ",
    3: "EEST OESZ MSK МСК EAT TRT",
    5: "PKT",
    5.75: "NPT",
    7: "WIB ICT",
    8: "HKT SGT MYT PHT AWST WITA",
    9: "JST KST WIT",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
# What an abbreviation means on a region's own pages. IST, AST and GST mean nothing sure elsewhere.
_AT_HOME: dict[str, dict[str, float]] = {
    "in": {"IST": 5.5},
    "ie": {"IST": 1},
    "il": {"IST": 2, "IDT": 3},
    "cn": {"CST": 8},
    "tw": {"CST": 8},
    "ph": {"PST": 8},
    "bd": {"BST": 6},
    "ca": {"AST": -4},
    "sa": {"AST": 3},
    "ae": {"GST": 4},
}
_HOME_OF_LANGUAGE = {"hi": "in", "ga": "ie", "he": "il", "zh": "cn", "fil": "ph", "bn": "bd"}
_FIXED = {name: hours for hours, names in _HOURS.items() for name in names.split()}
# These leave summer time to the date.
_PLACES = {"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles"}
ZONES = {*_FIXED, *_PLACES, *(name for own in _AT_HOME.values() for name in own)}
_NAMED = re.compile(
    r"(?:\d|(?i:[ap]\.?m\.?|uhr|hrs?|h))[ ,]{0,2}\(?(?:(?P<place>[A-Z][a-z]+/[A-Z][\w/]+)|(?P<short>[^\W\d]{2,4})\b)"
)


def telling_region(language: str | None) -> str | None:
    """The page's region, if it changes what some abbreviation means."""
    code, *rest = (language or "").lower().replace("_", "-").split("-")
    return rest[-1] if rest and rest[-1] in _AT_HOME else _HOME_OF_LANGUAGE.get(code)


def in_named_zone(moment: datetime, after_time: str, region: str | None) -> datetime:
    """`after_time` is the text from the time of day on. The moment stays as it is if that names no sure zone."""
    for start in range(len(after_time)):
        named = _NAMED.match(after_time, start)
        if named and (named["place"] or named["short"] in ZONES):
            return moment.replace(tzinfo=_zone(named["place"] or named["short"], region))
    return moment


def _zone(name: str, region: str | None) -> tzinfo | None:
    hours = _AT_HOME.get(region or "", {}).get(name, _FIXED.get(name))
    if hours is not None:
        return timezone(timedelta(hours=hours))
    with suppress(ZoneInfoNotFoundError, OSError, ValueError):
        return ZoneInfo(_PLACES.get(name, name))
    return None
