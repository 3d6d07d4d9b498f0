"""The HTTP service as the starter of runs that workers carry out."""

from tests.support.redis import redis_fixture, start_workers  # noqa: F401
from tests.support.service import make_server  # noqa: F401
from tests.support.site import html


def test_the_service_has_workers_fetch_unless_a_job_holds_a_secret(cli, redis, site, make_server):  # noqa: F811
    site.pages = {"/": html("<p>Hello</p>")}
    start_workers(cli, redis, env={"GLUECRAWL_ALLOW_HOSTS": "127.0.0.1"})
    server = make_server("--redis", redis.url, allow="")  # so only a worker can reach the site
    job = {"url": site.url(), "kind": "crawl"}
    assert server.run_job(job)[1]["status"] == "completed"
    _, run = server.run_job({**job, "headers": {"X-Key": "abc"}})
    assert "private address" in run["error"]
