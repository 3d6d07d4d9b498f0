"""Which of a rendered listing's controls brings more rows."""

import re
from typing import Literal, NamedTuple

from msgspec import Struct

from gluecrawl.extract.paging import words

WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
Kind = Literal["more", "next", "unknown"]


class Control(Struct):
    label: str
    hints: list[str]
    names: str  # its classes and ids
    around: str  # those of its parents
    link: bool  # it has an address of its own
    clickable: bool  # it looks like a control, and not just like text
    after: bool  # it comes after the last row
    beside: bool  # it is a button in the list's own part of the page


class Button(NamedTuple):
    position: int
    kind: Kind
    control: Control

    @property
    def key(self) -> str:
        return f"{self.control.label} {self.control.hints} {self.control.names}"


def buttons(controls: list[Control], page_number: int) -> list[Button]:
    """Best first. In a language that we do not know, a button counts if it stands alone under the list."""
    labels = {control.label for control in controls if control.after}
    numbered = any(str(number) in labels for number in (page_number - 1, page_number, page_number + 2))
    found = []
    for position, control in enumerate(controls):
        kind = _kind(control)
        is_following = numbered and control.label == str(page_number + 1) and control.after
        if not kind and is_following and control.clickable and not control.link:
            kind = "next"
        if kind:
            found.append(Button(position, kind, control))
    beside = [position for position, control in enumerate(controls) if control.beside and control.after]
    if len(beside) == 1 and not (_kind(lone := controls[beside[0]]) or _goes_back(lone) or lone.link):
        found.append(Button(beside[0], "unknown", lone))
    return sorted(
        found,
        key=lambda button: (
            button.kind,
            not button.control.clickable,
            not button.control.after,
            button.control.label.isdigit(),
        ),
    )


def _kind(control: Control) -> Kind | None:
    phrases = [words.words_of(text) for text in (control.label, *control.hints)]
    names = _words(control.names)
    if words.NOT_PAGER_NAME.search(f"{names} {_words(control.around)}"):
        return None
    more = [phrase for phrase in phrases if words.MORE.fullmatch(phrase)]
    if words.MORE_NAME.search(names) or any(map(words.MORE_ROWS.search, more)):
        return "more"
    if control.link:  # a link to the next page is the pager's business
        return None
    if more and control.after:
        return "more"
    says_next = any(words.NEXT.fullmatch(phrase) or words.OLDER.fullmatch(phrase) for phrase in phrases)
    looks_next = words.NEXT_NAME.search(names) or (control.after and words.ARROW.fullmatch(control.label))
    return "next" if says_next or (looks_next and control.clickable and not _goes_back(control)) else None


def _goes_back(control: Control) -> bool:
    said = " ".join([control.label, *control.hints]).lower()
    return bool(words.BACK_OR_END.search(said) or words.BACK_NAME.search(_words(control.names)))


def _words(names: str) -> str:
    return WORD_START.sub(" ", names).lower()
