"""Writes gluecrawl/pages/currencies.json from the Unicode CLDR, as Babel has it. Run it after upgrading Babel.

Gathering every locale's signs takes Babel over half a second, which is longer than most runs spend on starting.
"""

import json
from collections import defaultdict
from datetime import date
from pathlib import Path

from babel import Locale, localedata
from babel.core import get_global
from babel.numbers import get_territory_currencies

TARGET = Path(__file__).resolve().parents[1] / "gluecrawl" / "pages" / "currencies.json"
IN_USE = date(2020, 1, 1), date.max


def tables() -> dict[str, object]:
    tender = {place: get_territory_currencies(place, *IN_USE) for place in get_global("territory_currencies")}
    codes = {code for own in tender.values() for code in own}
    signs, commas = defaultdict(set), {}
    for name in sorted(localedata.locale_identifiers(), key=lambda name: (len(name), name)):
        locale = Locale.parse(name)
        # A currency's sign at home, and the one that the world knows it by.
        for code in codes if name == "en" else tender.get(locale.territory, ()):
            sign = locale.currency_symbols.get(code, code).strip(".\u200b\u200f").replace("\u202f", " ")
            if sign and sign != code:
                signs[sign].add(code)
        has_comma = locale.number_symbols["latn"]["decimal"] == ","
        if not (locale.script or locale.variant) and has_comma != commas.get(locale.language, False):
            commas[name.lower().replace("_", "-")] = has_comma
    return {
        "source": "Unicode CLDR, under the Unicode License v3",
        "codes": " ".join(sorted(codes)),
        "signs": {sign: " ".join(sorted(signs[sign])) for sign in sorted(signs)},
        "decimal_comma": " ".join(sorted(name for name in commas if commas[name])),
        "decimal_point": " ".join(sorted(name for name in commas if not commas[name])),
    }


if __name__ == "__main__":
    TARGET.write_text(json.dumps(tables(), ensure_ascii=False, indent=1) + "\n", encoding="utf8")
