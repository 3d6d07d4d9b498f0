"""Tells which pieces of a goal name the rows, and which the columns.

A piece is a column unless something shows otherwise. A column too many is not found, and the run asks about it. A
column too few would go unseen.
"""

import re
from collections.abc import Iterator
from itertools import takewhile, zip_longest

from gluecrawl.mapper.goal.phrases import column_name, is_column, is_question
from gluecrawl.mapper.goal.pieces import Piece, pieces_of
from gluecrawl.mapper.goal.talk import EACH, ET_CETERA, REMARK, without_afterthought, without_talk
from gluecrawl.mapper.language.meanings import named_concepts
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import stems

DETERMINERS = re.compile(r"^(?:(?:the|their|its|his|her|an?|all|of|each|every|any|also|both|just|only)\s+)+")
# A piece that names the rows itself, with or without a column.
NAMING_ROWS = (
    re.compile(
        rf"(?:(?:for|from|of|on|in) {EACH}|per)(?: (?P<rows>.+?))??"
        r"(?: (?P<column>(?:the|its|i|i'd|we|please|also|get|give|grab|extract|collect|return|pull|list|show"
        r"|tell) .+))?"
    ),
    re.compile(r"(?:each|every|the) (?P<rows>.+?)(?:'s|(?<=s)') (?P<column>.+)"),
    re.compile(rf"(?P<column>.+?)(?<!link)(?<!url) (?:of|for|from|on|in|about) {EACH}(?: (?P<rows>.+))?"),
    re.compile(rf"(?P<column>.+?) (?:of|for|from|on|in) {EACH}(?: (?P<rows>.+))?"),
)
# These are as often part of a column's name: "price per night", "names of the authors".
MAYBE_NAMING_ROWS = re.compile(
    r"(?P<column>.+?)(?<!number)(?<!list)(?<!count)(?<!\bno) (?:(?:of|for|from) (?:the |these |those )?|(?P<per>per ))"
    r"(?P<rows>.+)"
)
NEGATION = re.compile(r"n't|\bnot?\b")
WISH = re.compile(
    rf"(?!.*(?:{NEGATION.pattern})).*?(?:\bthe|\bits|\btheir|'s) (.+)"
)  # in a remark: "I search the name"
SENTENCE = re.compile(
    r"(?P<before>.+?) (?:is|are|appears?|sits|(?:must|should|would|may|can|will) \w+)\b ?(?P<after>.*)"
)
DESCRIBES = re.compile(
    r"(?:in|on|at|under|below|above|next|right|just|only|usually|what|nice|good|\w+(?:ed|en|wn|ing))\b|$"
)
AFTER_A_NOUN = re.compile(
    r" (?:of|for|in|on|from|at|by|to|as|about|near|under|over|without|not|that|which|who|if|are|is|listed"
    r"|\w+ed (?=by|in|on|at))\b"
)
LONGEST_NAME = 3  # words
UNITS = frozenset(stems("night hour day week month year unit person share serving game kg litre metre annum"))


def rows_and_columns(text: str) -> tuple[str, list[str], list[str]]:
    """What each row is, a phrase for each column, and the remarks that are neither."""
    pieces, remarks = _without_remarks(_with_brackets_opened(pieces_of(text)))
    head = _head(pieces)
    rows = ""
    phrases: list[str] = []
    for piece in pieces[len(head) :]:
        named, phrase = _named_by(piece.text, rows)
        rows = rows or named
        phrase = DETERMINERS.sub("", without_afterthought(phrase))
        if phrase and not ET_CETERA.fullmatch(piece.text) and not (named and _is_vague(phrase)):
            phrases += _column_of(phrase, phrases)
    if head:
        named, rest = _named_by(head[0].text, "")
        first = " and ".join(piece.text for piece in head if piece is head[0] or piece.text.isalpha())
        rows = first if rest else named or rows
    wants_names = bool(head) and _wants_names(rows, pieces[len(head) :])
    if not rows:
        rows, phrases = _named_in_passing(phrases)
    if len(phrases) == 1 or (phrases and phrases[0].startswith(("name ", "title "))):
        phrases[:1] = run_together(phrases[0])
    if len(phrases) == 1 and (_is_vague(phrases[0]) or not (rows or is_column(phrases[0]))):
        return rows or phrases[0], [], remarks
    return rows, ["name"] * wants_names + phrases, remarks


