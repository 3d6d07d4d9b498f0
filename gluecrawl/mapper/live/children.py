"""Maps "each review" from a list of products: the rows are on the records' own pages, and take on their columns."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from msgspec import structs

from gluecrawl.columns import Wanted, WantedColumn
from gluecrawl.errors import MappingError
from gluecrawl.extract.cells import Reader
from gluecrawl.extract.children import link_to_more, read_children, stated_count, stays_with
from gluecrawl.extract.config import PARENT_LINK, Children, Config
from gluecrawl.extract.paging import next_fetch
from gluecrawl.mapper.choosing.choice import Choice, Pick
from gluecrawl.mapper.choosing.columns import main_link
from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.goal.goals import Goal, read_goal
from gluecrawl.mapper.goal.parents import PARTS, REMARKS, may_mean_the_same, owner_in, without_parent
from gluecrawl.mapper.language.words import same_word, stems
from gluecrawl.mapper.live.attempts import start_choice
from gluecrawl.mapper.live.child_choice import choose_children, folder_of
from gluecrawl.mapper.live.child_marks import is_about, is_marked, marked
from gluecrawl.mapper.live.paging import second_page
from gluecrawl.mapper.live.sampling import Site, fetch_pages
from gluecrawl.mapper.live.site import first_listing, map_site
from gluecrawl.mapper.mapper import Mapper
from gluecrawl.mapper.model.client import Model
from gluecrawl.mapper.pagination import propose_pagers
from gluecrawl.mapper.tallies import spread
from gluecrawl.mapper.verifying.doubts import WRONG_LIST, settled
from gluecrawl.mapper.verifying.verify import draft_column, draft_config
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page
from gluecrawl.pages.urls import split

SAMPLED, MOST_SAMPLED, MAPPED_ON = 8, 24, 4
_SAID_OF_EACH = ("author", "description", "rating", "date")
_GROUP_HEADING = re.compile(r"(?:\.\./)*preceding-sibling::h[1-6]\[1\]")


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
    text, owner = without_parent(wanted.goal or "")
    plain = structs.replace(wanted, goal=text)
    goal = read_goal(plain)
    if not goal.subject:
        return map_site(start, wanted, site, model, other_starts)
    site, noun = RememberingSite(site), goal.subject[-1]
    family = Family(start, plain, goal, site, model, other_starts, owner)
    if family.is_likely:
        return family.map() or family.map_plainly(wanted)
    # For any other goal, the pages that its mapping fetches in any case have to speak for it.
    config = map_site(start, wanted, site, model, other_starts)
    is_unmet = bool(config.detail_link or config.doubts)
    is_possible = any(
        ((is_unmet or config.follow_links) and family.is_owner(page))
        or (is_unmet and not config.row_records(page) and len(marked(page, noun)) > 1)
        for page in filter(None, site.pages.values())
    )
    return (is_possible and family.map()) or config


class Family:
    def __init__(
        self,
        start: Page,
        wanted: Wanted,
        goal: Goal,
        site: Site,
        model: Model | None,
        other_starts: Sequence[str],
        owner: str | None,
    ) -> None:
        """`owner` is what the goal's sentence calls the records, if it does."""
        self.start, self.wanted, self.goal, self.site, self.model = start, wanted, goal, site, model
        self.other_starts, self.noun = other_starts, goal.subject[-1]
        self.is_likely = self.noun in PARTS or owner is not None
        owners = [owner, *(owner_in(ask, self.noun) for ask in goal.asks)]
        self.owner = next((word for word in owners if word and word != "page"), None)
        self._is_listed_itself = False

    def map(self) -> Config | None:
        """None if the start page lists the wanted rows itself, or its records' pages do not."""
        records = self._record_pages()
        if not records:
            return None
        pages = self._fullest_first(with_children(self.site, records, self.noun))
        if not (marked(pages[0], self.noun) or self._may_be_unmarked(records[0]) or (self.model and self.is_likely)):
            return None
        for_parent = [ask for ask in self.goal.asks if self._is_parents(ask, pages)]
        rows = self._children([ask for ask in self.goal.asks if ask not in for_parent], pages, records)
        if rows is None:
            return None
        own = {column.name for column in rows.columns}
        config = self._parents([ask for ask in self.goal.asks if ask.name not in own], records)
        children = Children(noun=self.noun, rows=rows, order=[ask.name for ask in self.goal.asks])
        self._learn_paging(children, pages, records)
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

    def map_plainly(self, wanted: Wanted) -> Config:
        """With a row for each record of the start page, which is wrong if those only have what is wanted."""
        config = map_site(self.start, wanted, self.site, self.model, self.other_starts)
        if self._own_list and not self.model:
            config = self._named_by_headings(config, self._own_list)
        is_of_another = self.noun in REMARKS or (self.noun in PARTS and self.owner)
        is_suspect = is_of_another and (config.detail_link or self.owner)
        if is_suspect and not (self._is_listed_itself or is_about(self.start, self.noun)):
            config.doubts.append(
                f"{WRONG_LIST}. Each is a record of the start page, and no list of each {self.noun} was found on the "
                "records' own pages. If scripts add it, try --mode browser."
            )
        return config

    def is_owner(self, page: Page) -> bool:
        """Whether its address calls it what the goal calls the records: /ticket/7 or /viewtopic.php."""
        return any(same_word(self.owner, word) for word in stems(split(page.url)[1])) if self.owner else False

    def _may_be_unmarked(self, record: Page) -> bool:
        """Whether a list that nothing calls by the noun may be taken, if it has the wanted columns."""
        is_named = self.owner and self.is_owner(record) and not may_mean_the_same(self.noun, self.owner)
        is_of_another = self.noun in REMARKS or (self.owner and self.is_likely) or is_named
        return bool(is_of_another) and not is_about(self.start, self.noun)

    def _record_pages(self) -> list[Page]:
        if self._own_list is not None:
            self._is_listed_itself = True
            return []
        mapper = Mapper(read_goal(Wanted(goal="title and link of each item")))
        page, choice = start_choice(mapper, self.start, self.site)
        links = main_link(choice) if choice and not choice.records.single else []
        addresses = max((link.filled for link in links), key=len, default=[])
        urls = [url for url in dict.fromkeys(addresses) if self.site.in_scope(url) and url != page.url]
        self._is_listed_itself = any(self.noun in stems(folder_of(url)) for url in urls[:1])
        pages: list[Page] = []
        for most in (SAMPLED, MOST_SAMPLED) if urls and not self._is_listed_itself else ():
            pages = [p for p in fetch_pages(self.site, list(map(Fetch, spread(urls, most))), page) if p.json is None]
            if any(len(marked(each, self.noun)) > 2 for each in with_children(self.site, pages, self.noun)):
                break
        return self._fullest_first(pages)

    def _fullest_first(self, pages: list[Page]) -> list[Page]:
        return sorted(pages, key=lambda page: (-len(marked(page, self.noun)), -len(page.text)))

    @cached_property
    def _own_list(self) -> Choice | None:
        """The wanted rows, if they are on the start page."""
        choice = Mapper(self.goal).listing([self.start]) if len(marked(self.start, self.noun)) > 1 else None
        return choice if choice and is_marked(choice, self.noun) else None

    def _named_by_headings(self, config: Config, own: Choice) -> Config:
        """Where one page has each record's children under the record's name."""
        fields = [field for field in own.records.fields if _GROUP_HEADING.fullmatch(field.locator.selector or "")]
        heading = next((field for field in fields if field.variety > 0 and field.fill == 1), None)
        names = [ask for ask in self.goal.asks if ask.words[-1:] in (("name",), ("title",), (self.owner,))]
        ask = next((ask for ask in names if not ask.example and self._is_parents(ask, [self.start])), None)
        if not (heading and ask and config.row_selector == draft_config(own).row_selector):
            return config
        config = settled(config, [ask.name])
        columns = {column.name: column for column in config.columns}
        columns[ask.name] = draft_column(ask, Pick(heading, 1.0), own.records, "listing")
        columns[ask.name].fill, columns[ask.name].samples = 1.0, heading.samples
        config.columns = [columns[each.name] for each in self.goal.asks if each.name in columns]
        return config

    def _is_parents(self, ask: Ask, pages: list[Page]) -> bool:
        """Such as "product name", or a bare "name" where the children have none."""
        if ask.example:
            parts = [part for page in pages for part in marked(page, self.noun)]
            if parts:
                return not any(ask.example in part.text for part in parts)
        if ask.words == ("name",) or (ask.words == ("title",) and self.noun != "review"):
            return self.noun in REMARKS
        if owner_in(ask, self.noun) or ask.words[:1] == (self.owner,):
            return True
        return len(ask.words) > 1 and ask.words[0] != self.noun and ask.words[0] in stems(folder_of(pages[0].url))

    def _children(self, asks: list[Ask], pages: list[Page], records: list[Page]) -> Config | None:
        if not (asks or self.goal.open_ended):
            return None
        shown = ([page for page in pages if marked(page, self.noun)] or pages)[:MAPPED_ON]
        mapper = Mapper(replace(self.goal, asks=asks, notes=[]))
        chosen = partial(
            choose_children, mapper, self.wanted, shown, pages if self._may_be_unmarked(records[0]) else []
        )
        with suppress(MappingError):
            if self.model is None:
                return chosen()
            from gluecrawl.mapper.model.leading import led_on_pages, or_built_in

            model, wanted = self.model, self._wanted(asks, f"each {self.noun}", optional=True)
            rows = or_built_in(lambda: led_on_pages(model, mapper, wanted, shown, False), chosen)
            # What the children lack is looked for in their parents.
            rows.doubts = [doubt for doubt in rows.doubts if not doubt.startswith("Could not find")]
            rows.notes = [note for note in rows.notes if "left out" not in note]
            return structs.replace(rows, columns=[column for column in rows.columns if column.selector])
        return None

    def _parents(self, asks: list[Ask], pages: list[Page]) -> Config:
        wanted = self._wanted(asks, f"each {self.owner or 'item'}")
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

    def _learn_paging(self, children: Children, pages: list[Page], records: list[Page]) -> None:
        rows = children.rows
        for page in pages[:MAPPED_ON]:
            count = len(rows.row_records(page))
            pagers = [
                pager
                for pager in (propose_pagers(page, count) if count and not rows.pager else ())
                if (fetch := next_fetch(pager, page, count)) and stays_with(page.url, fetch, self.noun)
            ]
            rows.pager = second_page(rows, page, self.site, pagers).pager if pagers else rows.pager
        found = [read_children(children, page, True) for page in records]
        stated, most = [stated_count(page, self.noun) or 0 for page in records], max(len(each.rows) for each in found)
        # A count is believed if every sample bears it out. Only a full page may state more than it shows.
        children.counted = any(stated) and all(
            count == len(each.rows) or (count > len(each.rows) and bool(each.further or len(each.rows) == most))
            for count, each in zip(stated, found, strict=True)
        )


def with_children(site: Site, records: list[Page], noun: str) -> list[Page]:
    """Each record's page, or else the page of its own that has all its children."""
    pages = []
    for page in records:
        link = None if marked(page, noun) else link_to_more(page, noun, [])
        pages += fetch_pages(site, [link] if link else [], page) or [page]
    return pages
