"""The column that one phrase of a goal asks for."""

import re

from gluecrawl.columns import MAX_NAME_LENGTH
from gluecrawl.mapper.language.meanings import named_concepts
from gluecrawl.mapper.language.words import stems

QUESTIONS = {
    r"who(?:'s| is| are)? (?:hiring|employ\w+).*": "company",
    r"who (?:makes?|made|manufactures)\b.*": "brand",
    r"who (?:sells?|is selling)\b.*": "seller",
    r"who directed\b.*": "director",
    r"who published\b.*": "publisher",
    r"who .*\blast\b.*": "last_poster",
    r"who\b.*": "author",
    r"(?:what|how much) .*\bpays?|how well .*paid": "salary",
    r"(?:what|how much) .*\bcosts?|how much(?: (?:it|they|each) \w+| (?:is|are) (?:it|they|each)\b.*)?"
    r"|how expensive\b.*": "price",
    r"what\b.*\b(?:called|named)|what(?:'s| is) (?:on|for sale|on offer|happening)|what .*\b(?:sells?|offers?)": "name",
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

NO_PART_OF_A_NAME = re.compile(
    r"\s*\(.*?\)|^full |\s+(?:if|where|when|whenever) (?:any|there|it|they|one|available|shown|given|listed|present"
    r"|provided|possible|applicable|you|on sale|discounted)\b.*"
    r"|(?<=\w) (?:(?:that|which) )?(?:it|they) .*| (?:under(?:neath)?|below|above|beside|next to) (?:it|them|the)\b.*"
    r"| (?:at|on|in) the (?:top|bottom|left|right|corner)\b.*| (?:that |which )?(?:(?:is )?shown|appears?) (?:in|on"
    r"|at|under)\b.*"
)


def column_name(phrase: str) -> str:
    for question, name in QUESTIONS.items():
        if re.fullmatch(question, phrase):
            return name
    phrase = re.sub(r"\(([^)]*\b(?:tax|vat))\)", r"\1", phrase)  # a page often has the price both ways
    phrase = re.sub(r"^(?:what|which)(?:'s| is| are)? (?:(?:its|their|the) )?", "", NO_PART_OF_A_NAME.sub("", phrase))
    if link := re.fullmatch(r"(link|url)s? (?:to|of|for) (?:view |read |see )?(?:the |its |their |each )?(.+)", phrase):
        phrase = link[1] if link[2] in ("it", "them", "one", "each", "page") else f"{link[2]} {link[1]}"
    phrase = re.sub(r"^(names?) of (?:the|its|their|each|every) (.+)", r"\2 \1", phrase)
    phrase = re.sub(r"^how many (.+?)(?: (?:it|they|there|each|were|are|have|has|did|do)\b.*)?$", r"\1", phrase)
    return "_".join(re.findall(r"[^\s_/'\"“”`.:?-]+", re.sub(r"^\w+'s (?=\w+ )|'s\b", "", phrase)))[:MAX_NAME_LENGTH]


def is_question(phrase: str) -> bool:
    return any(re.fullmatch(question, phrase) for question in QUESTIONS)


def is_column(phrase: str) -> bool:
    """Whether it can only be a column, and never the rows."""
    words = stems(column_name(phrase))
    found = named_concepts(words)
    return is_question(phrase) or (bool(found) and found[-1][1].key in COLUMNS_ALONE and words[-1] in found[-1][0])
