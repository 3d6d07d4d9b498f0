"""Maps "each review" from a list of products: the rows are on the records' own pages, and take on their columns."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from msgspec import structs
from turbohtml import Element

from gluecrawl.columns import Wanted, WantedColumn
from gluecrawl.errors import MappingError
from gluecrawl.extract.cells import Reader
from gluecrawl.extract.children import BESIDE, read_children, stated_count, stays_with
from gluecrawl.extract.config import PARENT_LINK, Children, Config
from gluecrawl.extract.paging import next_fetch
from gluecrawl.mapper.choosing.choice import Choice
from gluecrawl.mapper.choosing.columns import main_link
from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.goal.goals import Goal, read_goal
from gluecrawl.mapper.language.vocabulary import concepts
from gluecrawl.mapper.language.words import stems
from gluecrawl.mapper.live.attempts import start_choice
from gluecrawl.mapper.live.sampling import Site, fetch_pages, second_page
from gluecrawl.mapper.live.site import first_listing, map_site
from gluecrawl.mapper.mapper import Mapper
from gluecrawl.mapper.model.client import Model
from gluecrawl.mapper.pagination import propose_pagers
from gluecrawl.mapper.tallies import spread
from gluecrawl.mapper.verifying.doubts import add_doubts
from gluecrawl.mapper.verifying.verify import draft_config, measure
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page
from gluecrawl.pages.urls import split

# What is said about a record, which has no name of its own; and what else is seldom found apart from a record.
REMARKS = frozenset(stems("review comment reply answer rating testimonial bid"))
PARTS = REMARKS | frozenset(stems("variant variation offer episode track ingredient chapter attachment"))
SAMPLED, MOST_SAMPLED, MAPPED_ON = 8, 24, 4
LEAST_CHANCE = 0.25
_SAID_OF_EACH = ("author", "description", "rating", "date")
_OF_PARENT = re.compile(
    r"(\b(?:each|every|all)\b.+?)\s+(?:of|on|in|for|from|under)\s+(?:each|every|all(?: the)?)\s+\w+(?:'?s)?(?: page)?",
    re.I,
)


class RememberingSite:
    """The site, with each page fetched once however many mappings ask for it."""

    def __init__(self, site: Site) -> None:
        self._site, self.max_depth = site, site.max_depth
        self.pages: dict[tuple[Fetch, bool], Page | None] = {}

    @property
    def can_render(self) -> bool:
        return self._site.can_render

    def in_scope(self, url: str) -> bool:
        return self._site.in_scope(url)

    def get(self, fetches: Sequence[Fetch], *, render: bool = False) -> list[Page | None]:
        if new := [fetch for fetch in fetches if (fetch, render) not in self.pages]:
            self.pages.update(zip([(fetch, render) for fetch in new], self._site.get(new, render=render), strict=True))
        return [self.pages[fetch, render] for fetch in fetches]


def map_family(start: Page, wanted: Wanted, site: Site, model: Model | None, other_starts: Sequence[str]) -> Config:
    """As `map_site`, but with child rows if that is what the goal asks for."""
    plain = structs.replace(wanted, goal=_OF_PARENT.sub(r"\1", wanted.goal or ""))
    goal = read_goal(plain)
    if not goal.subject:
        return map_site(start, wanted, site, model, other_starts)
    site, noun = RememberingSite(site), goal.subject[-1]
    family = Family(start, plain, goal, site, model, other_starts)
    if noun in PARTS or plain.goal != wanted.goal:
        return family.map(is_likely=True) or map_site(start, wanted, site, model, other_starts)
    # For any other goal, only the pages that its mapping fetches in any case are looked at.
    config = map_site(start, wanted, site, model, other_starts)
    seen = [page for page in site.pages.values() if page and not config.row_records(page)]
    is_unmet = bool(config.detail_link or config.doubts)
    return (is_unmet and any(len(marked(page, noun)) > 1 for page in seen) and family.map(is_likely=False)) or config


class Family:
    def __init__(
        self, start: Page, wanted: Wanted, goal: Goal, site: Site, model: Model | None, other_starts: Sequence[str]
    ) -> None:
        self.start, self.wanted, self.goal, self.site, self.model = start, wanted, goal, site, model
        self.other_starts, self.noun = other_starts, goal.subject[-1]

    def map(self, is_likely: bool) -> Config | None:
        """None if the start page lists the wanted rows itself, or its records' pages do not."""
        pages = self._record_pages(is_likely)
        if not pages:
            return None
        for_parent = [ask for ask in self.goal.asks if self._is_parents(ask, pages)]
        rows = self._children([ask for ask in self.goal.asks if ask not in for_parent], pages)
        if rows is None:
            return None
        own = {column.name for column in rows.columns}
        config = self._parents([ask for ask in self.goal.asks if ask.name not in own], pages)
        children = Children(noun=self.noun, rows=rows, order=[ask.name for ask in self.goal.asks])
        self._learn_paging(children, pages)
        config.children = children
        config.notes += [*self.goal.notes, *rows.notes]
        config.doubts += rows.doubts
        config.doubts += [
            f"The column {ask.name!r} may be wrong: no {self.noun} has one, so it is that of their record."
            for ask in self.goal.asks
            if ask not in for_parent and ask.concept and ask.concept.key in _SAID_OF_EACH
            if any(column.name == ask.name and column.selector for column in config.columns)
        ]
        config.alternatives = [offer for offer in config.alternatives if not offer.rows]  # another list has no children
        rows.notes, rows.doubts, rows.alternatives = [], [], []
        return config

    def _record_pages(self, is_likely: bool) -> list[Page]:
        """Those with the most children first."""
        if self.start.json is None and len(marked(self.start, self.noun)) > 1 and self._lists_them_itself():
            return []
        mapper = Mapper(read_goal(Wanted(goal="title and link of each item")))
        page, choice = start_choice(mapper, self.start, self.site)
        links = main_link(choice) if choice and not choice.records.single else []
        addresses = max((link.filled for link in links), key=len, default=[])
        urls = [url for url in dict.fromkeys(addresses) if self.site.in_scope(url) and url != page.url]
        if not urls or any(self.noun in stems(split(url)[1].rstrip("/").rpartition("/")[0]) for url in urls[:1]):
            return []  # each record is itself what is wanted
        pages: list[Page] = []
        for most in (SAMPLED, MOST_SAMPLED):
            pages = fetch_pages(self.site, list(map(Fetch, spread(urls, most))), page)
            pages = sorted((p for p in pages if p.json is None), key=lambda p: -len(marked(p, self.noun)))
            if pages and len(marked(pages[0], self.noun)) > 2:
                break
        return pages if pages and (marked(pages[0], self.noun) or (self.model and is_likely)) else []

    def _lists_them_itself(self) -> bool:
        choice = Mapper(self.goal).listing([self.start])
        return choice is not None and _is_marked(choice, self.noun)

    def _is_parents(self, ask: Ask, pages: list[Page]) -> bool:
        """Such as "product name", or a bare "name" where the children have none."""
        if ask.example:
            return not any(ask.example in part.text for page in pages for part in marked(page, self.noun))
        if ask.words == ("name",):
            return self.noun in REMARKS
        if len(ask.words) < 2 or ask.words[0].startswith(self.noun):
            return False
        kinds = frozenset().union(*(concept.about for concept in concepts().values()), {"parent", "item", "page"})
        return ask.words[0] in kinds or ask.words[0] in stems(split(pages[0].url)[1].rstrip("/").rpartition("/")[0])

    def _children(self, asks: list[Ask], pages: list[Page]) -> Config | None:
        if not (asks or self.goal.open_ended):
            return None
        shown = ([page for page in pages if marked(page, self.noun)] or pages)[:MAPPED_ON]
        mapper = Mapper(replace(self.goal, asks=asks, notes=[]))
        with suppress(MappingError):
            if self.model is None:
                return self._chosen(mapper, shown)
            from gluecrawl.mapper.model.leading import led_on_pages, or_built_in

            model, wanted = self.model, self._wanted(asks, f"each {self.noun}", optional=True)
            rows = or_built_in(
                lambda: led_on_pages(model, mapper, wanted, shown, False), lambda: self._chosen(mapper, shown)
            )
            # What the children lack is looked for in their parents.
            rows.doubts = [doubt for doubt in rows.doubts if not doubt.startswith("Could not find")]
            rows.notes = [note for note in rows.notes if "left out" not in note]
            return structs.replace(rows, columns=[column for column in rows.columns if column.selector])
        return None

    def _chosen(self, mapper: Mapper, pages: list[Page]) -> Config:
        choices = [choice for choice in mapper.listings(pages) if _is_marked(choice, self.noun)]
        choices += [
            mapper.within(Config(row_selector=css, columns=[]), pages[0]) for css in _selectors(pages[0], self.noun)
        ]
        for choice in choices:
            choice.picks = {name: pick for name, pick in choice.picks.items() if pick.chance >= LEAST_CHANCE}

        def merit(choice: Choice) -> tuple[int, int, float]:
            """A selector must also find a child that has no sibling."""
            config = draft_config(choice)
            found = sum(bool(config.row_records(page)) for page in pages)
            return len(choice.picks), found, sum(pick.chance for pick in choice.picks.values())

        if not any(choice.picks for choice in choices):
            raise MappingError(f"The records' pages have no list of each {self.noun}.")
        choice = max(choices, key=merit)
        shown = [draft_config(choice).rows(page, raw=True) for page in pages]
        if len(shown) > 2 and all(rows == shown[0] for rows in shown):
            choice.picks = {
                name: replace(pick, doubt="every record's page shows the same values")
                for name, pick in choice.picks.items()
            }
        choice = replace(choice, asks=[ask for ask in choice.asks if ask.name in choice.picks], rivals=[])
        rows = draft_config(choice)
        add_doubts(rows, choice, None, self.wanted, None)
        rows.doubts += [
            f"The column {name!r} may be wrong: it reads {pick.field.samples[0][:60]!r}, and little confirms that."
            for name, pick in choice.picks.items()
            if pick.chance < 2 * LEAST_CHANCE and not pick.doubt and pick.field.samples
        ]
        measure(rows, pages, [], self.wanted, inferred=not self.wanted.columns)
        return rows

    def _parents(self, asks: list[Ask], pages: list[Page]) -> Config:
        wanted = self._wanted(asks, "each item")
        if self.goal.open_ended:
            wanted = Wanted(goal="name of each item")
        elif not asks:
            wanted = Wanted(goal="link of each item", columns=(WantedColumn(PARENT_LINK, "url"),))
        config = map_site(self.start, wanted, self.site, self.model, self.other_starts)
        listing = first_listing(config, self.start, self.site)
        records, sampled = config.row_records(listing), {page.request.url for page in pages}
        links = [config.detail_link] if config.detail_link else []
        links += [field.locator for field in main_link(Mapper(self.goal).within(config, listing))]
        link = max(links, key=lambda one: len(sampled & set(Reader(listing).texts(one, records))), default=None)
        if link is None or sampled.isdisjoint(Reader(listing).texts(link, records)):
            raise MappingError(
                f"Each {self.noun} is on a page such as {pages[0].url}, but the rows that have "
                f"{', '.join(column.name for column in config.columns)} do not link there. Leave those columns out."
            )
        config.detail_link = link
        return config

    def _wanted(self, asks: list[Ask], subject: str, optional: bool = False) -> Wanted:
        """The part of what is wanted that these columns are."""
        names = {ask.name for ask in asks}
        columns = [structs.replace(c, optional=c.optional or optional) for c in self.wanted.columns if c.name in names]
        return Wanted(
            goal=f"{', '.join(ask.phrase for ask in asks)} of {subject}" if asks else subject,
            columns=tuple(columns),
            examples={name: value for name, value in self.wanted.examples.items() if name in names},
            date_order=self.wanted.date_order,
        )

    def _learn_paging(self, children: Children, pages: list[Page]) -> None:
        rows = children.rows
        for page in pages[:MAPPED_ON]:
            count = len(rows.row_records(page))
            pagers = [
                pager
                for pager in (propose_pagers(page, count) if count and not rows.pager else ())
                if (fetch := next_fetch(pager, page, count)) and stays_with(page.url, fetch, self.noun)
            ]
            rows.pager = second_page(rows, page, self.site, pagers)[0] if pagers else rows.pager
        found = [read_children(children, page, True) for page in pages]
        stated, most = [stated_count(page, self.noun) or 0 for page in pages], max(len(each.rows) for each in found)
        # A count is believed if every sample bears it out. Only a full page may state more than it shows.
        children.counted = any(stated) and all(
            count == len(each.rows) or (count > len(each.rows) and bool(each.further or len(each.rows) == most))
            for count, each in zip(stated, found, strict=True)
        )


