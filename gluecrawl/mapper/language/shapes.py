"""What a value looks like: a price, a date, a place, a sentence."""

import re
from functools import cache, lru_cache

from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import stems
from gluecrawl.pages.money import CURRENCY, CURRENCY_SYMBOL

NUMBER = r"\d(?:[\d.,'’]|\s(?=\d{3}\b)){0,30}(?<![.,])"
NO_AMOUNT_NEXT = r"(?!(?<=[$£¥₹])\d|\d+[.,]\d)"  # "Item 1$10" is $10, though "10€50" is not €50
MONEY, MONEY_WITH_SYMBOL = (
    rf"{sign}\s?{NUMBER}(?:[kKmM]\b)?|{NUMBER}(?:[.,]-+)?\s?(?:[kKmM万]\s?)?{sign}{NO_AMOUNT_NEXT}"
    for sign in (CURRENCY, CURRENCY_SYMBOL)
)
TIME = r"\d{1,2}:\d\d(?::\d\d)?(?:\s?[aApP]\.?[mM]\b\.?)?|\d{1,2}(?:\.\d\d)?\s?(?:[aApP]\.?[mM]\b\.?|Uhr)|\d{1,2}h\d\d"
MONTH = r"[^\W\d_]{3,12}\.?"
# In order of preference. A form with a month's name counts only if the word is one: see `is_date`.
DATE_FORMS = (
    r"\d{4}\s?[-/.年년]\s?\d{1,2}\s?[-/.月월]\s?\d{1,2}[日일]?",
    r"\d{1,2}[-/.] ?\d{1,2}[-/.] ?(?:\d{4}|\d\d)(?![\d.]\d)",
    rf"{MONTH} \d{{1,2}}(?:st|nd|rd|th)?,? \d{{4}}",
    rf"\d{{1,2}}(?:st|nd|rd|th|er|\.)?[ -](?:de |of )?{MONTH},?[ -](?:de )?(?:\d{{4}}|\d\d(?![\d:]))",
    rf"{MONTH},? \d{{4}}",
    rf"{MONTH} \d{{1,2}}(?:st|nd|rd|th)?\b(?!:)",
    rf"\d{{1,2}}(?:st|nd|rd|th|er|\.)? (?:de )?{MONTH}",
    r"(?<!/)[01]\d/(?:19|20)\d\d|(?:19|20)\d\d[-/.年][01]?\d(?!\d)月?|\d{1,2}月\d{1,2}日",
    r"(?:[0-3]\d\.[01]?\d|\d\.[01]\d)\.(?![\d.])",
)
AGO = (
    r"(?:\d+|an?|one)\+? ?[a-z]+\.? ago|(?:vor|il y a|hace|há|преди|před|acum) \w+ \w+"
    r"|\d+ \w+\.? (?:назад|тому|geleden|fa|temu|önce|siden|lalu|trước"
    r"|sedan|atrás)|\d+\s?\w{1,3}前"
)
PHONE = r"\+?(?:\(\d{1,5}\)\d{2,4}|\(?0?\d{1,4}\)?)(?:[ ./-]{1,3}\(?\d{1,8}\)?){1,6}(?<=\d\d)(?!\d)"
EMAIL = r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"

