"""Applies seeded breakages and harmless changes to saved real listings, and counts what a run would make of them.

usage: python -m benchmarks.breakages CORPUS [--seeds N] [--verbose]

CORPUS holds listings.jsonl, whose cases have a goal, columns, and gzipped pages with their labelled rows.
"""

import argparse
import gzip
import json
import random
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

from benchmarks.breakages_changes import (
    BREAKAGES,
    HARMLESS,
    LOSSES,
    NotApplicableError,
    Subject,
    fewer_rows,
    new_prices,
    new_rows,
)
from gluecrawl import MappingError, Page, health, map_pages
from gluecrawl.mapper.heal import heal

OUTCOMES = ("unaffected", "healed", "stale", "WRONG", "false alarm")


class OnePage:
    """A site of which only one page was saved."""

    max_depth, can_render = 0, False

    def get(self, fetches, *, render=False):
        return [None] * len(fetches)

    def in_scope(self, url):
        return False


def look(config, page, history):
    """The rows and next request, the tally and the findings after the first page of a run."""
    listing = config.read_listing(page)
    tally = health.profile_of(config, [page])
    if history and history[0].unfollowed:  # only a browser could work this pager, before the change too
        tally.unfollowed = None
    cut_short = listing.next is None and bool(history) and history[0].pages > 1
    findings = health.judge(config, tally, history, allow_empty=False, complete=cut_short)
    return [*listing.rows, {"next page": listing.next}], tally, findings


def changed(config, page, change, rng):
    copy = Page(page.url, page.html)
    records, cells = config.records(copy), config.elements(copy)
    if config.data or len(cells) < 2:
        raise NotApplicableError
    change(Subject(config, copy, records, cells, rng))
    return Page(page.url, copy.document.html)


def outcome(config, page, history, known, right):
    rows, _, findings = look(config, page, history)
    if not findings.drift:
        return "unaffected" if rows == right else "WRONG", difference(rows, right)
    try:
        healed = heal(config, known[:-1], page, OnePage(), suspects=findings.columns)
    except MappingError as error:
        return "stale", f"{error} {findings.drift[0]}"
    rows, _, findings = look(healed.config, page, history)
    if findings.drift:
        return "stale", f"after healing: {findings.drift[0]}"
    return "healed" if rows == right else "WRONG", f"{difference(rows, right)} {healed.changes}"


def difference(rows, right):
    if len(rows) != len(right):
        return f"{len(rows)} rows, not {len(right)}"
    return next(
        (f"{k}: {a[k]!r}, not {b[k]!r}" for a, b in zip(rows, right, strict=True) for k in a if a[k] != b[k]), ""
    )


def trials(case, config, pages, seeds):
    for other in filter(config.rows, pages[1:]):  # on a page of another template, an alarm is right
        yield "another real page", *alarm(config, other, pages[0])
    for seed in range(seeds):
        for changes in [
            *((change,) for change in (*BREAKAGES, *LOSSES, *HARMLESS)),
            (new_prices, None),
            (new_rows, None),
        ]:
            with suppress(NotApplicableError):
                rng = random.Random(f"{case['id']} {changes[0].__name__} {seed}")
                name = changes[0].__name__ + " + breakage" * (len(changes) - 1)
                yield name, *trial(config, pages[0], [change or rng.choice(BREAKAGES[:5]) for change in changes], rng)


def trial(config, page, changes, rng):
    """Two changes are the hard case: the values or the rows are new on the very night of a breakage."""
    yesterday = changed(config, page, fewer_rows, rng) if new_rows in changes else page
    whole = changed(config, page, changes[0], rng) if len(changes) > 1 else page
    today = changed(config, whole, changes[-1], rng)
    if changes[-1] in HARMLESS:
        return alarm(config, today, yesterday)
    known, tally, _ = look(config, yesterday, [])
    tally.pages += known[-1]["next page"] is not None  # yesterday's run went on
    return outcome(config, today, [tally], known, look(config, whole, [])[0])


def alarm(config, today, yesterday):
    drift = look(config, today, [look(config, yesterday, [])[1]])[2].drift
    return "false alarm" if drift else "unaffected", " ".join(drift)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--only", help="the cases whose id holds this")
    parser.add_argument("--verbose", action="store_true")
    arguments = parser.parse_args()
    counts, mismapped = defaultdict(Counter), Counter()
    for line in (arguments.corpus / "listings.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        if (arguments.only or "") not in case["id"]:
            continue
        saved = [(page["url"], (arguments.corpus / page["file"]).read_bytes()) for page in case["pages"]]
        try:
            pages = [Page(url, gzip.decompress(body).decode()) for url, body in saved]
            config = map_pages(pages[:1], goal=case["goal"], columns=case["columns"])
            is_mismapped = len(config.rows(pages[0])) != len(case["pages"][0]["rows"])
            for name, result, why in trials(case, config, pages, arguments.seeds):
                counts[name][result] += 1
                mismapped[result] += is_mismapped
                is_right = result in ("unaffected", "healed") or (result == "stale" and name in names(LOSSES))
                if arguments.verbose and not is_right:
                    print(f"{case['id'][:20]:20}{' *'[is_mismapped]} {name:22} {result}: {why[:260]}")
        except MappingError as error:
            print(f"{case['id']} could not be mapped: {error}")
    report(counts, mismapped)


def names(changes):
    return [change.__name__ for change in changes]


def report(counts, mismapped):
    print(f"{'':24}", *(f"{name:>11}" for name in OUTCOMES))
    for name, results in sorted(counts.items()):
        print(f"{name:24}", *(f"{results[result]:11}" for result in OUTCOMES))
    quiet = [*names(HARMLESS), "another real page"]
    harmless = sum((counts[name] for name in quiet), Counter())
    broken = sum((results for name, results in counts.items() if name not in (*quiet, *names(LOSSES))), Counter())
    affected = broken.total() - broken["unaffected"]
    print(f"silently wrong: {sum(results['WRONG'] for results in counts.values())}")
    print(f"healed: {broken['healed']} of {affected} ({broken['healed'] / max(affected, 1):.1%})")
    print(f"false alarms: {harmless['false alarm']} of {harmless.total()}")
    faults = f"{mismapped['WRONG']} wrong, {mismapped['false alarm']} false alarms"
    print(f"of these, where the first mapping had not the labelled number of rows (*): {faults}")


if __name__ == "__main__":
    main()
