"""Takes a goal's sentence apart: what the rows are, a phrase for each column, and what a config cannot do."""

import re
from typing import NamedTuple

from gluecrawl.columns import MAX_NAME_LENGTH
from gluecrawl.mapper.language.meanings import named_concepts, other_senses
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import stems

OPENING = re.compile(
    r"^(?:(?:please|can you|could you|i(?:'d| would)? (?:want|need|like)(?: to)?|get|give|list|collect|scrape|extract"
    r"|find|show|fetch|grab|pull|return|export|download|gather|tell|know|see|me|out|what (?:is|are)(?= the)"
    r"|an? (?:list|table|csv|spreadsheet) of|of(?= all| the| every))\b[\s,]*)+"
)
DETERMINERS = re.compile(r"^(?:(?:the|their|its|his|her|an?|all|of|each|every|any|also|plus|both|just|only|and)\s+)+")
ON_THE_SITE = re.compile(
    r"\s+(?:listed |shown )?(?:on|from|in|across) (?:this|the|its|their|every|each|all(?: the)?) (?:\w+ |\w+'s )?"
    r"(?:own )?(?:pages?|site|website|list|listing|table|shop|store|catalog(?:ue)?)\b"
)
EACH = r"(?:each|every|all(?: of)?(?: the)?)"
# Each gives `subject` and `fields`. The first that fits is taken.
SENTENCES = (
    rf"(?:for|from|of) {EACH} (?P<subject>[^,:]+?)"
    r"(?:[,:]| get| give me| list| extract| i (?:want|need|would like)) (?P<fields>.+)",
    r"(?:each|every|the) (?P<subject>[^,]+?)(?:'s|s') (?P<fields>.+)",
    rf"(?P<fields>[^:]+,[^:]+) (?:of|for|from) {EACH} (?P<subject>[^,]+)",
    r"(?P<subject>[^:(]+?)(?:,? (?:along |together )?(?:with|including|mit|avec|con) |: | - )(?P<fields>.+)",
    r"(?P<subject>[^:,(]+) \((?P<fields>.+,.+)\)",
    rf"(?P<fields>.+) (?:of|for|from|on|in) {EACH} (?P<subject>[^,]+?)(?:,? and (?P<more>.+))?",
    r"(?P<fields>.+) per (?P<subject>\w+s?)(?<!month|night)(?<!year|hour|week|unit)",
    r"(?P<fields>.+(?:,| and ).+) (?:of|for) (?:the )?(?<!number of )(?P<subject>[^,]+s\b[^,]*)",
    r"(?P<fields>\w+)(?<!list)(?<!number) of (?:the )?(?P<subject>[^,]+s\b[^,]*)",
)
AND_THEIR = re.compile(r"(?P<subject>[^,]+?),? and (?P<fields>(?:their|its) .+)")  # wants the names too
WITH_THEIR = re.compile(r",? (?:along |together )?with (?:their|its) ")
AMOUNT = r"[$£€]?\d[\d.,]*\w*%?(?: (?:stars?|euros?|dollars?|pounds?|points?|days?|years?))?"
CLAUSE = r"(?:(?![.,;]\s| with )[^:])*"
COMPARISON = (
    r"under|over|below|above|(?:less|more|cheaper|fewer|greater|higher|lower|newer|older) than|at (?:least|most)"
)
CANNOT_DO = {
    "sort rows": (
        rf"(?:and )?(?:sort(?:ed)?|order(?:ed)?|rank(?:ed)?|group(?:ed)?) (?:them )?by {CLAUSE}",
        r"(?:cheapest|newest|oldest|most expensive|(?:highest|best|top).rated)(?: first)?",
    ),
    "filter rows": (
        rf"(?:but )?only (?:those|the ones|ones|if|when|where|in|from|with|for)\b{CLAUSE}",
        rf"(?:that|which) (?:are|is|were|have|has|costs?|mentions?|contains?|pays?)\b{CLAUSE}",
        (
            r"(?:excluding|except|containing|mentioning|filtered|whose|where (?:the )?(?!it |they )\w+ (?:is|>|<"
            rf"|=)){CLAUSE}"
        ),
        (
            rf"(?:costing |priced |rated |paying |published |with (?:an? )?\w+ (?:of )?)?(?:{COMPARISON}|up to|since"
            rf"|before|after) {AMOUNT}"
        ),
        rf"between {AMOUNT} and {AMOUNT}|[<>]=? ?{AMOUNT}|rated {AMOUNT}(?: or \w+)?|(?:\d|four|five).star(?! rating)",
        r"(?:top|first|last|latest) (?:\d+|ten|five)",
        r"(?:posted |published )?(?:from|in) (?:the )?(?:last|past|this) (?:\d+ )?(?:day|week|month|year)s?",
        r"(?:in.stock|remote|on sale) only",
    ),
    "add up or count": (
        r"(?:sum|total|mean|median) of(?: all)?(?: the)?|add up|sum up|count the",
        r"how many \w+ (?:are there|there are)(?: in total)?",
        r"average(?! (?:rating|score|review))(?: of)?|total(?= (?:price|cost|value)s? of (?:all|the))",
    ),
    "rewrite values": (rf"(?:and )?(?:translated?|converted?|summari[sz]ed?)\b{CLAUSE}",),
}
SHARED_NOUN = re.compile(
    r"(?:^|(?<=, )|(?<=and |its |the )|(?<=their ))(\w+) and (\w+) (count|date|time|link|pdf|score|team)s\b"
)
NARROWED_SUBJECT = re.compile(r"\b(?:in.stock|on sale|only\b.*|(?<=s )(?:in|by|near|about|without|written|located) .+)")
# Words that say which of a page's lists is meant, or is not. They name no column, and filter nothing.
PART_OF_A_PAGE = (
    r"(?:section|list|listing|table|grid|carousel|slider|column|sidebar|box|block|panel|tab|feed|widget|heading|menu"
    r"|footer|results|thread|topic|strip|module)s?"
)
PLACE = re.compile(
    r"(?:^| )(?:(?:listed|shown) )?(?:(?:in|from|under|inside|below) (?:the |this |both )?(?:[\"“][^\"”]+[\"”]"
    rf"(?: {PART_OF_A_PAGE})?)|(?:in|from|under|inside) (?:the|this|both) (?:(?!with )[^ ,:]+ ){{0,5}}?{PART_OF_A_PAGE}"
    r"(?: of [^,:]+(?=,))?(?=$|[,:.]| with | \(| and )|under (?![^,:]*\d)(?:(?! with )[^,:])+(?=[,:]| with ))"
)
SHUNNED = re.compile(
    r" ?\((?:but )?(?:not|no|ignor\w+|skip\w*|exclud\w+|without|leav\w+ out) ([^)]*)\)"
    r"|(?:,| but) (?:not|ignor\w+|leav\w+ out) the ((?:(?! with )[^,:.])+)"
)
QUESTIONS = {
    r"who(?:'s| is| are)? (?:hiring|employ\w+).*": "company",
    r"who (?:makes?|made|manufactures)\b.*": "brand",
    r"who (?:sells?|is selling)\b.*": "seller",
    r"who directed\b.*": "director",
    r"who published\b.*": "publisher",
    r"who .*\blast\b.*": "last_poster",
    r"who\b.*": "author",
    r"(?:what|how much) .*\bpays?|how well .*paid": "salary",
    r"(?:what|how much) .*\bcosts?|how much(?: (?:it|they|each) \w+)?|how expensive\b.*": "price",
    r"what .*\b(?:called|named)|what(?:'s| is) (?:on|for sale|on offer|happening)|what .*\b(?:sells?|offers?)": "name",
    r"what .*\babout|what (?:it|they) (?:says?|said|wrote)": "description",
    r"what .*\blooks? like": "image",
    r"where\b.*": "location",
    r"when\b.*|how long ago\b.*|how old\b.*": "date",
    r"how long\b.*": "duration",
    r"how (?:big|large)\b.*": "size",
    r"how .*\b(?:rated|good)\b.*": "rating",
    r"(?:whether|if|is it|are they) .*\b(?:stock|available)\b.*": "availability",
}
# As a whole goal, "the prices" is a column, and "the jobs" is the rows.
COLUMNS_ALONE = frozenset(
    {"title", "url", "price", "image", "email", "phone", "address", "salary", "date", "rating", "isbn", "description"}
)


