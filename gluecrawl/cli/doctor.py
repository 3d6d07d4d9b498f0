"""gluecrawl doctor"""

import argparse
import asyncio
import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import partial
from importlib.metadata import distributions

from gluecrawl.environment import page_cap
from gluecrawl.errors import GluecrawlError, MissingExtraError
from gluecrawl.mapper.model.client import named_model
from gluecrawl.store.database import connect, explain
from gluecrawl.wording import counted, printable

# The package that each extra brings, and what it is for.
EXTRAS = {
    "gcs": ("google-cloud-storage", "Google Cloud Storage"),
    "llm": ("litellm", "Mapping with a model"),
    "mcp": ("mcp", "The MCP server"),
    "notify": ("apprise", "--notify"),
    "parquet": ("pyarrow", "Parquet output"),
    "redis": ("redis", "Running on many machines"),
    "s3": ("boto3", "S3"),
    "sql": ("sqlalchemy", "A database destination"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none of its own."""


def main(args: argparse.Namespace) -> int:
    sound = [
        _report("database", partial(_database, args.db)),
        _report("browser", lambda: asyncio.run(_browser())),
        _report("model", _model),
        _report("page cap", lambda: str(page_cap() or "none")),
    ]
    for extra, (package, feature) in EXTRAS.items():
        is_installed = any(distributions(name=package))
        state, text = ("ok", "installed") if is_installed else ("absent", MissingExtraError(feature, extra))
        _line(state, extra, str(text))
    return 0 if all(sound) else 1


def _report(name: str, check: Callable[[], str]) -> bool:
    try:
        _line("ok", name, check())
    except GluecrawlError as error:
        _line("FAULT", name, str(error))
        return False
    return True


def _line(state: str, name: str, text: str) -> None:
    print(f"{state:8}{name:10}{printable(text)}", flush=True)


def _database(path: str | None) -> str:
    try:
        with closing(connect(path)) as db:
            with db.transaction():  # shows that it can be written
                jobs = db.value("SELECT count(*) FROM jobs")
            return f"{db.path}, with {counted(jobs, 'job')}, in SQLite {sqlite3.sqlite_version}"
    except sqlite3.DatabaseError as error:
        raise explain(error) from None
    except OSError as error:
        raise GluecrawlError(f"{error}. Choose another place with --db or GLUECRAWL_DB.") from None


async def _browser() -> str:
    from playwright.async_api import Error, async_playwright

    from gluecrawl.downloads.browser.finding import INSTALL, find_browser
    from gluecrawl.downloads.browser.launch import launch

    async with async_playwright() as playwright:
        browser = await launch(playwright.chromium)
        try:
            page = await browser.new_page()
            await page.set_content("<script>document.write('<p>Filled by a script</p>')</script>")
            await page.wait_for_selector("p", state="attached")
        except Error as error:
            raise GluecrawlError(f"It starts but cannot render ({error.message.splitlines()[0]}). {INSTALL}") from None
        return f"{find_browser()}, version {browser.version}, starts and runs scripts"


def _model() -> str:
    model = named_model()
    if model is None:
        return "none: the built-in chooser maps, and no page leaves this machine"
    schema = {
        "type": "object",
        "properties": {"answer": {"type": "string"}},
        "required": ["answer"],
        "additionalProperties": False,
    }
    model.ask("You answer in JSON.", 'Give the answer "yes".', schema)
    return f"{model.name} answers"
