"""Kills runs at random moments, resumes them, and compares the output with what the site holds.

python -m benchmarks.kills [KILLS] [SEED]
"""

import json
import random
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from gluecrawl.store import runs
from gluecrawl.store.database import connect
from tests.support.commands import BIN
from tests.support.listings import catalogue, name_of
from tests.support.site import Site

PAGES, PER_PAGE = 40, 10
KILLS_A_JOB = 3
FAULTS = ("lost", "doubled", "failed", "shown as running", "half-written outputs")
OPTIONS = {"scrape": ["--columns", "name,sku"], "crawl": ["--max-depth", "100", "--content", "urls"]}


def expected(kind: str, site: Site) -> list[str]:
    if kind == "crawl":
        return [site.url(path) for path in site.pages if path != "/?page=1"]
    return [f"{name_of(number)} K-{number:05}" for number in range(1, PAGES * PER_PAGE + 1)]


def written(kind: str, output: Path) -> list[str]:
    rows = map(json.loads, output.read_text().splitlines())
    return [row["url"] if kind == "crawl" else f"{row['name']} {row['sku']}" for row in rows]


def trial(kind: str, site: Site, folder: Path, chance: random.Random, kills: int) -> Counter[str]:
    """One job in a new database, killed until it gets through or the kills are used up."""
    output, database = folder / "out.jsonl", folder / "gluecrawl.db"
    command = [BIN / "gluecrawl", kind, site.url(), *OPTIONS[kind], "--max-pages", "1000", "-o", output, "-q"]
    tally: Counter[str] = Counter()
    left = len(site.pages)  # requests, with the one for robots.txt
    while True:
        site.seen.clear()
        process = subprocess.Popen([*command, "--db", database])
        # Counted in requests, so that the moments cover mapping, reading and publishing on a machine of any speed.
        moment = chance.choice([chance.randint(1, 5), chance.randint(1, left), chance.randint(1, left), left])
        if tally["kills"] < kills:
            while len(site.seen) < moment and process.poll() is None:
                time.sleep(0.001)
            time.sleep(chance.uniform(0, 0.02))
            process.kill()
        if process.wait() >= 0:
            break
        tally["kills"] += 1
        with closing(connect(database)) as db:
            found = runs.list_runs(db)
        tally["shown as running"] += any(run.state == "running" for run in found)
        tally["half-written outputs"] += output.exists() and len(written(kind, output)) != len(expected(kind, site))
        left = max(len(site.pages) - found[0].page_count - found[0].detail_count, 1)
        tally[
            "after the verdict" if found[0].verdict else "part-way" if found[0].item_count else "before any item"
        ] += 1
    wanted, got = Counter(expected(kind, site)), Counter(written(kind, output) if output.exists() else [])
    tally.update({"jobs": 1, "items": wanted.total(), "failed": bool(process.returncode)})
    tally.update({"lost": (wanted - got).total(), "doubled": (got - wanted).total()})
    return tally


def main(kills: int = 50, seed: int = 1) -> int:
    site, chance = Site(catalogue(PAGES, PER_PAGE)), random.Random(seed)
    faults = 0
    for kind, share in (("scrape", kills - kills // 2), ("crawl", kills // 2)):
        tally: Counter[str] = Counter()
        while tally["kills"] < share:
            with TemporaryDirectory() as folder:
                tally.update(trial(kind, site, Path(folder), chance, min(share - tally["kills"], KILLS_A_JOB)))
        print(f"{kind}: " + ", ".join(f"{number:,} {name}" for name, number in tally.items()), flush=True)
        faults += sum(tally[name] for name in FAULTS)
    site.close()
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
