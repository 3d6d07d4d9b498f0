"""Every option, declared once. The CLI, `-a`, job files, Python, HTTP and MCP all derive theirs from here."""

from collections.abc import Mapping
from functools import cache
from os import PathLike
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from gluecrawl.columns import DateOrder
from gluecrawl.environment import typed_path
from gluecrawl.errors import UsageError
from gluecrawl.jobs.destinations import is_destination, masked

Kind = Literal["scrape", "crawl"]
DEFAULT_MAX_PAGES = 100
MAX_PATTERNS = 100
MAX_PATTERN_LENGTH = 1000

Count = Annotated[int, Meta(ge=0, le=10**9)]
Positive = Annotated[int, Meta(ge=1, le=10**9)]
Texts = tuple[str, ...]


def about(group: str, text: str, value: str = "", *traits: str) -> Meta:
    """Describe an option. Its traits may be:

    scrape, crawl: for that kind of job alone.  shapes: changes what a run gives.  secret: never shown.
    path: names a local file.  local: only the local user may set it, not a caller of the API.
    no flag: the command line has another way to give it.
    """
    return Meta(description=text, extra={"group": group, "value": value, "traits": frozenset(traits)})


class Options(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    max_pages: Annotated[
        Positive | None, about("scope", "most pages, or listing pages of a scrape (default: 100 a start URL)", "N")
    ] = None
    max_depth: Annotated[Count, about("scope", "most link hops from a start page", "N", "shapes")] = 2
    max_path_depth: Annotated[Count | None, about("scope", "most segments in a path", "N", "shapes")] = None
    include: Annotated[Texts, about("scope", "follow only paths that match", "RE", "shapes")] = ()
    exclude: Annotated[Texts, about("scope", "never fetch paths or queries that match", "RE", "shapes")] = ()
    subdomains: Annotated[bool, about("scope", "follow links to subdomains", "", "shapes")] = False
    external: Annotated[bool, about("scope", "follow links to any host", "", "shapes")] = False
    query: Annotated[
        Literal["auto", "ignore", "keep"], about("scope", "how to treat URLs that differ by query", "", "shapes")
    ] = "auto"
    sitemap: Annotated[bool, about("scope", "add the URLs of the site's sitemaps", "", "shapes")] = False

    mode: Annotated[Literal["auto", "http", "browser"], about("fetch", "when to use a browser", "", "shapes")] = "auto"
    concurrency: Annotated[Annotated[int, Meta(ge=1, le=256)], about("fetch", "requests at once to a host", "N")] = 4
    delay: Annotated[
        Annotated[float, Meta(ge=0, le=3600)], about("fetch", "pause between requests to a host", "SECONDS")
    ] = 0
    timeout: Annotated[Annotated[float, Meta(gt=0, le=600)], about("fetch", "most time for one page", "SECONDS")] = 30
    retries: Annotated[Annotated[int, Meta(ge=0, le=10)], about("fetch", "further tries for a lost page", "N")] = 2
    header: Annotated[Texts, about("fetch", "send a header", "'NAME: VALUE'", "shapes", "secret")] = ()
    cookie: Annotated[Texts, about("fetch", "send a cookie", "NAME=VALUE", "shapes", "secret")] = ()
    auth: Annotated[str | None, about("fetch", "HTTP basic auth", "USER:PASSWORD", "shapes", "secret")] = None
    auth_host: Annotated[tuple[str, ...], about("fetch", "the only start hosts that get --auth", "HOST")] = ()
    login: Annotated[
        str | None, about("fetch", "a browser login saved by `gluecrawl login`", "FILE", "shapes", "path", "local")
    ] = None
    login_url: Annotated[str | None, about("fetch", "log in through the form on this page", "URL", "shapes")] = None
    login_field: Annotated[Texts, about("fetch", "a field of that form", "NAME=VALUE", "shapes", "secret")] = ()
    proxy: Annotated[str | None, about("fetch", "an HTTP proxy", "URL", "shapes", "secret", "local")] = None
    user_agent: Annotated[str | None, about("fetch", "the name to give to sites", "TEXT", "shapes")] = None
    ca_bundle: Annotated[
        str | None, about("fetch", "also trust these certificates", "FILE", "shapes", "path", "local")
    ] = None
    ignore_robots: Annotated[bool, about("fetch", "do not obey robots.txt", "", "shapes")] = False
    model: Annotated[
        str | None, about("fetch", "a language model to lead the mapping (default: GLUECRAWL_MODEL)", "NAME", "local")
    ] = None
    redis: Annotated[str | None, about("fetch", "have workers fetch the pages", "URL", "secret", "local")] = None

    inputs: Annotated[
        tuple[dict[str, str], ...],
        about("rows", "objects that each fill the URL's {column}s once", "", "scrape", "shapes", "no flag"),
    ] = ()
    example: Annotated[Texts, about("rows", "pin a column by a value on the page", "COLUMN=VALUE", "scrape")] = ()
    date_order: Annotated[DateOrder | None, about("rows", "how to read 01/02/2027", "", "scrape")] = None
    key: Annotated[Texts, about("rows", "the column that tells rows apart", "COLUMN", "scrape")] = ()
    where: Annotated[
        str | None, about("rows", "keep the rows for which this SQLite expression is true", "EXPR", "scrape", "shapes")
    ] = None
    download: Annotated[Texts, about("rows", "save the file that this column links to", "COLUMN", "scrape")] = ()
    download_dir: Annotated[
        str | None, about("rows", "the folder for those files", "DIR", "scrape", "path", "local")
    ] = None
    only_new: Annotated[bool, about("rows", "output only the rows that no earlier good run had", "", "scrape")] = False
    allow_empty: Annotated[bool, about("rows", "a list with no rows is fine", "", "scrape")] = False
    # Left unset, it leaves the run unsure, but completed to a workflow.
    accept: Annotated[bool | None, about("rows", "take the rows even if the mapping is unsure", "", "scrape")] = None
    no_heal: Annotated[bool, about("rows", "do not map again when the site has changed", "", "scrape")] = False

    content: Annotated[
        Literal["markdown", "text", "urls"], about("pages", "what to keep of each page", "", "crawl", "shapes")
    ] = "markdown"
    main_only: Annotated[bool, about("pages", "drop navigation and other boilerplate", "", "crawl", "shapes")] = False
    chunk: Annotated[
        Annotated[int, Meta(ge=20, le=10**9)] | None,
        about("pages", "split the markdown by its headings, in chunks of up to N characters", "N", "crawl", "shapes"),
    ] = None
    instructions: Annotated[
        str | None, about("pages", "which pages you want, in plain words", "TEXT", "crawl", "shapes")
    ] = None
    fresh: Annotated[bool, about("pages", "fetch again even if today's crawl is cached", "", "crawl")] = False

    output: Annotated[
        str | None,
        about(
            "output", "a file, whose extension gives the format, or an s3:// or database URL", "FILE", "path", "local"
        ),
    ] = None
    format: Annotated[str | None, about("output", "the format, where no extension gives it", "NAME", "local")] = None
    excel: Annotated[bool, about("output", "start a CSV with a byte-order mark, for Excel", "", "local")] = False
    separator: Annotated[str, about("output", "the separator of a CSV", "CHAR", "local")] = ","
    with_source: Annotated[bool, about("output", "add where each row came from", "", "scrape", "local")] = False

    notify: Annotated[
        Texts, about("notices", "tell this Apprise URL of a bad run, a heal or changes", "URL", "secret", "local")
    ] = ()


class Filters(Struct, frozen=True):
    """The path filters that a crawl's instructions were turned into."""

    instructions: str
    include: tuple[str, ...]
    exclude: tuple[str, ...]


class Declared(NamedTuple):
    """One option, as a front door needs it."""

    name: str
    type: Any
    default: Any
    text: str
    group: str
    value: str
    traits: frozenset[str]

    @property
    def choices(self) -> tuple[str, ...]:
        literals = [part for part in (self.type, *get_args(self.type)) if get_origin(part) is Literal]
        return get_args(literals[0]) if literals else ()

    def applies_to(self, kind: Kind | None) -> bool:
        return {"scrape": "crawl", "crawl": "scrape", None: ""}[kind] not in self.traits


@cache
def declared() -> dict[str, Declared]:
    defaults, found = Options(), {}
    for name, annotation in Options.__annotations__.items():
        base, *_, meta = get_args(annotation)
        base = bool if base == bool | None else base
        found[name] = Declared(name, base, getattr(defaults, name), meta.description, **meta.extra)
    return found


def having(trait: str, options: Options) -> dict[str, Any]:
    """The options with this trait that are not at their default."""
    return {name: value for name, value in msgspec.to_builtins(options).items() if trait in declared()[name].traits}


def shown(options: Options) -> dict[str, Any]:
    """The options that are set, fit to be printed or served: secrets are hidden."""
    output = {"output": masked(options.output)} if options.output else {}
    return {**msgspec.to_builtins(options), **output, **dict.fromkeys(having("secret", options), "(hidden)")}


def parse_options(values: Mapping[str, Any], kind: Kind, base: Options | None = None) -> Options:
    """`base` with the given options laid over it. Values may be text, as from a command line."""
    changes: dict[str, Any] = {}
    for typed_name, value in values.items():
        option = _find(typed_name, kind)
        if value is not None:
            changes[option.name] = _convert(option, value)
    options = msgspec.structs.replace(base or Options(), **changes)
    _check(options)
    return options


def _find(typed_name: str, kind: Kind) -> Declared:
    name = typed_name.strip().lstrip("-").lower().replace("-", "_").replace(" ", "_")
    option = declared().get(name) or declared().get(name.removesuffix("s"))
    if option is None:
        from difflib import get_close_matches

        close = get_close_matches(name, declared(), n=1)
        hint = f"Did you mean {close[0]}?" if close else f"`gluecrawl {kind} --help` lists them."
        raise UsageError(f"There is no option named {typed_name!r}. {hint}")
    if not option.applies_to(kind):
        raise UsageError(f"The option {option.name} does not apply to a {kind}. Leave it out.")
    return option


def _convert(option: Declared, value: Any) -> Any:
    if option.type is Texts and isinstance(value, Mapping):
        value = [f"{name}{': ' if option.name == 'header' else '='}{text}" for name, text in value.items()]
    elif option.type is Texts and isinstance(value, str):
        value = [value]
    elif option.name == "inputs" and isinstance(value, list | tuple):
        value = [_as_texts(line) if isinstance(line, Mapping) else line for line in value]
    elif isinstance(value, str) and (option.type is bool or option.choices):
        word = value.strip().lower()
        value = {"yes": True, "on": True, "no": False, "off": False}.get(word, word) if option.type is bool else word
    if "path" in option.traits and isinstance(value, str | PathLike):
        value = absolute(str(value))
    try:
        return msgspec.convert(value, Options.__annotations__[option.name], strict=False)
    except msgspec.ValidationError as error:
        got = "" if "secret" in option.traits else f" {value!r:.80}"
        need = f"Use one of: {', '.join(option.choices)}" if option.choices else _numbers(option) or error
        raise UsageError(f"The option {option.name} cannot take the value{got}. {need}.") from None


def _numbers(option: Declared) -> str | None:
    """Those that an option for a number takes."""
    schema = msgspec.json.schema(Options.__annotations__[option.name])
    for each in schema.get("anyOf", [schema]):
        if "maximum" in each:
            least = f"from {each['minimum']}" if "minimum" in each else f"above {each['exclusiveMinimum']} and up"
            return f"Use a {'whole ' * (each['type'] == 'integer')}number {least} to {each['maximum']:,}"
    return None


def _as_texts(line: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: "" if cell is None else str(cell) if type(cell) in (int, float) else cell for name, cell in line.items()
    }


def absolute(path: str, folder: str = "") -> str:
    """A path that means the same from cron. A final slash, which asks for a folder, is kept."""
    from pathlib import Path

    if path.startswith("sqlite:///") and path[10:11] not in ("", "?", ":", "$"):
        file, mark, query = path.removeprefix("sqlite:///").partition("?")
        return f"sqlite:///{absolute(file, folder)}{mark}{query}"
    if is_destination(path):
        return path
    if path.startswith("file://"):
        from w3lib.url import file_uri_to_path

        path = file_uri_to_path(path)
    return path if path == "-" else str(Path(folder, typed_path(path)).absolute()) + "/" * path.endswith("/")


def _check(options: Options) -> None:
    for name, mark in (("header", ":"), ("cookie", "="), ("example", "="), ("login_field", "=")):
        for text in getattr(options, name):
            # A whole cookie line may be one reference to the environment.
            if not (mark in text.strip()[1:] or (name == "cookie" and text.startswith("${"))):
                raise UsageError(f"Write each {name} as {declared()[name].value}.")
    if any(not text.isprintable() for text in (*options.header, *options.cookie, options.user_agent or "")):
        raise UsageError("A header, cookie or user agent holds a line break or another control character. Remove it.")
    if options.auth and ":" not in options.auth and "${" not in options.auth:
        raise UsageError("Write auth as USER:PASSWORD.")
    if options.login_url or options.login_field:
        _check_login(options)
    if options.chunk and options.content != "markdown":
        raise UsageError("Chunks are cut from markdown. Leave out either chunk or content.")
    if options.where is not None:
        from gluecrawl.jobs.where import check_syntax

        check_syntax(options.where)
    if patterns := options.include + options.exclude:
        _check_patterns(patterns)


def _check_login(options: Options) -> None:
    from gluecrawl.jobs.url_list import clean_url

    if not (options.login_url and options.login_field):
        raise UsageError("A login needs both --login-url URL and, for each box of its form, --login-field NAME=VALUE.")
    if "@" in clean_url(options.login_url).split("/")[2]:
        raise UsageError("The login URL holds a password. Give that with --login-field, or with --auth.")
    if options.redis:
        raise UsageError("Workers cannot share a form login. Use --cookie or --login, or no Redis.")


def _check_patterns(patterns: Texts) -> None:
    import re

    if len(patterns) > MAX_PATTERNS or max(map(len, patterns)) > MAX_PATTERN_LENGTH:
        raise UsageError(f"Give at most {MAX_PATTERNS} patterns, of at most {MAX_PATTERN_LENGTH} characters each.")
    for pattern in patterns:
        # Counted repeats are unrolled when compiled, so nested ones can use up the memory.
        repeats = 1
        for least in re.findall(r"\{(\d+)", pattern):
            repeats *= max(int(least), 1)
        try:
            if repeats > 100_000:
                raise re.error("its counted repeats are too large")
            re.compile(pattern)
        except (re.error, RecursionError, OverflowError) as error:
            raise UsageError(
                f"{pattern!r} is not a regular expression that can be used: {error}. "
                "For any text write .* and put a backslash before ? ( [ and other signs."
            ) from None
