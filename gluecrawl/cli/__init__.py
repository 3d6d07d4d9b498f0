"""The command line. Each command is a module with `add_arguments(parser)` and `main(args)`, imported only if used."""

import argparse
import io
import os
import sqlite3
import sys
from importlib import import_module
from typing import NoReturn

from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.version import __version__
from gluecrawl.wording import printable

COMMANDS = {
    "scrape": "get rows from a site: a URL, and what you want in plain words",
    "crawl": "get a whole site as markdown, text or URLs",
    "run": "run saved jobs again",
    "accept": "take the rows of an unsure or partial run as they are",
    "jobs": "list the jobs",
    "runs": "list the runs, newest first",
    "show": "show a job, its columns and their selectors",
    "remap": "map a job again, correct it by example, or go back to an earlier config",
    "edit": "edit a job's config by hand",
    "diff": "list the rows or pages that were added, removed and changed",
    "schedule": "set, show or remove the times at which jobs run",
    "prune": "delete old runs, and make the database smaller",
    "export": "write stored runs to files",
    "delete": "delete jobs, with their runs and rows",
    "serve": "serve the HTTP API and the dashboard, run schedules and send webhooks",
    "dashboard": "print a new link that signs in to the dashboard",
    "keys": "create, list and revoke API keys",
    "mcp": "serve AI agents over the Model Context Protocol",
    "worker": "fetch pages for runs on other machines, through Redis",
    "login": "log in to a site in a browser window, and save that for --login",
    "doctor": "check the set-up: database, browser, model and extras",
    "demo": "try it on a small shop that runs on this machine",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # data is UTF-8 in any locale, as it is in files
    code = _guarded(sys.argv[1:])
    if database := sys.modules.get("gluecrawl.store.database"):
        database.close_main_connections()
    sys.stderr.flush()
    os._exit(code)  # all is written and closed; taking Scrapy's modules apart would add a tenth of a second


def _guarded(argv: list[str]) -> int:
    try:
        try:
            return dispatch(argv)
        finally:
            sys.stdout.flush()
    except GluecrawlError as error:
        return _complain(error)
    except sqlite3.DatabaseError as error:
        from gluecrawl.store.database import explain

        return _complain(explain(error))
    except UnicodeEncodeError as error:
        text = f"{error.object!a:.80} cannot be written as {error.encoding}"
        return _complain(UsageError(f"The text {text}. Set the terminal and its locale to UTF-8."))
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        return 141
    except OSError as error:
        return _complain(GluecrawlError(f"{error}. Fix that, then try again."))
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130


def dispatch(argv: list[str]) -> int:
    top = _top_parser()
    index = next((i for i, word in enumerate(argv) if word in COMMANDS and argv[i - 1 : i] != ["--db"]), len(argv))
    chosen = top.parse_args(argv[: index + 1])
    if chosen.command in (None, "help"):
        top.print_help()
        return 0 if chosen.command else 2
    module = import_module(f"gluecrawl.cli.{chosen.command}")
    parser = Parser(f"gluecrawl {chosen.command}", description=COMMANDS[chosen.command], allow_abbrev=False)
    module.add_arguments(parser)
    _add_database(parser, chosen.db)
    return int(module.main(parser.parse_intermixed_args(argv[index + 1 :])))


def _top_parser() -> Parser:
    listing = "\n".join(f"  {name:10}{text}" for name, text in COMMANDS.items())
    parser = Parser(
        "gluecrawl",
        description=f"Give a URL and say what you want.\n\ncommands:\n{listing}",
        epilog='example:\n  gluecrawl scrape shop.example "name, price and link of each product" -o shop.csv\n\n'
        "exit codes: 0 ok, 1 failed, 2 usage, 3 partial, 4 stale, 5 unsure",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", nargs="?", type=_command, metavar="COMMAND", help="each has its own --help")
    parser.add_argument("--version", action="version", version=f"gluecrawl {__version__}")
    _add_database(parser, None)
    return parser


def _command(word: str) -> str:
    if word in COMMANDS or word == "help":
        return word
    from difflib import get_close_matches

    close = get_close_matches(word.lower(), COMMANDS, n=1)
    hint = f"Did you mean {close[0]}?" if close else "`gluecrawl --help` lists them."
    raise UsageError(f"There is no command {word!r}. {hint}")


def _add_database(parser: Parser, default: str | None) -> None:
    text = "the database (default: GLUECRAWL_DB, else one in your data folder)"
    parser.add_argument("--db", metavar="PATH", default=default, help=text)


def _complain(error: GluecrawlError) -> int:
    print(*map(printable, str(error).split("\n")), sep="\n", file=sys.stderr)
    return error.exit_code
