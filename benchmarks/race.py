"""Gluecrawl against its peers, side by side as whole processes: `make bench`, or `make bench ARGS="manual"`."""

import argparse
import csv
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks import sites
from benchmarks.chart import draw
from benchmarks.measure import BIN, Cost, measure

PEERS = {
    "Crawlberg": ["crawlberg"],
    "Scrapling": ["scrapling[fetchers]", "html-to-markdown"],
    "Crawlee": ["crawlee[parsel,playwright]", "html-to-markdown"],
    "Scrapy": ["scrapy", "scrapy-playwright", "html-to-markdown"],
    "Crawl4AI": ["crawl4ai"],
}
GOAL = "name, price, rating, brand, stock and link of each product"
LEAST_SHARED_WORDS = 0.9
ONCE_IS_ENOUGH = 20  # seconds


class Race(NamedTuple):
    title: str
    work: str  # what the peers' scripts are told to do
    folder: Callable[[], Path]
    start: str
    peers: tuple[str, ...]
    latency: float = 0


def listing(pages: int) -> Callable[[], Path]:
    return lambda: sites.write_site(f"listing-{pages}", sites.listing_pages(pages))


def scripted() -> Path:
    return sites.write_site("scripted", sites.scripted_pages(100))


SCRAPERS = ("Scrapling", "Crawlee", "Scrapy", "Crawl4AI")
RACES = {
    "manual": Race("PostgreSQL manual to markdown", "manual", lambda: sites.MANUAL, "index.html", tuple(PEERS)),
    "listing": Race("1,000 listing pages, 50,000 rows", "listing", listing(1000), "page-1.html", SCRAPERS),
    "latency": Race("200 listing pages, 100 ms away", "listing", listing(200), "page-1.html", SCRAPERS, 0.1),
    "scripted": Race("100 pages that need JavaScript", "scripted", scripted, "index.html", SCRAPERS[1:]),
}


def peer_python(name: str) -> Path:
    environment = sites.WORK / "envs" / name.lower()
    if not (environment / ".whole").exists():
        print(f"Installing {name}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "--quiet", *PEERS[name]], check=True)
        (environment / ".whole").touch()
    return environment / "bin/python"


def command(name: str, race: Race, url: str, output: Path) -> list[object]:
    if name in PEERS:
        return [peer_python(name), Path(__file__).parent / f"peers/with_{name.lower()}.py", race.work, url, output]
    ask = ["scrape", url, GOAL] if race.work == "listing" else ["crawl", url, "--max-depth", 20]
    return [BIN / "gluecrawl", *ask, "--max-pages", 5000, "--concurrency", 16, "-o", output]


def read_output(path: Path) -> dict[str, object]:
    """By URL: a row's cells, or the words of a page's markdown."""
    with path.open(newline="") as file:
        if path.suffix == ".csv":
            numbers = ("price", "rating")
            return {
                r["link"]: [float(r[c]) if c in numbers else r[c] for c in sites.COLUMNS] for r in csv.DictReader(file)
            }
        pages = [page for page in map(json.loads, file) if page["markdown"] and page["url"].endswith(".html")]
    return {p["url"]: Counter(re.findall(r"[a-z]{4,}", re.sub(r"\]\([^)]*\)", "", p["markdown"]))) for p in pages}


def check_agreement(name: str, ours: dict, theirs: dict) -> None:
    if not ours or ours.keys() != theirs.keys():
        raise SystemExit(
            f"{name} gave {len(theirs)} items and Gluecrawl {len(ours)}: {list(ours.keys() ^ theirs.keys())[:5]}"
        )
    if isinstance(next(iter(ours.values())), Counter):
        shared = sum((ours[u] & theirs[u]).total() for u in ours) / sum((ours[u] | theirs[u]).total() for u in ours)
        if shared < LEAST_SHARED_WORDS:
            raise SystemExit(f"{name} and Gluecrawl share only {shared:.0%} of their words.")
    elif ours != theirs:
        raise SystemExit(f"{name} and Gluecrawl gave different cells.")


def run_race(race: Race, rounds: int, peers: list[str]) -> dict[str, float]:
    """The runners take turns, so that a slow minute of the machine falls on all of them."""
    costs: dict[str, list[Cost]] = {name: [] for name in ("Gluecrawl", *(p for p in race.peers if p in peers))}
    requests, outputs = {}, {}
    with sites.serve(race.folder(), race.latency) as home:
        for _ in range(rounds):
            for name, measured in costs.items():
                if measured and measured[0].seconds > ONCE_IS_ENOUGH:
                    continue
                (sites.WORK / "requests.log").write_text("")
                with tempfile.TemporaryDirectory(dir=sites.WORK) as folder:
                    output = Path(folder, "out.csv" if race.work == "listing" else "out.jsonl")
                    measured.append(measure(command(name, race, f"{home}/{race.start}", output), Path(folder)))
                    outputs[name] = read_output(output)
                requests[name] = len((sites.WORK / "requests.log").read_text().splitlines())
                check_agreement(name, outputs["Gluecrawl"], outputs[name])
    seconds = {name: median(cost.seconds for cost in measured) for name, measured in costs.items()}
    print(f"\n{race.title}: {len(outputs['Gluecrawl']):,} items, the same from all")
    for name in costs:
        print(
            f"  {name:10} {seconds[name]:6.2f} s  {seconds[name] / seconds['Gluecrawl']:5.1f}x",
            f"{requests[name]} requests" * bool(race.latency),
            flush=True,
        )
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("races", nargs="*", metavar="RACE", help=", ".join(RACES))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peers", nargs="*", default=list(PEERS), choices=PEERS)
    parser.add_argument("--chart", type=Path, help="also draw the results into this SVG file")
    args = parser.parse_args()
    results = {RACES[name].title: run_race(RACES[name], args.rounds, args.peers) for name in args.races or RACES}
    if args.chart:
        args.chart.write_text(draw(results))


if __name__ == "__main__":
    main()
