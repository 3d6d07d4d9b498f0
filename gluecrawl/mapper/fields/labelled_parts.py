"""Parts of a text that a label within it names: "SKU: K-7", "Serves 4", "by Ann Holt"."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from turbohtml import Element

from gluecrawl.mapper.candidates import Field
from gluecrawl.mapper.language.meanings import is_term, meanings_of, number_forms
from gluecrawl.mapper.language.shapes import compiled, shapes_of
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import stems
from gluecrawl.mapper.tallies import weighted

LONGEST_TEXT = 260
LABEL_END = re.compile(r"(?<=[^\W\d_]|[).#]) ?[:：](?!//)|(?<=\D\d\d):(?= )")
MARKS = "|·•;"
DATE_WORDS = (
    r"(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?,? )?"
    r"(?:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:r?uary|ch|il|e|y|ust|t|t?ember|ober)?\.? )?\d"
    r"|[Tt]oday\b|[Yy]esterday\b|(?:about|an?) \w+(?: \w+)? ago"
)
NAME_IN_BYLINE = rf"(.+?)(?= (?:on|in|at|am|le|el|op|[-–—»|·•/])\s|\s?[,;(|·•]| (?:{DATE_WORDS})|$)"
NEXT_LABEL = r"\s(?:[A-Z][^\W\d]*(?: [a-z]+){1,2}|[^\W\d]+(?:-\d\d)?)\.? ?[:：]"


class Part(NamedTuple):
    pattern: str
    label: str | None = None
    is_whole_value: bool = False  # only a label or unit was left out
    is_open: bool = False  # it takes whatever text is there, having no shape to go by
    firmness: float = 1.0  # of the label
    runs_on: bool = False  # it ends only where the next label seems to start
    is_for_plain_text: bool = False  # where there is markup, that tells the values apart better
    is_listed: bool = False  # it is one of a line of facts


def remainder(pattern: str, label: str | None = None, firmness: float = 1.0) -> Part:
    """All of the text but for a label, a number or some marks."""
    return Part(pattern, label, is_whole_value=True, is_open=True, firmness=firmness)


def escaped(text: str) -> str:
    return re.escape(text).replace("\\ ", " ")


def splits_at(match: Any, part: Part) -> bool:
    """Whether the label or unit that the part leaves out is a piece of its own in the markup."""
    pieces = list(match.stripped_strings) if isinstance(match, Element) else []
    return (
        part.is_whole_value
        and len(pieces) > 1
        and not any(compiled(part.pattern).search(" ".join(piece.split())) for piece in pieces)
    )


def as_part(field: Field, part: Part, has_own_piece: bool) -> Field:
    """The field, with its evidence changed to suit a part of its text."""
    if part.label:
        field.labels = weighted(field.labels, 0.7) | {part.label: part.firmness}
        field.hints = {}
        field.traits |= {"mixed": 0.0, "restyled": 0.0, "fragment": 0.0}
    elif not part.is_whole_value:
        field.labels = weighted(field.labels, 0.9)
    field.traits["bare" if part.is_whole_value else "part"] = 1.0
    if part.is_listed and not field.trait("heading"):
        field.traits |= {"part": 0.25, "listed": 1.0}
    # A part with a shape is one value wherever it stands.
    composite = max(0.0, field.trait("composite") - 0.35 * has_own_piece)
    field.traits["composite"] = composite * (1.0 if part.is_open else 0.12)
    field.traits["uneven"] *= part.is_open
    field.cost += 1.5 if part.label else 5.0
    return field


def labels_in(text: str, known: tuple[str, ...] = ()) -> list[str]:
    """What stands before each colon: all of it after a mark, or else the last words that make a term."""
    labels = []
    for colon in LABEL_END.finditer(text):
        before = re.split(f"[{MARKS}]", text[: colon.start()])[-1]
        words = before.split()
        if 0 < len(words) <= 4 and len(before) < 32 and not re.search(r"[:：,]|\d{3}|^\s*\d", before):
            labels.append(before.strip())
        elif words:
            ends = (" ".join(words[-size:]) for size in (3, 2, 1))
            terms = (
                end
                for end in ends
                if end in known
                or (end[0].isupper() and ":" not in end and max(meanings_of(end).values(), default=0) == 1)
            )
            # A label in sentence case is taken whole: "Shipping weight" is not "weight".
            phrase = re.findall(r"[^\s:：] ([A-Z][^\W\d]*(?: [a-z]+){1,2}\.?)$", before)
            labels += islice(chain(terms, [*phrase, words[-1]] if labels and ":" not in words[-1] else ()), 1)
    return labels


def long_labels(texts: list[list[str]]) -> tuple[str, ...]:
    """Labels of several words within a run of facts, told from the value before them by recurring: "Fuel Tank"."""
    counts = Counter(
        phrase
        for record in texts
        for phrase in {phrase for text in record[:30] if len(text) <= LONGEST_TEXT for phrase in _label_ends(text)}
    )
    return tuple(sorted(phrase for phrase, count in counts.items() if count >= max(2, 0.6 * len(texts))))


def _label_ends(text: str) -> Iterator[str]:
    for between in LABEL_END.split(text)[1:-1]:
        words = re.split(f"[{MARKS}]", between)[-1].split()[1:]  # the value has a word at least
        for end in (words[-3:], words[-2:]):
            if len(end) > 1 and end[0].isalpha() and end[0][0].isupper() and meanings_of(end[0]):
                yield " ".join(end)


def is_lead_in(lead: str, rest: str) -> bool:
    """Such as "Posted by" or "Case No.": it names a concept, and ends in a joining word or comes before a figure."""
    return (
        is_term(lead)
        and not re.search(r"\d", lead)
        and (
            stems(lead)[-1] in word_list("joining")
            or not shapes_of(rest).isdisjoint({"date", "number", "money", "code", "phone"})
        )
    )


def labelled_parts(text: str, known: tuple[str, ...]) -> Iterator[Part]:
    labels = labels_in(text, known)
    for label, following in zip_longest(labels, labels[1:]):
        forms = number_forms(label)
        spelling = escaped(forms[0]) + "s?" * (len(forms) > 1)
        if len(labels) == 1 and text.startswith(label) and not re.search("[|·•]", text):
            if label.count("/") == 1 == text[len(label) :].count("/"):  # Ht/Wt: 6-5 / 205
                first, second = map(str.strip, label.split("/"))
                yield Part(rf"^{spelling}\s?[:：](.*?)/", first, is_whole_value=True)
                yield Part(rf"^{spelling}\s?[:：].*?/(.*)", second, is_whole_value=True)
            value = "(.+?)[ /,;]{0,6}$" if text.endswith(("/", ",", ";")) and "://" not in text else "(.+)"
            yield remainder(rf"^{spelling}\s?[:：]\s*{value}", label)
        else:
            ends = sorted({*known, following} if following and " " in following else known)
            known_end = "".join(f"{escaped(end)} ?[:：]|" for end in ends if end != label)
            yield Part(
                rf"(?<!\w){spelling}\s?[:：](.*?)[\s,–—/-]{{0,6}}(?:[{MARKS}]|{known_end}{NEXT_LABEL}|$)",
                label,
                is_whole_value=True,
                is_open=len(labels) == 1,
                runs_on=True,
            )


def introduced_parts(text: str) -> Iterator[Part]:
    """Values whose label has no colon."""
    if len(text) >= 70 or labels_in(text):
        return
    if (role := re.fullmatch(r"[^()\d]+ \(([^()]+)\)", text)) and is_term(role[1]):  # Ann Holt (Author)
        yield Part(rf"^(?:[Bb]y )?([^()]+?) \({escaped(role[1])}\)", role[1], is_whole_value=True)
    lead, dash, _ = text.partition(" - ")
    if dash and len(lead.split()) < 4 and max(meanings_of(lead).values(), default=0) > 0.6 and re.search(r"\d", text):
        yield remainder(rf"^{escaped(lead)} - (.+)", lead)
        return
    if re.search(f"[{MARKS}]", text):  # 40 mins · Serves 4
        for lead in re.findall(rf"(?:^|[{MARKS}])\s*([^\W\d][^\d{MARKS}]*?) [$£€]?\d", text):
            if is_term(lead):
                yield Part(rf"(?:^|[{MARKS}])\s*{escaped(lead)} ([^{MARKS}]+)", lead, is_whole_value=True)
    words = text.split()
    for size in (3, 2, 1):
        lead = " ".join(words[:size])
        is_byline = "by" in map(str.lower, words[size - 1 : size + 1]) and words[size:] != re.findall(r"\d+$", text)
        if len(words) > size and not is_byline and is_lead_in(lead, " ".join(words[size:])):
            yield remainder(rf"^{escaped(lead)}\s+(.+?):?$", lead)
            return


def byline_parts(text: str) -> Iterator[Part]:
    byline = re.search(r"\b([Bb]y|[Vv]on|[Pp]ar|[Pp]or|door) ([^\W\d])", text if len(text) < 110 else "")
    if not byline or not (byline[2].isupper() or len(text) < 60) or re.search(r"[a-z]{3}\.$", text):
        return
    before = text[: byline.start()].split()
    verb = " ".join([*before[-1:], "by"])
    is_worded = not re.search(r"\d", " ".join(before[-2:]))  # "12 points by" says nothing of who follows
    if len(before) == 2 and not before[0].isdigit() and is_term(" ".join(before)):  # "Last post by"
        label = " ".join([*before, "by"])
    elif is_worded and max(meanings_of(verb).values(), default=0) == 1:  # "Directed by"
        label = verb
    else:
        label = "by"
    lead, firmness = escaped(label[:-2]), 1.0
    if label == "by" and byline[1] == "by":  # in a sentence, as in "harmed by Antibiotics", it may be no byline
        if not word_list("making").isdisjoint(stems(verb)):
            lead = f"{escaped(before[-1])} "
        elif before and re.search(r"[a-z]$", before[-1]):
            firmness = 0.5
        else:
            lead = "(?<![a-z] )"
    yield Part(
        rf"\b{lead}{byline[1]} {NAME_IN_BYLINE}",
        label,
        is_whole_value=True,
        is_open=byline.start() > 24,
        firmness=firmness,
    )
