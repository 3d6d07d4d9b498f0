"""Which format an output path stands for, and whether it can be written."""

import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from gluecrawl.errors import MissingExtraError, UsageError
from gluecrawl.exports.data import Content, ExportOptions
from gluecrawl.exports.files import is_stream
from gluecrawl.jobs.destinations import is_database, masked, scheme_of
from gluecrawl.jobs.options import Kind

Target = str | os.PathLike[str]  # only a str can keep a trailing slash

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "tsv": "text/tab-separated-values; charset=utf-8",
    "json": "application/json",
    "jsonl": "application/x-ndjson",
    "xml": "application/xml",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "parquet": "application/vnd.apache.parquet",
    "txt": "text/plain; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
}
_ALIASES = {"jl": "jsonl", "ndjson": "jsonl", "jsonlines": "jsonl", "markdown": "md"}
PAGES_ONLY = ("txt", "md")
_EXTRAS = {"s3": ("S3", "boto3", "s3"), "gs": ("Google Cloud Storage", "google.cloud.storage", "gcs")}
_APPENDABLE = ("csv", "tsv", "jsonl")


def known_format(name: str, kind: Kind) -> str:
    """The key in MEDIA_TYPES for a format's name or extension."""
    format_ = _ALIASES.get(name.lower(), name.lower())
    offered = [key for key in MEDIA_TYPES if kind == "crawl" or key not in PAGES_ONLY]
    if format_ not in offered:
        what = "pages" if kind == "crawl" else "rows"
        folder = ", or end the path with / for a folder of markdown files" if kind == "crawl" else ""
        raise UsageError(f"Cannot write {what} as {name!r}. Use one of: {', '.join(offered)}{folder}.")
    if format_ == "parquet":
        _need("Parquet", "pyarrow", "parquet")
    return format_


def usual_format(kind: Kind, content: Content) -> str:
    """The format where neither an option nor an extension gives one."""
    return "csv" if kind == "scrape" else "json" if content == "markdown" else "txt"


def separator(options: ExportOptions) -> str:
    character = "\t" if options.separator in ("tab", "\\t") else options.separator
    if len(character) != 1 or character in "\"'\r\n\0" or character.isalnum():
        raise UsageError(f"{options.separator!r} cannot separate CSV columns. Use one character such as ; or 'tab'.")
    return character


def check_target(path: Target, kind: Kind, options: ExportOptions, content: Content = "markdown") -> str:
    """The format that will be written, or "folder". Call it before a run, so that a slip costs no crawl."""
    separator(options)
    try:
        format_ = _format_for(path, kind, options, content)
        if not is_stream(Path(path)):
            _check_place(Path(os.path.realpath(path)), format_, options)
    except (OSError, ValueError) as error:  # a name that is too long or holds a NUL, a folder we may not enter
        raise UsageError(f"Cannot write {os.fspath(path)!r}: {getattr(error, 'strerror', error)}.") from error
    return format_


def check_destination(url: str, kind: Kind, options: ExportOptions) -> str:
    """As `check_target`, for a URL, as far as can be told without asking it. A database's format is "sql"."""
    separator(options)
    if not scheme_of(url):
        raise UsageError("The variable that the output refers to does not hold a URL. Give a file by its path.")
    if is_database(url):
        _need("A database", "sqlalchemy", "sql")
        return "sql"
    if extra := _EXTRAS.get(scheme_of(url)):
        _need(*extra)
    path = masked(url).partition("://")[2].partition("/")[2]
    if not (name := options.format or Path(path).suffix[1:]) or path[-1:] in ("", "/"):
        raise UsageError(f"{masked(url)} does not name a file with an extension. End it in one such as /out.csv.")
    return known_format(name, kind)


def _need(feature: str, module: str, extra: str) -> None:
    with suppress(ModuleNotFoundError):  # of a package above it
        if find_spec(module):
            return
    raise UsageError(str(MissingExtraError(feature, extra)))


def _format_for(path: Target, kind: Kind, options: ExportOptions, content: Content) -> str:
    place = Path(path)
    name = options.format or place.suffix[1:]
    if not os.fspath(path):
        raise UsageError("The output path is empty. Give a file name such as out.csv.")
    if is_stream(place):
        return known_format(name or usual_format(kind, content), kind)
    if name and not _is_folder(path):
        return known_format(name, kind)
    if kind == "scrape" or content == "urls":
        raise UsageError(f"{os.fspath(path)} does not name a file with an extension. Give one such as out.csv.")
    if options.format and known_format(options.format, kind) != "md":
        raise UsageError(f"{os.fspath(path)} is a folder, which gets markdown files. Name a file for {name}.")
    return "folder"


def _is_folder(path: Target) -> bool:
    return os.fspath(path).endswith(("/", os.sep)) or Path(path).is_dir()


def _check_place(path: Path, format_: str, options: ExportOptions) -> None:
    folder = next(place for place in (path, *path.parents) if place.exists()) if format_ == "folder" else path.parent
    if not folder.is_dir():
        problem = f"{folder} is not a folder" if folder.exists() else f"the folder {folder} does not exist"
    elif not os.access(folder, os.W_OK | os.X_OK) or (path.exists() and not os.access(path, os.W_OK)):
        problem = "permission denied"
    elif folder.parts[1:2] in (("proc",), ("sys",)):  # os.access tells root that these are writable
        problem = "files cannot be created there"
    elif _is_sqlite(path):
        problem = "it is a database, which would be lost. For a table in it, give sqlite:///FILE?table=NAME"
    elif options.append and format_ not in _APPENDABLE and path.is_file() and path.stat().st_size:
        problem = f"it exists, and only {', '.join(_APPENDABLE)} files can be added to. Overwrite it with -O"
    else:
        return
    raise UsageError(f"Cannot write {path}: {problem}. Choose another output path.")


def _is_sqlite(path: Path) -> bool:
    """By its name, as opening and closing a database's file would drop the locks that this process holds on it."""
    return path.exists() and (Path(f"{path}-wal").exists() or path.name.endswith((".db", ".sqlite", "-wal", "-shm")))


def path_beside(path: Target, verdict: str, options: ExportOptions | None = None) -> str:
    """Where a run that is not ok writes, so that the last good output stays: NAME.VERDICT.EXT, or NAME.VERDICT/."""
    place = Path(path)
    if is_stream(place):
        return os.fspath(path)
    if _is_folder(path) or not (place.suffix or (options and options.format)):
        return f"{place.resolve() if place.name in ('', '..') else place}.{verdict}{os.sep}"
    return str(place.with_name(f"{place.stem}.{verdict}{place.suffix}"))