# Shapes that a value has when the match is most of it.
MEASURES = {
    "money": MONEY,
    "time": TIME,
    "percent": rf"[-+−]?{NUMBER}\s?%",
    "area": rf"{NUMBER}\s?(?:m²|m\^?2|qm|mq|м²|кв\.? ?м|㎡|(?i:sq\.? ?(?:ft|m|feet)|ft²|acres?|ha\b))",
    "duration": (
        r"(?i:(?:\d+\s?(?:h|hrs?|hours?|std|m|mins?|minut\w+|days?|weeks?|months?)\b\.?\s?)+(?<!\dm)(?<! m)"
        r"|\dh ?\d+m|\d+ h \d+ m|P(?:\d+[YMD])*T\d[\w.]+)"
    ),
    "distance": rf"{NUMBER}\s?(?:km|км|mi|miles)\b",
    "weight": rf"{NUMBER}\s?(?:kg|g|lbs?|oz|pounds|ounces)\b",
    "measure": (
        rf"(?i:{NUMBER}\s?(?:ml|cl|l|fl\.? ?oz|oz|[kmgt]i?b|[кмг]б|[kmg]o|[cm]m|inch(?:es)?)\b"
        rf"|{NUMBER}\S{{0,2}}\s?[x×]\s?{NUMBER})"
    ),
    "height": r"^[5-7]-1?\d$|\d ?(?:ft|'|′) ?\d+|\d+ ?cm\b|\d[.,]\d\d ?m\b",
    "stars": (
        r"(?i:\d(?:[.,]\d+)?\s?(?:/|out of|of|von|sur|de|su|из)\s?(?:5|10)\b(?![/.]\d)|\d(?:[.,]\d)? ?(?:stars?"
        r"|sterne?|étoiles?))|[★☆⭐]{2,}|[★⭐] ?\d(?:[.,]\d\d?)?|\d(?:[.,]\d\d?)? ?[★⭐]"
    ),
    "email": EMAIL,
    "economy": r"(?i:[\d/ -]*\d\s?(?:mpg|city|hwy|highway|l/100\s?km)(?: mpg)?)",
    "engine": r"\d\.\d[ -]?(?:L|[Ll]it(?:er|re))\b.{0,30}|\d+\s?(?:cc|cyl\w*)\b",
}
# Shapes of the whole value.
WHOLES = {
    "number": rf"[(#]?[-+−]?{NUMBER}\s?[kKmMbB%]?\+?[).]?",
    "count": r"\(?\d+(?:[., ]\d{3})*\+?\)?|\d+(?:[.,]\d)?[kKmM]",
    "ordinal": r"(?:#|No\.? ?|№ ?)\d{1,5}",
    "free": r"(?i:free|gratis|kostenlos|gratuit)!?",
    "ago": rf"{AGO}|\d\d?\+? ?(?:d|w|mo)",
    "firm": r".{2,60}[ ,](?:Ltd|Limited|Inc|LLC|LLP|PLC|plc|Corp|Corporation|GmbH|AG|S\.?A|SARL|B\.?V|Pty|Group)\.?",
    "numeral": r"(?i:zero|one|two|three|four|five)",
    "score": r"(?:\d|10)[.,]\d\d?",
    "year": r"\(?(?:1[5-9]|20)\d\d\)?",
    "quantity": rf"\D{{0,16}}{NUMBER}\D{{0,20}}",
    "isbn13": r"97[89](?:[- ]?\d){10}",
    "isbn10": r"(?:\d-?){9}[\dX]",
    "certificate": r"(?:Rated )?\(?(?:G|PG|PG-?13|R|NC-17|NR|TV-\w+|FSK ?\d+)\)?(?: ?[-(]? ?for .+)?",
    "code": r"(?=.*\d)(?![a-z]+ )(?:#\d|#?[A-Za-z\d][\w./:()-]{2})[\w./:()-]{0,38}(?: [A-Z\d][A-Z\d./:-]*){0,2}",
    "site": r"(?:https?://\S+|(?:[\w-]+\.)+[a-z]{2,6}(?:/\S*)?)",
    "postcode": r"\d{4,5}(?:-\d{3,4})?|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}",
    "place": r"(?:\D{2,40}, ?[A-Z]{2}(?:,? \d{5})?(?:, \D{2,20})?|\d{4,5},? [A-ZÀ-Ý][^\d]{2,40}|(?i:remote)\b.{0,25})",
    "postal": r"(?:\D{3,40} \d{1,4} ?[a-zA-Z]?|\d{1,4},? \D{3,40}), \d{4,5} [A-ZÀ-Ý]\D{2,50}"
    r"|\d{4,5} [A-ZÀ-Ý][^\d,]{2,30}, .{3,70}|\d{5} [A-ZÀ-Ý]\D{2,50}",
    "version": r"v?\d+\.\d+\.\d{1,3}(?:-[a-z]+\.?\d*)?|v\d+\.\d+",
    "hex": r"(?=.*\d)(?=.*[a-f])[\da-f]{7,128}",
    "power": r"\d{2,4} ?(?:kW|PS|[Bb]?[Hh][Pp]|CV|ch)\b.{0,14}",
    "grade": r"[A-G]\+{0,4}",
    "band": r"[$€£]{1,4}(?: ?- ?[$€£]{1,4})?",
    "reduction": r"(?i:[-−–] ?\d\d? ?%|\d\d? ?% ?(?:off|rabatt)|save \d\d? ?%)",
    "places": r"[A-ZÀ-ÝА-Я][^\d,]{1,24}(?:, ?[A-ZÀ-ÝА-Я][^\d,]{1,24}){1,3}",
    "street": (
        r"(?i:.{0,30}\d+\w?,? .{0,30}\b(?:st|street|ave|avenue|rd|road|blvd|boulevard|dr|drive|lane|ln|way|hwy"
        r"|place|pl|square|rue|via|calle)\b.{0,70}|.{0,30}(?:stra(?:ß|ss)e|str\.|weg|platz|allee|straat"
        r"|laan) \d+.{0,50})"
    ),
    "initials": r"(?:(?:[A-Z]\.? ?){1,3} [A-Z][\w'-]+|[A-Z][\w'-]+,? (?:[A-Z]\.?){1,3})(?:(?:, |; | and | & ).+)",
    "citation": r"\[?(?:19|20)\d\d\]?[ -][A-Z][A-Za-z. ]{1,14}[ -]\d+\w?|\d+ [A-Z][\w. ]{2,14} \d+(?: \(.+\))?",
    "pay": r"(?i:\D{0,12}\d[\d.,]*k?\s?(?:[-–]|to)\s?\D{0,3}\d[\d.,]*k\D{0,20}"
    r"|\W.+(?:an?|per|/) ?(?:year|yr|annum|hour|hr))",
    "versus": r".{2,} (?:[vV]s?\.?|c\./?) .{2,}|(?i:in re|in the matter of|ex parte)\b.+",
    "quotation": r"[“\"«„].{10,}[”\"»“]",
}
LETTER = re.compile(r"[^\W\d_]")
LONGEST_MEASURE = 90


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


