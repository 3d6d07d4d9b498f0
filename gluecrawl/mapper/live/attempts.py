"""Tries one choice of records on a live site: in a browser if need be, on its second page, and on detail pages."""

from dataclasses import dataclass
from itertools import islice

from turbohtml import Element

from gluecrawl.columns import Row
from gluecrawl.extract.config import Config
from gluecrawl.extract.counts import read_count
from gluecrawl.extract.paging.onward import onward_evidence
from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.choosing.choice import Choice
from gluecrawl.mapper.choosing.columns import choose_fields, main_link
from gluecrawl.mapper.choosing.refusals import no_records
from gluecrawl.mapper.choosing.single_records import FAIR_QUALITY
from gluecrawl.mapper.live.details import Details, add_details
from gluecrawl.mapper.live.paging import Paging, second_page
from gluecrawl.mapper.live.sampling import Site
from gluecrawl.mapper.mapper import Mapper
from gluecrawl.mapper.pagination import find_count, propose_pagers
from gluecrawl.mapper.verifying.sampled import row_count, sampled_rows
from gluecrawl.mapper.verifying.verify import draft_config
from gluecrawl.pages.page import Page

MENU_QUALITY = 0.25
ENDLESS = "[class*=infinite], [id*=infinite], [class*=sentinel], [id*=sentinel], [data-infinite-scroll]"


@dataclass
class Attempt:
    config: Config
    choice: Choice
    listings: list[Page]
    details: Details

    @property
    def is_poor(self) -> bool:
        """The records may be a menu or a list of categories."""
        missing = len(self.config.missing)
        is_bare = self.choice.records.quality < MENU_QUALITY
        return self.details.are_listings or 2 * missing >= len(self.config.columns) or (is_bare and missing > 0)

    @property
    def has_subheadings(self) -> bool:
        """The rows lead to parts of pages, though the columns that are read there are those of a whole page."""
        return bool(self.config.detail_link) and all("#" in page.request.url for page in self.details.pages)


def start_choice(mapper: Mapper, start: Page, site: Site) -> tuple[Page, Choice | None]:
    """The start page is rendered only if its HTML does not give what is wanted, or only a script pages it."""
    choice = mapper.listing_or_single([start])
    if start.rendered or start.json is not None:
        return start, choice
    in_data = choice is not None and choice.records.data is not None and choice.has_most_columns
    is_shell = start.needs_browser and not in_data
    if is_shell and not site.can_render:
        raise no_records(start)
    if not site.can_render or not (is_shell or _scripts_may_add(start, choice)):
        return start, choice
    rendered = site.get([start.request], render=True)[0]
    better = mapper.listing_or_single([rendered]) if rendered else None
    if rendered and (is_shell or (better and _gives_more(better, choice))):
        return rendered, better
    return start, choice


def _scripts_may_add(page: Page, choice: Choice | None) -> bool:
    if page.document.select_one("script, [onclick]") is None:
        return False
    if choice is None or (len(choice.picks) < len(choice.asks) and choice.records.quality < MENU_QUALITY):
        return True
    if choice.records.single or propose_pagers(page, choice.records.count):
        return False
    claim = read_count(find_count(page, choice.records.count), page)
    return (
        bool(onward_evidence(page))
        or (claim.rows or 0) > choice.records.count
        or page.document.select_one(ENDLESS) is not None
        or _has_lone_button(choice.records)
    )


def _has_lone_button(records: RecordSet) -> bool:
    """One button right under the list may load more, in words that we do not know."""
    last = records.samples[0].records[-1]
    for level in islice((last, *last.ancestors), 3) if isinstance(last, Element) else ():
        below = next((node for node in level.next_siblings if node.text.strip()), None)
        if below is not None:
            buttons = [below, *below.select("button")] if isinstance(below, Element) else []
            return [e.text.strip() for e in buttons if e.matches("button:not(form *)")] == [below.text.strip()]
    return False


def _gives_more(rendered: Choice, plain: Choice | None) -> bool:
    if plain is None or rendered.worth > 1.2 * plain.worth:
        return True
    return len(rendered.picks) >= len(plain.picks) and rendered.records.count > plain.records.count


def try_choice(mapper: Mapper, page: Page, choice: Choice, others: list[Page], site: Site) -> Attempt:
    config, single = draft_config(choice), choice.records.single
    paging = Paging() if single else second_page(config, page, site)
    listings = [page, *others, *filter(None, [paging.second])]
    if len(listings) > 1 and (single or config.missing or not _holds_on(config, listings)):
        choice = (mapper.single(listings) if single else mapper.listing(listings)) or choice
    return _completed(mapper, draft_config(choice), choice, listings, paging, site)


def try_index(mapper: Mapper, page: Page, tried: Attempt | None, site: Site) -> Attempt | None:
    """The page's clearest list of links, if the pages that it leads to have what is wanted.

    Lists are chosen by the columns that they have, so one that only names its records may have lost to any other.
    """
    lists = [glance.records for glance in mapper.proposals([page]).lists if glance.records.quality >= FAIR_QUALITY]
    records = max((each for each in lists if _is_index(each)), key=lambda each: each.quality, default=None)
    if records is None or mapper.goal.open_ended or (tried and tried.choice.records.selector == records.selector):
        return None
    choice = choose_fields(records, mapper.goal, mapper.context(records, [page]), mapper.rankers)
    if not (links := main_link(choice)):
        return None
    if tried and not tried.is_poor:  # a person is to decide between them
        choice.worth, choice.rivals = tried.choice.worth, [tried.choice]
    config = draft_config(choice)
    config.detail_link = links[0].locator  # without it, records that have no column would be no rows
    paging = second_page(config, page, site)
    attempt = _completed(mapper, config, choice, [page, *filter(None, [paging.second])], paging, site)
    lacks_more = tried is not None and len(config.missing) > len(tried.config.missing)
    return attempt if attempt.details.choice and not (attempt.is_poor or lacks_more) else None


def _is_index(records: RecordSet) -> bool:
    """Each record leads to a whole page. A link to a part of one is a subheading in a table of contents."""
    links = [field for field in records.fields if field.kind == "link" and field.fill > 0.7 and field.variety > 0.7]
    return any(not any("#" in url for url in link.filled) for link in links)


def _completed(
    mapper: Mapper, config: Config, choice: Choice, listings: list[Page], paging: Paging, site: Site
) -> Attempt:
    page = listings[0]
    config.needs_browser = page.rendered
    if choice.records.single:
        return Attempt(config, choice, listings, Details())
    paging.apply_to(config)
    config.count = find_count(page, row_count(config, page))
    return Attempt(config, choice, listings, add_details(mapper, config, choice, page, site))


def _holds_on(config: Config, pages: list[Page]) -> bool:
    """Whether the columns that the first page fills are filled on the others too."""
    first, *others = (sampled_rows(config, page) for page in pages)

    def fill(rows: list[Row], name: str) -> float:
        return sum(row[name] is not None for row in rows) / (len(rows) or 1)

    return all(
        fill(rows, column.name) >= fill(first, column.name) - 0.05 for rows in others for column in config.columns
    )
