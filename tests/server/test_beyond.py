"""What the API offers beyond the n8n node's needs."""

import csv
import io
import json

import openpyxl

from tests.server.helpers import goal_job, has_null, stored_job, stored_run
from tests.support.listings import catalogue
from tests.support.site import links


def test_a_crawl_in_other_crawlers_spelling(cli, server, site):
    site.pages = {"/": links("/docs/a", "/docs/old", "/docs/gone", "/blog"), "/docs/a": links("/docs/b"), "*": links()}
    site.pages["/docs/gone"] = lambda seen: None
    spelt = {"maxDepth": 1, "limit": 9, "maxPathDepth": 3, "includePaths": ["^/docs"], "excludePaths": ["old"]}
    spelt |= {"allowSubdomains": True, "allowExternalLinks": False, "options": {"mainOnly": True, "retries": 0}}
    job, run = server.run_job({"kind": "crawl", "url": site.url(), "name": "docs", **spelt})
    assert job["options"] == {
        **{"max_depth": 1, "max_pages": 9, "max_path_depth": 3, "include": ["^/docs"], "exclude": ["old"]},
        **{"subdomains": True, "main_only": True, "retries": 0},
    }
    assert not has_null([job, run]) and run["usage"] == {"pages": 3, "input_tokens": 0, "output_tokens": 0}
    pages = server.rows(run)
    assert [page["url"] for page in pages] == [site.url(path) for path in ("/", "/docs/a", "/docs/gone")]
    assert [page["url"] for page in server.get(f"/runs/{run['id']}/failures")["data"]] == [site.url("/docs/gone")]
    assert pages[1]["markdown"] in server.request("GET", f"/v1/runs/{run['id']}/items/md").body.decode()
    assert "docs" in cli("jobs").stdout


def test_slips_in_a_request_are_named(make_server):
    server = make_server("--workers", 0)
    crawl = {"kind": "crawl", "url": "docs.test"}
    assert "max_dept" in server.post("/jobs", crawl | {"max_dept": 1})["notes"][0]
    assert "max_depth" in server.post("/jobs", crawl | {"options": {"max_dept": 1}}, 422)["error"]["message"]
    assert "twice" in server.post("/jobs", crawl | {"limit": 1, "maxPages": 2}, 422)["error"]["message"]
    assert server.request("POST", "/v1/jobs", b"\xef\xbb\xbf" + json.dumps(crawl).encode() + b"\r\n").status == 201


def test_downloads(make_server):
    server = make_server("--workers", 0)
    rows = [{"name": f"Kettle, {n} é", "note": "=1+1"} for n in range(5000)]
    run = stored_run(server.db, stored_job(server.db), rows)["id"]

    def get(end):
        return server.request("GET", f"/v1/runs/{run}/items/{end}")

    answer = get("csv")
    assert answer.headers["Content-Type"] == "text/csv; charset=utf-8" and answer.headers["X-Gluecrawl-Verdict"] == "ok"
    assert answer.headers["Content-Disposition"] == f'attachment; filename="gluecrawl-run-{run}.csv"'
    assert list(csv.DictReader(io.StringIO(answer.body.decode()))) == [row | {"note": "'=1+1"} for row in rows]
    assert get("csv?excel=true&separator=%3B").body.startswith(b"\xef\xbb\xbfname;note\r\n")
    assert get("json").json == [json.loads(line) for line in get("jsonl").body.splitlines()] == rows
    assert openpyxl.load_workbook(io.BytesIO(get("xlsx").body)).active["A5001"].value == rows[-1]["name"]
    assert get("parquet").body.startswith(b"PAR1")
    assert {get(end).json["error"]["code"] for end in ("md", "exe", "csv?separator=a")} == {"invalid_request"}

    pending = server.first_run(server.post("/jobs", {"url": "shop.test", "goal": "name"}))
    assert server.rows(pending) == []
    for format in "csv", "json", "xml", "xlsx", "parquet":
        assert server.request("GET", f"/v1/runs/{pending['id']}/items/{format}").status == 200


def test_remap_brings_a_stale_job_back_and_corrects_by_example(server, site):
    site.pages = catalogue()
    job, _ = server.run_job(goal_job(site, no_heal=True))
    path = f"/jobs/{job['id']}"
    site.pages = {
        name: page.replace("<li class", "<div id").replace("</li", "</div").replace("ul", "section")
        for name, page in site.pages.items()
    }
    site.pages = {name: page.replace('id="product"', 'class="tile"') for name, page in site.pages.items()}
    empty = server.ended(server.post(f"{path}/runs"))
    assert (empty["status"], empty["item_count"], server.get(path)["status"]) == ("completed", 0, "stale")
    server.post(f"{path}/runs", status=409)
    assert server.post(f"{path}/remap")["status"] == "ready"
    assert server.post(f"{path}/remap", {"example": {"sku": "nowhere"}}, 422)["error"]["code"] == "mapping_failed"
    corrected = server.post(f"{path}/remap", {"example": {"sku": "K-00001"}})
    assert (corrected["config_version"], corrected["columns"]["detail"]) == (3, [{"name": "sku", "type": "text"}])
    assert server.rows(server.ended(server.post(f"{path}/runs")))[7]["sku"] == "K-00008"


def test_words_that_would_be_dropped_are_refused(make_server, site):
    server = make_server("--workers", 0)
    job = stored_job(server.db, site.url())
    assert "exmple" in server.post(f"/jobs/{job.id}/remap", {"exmple": {"n": "4"}}, 422)["error"]["message"]
    crawl = {"url": site.url(), "input": {"type": "crawl", "value": "blog posts only"}}
    assert "instructions" in server.post("/jobs", crawl, 422)["error"]["message"]
    assert not site.seen


def test_a_job_file_is_read_again_before_a_run_or_a_remap(cli, server, site):
    site.pages = catalogue(pages=1)
    file = cli.folder / "shop.toml"
    file.write_text(f'url = "{site.url()}"\ncolumns = "name"')
    cli("run", file)
    file.write_text(f'url = "{site.url()}"\ncolumns = "name, price"')
    assert list(server.rows(server.ended(server.post("/jobs/shop/runs")))[0]) == ["name", "price"]
    file.write_text(f'url = "{site.url()}"\ncolumns = "price"')
    assert server.post("/jobs/shop/remap")["columns"]["listing"] == [{"name": "price", "type": "text"}]
    file.write_text("url = ")
    assert "not valid TOML" in server.post("/jobs/shop/runs", status=422)["error"]["message"]
