"""On a record's own page, tells what is about some other thing: an advert, a related item, a table's row."""

from itertools import islice, pairwise

from turbohtml import Element

from gluecrawl.mapper.language.meanings import is_term
from gluecrawl.mapper.language.shapes import shapes_of
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import stems
from gluecrawl.mapper.markup import look
from gluecrawl.mapper.outline import Outline

LARGEST_BOX = 40  # pieces of text
TELLING_SHAPES = frozenset({"date", "money", "height", "weight", "phone"})


def is_about_another(outline: Outline, element: Element) -> bool:
    return _in_card(outline, element) or _in_box(outline, element) or _in_column(outline, element)


def _in_box(outline: Outline, element: Element) -> bool:
    """In a box whose name or first words say "sponsored" or "nearby"."""
    for box in islice((element, *element.ancestors), 6):
        if not isinstance(box, Element) or outline.pieces.get(box, 99) > LARGEST_BOX or box.select_one("h1"):
            return False
        opening = next(box.stripped_strings, "")
        is_headed = outline.pieces[box] > 2 and len(opening) < 40 and _names_others(stems(opening))
        names = stems(f"{box.attr('class') or ''} {box.attr('id') or ''}")
        if is_headed or any(name in ("ad", "ads", "advert", "related") or name.startswith("spon") for name in names):
            return True
    return False


def _names_others(words: tuple[str, ...]) -> bool:
    """Joined, for "Top sellers" and "Read next"."""
    return not word_list("others").isdisjoint((*words, "".join(words[:2])))


def _in_column(outline: Outline, element: Element) -> bool:
    """In a wide table whose other rows have the same kind of value in that place."""
    cell = element.closest("td")
    row = cell.parent if cell is not None else None
    if cell is None or not isinstance(row, Element) or len(cells := outline.kids.get(row, [])) < 3:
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
                other
                for other in outline.kids.get(holder, [])[:12]
                if look(other) == look(card) and other.select_one(link)
            ]
            alike = sum(any(look(part) == own for part in other.select("*")[:80]) for other in others)
            if alike > (1 if card.select_one("a img") else 2):
                return True
    return False
