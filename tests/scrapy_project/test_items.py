"""A project's pipelines, spider middlewares and processors."""

import sqlite3

import pytest

from tests.support.listings import name_of, price_of
from tests.support.site import Reply

CHANGING = """
    class Part:
        def process_item(self, item):
            assert type(item) is dict
            if item["price"] > 50:
                raise DropItem("dear")
            return {"title": item["name"].upper(), "price": item["price"], "cheap": True}
"""
CHEAP = [n for n in range(1, 13) if price_of(n) <= 50]


@pytest.mark.parametrize("priority", [0, 900])
def test_a_pipeline_changes_and_drops_rows_before_storage_and_export(project, priority):
    project.add("ITEM_PIPELINES", CHANGING, priority)
    assert f"kept {len(CHEAP)} of 12" in project.run().stderr
    assert project.rows() == [{"title": name_of(n).upper(), "price": price_of(n), "cheap": True} for n in CHEAP]
    stored = sqlite3.connect(project.folder / "gluecrawl.db").execute("SELECT title FROM job_shop")
    assert [title for (title,) in stored] == [name_of(n).upper() for n in CHEAP]


def test_healing_goes_by_the_rows_as_they_were_extracted(project):
    project.add("ITEM_PIPELINES", CHANGING)
    project.run()
    before = project.rows()
    project.site.pages = {
        path: page.replace('class="product', 'class="tile').replace('"price"', '"cost"').replace("h3", "h4")
        for path, page in project.site.pages.items()
    }
    assert "Healed" in project.run().stderr
    assert project.rows() == before


def test_a_pipeline_gets_each_page_of_a_crawl_on_every_run(project):
    code = """
        class Part:
            async def process_item(self, item):
                if "/item/" in item["url"]:
                    raise DropItem("no listing")
                del item["links"]
                return item | {"words": len(item["markdown"].split())}
    """
    project.add("ITEM_PIPELINES", code)
    project.site.pages = {path: Reply(page, headers={"ETag": '"1"'}) for path, page in project.site.pages.items()}
    for _ in range(2):
        project.site.seen.clear()
        project.run(job="pages", output="out.csv")
        assert [(row["links"], int(row["words"]) > 10) for row in project.rows("out.csv")] == [("[]", True)] * 3
        assert len(project.site.requested) == 15


@pytest.mark.parametrize("fault", ["1 / 0", "None"])
def test_a_broken_pipeline_leaves_the_output_alone(project, fault):
    code = f"""
        class Part:
            def process_item(self, item):
                return {fault} if item["name"].endswith(" 2") else item
    """
    project.add("ITEM_PIPELINES", code)
    assert "a pipeline r" in project.run(code=3, traceback=True).stderr
    assert not (project.folder / "out.jsonl").exists()
    assert len(project.rows("out.partial.jsonl")) == 11


def test_a_run_whose_export_failed_resumes_from_the_extracted_rows(project):
    project.add("ITEM_PIPELINES", CHANGING, FEED_EXPORT_FIELDS=["nothing"])
    assert "None of the fields" in project.run(code=2).stderr
    project.add("ITEM_PIPELINES", CHANGING)
    project.site.seen.clear()
    project.run()
    assert (len(project.rows()), project.site.requested) == (len(CHEAP), [])


def test_a_spider_middleware_sees_each_response_with_its_items_and_requests(project):
    code = """
        class Part:
            seen = []

            def process_spider_input(self, response):
                self.seen.append(response.css("h1::text").get())
                json.dump(self.seen, open("noted.json", "w"))

            async def process_spider_output(self, response, result):
                async for each in result:
                    if isinstance(each, scrapy.Request):
                        if "page=3" not in each.url:
                            each.headers["X-From"] = response.url
                            yield each
                    elif not each["name"].endswith(" 2"):
                        yield each | {"page": response.url}
    """
    project.add("SPIDER_MIDDLEWARES", code)
    site = project.site
    assert "dropped by a middleware" in project.run().stderr
    assert project.noted() == ["Kitchen"] * 2
    assert [(row["name"], row["page"]) for row in project.rows()] == [
        (name_of(n), site.url("/" if n < 5 else "/?page=2")) for n in (1, 3, 4, 5, 6, 7, 8)
    ]
    assert site.requested == ["/", "/?page=2"]
    assert site.seen[-1].headers["X-From"] == site.url()


def test_a_row_reaches_the_projects_code_with_its_detail_cells(project):
    code = """
        class Part:
            async def process_spider_output(self, response, result):
                async for each in result:
                    yield each | {"heading": response.css("h1::text").get()} if isinstance(each, dict) else each
    """
    project.add("SPIDER_MIDDLEWARES", code)
    (project.folder / "skus.toml").write_text(f'url = "{project.site.url()}"\ncolumns = ["name", "sku"]')
    del project.site.pages["/item/12"]
    project.run(job="skus.toml")
    expected = [{"name": name_of(n), "sku": f"K-{n:05}", "heading": name_of(n)} for n in range(1, 12)]
    assert project.rows() == [*expected, {"name": name_of(12), "sku": None, "heading": None}]


def test_a_subclass_has_its_own_settings_and_processors(project):
    code = """
        from itemloaders.processors import MapCompose
        from gluecrawl.spiders.gluecrawl import GluecrawlSpider

        class Shop(GluecrawlSpider):
            name = job = "shop"
            account = None
            custom_settings = {"USER_AGENT": "Shopbot"}
            processors = {"name": MapCompose(str.upper), "price": MapCompose(int)}
    """
    project.write("spiders", code)
    project.run(*(["-a", "account=ann"] if project.door == "scrapy" else []), spider="shop")
    assert project.rows() == [{"name": name_of(n).upper(), "price": int(price_of(n))} for n in range(1, 13)]
    assert {seen.headers["User-Agent"] for seen in project.site.seen} == {"Shopbot"}
