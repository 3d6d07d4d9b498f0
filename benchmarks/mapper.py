"""The built-in chooser's CPU time, and how often it fills a column that a page lacks.

usage: python benchmarks/mapper.py CORPUS [--verbose]

CORPUS holds listings.jsonl. To make a page lack a column, the elements that show it are emptied, and the page is
mapped again. The answer is wrong if the column is then filled with other values than it had.
"""

import argparse
import gzip
import json
import re
import time
from pathlib import Path
from statistics import median

from gluecrawl import MappingError, Page, map_pages
from gluecrawl.mapper.goal.names import make_ask


def is_removable(column):
    """A whole element's text, other than the title, which every record has."""
    concept = make_ask(column.name).concept
    is_whole = column.selector and not column.pattern and not re.search(r"/@|::attr|text\(\)", column.selector)
    return is_whole and not (concept and concept.role == "title")


def refill(page, case, config, name):
    """The column that is mapped in place of the removed one, if it holds other values."""
    before = {row[name] for row in config.rows(page, raw=True)} - {None}
    copy = Page(page.url, page.html)
    for cells in config.elements(copy):
        for element in cells[name]:
            element.clear()
    without = Page(page.url, copy.document.html)
    try:
        again = map_pages([without], case["goal"], case["columns"])
    except MappingError:
        return None
    values = [row[name] for row in again.rows(without, raw=True) if row[name]]
    same = sum(any(value in old or old in value for old in before) for value in values)
    return next(column for column in again.columns if column.name == name) if 2 * same < len(values) else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--verbose", action="store_true")
    args = parser.parse_args()
    seconds, tried, wrong = [], 0, []
    for line in (args.corpus / "listings.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        first = case["pages"][0]
        page = Page(first["url"], gzip.decompress((args.corpus / first["file"]).read_bytes()).decode())
        started = time.process_time()
        config = map_pages([page], case["goal"], case["columns"])
        seconds.append(time.process_time() - started)
        for column in config.columns if config.data is None else ():
            if is_removable(column):
                tried += 1
                if filled := refill(page, case, config, column.name):
                    wrong.append(filled)
                    if args.verbose:
                        print(case["id"], column.name, column.samples[:1], "->", filled.samples[:1], filled.doubt or "")
    print(f"{len(seconds)} pages: {median(seconds):.2f} s of CPU at the median, {max(seconds):.2f} s at worst")
    doubted = sum(bool(column.doubt) for column in wrong)
    print(f"{tried} columns removed: {len(wrong)} filled with something else, {doubted} of them marked as doubtful")


if __name__ == "__main__":
    main()
