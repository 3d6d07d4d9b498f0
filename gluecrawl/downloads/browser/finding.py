"""Finding a browser on this machine, without importing Playwright."""

import os
import shutil
import sys
from functools import cache
from pathlib import Path

from gluecrawl.environment import setting, typed_path
from gluecrawl.errors import UsageError

INSTALL = (
    f"Install one with `{sys.executable} -m playwright install --with-deps chromium` "
    "(or `apt install chromium`), or give its path in GLUECRAWL_BROWSER."
)
# A headless shell has no windows, and renders a page for less CPU time than a whole browser.
SHELLS = ("chromium-headless-shell", "chrome-headless-shell", "headless_shell", "chrome-headless-shell.exe")
BROWSERS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "chrome.exe"),
    *("microsoft-edge", "Chromium", "Google Chrome", "Google Chrome for Testing"),
)


@cache
def find_browser(window: bool = False) -> str | None:
    """The path of a Chromium, or with `window` of one that can show a window."""
    if named := setting("GLUECRAWL_BROWSER"):
        if found := shutil.which(typed_path(named)):
            return found
        raise UsageError(f"GLUECRAWL_BROWSER is {named!r}, which is not a program. Correct it, or unset it.")
    path = os.pathsep.join([os.environ.get("PATH", ""), *map(str, _other_folders())])
    names = BROWSERS if window else SHELLS + BROWSERS
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None)


def _other_folders() -> list[Path]:
    """Playwright's own downloads, newest first, and the applications of macOS."""
    from platformdirs import user_cache_path

    downloads = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or user_cache_path() / "ms-playwright")
    if sys.platform == "win32" and not downloads.is_dir():
        downloads = user_cache_path("ms-playwright", appauthor=False, opinion=False)
    folders = [*downloads.glob("chromium*/chrome-*"), *downloads.glob("chromium*/chrome-*/*.app/Contents/MacOS")]
    return [*sorted(folders, reverse=True), *Path("/Applications").glob("*Chrom*.app/Contents/MacOS")]
