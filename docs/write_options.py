"""Writes the table in options.md from the options' declaration.

usage: python -m docs.write_options
"""

import re
from pathlib import Path

from gluecrawl.jobs.options import Declared, declared

PAGE = Path(__file__).with_name("options.md")
TABLE = re.compile(r"(?<=-->\n)(.*?)(?=<!-- end -->)", re.DOTALL)


def row(option: Declared) -> str:
    flag = option.name if "no flag" in option.traits else "--" + option.name.replace("_", "-")
    value = "\\|".join(option.choices) or option.value
    default = f" (default: `{option.default}`)" if option.default not in (None, False, ()) else ""
    marks = [trait for trait in ("scrape", "crawl", "secret", "local") if trait in option.traits]
    marks += ["repeatable"] * (option.default == () and "no flag" not in option.traits)
    meaning = option.text[0].upper() + option.text[1:]
    return f"| `{f'{flag} {value}'.strip()}` | {meaning}{default} | {', '.join(marks)} |\n"


def page() -> str:
    table = "\n| Option | Meaning | Notes |\n|---|---|---|\n" + "".join(map(row, declared().values())) + "\n"
    return TABLE.sub(lambda _: table, PAGE.read_text(), count=1)


if __name__ == "__main__":
    PAGE.write_text(page())
