"""Maps saved pages: propose, choose, verify. Nothing here fetches anything."""

from collections.abc import Mapping, Sequence

from gluecrawl.columns import Columns, DateOrder, Wanted, parse_columns
from gluecrawl.errors import UsageError
from gluecrawl.extract.config import Config
from gluecrawl.mapper.choosing.refusals import is_furniture, no_records, require_examples
from gluecrawl.mapper.goal.goals import read_goal
from gluecrawl.mapper.mapper import Mapper
from gluecrawl.mapper.model.client import Model, named_model
from gluecrawl.mapper.pagination import find_count, propose_pagers
from gluecrawl.mapper.verifying.doubts import add_doubts
from gluecrawl.mapper.verifying.verify import draft_config, measure
from gluecrawl.pages.page import Page


def map_pages(
    pages: Sequence[Page],
    goal: str | None = None,
    columns: Columns | None = None,
    one_row_per_page: bool = False,
    *,
    examples: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    model: str | Model | None = None,
) -> Config:
    """A config for pages of one template. Columns that they lack are in `config.missing`."""
    if not pages:
        raise UsageError("There is no page to map. Pass at least one Page.")
    wanted = Wanted(
        goal=goal, columns=parse_columns(columns or ()), examples=dict(examples or {}), date_order=date_order
    )
    mapper = Mapper(read_goal(wanted))
    if (chooser := model if isinstance(model, Model) else named_model(model)) is None:
        return _built_in(mapper, pages, wanted, one_row_per_page)
    from gluecrawl.mapper.model.leading import led_on_pages, or_built_in

    return or_built_in(
        lambda: led_on_pages(chooser, mapper, wanted, pages, one_row_per_page),
        lambda: _built_in(mapper, pages, wanted, one_row_per_page),
    )


def _built_in(mapper: Mapper, pages: Sequence[Page], wanted: Wanted, single: bool) -> Config:
    choice = mapper.single(pages) if single else mapper.listing_or_single(pages)
    if choice is None:
        raise no_records(pages[0]) if single else mapper.refusal(pages[0])
    config = draft_config(choice)
    if is_furniture(choice, config.missing):
        raise no_records(pages[0])
    require_examples(config.missing, wanted.examples, list(pages), choice)
    if not choice.records.single:
        config.pager = next(iter(propose_pagers(pages[0], choice.records.count)), None)
        config.count = find_count(pages[0], choice.records.count)
    config.notes = list(mapper.goal.notes)
    add_doubts(config, choice, None, wanted, mapper.rankers)
    measure(config, pages, [], wanted, inferred=not wanted.columns)
    return config
