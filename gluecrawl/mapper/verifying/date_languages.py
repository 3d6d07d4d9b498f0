"""How languages write dates. Month names come from dateparser's tables and are saved, so that replay never loads it."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from runpy import run_path
from typing import Any, Literal

_MONTHS = "january february march april may june july august september october november december"
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
_COMMON = "de fr es pt it nl ru pl tr sv da nb fi cs sk hu ro el uk bg hr id vi ar he hi th zh ja ko"
_ALIASES = {"no": "nb", "iw": "he", "in": "id"}
_DAY_FIRST_ENGLISH = {"gb", "uk", "au", "nz", "ie", "in", "sg", "hk", "pk", "ng"}


@cache
def _table(code: str) -> dict[str, Any]:
    """One language's data. Its file is read directly, as importing dateparser takes longer than mapping a page."""
    spec = find_spec("dateparser")
    assert spec and spec.origin
    path = Path(spec.origin).parent / "data" / "date_translation_data" / f"{code}.py"
    return dict(run_path(str(path))["info"]) if re.fullmatch("[a-z]{2,3}", code) and path.exists() else {}


def _split(language: str | None) -> tuple[str, str]:
    code, _, region = (language or "").strip().lower().replace("_", "-").partition("-")
    return _ALIASES.get(code, code), region


def month_names(code: str) -> tuple[str, ...]:
    table = _table(code)
    return tuple("|".join(dict.fromkeys(n.lower().rstrip(".") for n in table[month])) for month in _MONTHS.split())


@cache
def date_words(code: str) -> frozenset[str]:
    table = _table(code)
    words = [
        word for key in f"{_MONTHS} {_DAYS} ago year month week day hour minute".split() for word in table.get(key, ())
    ]
    words += [word for key in ("0 day ago", "1 day ago") for word in table["relative-type"].get(key, ())]
    return frozenset(word.lower().rstrip(".") for word in words if len(word) > 2 or not word.isascii())


def date_languages(samples: Sequence[str], language: str | None) -> list[str]:
    """The languages worth trying: the page's own, then those whose date words the samples use most."""
    words = [word for sample in samples[:30] for word in re.findall(r"[^\s\d.,/-]+", sample.lower())]
    hits = {code: sum(word in date_words(code) for word in words) for code in _COMMON.split()}
    likely = sorted((code for code in hits if hits[code]), key=lambda code: -hits[code])[:2]
    own, _ = _split(language)
    return list(dict.fromkeys([own, *likely] if own != "en" and _table(own) else likely))


def usual_date_order(language: str | None) -> Literal["dmy", "mdy", "ymd"] | None:
    """None where the language leaves it open, as English without a region does."""
    code, region = _split(language)
    if code == "en":
        return "mdy" if region == "us" else "dmy" if region in _DAY_FIRST_ENGLISH else None
    order = None if region == "us" else _table(code).get("date_order")
    return "dmy" if order == "DMY" else "ymd" if order == "YMD" else None
