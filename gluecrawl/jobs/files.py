"""Jobs written down in TOML."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from w3lib.encoding import html_to_unicode

from gluecrawl.errors import UsageError
from gluecrawl.jobs.job import Target, check_name, describe
from gluecrawl.jobs.options import Kind, Options, absolute, declared

MAX_BYTES = 10_000_000


class JobFile(NamedTuple):
    name: str
    target: Target
    options: Options


class _Head(msgspec.Struct, rename={"url_file": "from"}):
    """The keys of a job file that are not options."""

    name: str | None = None
    kind: Kind | None = None
    url: str | list[str] = []
    urls: str | list[str] = []
    url_file: str | None = None
    goal: str | None = None
    columns: str | list[str | dict[str, Any]] = []


def read_job_file(path: Path) -> JobFile:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"It is over {MAX_BYTES:,} bytes. Put long lists of URLs in a file named by `from`.")
        _, text = html_to_unicode(None, path.read_bytes())
        return _read(tomllib.loads(text), path)
    except OSError as error:
        raise UsageError(f"Cannot read the job file {path}: {error.strerror}. Check the path.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f'The job file {path} is not valid TOML: {error}. Write lines such as url = "...".') from None
    except (UsageError, msgspec.ValidationError) as error:
        raise UsageError(f"In the job file {path}: {error}") from None


def _read(table: dict[str, Any], path: Path) -> JobFile:
    values = {key.lower().replace("-", "_"): value for key, value in table.items()}
    if len(values) < len(table):
        raise UsageError("A key is given twice, in two spellings. Keep one.")
    head = msgspec.convert({key: values.pop(key) for key in _Head.__struct_encode_fields__ if key in values}, _Head)
    folder = str(path.parent)
    for name, value in values.items():
        if name in declared() and "path" in declared()[name].traits and isinstance(value, str):
            values[name] = absolute(value, folder)
    urls = [url for given in (head.url, head.urls) for url in ([given] if isinstance(given, str) else given)]
    if head.url_file:
        values["from"] = absolute(head.url_file, folder)
    if not (head.kind or head.goal or head.columns):
        raise UsageError('Give a goal or columns for a scrape, or kind = "crawl".')
    target, options = describe(head.kind or "scrape", urls, head.goal, head.columns, values)
    return JobFile(check_name(head.name or path.stem), target, options)
