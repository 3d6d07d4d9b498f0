"""Finds a mistyped selector or pattern when a config is loaded, and not in the middle of a run."""

import re

import jmespath
from jmespath.functions import Functions
from msgspec.structs import astuple
from turbohtml import Element

from gluecrawl.errors import UsageError
from gluecrawl.extract.cells import Locator
from gluecrawl.extract.patterns import compile_pattern
from gluecrawl.extract.selectors import compile_selector, is_xpath

QUOTED = re.compile(r"""(['"`]).*?\1""")
CALL = re.compile(r"(?<![\w:-])(?!(?:and|or|div|mod|has-class)\()([a-z][\w-]*)\(")


def check_locator(what: str, locator: Locator | None, in_json: bool) -> None:
    if locator is None or locator.selector is None:
        return
    try:
        (_check_jmespath if in_json or locator.data else _check_html)(locator.selector)
        if locator.data and locator.data.script:
            _check_html(locator.data.script)
        Element("p").matches(locator.without or "*")
        for selector in astuple(locator.counterpart) if locator.counterpart else ():
            _check_html(selector)
        if locator.pattern:
            compile_pattern(locator.pattern)
    except (ValueError, TypeError) as error:
        reason = " ".join(str(error).split())
        raise UsageError(
            f"The selector or pattern for {what} is not valid ({locator.selector}): {reason}. Correct it."
        ) from None
    check_locator(what, locator.fallback, in_json)


def _calls(selector: str) -> list[str]:
    """Both engines look a function up only when they come to call it, which may be on a later page."""
    return CALL.findall(QUOTED.sub("", selector))


def _check_jmespath(path: str) -> None:
    jmespath.compile(path)
    for name in _calls(path):
        if name not in Functions.FUNCTION_TABLE:
            raise ValueError(f"unknown function {name!r}")


def _check_html(selector: str) -> None:
    compile_selector(selector).find(Element("p"))
    for name in _calls(selector) if is_xpath(selector) else ():
        try:
            Element("p").xpath(f"{name}()")
        except (ValueError, TypeError) as error:
            if "unknown function" in str(error):
                raise
