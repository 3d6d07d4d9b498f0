"""The plain filters in a goal, such as "under £20" and "in stock", as a `--where` expression.

Words are turned only if all of them are understood. Any others keep their note, which says that they were not applied.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from gluecrawl.extract.config import Column, Config
from gluecrawl.mapper.goal.phrases import column_name
from gluecrawl.mapper.goal.wording import take_apart
from gluecrawl.mapper.language.meanings import named_concepts
from gluecrawl.mapper.language.words import stems
from gluecrawl.pages.money import currency_of, same_currency

SIGNS = {
    r"under|below|(?:less|fewer|lower|cheaper) than|<": "<",
    r"over|above|(?:more|greater|higher) than|>": ">",
    r"up to|at most|no more than|max(?:imum)?|<=": "<=",
    r"at least|no less than|min(?:imum)?|>=": ">=",
}
NUMBER = r"[$£€]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d\d?)?k?"
UNIT = r"(?: (?P<unit>[a-z]+))?"
LEAD = re.compile(r"(?:(?:but|only|those|the ones|ones|if|when|where|whose|with|that|which|it|they|an?|the)(?: |$))*")
SUBJECT = r"(?:(?:are|is|were|have|has)(?: an?)? )?(?:(?P<subject>[a-z_ ]+?) )??(?:(?:is|are|of|for|at) )?"
COMPARED = re.compile(rf"{SUBJECT}(?P<sign>{'|'.join(SIGNS)}) ?(?P<number>{NUMBER}){UNIT}")
BETWEEN = re.compile(rf"{SUBJECT}between (?P<number>{NUMBER}) and (?P<upper>{NUMBER}){UNIT}")
OR_MORE = re.compile(rf"{SUBJECT}(?P<number>{NUMBER}){UNIT} or (?:(?P<more>more|higher|above|better)|less|lower|below)")
DATED = re.compile(r"(?:(?:were|was) )?(?:published |posted )?(?P<sign>since|after|before) (?P<year>(?:19|20)\d\d)")
STOCKED = re.compile(r"(?:(?:are|is) )?(?:(?P<out>out.of.stock|sold.out|not in.stock)|in.stock)(?: only)?")
EQUAL = re.compile(r"(?P<subject>[a-z_ ]+?) (?:is|=) (?P<not>not )?[\"'“]?(?P<text>\w+(?: (?!or )\w+)?)[\"'”]?")
AND = re.compile(r"(?<!\d) and | and (?![$£€]?\d)")
STANDS_FOR = {
    r"costs?|costing|priced|euros?|dollars?|pounds?": "price",
    r"rated|stars?": "rating",
    r"pays?|paying": "salary",
}
CURRENCY_WORDS = {"euro": "€", "dollar": "$", "pound": "£"}
TURNS_THE_SENSE = re.compile(r"\b(?:not|no|never|or|nor|unless|except|excluding|without|whether)\b|n't")
IN_STOCK = ("in_stock", "instock", "available", "left")
OUT_OF_STOCK = ("out%of%stock", "sold%out", "unavailable", "not ", "no longer")


class Condition(NamedTuple):
    about: str  # a column's name, or what it means
    sign: str  # or "in stock", "out of stock"
    value: str = ""  # as SQL
    kind: str = "number"  # the type that the column must have
    currency: str | None = None


def needed_columns(goal: str) -> tuple[str, ...]:
    """Those that the goal filters by, but does not ask for."""
    asked = [column_name(phrase) for phrase in take_apart(goal).phrases]
    needed = {condition.about: None for _, conditions in _filters(goal, asked) for condition in conditions or []}
    known = ("price", "rating", "salary", "date", "availability")
    return tuple(about for about in needed if about in known and asked and not _named(about, asked))


def goal_filter(goal: str, config: Config) -> str | None:
    """The config's notes are brought up to date: each filter that is left out has one."""
    every = [column for site in config.each_site() if site.config for column in site.config.output_columns]
    columns = {  # another site may show another currency
        column.name: replace(
            column, samples=[text for each in every if each.name == column.name for text in each.samples]
        )
        for column in config.output_columns
        if column.selector
    }
    parts: list[str] = []
    for words, conditions in _filters(goal, list(columns)):
        config.notes = [note for note in config.notes if f'"{words}" was not applied' not in note]
        turned = [_as_sql(condition, columns) for condition in conditions or []]
        if turned and all(turned):
            parts += filter(None, turned)
        else:
            config.notes.append(f'The filter "{words}" was not applied. Give it as an expression, with --where.')
    return " AND ".join(parts) or None


