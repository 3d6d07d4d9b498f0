"""Time and memory at ten times the size: `python -m benchmarks.scale`."""

import tempfile
from pathlib import Path

from benchmarks import sites
from benchmarks.measure import BIN, measure
from benchmarks.race import GOAL, listing

WIDE = ("--max-pages", 10**6, "--concurrency", 16)


def report(what: str, pages: int, folder: Path, *words: object) -> None:
    cost = measure([BIN / "gluecrawl", *words], folder)
    print(
        f"{what:32} {cost.seconds:7.2f} s {cost.seconds / pages * 1000:7.3f} ms a page {cost.megabytes:5.0f} MB",
        flush=True,
    )


def crawl(pages: int, folder: Path) -> None:
    with sites.serve(sites.write_site(f"tree-{pages}", sites.tree_pages(pages))) as home:
        words = "crawl", f"{home}/0.html", "--max-depth", 20, *WIDE, "-o", "out.jsonl"
        report(f"crawl {pages:,} pages", pages, folder, *words)
    expect_lines(folder / "out.jsonl", pages)


def scrape(pages: int, folder: Path) -> None:
    rows = pages * sites.ROWS_PER_PAGE
    with sites.serve(listing(pages)()) as home:
        words = "scrape", f"{home}/page-1.html", GOAL, "--name", "job", *WIDE, "-o", "out.csv"
        report(f"scrape {rows:,} rows", pages, folder, *words)
        expect_lines(folder / "out.csv", rows + 1)
        report("  run again (304s)", pages, folder, "run", "job")
    report("  diff", pages, folder, "diff", "job", "--json")
    for extension in ("csv", "jsonl", "parquet", "xlsx"):
        report(f"  export {extension}", pages, folder, "export", "job", "-o", f"out.{extension}")


def expect_lines(path: Path, lines: int) -> None:
    with path.open("rb") as file:
        if (found := sum(1 for _ in file)) != lines:
            raise SystemExit(f"{path.name} has {found:,} lines, not {lines:,}.")


def main() -> None:
    sites.WORK.mkdir(exist_ok=True)
    for work, pages in ((crawl, 10_000), (crawl, 100_000), (scrape, 2_000), (scrape, 20_000)):
        with tempfile.TemporaryDirectory(dir=sites.WORK) as folder:
            work(pages, Path(folder))


if __name__ == "__main__":
    main()
