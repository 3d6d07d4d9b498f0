"""Labels, class names and column names, reduced to comparable stems."""

import re
import unicodedata
from functools import lru_cache

CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
WORD = re.compile(r"(?:[^\W\d_]|[\u0900-\u0dff\u0e31-\u0e4e])+|\d+|[%#]")
NUMBER_SIGN = re.compile(r"(?<=\w) ?[#№](?!\d)")  # Item#
ACCENTS = re.compile("[\u0300-\u036f]")


@lru_cache(maxsize=8192)
def stems(text: str) -> tuple[str, ...]:
    plain = (
        text if text.isascii() else unicodedata.normalize("NFC", ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    )
    return tuple(map(_singular, WORD.findall(CAMEL_CASE.sub(" ", NUMBER_SIGN.sub(" number ", plain)).casefold())))


def _singular(word: str) -> str:
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is", "news")):
        return word
    if word.endswith("ies") and len(word) > 4 and word not in ("movies", "series", "calories", "species"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "ches", "shes", "xes")) else word[:-1]


def same_word(wanted: str, found: str) -> bool:
    """Equal, another form of one word (filed, filing), or a part of a compound (topictitle, Kaufpreis)."""
    if wanted == found:
        return True
    if len(wanted) < 4 or len(found) < 4:
        return wanted >= "\u2e80" and len(wanted) > 1 and wanted in found
    if len(wanted) > 4 and len(found) - len(wanted) > 2 and (found.startswith(wanted) or found.endswith(wanted)):
        return True
    return _root(wanted) == _root(found)


@lru_cache(maxsize=16384)
def _root(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ation|ance|ing|ed|e)$", "", word)


def squeezed(text: str) -> str:
    """Only the letters and digits, for asking whether one text holds another."""
    return re.sub(r"[\W_]+", "", text.casefold())


def digits(text: str) -> str:
    return re.sub(r"\D", "", text)
