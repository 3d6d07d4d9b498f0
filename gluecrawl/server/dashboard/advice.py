"""Messages are written for the command line. Here they name the controls on the screen instead."""

import re
from collections.abc import Callable

from markupsafe import Markup, escape

from gluecrawl.server.dashboard.fields import FIELDS

COMMANDS = {
    "remap": "“Remap”",
    "edit": "“Check and correct”",
    "show": "“Check and correct”",
    "accept": "“Accept as it is”",
    "run": "“Run now”",
    "export": "“Run now”",
    "jobs": "The page “Jobs”",
    "runs": "The job's page",
    "keys list": "The page “Settings”",
}
COMMAND = re.compile(rf"(?:(?<=then )run )?`gluecrawl ({'|'.join(COMMANDS)})\b[^`]*`")
BY_CLICK = "by clicking it in “Check and correct”"
# In order. These need more than a label in place of a flag.
REWORDED: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"Use --example or remap": "Use “Check and correct”, or “Remap”",
    r"(?:with )?(?:`gluecrawl remap[^`]*--example[^`]*`|--example(?: (?:'[^']*'|[^=.\n]*=\w+))?)": BY_CLICK,
    r"Pass --date-order dmy or --date-order mdy": "Choose the type “date, day first” or “date, month first” "
    "in “Check and correct”",
    r"Map it as a number \(--columns [^)]*\)": "Give it the type “number” in “Check and correct”",
    r"with --columns": "in “Exact columns”",
    r"Pass a login with --cookie, --header or --login": "Fill in --login-url or --cookie",
    r"(Log in by hand|Answer it once) with `gluecrawl login`[^.]*--login": r"\1 in your own browser, and copy its "
    "cookies into --cookie",
    r"Save one with `gluecrawl login`": "Fill in --login-url or --cookie",
    r"(?:,| or) --login\b(?!-)": "",  # that file is made at a terminal
    r"no --login-field gives its password": "--login-password is empty",
    r"the --login-field values|--login-field(?: NAME=VALUE)?": "--login-user and --login-password",
    r"(?:Use|Run again with) --mode (?:auto|browser)|Leave out --mode http": "Change --mode",
    r"try --mode browser": "set --mode to “Always”",
    r"--mode auto or browser": "a browser: change --mode",
    r"(?:pass|use) (--ignore-robots|--allow-empty)": r"tick \1",
    r"The instructions stand for: .*": lambda match: re.sub(
        r"--(in|ex)clude", lambda flag: "only paths that match" if flag[1] == "in" else "never", match[0]
    ),
    r"The option (\w+) (?=cannot)": r"--\1 ",
    r"(?<!--)\bmax_pages\b": "--max-pages",
    r", so a scrape needs values for it: --from .*? inputs": ", which stands for a value to fill in",
    r"; `apprise --details` lists them all": "",
    r"List (?:the jobs|a job's runs) to see their ids": "It may have been deleted",
    r"The row selector (['\"]).*?\1 (?=finds)": "The mapping ",
    # What parsers and libraries say.
    r'near (".*?"): syntax error|unrecognized token: (".*?")': r"it stops making sense at \1\2",
    r"cannot be used: incomplete input": "cannot be used: it ends too soon",
    r"is not a regular expression that can be used: .*?\. (?=For any)": "is not a pattern. ",
    r"( types [a-z, ]+\.) .* at `\$[^`]*`\.": r"\1",
    r"(Cannot connect to host \S+) ssl:.*": r"\1.",
}
FLAG = re.compile(r"(?:\b([Pp])ass (?=--))?(?<![\w-])--([a-z][a-z_-]+)")
LABEL = re.compile("|".join(f"“(?P<{name}>{re.escape(field.label)})”" for name, field in FIELDS.items()))


def plain(message: str, in_picker: bool = False) -> str:
    def control(match: re.Match[str]) -> str:
        field = FIELDS.get(match[2].replace("-", "_"))
        return f"{ {'P': 'Set ', 'p': 'set '}.get(match[1], '') }“{field.label}”" if field else match[0]

    for pattern, words in REWORDED.items():
        message = re.sub(pattern, words, message)
    if in_picker:
        message = message.replace(" in “Check and correct”", "")
    return FLAG.sub(control, COMMAND.sub(lambda match: COMMANDS[match[1]], message))


def linked(message: str, form: str) -> Markup:
    """The plain message, in which each option leads to its place in the form at this address."""
    text = escape(plain(message))
    link = Markup('<a href="{}#{}">{}</a>')
    return Markup(LABEL.sub(lambda match: link.format(form, match.lastgroup, match[0]), text)) if form else text
