"""At a terminal, an unsure mapping shows its rows and asks."""

import sys

from msgspec.structs import replace

from gluecrawl import runner
from gluecrawl.cli.display import print_rows, say
from gluecrawl.errors import UsageError
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import Options, parse_options
from gluecrawl.jobs.spec import Action, Result, RunSpec
from gluecrawl.store import configs, jobs, runs
from gluecrawl.store.database import Database
from gluecrawl.store.publishing import doubts_with_choices, plan_accept


def settle_doubts(db: Database, spec: RunSpec, result: Result) -> Result:
    """Until the run is no longer unsure, or the person leaves it. Scrapy has had its one run in this process."""
    while True:
        job, run = jobs.get(db, spec.job_id), runs.get(db, result.run_id or "")
        if run.verdict in runs.WITH_ROWS:
            say("")
            print_rows(db, run, sys.stderr)
        if run.verdict != "unsure":
            return result
        say("", *doubts_with_choices(db, job), "")
        following = _ask(db, job, spec)
        if following is None:
            return result
        if following.accept:
            return replace(runner.run_apart(following), fields=result.fields)
        say("Reading the site with that correction…")
        result = runner.run_apart(following)
        if not result.run_id:
            return result


def _ask(db: Database, job: Job, spec: RunSpec) -> RunSpec | None:
    """What to do next: accept, or run again now that a correction is saved."""
    numbers = "a number to take that instead, " if configs.in_use(db, job).alternatives else ""
    question = f"Are these rows right? Type y, {numbers}COLUMN=VALUE to point at a value, or Enter to leave it: "
    while True:
        print(question, end="", file=sys.stderr, flush=True)
        answer = sys.stdin.readline().strip()
        if answer.lower() in ("", "n", "no", "q"):
            return None
        if answer.lower() in ("y", "yes"):
            return plan_accept(db, job)
        try:
            options, action = _correction(answer, replace(spec.options, output=None))
        except UsageError as error:
            say(str(error))
            continue
        corrected = runner.run_apart(replace(spec, options=options, action=action))
        if not corrected.exit_code:
            return spec
        say(corrected.error or "Interrupted.")


def _correction(answer: str, options: Options) -> tuple[Options, Action]:
    words = answer.replace(",", " ").split()
    if words and all(word.isdecimal() and len(word) < 5 for word in words):
        return options, Action("choose", {"numbers": list(map(int, words))})
    if "=" not in answer:
        raise UsageError("That is none of these answers.")
    name, _, value = answer.partition("=")
    example = {name.strip(" '\""): value.strip(" '\"")}
    return parse_options({"example": example}, "scrape", options), Action("pin")
