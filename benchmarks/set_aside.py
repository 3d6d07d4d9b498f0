"""Scores the built-in mapper, as it is shipped, on the fifth of the corpus's sites that nothing was fitted to.

usage: python -m benchmarks.set_aside [SET ...] [--jobs N]

It fails if a figure is under its floor. Steer by benchmarks.fit_mapper: these sites are unseen only while nobody looks
at their errors.
"""

import argparse
import json
import os
import subprocess
import sys

from benchmarks.corpus import DEFAULT, cases, is_set_aside

# Each of the scorer's sets: its cases, the least score, the fewest sure mappings, and the most that are sure but wrong.
FLOORS = {
    "listings": ("listings", 0.885, 30, 3),
    "goals": ("listings", 0.90, 30, 3),
    "examples": ("listings", 0.92, 0, 0),
    "absent": ("listings", 0.97, 0, 0),
    "records": ("records", 0.905, 31, 3),
    "details": ("details", 0.93, 0, 0),
}


def figures_of(name, jobs):
    ids = ",".join(case["id"] for case in cases(FLOORS[name][0]) if is_set_aside(case))
    command = [sys.executable, DEFAULT.parent / "score.py", name, "--only", ids, "--jobs", str(jobs), "--json"]
    keyless = {key: value for key, value in os.environ.items() if key != "GLUECRAWL_MODEL"}
    return json.loads(subprocess.run(command, env=keyless, stdout=subprocess.PIPE, check=True).stdout)[name]


def has_fallen(name, figures):
    _, least, fewest_sure, most_wrong = FLOORS[name]
    is_misjudged = figures.get("sure", 0) < fewest_sure or figures.get("sure_but_wrong", 0) > most_wrong
    return figures["score"] < least or is_misjudged or figures["crashed"] > 0


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(FLOORS))
    parser.add_argument("--jobs", type=int, default=2)
    args, fallen = parser.parse_args(), []
    for name in args.sets or FLOORS:
        figures = figures_of(name, args.jobs)
        print(f"{name:9}", *(f"{key}={figure}" for key, figure in figures.items()), flush=True)
        fallen += [name] * has_fallen(name, figures)
    if fallen:
        sys.exit(f"The mapper's accuracy has fallen on: {', '.join(fallen)}.")


if __name__ == "__main__":
    main()
