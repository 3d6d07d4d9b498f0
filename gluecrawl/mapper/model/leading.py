"""Lets a model lead a mapping, and leaves the built-in result where it cannot."""

from collections.abc import Callable, Iterator, Sequence

from gluecrawl.columns import Wanted
from gluecrawl.errors import MappingError
from gluecrawl.extract.config import Config
from gluecrawl.mapper.answers.draft import Tried
from gluecrawl.mapper.choosing.choice import Choice
from gluecrawl.mapper.live.discovery import find_endpoint, find_listing
from gluecrawl.mapper.live.sampling import SavedPages, Site, fetch_pages
from gluecrawl.mapper.mapper import Mapper
from gluecrawl.mapper.model.client import Model, ModelError
from gluecrawl.mapper.model.conversation import Conversation
from gluecrawl.mapper.pagination import propose_pagers
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page

SAW_NONE = "The model could not find the wanted records, so these are the built-in mapper's choice."


def or_built_in(led: Callable[[], Config | None], built_in: Callable[[], Config]) -> Config:
    """A model that failed is named in the result or the refusal, so that it is not taken for a fault of the site."""
    failure = None
    try:
        if config := led():
            return config
    except ModelError as error:
        failure = f"{error} The built-in mapper was used instead."
    try:
        config = built_in()
    except MappingError as error:
        raise MappingError(f"{error} {failure}") if failure else error from None
    if failure:
        config.notes.append(failure)
    else:
        config.doubts.append(SAW_NONE)
    return config


def led_on_pages(model: Model, mapper: Mapper, wanted: Wanted, pages: Sequence[Page], single: bool) -> Config | None:
    tried = Conversation(model, wanted, SavedPages(pages)).lead(pages, single=single)
    return tried.measured(wanted, mapper.goal.notes) if tried else None


def led_on_site(
    model: Model,
    mapper: Mapper,
    wanted: Wanted,
    page: Page,
    choice: Choice | None,
    site: Site,
    other_starts: Sequence[str],
) -> Config | None:
    """`choice` is the built-in one on the start page. It only tells whether a JSON call holds what the page shows."""
    conversation = Conversation(model, wanted, site)
    tried = _on_endpoint(conversation, mapper, page, choice) if choice and not other_starts else None
    for place, is_beyond in _places(mapper, page, site) if tried is None else ():
        others = [] if is_beyond else fetch_pages(site, list(map(Fetch, other_starts)), place)
        if tried := conversation.lead([place, *others]):
            tried.config.follow_links = is_beyond
            break
    return tried.finished(wanted, mapper.goal.notes) if tried else None


def _on_endpoint(conversation: Conversation, mapper: Mapper, page: Page, shown: Choice) -> Tried | None:
    """Replays then need no browser."""
    call, _ = find_endpoint(mapper, page, shown, conversation.site) or (None, None)
    if call is None or (tried := conversation.lead([call])) is None or tried.config.missing:
        return None
    tried.config.endpoint = call.request
    count = shown.records.count
    is_whole = len(tried.config.row_records(call)) >= count and not propose_pagers(page, count)
    return tried if tried.config.pager or is_whole else None


def _places(mapper: Mapper, start: Page, site: Site) -> Iterator[tuple[Page, bool]]:
    """Where the records may be, and whether that is beyond the start page."""
    yield start, False
    if site.can_render and not start.rendered and start.document.select_one("script") is not None:
        yield from ((rendered, False) for rendered in site.get([start.request], render=True) if rendered)
    if found := find_listing(mapper, start, None, site):
        yield found[0], True