def _filters(goal: str, names: Sequence[str]) -> Iterator[tuple[str, list[Condition] | None]]:
    text = " ".join(goal.lower().replace("’", "'").split())
    found = [words for what, words in take_apart(goal).left_undone if what == "filter rows"]
    rest = re.sub("|".join(map(re.escape, found)), " ", text)
    for words in found:
        before, _, after = text.partition(words)
        before_word, after_word = "".join(before.split()[-1:]), re.match(r"(?: ([a-z]+))?", after)
        unit = after_word[1] if after_word and after_word[1] not in ("and", "with", "of", "in", "that") else None
        phrase = words.rstrip(".,") + (f" {unit}" if unit and words[-1].isdigit() else "")
        if before_word in names and COMPARED.fullmatch(f"{before_word} {phrase}"):  # "rating > 4"
            phrase = f"{before_word} {phrase}" if not re.search("[$£€]", phrase) else phrase
        conditions = [_condition(LEAD.sub("", part, count=1)) for part in AND.split(phrase)]
        understood = all(conditions) and not TURNS_THE_SENSE.search(rest)
        yield words, list(filter(None, conditions)) if understood else None


def _condition(words: str) -> Condition | None:
    words = re.sub(r"(?<=\w)(?=[<>])", " ", words)
    if match := STOCKED.fullmatch(words):
        return Condition("availability", "out of stock" if match["out"] else "in stock")
    if match := DATED.fullmatch(words):
        year = int(match["year"]) + (match["sign"] == "after")
        return Condition("date", "<" if match["sign"] == "before" else ">=", f"'{year}'", "date")
    if match := BETWEEN.fullmatch(words):
        return _of_amount(match, "BETWEEN", f"{_number(match['number'])} AND {_number(match['upper'])}")
    if match := COMPARED.fullmatch(words):
        sign = next(sign for forms, sign in SIGNS.items() if re.fullmatch(forms, match["sign"]))
        return _of_amount(match, sign, _number(match["number"]))
    if match := OR_MORE.fullmatch(words):
        return _of_amount(match, ">=" if match["more"] else "<=", _number(match["number"]))
    if match := EQUAL.fullmatch(words):
        return Condition(match["subject"], "!=" if match["not"] else "=", f"'{match['text']}' COLLATE NOCASE", "text")
    return None


def _of_amount(match: re.Match[str], sign: str, value: str) -> Condition | None:
    currency = currency_of(match["number"]) or CURRENCY_WORDS.get((match["unit"] or "").rstrip("s"))
    subject, unit = (word and _meant(word) for word in (match["subject"], match["unit"]))
    if subject and unit and unit not in (subject, "price"):  # "a weight under 2 kg" may be listed in grams
        return None
    about = subject or unit or ("price" if currency or "cheaper" in match[0] else "")
    return Condition(about, sign, value, currency=currency)


def _meant(word: str) -> str:
    return next((about for forms, about in STANDS_FOR.items() if re.fullmatch(forms, word)), word)


def _number(text: str) -> str:
    number = float(re.sub(r"[^\d.]", "", text)) * (1000 if text.endswith("k") else 1)
    return f"{number:.2f}".rstrip("0").rstrip(".")


def _named(about: str, names: Sequence[str]) -> list[str]:
    """The columns with this name, or else those whose names mean the same."""

    def meaning(name: str) -> str | None:
        found = named_concepts(stems(name))
        return found[-1][1].key if found else None

    same = [name for name in names if stems(name) == stems(about)]
    return same or [name for name in names if meaning(about) and meaning(name) == meaning(about)]


def _as_sql(condition: Condition, columns: dict[str, Column]) -> str | None:
    names = _named(condition.about, list(columns))
    if not condition.about:  # "products under 20"
        numbers = [name for name, column in columns.items() if column.type == "number"]
        names = _named("price", numbers) if len(numbers) == 1 else []
    elif not names and condition.currency:  # "jobs over £50k"
        names = [name for name, column in columns.items() if any(map(currency_of, column.samples))]
    if len(names) != 1:
        return None
    column = columns[names[0]]
    is_bare = re.fullmatch(r"[a-z_]+", column.name) and column.name not in ("order", "group", "from", "to", "index")
    name = column.name if is_bare else '"' + column.name.replace('"', '""') + '"'
    if not condition.value:
        return _stocked(name, column, condition.sign == "in stock")
    shown = list(filter(None, map(currency_of, column.samples)))
    if column.type != condition.kind or (
        condition.currency and not all(same_currency(condition.currency, other) for other in shown)
    ):
        return None
    return f"{name} {condition.sign} {condition.value}"


def _stocked(name: str, column: Column, wanted: bool) -> str | None:
    """Only where the site says so in words that we know."""
    if column.type == "number":
        return f"{name} > 0" if wanted else f"{name} = 0"
    known = re.compile("|".join(IN_STOCK + OUT_OF_STOCK).replace("%", ".?").replace("_", "."), re.IGNORECASE)
    if not (column.samples and all(map(known.search, column.samples))):
        return None

    def says(words: Sequence[str]) -> str:
        return " OR ".join(f"{name} LIKE '%{word}%'" for word in words)

    out = f"({says(OUT_OF_STOCK)} OR {name} LIKE '0 %')"
    return f"({says(IN_STOCK)}) AND NOT {out}" if wanted else out
