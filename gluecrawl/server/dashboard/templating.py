"""The templates, which escape every value, and their filters."""

from typing import Any
from urllib.parse import unquote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gluecrawl.server.dashboard.advice import linked, plain
from gluecrawl.server.dashboard.standing import ending, is_limited, standing
from gluecrawl.store.database import seconds_since
from gluecrawl.version import __version__
from gluecrawl.wording import counted, duration

COLOURS = 10  # as many as columns.css has
MAX_CELL_LENGTH = 1000


def when(time: str) -> Markup:
    """The page's script puts the reader's own date and hour in its place."""
    return Markup('<time datetime="{}" title="{}">{} UTC</time>').format(time, ago(time), time[:16].replace("T", " "))


def ago(time: str) -> str:
    seconds = seconds_since(time)
    return (
        "just now" if 0 <= seconds < 60 else f"{duration(seconds)} ago" if seconds > 0 else f"in {duration(-seconds)}"
    )


def cell(value: Any) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
    return text if len(text) <= MAX_CELL_LENGTH else f"{text[:MAX_CELL_LENGTH]}…"


def is_web_address(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(("http://", "https://"))


templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.globals["version"] = __version__
templates.tests |= {"web_address": is_web_address, "limited": is_limited}
templates.filters |= {
    "when": when,
    "ago": ago,
    "plain": plain,
    "linked": linked,
    "cell": cell,
    "standing": standing,
    "ending": ending,
    "counted": counted,
    "colour": lambda index: index % COLOURS,
    "commas": "{:,}".format,
    "short_url": lambda url: unquote(url.partition("://")[2]).removeprefix("www.").removesuffix("/"),
    # Rounding must not make a column with gaps look full, or one with values look empty.
    "percent": lambda share: f"{share if share in (0, 1) else min(max(share, 0.01), 0.99):.0%}",
}
