"""Command-line flags, derived from the declared options."""

import argparse
from collections.abc import Iterable
from typing import Any

from gluecrawl.jobs.options import Kind, Texts, declared

PATTERN_LISTS = ("include", "exclude")  # one flag may take several patterns


def add_options(parser: argparse.ArgumentParser, kind: Kind | None = None, only: Iterable[str] = ()) -> None:
    """The options for a kind of job, or for any; `only` narrows them to these names or groups."""
    groups: dict[str, Any] = {}
    for option in declared().values():
        if "no flag" in option.traits:
            continue
        if not option.applies_to(kind) or (only and not {option.name, option.group} & set(only)):
            continue
        if option.group not in groups:
            groups[option.group] = parser.add_argument_group(option.group)
        flags = ["-o"] * (option.name == "output") + [f"--{option.name.replace('_', '-')}"]
        text = option.text + (f" (default: {option.default})" if option.default else "")
        how: dict[str, Any] = {"metavar": option.value or "|".join(option.choices)}
        if option.type is bool:
            how = {"action": "store_true"}
        elif option.name in PATTERN_LISTS:
            how |= {"action": _Patterns, "nargs": "+"}
        elif option.type is Texts:
            how |= {"action": "append"}
        groups[option.group].add_argument(*flags, default=None, help=text, **how)


def add_url_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from",
        dest="url_file",
        metavar="FILE",
        help="a text or CSV file of start URLs, or of values for the URL's {column}; - is stdin",
    )


def add_quiet(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-q", "--quiet", action="store_true", help="say nothing when all is well")


def whole_number(text: str) -> int:
    """An argument's type. It is bounded, since SQLite cannot take every integer."""
    if not (text.strip().isdecimal() and len(text) < 10):
        raise argparse.ArgumentTypeError(f"{text!r:.40} is not a whole number from 0 to 999999999")
    return int(text)


def given_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(args).items() if name in declared() and value is not None}


def take_back_positionals(args: argparse.Namespace) -> list[str]:
    """In `--include /blog URL` the flag has taken the URL too. Call this when the positionals are missing."""
    name, words = getattr(args, "after_patterns", ("", []))
    if words:
        setattr(args, name, [pattern for pattern in getattr(args, name) if pattern not in words])
    return list(words)


class _Patterns(argparse.Action):
    def __call__(self, parser: Any, namespace: argparse.Namespace, values: Any, option: Any = None) -> None:
        setattr(namespace, self.dest, [*(getattr(namespace, self.dest) or []), *values])
        if len(values) > 1:
            namespace.after_patterns = (self.dest, values[1:])
