"""Applies seeded breakages and harmless changes to saved real pages, and counts what a run would make of them.

usage: python -m benchmarks.breakages [CORPUS] [--sites seen|unseen] [--sample N] [--share 0.3] [--seed N] [--verbose]
"""

import argparse
import hashlib
import random
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from benchmarks import breakages_changes as changes
from benchmarks import corpus
from benchmarks.breakages_changes import BREAKAGES, HARMLESS, LOSSES, NotApplicableError, Subject
from gluecrawl import MappingError, Page, map_pages
from gluecrawl.extract.cells import Locator
from gluecrawl.extract.config import Column, Config, dump_config, load_config
from gluecrawl.health import verdict
from gluecrawl.health.observe import profile_of
from gluecrawl.mapper.heal import heal
from gluecrawl.mapper.live.sampling import SavedPages

OUTCOMES = ("unaffected", "healed", "stale", "partial", "WRONG", "false alarm")
DETAIL_PAGES = 5


class Night(NamedTuple):
    """What a site shows to one run."""

    listings: list[Page]
    details: tuple[Page, ...] = ()

    def read(self, config):
        """Every row, and then the way on from the first page."""
        listings = [config.read_listing(page) for page in self.listings]
        cells = {page.url: config.read_detail(page).cells for page in self.details}
        pairs = (pair for listing in listings for pair in zip(listing.rows, listing.detail_urls, strict=False))
        rows = [row | cells.get(url, {}) for row, url in pairs] if cells else [r for one in listings for r in one.rows]
        return [*rows, {"next page": listings[0].next}]

    def profile(self, config):
        return profile_of(config, self.listings, self.details)

    def judged(self, config, last, accepted):
        profile = self.profile(config)
        if last.unfollowed:  # only a browser could work this pager, before the change too
            profile.unfollowed = None
        ends_early = config.read_listing(self.listings[-1]).next is None and last.pages > len(self.listings)
        return verdict.judge(config, profile, [last], complete=ends_early).excusing(accepted)


