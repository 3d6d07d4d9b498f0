"""Mapping a job's start URLs: a config for each host and template among them, under one set of columns."""

from collections import defaultdict
from functools import partial

from msgspec.structs import replace

from gluecrawl.columns import Wanted, WantedColumn
from gluecrawl.crawling.actions import save_mapped, to_be_mapped
from gluecrawl.crawling.live_site import LiveSite
from gluecrawl.crawling.session import Session
from gluecrawl.errors import MappingError, StartPageError
from gluecrawl.extract.config import Column, Config, SiteConfig
from gluecrawl.health.emptiness import denies_results
from gluecrawl.mapper.goal.goals import read_goal
from gluecrawl.mapper.live.children import map_family
from gluecrawl.mapper.mapper import Mapper
from gluecrawl.mapper.verifying.doubts import NOT_FOUND
from gluecrawl.mapper.verifying.verify import draft_config
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page
from gluecrawl.pages.urls import host_of, split

MOST_LOOKED_AT = 50  # start pages of one host; the run reads them in any case
MOST_HOSTS = 100  # more are taken to share a few templates, and are read side by side
MOST_TEMPLATES = 10  # on one host

Starts = tuple[str, ...]


async def map_sites(session: Session, forget: bool = False) -> None:
    session.phase = "Mapping"
    by_host: defaultdict[str, list[str]] = defaultdict(list)
    for url in session.job.target.urls:
        by_host[host_of(url)].append(url)
    wanted, made = to_be_mapped(session, forget)
    mapper = SitesMapper(session, wanted)
    for urls in by_host.values() if len(by_host) <= MOST_HOSTS else [list(session.job.target.urls)]:
        await mapper.map_host(tuple(urls))
    config = mapper.joined()
    with session.narrowed(config.starts_by_site(session.job.target.urls)[0]):
        site = LiveSite(session)
        session.notes += await site.work(partial(save_mapped, site, config, made))


class SitesMapper:
    def __init__(self, session: Session, wanted: Wanted) -> None:
        self._session, self._every = session, session.job.target.urls
        self._wanted = wanted
        self._found: list[tuple[Starts, Config | MappingError | StartPageError]] = []

    async def map_host(self, urls: Starts) -> None:
        """URLs of another template get a config of their own if they map with no doubt. Else the judge names them."""
        _, *others = await self._templates(urls)
        apart = []
        for group in others:
            config = await self._map(group)
            if isinstance(config, Config) and not (config.doubts or config.missing or config.follow_links):
                apart.append((group, config))
        taken = {url for group, _ in apart for url in group}
        rest = tuple(url for url in urls if url not in taken)
        self._found += [(rest, await self._map(rest)), *apart]

    def joined(self) -> Config:
        """The first site that could be mapped is the config, and holds the others."""
        mapped = [(urls, config) for urls, config in self._found if isinstance(config, Config)]
        if not mapped:
            raise next(error for _, error in self._found if isinstance(error, Exception))
        (_, first), sites, hosts = mapped[0], [], set(map(host_of, mapped[0][0]))
        if len(self._found) == 1:
            return first
        for urls, config in self._found:
            if config is not first:
                host = host_of(urls[0])
                site = SiteConfig(
                    starts=[] if self._session.options.inputs else list(urls), hosts=[host] * (host not in hosts)
                )
                site.config, site.problem = (config, None) if isinstance(config, Config) else (None, str(config))
                sites.append(site)
                hosts.add(host)
        first.doubts = [doubt for urls, config in mapped for doubt in self._doubts(urls, config, mapped)]
        _agree_on_types([config for _, config in mapped])
        for _, config in mapped[1:]:
            config.doubts, config.alternatives = [], []
        first.sites = sites
        return first

    def _doubts(self, urls: Starts, config: Config, mapped: list[tuple[Starts, Config]]) -> list[str]:
        """A column that one site lacks would be empty for all its rows."""
        had = {column.name for column in config.output_columns if column.selector}
        had |= {column.name for column in self._wanted.columns if column.optional}
        names = [column.name for _, other in mapped for column in other.output_columns if column.selector]
        lacking = [NOT_FOUND.format(name) for name in names if name not in had]
        return [f"{self._session.site_name(urls)}: {doubt}" for doubt in dict.fromkeys([*config.doubts, *lacking])]

    async def _templates(self, urls: Starts) -> list[Starts]:
        if len(urls) == 1 or self._session.options.inputs:
            return [urls]
        with self._session.narrowed(urls):
            site = LiveSite(self._session)
            try:
                return await site.work(partial(_by_template, urls, self._wanted, site))
            except StartPageError:
                return [urls]

    async def _map(self, urls: Starts) -> Config | MappingError | StartPageError:
        def map_one() -> Config:
            return map_family(site.start, self._wanted_on(site.start), site, site.model, site.other_starts)

        with self._session.narrowed(urls):
            site = LiveSite(self._session)
            try:
                return await site.work(map_one)
            except (MappingError, StartPageError) as error:
                return error

    def _wanted_on(self, start: Page) -> Wanted:
        """An example is of one site. Where the columns were not all named, the first site's hold for the others."""
        wanted, first = self._wanted, next((config for _, config in self._found if isinstance(config, Config)), None)
        examples = {
            name: value for name, value in wanted.examples.items() if value in start.html or value in start.text
        }
        if len({host_of(url) for url in self._every}) == 1 and first is None:
            examples = wanted.examples  # they may be from detail pages
        if first and not wanted.columns and (wanted.examples or read_goal(wanted).open_ended):
            wanted = replace(wanted, columns=tuple(WantedColumn(c.name, c.type, True) for c in first.output_columns))
        return replace(wanted, examples=examples)


