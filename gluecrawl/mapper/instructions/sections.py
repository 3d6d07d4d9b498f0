"""The parts of a site that its start page shows, each with the words that name it."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from gluecrawl.extract.paging.addresses import same_site
from gluecrawl.pages.page import Page
from gluecrawl.pages.urls import split

_DEEPEST = 5
_SYNONYMS = (
    "blog post article story journal",
    "doc documentation manual",
    "news press newsroom announcement",
    "product shop store catalog catalogue item",
    "job career vacancy position opening",
    "help support faq kb",
    "guide tutorial howto",
    "price pricing plan",
    "changelog release",
    "legal privacy term imprint cookie",
    "login signin",
    "forum community discussion",
    "event calendar",
    "english en",
    "german de deutsch",
    "french fr français",
    "spanish es español",
    "japanese ja",
    "chinese zh",
)
_MEANING = {word: group.split()[0] for group in _SYNONYMS for word in group.split()}


@dataclass
class SitePart:
    path: str
    pattern: str
    names: list[list[str]] = field(default_factory=list)  # the words of its last segment, and of each link to it
    label: str = ""
    links: int = 0


def stem(word: str) -> str:
    if len(word) < 4 or word == "news" or word.endswith("ss"):
        return word
    return f"{word[:-3]}y" if word.endswith("ies") else word.removesuffix("s")


def stems(text: str) -> list[str]:
    return [stem(word) for word in re.findall(r"[^\W_]+", text.lower())]


def meaning(word: str) -> str:
    return _MEANING.get(word, word)


def path_pattern(path: str) -> str:
    """Matches this path and what lies under it. On a flat site, "intro-2.html" lies under "intro.html"."""
    bare = re.sub(r"\.(?:s?html?|php|aspx?)$", "", path)
    return f"^{re.escape(bare)}(?:[/.{'_-' if bare != path else ''}]|$)"


def sections_of(page: Page) -> list[SitePart]:
    """Shallowest first."""
    found: dict[str, SitePart] = {}
    for anchor in page.document.select("a[href]"):
        url = page.resolve(anchor.attr("href") or "")
        if url is None or not same_site(url, page.url):
            continue
        segments = [segment for segment in unquote(split(url)[1]).split("/") if segment]
        if segments and re.fullmatch(r"(?:index|default)\.\w+", segments[-1]):
            segments.pop()
        for depth, segment in enumerate(segments[:_DEEPEST], 1):
            path = "/" + "/".join(segments[:depth])
            own_name = stems(re.sub(r"\.[a-z]{3,5}$", "", segment))
            section = found.setdefault(path, SitePart(path, path_pattern(path), [own_name]))
            section.links += 1
            if depth == len(segments) and (label := " ".join(anchor.text.split())[:60]):
                section.label = section.label or label
                section.names.append(stems(label))
    return sorted(found.values(), key=lambda section: (section.path.count("/"), -section.links))
