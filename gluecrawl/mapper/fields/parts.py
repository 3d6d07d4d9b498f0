"""Proposes parts of a text as fields: those that a shape, a unit, a separator or a label marks."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import takewhile

from gluecrawl.mapper.fields.labelled_parts import (
    LONGEST_TEXT,
    Part,
    byline_parts,
    escaped,
    introduced_parts,
    labelled_parts,
    long_labels,
    remainder,
)
from gluecrawl.mapper.language.meanings import is_term, meanings_of
from gluecrawl.mapper.language.shapes import (
    AGO,
    EMAIL,
    MEASURES,
    MONEY,
    MONEY_WITH_SYMBOL,
    PHONE,
    TIME,
    compiled,
    date_form,
    shapes_of,
)
from gluecrawl.mapper.language.words import stems
from gluecrawl.mapper.tallies import commonest

MOST_PARTS = 40
FIGURE = r"\d+(?:[.,]\d+)*"
LEADING_CODE = r"([A-Z]{2,6}[ -]?\d{2,5}[A-Z]?)(?:[.:]| [-–—]) "
LONGEST_LINE = 160
BULLETS = ("|", "·", "•", "∙")
SEPARATORS = (*BULLETS, "»", " - ", " – ", " — ", " / ", ", ", ": ", " at ", " @ ", " by ")
# Patterns are replayed on texts of any length, so a repeat that is tried at every position has a bound.
AMOUNT = r"\d[\d.,'’]{0,24}[kKM]?"
SPACED_AMOUNT = rf"(?:\d{{1,3}}(?: \d{{3}}){{1,4}}|{AMOUNT})"  # 1 250
WITH_UNIT = re.compile(rf"(?<![\w.,:/$£€-]){AMOUNT}\+?\s?([^\W\d_]{{2,16}})((?: [^\W\d_]+){{1,2}}$|)")
RATED = r"^(\d(?:[.,]\d\d?)?)\W{0,8}\(\d[^()]*\)$"  # 4.8 (120)
RATED_BY = rf"^\d(?:[.,]\d\d?)?\W{{0,8}}\(({SPACED_AMOUNT})[^()]*\)$"
SCORE = r"(?<![\d.,])(\d(?:[.,]\d\d?)?) (?:avg\.? |average )rating"
POSTAL_ADDRESS = r"(?:^|(?<= ))(\d{1,6} [^|:]{5,90}? [A-Z]{2},? \d{5}(?:-\d{4})?)\b"  # beside a name or a phone
FILE_SIZE = r"^\S{8,11} \d\d:\d\d(?::\d\d)? (\d[\d.]*[KMGT]?)(?: |$)"  # after the time, in an index of files
CLOSING_COUNT = r"(?:[.,] | \()\d+(?:[-.]\d+)? [^\W\d_]{4,}[.)]*$"
TOWN_LINE = r", [A-Z]{2},? \d{5}\b"  # Austin, TX 78701
IN_TOWN_LINE = {
    "city": r"(?:^|, )([^,\d]{2,40}), [A-Z]{2},? \d{5}\b",
    "state": r", ([A-Z]{2}),? \d{5}\b",
    "postcode": r", [A-Z]{2},? (\d{5}(?:-\d{4})?)\b",
}
TO = r"\s?(?:[-–]|to)\s?"
RANGE = rf"[$£€]\d[\d,.]*[kK]?{TO}[$£€]\d"
PRICES = [rf"((?:{money})(?:{TO}(?:{money}))?)" for money in (MONEY_WITH_SYMBOL, MONEY)]
NO_PRICE = r"(?i:was|save|rrp|msrp|uvp|statt|(?:regular|list|original|old) price)"
FOUND_BY_SHAPE = {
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


def templated_parts(texts: list[str]) -> Iterator[Part]:
    """What changes in texts that are otherwise the same: "Read about Acme", "4.6 out of 5 stars, 12 reviews"."""
    distinct = [text for text in dict.fromkeys(texts) if len(text) < 120]
    if len(distinct) < 2 or "date" in shapes_of(distinct[0]):
        return
    form, share = commonest([re.sub(FIGURE, "0", text) for text in texts])
    if share > 0.6 and 0 < form.count("0") < 4 and re.search(r"[^\W\d]{3}|\(", form):
        for skipped in range(form.count("0")):
            pattern = rf"^(?:\D*+(?>{FIGURE})){{{skipped}}}\D*+({FIGURE})" if skipped else f"({FIGURE})"
            if len({match[1] for text in distinct if (match := compiled(pattern).search(text))}) > 1:
                yield Part(pattern)
    elif len(distinct) > 3 and not is_line(distinct[0]) and (between := _between_affixes(distinct)):
        yield Part(between, is_open=True)


def is_line(text: str) -> bool:
    """Whether it is a line of facts, with a bullet or a bar between each two."""
    return len(text) < LONGEST_LINE and any(mark in text for mark in BULLETS)


def title_parts(titles: list[str]) -> Iterator[Part]:
    """A page's title without the site's words: those that all the titles have, or else what follows a last dash."""
    distinct = list(dict.fromkeys(titles))
    if len(distinct) > 1 and (pattern := _between_affixes(distinct)):
        yield remainder(pattern)
    elif len(distinct) == 1 and (site := re.fullmatch(r".{8,}( [-–—|·•»:]:? .{2,40})", titles[0])):
        yield remainder(f"^(.+?)(?:{escaped(site[1])})?$")


def _between_affixes(texts: list[str]) -> str | None:
    words = [text.split() for text in texts]
    # Texts that all begin with "The" do so by chance.
    start = re.sub(r"(?i)(?:^| )(?:the|an?)$", "", " ".join(_shared_start(words)))
    end = " ".join(_shared_start([text[::-1] for text in words])[::-1])
    before = f"(?:{escaped(start)} )?" if start else ""
    after = f"(?: {escaped(end)})?" if end else ""
    return f"^{before}(.+?){after}$" if start or end else None


def _shared_start(titles: list[list[str]]) -> list[str]:
    return [words[0] for words in takewhile(lambda words: len(set(words)) == 1, zip(*titles, strict=False))]


@lru_cache(maxsize=8192)
def _parts_of(text: str, known: tuple[str, ...]) -> tuple[Part, ...]:
    if len(text) > LONGEST_TEXT:
        return ()
    parts = [*labelled_parts(text, known), *introduced_parts(text), *byline_parts(text), *_separated(text)]
    if compiled(r"[\d@]").search(text):
        parts += [*counted_parts(text), *shaped_parts(text)]
    return (*parts, *_unwrapped(text))


def _unwrapped(text: str) -> Iterator[Part]:
    """The text less the brackets, separators, rank or code at its ends."""
    if re.fullmatch(r"(?!-\d)[:：|·•»,–—-]\s*[\w$£€(].*|.*\w\s*[:：|·•»,–—-]|\([^()]+\)", text):
        yield remainder(r"^\((.+)\)$" if text[0] == "(" else r"^[\s:：|·•»,–—-]*(.*?)[\s:：|·•»,–—-]{0,6}$")
    if re.match(r"\d{1,3}\. [^\W\d]", text):  # 1. The Godfather
        yield Part(r"^(\d+)\. ", "rank")
        yield remainder(r"^(?:\d+\. )?(.+)")
    if re.match(LEADING_CODE, text):  # BIO 210. Genetics. 4 Credits.
        yield Part(f"^{LEADING_CODE}", "code", is_whole_value=True)
        yield remainder(rf"^(?:{LEADING_CODE.replace('(', '(?:', 1)})?(.+?)(?:{CLOSING_COUNT}|$)")


def _separated(text: str) -> Iterator[Part]:
    bracketed = re.fullmatch(r"[^()]+ \(([^()]+)\)", text)
    is_dated = bracketed is not None and "date" in shapes_of(bracketed[1])  # two facts: Penguin (May 4, 2010)
    for separator in () if is_dated else SEPARATORS:
        count = compiled(RANGE).sub("", text).count(separator)
        if 0 < count < 5 and len(text) < LONGEST_LINE:
            mark, piece = escaped(separator), partial(Part, is_open=True, is_listed=separator in BULLETS)
            yield piece(rf"^(.+?)(?:{mark}|$)")
            yield piece(rf"^.*{mark}(.+)")
            for skipped in range(1, count if separator != ", " else 0):
                yield piece(rf"^(?:.*?{mark}){{{skipped}}}(.+?){mark}")
            if count > 1 and separator in BULLETS:
                yield piece(rf"^(?:.*{mark})?([^{mark}]+){mark}")  # the last but one
            return
    if bracketed:
        yield Part(r"^(.+?)(?: \([^()]+\))?$", is_whole_value=is_dated, is_open=True)
        yield Part(r"\(([^()]+)\)$", is_whole_value=is_dated)


def counted_parts(text: str) -> Iterator[Part]:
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
            yield Part(rf"(?<![\w.,])({amount})\+?\s?{escaped(stem)}", label, is_whole_value=True)


def shaped_parts(text: str) -> Iterator[Part]:
    if compiled(RATED).search(text) and re.match(r"\d[.,]", text):
        yield Part(RATED, "rating", is_whole_value=True)
        yield Part(RATED_BY, "review count", is_whole_value=True)
    if (score := compiled(SCORE).search(text)) and score[1] != text:
        yield Part(SCORE, "rating", is_whole_value=True)
    if (address := compiled(POSTAL_ADDRESS).search(text)) and address[1] != text:
        yield Part(POSTAL_ADDRESS, is_whole_value=True)
    if compiled(TOWN_LINE).search(text):
        yield from (Part(pattern, label, firmness=0.8) for label, pattern in IN_TOWN_LINE.items())
    if compiled(RANGE).search(text):
        yield Part(f"({MONEY_WITH_SYMBOL})", "min")
        yield Part(rf"(?:(?:{MONEY_WITH_SYMBOL}){TO})?({MONEY_WITH_SYMBOL})", "max")
    if compiled(FILE_SIZE).search(text):
        yield Part(FILE_SIZE, "size", is_whole_value=True)
    date = date_form(text)
    if date and date[1] != text:
        verb = re.match(r"([A-Z][a-z]+ed) by ", text)  # "Published by Tor, May 4, 2010" also says what the date is
        label = verb[1] if verb and is_term(verb[1]) else None
        yield Part(rf"(?<![\d.])({date[0]})", label)
        timed = rf"(?<![\d.])((?:{date[0]})(?:,? (?:at |um |à |a las |в |@ |- )?(?:{TIME}))?)"
        if (match := compiled(timed).search(text)) and match[1] != date[1]:
            yield Part(timed, label)
    for form in (*(date[:1] if date else ()), *([TIME] if ":" in text else ())):
        if compiled(rf"(?:{form}){TO}(?:{form})").search(text):
            yield Part(rf"(?<![\d.])({form})", "start", firmness=0.8)
            yield Part(rf"(?:{form}){TO}({form})", "end")
    # The pattern for every currency runs to thousands of characters: slow to compile, and no use to a config's reader.
    money = compiled(MONEY).search(text)
    price = {"money": PRICES[not compiled(PRICES[0]).match(text, money.start())]} if money else {}
    word = compiled(rf"\b({NO_PRICE})\W*$").search(text, 0, money.start()) if money else None
    if money and word and compiled(MONEY).search(text, money.end()):  # Was $30, now $22
        pattern = price.pop("money")
        yield Part(pattern, word[1].lower(), is_for_plain_text=True)
        now = rf"^(?:\D*{NO_PRICE}\D{{1,6}}[\d.,]+)?+.*?{pattern}"
        yield Part(now, "price", is_whole_value=True, is_for_plain_text=True)
    for shape, pattern in (price | FOUND_BY_SHAPE).items():
        match = compiled(pattern).search(text)
        if match and match[1] != text and shape in shapes_of(match[1]):
            yield Part(pattern)
    for shape, sign in TOLD_BY_SIGN.items():
        if shape in shapes_of(text) and compiled(sign).search(text):
            yield Part(f"^(.*(?:{sign}).*)$", is_whole_value=True)
