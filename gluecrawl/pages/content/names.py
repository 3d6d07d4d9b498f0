"""What the words in an element's tag, class, id and role say about it."""

import re
from enum import IntFlag, auto
from functools import lru_cache


class NameFamily(IntFlag):
    """Each family is also a word of its own to the model, so that rare members learn from common ones."""

    COMMENTS = auto()
    CHROME = auto()
    EXTRAS = auto()
    CREDITS = auto()
    BODY = auto()
    MAIN = auto()


_WORDS = re.compile(r"[A-Z]?[a-z]{2,}|h[1-6]|\bp\b(?!-)")
_MEMBERS = {
    NameFamily.COMMENTS: "comments? commentlist disqus respond discussion kommentare? comentarios?",
    NameFamily.CHROME: """.*footer.* foot sidebar.* aside rail complementary contentinfo .*menu .*nav navbar navheader
        navigation masthead banner breadcrumbs? cookies? consent gdpr modal popup dialog drawer overlay dropdown
        toolbar topbar copyright cart minicart login filters? facets? pagination pager skip legal""",
    NameFamily.EXTRAS: """related.* recommend.* similar popular trending recent latest more also next prev previous
        teaser promo.* upsells? newsletter subscri.+ signup cta share.* sharing social follow ads? advert.* sponsor.*
        tags bio disclaimer disclosure feedback""",
    NameFamily.CREDITS: """.*caption credits? figure gallery slideshow byline author meta date dateline timestamp
        published""",
    NameFamily.BODY: "article articlebody entry story prose markdown richtext rte wysiwyg post postbody description",
    NameFamily.MAIN: "main maincontent",
}
_FAMILY = re.compile("|".join(f"(?P<{family.name}>{'|'.join(words.split())})" for family, words in _MEMBERS.items()))
CLUTTER = int(NameFamily.COMMENTS | NameFamily.CHROME | NameFamily.EXTRAS)
FAMILY_BITS = {name: family.value for name, family in NameFamily.__members__.items()}


def name_words(name: str) -> list[str]:
    return [term for word in _WORDS.findall(name) for term in _terms(word)]


@lru_cache(maxsize=8192)
def _terms(word: str) -> tuple[str, ...]:
    match = _FAMILY.fullmatch(word := word.lower())
    return (word, match.lastgroup) if match and match.lastgroup else (word,)
