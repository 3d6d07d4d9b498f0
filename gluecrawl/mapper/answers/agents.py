"""Takes an AI agent from the map to the skeleton to the check. Nothing is kept from one call to the next."""

from typing import NamedTuple

from gluecrawl.columns import Wanted
from gluecrawl.errors import MappingError
from gluecrawl.extract.config import WHOLE_PAGE, Config
from gluecrawl.mapper.answers.draft import Draft
from gluecrawl.mapper.answers.forms import Answer, AnswerError
from gluecrawl.mapper.answers.rows import PAGE
from gluecrawl.mapper.goal.goals import read_goal
from gluecrawl.mapper.live.details import detail_pages
from gluecrawl.mapper.live.sampling import Site
from gluecrawl.mapper.live.site import first_listing
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.views.check import check
from gluecrawl.mapper.views.page_map import PageMap
from gluecrawl.mapper.views.quoting import quoted
from gluecrawl.pages.page import Page


class Turn(NamedTuple):
    views: list[str]
    config: Config | None = None  # once an answer is whole, and the pages bear it out


def take_turn(answer: Answer, find: str | None, wanted: Wanted, held: Config | None, start: Page, site: Site) -> Turn:
    """`held` is the job's config, if it has one."""
    page, goal = _listing(held, start, site), read_goal(wanted)
    page_map = PageMap([Outline(page)])
    names = [column.name for column in answer.columns] or [ask.name for ask in goal.asks]
    if not answer.rows:
        if find:
            return Turn([f"Where {quoted(find)} stands:\n{page_map.find(find) or 'nowhere'}"])
        return Turn([f"MAP\n{page_map.text()}", *_of_held(held, page_map, wanted, names, site)])
    if answer.next is None and page_map.ways and answer.rows != [PAGE]:  # left out by mistake, it would lose pages
        raise AnswerError(f'Give `next` too: one of {", ".join(page_map.ways)}, or "" if the list does not go on.')
    draft = Draft(page_map, site, wanted, names, answer)
    if find or not answer.columns or any(column.detail and not column.at for column in answer.columns):
        skeleton = draft.details(answer.detail_link)[1] if answer.detail_link else draft.skeleton
        title = "SKELETON of the detail pages" if answer.detail_link else "SKELETON"
        return Turn([f"{title}\n{(skeleton.find(find) or 'nowhere') if find else skeleton.text()}"])
    # The pages were fetched afresh, and their lines may have moved.
    if bare := [column.name for column in answer.columns if column.at and not column.example]:
        raise AnswerError(f"Give an `example` for {', '.join(bare)}, to prove that `at` reads what you saw.")
    if unnamed := [column.name for column in wanted.columns if column.name not in names]:
        raise AnswerError(f"The job has the columns {', '.join(unnamed)} too. Give an entry for each.")
    tried = draft.tried(answer)
    if tried.faults:
        raise AnswerError("\n".join(["Nothing was saved.", *tried.faults, f"CHECK\n{tried.check}"]))
    config = tried.finished(wanted, goal.notes)
    config.doubts = []  # what the agent left out, it knows of
    if held and page is not start:
        config.endpoint, config.follow_links = held.endpoint, held.follow_links
    return Turn([f"CHECK\n{tried.check}"], config)


def _listing(held: Config | None, start: Page, site: Site) -> Page:
    try:
        if held:
            return first_listing(held, start, site)
    except MappingError:  # the site has changed, so the old config says nothing of where the records are
        pass
    is_shell = start.needs_browser and site.can_render
    return (site.get([start.request], render=True)[0] if is_shell else None) or start


def _of_held(held: Config | None, page_map: PageMap, wanted: Wanted, names: list[str], site: Site) -> list[str]:
    """The skeleton and the check of the rows in use, so that an agent can mend a column in one call."""
    page = page_map.page
    if held is None or not (records := held.records(page)):
        return []
    details = detail_pages(held, held.detail_link, page, site) if held.detail_link else []
    views = [f"CHECK of the config in use\n{check(held, [page], details)}"]
    ids = (id for id, rows in page_map.lists.items() if rows.records(page) == records)
    if id := PAGE if held.row_selector in (WHOLE_PAGE, "@") else next(ids, None):
        following = held.read_listing(page).next
        way = next((key for key, way in page_map.ways.items() if way.fetch == following), None)
        skeleton = Draft(page_map, site, wanted, names, Answer(rows=[id], next=way)).skeleton
        views.insert(
            0, f"SKELETON for rows [{quoted(id)}] and next {quoted(way) if way else 'null'}\n{skeleton.text()}"
        )
    return views
