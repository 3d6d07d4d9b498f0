"""The words in a goal that only ask, greet or explain. Each must be one that no column's name has in that place."""

import re

from gluecrawl.mapper.language.meanings import named_concepts
from gluecrawl.mapper.language.words import stems

EACH = r"(?:(?:each|every)(?: one)?(?: of (?:the|these|those))?|all(?: of)?(?: the| these| those)?)"
_VERB = r"get|grab|scrape|extract|collect|fetch|gather|retrieve|obtain|include|give|tell|know|see|provide"
_NOUN_TOO = r"list|find|show|pull|return|export|download|need|want|capture|compare|crawl"  # "list price"
_SELDOM_A_VERB = r"add|track|monitor|make|build|create|compile|save|record|note|take|copy|read|put|output|send|check"
_FILE = r"(?:list|table|csv|spreadsheet|sheet|dataset|database|excel file)"
ASKING = re.compile(
    r"(?:(?:hi|hello|hey|dear \w+|good (?:morning|afternoon|evening)|ok|okay|oh|please|pls|plz|kindly"
    r"|just|also|but|though|then|and|only|simply|ideally|maybe|for me|followed by|(?:last(?:ly)?|finally|next|first)"
    r"(?= the )"
    r"|(?:can|could|would|will) (?:you|u|i|we)|help (?:me|us)(?: to)?|(?:do not|don't) forget|make sure to"
    r"|(?:all )?(?:i|we)(?:'d|'ll| would| will| just| also| only| really)* (?:want|need|like|love|require|care about)"
    r"(?: to| is| are)?|(?:(?:i'm|i am|we're|we are|im) )?(?:looking for|interested in)|(?:i'm|i am|we're|we are) after"
    rf"|(?:{_VERB}|(?:{_NOUN_TOO}|{_SELDOM_A_VERB})(?= (?:the|all|each|every|an?|me|us|its|their|out|down|these) ))"
    r"(?: me| us| out| down)?|what(?:'s| is| are)(?= the)|what(?= i | we )|(?:both|that|those|these)(?: two| three"
    r"| as well| too)?$"
    r"|one (?:row|line|record)(?= per )"
    rf"|(?:an? |the )?(?:full |complete |simple )?{_FILE} of(?= .*[ s])|an? {_FILE}$"
    r")(?![\w'-])[\s,]*)+"
)
_HEADING = re.compile(
    r"(?:(?:the|these|following|required|desired|output|wanted) )*"
    r"(?:(?:columns|fields)\b(?! of)(?: (?:are|should be|needed|required|i want|i need|to extract))?|following$)\s*"
)
# Whatever leads up to a request is talk too: "is there any way to get", "so I need".
_LEAD_UP = re.compile(
    rf"(?!(?:for|from|of|on|in) {EACH} |wh|how (?!can |do ))(?:[\w']+ ){{0,12}}?"
    r"(?:(?<!n't )(?<!no )(?<!not )(?:need(?:ing)?|want(?: to have)?|asked for|(?:needs|wants)(?= (?:the|an?) )) "
    r"(?!(?:to|for) )|(?=(?:i|we)(?:'d| would) like )|the (?:columns|fields|headers) |(?:i|we) care about (?:is|are) "
    rf"|(?:(?:way|like|possible|want|able|have|you) to|you|i|could|can) (?:{_VERB}|{_NOUN_TOO}) )"
)
_FIRST_VERB = re.compile(rf"(?:{_NOUN_TOO}) (?=\w)(?!at |in |of )")
_AFTERTHOUGHT = re.compile(
    r" (?:so that|so i|so we|because|in order to|for my|for our) .*"
    rf"|(?: (?:too|as well|but|or|for|only|please|pls|for me"
    rf"|(?:out of|from|off|in) (?:this(?: \w+)?|it)|(?:in|into|to|as) "
    rf"(?:an? )?{_FILE}))+$"
)
LABEL = re.compile(r"(?:^|(?<=\. ))(?:(?:task|goal|objective|optional|required|output|schema|note):|start with) ")
FAREWELL = re.compile(
    r"[\s,.!?]+(?:please|pls|(?:many |kind |best )?(?:thanks|thank you|thx|cheers|regards)\b.{0,30})$"
)
ET_CETERA = re.compile(
    r"etc|so on|(?:every|any)thing(?: else)?|(?:(?:any |all )?other|all(?: the)?) (?:data|info\w*|details|fields|stuff)"
)
REMARK = re.compile(
    r"(?:i|i'm|i've|we|we're|they|they're|it's|that's|there's|you'll|sorry|thanks|do not|don't|no(?! of)|nothing) .*"
    r"|(?:it|this|these|that|there|you|my|our|so|because|since|as|if|not|make sure|go|follow|click|open|visit|keep|use"
    r"|leave|working|trying|doing|building|for my|for our|for an?)(?: \S+){3,}"
    r"|.* ones(?: too)?|[\w ]+ (?:is|are) \w+ing \w.*"
)


def without_talk(words: str, opens: bool = False) -> str:
    """Where they open a sentence, "list" and "show" are verbs too."""
    forms = (ASKING, _HEADING, _LEAD_UP, *[_FIRST_VERB] * opens)
    while said := next(filter(None, (form.match(words) for form in forms)), None):
        if not said[0] or (said.re is _FIRST_VERB and _may_be_a_name(words)):
            break
        words = words[said.end() :]
    return words


def _may_be_a_name(words: str) -> bool:
    """Though it starts with a verb: "list price" and "download speed", but not "list titles" or "download books"."""
    found = named_concepts(stems(words)[:2])
    is_unknown = len(words.split()) == 2 and not words.endswith("s") and not named_concepts(stems(words)[1:])
    return is_unknown or any(len(phrase) > 1 for phrase, _ in found)


def without_afterthought(phrase: str) -> str:
    return _AFTERTHOUGHT.sub("", phrase)
