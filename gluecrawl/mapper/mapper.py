"""The built-in chooser, for one goal."""

from collections.abc import Sequence

from gluecrawl.extract.config import Config
from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.choosing.choice import Choice
from gluecrawl.mapper.choosing.columns import choose_fields, context_of
from gluecrawl.mapper.choosing.lists import choose
from gluecrawl.mapper.choosing.single_records import is_one_record, is_plainly_a_list
from gluecrawl.mapper.goal.goals import Goal
from gluecrawl.mapper.language.vocabulary import concepts
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.propose import propose_for, propose_listings, propose_single
from gluecrawl.pages.page import Page

LEAST_QUALITY = 0.07  # under this, the best list on the page is a menu


class Mapper:
    """Chooses records and fields for one goal, on whichever pages it is shown."""

    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self._outlines: dict[Page, Outline] = {}

    def listing(self, pages: Sequence[Page]) -> Choice | None:
        return self._choose(self._listing_sets(pages), self.goal, pages[0])

    def single(self, pages: Sequence[Page], goal: Goal | None = None) -> Choice | None:
        return self._choose([propose_single(self._outline(pages))], goal or self.goal, pages[0])

    def listing_or_single(self, pages: Sequence[Page]) -> Choice | None:
        listing = self.listing(pages)
        if listing and is_plainly_a_list(listing, self.goal):
            return listing
        single = self.single(pages)
        return single if single and is_one_record(single, listing, self.goal) else listing

    def within(self, config: Config, page: Page) -> Choice:
        """The choice of fields in the records that an existing config finds."""
        outline = self._outline([page])[0]
        records = propose_for(config, outline)
        return choose_fields(records, self.goal, context_of(records, outline.topic, _is_english(page)))

    def _listing_sets(self, pages: Sequence[Page]) -> list[RecordSet]:
        has_examples = any(ask.example for ask in self.goal.asks)
        sets = propose_listings(self._outline(pages), keep_adverts=self.goal.keep_adverts, thorough=has_examples)
        return [records for records in sets if records.quality >= LEAST_QUALITY or has_examples]

    def _topic(self, page: Page) -> frozenset[str]:
        """A goal that says what the records are outweighs the page: "jobs" on a shop's site have no brand."""
        subject, kinds = frozenset(self.goal.subject), frozenset().union(*(c.about for c in concepts().values()))
        return subject | (self._outlines[page].topic - (kinds if subject & kinds else frozenset()))

    def _outline(self, pages: Sequence[Page]) -> list[Outline]:
        self._outlines |= {page: Outline(page, self.goal.wants_related) for page in pages if page not in self._outlines}
        return [self._outlines[page] for page in pages]

    def _choose(self, sets: list[RecordSet], goal: Goal, page: Page) -> Choice | None:
        return choose(sets, goal, self._topic(page), _is_english(page))


def _is_english(page: Page) -> bool:
    return (page.language or "en").lower().startswith("en")