def outcome(config, yesterday, today, whole=None):
    """`whole` is today's site without the breakage. With none, the change is harmless."""
    last = yesterday.profile(config)
    # A saved page is seldom the whole listing. What yesterday's run found amiss, a person has accepted.
    accepted = dict.fromkeys(verdict.judge(config, last, [], complete=False).causes, float("inf"))
    if last.pages and config.read_listing(yesterday.listings[-1]).next:  # yesterday's run went on, to a like page
        last.strays, last.blanks = (count + count // last.pages for count in (last.strays, last.blanks))
        last.pages += 1
    findings, result, said = today.judged(config, last, accepted), "unaffected", ""
    if whole is None:
        # The changes take rows away and leave the page's total as it was, so that an alarm about it is right.
        alarms = [fault.text for fault in findings.faults if fault.cause != "stated-total"]
        return "false alarm" if alarms else "unaffected", " ".join(alarms)
    right = whole.read(config)
    if drift := findings.drift:
        site, known = SavedPages([*today.listings, *today.details]), yesterday.read(config)[:-1]
        try:
            healed = heal(config, known, today.listings[0], site, findings.columns)
        except MappingError as error:
            return "stale", f"{error} {drift[0]}"
        config, result, said = healed.config, "healed", " ".join(healed.changes)
        findings = today.judged(config, last, accepted)
    if findings.faults:
        return "stale" if findings.drift else "partial", f"{findings.faults[0].text} {said}"
    rows = today.read(config)
    return (result, "") if rows == right else ("WRONG", f"{difference(rows, right)}; {said or 'not noticed'}")


def difference(rows, right):
    if len(rows) != len(right):
        return f"{len(rows) - 1} rows, not {len(right) - 1}"
    pairs = ((name, row[name], own[name]) for row, own in zip(rows, right, strict=True) for name in row)
    return next(f"{name}: {got!r:.70}, not {due!r:.70}" for name, got, due in pairs if got != due)


def changed(config, page, change, seed):
    copy = Page(page.url, page.html)
    records, cells = config.records(copy), config.elements(copy)
    if config.data or not cells:
        raise NotApplicableError
    change(Subject(config, copy, records, cells, random.Random(f"{seed} {change.__name__}")))
    return Page(page.url, copy.document.html)


def first_page_trials(config, pages, seed):
    """Each is a name, and a function that gives the sites that `outcome` takes."""
    page = pages[0]

    def night(*steps, start=page):
        for change in steps:
            start = changed(config, start, change, seed)
        return Night([start])

    for other in filter(config.rows, pages[1:]):  # on a page of another template, an alarm is right
        yield "another real page", lambda other=other: (night(), night(start=other))
    for change in (*BREAKAGES, *LOSSES):
        yield change.__name__, lambda change=change: (night(), night(change), night())
    for change in HARMLESS:
        before = [changes.fewer_rows] * (change is changes.new_rows)
        yield change.__name__, lambda change=change, before=before: (night(*before), night(change))
    # The hard case: the values or the rows are new on the very night of a breakage.
    draw = random.Random(seed)
    for news, before in ((changes.new_prices, []), (changes.new_rows, [changes.fewer_rows])):
        steps = news, draw.choice(BREAKAGES[:5])
        yield f"{news.__name__} + breakage", lambda s=steps, b=before: (night(*b), night(*s), night(s[0]))


def later_page_trials(config, pages, seed):
    """The saved page's rows are dealt over two pages, and only the second one changes."""
    following = config.read_listing(pages[0]).next
    if following is None or following != Page(following.url, "").request or len(config.rows(pages[0])) < 8:
        return

    def night(*steps):
        second = Page(following.url, changed(config, pages[0], changes.new_rows, seed).html)
        for change in steps:
            second = changed(config, second, change, seed)
        first = changed(config, pages[0], changes.fewer_rows, seed)
        if config.read_listing(first).next != following:  # the row selector had taken in the pager
            raise NotApplicableError
        return Night([first, second])

    draw = random.Random(seed)
    for change in (*draw.sample(BREAKAGES, 4), *LOSSES):
        yield change.__name__, lambda change=change: (night(), night(change), night())
    for change in draw.sample([c for c in HARMLESS if c not in (changes.new_rows, changes.fewer_rows)], 2):
        yield change.__name__, lambda change=change: (night(), night(change))


def detail_trials(record, pages, seed):
    """`record` is the config of one such page. The listing that leads to them is made up, and stays as it is."""

    def night(*steps, shown=pages[:DETAIL_PAGES]):
        for change in steps:
            shown = [changed(record, page, change, seed) for page in shown]
        links = "".join(f'<li><a href="{page.url}">Record {pages_at[page.url]}</a></li>' for page in shown)
        return Night([Page(f"{pages[0].url}?listing", f"<h1>Records</h1><ul>{links}</ul>")], tuple(shown))

    pages_at = {page.url: 1000 + at for at, page in enumerate(pages)}
    for change in (*changes.OF_DETAIL_PAGES, changes.remove_column):
        yield change.__name__, lambda change=change: (night(), night(change), night())
    for change in (changes.add_classes, changes.add_badge_and_banner):
        yield change.__name__, lambda change=change: (night(), night(change))
    yield "new_rows", lambda: (night(), night(shown=pages[DETAIL_PAGES : 2 * DETAIL_PAGES]))


def behind_a_listing(record):
    link = Locator(selector="a::attr(href)", link=True)
    columns = [structs.replace(column, source="detail") for column in record.columns]
    url = Column("record_url", "url", **structs.asdict(link), fill=1.0)
    return Config(row_selector="ul > li", columns=[url, *columns], detail_link=link)


def first_mapping(case, pages, cache):
    file = cache and cache / f"{case['id']}.json"
    if file and file.exists():
        return load_config(file.read_text(encoding="utf-8"))
    is_record = "goal" not in case
    config = map_pages(pages[: 3 if is_record else 1], case.get("goal"), case["columns"], is_record)
    if file:
        cache.mkdir(exist_ok=True)
        file.write_text(dump_config(config), encoding="utf-8")
    return config


def results_of(case, pages, config, seed, share):
    """The place of each change, its name, its outcome and the reason. `share` of the changes are tried."""
    if "goal" in case:
        places, job = {"first page": first_page_trials, "later page": later_page_trials}, config
    else:
        places, job = {"detail pages": detail_trials}, behind_a_listing(config)
    for place, trials in places.items():
        for name, nights in trials(config, pages, f"{case['id']} {seed}"):
            if random.Random(f"{case['id']} {seed} {place} {name}").random() >= share:
                continue
            with suppress(NotApplicableError):
                yield place, name, *outcome(job, *nights())


def is_unseen(case):
    """A third of the sites, among them all that the mapper is not fitted to. Healing is not tuned to them."""
    return corpus.is_set_aside(case) or hashlib.sha256(f"heal {corpus.site_of(case)}".encode()).digest()[0] % 6 == 0


def chosen_cases(arguments):
    for name, most in (("listings", arguments.sample), ("details", arguments.sample and arguments.sample // 6)):
        cases = corpus.cases(name, arguments.corpus)
        random.Random(0).shuffle(cases)
        for sites in [arguments.sites] if arguments.sites else ["seen", "unseen"]:
            own = [case for case in cases if is_unseen(case) == (sites == "unseen")][:most]
            yield from ((sites, case) for case in own if not arguments.only or case["id"].startswith(arguments.only))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?", default=corpus.DEFAULT)
    parser.add_argument("--sites", choices=["seen", "unseen"])
    parser.add_argument("--sample", type=int, help="so many listings of each part, and a sixth as many detail sites")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--share", type=float, default=1, help="of the changes to try on each listing, at random")
    parser.add_argument("--only", type=lambda ids: tuple(ids.split(",")), help="the cases whose ids start so")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the first mappings")
    parser.add_argument("--verbose", action="store_true")
    arguments = parser.parse_args()
    counts = defaultdict(lambda: defaultdict(Counter))
    for sites, case in chosen_cases(arguments):
        pages = corpus.pages_of(case, arguments.corpus)
        try:
            config = first_mapping(case, pages, arguments.cache)
        except MappingError as error:
            print(f"{case['id']} could not be mapped: {error}")
            continue
        is_mismapped = "goal" in case and len(config.rows(pages[0])) != len(case["pages"][0]["rows"])
        for place, name, result, why in results_of(
            case, pages, config, arguments.seed, arguments.share if "goal" in case else 1
        ):
            counts[sites][place, name][result] += 1
            is_due = result in ("stale", "partial") and name in names(LOSSES)
            if arguments.verbose and not (is_due or result in ("unaffected", "healed")):
                print(f"{case['id'][:24]:24}{' *'[is_mismapped]} {place}, {name}: {result}: {why[:300]}", flush=True)
    for sites, own in counts.items():
        report(sites, own)


def names(some):
    return [change.__name__ for change in some]


def report(sites, counts):
    print(f"\n{sites + ' sites':38}", *(f"{name:>11}" for name in OUTCOMES))
    for (place, name), results in sorted(counts.items()):
        print(f"{place:13}{name:25}", *(f"{results[result]:11}" for result in OUTCOMES))
    quiet = [*names(HARMLESS), "another real page"]
    for place in dict.fromkeys(place for place, _ in counts):
        own = {name: results for (where, name), results in counts.items() if where == place}
        harmless = sum((results for name, results in own.items() if name in quiet), Counter())
        broken = sum((results for name, results in own.items() if name not in (*quiet, *names(LOSSES))), Counter())
        harmful, affected = sum(own.values(), Counter()) - harmless, broken.total() - broken["unaffected"]
        print(
            f"{sites}, {place}: healed {broken['healed']} of {affected} ({broken['healed'] / max(affected, 1):.1%}), "
            f"silently wrong {harmful['WRONG']} of {harmful.total()}, "
            f"false alarms {harmless['false alarm']} of {harmless.total()}"
        )


if __name__ == "__main__":
    main()
