"""Takes a goal apart: where the rows are, what a config cannot do, and the rest, which names rows and columns."""

import re
from typing import NamedTuple

from gluecrawl.mapper.goal.pieces import on_one_line
from gluecrawl.mapper.goal.roles import rows_and_columns

ON_THE_SITE = re.compile(
    r"(?:^|\s+)(?:(?:listed|shown|found|only) )?(?:(?:on|from|in|across|off|inside) "
    r"(?:(?:this|the|its|their|every|each|all) (?:[\w']+ ){0,2}(?:pages?|site|website)|\w+ pages?"
    r"|(?:this|the|its|their) (?:\w+ )?(?:list|listing|table|shop|store|catalog(?:ue)?))(?: itself)?|(?:from )?here)\b"
)
AMOUNT = r"[$£€]?\d[\d.,]*\w*%?(?: (?:stars?|euros?|dollars?|pounds?|points?|days?|years?))?"
MONEY = r"[$£€]\d[\d.,]*k?"
CLAUSE = r"(?:(?![.,;]\s| with )[^:])*"
COMPARISON = (
    r"under|over|below|above|(?:no )?(?:less|more|cheaper|fewer|greater|higher|lower|newer|older) than"
    r"|at (?:least|most)"
)
CANNOT_DO = {
    "sort rows": (
        rf"(?:and )?(?:sort(?:ed)?|order(?:ed)?|rank(?:ed)?|group(?:ed)?) (?:them )?by {CLAUSE}",
        r"(?:cheapest|newest|oldest|most expensive|(?:highest|best|top).rated)(?: first| at the top)?",
        r"\w+est first",
    ),
    "filter rows": (
        rf"(?:but )?only (?:those|the ones|ones|if|when|where|in|from|with|for)\b{CLAUSE}",
        rf"(?:that|which) (?:are|is|were|have|has|costs?|mentions?|contains?|pays?)\b{CLAUSE}",
        rf"(?:excluding(?! tax| vat)|except|skip(?:ping)?|ignor(?:e|ing)|exclude|leave out)\b{CLAUSE}",
        rf"(?:containing(?![^.]*(?:,| and ))|mentioning|filtered|whose){CLAUSE}",
        rf"where (?:the )?(?!it |they )\w+(?: is| ?[<>=]){CLAUSE}|if (?:it is |it's |they are )?in.stock",
        rf"(?:with )?{AMOUNT} or (?:more|less|higher|lower|better|above|below)|{MONEY} ?(?:-|–|to) ?{AMOUNT}",
        rf"(?:max|min)(?:imum)? {MONEY}",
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
        r"average of|(?:average|total)(?= (?:price|cost|value|salary)s?(?: of (?:all|the)\b|$))",
    ),
    "rewrite values": (rf"(?:and )?(?:translated?|converted?|summari[sz]ed?)\b{CLAUSE}",),
}
NARROWED_SUBJECT = re.compile(r"\b(?:in.stock|on sale|only\b.*|(?<=s )(?:in|by|near|about|without|written|located) .+)")
# Words that say which of a page's lists is meant, or is not. They name no column, and filter nothing.
PART_OF_A_PAGE = (
    r"(?:section|list|listing|table|grid|carousel|slider|column|sidebar|box|block|panel|tab|feed|widget|heading|menu"
    r"|footer|results|thread|topic|strip|module)s?"
)
PLACE = re.compile(
    r"(?:^| )(?:(?:listed|shown) )?(?:(?:in|from|under|inside|below) (?:the |this |both )?(?:[\"“][^\"”]+[\"”]"
    rf"(?: {PART_OF_A_PAGE}| \w+(?=,))?)|(?:in|from|under|inside) (?:the|this|both) (?:"
    rf"(?!with )[^ ,:]+ ){{0,5}}?{PART_OF_A_PAGE}"
    r"(?: of [^,:]+(?=,))?(?=$|[,:.]| with | \(| and )|under (?![^,:]*\d)(?:(?! with )[^,:])+(?=[,:]| with ))"
)
SHUNNED = re.compile(
    r" ?\((?:but )?(?:not|no|ignor\w+|skip\w*|exclud\w+|without|leav\w+ out) (?!tax|vat)([^)]*)\)"
    r"|(?:,| but) (?:not|ignor\w+|leav\w+ out) the ((?:(?! with )[^,:.])+)"
)


class Wording(NamedTuple):
    subject: str
    phrases: list[str]
    left_undone: list[tuple[str, str]]  # what a config cannot do, and the words that asked for it
    place: str  # where on the page the rows are: 'under "Top picks"'
    shunned: str  # and where they are not
    remarks: list[str]  # what else it says


def take_apart(goal: str) -> Wording:
    text = on_one_line(goal)
    shunned = " ".join(match[1] or match[2] for match in SHUNNED.finditer(text))
    text = SHUNNED.sub("", text)
    places = [match[0].strip(" ,") for match in PLACE.finditer(text)]
    text = re.sub(r"^only (?=the )", "", PLACE.sub("", text).strip(" ,:"))
    undone = []
    for what, forms in CANNOT_DO.items():
        pattern = re.compile(rf"(?<!\w)(?:{'|'.join(forms)})(?!\w)")
        undone += [(what, match[0].strip()) for match in pattern.finditer(text)]
        text = " ".join(pattern.sub(" ", text).split()).replace(" ,", ",").replace(" :", ":").strip(" ,.")
    subject, phrases, remarks = rows_and_columns(ON_THE_SITE.sub("", text))
    if narrowed := NARROWED_SUBJECT.search(subject):
        undone.append(("filter rows", narrowed[0]))
        subject = subject if narrowed[0].startswith("only") else subject.replace(narrowed[0], "").strip()
    return Wording(subject, phrases, undone, " ".join(places), shunned, remarks)
