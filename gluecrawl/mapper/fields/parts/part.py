"""A part of a text, and the pattern that takes it out."""

import re
from typing import Any, NamedTuple

from turbohtml import Element

from gluecrawl.mapper.candidates import Field
from gluecrawl.mapper.language.shapes import compiled
from gluecrawl.mapper.tallies import weighted


class Part(NamedTuple):
    pattern: str
    label: str | None = None
    is_whole_value: bool = False  # only a label or unit was left out
    is_open: bool = False  # it takes whatever text is there, having no shape to go by
    firmness: float = 1.0  # of the label
    runs_on: bool = False  # it ends only where the next label seems to start


def remainder(pattern: str, label: str | None = None, firmness: float = 1.0) -> Part:
    """All of the text but for a label, a number or some marks."""
    return Part(pattern, label, is_whole_value=True, is_open=True, firmness=firmness)


def escaped(text: str) -> str:
    return re.escape(text).replace("\\ ", " ")


def splits_at(match: Any, part: Part) -> bool:
    """Whether the label or unit that the part leaves out is a piece of its own in the markup."""
    pieces = list(match.stripped_strings) if isinstance(match, Element) else []
    return (
        part.is_whole_value
        and len(pieces) > 1
        and not any(compiled(part.pattern).search(" ".join(piece.split())) for piece in pieces)
    )


def as_part(field: Field, part: Part, has_own_piece: bool) -> Field:
    """The field, with its evidence changed to suit a part of its text."""
    if part.label:
        field.labels = weighted(field.labels, 0.7) | {part.label: part.firmness}
        field.hints = {}
        field.traits |= {"mixed": 0.0, "restyled": 0.0, "fragment": 0.0}
    elif not part.is_whole_value:
        field.labels = weighted(field.labels, 0.9)
    field.traits["bare" if part.is_whole_value else "part"] = 1.0
    # A part with a shape is one value wherever it stands.
    composite = max(0.0, field.trait("composite") - 0.35 * has_own_piece)
    field.traits["composite"] = composite * (1.0 if part.is_open else 0.12)
    field.traits["uneven"] *= part.is_open
    field.cost += 1.5 if part.label else 5.0
    return field
