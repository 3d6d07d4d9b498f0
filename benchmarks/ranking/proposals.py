"""Keeps what was proposed for a page on disk: proposing is slow, and fitting goes over each page twice."""

import hashlib
import pickle
from functools import cache

from turbohtml import Document, Element

from gluecrawl import Page
from gluecrawl.extract.cells import Reader
from gluecrawl.mapper.mapper import Mapper
from gluecrawl.mapper.outline import Outline


class Shelf:
    """The proposals for some pages, whatever the goal. Elements are stored as their numbers in the page."""

    def __init__(self, pages, folder):
        self.pages, self.folder, self._kept, self._sizes = pages, folder, {}, {}
        self._outline = cache(lambda number, related: Outline(pages[number], related))
        self._elements = cache(lambda number: pages[number].document.select("*"))

    def mapper(self, goal, rankers):
        mapper = Mapper(goal, rankers)
        key = goal.wants_related, goal.keep_adverts
        if key not in self._kept:
            self._kept[key] = self._load(key) if self._path(key).exists() else mapper.proposals(self.pages)
            self._sizes[key] = _size(self._kept[key])
        mapper.proposals = lambda pages: self._kept[key]
        return mapper

    def save(self):
        for key, proposals in self._kept.items():
            if _size(proposals) > self._sizes[key]:
                self._dump(key, proposals)

    def _path(self, key):
        return self.folder / hashlib.sha1(repr((key, [(p.url, p.html) for p in self.pages])).encode()).hexdigest()

    def _dump(self, key, proposals):
        names = {}
        for number, (page, outline) in enumerate(zip(self.pages, proposals.outlines, strict=True)):
            names |= {element: (number, place) for place, element in enumerate(self._elements(number))}
            names |= {page: (number, "page"), page.document: (number, "document")}
            names |= {outline: (number, "outline"), outline.reader: (number, "reader")}
        kinds = {Element, Document, Page, Outline, Reader}

        class Pickler(pickle.Pickler):
            def persistent_id(self, thing):
                return names.get(thing) if type(thing) in kinds else None

        for records in _sets(proposals):
            if "fields" in vars(records):
                records.find_fields = list
        draft = self._path(key).with_suffix(".part")
        with draft.open("wb") as file:
            Pickler(file).dump(proposals)
        draft.replace(self._path(key))

    def _load(self, key):
        shelf = self

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, name):
                number, what = name
                if isinstance(what, int):
                    return shelf._elements(number)[what]
                page, outline = shelf.pages[number], shelf._outline(number, key[0])
                return {"page": page, "document": page.document, "outline": outline, "reader": outline.reader}[what]

        with self._path(key).open("rb") as file:
            return Unpickler(file).load()


def _sets(proposals):
    own = vars(proposals)
    return [glance.records for glance in own.get("lists", ())] + ([own["single"]] if "single" in own else [])


def _size(proposals):
    return sum(1 + ("fields" in vars(records)) for records in _sets(proposals))
