"""Messages are written for the command line. Here they name the controls on the screen instead."""

import re

from gluecrawl.jobs.options import declared

LABELS = {
    "max_pages": "Page limit",
    "max_depth": "Link depth",
    "max_path_depth": "Path depth",
    "include": "Only paths that match",
    "exclude": "Never paths that match",
    "subdomains": "Follow subdomains",
    "external": "Follow other sites",
    "sitemap": "Use the sitemap",
    "mode": "Browser",
    "delay": "Delay in seconds",
    "timeout": "Timeout in seconds",
    "auth": "User and password",
    "login": "Saved login",
    "login_url": "Login page",
    "login_field": "Login fields",
    "ca_bundle": "Certificates",
    "ignore_robots": "Ignore robots.txt",
    "allow_empty": "Allow an empty list",
    "accept": "Accept an unsure mapping",
    "no_heal": "Never heal",
    "main_only": "Main content only",
    "where": "Keep rows where",
    "only_new": "Only new rows",
    "notify": "Send notices to",
    "output": "Write to",
}
COMMANDS = {
    "remap": "“Remap”",
    "edit": "“Check and correct”",
    "show": "“Check and correct”",
    "accept": "“Accept as it is”",
    "run": "“Run now”",
    "jobs": "The page “Jobs”",
    "runs": "The job's page",
}
COMMAND = re.compile(rf"`gluecrawl ({'|'.join(COMMANDS)})\b[^`]*`")
EXAMPLE = re.compile(r"(?:with )?(?:`gluecrawl remap[^`]*--example[^`]*`|--example(?: (?:'[^']*'|[^=.\n]*=\w+))?)")
DATE_ORDER = re.compile(r"Pass --date-order dmy or --date-order mdy")
FLAG = re.compile(r"(?:\b(Pass|pass) )?(?<![\w-])--([a-z][a-z-]+)")


def label_of(option: str) -> str:
    return LABELS.get(option) or option.replace("_", " ").capitalize()


def plain(message: str, in_picker: bool = False) -> str:
    def control(match: re.Match[str]) -> str:
        name = match[2].replace("-", "_")
        verb = {"Pass": "Set ", "pass": "set "}.get(match[1], "")
        return f"{verb}the option “{label_of(name)}”" if name in declared() else match[0]

    where = "" if in_picker else " in “Check and correct”"
    message = EXAMPLE.sub(f"by clicking it{where}", message)
    message = DATE_ORDER.sub(f"Choose the type “date, day first” or “date, month first”{where}", message)
    return FLAG.sub(control, COMMAND.sub(lambda match: COMMANDS[match[1]], message))
