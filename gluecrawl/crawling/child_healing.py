"""Healing a config that has child rows: the records and their children change apart, and are healed apart."""

from collections.abc import Collection, Sequence
from heapq import nlargest

from msgspec.structs import replace

from gluecrawl.columns import Row, Wanted
from gluecrawl.crawling import verdicts
from gluecrawl.crawling.child_plan import families
from gluecrawl.crawling.plan import Plan
from gluecrawl.errors import MappingError
from gluecrawl.extract.cells import Locator, Reader
from gluecrawl.extract.children import read_children
from gluecrawl.extract.config import Children, Config
from gluecrawl.mapper.choosing.columns import main_link
from gluecrawl.mapper.goal.goals import read_goal
from gluecrawl.mapper.heal import heal
from gluecrawl.mapper.heal.site import Healed
from gluecrawl.mapper.live.children import with_children
from gluecrawl.mapper.live.sampling import SavedPages, Site, fetch_pages
from gluecrawl.mapper.live.site import first_listing
from gluecrawl.mapper.mapper import Mapper
from gluecrawl.mapper.model.client import Model
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page

KNOWN_PAGES = 3


class FamilyHealer:
    """Made in the run's own thread, since it reads the database. Called as `heal` is."""

    def __init__(self, plan: Plan) -> None:
        found = [(url, rows) for _, url, rows, _ in families(plan.db, plan.earlier.run)] if plan.earlier else []
        self._urls = {url for url, _ in found}
        self._known = dict(nlargest(KNOWN_PAGES, found, key=lambda pair: len(pair[1])))
        self._parents_changed = bool(verdicts.findings(plan, complete=False).drift) or not plan.run.item_count

    def __call__(
        self,
        config: Config,
        known: Sequence[Row],
        start: Page,
        site: Site,
        suspects: Collection[str],
        model: Model | None,
    ) -> Healed:
        children, healed = config.children, Healed(replace(config, children=None), [])
        assert children
        if not self._known:
            raise MappingError("No good run shows what its rows were. Remap the job.")
        if self._parents_changed:
            healed = heal(healed.config, known, start, site, suspects, model)
        listing = first_listing(healed.config, start, site)
        healed.config.detail_link = self._link(healed.config, config.detail_link, listing)
        if healed.config.detail_link != config.detail_link and not self._parents_changed:
            healed.changes.append(f"Each record's page is now found by {healed.config.detail_link.selector}.")
        pages = fetch_pages(site, list(map(Fetch, self._known)), listing)
        for record, page in zip(pages, with_children(site, pages, children.noun), strict=True):
            before = self._known[record.request.url]
            if lacking := _lacking(children, page, before):
                mended = heal(children.rows, before, page, SavedPages([page]), lacking, model)
                children = replace(children, rows=mended.config)
                healed.changes += [f"For each {children.noun}: {change}" for change in mended.changes]
                break
        if not healed.changes:
            raise MappingError("The pages that were looked at are as they were. If the change is meant, remap.")
        return Healed(replace(healed.config, children=children), healed.changes)

    def _link(self, config: Config, old: Locator | None, listing: Page) -> Locator:
        fields = main_link(Mapper(read_goal(Wanted())).within(config, listing))
        records = config.row_records(listing)
        for link in filter(None, (old, *(field.locator for field in sorted(fields, key=lambda field: -field.fill)))):
            urls = Reader(listing).texts(link, records)
            if not self._urls.isdisjoint(urls) or (link is old and any(urls)):
                return link
        raise MappingError("No link leads to the records' pages any more. Remap the job.")


def _lacking(children: Children, page: Page, before: list[Row]) -> list[str]:
    """The columns that the page used to fill, and now does not."""
    now, names = read_children(children, page, True).rows, [column.name for column in children.rows.columns]
    return [n for n in names if any(row.get(n) for row in before) and all(row[n] is None for row in now)]
