"""Start URLs with different templates, in one table."""

from contextlib import closing

import pytest

import gluecrawl
from gluecrawl.store import configs, jobs, runs
from gluecrawl.store.database import connect
from tests.support.offline import OfflineJob
from tests.support.site import Reply, html

GOAL = "name and price of each product"
KINDS = ("Red", "Blue", "Tall", "Wide", "Old")


def products(thing, start):
    return [{"name": f"{kind} {thing}", "price": start + number + 0.5} for number, kind in enumerate(KINDS)]


MUGS, JUGS, LAMPS = products("Mug", 3), products("Jug", 10), products("Lamp", 20)


def cards(rows, card="product", price="price"):
    shown = (
        f'<li class="{card}"><h3>{row["name"]}</h3><p class="{price}">${row["price"]:.2f}</p></li>' for row in rows
    )
    return html(f"<ul>{''.join(shown)}</ul>")


def table(rows):
    shown = "".join(f"<tr><td>{row['name']}</td><td>${row['price']:.2f}</td></tr>" for row in rows)
    return html(f"<table><thead><tr><th>Name</th><th>Price</th></tr></thead><tbody>{shown}</tbody></table>")


PAGES = {"/mugs": cards(MUGS), "/lamps": table(LAMPS), "/jugs": cards(JUGS)}


@pytest.fixture
def job():
    with closing(connect(None)) as db:
        yield OfflineJob(db, goal=GOAL, paths=PAGES)


def config_of(job):
    return configs.in_use(job.db, jobs.get(job.db, job.job.id))


def test_each_template_gets_a_config(job):
    run = job.run(PAGES.get)
    asked = [path for path in job.asked if "page" not in path]  # a first run looks for second pages
    assert (run.verdict, job.rows, sorted(asked)) == ("ok", MUGS + JUGS + LAMPS, sorted(PAGES))
    assert [site.starts for site in config_of(job).sites] == [["http://shop.test/lamps"]]
    assert [each.id for each in runs.list_runs(job.db)] == [run.id]
    runs.delete(job.db, run)
    assert not any(job.db.value(f"SELECT count(*) FROM {table}") for table in ("runs", "items", "visits"))


def test_one_site_is_healed_and_the_other_left_alone(job):
    job.run(PAGES.get)
    before, changed = config_of(job), PAGES | {"/lamps": cards(LAMPS, "lamp", "cost")}
    run = job.run(changed.get)
    assert (run.verdict, job.rows) == ("ok", MUGS + JUGS + LAMPS)
    assert any(note.startswith("http://shop.test/lamps: Healed") for note in run.notes)
    after = config_of(job)
    assert after.each_site()[0] == before.each_site()[0] and after.sites != before.sites
    assert job.run(changed.get).notes == []


@pytest.mark.parametrize("reply", [Reply(status=500), html("<p>We have moved. Thank you for all these years.</p>")])
def test_the_site_that_fell_short_is_named(job, reply):
    job.run(PAGES.get)
    broken = PAGES | {"/lamps": reply}
    run = job.run(broken.get)
    assert (run.verdict, job.rows) == ("partial", MUGS + JUGS)
    assert run.error.startswith("http://shop.test/lamps gave no rows.")
    job.accept()
    assert job.run(broken.get).verdict == "ok"


def test_a_run_resumes_in_the_site_where_it_stopped(job):
    job.run(PAGES.get)
    stopped = job.run(PAGES.get, stop_after=2)
    run = job.run(PAGES.get)
    assert (run.id, run.verdict, job.rows) == (stopped.id, "ok", MUGS + JUGS + LAMPS)


def test_hosts_from_the_command_line(cli, make_site):
    shops = make_site({"/": cards(MUGS)}), make_site({"/": table(LAMPS)}), make_site({"/": Reply(status=404)})
    (cli.folder / "shops.txt").write_text("\n".join(shop.url() for shop in shops))
    done = cli("scrape", "--from", "shops.txt", GOAL, "--name", "job", "-o", "o.jsonl", "--with-source", code=3)
    assert f"{shops[2].home.removeprefix('http://')} gave no rows" in done.stderr
    rows = cli.rows("o.partial.jsonl")
    assert [(row["_url"], row["_page"]) for row in rows] == [(shops[0].url(), 1)] * 5 + [(shops[1].url(), 2)] * 5
    shops[2].pages["/"] = cards(JUGS, "offer")
    cli("remap", "job")
    assert gluecrawl.run("job").rows == MUGS + LAMPS + JUGS


def test_a_column_that_one_site_lacks_is_a_doubt(cli, make_site):
    card = '<li class="product"><h3><a href="/{name}">{name}</a></h3><p>A {name} of glazed clay, made by hand.</p></li>'
    names = html("<h1>Products</h1><ul>" + "".join(card.format(**row) for row in JUGS))
    shops = make_site({"/": cards(MUGS)}), make_site({"/": names})
    with pytest.raises(gluecrawl.UnsureRunError, match=f"{shops[1].server_port}: Could not find 'price'") as raised:
        gluecrawl.scrape([shop.url() for shop in shops], GOAL)
    assert raised.value.run.rows == MUGS + [row | {"price": None} for row in JUGS]


def test_a_goal_s_filter_is_not_applied_to_another_site_s_currency():
    with closing(connect(None)) as db:
        job = OfflineJob(db, goal=f"{GOAL} under $20", paths=PAGES)
        run = job.run((PAGES | {"/lamps": table(LAMPS).replace("$", "€")}).get)
        assert jobs.get(db, job.job.id).goal_filter is None and any("was not applied" in note for note in run.notes)
