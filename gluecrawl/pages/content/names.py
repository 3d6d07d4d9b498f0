"""What the words in an element's tag, class, id and role say about it."""

import re
from enum import IntFlag, auto
from functools import lru_cache


class Family(IntFlag):
    """Each family is also a word of its own to the model, so that rare members learn from common ones."""

    COMMENTS = auto()
    CHROME = auto()
    EXTRAS = auto()
    CREDITS = auto()
    BODY = auto()
    MAIN = auto()


_WORDS = re.compile(r"[A-Z]?[a-z]{2,}|h[1-6]|^p")
_MEMBERS = {
    Family.COMMENTS: r"comments?|commentlist|disqus|respond|discussion|kommentare?|comentarios?",
    Family.CHROME: r"\w*footer\w*|foot|sidebar\w*|aside|rail|complementary|contentinfo|\w*menu|\w*nav|nav(?:bar|header)|"
    r"navigation|masthead|banner|breadcrumbs?|cookies?|consent|gdpr|modal|popup|dialog|drawer|overlay|dropdown|toolbar|"
    r"topbar|copyright|cart|minicart|login|filters?|facets?|pagination|pager|toc|skip|legal",
    Family.EXTRAS: r"related\w*|recommend\w*|similar|popular|trending|recent|latest|more|also|next|prev|previous|"
    r"teaser|promo\w*|upsells?|newsletter|subscri\w+|signup|cta|shar(?:e|ing)\w*|social|follow|ads?|advert\w*|"
    r"sponsor\w*|outbrain|taboola|tags|bio|disclaimer|disclosure|feedback|signature",
    Family.CREDITS: r"\w*caption|credits?|figure|gallery|slideshow|byline|author|meta|date|dateline|timestamp|published",
    Family.BODY: r"article|articlebody|entry|story|prose|markdown|richtext|rte|wysiwyg|post|postbody|description",
    Family.MAIN: r"main|maincontent",
}
_FAMILY = re.compile("|".join(f"(?P<{family.name}>{words})" for family, words in _MEMBERS.items()))
FAMILY_BITS = {name: family.value for name, family in Family.__members__.items()}


def name_words(name: str) -> set[str]:
    return {term for word in _WORDS.findall(name) for term in _terms(word)}


@lru_cache(maxsize=8192)
def _terms(word: str) -> tuple[str, ...]:
    match = _FAMILY.fullmatch(word := word.lower())
    return (word, match.lastgroup) if match and match.lastgroup else (word,)
