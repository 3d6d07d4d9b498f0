"""Scrapyd nodes as the workers."""

from tests.support.commands import wait_until
from tests.support.listings import catalogue
from tests.support.redis import SAY_WHO, redis_fixture  # noqa: F401
from tests.support.scrapyd import make_node_fixture  # noqa: F401


def test_two_scrapyd_nodes_are_the_workers(cli, redis, site, make_node, tmp_path):
    site.pages = catalogue(pages=4)
    cli("scrape", site.url(), "name, price and SKU of each product", "--name", "shop", "-o", "local.csv")
    site.seen.clear()
    nodes = [make_node(env={"WHO": name, "REDIS_URL": redis.url}) for name in "ab"]
    workers = {node: node.schedule(redis="${REDIS_URL}", concurrency=2) for node in nodes}
    wait_until(lambda: len(redis.workers()) == 2)

    # The deployed egg is another release than the installed one, and releases do not mix.
    assert "No worker of Gluecrawl" in cli("run", "shop", "--redis", redis.url, code=1).stderr
    run = nodes[0].schedule(job="shop", redis="${REDIS_URL}", header=SAY_WHO[1], output=tmp_path / "cluster.csv")
    assert "shop: ok, 16 rows" in nodes[0].finish(run)
    assert cli.rows("cluster.csv") == cli.rows("local.csv")
    assert {seen.headers["X-Worker"] for seen in site.seen} == set("ab")
    for node, worker in workers.items():
        node.cancel(worker)
        assert "ERROR" not in node.finish(worker)
