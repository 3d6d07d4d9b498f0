"""Structural evidence about a value: where it stands, whether it is one whole value, and whose it is."""

import re
from itertools import islice, pairwise
from typing import Any

from turbohtml import Element, Text

from gluecrawl.extract.selectors import element_behind
from gluecrawl.mapper.language.meanings import is_term, meanings_of
from gluecrawl.mapper.language.shapes import shapes_of
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import stems
from gluecrawl.mapper.markup import look, text_node
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.tallies import mean

STRUCK = 'del, s, strike, [style*="line-through"], .line-through'
HEADING_RANKS = {"h1": 1.0, "h2": 0.95, "h3": 0.9, "h4": 0.8, "h5": 0.7, "h6": 0.6, "dt": 0.5, "th": 0.5}
IN_SENTENCE = frozenset({"b", "strong", "em", "i", "mark", "u", "sup", "sub", "wbr", "code"})
PROSE = frozenset({"p", "ul", "ol", "blockquote", "pre", "h2", "h3", "h4"})
COMPOSITE = (0.0, 0.35, 0.55, 0.75, 0.9, 1.0)  # by the number of values held
HIGHLIGHT = re.compile(r"match|highlight|hilite|\bh[il]t?\b|keyword|search.?(?:term|word)", re.IGNORECASE)
BUTTON = re.compile(r"\bbtn\b|button")
LARGEST_BOX = 40  # pieces of text
TELLING_SHAPES = frozenset({"date", "money", "height", "weight", "phone"})


def traits_of(outline: Outline, match: Any, record: Element) -> dict[str, float]:
    element = element_behind(match)
    if element is None or element not in outline.mass:
        return {"place": 0.0, "hidden": 0.3 if element is not None and element.tag == "title" else 1.0, "in meta": 1.0}
    wrapper = element
    while (
        wrapper is not record
        and isinstance(wrapper.parent, Element)
        and outline.mass[wrapper.parent] == outline.mass[element] > 0
    ):
        wrapper = wrapper.parent
    traits = {"place": float(outline.place[wrapper] - outline.place[record])}
    inner = [
        part
        for part in element.select("h1, h2, h3, h4, h5, h6, a[href], b, strong")[:4]
        if outline.mass[part] == outline.mass[element]
    ]

    def within(css: str) -> Element | None:
        """The element of this kind that holds the value, inside the record."""
        found = element.closest(css)
        outside = found is not None and found is not record and outline.place[found] < outline.place[record]
        return next((part for part in inner if part.matches(css)), None) if found is None or outside else found

    def share_of(holder: Element) -> float:
        size = len(match.strip()) if isinstance(match, str) else outline.mass[element]
        return min(1.0, 1.5 * size / outline.mass[holder]) if outline.mass[holder] else 1.0

    if heading := within(", ".join(HEADING_RANKS)):
        traits["heading"] = HEADING_RANKS[heading.tag] * share_of(heading)
    if link := within("a[href]"):
        traits["linked"] = max(0.5, share_of(link))
    traits["bold"] = within("b, strong") is not None
    traits["struck"] = within(STRUCK) is not None
    traits["button"] = within("button, label") is not None or bool(BUTTON.search(element.attr("class") or ""))
    traits["hidden"] = element in outline.hidden and record not in outline.hidden
    traits["small"] = element.tag == "img" and bool(re.fullmatch(r"[1-3]?\d(?:px)?", element.attr("width") or ""))
    traits["aside"] = element in outline.aside and record not in outline.mass
    if record not in outline.mass:  # the record is the page
        traits["elsewhere"] = _is_about_another(outline, element)
        traits["in meta" if element.tag in ("meta", "link") else "shown"] = 1.0
    if isinstance(match, str):
        node = text_node(element, match)
        traits["fragment"] = _is_part_of_sentence(outline, element, node, match)
        if node is not None and (before := node.previous_sibling) in outline.place:
            traits["place"] = outline.place[before] - outline.place[record] + 0.5
    else:
        traits["fragment"] = (element.tag in IN_SENTENCE or element.tag == "span") and _amid_words(element)
        traits["lines"] = sum(kid.tag == "br" for kid in outline.kids[element])
        traits["composite"] = COMPOSITE[min(_separate_values(outline, element), len(COMPOSITE)) - 1]
    return traits


def is_stressed(element: Element) -> bool:
    """Whether it only sets off words in a sentence, as a search result does those that were sought."""
    return element.tag in IN_SENTENCE or (
        element.tag in ("span", "font") and bool(HIGHLIGHT.search(element.attr("class") or ""))
    )


def _is_part_of_sentence(outline: Outline, element: Element, node: Text | None, text: str) -> bool:
    """Whether a text node runs on into stressed words, or is a piece of a paragraph."""
    sides = (node.previous_sibling, node.next_sibling) if node is not None else ()
    beside = [side for side in sides if isinstance(side, Element) and outline.mass[side]]
    if any(is_stressed(side) and not side.text.rstrip().endswith(":") for side in beside):
        return True
    is_split = (
        bool(beside) or sum(isinstance(node, Text) and len(node.data.strip()) > 30 for node in element.children) > 1
    )
    return len(text) > 60 and element.tag == "p" and is_split