def _with_brackets_opened(pieces: list[Piece]) -> list[Piece]:
    """In "events (name, date)" they hold the columns. In "price (net, in euros)" they explain one."""
    for place, piece in enumerate(pieces[:2]):
        match = re.fullmatch(r"([^()]+) \(([^()]+(?:,| and )[^()]+)\)[^()]*", piece.text)
        if match and not is_column(match[1]) and (len(pieces) == 1 or (not place and _is_plural(match[1]))):
            first, *others = pieces_of(match[2]) or [piece]
            return [piece._replace(text=match[1]), first._replace(joint="colon"), *others, *pieces[1:]]
    return pieces


def _without_remarks(pieces: list[Piece]) -> tuple[list[Piece], list[str]]:
    """A remark goes on through its sentence, but not through a piece that might be a column."""
    kept, remarks = [], list[str]()
    goes_on = False
    for piece, following in zip_longest(pieces, pieces[1:]):
        starts_list = following is not None and _is_list_item(following) and not NEGATION.search(piece.text)
        is_prose = len(piece.text.split()) > LONGEST_NAME and not _ends_in_a_value(piece.text)
        goes_on = goes_on and is_prose and piece.joint != "stop" and not piece.is_asked_for
        if goes_on:
            remarks[-1] += f", {piece.text}"
        elif not _is_remark(piece.text):
            kept.append(piece)
        elif (wish := WISH.fullmatch(piece.text)) and (starts_list or is_column(wish[1])):
            kept.append(piece._replace(text=wish[1]))
        elif starts_list and _ends_in_a_value(piece.text.split()[-1]):
            kept.append(piece)
        else:
            remarks.append(piece.text)
            goes_on = True
    return kept, remarks


def _is_list_item(piece: Piece) -> bool:
    return piece.joint == "list" and not (piece.is_asked_for or _is_remark(piece.text))


def _is_remark(text: str) -> bool:
    return bool(REMARK.fullmatch(text)) and not (
        re.match("wh|how ", text) or is_question(text) or _named_by(text, "")[0]
    )


def _ends_in_a_value(text: str) -> bool:
    return bool(named_concepts(stems(_main_noun(text))[-1:]))


def _head(pieces: list[Piece]) -> list[Piece]:
    """The first pieces, if they name the rows and the columns come after: "the jobs" in "the jobs with pay"."""
    colon = next((place for place, piece in enumerate(pieces[:-1]) if piece.joint == "colon"), 0)
    if colon == 1 or (colon and not any(_looks_like_a_column(_named_by(p.text, "")[1]) for p in pieces[:colon])):
        return pieces[:colon]
    if len(pieces) > 2 and pieces[1].is_asked_for and pieces[1].joint == "stop" and re.match("wh|how ", pieces[0].text):
        return pieces[:1]  # "Who is hiring? I need the company and the role."
    head = [*pieces[:1], *takewhile(lambda piece: not _opens_columns(piece), pieces[1:])]
    texts = [piece.text for piece in head]
    if len(head) == len(pieces) or any(_named_by(text, "")[0] or _looks_like_a_column(text) for text in texts):
        return []
    is_determined = any(re.match(r"(?:the|each|every|all|this|these) ", text) for text in texts)
    is_plain = len(head) == 1 and (pieces[1].joint != "list" or _is_plural(texts[0]) or is_determined)
    return head if is_plain or (len(head) <= 3 and is_determined and len(pieces) > len(head) + 1) else []


def _looks_like_a_column(text: str) -> bool:
    noun = stems(_main_noun(text))[-1:]
    if is_question(text) or (not word_list("one_a_row").isdisjoint(noun)):
        return True
    is_one_of_many = re.match(r"(?:each|every|all|this|what|which|how) ", text)
    return not (is_one_of_many or _is_plural(text) or _is_record(text)) and _ends_in_a_value(text)


def _opens_columns(piece: Piece) -> bool:
    return (
        piece.joint != "list" or piece.is_asked_for or bool(re.match(r"(?:their|its|for each|for every)\b", piece.text))
    )


