"""The operator's settings, and the secrets that jobs refer to. Both come from the environment."""

import os
import re

from gluecrawl.errors import UsageError

REFERENCE = re.compile(r"\$\{([A-Za-z_]\w*)\}")
LOG_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")


def whole_number(name: str) -> int | None:
    text = os.environ.get(name, "").strip()
    if text and not (text.isdecimal() and int(text) > 0):
        raise UsageError(f"{name} is {text!r}. Set it to a whole number above 0, or unset it.")
    return int(text) if text else None


def log_level() -> str | None:
    level = os.environ.get("GLUECRAWL_LOG_LEVEL", "").strip().upper()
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
