"""The regular expressions of a config. A person or a model may have written them, so none can run away."""

import re
from collections.abc import Callable
from functools import lru_cache
from math import prod

from gluecrawl.errors import GluecrawlError

MOST_SECONDS = 1.0  # for one text; a sound pattern takes microseconds
MOST_REPEATS = 100_000


class SlowPatternError(GluecrawlError):
    def __init__(self, pattern: str, text: str) -> None:
        super().__init__(
            f"The config's pattern {pattern!r} took over {MOST_SECONDS:g} s on the text {text[:60]!r}. "
            "Correct it with `gluecrawl edit`: a repeat inside a repeat is the usual cause."
        )


@lru_cache(maxsize=4096)
def compile_pattern(pattern: str, *, last: bool = False) -> Callable[[str], str | None]:
    """The function that gives the first or last group, or else the whole match. A bad pattern is a ValueError."""
    import regex  # unlike re, it can stop a pattern that backtracks without end

    # Counted repeats are unrolled when compiled, so nested ones can use up the memory.
    if prod(max(int(least), 1) for least in re.findall(r"\{(\d+)", pattern)) > MOST_REPEATS:
        raise ValueError("its counted repeats are too large")
    try:
        compiled = regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(str(error)) from None
    group = compiled.groups if last else min(compiled.groups, 1)

    def search(text: str) -> str | None:
        try:
            found = compiled.search(text, timeout=MOST_SECONDS)
        except TimeoutError:
            raise SlowPatternError(pattern, text) from None
        return (found[group] or "").strip() if found else None

    return search
