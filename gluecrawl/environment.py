"""The operator's settings, the Scrapy project that may hold them, and the secrets that jobs refer to."""

import gc
import os
import re
import sys
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from msgspec import Struct

from gluecrawl.errors import UsageError

REFERENCE = re.compile(r"\$\{([A-Za-z_]\w*)\}")
LOG_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")
OWN_SETTINGS = "gluecrawl.settings"
_crawl_settings: Mapping[str, Any] | None = None


class Project(Struct, frozen=True):
    """A Scrapy project of the user's."""

    module: str  # its settings
    folder: str  # from where that module is imported
    spider: str | None = None

    def load(self) -> ModuleType:
        if self.folder and self.folder not in sys.path:
            sys.path.append(self.folder)
        try:
            return import_module(self.module)
        except Exception as error:
            raise UsageError(f"Cannot load the Scrapy settings {self.module} ({error!r}). Fix that.") from None


def typed_path(text: str | os.PathLike[str]) -> Path:
    """As in a shell, a ~ that names no home folder is part of the file's name. Path.expanduser would raise."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def project_of(module: str | None, folder: str = "") -> Project | None:
    """None for Gluecrawl's own settings."""
    if not module or module == OWN_SETTINGS:
        return None
    file = Path(Project(module, folder).load().__file__ or "").absolute()
    return Project(module, str(file.parents[module.count(".") + (file.stem == "__init__")]))


def project_here() -> Project | None:
    """The one that `scrapy` would use. Importing Scrapy to ask would slow every quick command down."""
    here, home = Path.cwd(), typed_path("~")
    folder = next((str(place) for place in (here, *here.parents) if os.access(place / "scrapy.cfg", os.F_OK)), "")
    if module := os.environ.get("SCRAPY_SETTINGS_MODULE"):
        return project_of(module, folder)
    shared = Path("/etc/scrapy.cfg"), Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "scrapy.cfg")
    files = [file for file in (*shared, home / ".scrapy.cfg", Path(folder, "scrapy.cfg")) if os.access(file, os.R_OK)]
    if not files:
        return None
    import configparser

    config = configparser.ConfigParser()
    try:
        config.read(files)
        module = config.get("settings", os.environ.get("SCRAPY_PROJECT", "default"), fallback=None)
    except (configparser.Error, UnicodeError) as error:
        raise UsageError(f"Cannot read {files[-1]}: {str(error).splitlines()[0]} Fix that.") from None
    return project_of(module, folder)


def use_crawl_settings(settings: Mapping[str, Any]) -> None:
    """Once Scrapy runs, its settings stand for the project's: they hold -s and a spider's own too."""
    global _crawl_settings
    _crawl_settings = settings


def setting(name: str) -> str:
    """A GLUECRAWL_ setting: Scrapy's, or else the environment's. Empty if it is not set."""
    settings = _crawl_settings
    if settings is None:
        project = project_here()
        settings = vars(project.load()) if project else {}
    value = settings.get(name)
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return str(os.environ.get(name, "") if value is None else value).strip()


def whole_number(name: str) -> int | None:
    text = setting(name)
    if text and not (text.isdecimal() and int(text) > 0):
        raise UsageError(f"{name} is {text!r}. Set it to a whole number above 0, or unset it.")
    return int(text) if text else None


def log_level() -> str | None:
    level = setting("GLUECRAWL_LOG_LEVEL").upper()
    if level and level not in LOG_LEVELS:
        raise UsageError(f"GLUECRAWL_LOG_LEVEL is {level!r}. Set it to one of {', '.join(LOG_LEVELS)}, or unset it.")
    return level or None


def page_cap() -> int | None:
    return whole_number("GLUECRAWL_MAX_PAGES")


def reveal(text: str, origin: str) -> str:
    """Fill in each ${NAME}. A job that came through the API cannot read the environment: its text stays text."""

    def value(match: re.Match[str]) -> str:
        if not os.environ.get(match[1]):
            raise UsageError(f"The job refers to the environment variable {match[1]}, which is not set. Set it.")
        return os.environ[match[1]].strip("\r\n")

    return REFERENCE.sub(value, text) if origin == "local" else text


def collect_seldom() -> None:
    """For a process that serves one run: what it has imported stays, and it makes many objects but few cycles."""
    gc.freeze()
    gc.set_threshold(10_000)
    gc.enable()
