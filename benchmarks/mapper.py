"""The CPU time that the built-in mapper takes for a page.

usage: python -m benchmarks.mapper [STEP]     every STEPth listing and record of the corpus
"""

import sys
import time
from contextlib import suppress
from statistics import median

from benchmarks.corpus import cases, is_set_aside, pages_of
from gluecrawl import MappingError, map_pages

MODERN = "web-content-extraction-benchmark"


def main(step=1):
    seconds = {}
    for name in ("listings", "records"):
        for case in [case for case in cases(name) if not is_set_aside(case)][:: int(step)]:
            pages, started = pages_of(case)[:1], time.process_time()
            with suppress(MappingError):
                map_pages(pages, case.get("goal"), case["columns"], one_row_per_page=name == "records")
            kind = f"modern {name}" if MODERN in case["source"]["repo"] else name
            seconds.setdefault(kind, []).append(time.process_time() - started)
    for kind, own in seconds.items():
        print(f"{len(own)} {kind}: {median(own):.2f} s of CPU at the median, {max(own):.2f} s at worst")


if __name__ == "__main__":
    main(*sys.argv[1:])
