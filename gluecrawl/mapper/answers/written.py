"""Admits the selectors that a chooser writes. A page may have dictated them, so they can only point at its values.

XPath and JMESPath can also make up text, and they and CSS can take for ever.
"""

import re

from turbohtml import Element

from gluecrawl.errors import UsageError
from gluecrawl.extract.cells import Locator
from gluecrawl.extract.selectors import compile_selector, is_xpath
from gluecrawl.extract.validity import check_locator
from gluecrawl.mapper.answers.forms import AnswerError

QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
INNERMOST_TEST = re.compile(r"\[[^\[\]]*\]")
KEY = r"""(?:[A-Za-z_]\w*|"[^"\\]*")"""
JSON_STEP = rf"(?:\.?{KEY}|\.?\*|\[(?:-?\d+|\*|\?{KEY} ?[=!]= ?'[^'\\]*')?\]| \| (?=\[))"
JSON_PATH = re.compile(rf"{JSON_STEP}++")
SWEEP = re.compile(r"//|descendant|ancestor|-sibling|:has\(|~(?!=)")  # each multiplies the work by the size of a box
FAR = re.compile(r"(?:following|preceding)::|\$")
FAR_IN_A_TEST = re.compile(r"(?<![\w.*\])/])/|ancestor.*/|\.\.")
MOST_SWEEPS, MOST_STEPS, DEEPEST_TEST = 5, 12, 2


def admitted(written: str, in_json: bool = False) -> str:
    selector = written.strip("` \n")
    if not selector:
        raise AnswerError("A selector is empty.")
    try:
        check_locator("this", Locator(selector=selector), in_json)
    except (UsageError, RecursionError):
        raise AnswerError(f"{selector!r} is not a valid {'JMESPath' if in_json else 'selector'}.") from None
    if not (JSON_PATH.fullmatch(selector) if in_json else _is_plain(selector)):
        raise AnswerError(
            f"{selector!r} is not a plain path to a value. Use fewer steps, no following:: or preceding::, "
            "and a pattern in place of a function."
        )
    return selector


def _is_plain(selector: str) -> bool:
    bare = QUOTED.sub("''", selector)
    if not is_xpath(selector):
        alternatives = INNERMOST_TEST.sub("", bare).split(",")
        steps = max(len(each.replace(">", " ").split()) for each in alternatives)
        return steps <= MOST_STEPS and max(len(SWEEP.findall(each)) for each in alternatives) <= 3 and not _nests(bare)
    path, tests = bare, []
    for _ in range(DEEPEST_TEST):
        tests += INNERMOST_TEST.findall(path)
        path = INNERMOST_TEST.sub("", path)
    is_slow = FAR.search(bare) or any(FAR_IN_A_TEST.search(test) or len(SWEEP.findall(test)) > 2 for test in tests)
    sweeps = max(len(SWEEP.findall(each)) for each in bare.split("|"))
    # An empty element has no text or attribute to give, so any text is the expression's own.
    finds_nodes = not any(isinstance(found, str) for found in compile_selector(selector).find(Element("p")))
    return finds_nodes and "[" not in path and not is_slow and sweeps <= MOST_SWEEPS


def _nests(css: str) -> bool:
    return re.search(r":has\([^)]*:has\(", css) is not None
