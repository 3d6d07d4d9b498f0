"""The MCP tools, driven by the SDK's own client."""

import asyncio
import json
import os
import re

from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

from gluecrawl.mcp.rows import portion
from gluecrawl.store import runs
from gluecrawl.store.database import connect
from tests.server.helpers import Gate, stored_job, stored_run
from tests.support.commands import BIN
from tests.support.listings import GOAL, catalogue, name_of
from tests.support.site import html
from tests.test_accepting import DOUBT, doubt


def drive(script, allow="127.0.0.1"):
    async def main():
        env = {**os.environ, "GLUECRAWL_ALLOW_HOSTS": allow}
        async with Client(StdioServerParameters(command=str(BIN / "gluecrawl"), args=["mcp"], env=env)) as client:

            async def call(tool, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == fails, result
                assert json.loads(result.content[0].text) == result.structured_content
                return result.structured_content

            await script(call, client)

    asyncio.run(main())


def test_scrape_page_through_reuse_and_run(site):
    site.pages = catalogue(pages=3, per_page=10)

    async def script(call, client):
        tools = {tool.name: tool.input_schema["properties"] for tool in (await client.list_tools()).tools}
        assert list(tools) == ["scrape", "crawl", "map", "accept", "run", "list_jobs", "get_rows"]
        assert "example" in tools["scrape"] and "content" in tools["crawl"] and "content" not in tools["scrape"]
        assert not {"output", "proxy", "login", "ignored"} & {name for each in tools.values() for name in each}

        first = answer = await call("scrape", url=site.url(), goal=GOAL, max_chars=1000)
        assert (first["verdict"], first["item_count"], first["columns"]["price"]) == ("ok", 30, "number")
        rows = list(first["rows"])
        while "next" in answer:
            answer = await call("get_rows", **answer["next"], max_chars=1000)
            rows += answer["rows"]
        assert len(first["rows"]) < 30 and [row["name"] for row in rows] == [name_of(n) for n in range(1, 31)]

        again = await call("scrape", url=site.url(), goal=GOAL, max_pages=1)
        assert (again["job_id"], again["config_version"], len(again["rows"])) == (first["job_id"], 1, 10)
        assert (await call("run", job=first["job"]))["rows"] == rows
        listed = await call("list_jobs")
        assert listed["total"] == 1 and listed["jobs"][0]["last_run"]["item_count"] == 30

        doubt(first["job"])
        unsure = await call("run", job=first["job"])
        assert (unsure["verdict"], unsure["doubts"], unsure["rows"]) == ("unsure", [DOUBT], rows)
        assert (await call("accept", job=first["job"]))["verdict"] == "ok"

        del site.pages["/?page=3"]
        partial = await call("run", job=first["job"])
        assert (partial["verdict"], len(partial["rows"])) == ("partial", 20) and "page=3" in partial["error"]

    drive(script)


def test_a_slow_crawl_goes_on_and_a_long_page_comes_in_parts(site):
    words = " ".join(f"word{n}" for n in range(6000))
    site.pages = {"/": html(f"<p>{words}</p>")}
    gate = Gate(site, "/")

    async def script(call, client):
        slow = await call("crawl", url=site.url(), wait=0)
        assert slow["status"] == (await call("crawl", url=site.url(), wait=0))["status"] == "scraping"
        await call("crawl", url=site.url(), limit=1, fails=True)
        gate.open.set()
        answer, parts = slow, []
        while "next" in answer:
            answer = await call("get_rows", **answer["next"])
            parts.append(answer["rows"][0]["markdown"])
        assert "".join(parts).strip() == words and len(parts) == 3
        assert (await call("crawl", url=site.url()))["cached"] and site.requested == ["/"]

    drive(script)


def test_an_agent_has_no_more_rights_than_the_api(cli, site):
    site.pages = catalogue()
    cli("scrape", site.url(), GOAL, "--name", "shop", "--cookie", "session=swordfish")
    site.seen.clear()

    async def script(call, client):
        refused = await call("scrape", url=site.url(), goal=GOAL, fails=True)
        assert refused["job"] != "shop" and "private address" in refused["error"] and not site.seen
        assert "swordfish" not in str(await call("list_jobs"))
        for tool, arguments, word in (
            ("scrape", {"url": site.url(), "goal": GOAL, "output": "x.csv"}, "local user"),
            ("scrape", {"url": site.url(), "gaol": GOAL}, "gaol"),
            ("scrape", {"goal": GOAL}, "url"),
            ("run", {"job": "shop", "external": True}, "command line"),
            ("run", {"job": "job.toml"}, "no job"),
            ("get_rows", {}, "run_id"),
            ("fetch", {}, "no tool"),
        ):
            assert word in (await call(tool, fails=True, **arguments))["error"]
        assert len((await call("get_rows", job="shop", limit=5))["rows"]) == 5

    drive(script, allow="")


def test_portions_fit_and_lose_nothing():
    db = connect()

    @settings(max_examples=40, derandomize=True, deadline=None, database=None)
    @given(st.lists(st.tuples(st.integers(0, 3000), st.integers(0, 3000)), max_size=6))
    def check(lengths):
        digits = "".join(map(str, range(2000)))
        rows = [{"a": digits[:a], "b": digits[:b]} for a, b in lengths]
        run = runs.get(db, stored_run(db, stored_job(db), rows)["id"])
        seen, place = [], {"offset": 0}
        while place:
            answer = portion(db, run, place["offset"], None, 1000, place.get("skip", 0))
            assert len(json.dumps(answer["rows"])) < 1100
            if place.get("skip"):
                seen[-1] = {name: cell + answer["rows"][0].get(name, "") for name, cell in seen[-1].items()}
            else:
                seen += answer["rows"]
            place = answer.get("next")
        assert seen == rows

    check()


def test_a_job_file_is_read_again_before_a_run(cli, site):
    site.pages = catalogue(pages=1)
    file = cli.folder / "shop.toml"
    file.write_text(f'url = "{site.url()}"\ncolumns = "name"')
    cli("show", file)
    file.write_text(f'url = "{site.url()}"\ncolumns = "name, price"')

    async def script(call, client):
        assert list((await call("run", job="shop"))["columns"]) == ["name", "price"]

    drive(script)


def test_an_agent_maps_what_the_built_in_mapper_could_not(site):
    def cards(numbers):
        return "".join(f'<li class=c><a href="/p/{n}">{name_of(n)}</a> <i>£{n}.50</i></li>' for n in numbers)

    site.pages = {f"/p/{n}": html(f"<h1>{name_of(n)}</h1><p class=q>Fired {n} times</p>") for n in range(1, 13)}
    site.pages["/"] = html(f'<ul>{cards(range(1, 7))}</ul><a href="/?page=2">Next</a>')
    site.pages["/?page=2"] = html(f"<ul>{cards(range(7, 13))}</ul>")

    def line(views, text):
        return re.search(rf'^ *(\d+) .*"{text}"', views, re.M)[1]

    async def script(call, client):
        unsure = await call("scrape", url=site.url(), columns="name,zork:number")
        assert unsure["verdict"] == "unsure"
        asked = {"job": unsure["job"], "rows": [re.search(r"(r\d+) ×6 ", unsure["views"])[1]]}
        assert "Give `next`" in (await call("map", **asked, fails=True))["error"]
        name = line((await call("map", **asked, next="p1"))["views"], name_of(1))
        asked |= {"next": "p1", "detail_link": f"{name}@href"}
        zork = {"name": "zork", "detail": True, "at": line((await call("map", **asked))["views"], "Fired 1 times")}
        columns = [{"name": "name", "at": name, "example": name_of(1)}, zork | {"example": "1"}]
        assert "Nothing was saved" in (await call("map", **asked, columns=columns, fails=True))["error"]
        columns[1]["pattern"] = r"(\d+)"
        done = await call("map", **asked, columns=columns)
        assert done["verdict"] == "ok" and done["rows"] == [{"name": name_of(n), "zork": n} for n in range(1, 13)]
        assert "views" not in await call("scrape", url=site.url(), columns="name,zork:number")
        assert "CHECK of the config in use" in (await call("map", job=unsure["job"]))["views"]

    drive(script)
