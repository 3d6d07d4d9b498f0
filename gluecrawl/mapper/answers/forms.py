"""An answer to the views. A model and an AI agent read the same descriptions of its parts."""

from typing import Annotated

from msgspec import Meta, Struct

from gluecrawl.columns import ColumnType
from gluecrawl.errors import MappingError

ABOUT = {
    "rows": 'the id of the list, or several ids to unite; or a CSS selector; or "page" if the page is the one record',
    "next": "the id of the link to the list's next page",
    "at": "a line's number, as 12 (its text), 12@href (an attribute), 12* (it and its like siblings) or 12|15 (the "
    "first that a record has); or a CSS or XPath selector within the record; or null if the value is not there",
    "pattern": "null, or a regex whose group is the value, where a label or other values share its text",
    "without": "CSS for parts to leave out of the text, else null",
    "example": "one whole value that this must read, as it is shown",
    "skip": "CSS that matches rows which are not records, such as .ad or :not(:has(h3)), else null",
    "detail_link": "like `at`, the link to each record's own page, if a column needs it",
    "detail": "true if the value, or its full text, is only on the record's own page",
    "find": "null, or a short text to be shown where it stands, if you cannot answer without that",
}
Words = Annotated[str, Meta(max_length=400)]


class AnswerError(MappingError):
    """What is wrong with an answer, in words that its author can act on."""


class ColumnAnswer(Struct, kw_only=True, forbid_unknown_fields=True):
    name: Words
    at: Annotated[Words | None, Meta(description=ABOUT["at"])] = None
    pattern: Annotated[Words | None, Meta(description=ABOUT["pattern"])] = None
    without: Annotated[Words | None, Meta(description=ABOUT["without"])] = None
    type: ColumnType | None = None
    example: Annotated[str | None, Meta(description=ABOUT["example"])] = None
    detail: Annotated[bool, Meta(description=ABOUT["detail"])] = False


class Answer(Struct, kw_only=True, forbid_unknown_fields=True):
    rows: Annotated[list[Words], Meta(description=ABOUT["rows"], max_length=40)] = []
    next: Annotated[Words | None, Meta(description=ABOUT["next"] + ', or "" if none of them is')] = None
    skip: Annotated[Words | None, Meta(description=ABOUT["skip"])] = None
    detail_link: Annotated[Words | None, Meta(description=ABOUT["detail_link"])] = None
    columns: list[ColumnAnswer] = []
