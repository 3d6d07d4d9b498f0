"""Lets a model map a changed page, for the same columns and types."""

from collections.abc import Sequence

from msgspec import structs

from gluecrawl.errors import MappingError
from gluecrawl.extract.config import WHOLE_PAGE, Config
from gluecrawl.mapper.heal.known import Known
from gluecrawl.mapper.live.sampling import Site
from gluecrawl.mapper.model.client import Model
from gluecrawl.mapper.model.conversation import Conversation
from gluecrawl.mapper.verifying.verify import measure
from gluecrawl.mapper.views.quoting import quoted
from gluecrawl.pages.page import Page

_TOLD_VALUES = 3


def led_by(model: Model, config: Config, known: Known, pages: Sequence[Page], site: Site) -> Config:
    """The known values go in the goal: an example would have to be on the page, and these may be out of date."""
    columns = [column for column in config.columns if column.selector]
    told = (f"{c.name}: {', '.join(quoted(str(value)) for value in known.values(c)[:_TOLD_VALUES])}" for c in columns)
    goal = f"the same records and values as before the site changed. Some may be new. Earlier, {'; '.join(told)}"
    wanted = known.wanted(columns, goal)
    tried = Conversation(model, wanted, site).lead(pages, single=config.row_selector in (WHOLE_PAGE, "@"))
    if tried is None or tried.config.doubts:
        raise MappingError("It is not sure that the page has these records.")
    new = tried.config
    measure(new, tried.listings, tried.details, wanted)
    found = {column.name: column for column in new.columns if column.selector}
    if lacked := [
        c.name for c in wanted.columns if c.name not in found and (not c.optional or new.data != config.data)
    ]:
        raise MappingError(f"It could not find column '{lacked[0]}'.")
    return structs.replace(
        config,
        row_selector=new.row_selector,
        section=new.section,
        data=new.data,
        columns=[
            structs.replace(found.get(c.name, c), fill=c.fill, samples=c.samples, doubt=c.doubt) for c in config.columns
        ],
        detail_link=new.detail_link or config.detail_link,
        pager=new.pager or config.pager,
    )
