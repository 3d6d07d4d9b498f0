"""Applies seeded breakages and harmless changes to saved real listings, and counts what a run would make of them.

usage: python -m benchmarks.breakages CORPUS [--seeds N] [--verbose]

CORPUS holds listings.jsonl, whose cases have a goal, columns and gzipped pages.
"""

import argparse
import gzip
import json
import random
from collections import Counter, defaultdict
from pathlib import Path

from msgspec.structs import replace

from benchmarks.breakages_changes import BREAKAGES, HARMLESS, LOSSES, NotApplicableError, Subject, new_prices, new_rows
from gluecrawl import MappingError, Page, map_pages
from gluecrawl.extraction import health
from gluecrawl.mapping.heal import heal
from gluecrawl.mapping.model import Usage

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
    tally = health.observe_listing(config, page, listing)
    if history and history[0].unfollowed:  # only a browser could work this pager, before the change too
        tally.unfollowed = None
    findings = health.judge(config, tally, history, allow_empty=False, complete=False)
    return [*listing.rows, {"next page": listing.next}], tally, findings


def changed(config, page, change, rng):
    copy = Page(page.url, page.html)
    records, cells = config.records(copy), config.elements(copy)
    if config.data or len(cells) < 2:
        raise NotApplicableError
    change(Subject(config, copy.document, records, cells, rng))
    return Page(page.url, copy.document.html)


def outcome(config, page, history, known, right):
    rows, _, findings = look(config, page, history)
    if not findings.drift:
        return "unaffected" if rows == right else "WRONG", difference(rows, right)
    try:
        config = heal(config, known[:-1], page, OnePage(), Usage(), suspects=findings.columns).config
    except MappingError as error:
        return "stale", f"{findings.drift[0]} {error}"
    rows, _, findings = look(config, page, history)
    if findings.drift:
        return "stale", f"after healing: {findings.drift[0]}"
    return "healed" if rows == right else "WRONG", f"after healing: {difference(rows, right)}"


def difference(rows, right):
    if right is None or len(rows) != len(right):
        return f"{len(rows)} rows, not {len(right or ())}"
    return next(
        (f"{k}: {a[k]!r}, not {b[k]!r}" for a, b in zip(rows, right, strict=True) for k in a if a[k] != b[k]), ""
    )


def trials(case, pages, seeds):
    page = pages[0]
    config = replace(map_pages([page], goal=case["goal"], columns=case["columns"]), count=None)
    known, tally, _ = look(config, page, [])
    for other in pages[1:]:  # a real page of other rows
        drift = look(config, other, [tally])[2].drift
        yield "another real page", "false alarm" if drift else "unaffected", " ".join(drift)
    for seed in range(seeds):
        for change in (*BREAKAGES, *LOSSES, *HARMLESS):
            rng = random.Random(f"{case['id']} {change.__name__} {seed}")
            try:
                today = changed(config, page, change, rng)
            except NotApplicableError:
                continue
            if change in HARMLESS:
                drift = look(config, today, [tally])[2].drift
                yield change.__name__, "false alarm" if drift else "unaffected", " ".join(drift)
            else:
                yield change.__name__, *outcome(config, today, [tally], known, known if change in BREAKAGES else None)
        # The hard cases: the values or the rows are new on the very night of the change.
        for harmless in (new_prices, new_rows):
            rng = random.Random(f"{case['id']} {harmless.__name__} {seed}")
            try:
                fresh = changed(config, page, harmless, rng)
                today = changed(config, fresh, rng.choice(BREAKAGES[:5]), rng)
            except NotApplicableError:
                continue
            yield f"{harmless.__name__} + breakage", *outcome(config, today, [tally], known, look(config, fresh, [])[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--only", help="the cases whose id holds this")
    parser.add_argument("--verbose", action="store_true")
    arguments = parser.parse_args()
    counts = defaultdict(Counter)
    for line in (arguments.corpus / "listings.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        if (arguments.only or "") not in case["id"]:
            continue
        saved = [(page["url"], (arguments.corpus / page["file"]).read_bytes()) for page in case["pages"]]
        try:
            pages = [Page(url, gzip.decompress(body).decode()) for url, body in saved]
            for name, result, why in trials(case, pages, arguments.seeds):
                counts[name][result] += 1
                is_right = result in ("unaffected", "healed") or (result == "stale" and name in names(LOSSES))
                if arguments.verbose and not is_right:
                    print(f"{case['id'][:20]:20} {name:22} {result}: {why[:260]}")
        except MappingError as error:
            print(f"{case['id']} could not be mapped: {error}")
    report(counts)


def names(changes):
    return [change.__name__ for change in changes]


def report(counts):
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


if __name__ == "__main__":
    main()
