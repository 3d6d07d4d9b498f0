"""The one number in a piece of text, however its locale writes it."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from typing import Literal

from gluecrawl.pages.money import (
    currency_of,
    currency_signs,
    has_currency,
    language_decimal,
    may_be_currency,
    same_currency,
)

Number = int | float
Kind = Literal["price", "plain"]

# A space or an apostrophe joins digits only where it stands before a group of three.
NUMERAL = r"(?:\d{1,3}(?:[ \xa0\u202f\u2009'’]\d{3}(?!\d))+|\d+)(?:[.,]\d+)*"
_NUMERAL = re.compile(rf"{NUMERAL}|(?<![\w.,])\.\d+")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:_\d{3})+|[1-9]\d?(?:_\d\d)+_\d{3}")  # the second is Indian
_SEPARATOR = re.compile(r"\D")
_FOOTNOTE = re.compile(r"\[ ?(?:(?:[^\W\d]{1,6}\.? ?)?\d{1,3}|[a-z]) ?\]")
_SCIENTIFIC = re.compile(r"[-+]?\d(?:\.\d+)?[eE][-+]?\d{1,2}")
_SCRIPT_MARKS = str.maketrans("٫٬．，٪％（）－‐‑‒﹣", ".,.,%%()-----", "\u200b\u200e\u200f\u2060\u061c")
_AREA_UNIT = re.compile(r"(?<![^\W\d])(?:[ckm]?m|ft|м)\^?[23](?!\d)")
_RAISED_CENTS = re.compile(r"(?<=\d)(?:[.,]?\s?\^|€|[.,]\s(?=\d\d\s?\W{0,2}$))(\d\d)(?!\d)")
_OUT_OF = "/|out of|of|von|sur|de|su|van|av|af|из|z|na"
_SCALE = re.compile(rf"(?<=\d)(?:\s*stars?)?\s*(?:{_OUT_OF})\s*(?:5|10|100)(?:[.,]0)?(?![.,]?\d)", re.I)
# These three read text in which ¤ stands for any currency.
_MINUS = re.compile(r"(?:^|[:(=]\s*)[-−–▼↓]\s?(?:¤\s?)?$|¤\s?[-−]$|\s[-−]¤?$")
_BRACKETED = re.compile(r"(?:¤ ?)?\( ?¤? ?[\d.,'’\s]+(?:[kKmMB]|bn)? ?[¤%]?\s?¤?\)(?: ?(?:[¤%]|[kKmMB]|bn))?")
_DASH_AFTER = re.compile(r"(?!(?:19|20)\d\d ?[-−–]$)(?:¤ ?)?[\d.,'’\s]*\d(?: ?[¤%])? ?[-−](?: ?[¤%])?")
_HUNDREDTHS = re.compile(r" ?(?:p|c|cts?|cents?|pence)\b")
_WORD = re.compile(r"[^\W\d_]{2,}")
# Beside one of these, an amount is not what the thing costs.
_NOT_THE_PRICE = re.compile(
    r"\b(?:sav(?:e|ings?)|off|discount|coupon|cashback|spend|orders?|over|free|deposit|was|rrp|msrp|spar(?:en?|a|st)|"
    r"rabatt|statt|uvp|économisez|réduction|remise|ahorr[ao]|descuento|risparmi[ao]?|sconto|economize|desconto|"
    r"bespaar|korting|скидка|экономия)\b",
    re.I,
)
_MOST_WORDS = {"price": 4, "plain": 1}  # "from $5 per person", "about 12"
_MYRIADS = re.compile(r"(?:\d[\d,]*[億亿억万萬만千천] ?)+\d[\d,]*[万萬만千천]?")
_FRACTION = re.compile(r"[¼-¾⅐-⅞]")
_POWER = re.compile(r"[⁰¹²³⁴-⁹⁻]")
_MAGNITUDES = {
    3: "k thousand tsd tys тыс тис mil rb ribu bin 千 천",
    4: "万 萬 만",
    5: "lakh lakhs lac lacs",
    6: "million millions mln mio millionen millones millón milioni milhões milhão miljoen milyon млн juta jt",
    7: "crore crores",
    8: "億 亿 억",
    9: "billion billions bn mrd mld milliard milliards milliarden miliardi млрд",
    12: "trillion",
}
_EXPONENT = {word: exponent for exponent, words in _MAGNITUDES.items() for word in words.split()}
_ALSO_UNITS = {"m": 6, "M": 6, "mn": 6, "b": 9, "B": 9, "tn": 12}  # metres, minutes, bytes, tonnes
_SUFFIX = re.compile(r"\s?([千万萬億亿천만억](?![克米瓦卡])|[^\W\d_]+)")
_AUDIENCE = re.compile(r"views|followers|subscribers|likes|downloads|users|plays|members|votes|ratings|reviews", re.I)
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_RATING_WORDS = {"star", "stars", "rating", "rated", "rate", "score"}
_LONGEST = 300
_MOST_DIGITS = 28  # more would be rounded


def in_ascii(text: str) -> str:
    """With the digits and marks of other scripts as 0 to 9, the point and the comma."""
    if text.isascii():
        return text
    return re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text.translate(_SCRIPT_MARKS))


def without_footnotes(text: str) -> str:
    """Less marks such as "[1]" and "[note 2]". With no digit before them, as in "Replies [12]", they hold the value."""
    value, bracket, rest = text.partition("[")
    return (value + _FOOTNOTE.sub("", bracket + rest)).rstrip() if bracket and re.search(r"\d", value) else text


def numerals(text: str) -> list[str]:
    return _NUMERAL.findall(in_ascii(text))


def evident_decimal(numeral: str) -> str | None:
    """The decimal mark under which alone this numeral makes sense: "1,5" and "1.000.000" show it, "1,299" does not."""
    fitting = [mark for mark in ".," if _plain(numeral, mark) is not None]
    return fitting[0] if len(fitting) == 1 else None


def unit_of(text: str) -> str | None:
    """What a cell's number counts: a currency as `currency_of` names it, "%", or the word after the number."""
    text = without_footnotes(in_ascii(text[:_LONGEST]))
    numeral = _NUMERAL.search(text)
    if currency := currency_of(text):
        return currency
    if numeral is None:
        return None
    if code := next((word for word in _words(text) if len(word) == 3 and may_be_currency(word)), None):
        return code
    after = text[numeral.end() :]
    if _exponent("", after, large=False):
        after = _SUFFIX.sub("", after, count=1)
    unit = re.match(r"[ ).]{0,2}(%|°[CF]?|[^\W\d_]+)", after)
    return unit[1].lower() if unit else None