def marked(page: Page, noun: str) -> list[Element]:
    """The elements that a class, or the box or heading over them, calls by the noun."""
    if page.json is not None:
        return []
    if selectors := _selectors(page, noun):
        return [part for part in page.document.select(selectors[0]) if not part.closest(BESIDE)]
    boxes = [part for part in page.document.select("[id], [class], table") if _names_box(part, noun)]
    for heading in page.document.select("h2, h3, h4, caption, summary"):
        if _heads(heading.text, noun):
            boxes += islice((node for node in heading.next_siblings if isinstance(node, Element)), 1)
    boxes = [box for box in boxes if not box.closest(BESIDE)]
    groups = [box.select("tr:has(td)") or box.select("li") or box.select(":scope > :has(*)") for box in boxes]
    return max(groups, key=len, default=[])


def _selectors(page: Page, noun: str) -> list[str]:
    """For the elements that are each one child: `.review` and `.product-review`, but not `.review-count`."""
    found: dict[str, None] = {}
    for part in page.document.select(":is([class], [itemprop]):has(> * + *, > * > * + *):not(body, form, main)"):
        if part.closest(BESIDE):
            continue
        if (prop := part.attr("itemprop")) and prop.isalpha() and prop.lower() == noun:
            found[f'[itemprop="{prop}"]'] = None
        for name in (part.attr("class") or "").split():
            if re.fullmatch(rf"(?:[a-z]+[-_]+)?{re.escape(noun)}(?:[-_]*(?:item|card|row|entry))?", name, re.I):
                found[f"{part.tag}.{name}"] = None
    return list(found)[:2]


def _names_box(part: Element, noun: str) -> bool:
    names = f"{part.attr('id') or ''} {part.attr('class') or ''}".lower().split()
    stem = re.escape(noun.removesuffix("y"))
    return any(re.fullmatch(rf"(?:[a-z]+[-_]+)?{stem}(?:y?[-_]*(?:list|table)|ies|e?s)", name) for name in names)


def _heads(text: str, noun: str) -> bool:
    words = [word for word in stems(text) if not word.isdigit()]
    return len(words) <= 3 and words[-1:] == [noun]


def _is_marked(choice: Choice, noun: str) -> bool:
    """Whether the records are those elements, or wrap little else."""
    sample = choice.records.samples[0]
    named = set(marked(sample.reader.page, noun))
    records = [record for record in sample.records if isinstance(record, Element)]

    def is_named(record: Element) -> bool:
        return record in named or any(
            part in named and len(part.text) > 0.8 * len(record.text.strip()) for part in record.select("*")
        )

    return bool(records) and 2 * sum(map(is_named, records[:20])) > len(records[:20])
