"""Scores the mapper on corpus cases drawn at random, with GLUECRAWL_MODEL leading and with no model.

usage: python -m benchmarks.model SET [--count N] [--seed N] [--only ID,...]

Tokens are counted here, with GPT-4's tokenizer, so that models can be compared. They include the answer's schema.
"""

import argparse
import json
import os
import random
import runpy
import time
from functools import partial
from statistics import fmean, median
from typing import Any, NamedTuple

import gluecrawl
from benchmarks.corpus import DEFAULT, Case, cases
from gluecrawl.mapper.model.client import Model, import_litellm
from gluecrawl.mapper.saved import map_pages


class Metered(Model):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.requests: list[str] = []
        self.seconds = 0.0

    def ask(self, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        self.requests.append(f"{system}\n{prompt}\n{json.dumps(schema)}")
        started = time.monotonic()
        try:
            return super().ask(system, prompt, schema)
        finally:
            self.seconds += time.monotonic() - started


class Measured(NamedTuple):
    built_in: float
    led: float
    tokens: int
    longest: int  # characters of one request
    seconds: float


def measure(score_case: Any, name: str, case: Case) -> Measured:
    gluecrawl.map_pages = map_pages
    built_in = score_case(case)["score"]
    model = Metered(name)
    gluecrawl.map_pages = partial(map_pages, model=model)
    led = score_case(case)["score"]
    tokens = sum(import_litellm().token_counter("gpt-4", text=request) for request in model.requests)
    return Measured(built_in, led, tokens, max(map(len, model.requests)), model.seconds)


def main() -> None:
    scorer = runpy.run_path(str(DEFAULT.parent / "score.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=scorer["SETS"])
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", type=lambda ids: ids.split(","))
    args = parser.parse_args()
    name = os.environ.pop("GLUECRAWL_MODEL", None) or parser.error("Set GLUECRAWL_MODEL.")
    every = [case for case in cases(scorer["SETS"][args.set][0]) if not args.only or case["id"] in args.only]
    results = []
    for case in every if args.only else random.Random(args.seed).sample(every, min(args.count, len(every))):
        results.append(measure(partial(scorer["score_case"], args.set, DEFAULT), name, case))
        print(f"{case['id']:36}", *(f"{figure:.6g}" for figure in results[-1]), flush=True)
    built_in, led, tokens, longest, seconds = zip(*results, strict=True)
    print(
        f"{len(results)} {args.set}: {fmean(led):.3f} with {name}, {fmean(built_in):.3f} with none. At the median "
        f"{median(tokens):,.0f} input tokens and {median(seconds):.0f} s. Longest request: {max(longest):,} characters."
    )


if __name__ == "__main__":
    main()