def _wants_names(rows: str, pieces: list[Piece]) -> bool:
    """In "the books and their prices", the books are asked for too."""
    if not pieces[0].text.startswith(("their ", "its ")):
        return False
    words = [stems(piece.text) for piece in pieces]
    if any(concept.role == "title" for own in words for _, concept in named_concepts(own)):
        return False
    kinds = word_list("records")
    has_names = not kinds.isdisjoint(stems(rows)[-1:]) and all(kinds.isdisjoint(own[-1:]) for own in words)
    return pieces[0].joint == "list" or (pieces[0].joint == "with" and has_names)


def _named_by(text: str, known: str) -> tuple[str, str]:
    """The rows and the column that a piece names. Either may be empty."""
    for form in NAMING_ROWS:
        if (match := form.fullmatch(text)) and not (text.startswith("per ") and text.split()[-1] in UNITS):
            rows, column = match["rows"] or "", without_talk(match["column"] or "")
            is_other = known and column and rows and set(stems(known)).isdisjoint(stems(rows)) and not _is_vague(rows)
            if is_question(text) and not is_question(column):
                break
            if form is NAMING_ROWS[1] and (is_other or (text.startswith("the ") and not _is_record(rows))):
                break
            if is_other:
                return "", f"{rows} {DETERMINERS.sub('', column)}"
            return ("" if rows in ("one", "of them") else rows), column
    return "", text


def _column_of(phrase: str, earlier: list[str]) -> Iterator[str]:
    """Of a whole sentence: "the SKU is under the price" and "another field is the SKU" both ask for the SKU."""
    said = None if re.match(r"(?:wh|how|if)", phrase) else SENTENCE.fullmatch(re.sub(r" \(.*?\)", "", phrase))
    if not said or re.search(r"\b(?:it|they|that|which|there)$", said["before"]):
        yield phrase
    elif any(set(stems(said["before"])) <= set(stems(other)) for other in earlier):
        return
    elif not (DESCRIBES.match(said["after"]) or _ends_in_a_value(said["before"])):
        yield DETERMINERS.sub("", said["after"])
    else:
        yield said["before"]


def _named_in_passing(phrases: list[str]) -> tuple[str, list[str]]:
    """The rows in "name and price of laptops" or "name of the product and price", and the columns without them."""
    for place in reversed(range(len(phrases))):
        match = MAYBE_NAMING_ROWS.fullmatch(phrases[place])
        if not match or is_question(phrases[place]):
            continue
        rows = match["rows"]
        if match["per"]:
            names_rows = place == len(phrases) - 1 and UNITS.isdisjoint(stems(rows)) and _is_record(rows)
        else:
            is_plainly_rows = _is_plural(rows) and not _ends_in_a_value(rows) and _ends_in_a_value(match["column"])
            is_plainly_rows &= place in (0, len(phrases) - 1)
            names_rows = is_plainly_rows or (_is_record(rows) and (_is_plural(rows) or is_column(match["column"])))
        if names_rows:
            return rows, [*phrases[:place], match["column"], *phrases[place + 1 :]]
    return "", phrases


def run_together(phrase: str) -> list[str]:
    """Columns with only spaces between them: "job title company salary"."""
    words, stemmed = phrase.split(), stems(phrase)
    found = named_concepts(stemmed)
    is_pair = len(words) == 2 and all(map(is_column, words)) and words[1] not in ("url", "link", "date")
    is_bare = len(words) == len(stemmed) and word_list("small").isdisjoint(stemmed) and not is_question(phrase)
    if not (is_bare and len(found) > 1 and (is_pair or len(words) > 2)):
        return [phrase]
    parts: list[str] = []
    start = 0
    for named, _ in found:
        at = next(at for at in range(start, len(words)) if stemmed[at : at + len(named)] == named)
        first = max(at - 1, start) if word_list("general").issuperset(named) else at  # "product name" is one column
        parts += [*words[start:first], " ".join(words[first : at + len(named)])]
        start = at + len(named)
    return [*parts, *words[start:]]


def _main_noun(text: str) -> str:
    """With the words before it: "used cars" in "the used cars for sale"."""
    return AFTER_A_NOUN.split(DETERMINERS.sub("", text))[0]


def _is_plural(text: str) -> bool:
    return bool(re.search(r"(?:[^su']s|people|men|staff|children)$", _main_noun(text)))


def _is_record(text: str) -> bool:
    return not (word_list("records") | word_list("boxes")).isdisjoint(stems(text)[-1:])


def _is_vague(text: str) -> bool:
    return (word_list("unspecific") | {"one", "of", "them"}).issuperset(stems(column_name(text)))
