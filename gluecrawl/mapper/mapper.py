"""The built-in chooser, for one goal."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from gluecrawl.errors import MappingError
from gluecrawl.extract.config import Config
from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.choosing.choice import Choice, Context
from gluecrawl.mapper.choosing.columns import choose_fields, context_of
from gluecrawl.mapper.choosing.list_features import Glance, glances_at
from gluecrawl.mapper.choosing.lists import best_of, held_examples, look_into
from gluecrawl.mapper.choosing.rankers import Rankers, fitted_rankers
from gluecrawl.mapper.choosing.refusals import lacking, no_records
from gluecrawl.mapper.choosing.single_records import FAIR_QUALITY, is_one_record, is_plainly_a_list
from gluecrawl.mapper.goal.goals import Goal
from gluecrawl.mapper.language.vocabulary import concepts
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.propose import propose_for, propose_listings, propose_single
from gluecrawl.pages.page import Page


class Proposals:
    """What is proposed on some pages. Each part is worked out once, when it is first wanted."""

    def __init__(self, outlines: list[Outline], keep_adverts: bool) -> None:
        self.outlines, self.keep_adverts = outlines, keep_adverts

    @cached_property
    def lists(self) -> list[Glance]:
        return glances_at(propose_listings(self.outlines, keep_adverts=self.keep_adverts), self.outlines[0])

    @cached_property
    def single(self) -> RecordSet:
        return propose_single(self.outlines)


class Mapper:
    """Chooses records and fields for one goal, on whichever pages it is shown."""

    def __init__(self, goal: Goal, rankers: Rankers | None = None) -> None:
        self.goal = goal
        self.rankers = rankers or fitted_rankers()
        self._outlines: dict[Page, Outline] = {}
        self._proposals: dict[tuple[Page, ...], Proposals] = {}

    def listing(self, pages: Sequence[Page]) -> Choice | None:
        return best_of(self.listings(pages), self.rankers)

    def listings(self, pages: Sequence[Page]) -> list[Choice]:
        """A choice in each of the lists that may be the one."""
        glances, goal = self.proposals(pages).lists, self.goal
        for glance in glances:
            glance.sample_rows_with([ask.example for ask in goal.asks if ask.example])
        choices = look_into(glances, goal, lambda records: self._fields_in(records, pages), self.rankers)
        held = held_examples(choices)
        elsewhere = [ask for ask in goal.asks if ask.example and ask.name not in held]
        if not elsewhere or (elsewhere == goal.asks and not goal.open_ended):
            return choices
        # Such an example may be from a record's own page, so it must not count against the list.
        rest = replace(goal, asks=[ask for ask in goal.asks if ask not in elsewhere])
        choices = look_into(glances, rest, lambda records: self._fields_in(records, pages, rest), self.rankers)
        return [replace(choice, asks=list(dict.fromkeys([*goal.asks, *choice.asks]))) for choice in choices]

    def single(self, pages: Sequence[Page], goal: Goal | None = None) -> Choice | None:
        choice = self._fields_in(self.proposals(pages).single, pages, goal)
        return choice if choice.picks else None

    def listing_or_single(self, pages: Sequence[Page]) -> Choice | None:
        listing = self.listing(pages)
        if listing and is_plainly_a_list(listing, self.goal):
            return listing
        single = self.single(pages)
        return single if single and is_one_record(single, listing, self.goal) else listing

    def within(self, config: Config, page: Page) -> Choice:
        """The choice of fields in the records that an existing config finds."""
        return self._fields_in(propose_for(config, self.proposals([page]).outlines[0]), [page])

    def refusal(self, page: Page) -> MappingError:
        """Where nothing was found. The page may still list things, with other fields than those that were asked for."""
        records = [glance.records for glance in self.proposals([page]).lists[:1]]
        if self.goal.asks and records and records[0].quality >= FAIR_QUALITY and records[0].has_figures:
            examples = {ask.name: ask.example for ask in self.goal.asks if ask.example}
            return lacking([ask.name for ask in self.goal.asks], examples, self._fields_in(records[0], [page]))
        return no_records(page)

    def proposals(self, pages: Sequence[Page]) -> Proposals:
        self._outlines |= {page: Outline(page, self.goal.wants_related) for page in pages if page not in self._outlines}
        fresh = Proposals([self._outlines[page] for page in pages], self.goal.keep_adverts)
        return self._proposals.setdefault(tuple(pages), fresh)

    def context(self, records: RecordSet, pages: Sequence[Page]) -> Context:
        """A goal that says what the records are outweighs the page: "jobs" on a shop's site have no brand."""
        subject, kinds = frozenset(self.goal.subject), frozenset().union(*(c.about for c in concepts().values()))
        topic = subject | (self.proposals(pages).outlines[0].topic - (kinds if subject & kinds else frozenset()))
        return context_of(records, topic, (pages[0].language or "en").lower().startswith("en"))

    def _fields_in(self, records: RecordSet, pages: Sequence[Page], goal: Goal | None = None) -> Choice:
        return choose_fields(records, goal or self.goal, self.context(records, pages), self.rankers)
