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
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from benchmarks import corpus, sites
from benchmarks.chart import draw
from benchmarks.measure import Cost, measure

PEERS = {
    "Crawlberg": ["crawlberg"],
    "Scrapling": ["scrapling[fetchers]", "html-to-markdown"],
    "Crawlee": ["crawlee[parsel,playwright]", "html-to-markdown"],
    "Scrapy": ["scrapy", "scrapy-playwright", "html-to-markdown"],
    "Crawl4AI": ["crawl4ai"],
}
DOORS = ("Gluecrawl", "scrapy crawl", "Python")
GOAL = "name, price, rating, brand, stock and link of each product"
GOALS = {
    "listing": GOAL,
    "details": "name, price, rating, brand, stock, link, sku, weight and description of each product",
}
ONCE_IS_ENOUGH = 10  # seconds


class Race(NamedTuple):
    title: str
    work: str  # what the peers' scripts are told to do
    folder: Callable[[], Path]
    peers: tuple[str, ...]
    latency: float = 0
    tls: bool = False
    least_shared_words: float = 0.9
    least_shared_items: float = 1


def listing(pages: int) -> Callable[[], Path]:
    return lambda: sites.write_site(f"listing-{pages}", sites.listing_pages(pages))


def detailed(pages: int) -> Callable[[], Path]:
    return lambda: sites.write_site(f"detailed-{pages}", sites.detailed_pages(pages))


def scripted() -> Path:
    return sites.write_site("app", sites.scripted_pages(100))


def real() -> Path:
    return sites.write_site("real", sites.real_pages())


SCRAPERS = ("Scrapling", "Crawlee", "Scrapy", "Crawl4AI")
RACES = {
    "manual": Race("PostgreSQL manual to markdown", "manual", lambda: sites.MANUAL, tuple(PEERS)),
    # Crawlberg takes a few of these pages for walls, leaves out menus and forms, and keeps hidden text.
    "real": Race(
        "Real pages to markdown", "real", real, ("Crawlberg",), least_shared_words=0.6, least_shared_items=0.95
    ),
    "listing": Race("1,000 listing pages, 50,000 rows", "listing", listing(1000), SCRAPERS),
    "details": Race("5,000 rows, each with a detail page", "details", detailed(100), SCRAPERS[:3]),
    "latency": Race("200 listing pages over TLS, 50 ms away", "listing", listing(200), SCRAPERS, 0.05, tls=True),
    "tls": Race("The manual over TLS, 50 ms away", "manual", lambda: sites.MANUAL, tuple(PEERS), 0.05, tls=True),
    "scripted": Race("100 pages drawn by Vue", "scripted", scripted, SCRAPERS[1:]),
}


@cache
def environment(name: str) -> Path:
    """Each runner has one of its own, with only what a user would install."""
    folder = sites.WORK / "envs" / name.lower()
    install = [folder / "bin/pip", "install", "--quiet", *PEERS.get(name, [Path(__file__).parents[1]])]
    if not (folder / ".whole").exists():
        print(f"Installing {name}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
    if name not in PEERS or not (folder / ".whole").exists():
        subprocess.run(install, check=True)
        (folder / ".whole").touch()
    return folder / "bin"


def command(name: str, race: Race, url: str, output: Path) -> list[object]:
    if name in PEERS:
        script = Path(__file__).parent / f"peers/with_{name.lower()}.py"
        return [environment(name) / "python", script, race.work, url, output]
    ask = {"url": url, "max_pages": 5000, "concurrency": 16, "output": str(output)}
    if race.work in GOALS:
        return door_command(name, "scrape", ask | {"goal": GOALS[race.work]}, output.parent, environment("Gluecrawl"))
    depth = 1 if race.work == "real" else 20
    return door_command(name, "crawl", ask | {"max_depth": depth}, output.parent, environment("Gluecrawl"))


def door_command(door: str, kind: str, ask: dict[str, Any], folder: Path, bin: Path) -> list[object]:
    if door == "Python":
        return [bin / "python", "-c", f"import gluecrawl; gluecrawl.{kind}(**{ask})"]
    if door == "scrapy crawl":
        job = {"kind": kind, **ask}
        (folder / "job.toml").write_text("".join(f"{name} = {json.dumps(value)}\n" for name, value in job.items()))
        return [bin / "scrapy", "crawl", "gluecrawl", "-a", "job=job.toml"]
    words = [ask[name] for name in ("url", "goal") if name in ask]
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in ask.items() if name not in ("url", "goal")]
    return [bin / "gluecrawl", kind, *words, *flags]


