"""Maps saved pages: propose, choose, verify. Nothing here fetches anything."""

from collections.abc import Mapping, Sequence

from gluecrawl.columns import Columns, DateOrder, Wanted, parse_columns
from gluecrawl.errors import MappingError, UsageError
from gluecrawl.extract.config import Config
from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.choosing.choice import Choice
from gluecrawl.mapper.choosing.columns import choose_fields, context_of
from gluecrawl.mapper.choosing.lists import choose
from gluecrawl.mapper.choosing.refusals import is_furniture, lacking, no_records
from gluecrawl.mapper.choosing.single_records import is_one_record, is_plainly_a_list
from gluecrawl.mapper.goal.goals import Goal, read_goal
from gluecrawl.mapper.language.vocabulary import concepts
from gluecrawl.mapper.model.chooser import ModelChooser
from gluecrawl.mapper.model.client import Usage, configured_model
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.pagination import find_count, propose_pagers
from gluecrawl.mapper.propose import propose_for, propose_listings, propose_single
from gluecrawl.mapper.verifying.verify import draft_config, measure
from gluecrawl.pages.page import Page

LEAST_QUALITY = 0.07  # under this, the best list on the page is a menu


class Mapper:
    """Chooses records and fields for one goal, on whichever pages it is shown."""

    def __init__(self, goal: Goal, usage: Usage) -> None:
        self.goal = goal

        self.model = ModelChooser(goal, usage) if configured_model() else None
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

    def reviewed(self, choice: Choice | None, pages: Sequence[Page], *, single: bool = False) -> Choice | None:
        """The choice after the configured model, if there is one, has had its say."""
        if self.model is None:
            return choice
        outlines = self._outline(pages)
        sets = [propose_single(outlines)] if single or (choice and choice.records.single) else self._listing_sets(pages)
        topic, english = self._topic(pages[0]), _is_english(pages[0])
        return self.model.review(
            choice, (choose_fields(records, self.goal, context_of(records, topic, english)) for records in sets)
        )

    def refusal(self, error: MappingError) -> MappingError:
        """A model that failed must not look like a column that the site lacks."""
        return MappingError(f"{error} {self.model.failure}") if self.model and self.model.failure else error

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


def map_pages(
    pages: Sequence[Page],
    goal: str | None = None,
    columns: Columns | None = None,
    one_row_per_page: bool = False,
    *,
    examples: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    usage: Usage | None = None,
) -> Config:
    """A config for pages of one template. Columns that they lack are in `config.missing`."""
    if not pages:
        raise UsageError("There is no page to map. Pass at least one Page.")
    named = parse_columns(columns or ())
    wanted = Wanted(goal=goal, columns=named, examples=dict(examples or {}), date_order=date_order)
    mapper = Mapper(read_goal(wanted), usage or Usage())
    choice = mapper.single(pages) if one_row_per_page else mapper.listing_or_single(pages)
    choice = mapper.reviewed(choice, pages, single=one_row_per_page)
    if choice is None:
        raise mapper.refusal(no_records(pages[0]))
    config = draft_config(choice)
    if is_furniture(choice, config.missing):
        raise mapper.refusal(no_records(pages[0]))
    if unseen := [name for name in config.missing if name in wanted.examples]:
        raise lacking(unseen, wanted.examples, choice)
    if not choice.records.single:
        config.pager = next(iter(propose_pagers(pages[0], choice.records.count)), None)
        config.count = find_count(pages[0], choice.records.count)
    config.notes = list(mapper.goal.notes)
    measure(config, pages, [], wanted, inferred=not named)
    return config
