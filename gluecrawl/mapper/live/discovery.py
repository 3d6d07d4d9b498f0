"""Looks beyond the start page for the records: in listings that it links to, and in the JSON that it loads."""

from collections.abc import Iterator, Sequence
from itertools import islice
from urllib.parse import urlsplit

from gluecrawl.extract.tokens import storable
from gluecrawl.mapper.candidates import Field
from gluecrawl.mapper.choosing.choice import Choice
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import squeezed, stems
from gluecrawl.mapper.live.linked_lists import may_replace
from gluecrawl.mapper.live.sampling import Site, fetch_pages
from gluecrawl.mapper.mapper import Mapper
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page

PAGES_PER_LEVEL = 10
MOST_EXPLORED = 24
MOST_CALLS = 12
CONVINCING = 0.7  # the worth of a listing that ends the search


def explore(start: Page, subject: Sequence[str], site: Site) -> Iterator[Page]:
    """Pages within the job's limits, breadth-first, with the links that promise a listing first."""
    seen, level = {start.url}, [start]
    for _ in range(site.max_depth):
        links = [
            url
            for url in dict.fromkeys(url for page in level for url in page.links)
            if url not in seen and site.in_scope(url)
        ]
        links = sorted(links, key=lambda url: -_promise(url, subject))[:PAGES_PER_LEVEL]
        seen.update(links)
        level = fetch_pages(site, [Fetch(url) for url in links], start)
        yield from level


def _promise(url: str, subject: Sequence[str]) -> int:
    words = set(stems(" ".join(urlsplit(url)[2:4])))
    return (
        2 * len(words & set(subject)) + bool(words & word_list("listing")) - 3 * bool(words & word_list("housekeeping"))
    )


def find_listing(mapper: Mapper, start: Page, own: Choice | None, site: Site) -> tuple[Page, Choice] | None:
    """The best listing that the start page leads to, if it answers more than the start page's own."""
    best: tuple[Page, Choice] | None = None
    for page in islice(explore(start, mapper.goal.subject, site), MOST_EXPLORED):
        choice = mapper.listing([page])
        if (
            choice is None
            or (choice.open_ended and not choice.records.has_figures)
            or not choice.has_most_columns
            or (own and not may_replace(choice, own))
        ):
            continue
        if best is None or (len(choice.picks), choice.worth) > (len(best[1].picks), best[1].worth):
            best = page, choice
        if len(choice.picks) == len(choice.asks) and choice.worth >= CONVINCING:
            break
    return best


def find_endpoint(mapper: Mapper, page: Page, shown: Choice, site: Site) -> tuple[Page, Choice] | None:
    """A JSON call that holds the rendered page's records and columns, and that answers without a browser too."""
    texts = [pick.field for pick in shown.picks.values() if pick.field.kind == "text"]
    if shown.records.single or not texts:
        return None
    key = max(texts, key=lambda field: field.variety * field.share({"words"}))
    for call in page.json_calls[:MOST_CALLS]:
        choice = mapper.listing([call]) if call.json is not None else None
        if choice and _same_records(shown, choice, key) and (request := storable(call.request, page)):
            direct = site.get([request])[0]
            again = mapper.listing([direct]) if direct and direct.json is not None else None
            if direct and again and _same_records(shown, again, key):
                return direct, again
    return None


def _same_records(shown: Choice, called: Choice, key: Field) -> bool:
    if not shown.picks.keys() <= called.picks.keys() and len(called.picks) < len(shown.picks):
        return False
    first = squeezed(key.filled[0])
    return any(squeezed(value) == first for pick in called.picks.values() for value in pick.field.filled[:3])
