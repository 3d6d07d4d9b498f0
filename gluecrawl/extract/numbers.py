"""The one number in a piece of text, however its locale writes it."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal

Number = int | float

_CODES = (
    "USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|AUD|CAD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|RUB|UAH|TRY|BRL|MXN|ZAR|AED|SAR|SGD|HKD|"
    "KRW|IDR|VND|Rs|Rp|RM|kr|zł|Kč|Ft|lei|TL|руб|грн"
)
CURRENCY = rf"[$¢£¤¥֏؋৳฿₠-₿﷼円元원]|(?<![^\W\d])(?:{_CODES})(?![^\W\d])"
# A space or an apostrophe joins digits only where it stands before a group of three.
NUMERAL = r"(?:\d{1,3}(?:[ \xa0\u202f\u2009'’]\d{3}(?!\d))+|\d+)(?:[.,]\d+)*"
_NUMERAL = re.compile(rf"{NUMERAL}|(?<![\w.,])\.\d+")
_CURRENCY = re.compile(CURRENCY)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:_\d{3})+|[1-9]\d?(?:_\d\d)+_\d{3}")  # the second is Indian
_SEPARATOR = re.compile(r"\D")
_FOOTNOTE = re.compile(r"\[ ?(?:(?:[^\W\d]{1,6}\.? ?)?\d{1,3}|[a-z]) ?\]")
_SCIENTIFIC = re.compile(r"[-+]?\d(?:\.\d+)?[eE][-+]?\d{1,2}")
_SCRIPT_MARKS = str.maketrans("٫٬．，", ".,.,", "\u200b\u200e\u200f\u2060")
_AREA_UNIT = re.compile(r"(?<![^\W\d])(?:[ckm]?m|ft|м)\^?[23](?!\d)")
_RAISED_CENTS = re.compile(r"(?<=\d)(?:[.,]?\s?\^|€|[.,]\s(?=\d\d\s?\W{0,2}$))(\d\d)(?!\d)")
_OUT_OF = "/|out of|of|von|sur|de|su|van|av|af|из|z|na"
_SCALE = re.compile(rf"(?<=\d)(?:\s*stars?)?\s*(?:{_OUT_OF})\s*(?:5|10|100)(?:[.,]0)?(?![.,]?\d)", re.I)
_MINUS = re.compile(rf"(?:^|[:(=]\s*)[-−–]\s?(?:(?:{CURRENCY})\s?)?$|(?:{CURRENCY})\s?[-−]$|\s[-−](?:{CURRENCY})?$")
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
_COMMA_LANGUAGES = (
    "af az be bg bs ca cs da de el es et eu fi fr gl hr hu hy id is it ka kk lt lv mk nb nl nn no pl pt ro ru sk sl sq "
    "sr sv tr uk uz vi"
)
_POINT_REGIONS = {"ch", "li", "mx", "us", "pe", "pr", "do", "gt", "hn", "ni", "pa", "sv"}
_LONGEST = 300
_MOST_DIGITS = 28  # more would be rounded


def language_decimal(language: str | None) -> str:
    """The decimal mark that writers of this language use."""
    code, _, region = (language or "").lower().replace("_", "-").partition("-")
    return "," if code in _COMMA_LANGUAGES.split() and region not in _POINT_REGIONS else "."


def without_footnotes(text: str) -> str:
    """Less marks such as "[1]" and "[note 2]". With no digit before them, as in "Replies [12]", they hold the value."""
    value, bracket, rest = text.partition("[")
    return (value + _FOOTNOTE.sub("", bracket + rest)).rstrip() if bracket and re.search(r"\d", value) else text


def numerals(text: str) -> list[str]:
    return _NUMERAL.findall(text.translate(_SCRIPT_MARKS))


def evident_decimal(numeral: str) -> str | None:
    """The decimal mark under which alone this numeral makes sense: "1,5" and "1.000.000" show it, "1,299" does not."""
    fitting = [mark for mark in ".," if _plain(numeral, mark) is not None]
    return fitting[0] if len(fitting) == 1 else None


def number_reader(decimal: str | None, language: str | None, millions: bool) -> Callable[[str], Number]:
    usual = decimal or language_decimal(language)
    group = "," if usual == "." else r"\."
    # Most cells are a bare amount or a price, and one match reads those.
    common = re.compile(rf"[$£€¥₹]?(\d{{1,15}}|[1-9]\d{{0,2}}(?:{group}\d{{3}}){{1,4}})(?:[{usual}](\d+))?(?: ?[€%])?")

    def read(text: str) -> Number:
        if match := common.fullmatch(text):
            whole, fraction = match[1].replace(group[-1], ""), match[2]
            return float(f"{whole}.{fraction}") if fraction and fraction.strip("0") else int(whole)
        value = _read_any(text, decimal, usual, millions)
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


def _read_any(text: str, decimal: str | None, usual: str, millions: bool) -> Decimal:
    if len(text) > _LONGEST:
        raise ValueError("too long to be a number")
    text = without_footnotes(text.translate(_SCRIPT_MARKS).strip())
    if _SCIENTIFIC.fullmatch(text):
        return Decimal(text)
    money = bool(_CURRENCY.search(text))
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
    exponent = _exponent(before, after, money or millions)
    # "1.2k" is written so even in a column where a point groups thousands.
    mark = (None if decimal and not exponent else evident_decimal(numeral)) or usual
    plain = _plain(numeral, mark)
    if plain is None or len(plain) > _MOST_DIGITS or _POWER.match(after):
        raise ValueError(f"{text!r} is not written like the column's other numbers")
    # "4-half" is how a class name gives four and a half stars.
    value = (Decimal(plain) + _fraction("½" if after in ("-half", "_half") else after.lstrip()[:1])).scaleb(exponent)
    in_brackets = text[0] == "(" and text[-1] == ")" and money and not re.search(r"[^\W\d]{4}|/", text)
    return -value if in_brackets or _MINUS.search(before) else value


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
