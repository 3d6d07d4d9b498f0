"""gluecrawl login URL FILE"""

import argparse
import asyncio
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from threading import Thread

import msgspec
from playwright.async_api import BrowserContext, Error, StorageState, async_playwright

from gluecrawl.cli.display import say
from gluecrawl.downloads.browser.launch import launch
from gluecrawl.environment import typed_path
from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.jobs.url_list import clean_url


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="the page to log in on")
    parser.add_argument("file", metavar="FILE", help="where to save the login, for --login FILE")


def main(args: argparse.Namespace) -> int:
    url, path = clean_url(args.url), typed_path(args.file)
    if path.is_dir() or not os.access(path.absolute().parent, os.W_OK):
        raise UsageError(f"Cannot write {path}. Name a file in a folder that you can write to.")
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise GluecrawlError("There is no screen to open a window on. Log in on a desktop, and copy the file here.")
    state = asyncio.run(_log_in(url))
    if not (state.get("cookies") or state.get("origins")):
        raise GluecrawlError("The site stored nothing in the browser, so there is no login to save. Try again.")
    # Made readable by the owner alone, before anything is in it.
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".gluecrawl-", delete=False) as file:
        file.write(msgspec.json.encode(state))
    Path(file.name).replace(path)
    say(f"Saved the login in {path}. Use it with --login {path}, and keep it as secret as a password.")
    return 0


async def _log_in(url: str) -> StorageState:
    async with async_playwright() as playwright:
        browser = await launch(playwright.chromium, window=True)
        context = await browser.new_context(no_viewport=True)
        try:
            await (await context.new_page()).goto(url, wait_until="commit")
        except Error as error:
            raise GluecrawlError(f"Cannot open {url} ({error.message.splitlines()[0]}). Check the URL.") from None
        say("Log in in the window. Then press Enter here.")
        await _enter()
        return await _state_of(context)


async def _enter() -> None:
    """Read by a thread that Ctrl-C does not have to wait for."""
    loop, pressed = asyncio.get_running_loop(), asyncio.Event()

    def read() -> None:
        with suppress(OSError, RuntimeError):
            os.read(sys.stdin.fileno(), 1024)
            loop.call_soon_threadsafe(pressed.set)

    Thread(target=read, daemon=True).start()
    await pressed.wait()


async def _state_of(context: BrowserContext) -> StorageState:
    try:
        return await context.storage_state()
    except Error:
        raise GluecrawlError("The browser was closed too soon. Leave it open until you have pressed Enter.") from None