@lru_cache(maxsize=16384)
def shapes_of(value: str) -> frozenset[str]:
    shapes = set()
    short, has_digit = len(value) <= LONGEST_MEASURE, bool(compiled(r"\d").search(value))
    if has_digit:
        shapes.add("digits")
    if short and (has_digit or compiled("[@★☆⭐]").search(value)):
        shapes |= {name for name, pattern in MEASURES.items() if _covers(compiled(pattern).findall(value), value)}
    if len(value) < 130:
        shapes |= {name for name, pattern in WHOLES.items() if compiled(pattern).fullmatch(value)}
    beside = _beside_date(value) if short and " out of " not in value else None  # "5 out" is a Portuguese date
    if beside is not None:
        shapes.add("dated")
    if beside is not None and len(beside) <= 1 and len("".join(beside)) < 12:
        shapes |= {"labelled date"} if beside else set()
        shapes = shapes - {"code", "duration", "quantity", "number", "place", "stars", "time"} | {"date"}
        if compiled(TIME).search(value):
            shapes.add("moment")
    elif (
        short
        and compiled(PHONE).fullmatch(value)
        and 7 <= len(re.findall(r"\d", value)) <= 15
        and ("number" not in shapes or value[0] in "+0" or re.search(r"\D\d{4}$", value))
        and (value[0] in "+0(" or len(re.findall(r"\d+", value)) > 2 or re.fullmatch(r"\d{3}-\d{4}", value))
    ):
        shapes.add("phone")
    if "money" in shapes:
        shapes -= {"quantity", "code"}
    if shapes.isdisjoint({"date", "number", "site", "money", "time", "email", "stars"}):
        shapes |= _text_shapes(value, has_digit)
    return frozenset(shapes)


def _text_shapes(value: str, has_digit: bool) -> set[str]:
    letters = len(LETTER.findall(value[:200]))
    if letters < 2 or letters < 0.35 * len(value[:200]):
        return set()
    words = value.split()
    size = len(value) * (2.5 if value[len(value) // 2] >= "\u2e80" else 1)
    shapes = {"words"}
    if size <= 70:
        shapes.add("short")
    if len(words) > 4 and 2 * sum(map(str.islower, words)) > len(words):
        shapes.add("sentence")
    if size >= 60 or ("sentence" in shapes and value.endswith((".", "!", "…"))):
        shapes.add("prose")
    if len(words) <= 6 and size <= 50 and not has_digit and 2 * sum(word[0].islower() for word in words) <= len(words):
        shapes.add("name")
    return shapes


def _covers(matches: list[str], value: str) -> bool:
    covered = sum(map(len, matches))
    return covered > 0 and len(value) - covered <= max(14, covered)


def is_date(text: str) -> bool:
    """For a match of one of DATE_FORMS."""
    names = [word for word in stems(text) if len(word) > 2 and not word.isdigit()]
    return not names or not word_list("months").isdisjoint(names)


def date_form(value: str) -> tuple[str, str] | None:
    """The first form of date in the value, and the date."""
    for form in DATE_FORMS:
        for match in compiled(rf"(?<![\d.])(?:{form})").finditer(value):
            if is_date(match[0]):
                return form, match[0]
    ago = compiled(AGO).search(value)
    return (AGO, ago[0]) if ago else None


def _beside_date(value: str) -> list[str] | None:
    """The words that are no part of the date in a text, or None if it has no date."""
    found = date_form(value) if compiled(r"\d|ago").search(value) else None
    rest = compiled(TIME).sub("", value.replace(found[1], "") if found else value)
    words = [word for word in stems(rest) if not word.isdigit() and len(word) > 2]
    if not (found or word_list("named_days").intersection(words)) or compiled(CURRENCY).search(rest):
        return None
    others = [word for word in words if all(word not in word_list(name) for name in ("months", "days", "named_days"))]
    return others if found or not others else None
