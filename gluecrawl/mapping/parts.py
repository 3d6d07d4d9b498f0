"""Proposes parts of a text as fields: the value after a label, before a unit, or of a known shape."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile, zip_longest
from typing import NamedTuple

from gluecrawl.mapping.inline_labels import LONGEST_TEXT, MARKS, is_lead_in, labels_in, long_labels
from gluecrawl.mapping.shapes import AGO, EMAIL, MEASURES, MONEY, PHONE, TIME, compiled, date_form, shapes_of
from gluecrawl.mapping.vocabulary import concepts, is_term, meanings_of, number_forms, word_list
from gluecrawl.mapping.words import stems

MOST_PARTS = 40
# Patterns are replayed on texts of any length, so a repeat that is tried at every position has a bound.
AMOUNT = r"\d[\d.,'’]{0,24}[kKM]?"
SPACED_AMOUNT = rf"(?:\d{{1,3}}(?: \d{{3}}){{1,4}}|{AMOUNT})"  # 1 250
DATE_WORDS = (
    r"(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?,? )?"
    r"(?:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:r?uary|ch|il|e|y|ust|t|t?ember|ober)?\.? )?\d"
    r"|[Tt]oday\b|[Yy]esterday\b|(?:about|an?) \w+(?: \w+)? ago"
)
NAME_IN_BYLINE = rf"(.+?)(?= (?:on|in|at|am|le|el|op|[-–—»|·•/])\s|\s?[,;(|·•]| (?:{DATE_WORDS})|$)"
NEXT_LABEL = r"\s(?:[A-Z][^\W\d]*(?: [a-z]+){1,2}|[^\W\d]+(?:-\d\d)?)\.? ?[:：]"
WITH_UNIT = re.compile(rf"(?<![\w.,:/$£€-]){AMOUNT}\+?\s?([^\W\d_]{{2,16}})((?: [^\W\d_]+){{1,2}}$|)")
RATED = r"^(\d(?:[.,]\d\d?)?)\W{0,8}\(\d[^()]*\)$"  # 4.8 (120)
RATED_BY = rf"^\d(?:[.,]\d\d?)?\W{{0,8}}\(({SPACED_AMOUNT})[^()]*\)$"
SCORE = r"(?<![\d.,])(\d(?:[.,]\d\d?)?) (?:avg\.? |average )rating"
POSTAL_ADDRESS = r"(?:^|(?<= ))(\d{1,6} [^|:]{5,90}? [A-Z]{2},? \d{5}(?:-\d{4})?)\b"  # beside a name or a phone
LEADING_CODE = r"([A-Z]{2,6}[ -]?\d{2,5}[A-Z]?)(?:[.:]| [-–—]) "
CLOSING_COUNT = r"(?:[.,] | \()\d+(?:[-.]\d+)? [^\W\d_]{4,}[.)]*$"
BRACKETED = r"[\[【〔]\s*([^\[\]【】〔〕]+?)\s*[\]】〕]"
SEPARATORS = ("|", "·", "•", "»", " - ", " – ", " — ", " / ", ", ", ": ", " at ", " @ ")
FOUND_BY_SHAPE = {
    "money": rf"((?:{MONEY})(?:\s?(?:[-–]|to)\s?(?:{MONEY}))?)",
    "time": rf"((?:{TIME})(?:\s?(?:[-–—]|to)\s?(?:{TIME}))?)",
    "area": f"({MEASURES['area']})",
    "duration": r"(?i)(?<![\w:])((?:\d+ ?(?:h|hrs?|std\.?) ?)?\d+ ?min(?:s|ute[ns])?\b\.?)(?! ago)",
    "distance": f"({MEASURES['distance']})",
    "certificate": r"\b(FSK ?\d+|PG-13|NC-17|TV-(?:14|MA|PG)|(?<=Rated )(?:PG|G|R)|^(?:PG|G|R)(?=,| \|))\b",
    "isbn13": r"(?<!\d)(97[89](?:[- ]?\d){10})",
    "weight": r"(\d[\d.,]{0,12} ?(?:kg|lbs?|pounds)\b)",
    "height": r"(?<![\d-])([5-7](?:-|' ?| ft\.? )1?\d(?:\"| in)?)(?=[,/ ]+\d{3} ?(?:lb|pound))",
    "percent": f"({MEASURES['percent']})",
    "email": f"({EMAIL})",
    "phone": rf"(?<![\w.,/-])({PHONE})",
    "year": r"(?:^|[(, ])((?:1[89]|20)\d\d)(?:[),.]| [-–|·]|$)(?!\d)",
}
# Among like items in any order, the one with this sign in it is the value.
TOLD_BY_SIGN = {
    "economy": r"\b(?:mpg|MPG)\b",
    "engine": r"\d\.\d[ -]?(?:L|[Ll]it(?:er|re))\b",
    "phone": r"\d{3}\W{1,2}\d{3}\W\d{4}",
    "site": r"^https?://|^www\.",
    "weight": r"\d ?(?:kg|lbs?)\b",
    "area": r"\d ?(?:m²|sq\.? ?ft)",
}


class Part(NamedTuple):
    pattern: str
    label: str | None = None
    is_whole_value: bool = False  # only a label or unit was left out
    is_open: bool = False  # it takes whatever text is there, having no shape to go by
    firmness: float = 1.0  # of the label


def propose_parts(texts: list[list[str]]) -> list[Part]:
    """`texts` holds, for each of some records, the text of every match of one selector."""
    known = long_labels(texts)
    counts = Counter(
        part
        for record in texts
        for part in dict.fromkeys(part for text in record[:30] for part in _parts_of(text, known))
    )
    needed = 1 if len(texts) == 1 else 2
    return [
        part
        for part, count in counts.items()
        if count >= (needed if part.label else max(needed, 0.5 * len(texts))) or (part.label and len(texts) < 4)
    ][:MOST_PARTS]


def without_affixes(titles: list[str]) -> Part | None:
    """For page titles: the part between the words that they all start and end with."""
    words = [title.split() for title in set(titles)]
    # Titles that all begin with "The" do so by chance.
    start = re.sub(r"(?i)(?:^| )(?:the|an?)$", "", " ".join(_shared_start(words)))
    end = " ".join(_shared_start([title[::-1] for title in words])[::-1])
    if len(words) < 2 or not (start or end):
        return None
    before = f"(?:{_escaped(start)} )?" if start else ""
    after = f"(?: {_escaped(end)})?" if end else ""
    return Part(f"^{before}(.+?){after}$", is_whole_value=True, is_open=True)


def _shared_start(titles: list[list[str]]) -> list[str]:
    return [words[0] for words in takewhile(lambda words: len(set(words)) == 1, zip(*titles, strict=False))]


@lru_cache(maxsize=8192)
def _parts_of(text: str, known: tuple[str, ...]) -> tuple[Part, ...]:
    if len(text) > LONGEST_TEXT:
        return ()
    parts = [*_labelled(text, known), *_introduced(text), *_byline(text), *_separated(text)]
    if compiled(r"[\d@]").search(text):
        parts += [*_measured(text), *_shaped(text)]
    if trimmed := re.fullmatch(r"(?!-\d)[:：|·•»,–—-]\s*[\w$£€(].*|.*\w\s*[:：|·•»,–—-]|\([^()]+\)", text):
        parts.append(
            Part(
                r"^\((.+)\)$" if trimmed[0][0] == "(" else r"^[\s:：|·•»,–—-]*(.*?)[\s:：|·•»,–—-]{0,6}$",
                None,
                True,
                True,
            )
        )
    if re.fullmatch(BRACKETED, text):
        parts.append(Part(f"^{BRACKETED}$", None, True, True))
    if re.match(r"\d{1,3}\. [^\W\d]", text):  # 1. The Godfather
        parts += [Part(r"^(\d+)\. ", "rank"), Part(r"^(?:\d+\. )?(.+)", None, True, True)]
    if re.match(LEADING_CODE, text):  # BIO 210. Genetics. 4 Credits.
        name = rf"^(?:{LEADING_CODE.replace('(', '(?:', 1)})?(.+?)(?:{CLOSING_COUNT}|$)"
        parts += [Part(f"^{LEADING_CODE}", "code", True), Part(name, None, True, True)]
    if re.match(r"(?i:with|w/) [A-Z]", text) and len(text) < 120:
        parts.append(Part(r"^(?i:with|w/) (.+)", "support act", True, True, 0.8))
    if len(text.split()) > 2 and stems(text.split()[0]) in concepts()["brand"].values:  # Canon EOS 90D
        parts.append(Part(r"^(\S+) "))
    if re.match(r"(?:at|@) [A-Z]", text):
        parts.append(Part(r"^(?:at|@) (.+)", None, True, True))
    return tuple(parts)


def _escaped(text: str) -> str:
    return re.escape(text).replace("\\ ", " ")


def _labelled(text: str, known: tuple[str, ...]) -> Iterator[Part]:
    labels = labels_in(text, known)
    for label, following in zip_longest(labels, labels[1:]):
        forms = number_forms(label)
        spelling = _escaped(forms[0]) + "s?" * (len(forms) > 1)
        if len(labels) == 1 and text.startswith(label) and not re.search("[|·•]", text):
            if label.count("/") == 1 == text[len(label) :].count("/"):  # Ht/Wt: 6-5 / 205
                first, second = map(str.strip, label.split("/"))
                yield Part(rf"^{spelling}\s?[:：](.*?)/", first, True)
                yield Part(rf"^{spelling}\s?[:：].*?/(.*)", second, True)
            value = "(.+?)[ /,;]{0,6}$" if text.endswith(("/", ",", ";")) and "://" not in text else "(.+)"
            yield Part(rf"^{spelling}\s?[:：]\s*{value}", label, True, True)
        else:
            ends = sorted({*known, following} if following and " " in following else known)
            known_end = "".join(f"{_escaped(end)} ?[:：]|" for end in ends if end != label)
            yield Part(
                rf"(?<!\w){spelling}\s?[:：](.*?)[\s,–—/-]{{0,6}}(?:[{MARKS}]|{known_end}{NEXT_LABEL}|$)",
                label,
                True,
                len(labels) == 1,
            )


def _introduced(text: str) -> Iterator[Part]:
    """Values whose label has no colon."""
    if len(text) >= 70 or labels_in(text):
        return
    if (role := re.fullmatch(r"[^()\d]+ \(([^()]+)\)", text)) and is_term(role[1]):  # Ann Holt (Author)
        yield Part(rf"^(?:[Bb]y )?([^()]+?) \({_escaped(role[1])}\)", role[1], True)
    lead, dash, _ = text.partition(" - ")
    if dash and len(lead.split()) < 4 and max(meanings_of(lead).values(), default=0) > 0.6 and re.search(r"\d", text):
        yield Part(rf"^{_escaped(lead)} - (.+)", lead, True, True)
        return
    if re.search(f"[{MARKS}]", text):  # 40 mins · Serves 4
        for lead in re.findall(rf"(?:^|[{MARKS}])\s*([^\W\d][^\d{MARKS}]*?) [$£€]?\d", text):
            if is_term(lead):
                yield Part(rf"(?:^|[{MARKS}])\s*{_escaped(lead)} ([^{MARKS}]+)", lead, True)
    words = text.split()
    for size in (3, 2, 1):
        lead = " ".join(words[:size])
        is_byline = "by" in map(str.lower, words[size - 1 : size + 1]) and words[size:] != re.findall(r"\d+$", text)
        if len(words) > size and not is_byline and is_lead_in(lead, " ".join(words[size:])):
            yield Part(rf"^{_escaped(lead)}\s+(.+?):?$", lead, True, True)
            return


def _byline(text: str) -> Iterator[Part]:
    byline = re.search(r"\b([Bb]y|[Vv]on|[Pp]ar|[Pp]or|door) ([^\W\d])", text if len(text) < 110 else "")
    if not byline or not (byline[2].isupper() or len(text) < 60) or re.search(r"[a-z]{3}\.$", text):
        return
    before = text[: byline.start()].split()
    verb = " ".join([*before[-1:], "by"])
    if len(before) == 2 and is_term(" ".join(before)):  # "Last post by"
        label = " ".join([*before, "by"])
    elif max(meanings_of(verb).values(), default=0) == 1 and not re.search(r"\d", verb):  # "Directed by"
        label = verb
    else:
        label = "by"
    lead, firmness = _escaped(label[:-2]), 1.0
    if label == "by" and byline[1] == "by":  # in a sentence, as in "harmed by Antibiotics", it may be no byline
        if not word_list("making").isdisjoint(stems(verb)):
            lead = f"{_escaped(before[-1])} "
        elif before and re.search(r"[a-z]$", before[-1]):
            firmness = 0.5
        else:
            lead = "(?<![a-z] )"
    yield Part(rf"\b{lead}{byline[1]} {NAME_IN_BYLINE}", label, True, byline.start() > 24, firmness)


def _measured(text: str) -> Iterator[Part]:
    """Counts, as in "12 comments". A measure such as "3 kg" keeps its unit."""
    closing = re.search(CLOSING_COUNT, text)
    is_date = "date" in shapes_of(text) and "(" not in text
    for match in WITH_UNIT.finditer(text if len(text) < 120 and not is_date else ""):
        unit = match[1]
        words = unit if meanings_of(unit).keys() & {"year", "time", "date", "duration"} else unit + match[2]
        is_aside = f"({match[0]})" in text
        known = (
            is_aside
            or meanings_of(unit)
            or (len(text) < 40 and len(unit) > 3)
            or (closing and closing.start() < match.start())
        )
        if (
            known
            and not re.match(r"\s?[:：]", text[match.end(1) :])
            and not compiled(AGO).match(text, match.start())
            and shapes_of(match[0]).isdisjoint(MEASURES)
        ):
            stem = re.sub(r"(?<=\w{3})(?:ies|s|y)$", "", unit)  # one comment, two comments
            label = " ".join(stems(words)) + (" count" if unit.lower() != "rating" and words == unit else "")
            # After another figure, as in "4.5 120 reviews", a space does not group thousands.
            before = text[: match.start()]
            is_grouped = re.search(r"(?<![\w.,])\d{1,3} $", before) and re.match(r"\d{3}\b", match[0])
            amount = AMOUNT if re.search(r"\d $", before) and not is_grouped else SPACED_AMOUNT
            yield Part(rf"(?<![\w.,])({amount})\+?\s?{_escaped(stem)}", label, True)
    if counted := re.fullmatch(rf"{AMOUNT}\+? ((?:[^\W\d][\w-]* ){{1,3}}[a-z]{{3,}}s)", text):  # 228 cleaning tasks
        yield Part(rf"^({SPACED_AMOUNT})\+? .*{counted[1].split()[-1][:-1]}", f"{counted[1].split()[-1]} count", True)


def _shaped(text: str) -> Iterator[Part]:
    if compiled(RATED).search(text) and re.match(r"\d[.,]", text):
        yield Part(RATED, "rating", True)
        yield Part(RATED_BY, "review count", True)
    if (score := compiled(SCORE).search(text)) and score[1] != text:
        yield Part(SCORE, "rating", True)
    if (address := compiled(POSTAL_ADDRESS).search(text)) and address[1] != text:
        yield Part(POSTAL_ADDRESS, is_whole_value=True)
    date = date_form(text)
    if date and date[1] != text:
        verb = re.match(r"([A-Z][a-z]+ed) by ", text)  # "Published by Tor, May 4, 2010" also says what the date is
        label = verb[1] if verb and is_term(verb[1]) else None
        yield Part(rf"(?<![\d.])({date[0]})", label)
        timed = rf"(?<![\d.])((?:{date[0]})(?:,? (?:at |um |à |a las |в |@ |- )?(?:{TIME}))?)"
        if (match := compiled(timed).search(text)) and match[1] != date[1]:
            yield Part(timed, label)
    for shape, pattern in FOUND_BY_SHAPE.items():
        match = compiled(pattern).search(text)
        if match and match[1] != text and shape in shapes_of(match[1]):
            yield Part(pattern)
    for shape, sign in TOLD_BY_SIGN.items():
        if shape in shapes_of(text) and compiled(sign).search(text):
            yield Part(f"^(.*(?:{sign}).*)$", is_whole_value=True)


def _separated(text: str) -> Iterator[Part]:
    bracketed = re.fullmatch(r"[^()]+ \(([^()]+)\)", text)
    is_dated = bracketed is not None and "date" in shapes_of(bracketed[1])  # two facts: Penguin (May 4, 2010)
    for separator in () if is_dated else SEPARATORS:
        count = text.count(separator)
        if 0 < count < 5 and len(text) < 160:
            mark = _escaped(separator)
            yield Part(rf"^(.+?)(?:{mark}|$)", is_open=True)
            yield Part(rf"^.*{mark}(.+)", is_open=True)
            for skipped in range(1, count if separator != ", " else 0):
                yield Part(rf"^(?:.*?{mark}){{{skipped}}}(.+?){mark}", is_open=True)
            return
    if bracketed:
        yield Part(r"^(.+?)(?: \([^()]+\))?$", is_whole_value=is_dated, is_open=True)
        yield Part(r"\(([^()]+)\)$", is_whole_value=is_dated)