class Wording(NamedTuple):
    subject: str
    phrases: list[str]
    left_undone: list[tuple[str, str]]  # what a config cannot do, and the words that asked for it
    place: str  # where on the page the rows are: 'under "Top picks"'
    shunned: str  # and where they are not


def take_apart(goal: str) -> Wording:
    text = " ".join(goal.lower().replace("’", "'").split()).strip(" .?!")
    text = re.sub(r"[\s,.]+(?:please|thanks|thank you)$", "", text)
    text = re.sub(r"\b(of|for) every(?:one|body)\b", r"\1 each person", text)
    shunned = " ".join(match[1] or match[2] for match in SHUNNED.finditer(text))
    text = re.sub(r"(?<=[a-z)])\.? (?:columns|fields)(?: are)?:| (?:and )?i (?:want|need):", ":", SHUNNED.sub("", text))
    places = [match[0].strip(" ,") for match in PLACE.finditer(text)]
    text = re.sub(r"^only (?=the )", "", OPENING.sub("", PLACE.sub("", text).strip(" ,:")))
    undone = []
    for what, forms in CANNOT_DO.items():
        pattern = re.compile(rf"(?<!\w)(?:{'|'.join(forms)})(?!\w)")
        undone += [(what, match[0].strip()) for match in pattern.finditer(text)]
        text = " ".join(pattern.sub(" ", text).split()).replace(" ,", ",").replace(" :", ":").strip(" ,")
    subject, phrases = _split(ON_THE_SITE.sub("", OPENING.sub("", text)))
    subject = subject.split(",")[0]
    if narrowed := NARROWED_SUBJECT.search(subject):
        undone.append(("filter rows", narrowed[0]))
        subject = subject if narrowed[0].startswith("only") else subject.replace(narrowed[0], "").strip()
    return Wording(subject, phrases, undone, " ".join(places), shunned)


