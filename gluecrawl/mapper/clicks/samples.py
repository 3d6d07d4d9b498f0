"""The pages that clicks are made on and tried on."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from turbohtml import Element

from gluecrawl.extract.config import Config
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.views.page_map import PageMap
from gluecrawl.pages.page import Page


class Click(NamedTuple):
    page: Page
    element: Element

    @property
    def path(self) -> list[Element]:
        """The element, then the boxes around it."""
        return [self.element, *(box for box in self.element.ancestors if isinstance(box, Element))]


@dataclass
class SamplePages:
    shown: list[Page]  # the listing pages as a visitor sees them
    data: list[Page]  # the JSON that stands for them, if any does
    details: list[Page]
    _outlines: dict[Page, Outline] = field(default_factory=dict)

    def listings(self, config: Config) -> list[Page]:
        """Those that the config reads its rows from."""
        return self.data if self.data and config.data is not None else self.shown

    @cached_property
    def page_map(self) -> PageMap:
        return PageMap(list(map(self.outline, self.shown)))

    def outline(self, page: Page) -> Outline:
        if page not in self._outlines:
            self._outlines[page] = Outline(page)
        return self._outlines[page]