def read_output(path: Path) -> dict[str, object]:
    """By URL: a row's cells, or the words of a page's markdown."""
    with path.open(newline="") as file:
        if path.suffix == ".csv":
            return {row["link"]: {name: plain(name, row[name]) for name in row} for row in csv.DictReader(file)}
        pages = [page for page in map(json.loads, file) if page["markdown"] and page["url"].endswith(".html")]
    return {p["url"]: Counter(re.findall(r"[a-z]{4,}", re.sub(r"\]\([^)]*\)", "", p["markdown"]))) for p in pages}


def plain(column: str, cell: str) -> object:
    return float(cell.removesuffix(" g")) if column in ("price", "rating", "weight") else cell


def check_agreement(name: str, ours: dict, theirs: dict, race: Race) -> None:
    both = ours.keys() & theirs.keys()
    if not both or len(both) < race.least_shared_items * len(ours | theirs):
        raise SystemExit(
            f"{name} gave {len(theirs)} items and Gluecrawl {len(ours)}: {list(ours.keys() ^ theirs.keys())[:5]}"
        )
    if isinstance(next(iter(ours.values())), Counter):
        shared = sum((ours[u] & theirs[u]).total() for u in both) / sum((ours[u] | theirs[u]).total() for u in both)
        if shared < race.least_shared_words:
            raise SystemExit(f"{name} and Gluecrawl share only {shared:.0%} of their words.")
    elif ours != theirs:
        raise SystemExit(f"{name} and Gluecrawl gave different cells.")


def run_race(race: Race, rounds: int, runners: list[str]) -> dict[str, float]:
    """The runners take turns, so that a slow minute of the machine falls on all of them."""
    costs: dict[str, list[Cost]] = {name: [] for name in (*DOORS, *race.peers) if name in ("Gluecrawl", *runners)}
    requests, outputs = {}, {}
    start, file = ("page-1.html", "out.csv") if race.work in GOALS else ("index.html", "out.jsonl")
    trust = dict.fromkeys(("SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"), str(sites.TRUSTED))
    with sites.serve(race.folder(), race.latency, race.tls) as home:
        for _ in range(rounds):
            for name, measured in costs.items():
                if measured and measured[0].seconds > ONCE_IS_ENOUGH:
                    continue
                (sites.WORK / "requests.log").write_text("")
                with tempfile.TemporaryDirectory(dir=sites.WORK) as folder:
                    output = Path(folder, file)
                    words = command(name, race, f"{home}/{start}", output)
                    measured.append(measure(words, Path(folder), **trust if race.tls else {}))
                    outputs[name] = read_output(output)
                requests[name] = len((sites.WORK / "requests.log").read_text().splitlines())
                check_agreement(name, outputs["Gluecrawl"], outputs[name], race)
    seconds = {name: median(cost.seconds for cost in measured) for name, measured in costs.items()}
    print(f"\n{race.title}: {len(outputs['Gluecrawl']):,} items, and all runners agree")
    for name, measured in costs.items():
        print(
            f"  {name:12} {seconds[name]:6.2f} s  {seconds[name] / seconds['Gluecrawl']:5.2f}x",
            f"  CPU {median(cost.cpu_seconds for cost in measured):6.2f} s",
            f"  {requests[name]} requests" * bool(race.latency),
            flush=True,
        )
    return {name: figure for name, figure in seconds.items() if name not in DOORS[1:]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("races", nargs="*", metavar="RACE", help=", ".join(RACES))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--runners", nargs="*", default=[*DOORS, *PEERS], choices=[*DOORS, *PEERS])
    parser.add_argument("--chart", type=Path, help="also draw the results into this SVG file")
    args = parser.parse_args()
    names = args.races or [name for name in RACES if name != "real" or corpus.DEFAULT.exists()]
    results = {RACES[name].title: run_race(RACES[name], args.rounds, args.runners) for name in names}
    if args.chart:
        args.chart.write_text(draw(results))


if __name__ == "__main__":
    main()