def _by_template(urls: Starts, wanted: Wanted, site: LiveSite) -> list[Starts]:
    """Of a long list, one URL stands for all that have the same first folder and depth."""
    kinds = {url: url if len(urls) <= MOST_LOOKED_AT else _kind_of(url) for url in urls}
    shown = list({kind: url for url, kind in reversed(kinds.items())}.values())[::-1][:MOST_LOOKED_AT]
    fetched = zip(shown, site.get(list(map(Fetch, shown))), strict=True)
    pages = {kinds[url]: page for url, page in fetched if page and not (page.wall or page.needs_browser)}
    mapper, drafts, template_of = Mapper(read_goal(wanted)), list[Config](), dict[str, int]()
    for kind, page in pages.items():
        fitting = next((index for index, draft in enumerate(drafts) if _fits(draft, page)), None)
        if fitting is None and len(drafts) < MOST_TEMPLATES and not denies_results(page):
            choice = mapper.listing_or_single([page])
            if choice and choice.has_most_columns:
                fitting = len(drafts)
                drafts.append(draft_config(choice))
        template_of[kind] = fitting or 0
    return [tuple(url for url in urls if template_of.get(kinds[url], 0) == n) for n in range(len(drafts) or 1)]


def _kind_of(url: str) -> str:
    folders = split(url)[1].strip("/").split("/")
    return f"{folders[0] if len(folders) > 1 else ''} {len(folders)}"


def _fits(draft: Config, page: Page) -> bool:
    rows, names = draft.rows(page, raw=True), [column.name for column in draft.columns if column.selector]
    return 2 * sum(any(row[name] for row in rows) for name in names) > len(names)


def _agree_on_types(configs: list[Config]) -> None:
    """A column that is a number on one site and words on another is text on both."""
    by_name: defaultdict[str, list[Column]] = defaultdict(list)
    for column in (column for config in configs for column in config.output_columns if column.selector):
        by_name[column.name].append(column)
    for columns in by_name.values():
        for column in columns if len({column.type for column in columns}) > 1 else ():
            column.join = ", " if column.type == "array" and not column.split else column.join
            column.type, column.format, column.split, column.exact = "text", None, None, None
