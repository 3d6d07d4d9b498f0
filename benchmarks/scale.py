"""Time, and the memory of the whole process tree, with each option in turn: `python -m benchmarks.scale`."""

import argparse
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks import sites
from benchmarks.measure import BIN, measure
from benchmarks.race import GOAL, GOALS, detailed, listing

WIDE = ("--max-pages", 10**6, "--concurrency", 16)
Run = Callable[..., None]


def run(folder: Path, what: str, *words: object, lines: int | None = None, **environment: str) -> None:
    """`lines` are those that the last word's file must then have."""
    cost = measure([BIN / "gluecrawl", *words], folder, weigh=True, **environment)
    print(f"{what:46} {cost.seconds:7.2f} s  CPU {cost.cpu_seconds:7.2f} s {cost.megabytes:5.0f} MB", flush=True)
    if lines is not None:
        with (folder / str(words[-1])).open("rb") as file:
            if (found := sum(1 for _ in file)) != lines:
                raise SystemExit(f"{words[-1]} has {found:,} lines, not {lines:,}.")


def crawl(run: Run, times: int) -> None:
    pages = 2000 * times
    with sites.serve(sites.write_site(f"tree-{pages}", sites.tree_pages(pages))) as home:
        words = "crawl", f"{home}/0.html", "--max-depth", 20, *WIDE
        run(f"crawl {pages:,} pages", *words, "-o", "out.jsonl", lines=pages)
        run("  --chunk", *words, "--fresh", "--chunk", 1000, "-o", "chunks.jsonl")


def scrape(run: Run, times: int) -> None:
    pages = 1000 * times
    rows = pages * sites.ROWS_PER_PAGE
    with sites.serve(listing(pages)()) as home, s3() as access:
        words = "scrape", f"{home}/page-1.html", GOAL, "--name", "job", *WIDE
        run(f"scrape {rows:,} rows", *words, "-o", "out.csv", lines=rows + 1)
        for extension in ("csv", "jsonl", "parquet", "xlsx"):
            run(f"  export {extension}", "export", "job", "-o", f"out.{extension}")
        again = "run", "job"
        run("  again, --notify", *again, "--notify", f"{home.replace('http', 'json')}/form")
        run("  diff", "diff", "job", "--json")
        run("  again, --only-new", *again, "--only-new", "-o", "new.csv", lines=1)
        run("  again, --where", *again, "--where", "price > 0", "-o", "where.csv", lines=rows + 1)
        run("  again, to a database", *again, "--key", "link", "-o", "sqlite:///out.db?table=products")
        run("  again, to S3", *again, "-o", "s3://bucket/out.csv", **access)


def details(run: Run, times: int) -> None:
    pages = 100 * times
    rows = pages * sites.ROWS_PER_PAGE
    with sites.serve(detailed(pages)()) as home:
        start = "scrape", f"{home}/page-1.html"
        run(f"{rows:,} detail pages", *start, GOALS["details"], *WIDE, "-o", "out.csv", lines=rows + 1)
        children = "author and text of each review of each product"
        run(f"{8 * rows:,} child rows", *start, children, "--accept", *WIDE, "-o", "reviews.csv", lines=8 * rows + 1)
        run(f"--download {rows:,} files", *start, GOAL, "--download", "link", *WIDE, "-o", "files.csv", lines=rows + 1)


def inputs(run: Run, times: int) -> None:
    pages = 1000 * times
    file = sites.WORK / "inputs.csv"
    file.write_text("number\n" + "".join(f"{number}\n" for number in range(1, pages + 1)))
    with sites.serve(sites.write_site(f"results-{pages}", sites.listing_pages(pages, paged=False))) as home:
        words = "scrape", f"{home}/page-{{number}}.html", GOAL, "--from", file, *WIDE, "-o", "out.csv"
        run(f"--from {pages:,} inputs", *words, lines=pages * sites.ROWS_PER_PAGE + 1)


def login(run: Run, times: int) -> None:
    pages = 1000 * times
    with sites.serve(listing(pages)()) as home:
        form = "--login-url", f"{home}/login", "--login-field", "user=reader", "--login-field", "password=secret"
        words = "scrape", f"{home}/page-1.html", GOAL, *form, *WIDE, "-o", "out.csv"
        run(f"--login-url, {pages:,} pages", *words, lines=pages * sites.ROWS_PER_PAGE + 1)


def browser(run: Run, times: int) -> None:
    pages = 100 * times
    with sites.serve(sites.write_site(f"app-{pages}", sites.scripted_pages(pages))) as home:
        run(f"{pages:,} pages in Chromium", "crawl", f"{home}/index.html", *WIDE, "-o", "out.jsonl", lines=pages)


def model(run: Run, times: int) -> None:
    """No model answers, so the built-in chooser takes over. The client's memory is what counts."""
    pages = 1000 * times
    with sites.serve(listing(pages)()) as home:
        words = "scrape", f"{home}/page-1.html", GOAL, "--model", "openai/none", "--accept", *WIDE, "-o", "out.csv"
        run(f"--model, {pages:,} pages", *words, lines=pages * sites.ROWS_PER_PAGE + 1, GLUECRAWL_API_BASE=home)


@contextmanager
def s3() -> Iterator[dict[str, str]]:
    """A local stand-in with one bucket. Yields the environment that leads to it."""
    import boto3

    port = sites.free_port()
    url, quiet = f"http://127.0.0.1:{port}", {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([BIN / "moto_server", "-p", str(port)], **quiet) as server:
        try:
            sites.wait_for(port)
            keys = {"aws_access_key_id": "local", "aws_secret_access_key": "local"}
            boto3.client("s3", "us-east-1", endpoint_url=url, **keys).create_bucket(Bucket="bucket")
            yield {"AWS_ENDPOINT_URL": url, **{name.upper(): key for name, key in keys.items()}}
        finally:
            server.terminate()


def main() -> None:
    works = {work.__name__: work for work in (crawl, scrape, details, inputs, login, model, browser)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("works", nargs="*", metavar="WORK", help=", ".join(works))
    parser.add_argument("--times", type=int, default=10, help="the size, where 1 is about that of the races")
    args = parser.parse_args()
    sites.WORK.mkdir(exist_ok=True)
    for name in args.works or works:
        with tempfile.TemporaryDirectory(dir=sites.WORK) as folder:
            works[name](partial(run, Path(folder)), args.times)


if __name__ == "__main__":
    main()
