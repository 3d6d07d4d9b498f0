"""Reads a goal or a list of column names into the columns to look for."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

from gluecrawl.columns import ColumnType, Wanted
from gluecrawl.mapping.candidates import Ask
from gluecrawl.mapping.vocabulary import Concept, concepts, named_concepts, word_list
from gluecrawl.mapping.words import stems

OPENING = re.compile(
    r"^(?:(?:please|can you|could you|i(?:'d| would)? (?:want|need|like)(?: to)?|get|give|list|collect|scrape|extract|find|show|fetch"
    r"|grab|pull|return|export|download|gather|tell|know|see|me|out|a (?:list|table|csv|spreadsheet) of)\b[\s,]*)+"
)
DETERMINERS = re.compile(r"^(?:(?:the|their|its|his|her|an?|all|of|each|every|any|also|plus|both|just|only|and)\s+)+")
EACH = r"(?:each|every|all(?: of)?(?: the)?)"
ON_THE_SITE = re.compile(
    r"\s+(?:on|from|in|across) (?:this|the|every|each|all(?: the)?) (?:\w+ )?(?:pages?|site|website|list|listing|table)\b"
)
# Each gives `subject` and `fields`.
SENTENCES = (
    rf"(?:for|from|of) {EACH} (?P<subject>[^,:]+?)(?:[,:]| get| give me| list| extract) (?P<fields>.+)",
    r"(?:each|every|the) (?P<subject>[^,]+?)(?:'s|s') (?P<fields>.+)",
    r"(?P<subject>[^:(]+?)(?:,? (?:along |together )?with|,? including|:| -| \() ?(?P<fields>.+?)\)?",
    rf"(?P<fields>.+) (?:of|for|from|on|in) {EACH} (?P<subject>.+)",
    r"(?P<fields>.+) per (?P<subject>\w+)",
    r"(?P<fields>.+(?:,| and ).+) (?:of|for) the (?P<subject>[^,]+s)",
    r"(?P<subject>(?:all|every|each) [^,]+?) and (?P<fields>(?:their|its) .+)",
    r"(?P<subject>[^,]+?) and (?P<fields>(?:their|its) .+)",
)
AMOUNT = r"[$£€]?\d[\d.,]*\w*%?(?: (?:stars?|euros?|dollars?|pounds?|points?|days?|years?))?"
CANNOT_DO = {
    "filter rows": re.compile(
        rf"\b(?:(?:that|which) (?:are|is|cost|costs|have|has) |costing |priced |rated |with (?:an? )?\w+ (?:of )?)?"
        rf"(?:(?:under|over|below|above|(?:less|more|cheaper|fewer|greater|newer|older) than|at (?:least|most)|up to|since|before|after) {AMOUNT}"
        rf"|between {AMOUNT} and {AMOUNT})|[<>]=? ?{AMOUNT}"
        r"|\b(?:but )?only (?:those|the ones|if|when|where|in|from|with)\b[^,.;]*|\b(?:that|which) (?:are|were|have|mention|contain)\b[^,.;]*?(?= with |[,.;]|$)"
        r"|\b(?:excluding|except|containing|mentioning|where the \w+ is)\b[^,.;]*?(?= with |[,.;]|$)|\b(?:top|first|last|latest) \d+\b"
        r"|\b(?:from|in|posted in|posted) (?:the )?(?:last|past|this) (?:\d+ )?(?:day|week|month|year)s?\b|\b(?:in.stock|remote) only\b"
    ),
    "sort rows": re.compile(
        r"\b(?:and )?(?:sort(?:ed)?|order(?:ed)?|rank(?:ed)?|group(?:ed)?) (?:them )?by [^,.;]+|\b(?:cheapest|newest|oldest|most expensive|highest.rated|best.rated)(?: first)?\b"
    ),
    "add up or count": re.compile(
        r"\b(?:sum|total|mean|median) of(?: all)?(?: the)?\b|\b(?:add up|sum up|count the|how many(?= \w+ (?:are there|there are)))\b|\baverage(?! (?:rating|score|review))(?: of)?\b|\btotal(?= (?:price|cost|value) of all)"
    ),
    "rewrite values": re.compile(r"\b(?:and )?(?:translated?|converted?|summari[sz]ed?)\b[^,.;]*"),
}
QUESTIONS = {
    r"who(?:'s| is| are)? (?:hiring|employ\w+)": "company",
    r"who (?:makes?|made|manufactures)\b.*": "brand",
    r"who (?:sells?|is selling)\b.*": "seller",
    r"who directed\b.*": "director",
    r"who published\b.*": "publisher",
    r"who\b.*": "author",
    r"(?:what|how much) .*\bpays?|how well .*paid": "salary",
    r"(?:what|how much) .*\bcosts?|how much(?: (?:it|they|each) \w+)?|how expensive\b.*": "price",
    r"what .*\b(?:called|named)": "name",
    r"what .*\babout|what (?:it|they) says?": "description",
    r"what .*\blooks? like": "image",
    r"where\b.*": "location",
    r"when\b.*|how long ago\b.*|how old\b.*": "date",
    r"how long\b.*": "duration",
    r"how (?:big|large)\b.*": "size",
    r"how .*\b(?:rated|good)\b.*": "rating",
    r"(?:whether|if) .*\b(?:stock|available)\b.*": "availability",
}
UNSPECIFIC = frozenset(
    stems(
        "everything all data info information detail row record item thing stuff table field column content entry result it"
    )
)
SMALL_WORDS = frozenset(stems("the a an of to for its their each full is it was and in on at per s current main"))
COUNTING = frozenset(stems("number count num total no nb how many amount"))


@dataclass
class Goal:
    text: str = ""  # as it was typed
    asks: list[Ask] = field(default_factory=list)
    subject: tuple[str, ...] = ()  # stems: what each row is
    notes: list[str] = field(default_factory=list)
    keep_adverts: bool = False
    says_many: bool = False  # "each product", "the jobs"
    open_ended: bool = False  # no columns were listed, so the mapper picks them


def read_goal(wanted: Wanted) -> Goal:
    text = " ".join((wanted.goal or "").lower().replace("’", "'").split()).strip(" .?!")
    goal = Goal(
        wanted.goal or "",
        keep_adverts=bool(
            re.search(r"(?<!no )(?<!not )(?<!without )(?<!excluding )\b(?:sponsored|promoted|ads|adverts)\b", text)
        ),
    )
    for what, pattern in CANNOT_DO.items():
        for match in pattern.finditer(text):
            goal.notes.append(
                f'Gluecrawl does not {what}, so "{match[0].strip()}" was not applied: every row is given as the site shows it.'
            )
        text = " ".join(pattern.sub(" ", text).split()).replace(" ,", ",").strip(" ,")
    subject, phrases = _split(ON_THE_SITE.sub("", OPENING.sub("", text)))
    goal.subject = tuple(word for word in stems(subject) if word not in SMALL_WORDS and word not in ("all", "every"))
    goal.says_many = bool(re.search(r"\b(?:each|every|all)\b", text)) or (
        subject.endswith("s") and not subject.endswith("ss")
    )
    if wanted.columns:
        said = phrases if len(phrases) == len(wanted.columns) else [""] * len(wanted.columns)
        goal.asks = [
            make_ask(column.name, goal.subject, phrase, column.type)
            for column, phrase in zip(wanted.columns, said, strict=True)
        ]
    else:
        named = {_column_name(phrase): phrase for phrase in phrases}
        goal.asks = [make_ask(name, goal.subject, phrase) for name, phrase in named.items() if name]
    goal.open_ended = not goal.asks
    names = {ask.name for ask in goal.asks}
    goal.asks += [make_ask(name, goal.subject) for name in wanted.examples if name not in names]
    goal.asks = [replace(ask, example=wanted.examples.get(ask.name)) for ask in goal.asks]
    return goal


def _split(text: str) -> tuple[str, list[str]]:
    """What the rows are, and the phrase for each column."""
    for sentence in SENTENCES:
        match = re.fullmatch(sentence, text)
        if match and not (sentence is SENTENCES[-1] and named_concepts(stems(match["subject"]))):
            phrases = _phrases(OPENING.sub("", match["fields"]))
            if " and " in match[0] and sentence in SENTENCES[-2:]:  # "the books and their prices" wants both
                phrases.insert(0, "name")
            return match["subject"].split(",")[0], phrases
    phrases = _phrases(text)
    if len(phrases) == 1 and not _is_column(phrases[0]):
        return text, []
    return "", phrases


def _is_column(phrase: str) -> bool:
    """Of a goal that is one phrase: "the prices" is a column, and "the jobs" is the rows."""
    found = named_concepts(stems(_column_name(phrase)))
    return bool(found) and found[-1][1].key in COLUMNS_ALONE and stems(_column_name(phrase))[-1] in found[-1][0]


COLUMNS_ALONE = frozenset(
    {"title", "url", "price", "image", "email", "phone", "address", "salary", "date", "rating", "isbn", "description"}
)


def _phrases(text: str) -> list[str]:
    text = re.sub(r"\b(date|day) (?:and|&) time\b", "date time", text)
    parts = (DETERMINERS.sub("", part.strip()) for part in re.split(r"[,;]|\s(?:and|&|plus|as well as)\s", text))
    return [
        part for part in parts if stems(part) and not UNSPECIFIC.issuperset(stems(part)) and not part.endswith(" too")
    ]


def _column_name(phrase: str) -> str:
    for question, name in QUESTIONS.items():
        if re.fullmatch(question, phrase):
            return name
    phrase = re.sub(r"\s*\(.*?\)|\s+if (?:any|there is one|available|shown)|^full ", "", phrase)
    if link := re.fullmatch(r"(link|url)s? (?:to|of|for) (?:view |read |see )?(?:the |its |their |each )?(.+)", phrase):
        phrase = f"{link[2]} {link[1]}"
    phrase = re.sub(r"^how many (\w+).*", r"\1", phrase)
    return "_".join(re.findall(r"[^\s_/'\".:-]+", phrase))


@lru_cache(maxsize=256)
def make_ask(name: str, subject: tuple[str, ...] = (), phrase: str = "", type: ColumnType | None = None) -> Ask:
    """`phrase` is how the goal puts it, which can explain a name that the vocabulary lacks."""
    words, said = stems(name), stems(_column_name(phrase))
    concept, used = _concept(words)
    if concept is None and (set(said) & set(words) or len(said) == 1) and not set(words) <= set(subject):
        concept, used = _concept(said)[0], words
    if type == "url" and (concept is None or concept.role not in ("link", "image")):
        concept, used = concepts()["url"], ()
    telling = tuple(word for word in words if word not in SMALL_WORDS and word not in COUNTING) or words
    idle = {*used, *subject, *word_list("general"), *word_list("harmless"), *UNSPECIFIC}
    nouns = [word for word in words if word not in ("name", "title")]
    return Ask(
        name,
        phrase or " ".join(name.replace("_", " ").split()),
        concept,
        telling,
        qualifiers=tuple(word for word in telling if concept and word not in idle),
        names_record=bool(nouns and subject)
        and nouns[-1] == subject[-1]
        and (concept is None or concept.role == "text"),
        type=type,
        subject=subject,
        cues=tuple(word for word in stems(phrase or name) if word not in SMALL_WORDS and word not in ("link", "url")),
    )


def _concept(words: tuple[str, ...]) -> tuple[Concept | None, tuple[str, ...]]:
    """The concept of a name's head noun, and the words that name it."""
    found = named_concepts(words)
    if words[-1:] == ("poster",) and len(words) > 1 and words[0] not in ("movie", "film"):  # "last poster"
        return concepts()["author"], ("poster",)
    if not found:
        return None, ()
    if words[0] in COUNTING and len(words) > 1 and found[0][1].key in ("id", "price"):  # "number of replies"
        found = found[1:]
    elif (
        len(found) > 1
        and found[-1][0] in (("name",), ("text",))
        and found[-2][1].role == "text"
        and "count" not in found[-2][1].fits
    ):  # "company name"
        found = found[:-1]
    elif "of" in words and words.index("of") > words.index(found[0][0][0]):  # "date of sale"
        found = found[:1]
    return (found[-1][1], found[-1][0]) if found else (None, ())