def _amid_words(element: Element) -> bool:
    """Whether a sentence runs into or out of the element, with no mark between."""
    before, after = (
        side.data if isinstance(side, Text) else "" for side in (element.previous_sibling, element.next_sibling)
    )
    if element.tag == "span" and (re.search(r"\d", element.text) or element.attr("class") or element.attr("itemprop")):
        return False
    if meanings_of(element.attr("class") or ""):
        return False
    touching = re.search(r"\w\s*$", before) or re.match(r"\s*\w", after)
    return bool(touching) and len(f"{before} {after}".split()) > (2 if element.tag != "span" else 1)


def _ends_line(element: Element) -> bool:
    following = next((node for node in element.next_siblings if isinstance(node, Element) or node.text.strip()), None)
    return isinstance(following, Element) and following.tag == "br"


def _opens_line(element: Element) -> bool:
    """As the name does in "<b>Ana Ruiz</b>, engineer", where no sentence follows."""
    following, is_first = element.next_sibling, not any(node.text.strip() for node in element.previous_siblings)
    return is_first and isinstance(following, Text) and bool(re.match(r"\s*(?:[|·•–—]|- |, (?!.{60}))", following.data))


def _separate_values(outline: Outline, element: Element) -> int:
    """How many values the element seems to hold. Words stressed or linked within a sentence are not separate."""
    while len(kids := outline.kids[element]) == 1 and outline.mass[kids[0]] == outline.mass[element]:
        element = kids[0]
    kids = [
        kid
        for kid in outline.kids[element]
        if outline.mass[kid] > 2 or (outline.mass[kid] and outline.text(kid).isdigit())
    ]
    if outline.pieces[element] > 40:
        return 1 if kids and mean(kid.tag == "p" for kid in kids) > 0.6 else 9
    own = outline.mass[element] - sum(outline.mass[kid] for kid in outline.kids[element])
    if own > 2:
        kids = [
            kid
            for kid in kids
            if not (
                (
                    is_stressed(kid)
                    and not _ends_line(kid)
                    and not _opens_line(kid)
                    and not kid.text.rstrip().endswith(":")
                )
                or (own > 50 and kid.tag in ("a", "span"))
                or (kid.tag == "span" and _amid_words(kid))
            )
        ]
    elif (
        len(kids) > 1
        and kids[0].tag in ("p", "blockquote")
        and outline.mass[element] > 40 * len(kids)
        and all(kid.tag in PROSE and not kid.attr("class") for kid in kids)
    ):
        return 1
    return max(1, (own > 2) + sum(_separate_values(outline, kid) for kid in kids))


def _is_about_another(outline: Outline, element: Element) -> bool:
    """On a record's own page: whether the value is an advert's, a related item's or a table row's."""
    return _in_card(outline, element) or _in_box(outline, element) or _in_column(outline, element)


def _in_box(outline: Outline, element: Element) -> bool:
    """In a box whose name or first words say "sponsored" or "nearby", or in a reader's comment."""
    for box in islice((element, *element.ancestors), 6):
        if not isinstance(box, Element) or outline.pieces.get(box, 99) > LARGEST_BOX or box.select_one("h1"):
            return False
        opening = next(box.stripped_strings, "")
        is_headed = outline.pieces[box] > 2 and len(opening) < 40 and _names_others(stems(opening))
        names = stems(f"{box.attr('class') or ''} {box.attr('id') or ''}")
        is_remark = outline.pieces[box] > 2 and names == ("comment",)
        if (
            is_headed
            or is_remark
            or any(name in ("ad", "ads", "advert", "related") or name.startswith("spon") for name in names)
        ):
            return True
    return False


def _names_others(words: tuple[str, ...]) -> bool:
    """Joined, for "Top sellers" and "Read next"."""
    return not word_list("others").isdisjoint((*words, "".join(words[:2])))


def _in_column(outline: Outline, element: Element) -> bool:
    """In a wide table whose other rows have the same kind of value in that place."""
    cell = element.closest("td")
    row = cell.parent if cell is not None else None
    if cell is None or not isinstance(row, Element) or len(cells := outline.kids[row]) < 3:
        return False
    own = shapes_of(outline.text(cell)) & TELLING_SHAPES if outline.mass[cell] < 40 else None
    rows = outline.kids[row.parent][:12] if own and isinstance(row.parent, Element) else []
    column = [outline.kids[other][cells.index(cell)] for other in rows if len(outline.kids[other]) == len(cells)]
    return (
        sum(outline.mass[other] < 40 and shapes_of(outline.text(other)) & TELLING_SHAPES == own for other in column) > 2
    )


def _in_card(outline: Outline, element: Element) -> bool:
    """In one of several like cards that each link elsewhere."""
    own = look(element)
    for card, holder in islice(pairwise(element.ancestors), 6):
        if not isinstance(card, Element) or not isinstance(holder, Element) or outline.pieces.get(card, 99) > 25:
            return False
        link = "a[href] img" if own == element.tag and card.tag != "article" else "a[href]"
        opening = next(card.stripped_strings, "")
        is_labelled = opening.endswith(":") or (is_term(opening) and card.select_one("a[href] img") is None)
        if outline.pieces[card] > 1 and card.select_one(link) is not None and not is_labelled:
            others = [
                other for other in outline.kids[holder][:12] if look(other) == look(card) and other.select_one(link)
            ]
            alike = sum(any(look(part) == own for part in other.select("*")[:80]) for other in others)
            if alike > (1 if card.select_one("a img") else 2):
                return True
    return False
