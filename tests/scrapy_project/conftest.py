"""An ordinary Scrapy project, and the two commands that run a job in it."""

import json
import textwrap

import pytest

from gluecrawl import Page, map_pages
from gluecrawl.extract.config import dump_config
from gluecrawl.jobs.job import describe
from gluecrawl.store import configs, jobs
from gluecrawl.store.database import connect
from tests.support.commands import BIN
from tests.support.listings import catalogue, listing

SETTINGS = 'SPIDER_MODULES = ["gluecrawl.spiders", "shopbot.spiders"]\nCOMMANDS_MODULE = "gluecrawl.commands"\n'
IMPORTS = "import json, scrapy\nfrom scrapy import signals\nfrom scrapy.exceptions import *\n"


class Project:
    def __init__(self, cli, site, door):
        self.cli, self.site, self.door, self.folder = cli, site, door, cli.folder
        (self.folder / "shopbot").mkdir()
        (self.folder / "scrapy.cfg").write_text("[settings]\ndefault = shopbot.settings\n")
        self.write("__init__", "")
        self.write("spiders", "")
        self.set()

    def write(self, module, code):
        (self.folder / "shopbot" / f"{module}.py").write_text(IMPORTS + textwrap.dedent(code))

    def set(self, **settings):
        lines = "".join(f"{name} = {value!r}\n" for name, value in settings.items())
        (self.folder / "shopbot/settings.py").write_text(SETTINGS + lines)

    def add(self, kind, code, priority=500, **settings):
        """`code` defines the class Part."""
        self.write("parts", code)
        self.set(**{kind: {"shopbot.parts.Part": priority}}, **settings)

    def run(self, *words, job="shop", spider="gluecrawl", output="out.jsonl", code=0, **options):
        if self.door == "scrapy":
            command = [BIN / "scrapy", "crawl", spider, "-a", f"job={job}", *(["-O", output] if output else [])]
        else:
            command = [BIN / "gluecrawl", "run", job, *(["-o", output] if output else [])]
        return self.cli.run([*command, *words], code, **options)

    def rows(self, name="out.jsonl"):
        return self.cli.rows(name)

    def noted(self):
        """What the project's code left in noted.json."""
        return json.loads((self.folder / "noted.json").read_text())


@pytest.fixture(scope="session")
def config():
    page = Page("http://shop.test/", listing(range(1, 5), "/?page=2"))
    second = Page("http://shop.test/?page=2", listing(range(5, 9), "/?page=3"))
    return dump_config(map_pages([page, second], columns=["name", "price:number"]))


@pytest.fixture(params=["scrapy", "gluecrawl"])
def project(request, cli, site, config, monkeypatch):
    """With the jobs shop (3 listing pages of 4 rows, mapped already) and pages (a crawl of the same site)."""
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # a test may change a module twice in a second
    site.pages = catalogue()
    db = connect()
    job = jobs.create(db, *describe("scrape", [site.url()], columns=["name", "price:number"]), "shop")
    configs.save(db, job, config, "mapped")
    jobs.create(db, *describe("crawl", [site.url()], values={"max_depth": 5}), "pages")
    db.close()
    return Project(cli, site, request.param)
