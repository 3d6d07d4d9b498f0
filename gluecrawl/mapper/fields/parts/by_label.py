"""Parts of a text that a label in it names: "SKU: K-7", "Serves 4", "by Ann Holt"."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from gluecrawl.mapper.fields.parts.inline_labels import MARKS, is_lead_in, labels_in
from gluecrawl.mapper.fields.parts.part import Part, escaped, remainder
from gluecrawl.mapper.language.meanings import is_term, meanings_of, number_forms
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import stems

DATE_WORDS = (
    r"(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?,? )?"
    r"(?:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:r?uary|ch|il|e|y|ust|t|t?ember|ober)?\.? )?\d"
    r"|[Tt]oday\b|[Yy]esterday\b|(?:about|an?) \w+(?: \w+)? ago"
)
NAME_IN_BYLINE = rf"(.+?)(?= (?:on|in|at|am|le|el|op|[-–—»|·•/])\s|\s?[,;(|·•]| (?:{DATE_WORDS})|$)"
NEXT_LABEL = r"\s(?:[A-Z][^\W\d]*(?: [a-z]+){1,2}|[^\W\d]+(?:-\d\d)?)\.? ?[:：]"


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
    if len(before) == 2 and is_term(" ".join(before)):  # "Last post by"
        label = " ".join([*before, "by"])
    elif max(meanings_of(verb).values(), default=0) == 1 and not re.search(r"\d", verb):  # "Directed by"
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