def _split(text: str) -> tuple[str, list[str]]:
    if (
        (match := AND_THEIR.fullmatch(text))
        and not _is_column(match["subject"])
        and not re.search(r" with | of (?:each|every)|'s ", match["subject"])
    ):
        return match["subject"], ["name", *_phrases(match["fields"])]
    for sentence in SENTENCES:
        if match := re.fullmatch(sentence, text):
            fields = ", ".join(filter(None, (match["fields"], match.groupdict().get("more"))))
            phrases = _phrases(OPENING.sub("", fields))
            wants_names = WITH_THEIR.match(text, match.end("subject")) and _lacks_names(match["subject"], phrases)
            return match["subject"], ["name"] * bool(wants_names) + phrases
    phrases = _phrases(text)
    return (text, []) if len(phrases) == 1 and not _is_column(phrases[0]) else ("", phrases)


def _lacks_names(subject: str, phrases: list[str]) -> bool:
    """Whether the records are things with names, and no phrase asks for those: "each dish with its price"."""
    words = [stems(phrase) for phrase in phrases]
    is_named = any(concept.role == "title" for own in words for _, concept in named_concepts(own))
    kinds = word_list("records")
    return not is_named and not kinds.isdisjoint(stems(subject)[-1:]) and not any(own[-1] in kinds for own in words)


def _is_column(phrase: str) -> bool:
    words = stems(column_name(phrase))
    found = named_concepts(words)
    is_question = any(re.fullmatch(question, phrase) for question in QUESTIONS)
    return is_question or (bool(found) and found[-1][1].key in COLUMNS_ALONE and words[-1] in found[-1][0])


def _phrases(text: str) -> list[str]:
    text = re.sub(r"\b(?:date|day) (?:and|&) time\b", "date time", text)
    text = SHARED_NOUN.sub(_with_own_nouns, text)
    parts = (
        DETERMINERS.sub("", part.strip())
        for part in re.split(r"[,;](?![^(]*\))|\s(?:and|&|plus|as well as|und|et|y)\s", text)
    )
    return [part for part in parts if not word_list("unspecific").issuperset(stems(part)) and not part.endswith(" too")]


def _with_own_nouns(match: re.Match[str]) -> str:
    """In "thread and post counts" both are counts. In "title and view counts" only one is."""
    first, second, noun = match.groups()
    named = [concept for _, concept in named_concepts(stems(first))]
    if noun == "count":
        is_shared = any("count" in concept.fits for concept in (*named, *other_senses(stems(first))))
    else:
        is_shared = all(concept.key in ("start_date", "end_date") for concept in named)
    return f"{first} {noun} and {second} {noun}" if is_shared else match[0]


def column_name(phrase: str) -> str:
    for question, name in QUESTIONS.items():
        if re.fullmatch(question, phrase):
            return name
    phrase = re.sub(r"\s*\(.*?\)|\s+(?:if|where) (?:any|there is one|available|shown|given)|^full ", "", phrase)
    if link := re.fullmatch(r"(link|url)s? (?:to|of|for) (?:view |read |see )?(?:the |its |their |each )?(.+)", phrase):
        phrase = link[1] if link[2] in ("it", "them", "one", "each", "page") else f"{link[2]} {link[1]}"
    phrase = re.sub(r"^how many (.+?)(?: (?:it|they|there|each|were|are|have|has|did|do)\b.*)?$", r"\1", phrase)
    return "_".join(re.findall(r"[^\s_/'\".:?-]+", re.sub(r"^\w+'s (?=\w+ )|'s\b", "", phrase)))[:MAX_NAME_LENGTH]
