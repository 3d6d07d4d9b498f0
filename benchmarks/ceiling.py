"""The best score that the mapper's proposals allow: is the right list, and the right field, proposed at all?

usage: python -m benchmarks.ceiling [listings] [records] [details] [--only ID,...] [--set-aside] [--ours] [--verbose]

The labels choose among the proposals, and that choice is replayed on all of a case's pages. So a selector that fails
on a later page counts as a miss. Sites that are set aside are scored only with --set-aside, and then alone.
"""

import argparse
import re
import time
import unicodedata
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from statistics import fmean, median
from urllib.parse import unquote

from msgspec import structs

from benchmarks.corpus import DEFAULT, cases, is_set_aside, pages_of
from benchmarks.labelling import labelled_cases
from gluecrawl.extract.cells import Reader
from gluecrawl.extract.config import Column, Config, page_record
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.propose import propose_listings, propose_single

RIGHT = 0.98
SAMPLE_PAGES = {"records": 1, "details": 3}


@cache
def words(text):
    if text.startswith(("http://", "https://")):
        return (unquote(text),)
    plain = re.sub(r"(?<=\d)[.,]00?(?![\d.,])| out of (?:5|10)(?: stars)?", "", unicodedata.normalize("NFKC", text))
    return tuple(re.findall(r"\d+(?:[.,]\d+)*|[\u3040-\u9fff]|[^\W\d]+", plain.casefold())) or (text,)


def spellings(label):
    return label if isinstance(label, list) else [label] if label else []


def fits(value, label):
    """The same words, or one is the other with a short caption or unit."""
    for spelling in spellings(label) if value else ():
        short, long = sorted((words(value), words(spelling)), key=len)
        is_captioned = len(long) <= 2 * len(short) and not all(word[0].isdigit() for word in long)
        is_inside = is_captioned and f" {' '.join(short)} " in f" {' '.join(long)} "
        if short == long or (is_inside and not value.endswith(("...", "…"))):
            return True
    return False


def paired(rows, labelled):
    """For each row (a list of texts), the labelled row that shares the most values with it, or an empty one."""
    holders = defaultdict(set)
    for number, row in enumerate(labelled):
        for column, label in row.items():
            for spelling in spellings(label):
                holders[words(spelling)].add((number, column))
    votes = Counter(
        (own, number)
        for own, row in enumerate(rows)
        for number, _ in {place for value in row if value for place in holders.get(words(value), ())}
    )
    pairs, taken = {}, set()
    for own, number in sorted(votes, key=lambda pair: (-votes[pair], abs(pair[0] - pair[1]), pair)):
        if own not in pairs and number not in taken:
            pairs[own] = labelled[number]
            taken.add(number)
    return [pairs.get(own, {}) for own in range(len(rows))]


def f1(values, labels, wanted):
    filled = sum(map(bool, values)) + wanted
    return 2 * sum(map(fits, values, labels)) / filled if filled else 1.0


def locators(field):
    return [field.locator, *([structs.replace(field.plural, join=", ")] if field.plural else [])]


def score_list(records, case, pages):
    labelled = case["pages"][0]["rows"]
    read = [(one, f.values if one is f.locator else records.read(one)) for f in records.fields for one in locators(f)]
    partners = paired(list(zip(*(values for _, values in read), strict=True)), labelled)
    columns = []
    for name in case["columns"] if any(partners) else ():
        labels = [row.get(name) for row in partners]
        # Of two that fit, the value alone is better than the one with a caption.
        scores = [f1(values, labels, sum(map(bool, labels))) - 1e-7 * len(str(values)) for _, values in read]
        if max(scores) > 0.3:
            columns.append(Column(name, "text", **structs.asdict(read[scores.index(max(scores))][0])))
    config = Config(row_selector=records.selector, section=records.section, data=records.data, columns=columns)
    scores, lost = [], Counter()
    for page, truth in zip(pages, case["pages"], strict=True):
        rows = config.rows(page, raw=True) if columns else []
        partners = paired([list(row.values()) for row in rows], truth["rows"])
        cells = [(name, row[name], other.get(name)) for row, other in zip(rows, partners, strict=True) for name in row]
        wanted = Counter(name for row in truth["rows"] for name, label in row.items() if label)
        scores.append(f1([cell[1] for cell in cells], [cell[2] for cell in cells], wanted.total()))
        lost += wanted - Counter(name for name, value, label in cells if fits(value, label))
    return fmean(scores), f"{records.id} has {records.count} of {len(labelled)} rows; lost {dict(lost)}"


