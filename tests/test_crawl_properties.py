"""Depth, order and limits on random link graphs, against a plain breadth-first search."""

import random
import time

import pytest

import gluecrawl
from tests.support.site import links


def breadth_first(graph, max_depth):
    depths = {0: 0}
    for node in (queue := [0]):
        for target in graph[node] if depths[node] < max_depth else ():
            if target not in depths:
                depths[target] = depths[node] + 1
                queue.append(target)
    return list(depths.items())


@pytest.mark.parametrize("seed", range(8))
def test_a_concurrent_crawl_is_the_serial_one(site, seed):
    chance = random.Random(seed)
    size = chance.randint(20, 70)
    graph = [chance.sample(range(size), chance.randint(1, 5)) for _ in range(size)]
    pauses = [chance.choice([0, 0, 0.005, 0.04]) for _ in graph]
    max_depth, max_pages = chance.randint(1, 6), chance.randint(5, 80)

    def page(seen):
        node = int(seen.target[1:])
        time.sleep(pauses[node])
        return links(*(f"/{target}" for target in graph[node]), text=f"Node {node}")

    site.pages = {"*": page}
    run = gluecrawl.crawl(site.url("/0"), max_depth=max_depth, max_pages=max_pages, concurrency=16)
    reachable = breadth_first(graph, max_depth)
    assert [(p["url"], p["depth"]) for p in run.pages] == [(site.url(f"/{n}"), d) for n, d in reachable[:max_pages]]
    assert len(site.requested) == len(run.pages)
    assert (run.stop_reason == "page limit") == (len(reachable) > max_pages)