def same_unit(one: str | None, other: str | None) -> bool:
    """Of two results of `unit_of`. "$" may be "CAD", and "review" is "reviews"."""
    if one is None or other is None:
        return one == other
    return same_currency(one, other) or (min(len(one), len(other)) > 2 and one.rstrip("s") == other.rstrip("s"))


def kind_of(text: str) -> Kind | None:
    """A price has a currency and few words, and a plain number has none. Anything else is a number in a sentence."""
    text = without_footnotes(in_ascii(text))
    if has_currency(text):
        return "price" if _fits("price", text) else None
    return "plain" if _NUMERAL.search(text) and not _words(text) else None


def accountants_sign(text: str) -> Literal["brackets", "dash"] | None:
    """How the text is marked, if it is marked as accountants write a negative: (75) or 75-."""
    if re.search("[¥￥円]", text) and "(" not in text:  # a dash closes a price in yen
        return None
    text = currency_signs().sub("¤", without_footnotes(in_ascii(text)).strip())
    return "brackets" if _BRACKETED.fullmatch(text) else "dash" if _DASH_AFTER.fullmatch(text) else None


def number_reader(
    decimal: str | None, language: str | None, millions: bool, kind: Kind | None, signed: bool
) -> Callable[[str], Number]:
    usual = decimal or language_decimal(language)
    group = "," if usual == "." else r"\."
    whole, after = rf"\d{{1,15}}|[1-9]\d{{0,2}}(?:{group}\d{{3}}){{1,4}}", "€" if kind == "price" else "€%"
    # Most cells are a bare amount or a price, and one match reads those.
    common = re.compile(rf"[$£€¥₹]?({whole})(?:[{usual}](\d+))?(?: ?[{after}])?", re.A)

    def read(text: str) -> Number:
        if match := common.fullmatch(text):
            whole, fraction = match[1].replace(group[-1], ""), match[2]
            return float(f"{whole}.{fraction}") if fraction and fraction.strip("0") else int(whole)
        if len(text) > _LONGEST:
            raise ValueError("too long to be a number")
        text = without_footnotes(in_ascii(text).strip())
        if text.startswith("#DIV/0") or (kind and not _fits(kind, text)):
            raise ValueError(f"{text!r} is not like the column's other values")
        value = _read_any(text, decimal, usual, millions, kind == "price")
        sign = accountants_sign(text)
        if sign and (signed or (sign == "brackets" and has_currency(text))):
            value = -abs(value)
        return int(value) if value == value.to_integral_value() else float(value)

    return read


