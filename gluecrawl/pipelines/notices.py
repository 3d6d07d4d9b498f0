"""`--notify`: a short message, through Apprise, when a run is not ok, has healed or has changes."""

import logging
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import Any, NamedTuple

from gluecrawl.columns import Row
from gluecrawl.crawling.progress import load_progress
from gluecrawl.environment import reveal
from gluecrawl.errors import MissingExtraError, UsageError
from gluecrawl.exports.data import decoded, json_text
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import Options
from gluecrawl.jobs.spec import Result
from gluecrawl.store import items, runs
from gluecrawl.store.database import Database
from gluecrawl.store.diff import Diff, diff
from gluecrawl.store.publishing import summary
from gluecrawl.store.runs import Run
from gluecrawl.wording import printable

SHOWN_ROWS, SHOWN_CELLS = 10, 6
LONGEST_CELL, LONGEST_LINE = 80, 600
SEND_SECONDS = 60
# What a chat service would take for a call to everyone, or to a person.
MENTION = re.compile(r"<(?=[!@#])|@(?=everyone|here|channel|all\b|room\b)")


class Notice(NamedTuple):
    title: str
    lines: list[str]
    kind: str  # one of Apprise's: info, warning or failure


def check_notices(options: Options) -> None:
    for number in range(len(options.notify)):
        _service(options, number)


def notify(db: Database, job: Job, options: Options, result: Result) -> None:
    """A notice that cannot be sent fails the command, and the next one includes its changes."""
    run = runs.get(db, result.run_id) if result.run_id else None
    if result.busy or (result.cached and not result.exit_code) or (run and run.cancelled):
        return
    notice = _compose(db, job, run, result)
    unsent = [number for number in range(len(options.notify)) if notice and not _send(notice, options, number)]
    if unsent:
        names = " or ".join(_name(options, number) for number in unsent)
        result.exit_code = result.exit_code or 1
        result.notes.append(f"The notice could not be sent to {names}. Try the URL with: apprise -vv -b test URL")
        if run and not run.send_error:
            runs.update(db, run, send_error=f"The notice could not be sent to {names}. Check --notify.")
    if run:
        runs.update(db, run, untold=bool(unsent))


def _name(options: Options, number: int) -> str:
    """All the rest of such a URL is secret."""
    start = re.match(r"\w{1,20}://|\$\{\w+\}", options.notify[number])
    return f"notify URL {number + 1}" + (f" ({start[0]}…)" if start else "")


def _service(options: Options, number: int) -> Any:
    try:
        from apprise import Apprise
    except ImportError:
        raise UsageError(str(MissingExtraError("--notify", "notify"))) from None
    with _unlogged():
        service = Apprise.instantiate(reveal(options.notify[number], "local").strip())
    if service is None or not service.enabled:
        raise UsageError(
            f"Apprise cannot use {_name(options, number)}. Write one such as slack://TOKENS, ntfy://TOPIC, "
            "mailto://USER:PASSWORD@HOST or json://HOST/PATH; `apprise --details` lists them all."
        )
    return service


def _send(notice: Notice, options: Options, number: int) -> bool:
    from apprise import Apprise

    body = "\n".join(_shortened(printable(line), LONGEST_LINE) for line in notice.lines)
    body = MENTION.sub("\\g<0>\u200b", body)
    with _unlogged():
        sender = Apprise(_service(options, number))
        return bool(sender.notify(body, notice.title, notice.kind, body_format="text", timeout=SEND_SECONDS))