def score_listing(case, pages):
    started = time.process_time()
    sets = propose_listings([Outline(pages[0])])
    fields = [len(records.fields) for records in sets[:3]]
    seconds, best = time.process_time() - started, (0.0, "no list")
    for records in sorted(sets, key=lambda records: abs(records.count - len(case["pages"][0]["rows"]))):
        if best[0] < 0.995:
            best = max(best, score_list(records, case, pages), key=lambda scored: scored[0])
    return *best, seconds, len(sets), sum(fields[:1])


def score_single(case, pages, samples):
    started = time.process_time()
    fields = propose_single([Outline(page) for page in pages[:samples]]).fields
    seconds, readers, scores = time.process_time() - started, list(map(Reader, pages)), {}
    for name in case["columns"]:
        labels = [page["values"].get(name) for page in case["pages"]]
        labels = [label and [*label, " ".join(label)] for label in labels]
        scored = [
            number for number, label in enumerate(labels) if label is not None and (number >= samples or samples == 1)
        ]
        wanted = [labels[number] for number in scored]
        scores[name] = float(not any(wanted))
        for field in fields:
            for one in locators(field):
                shown = field.values if one is field.locator else [_read(reader, one) for reader in readers[:samples]]
                if scores[name] < 1 and (any(map(fits, shown, labels)) or not any(labels[:samples])):
                    values = [_read(readers[number], one) for number in scored]
                    scores[name] = max(scores[name], f1(values, wanted, sum(map(bool, wanted))))
    lost = {name: round(score, 2) for name, score in scores.items() if score < RIGHT}
    return fmean(scores.values()), f"lost {lost}", seconds, 1, len(fields)


def _read(reader, locator):
    return reader.texts(locator, [page_record(reader.page)])[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*", default=["listings", *SAMPLE_PAGES])
    parser.add_argument("--corpus", type=Path, default=DEFAULT)
    parser.add_argument("--only", type=lambda ids: ids.split(","))
    parser.add_argument("--set-aside", action="store_true")
    parser.add_argument("--ours", action="store_true", help="the model-labelled cases in benchmarks/labels")
    parser.add_argument("--verbose", action="store_true", help="a line for each case")
    args = parser.parse_args()
    for name in args.sets:
        results = []
        ours = (case for case in labelled_cases(args.corpus, variants=1) if case["set"] == name)
        for case in ours if args.ours else cases(name, args.corpus):
            if is_set_aside(case) == args.set_aside and (not args.only or case["id"] in args.only):
                pages = pages_of(case, args.corpus)
                result = (
                    score_listing(case, pages) if name == "listings" else score_single(case, pages, SAMPLE_PAGES[name])
                )
                results.append(result)
                if args.verbose:
                    print(f"{name} {case['id']} {result[0]:.3f} {result[2]:.2f}s {result[1]}", flush=True)
        if results:
            scores, _, seconds, sets, fields = zip(*results, strict=True)
            right = sum(score >= RIGHT for score in scores)
            print(
                f"{name}: ceiling {fmean(scores):.3f}, {right} of {len(scores)} right;"
                f" at the median {median(sets):.0f} lists and {median(fields):.0f} fields in the first; "
                f"{median(seconds):.2f} s of CPU at the median, {max(seconds):.2f} s at worst"
            )


if __name__ == "__main__":
    main()