def _plain(numeral: str, decimal: str) -> str | None:
    """The numeral as Python writes it, or None if its marks do not fit this decimal mark."""
    whole, _, fraction = numeral.partition(decimal)
    if fraction and not fraction.isdigit():
        return None
    if whole and not whole.isdigit():
        whole = "".join(str(int(char)) if char.isdigit() else "_" for char in whole)
        if not _GROUPED.fullmatch(whole):
            return None
    return f"{_SEPARATOR.sub('', whole) or 0}.{fraction or 0}"


def _words(text: str) -> list[str]:
    words = _WORD.findall(currency_signs().sub(" ", _SCALE.sub(" ", text)))
    return [word for word in words if word.lower() not in _EXPONENT]


def _fits(kind: Kind, text: str) -> bool:
    """Whether a cell is a value of its column's kind, and no remark that has a number in it."""
    words = _words(text)
    if _NOT_THE_PRICE.search(text) and not re.search(r"\bfree (?:shipping|delivery)\W*$", text, re.I):
        return False
    if has_currency(text):
        return len(words) <= _MOST_WORDS["price"]
    if kind == "price":
        numeral = _NUMERAL.search(text)
        in_hundredths = bool(numeral and _HUNDREDTHS.match(text, numeral.end()))
        return "%" not in text and (in_hundredths or all(map(may_be_currency, words)))
    return len(words) <= _MOST_WORDS["plain"]


def _read_any(text: str, decimal: str | None, usual: str, millions: bool, is_price: bool) -> Decimal:
    if _SCIENTIFIC.fullmatch(text):
        return Decimal(text)
    money = has_currency(text)
    text = _MYRIADS.sub(_add_myriads, text)
    if money:
        text = _RAISED_CENTS.sub(rf"{usual}\1", text)
    text = _SCALE.sub(" ", _AREA_UNIT.sub(" ", text))
    found = list(_NUMERAL.finditer(text))
    if not found:
        return _without_digits(text)
    # Shops repeat a price for screen readers. Any other second number leaves it open which one is meant.
    if len(found) > 1 and not (money and len({match[0] for match in found}) == 1):
        raise ValueError(f"more than one number in {text!r}")
    numeral, before, after = found[0][0], text[: found[0].start()], text[found[0].end() :]
    exponent = _exponent(before, after, money or millions or is_price)
    # "1.2k" is written so even in a column where a point groups thousands.
    mark = (None if decimal and not exponent else evident_decimal(numeral)) or usual
    plain = _plain(numeral, mark)
    if plain is None or len(plain) > _MOST_DIGITS or _POWER.match(after):
        raise ValueError(f"{text!r} is not written like the column's other numbers")
    # "4-half" is how a class name gives four and a half stars.
    value = (Decimal(plain) + _fraction("½" if after in ("-half", "_half") else after.lstrip()[:1])).scaleb(exponent)
    signs = set(currency_signs().findall(text))
    if (signs and signs <= {"¢", "￠"}) or (is_price and not signs and _HUNDREDTHS.match(after)):
        value = value.scaleb(-2)
    return -value if _MINUS.search(currency_signs().sub("¤", before)) else value


def _add_myriads(match: re.Match[str]) -> str:
    """1億2000万 is one number."""
    if re.search(r"[千천] ?(?:\d+)?[万萬만]", match[0]) or match.string[match.start() - 1 : match.start()] == ".":
        return match[0]
    terms = re.findall(r"(\d+)(\D?)", match[0].replace(",", ""))
    return str(sum(int(digits) * 10 ** _EXPONENT.get(word, 0) for digits, word in terms))


def _fraction(char: str) -> Decimal:
    return Decimal(str(unicodedata.numeric(char))) if _FRACTION.fullmatch(char) else Decimal(0)


def _exponent(before: str, after: str, large: bool) -> int:
    """The power of ten that the word after a numeral stands for."""
    match = _SUFFIX.match(after)
    if not match:
        return 0
    word = match[1]
    if word in _ALSO_UNITS:
        attached_capital = word.isupper() and after[0] == word
        if large or attached_capital or _AUDIENCE.search(after):
            return _ALSO_UNITS[word]
    if word in ("L", "Cr", "cr") and re.search("₹|Rs|INR", before):
        return 5 if word == "L" else 7
    return _EXPONENT.get(word.lower(), 0)


def _without_digits(text: str) -> Decimal:
    """A rating as a word or as stars, or a lone fraction."""
    if re.fullmatch(r"[★☆⭐\ufe0f ]+", text):
        return Decimal(text.count("★") + text.count("⭐"))
    if fraction := _fraction(text):
        return fraction
    words = [word for word in re.findall(r"[^\W_]+", text.lower()) if word not in _RATING_WORDS]
    if len(words) == 1 and words[0] in _NUMBER_WORDS:
        return Decimal(_NUMBER_WORDS.index(words[0]))
    raise ValueError(f"no number in {text!r}")
