"""Jobs on a real Scrapyd, from the zipped egg that scrapyd-deploy builds."""

import json
import zipfile
from contextlib import closing

from gluecrawl.store.database import connect
from tests.support.listings import GOAL, catalogue, name_of
from tests.support.scrapyd import EGG_VERSION, make_node_fixture  # noqa: F401
from tests.support.site import Reply, html


def releases():
    with closing(connect()) as db:
        return [release for (release,) in db.execute("SELECT json_extract(progress, '$.release') FROM runs")]


def test_deploy_and_schedule(make_node, cli, site, tmp_path):
    node = make_node(items_dir=tmp_path / "items")
    (egg,) = node.folder.glob("eggs/gluecrawl/*.egg")
    packed = {name for name in zipfile.ZipFile(egg).namelist() if name.startswith("gluecrawl/")}
    source = tmp_path / "checkout"
    files = {str(path.relative_to(source)) for path in source.glob("gluecrawl/**/*") if path.is_file()}
    assert {name for name in files if "__pycache__" not in name} <= packed

    # A job file that is mapped on the node, in a database that the egg creates.
    site.pages = catalogue()
    (tmp_path / "shop.toml").write_text(f'url = "{site.url()}"\ngoal = "{GOAL}"\noutput = "shop.csv"')
    id = node.schedule(job=tmp_path / "shop.toml")
    assert "shop: ok, 12 rows from 3 pages" in node.finish(id)
    assert [row["name"] for row in cli.rows("shop.csv")] == [name_of(number) for number in range(1, 13)]
    assert len(cli.rows(f"items/gluecrawl/gluecrawl/{id}.jl")) == 12
    assert releases() == [EGG_VERSION]

    # By name, with an option for this run alone.
    assert "ok, 4 rows from 1 page" in node.finish(node.schedule(job="shop", max_pages=1))

    # A crawl that today's cache could answer is fetched again.
    site.pages["/about"] = html("<p>Before</p>")
    cli("crawl", site.url("/about"), "--name", "about", "--main-only", "-o", "about.json")
    site.pages["/about"] = html("<p>After</p>")
    node.finish(node.schedule(job="about"))
    assert "After" in json.dumps(json.loads((tmp_path / "about.json").read_text()))
    assert releases()[-1] == EGG_VERSION

    # Trouble is in the log in plain words, and the last good file stays.
    site.pages["/"] = Reply("Gone", 404)
    log = node.finish(node.schedule(job="shop")) + node.finish(node.schedule(job="nothing"))
    assert "shop: failed" in log
    assert "There is no job named 'nothing'" in log
    assert "Traceback" not in log
    assert len(cli.rows("shop.csv")) == 12
