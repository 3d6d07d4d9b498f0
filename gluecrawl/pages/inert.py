"""A page that only shows: it has no scripts, leads nowhere, and names its files by local names."""

import re
from collections.abc import Callable
from hashlib import blake2b
from typing import Literal

from turbohtml import Comment, Element

from gluecrawl.pages.images import image_address
from gluecrawl.pages.page import Page
from gluecrawl.pages.urls import absolute_url

FileKind = Literal["style", "picture", "font", "decoration"]
Localise = Callable[[str, FileKind], str]  # from a file's address to what stands in its place

ACTIVE = (
    "script, noscript, template, iframe, frame, frameset, object, embed, applet, fencedframe, meta, base, title, "
    "source, track, xmp, noembed, noframes, plaintext, animate, set, "
    "link:not([rel~=stylesheet i][href]):not([rel=preload i][as=style i][href]), link[rel~=alternate i]"
)
DROPPED_ATTRIBUTES = re.compile(
    r"on.*|(?:xlink:)?href|src|srcset|srcdoc|imagesrcset|poster|background|ping|action|formaction|target|download"
    r"|attributionsrc|manifest|integrity|crossorigin|autofocus|autoplay|contenteditable|inert|is"
)
_ADDRESS = r"""(?:"([^"\n]*+)"|'([^'\n]*+)'|([^\s"'()]++))"""
CSS_ADDRESS = re.compile(rf"""(@import\s*+)(?:url\(\s*+{_ADDRESS}\s*+\)|{_ADDRESS})|url\(\s*+{_ADDRESS}\s*+\)""", re.I)
FONT = re.compile(r"\.(?:woff2?|ttf|otf)(?:$|[?#])", re.I)


def file_name(url: str) -> str:
    return blake2b(url.partition("#")[0].encode(), digest_size=12).hexdigest()


def make_inert(page: Page, localise: Localise) -> None:
    """Changes the document. Whoever shows it must also forbid scripts and other hosts: CSS has many spellings."""
    document = page.document
    base = page.base_url
    pictures = {image: image_address(image) or image.attr("src") for image in document.select("img")}
    document.remove(ACTIVE)
    for comment in [node for node in document.descendants if isinstance(node, Comment)]:
        comment.extract()
    for element in list(document.iter_elements()):
        kept = _addresses(element, pictures.get(element), base, localise)
        for name in list(filter(DROPPED_ATTRIBUTES.fullmatch, element.attrs)):
            del element.attrs[name]
        if style := element.attr("style"):
            kept["style"] = localise_css(style, base, localise)
        element.attrs.update(kept)
        if element.tag == "style":
            # Raw text is written out as it is, and in a foreign context would be read back as markup.
            element.set_text(localise_css(element.text, base, localise).replace("<", r"\3c "))


def localise_css(css: str, base: str, localise: Localise) -> str:
    def replace(match: re.Match[str]) -> str:
        address = next((group for group in match.groups()[1:] if group), "")
        if address.startswith(("data:", "#")) and not match[1]:
            return match[0]
        kind: FileKind = "style" if match[1] else "font" if FONT.search(address) else "decoration"
        return f'{"@import " if match[1] else ""}url("{_local(address, kind, base, localise)}")'

    return CSS_ADDRESS.sub(replace, css)


def _addresses(element: Element, picture: str | None, base: str, localise: Localise) -> dict[str, str]:
    """The attributes with an address that the element keeps."""
    href = element.attr("href") or element.attr("xlink:href") or ""
    if picture:
        return {"src": picture if picture.startswith("data:image/") else _local(picture, "picture", base, localise)}
    if element.tag == "link":
        media = element.attr("media") or "all"
        # Sheets that are loaded late pose as something else until a script switches them on.
        media = "all" if element.attr("onload") else media
        return {"rel": "stylesheet", "media": media, "href": _local(href, "style", base, localise)}
    if element.tag == "a" and href:
        return {"href": "#"}  # it still looks like a link, and the keyboard reaches it
    return {"href": href} if element.tag == "use" and href.startswith("#") else {}


def _local(address: str, kind: FileKind, base: str, localise: Localise) -> str:
    url = absolute_url(address, base) if address else None
    return localise(url, kind) if url else "data:,"