@contextmanager
def _unlogged() -> Iterator[None]:
    """Apprise and its HTTP library log the addresses that they call, tokens and all."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(before)


def _compose(db: Database, job: Job, run: Run | None, result: Result) -> Notice | None:
    if run is None or run.verdict is None:
        return Notice(f"{job.name}: failed", [result.error or "The run was interrupted."], "failure")
    news, lines = list[str](), list[str]()
    if run.verdict != "ok" or result.error:
        news.append(run.verdict if run.verdict != "ok" else "not delivered")
        lines += filter(None, [run.error, result.error])
    progress = load_progress(db, run)
    if progress and progress.healed and run.verdict not in ("stale", "failed"):
        news.append("healed")
        lines += [f"Healed: {change}" for change in progress.healed.changes[:SHOWN_ROWS]]
    kind = "failure" if result.exit_code else "warning" if news else "info"
    if run.verdict == "ok" and (earlier := runs.good_runs(db, job, -1, like=run)):
        try:
            with closing(diff(db, job, run, next((old for old in earlier if not old.untold), earlier[-1]))) as found:
                news += [f"{number:,} {what}" for what, number in found.counts.items() if number]
                lines += _changes(db, job, found)
        except UsageError as error:  # the key, or every column, is gone
            news.append("cannot be compared")
            lines.append(str(error))
    return Notice(f"{job.name}: {', '.join(news)}", [*lines, "", summary(job, run)], kind) if news else None


def _changes(db: Database, job: Job, found: Diff) -> list[str]:
    """Each kind of change gets its share of the room."""
    share = SHOWN_ROWS // max(sum(map(bool, found.counts.values())), 1)
    added, removed, changed = list(found.added(share)), list(found.removed(share)), list(found.changed(share))
    if job.kind == "crawl":
        pages = (("Added", added), ("Changed", [change.new for change in changed]), ("Removed", removed))
        lines = list({f"{word}: {page['url']}": None for word, some in pages for page in some})
    else:
        before, after = _filtered_out(db, found.old, found.key, added), _filtered_out(db, found.new, found.key, removed)
        lines = [
            *(_line("Now matches" if old else "Added", new, old) for new, old in zip(added, before, strict=True)),
            *(_line("Changed", change.new, change.old) for change in changed),
            *(
                _line("No longer matches", new, old) if new else _line("Removed", old)
                for old, new in zip(removed, after, strict=True)
            ),
        ]
    more = sum(found.counts.values()) - len(added) - len(removed) - len(changed)
    return lines + [f"And {more:,} more: gluecrawl diff {job.name}"] * bool(more)


def _filtered_out(db: Database, run: Run, key: list[str], rows: list[Row]) -> list[Row | None]:
    """Each row as this run read it, though its filter left it out."""
    wanted = [json_text([row[name] for name in key]) for row in rows]
    found: dict[str, Row] = {}
    for row in decoded(items.as_extracted(db, run)) if key and rows and run.extracted > run.item_count else []:
        if (identity := json_text([row.get(name) for name in key])) in wanted:
            found[identity] = row
    return [found.get(identity) for identity in wanted]


def _line(word: str, row: Row, old: Row | None = None) -> str:
    """The row's first cell names it. Then comes what changed, or else its other cells, and last its link."""
    paths = {f"{name}_file" for name in row}
    cells = {name: cell for name, cell in row.items() if cell is not None and name not in paths}
    own_first = sorted(cells, key=lambda name: name.lower() not in ("link", "url"))
    links = [cells[name] for name in own_first if str(cells[name]).startswith(("http://", "https://"))]
    words = {name: cell for name, cell in cells.items() if cell not in links}
    label = next(iter(words), "")
    if old:
        told = (_change(name, old[name], cell) for name, cell in row.items() if old.get(name, cell) != cell)
    else:
        told = (f"{name} {_text(cell)}" for name, cell in words.items() if name != label)
    parts = chain([_text(words[label])] if label else [], islice(told, SHOWN_CELLS), links[:1])
    return f"{word}: {' | '.join(parts)}"


def _change(name: str, old: Any, new: Any) -> str:
    if isinstance(old, str) and isinstance(new, str) and old[: LONGEST_CELL // 2] == new[: LONGEST_CELL // 2]:
        same = next((at for at, pair in enumerate(zip(old, new, strict=False)) if len(set(pair)) > 1), None)
        start = (min(len(old), len(new)) if same is None else same) - LONGEST_CELL // 4
        old, new = f"…{old[start:]}", f"…{new[start:]}"  # or both would show the same opening
    return f"{name} {_text(old)} → {_text(new)}"


def _text(cell: Any) -> str:
    text = "(empty)" if cell is None else ", ".join(map(str, cell)) if isinstance(cell, list) else str(cell)
    return _shortened(" ".join(text.split()), LONGEST_CELL)


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
