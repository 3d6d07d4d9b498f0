"""What marks an amount as money, and which currency it is in. The tables are CLDR's: see currencies.json."""

import json
import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from pkgutil import get_data

_CLDR = json.loads(get_data(__name__, "currencies.json") or b"")
# What shops write, though CLDR does not list it.
_CUSTOMARY = {
    **dict.fromkeys(("Euro", "euro", "euros", "Euros", "Eur", "eur", "евро"), "EUR"),
    **dict.fromkeys(("руб", "р", "Руб"), "RUB"),
    **dict.fromkeys(("Rs", "₨"), "INR LKR MUR NPR PKR"),
    **dict.fromkeys(("kr", "Kr"), "DKK ISK NOK SEK"),
    **dict.fromkeys(("lei", "Lei"), "MDL RON"),
    **dict.fromkeys(("đ", "VNĐ"), "VND"),
    **{"RMB": "CNY", "元": "CNY TWD", "円": "JPY", "원": "KRW", "TL": "TRY", "грн": "UAH", "тг": "KZT", "Fr": "CHF"},
    **{"บาท": "THB", "تومان": "IRR", "NIS": "ILS", "KSh": "KES", "zl": "PLN", "BTC": "BTC", "₿": "BTC"},
    **{"S$": "SGD", "C$": "CAD NIO", "AU$": "AUD", "E£": "EGP", "¢": _CLDR["signs"]["$"] + " EUR"},
}
_CODES = {code: code for code in _CLDR["codes"].split()} | _CLDR["signs"] | _CUSTOMARY
_CODES["$"] += " BRL HKD"  # at home they have letters before the sign, which price tags often leave out
# These are words and names too, as in "TOP 10" and "PHP 8". They are money only beside an amount that has marks.
_ALSO_WORDS = {*"ALL AMD BAM BOB BSD CUP DOP GEL MAD MOP PEN PHP SOS SSP TOP WST Fr den р".split()}  # noqa: SIM905
_SHORT_SIGNS = {"Ft", "RM", "Rp", "Rs", "TL", "kr", "Kr", "zl"}  # others this short are more often units: KM, L, M

SYMBOL = "[$¢-¥֏؋৳฿៛₠-⃁﷼＄￠￡￥￦]"
_CHARACTERS = "円元원"  # written with no space between them and other words
_LETTER = r"[^\W\d_\u0e00-\u0e7f\u3040-\ud7af]"  # of a script that has spaces between words


def _any_of(signs: Iterable[str]) -> str:
    """Grouped by first letter, as the engine tries each alternative in turn."""
    groups = groupby(sorted(signs, key=lambda sign: (sign[0], -len(sign), sign)), key=lambda sign: sign[0])
    endings = {first: [re.escape(sign[1:]) for sign in group] for first, group in groups}
    return "|".join(first + (f"(?:{'|'.join(rest)})" if rest[1:] else rest[0]) for first, rest in endings.items())


def _pattern(signs: Iterable[str]) -> str:
    spelt = {sign for sign in signs if not re.search(f"{SYMBOL}|[{_CHARACTERS}]", sign)}
    plain = {sign for sign in spelt - _ALSO_WORDS if sign in _SHORT_SIGNS or len(sign) > 2 or not sign.isascii()}
    plain -= {"КМ", "ر"}
    words = _any_of(spelt & _ALSO_WORDS)
    forms = [
        f"(?:{_any_of(plain)})(?!{_LETTER})\\.?" if plain else "",
        f"(?:{words})\\.?(?= ?\\d+[.,'’]\\d\\d)" if words else "",
        f"(?<=[.,\\d]\\d\\d )(?:{words})\\b\\.?" if words else "",
        r"R(?=\d| \d+[ .,]\d\d)" if "R" in spelt else "",
        r"S/\.?(?= ?\d)" if "S/" in spelt else "",
    ]
    lettered = f"|(?<!{_LETTER})(?:{'|'.join(filter(None, forms))})" if any(forms) else ""
    return f"(?:(?:\\b[A-Z]{{1,3}})?{SYMBOL}|[{_CHARACTERS}]{lettered})"


CURRENCY = _pattern(_CODES)  # a regular expression with no groups
CURRENCY_SYMBOL = _pattern(())  # the same without those that are spelt in letters, and a fraction of its size


@cache
def currency_signs() -> re.Pattern[str]:
    return re.compile(CURRENCY)


def has_currency(text: str) -> bool:
    return currency_signs().search(text) is not None


def may_be_currency(word: str) -> bool:
    """For a word that stands beside what is known to be an amount: there, "PHP" and "KM" may be money."""
    return word in _CODES


def currency_of(text: str) -> str | None:
    """The ISO code where the text leaves one currency, as "€5" and "$5 CAD" do; else its sign, such as "$" or "kr"."""
    signs = [_known(sign) for sign in currency_signs().findall(text)]
    if not signs:
        return None
    codes = (_CODES[sign] for sign in signs if sign in _CODES and " " not in _CODES[sign])
    return next((code for code in codes if same_currency(signs[0], code)), signs[0])


def same_currency(one: str, other: str) -> bool:
    """Whether two signs or codes can stand for one currency, as "$" and "CAD" can."""
    return not set(_CODES.get(one, one).split()).isdisjoint(_CODES.get(other, other).split())


def _known(sign: str) -> str:
    sign = sign.rstrip(".").translate(str.maketrans("＄￠￡￥￦", "$¢£¥₩"))
    if sign in _CODES or not re.search(SYMBOL, sign):
        return sign
    return sign[:-1] if sign[:-1] in _CLDR["codes"].split() else sign[-1]  # USD$, and letters that mean nothing


def language_decimal(language: str | None) -> str:
    """The decimal mark that writers of this language use."""
    tag = (language or "").strip().lower().replace("_", "-")
    # English pages keep the point wherever they are, and so do Swiss prices.
    if tag in _CLDR["decimal_point"].split() or tag.startswith("en-") or tag.endswith("-ch"):
        return "."
    return "." if {tag, tag.partition("-")[0]}.isdisjoint(_CLDR["decimal_comma"].split()) else ","
