"""Ratings that are drawn and not written: a row of stars, of which the first few are filled."""

import re

from turbohtml import Element

from gluecrawl.mapper.markup import IDENTIFIER, children

STARS = 5
STARRY = re.compile(r"star|rating", re.IGNORECASE)


def filled_icons(boxes: list[Element]) -> str | None:
    """CSS for the filled ones among each box's icons. Which those are shows only where the ratings differ."""
    rows = [[kid for kid in children(box) if not re.search(r"\w", kid.text)] for box in boxes]
    if max(map(len, rows), default=0) != STARS or not _are_stars(boxes[0], longest := max(rows, key=len)):
        return None
    for test in _tests(longest[0]):
        marks = [[icon.matches(test) for icon in row] for row in rows]
        if len(set(map(sum, marks))) > 1 and all(row == sorted(row, reverse=True) for row in marks):
            return f':is({test}, [class*="half"], [src*="half"])'
    return None


def _are_stars(box: Element, icons: list[Element]) -> bool:
    names = f"{box.attr('class')} {icons[0].attr('class')} {icons[0].attr('src')}"
    return len({icon.tag for icon in icons}) == 1 and (icons[0].tag == "svg" or bool(STARRY.search(names)))


def _tests(icon: Element) -> list[str]:
    classes = [f".{name}" for name in (icon.attr("class") or "").split() if IDENTIFIER.fullmatch(name)]
    picture = icon.attr("src") or ""
    return [f'[src="{picture}"]'] if re.fullmatch(r"[\w ./:-]+", picture) else classes
