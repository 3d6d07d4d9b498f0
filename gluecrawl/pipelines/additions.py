"""What is added to a scrape's rows once they are judged. Each part is imported only by a job that uses it."""

from gluecrawl.columns import ColumnType
from gluecrawl.crawling.session import Session
from gluecrawl.crawling.verdicts import Judgement
from gluecrawl.pipelines.store import ItemSource, store_items
from gluecrawl.store.runs import Run


def coming_columns(session: Session, run: Run) -> list[tuple[str, ColumnType]]:
    """The columns that the rows will have when they are filtered."""
    columns = list(run.columns)
    if session.options.inputs:
        from gluecrawl.pipelines.inputs import input_columns

        columns[:0] = [(name, "text") for name in input_columns(session.options.inputs, columns).values()]
    return columns


def file_names(session: Session, columns: list[tuple[str, ColumnType]]) -> list[str]:
    """The columns for the paths of files. Raises UsageError if there is none to download."""
    if not session.options.download:
        return []
    from gluecrawl.pipelines.files import file_columns

    return [name for name, _ in file_columns(session, columns).values()]


def check_folder(session: Session) -> None:
    if session.options.download:
        from gluecrawl.pipelines.files import folder_of

        folder_of(session)


async def pass_on(source: ItemSource, run: Run, judgement: Judgement) -> None:
    """Pipelines get rows with their inputs. Spider middlewares have had theirs page by page, which was too early."""
    is_from_middlewares = type(source) is not ItemSource
    if not is_from_middlewares:
        _add_inputs(source.session, run, judgement)
    await store_items(source, run, judgement)
    if is_from_middlewares:
        _add_inputs(source.session, run, judgement)


def _add_inputs(session: Session, run: Run, judgement: Judgement) -> None:
    if session.options.inputs:
        from gluecrawl.pipelines.inputs import copy_inputs

        judgement.notes += copy_inputs(session, run)


async def add_files(session: Session, run: Run, judgement: Judgement) -> None:
    if session.options.download and not session.spec.preview:
        from gluecrawl.pipelines.files import save_files

        await save_files(session, run, judgement)
