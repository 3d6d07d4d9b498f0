"""A start URL that is filled from each line of a table."""

import random
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import parse_qs, quote, urlsplit

import pytest

import gluecrawl
from gluecrawl.errors import UsageError
from gluecrawl.jobs.inputs import start_lines
from gluecrawl.jobs.job import describe
from gluecrawl.jobs.url_table import named_rows
from gluecrawl.store.database import connect
from tests.support.offline import OfflineJob
from tests.support.site import Reply, html, redirect

GOAL = "name and price of each product"
PRODUCTS = [f"{kind} {thing}" for thing in ("Mug", "Jug & Lid") for kind in ("Red", "Blue", "Tall", "Wide", "Old")]
PRODUCTS += ["Small Mug", "Fine Mug"]


def search(seen):
    asked = parse_qs(urlsplit(seen.target).query)
    word, number = asked["q"][0], int(asked.get("page", [1])[0])
    if word == "beaker":
        return redirect("/search?q=mug", 302)
    found = [(index, name) for index, name in enumerate(PRODUCTS) if word.lower() in name.lower()]
    cards = "".join(
        f'<li class="product"><h3>{name.replace("&", "&amp;")}</h3><p class="price">${index + 3}.50</p></li>'
        for index, name in found[5 * number - 5 : 5 * number]
    )
    onward = f'<a rel="next" href="/search?q={quote(word)}&page={number + 1}">Next</a>' * (len(found) > 5 * number)
    body = html(f"<h1>Search</h1><ul>{cards}</ul>{onward}" if found else "<h1>Search</h1><p>No products found.</p>")
    return Reply(body, 404 if word == "lost" else 200)


def test_each_line_gets_its_own_rows(cli, site):
    site.pages["*"] = search
    lines = ["zebra;01", "jug & lid;02", "mug;03", "MUG;04", "lost;05", "beaker;06", "jug & lid;07", "mug;03"]
    (cli.folder / "words.csv").write_text("\n".join(["Words to look up", "Keyword;name", *lines]))
    done = cli("scrape", site.url("/search?q={keyword}"), GOAL, "--from", "words.csv", "--name", "job", "-o", "o.csv")
    rows = cli.rows("o.csv")
    assert rows[0] == {"Keyword": "jug & lid", "input_name": "02", "name": "Red Jug & Lid", "price": "8.5"}
    counts = {code: [row["input_name"] for row in rows].count(code) for code in sorted({r["input_name"] for r in rows})}
    assert counts == {"02": 5, "03": 7, "04": 7, "06": 7, "07": 5}
    assert "2 inputs gave no rows: zebra, 01; lost, 05." in done.stderr

    done = cli("run", "job", "--from", "-", "-o", "o.csv", input="keyword\nzebra\n")
    assert cli.rows("o.csv") == [] and "Saved config" not in done.stderr


SUGGESTIONS = "<ul>" + '<li class="product"><h3>Big Vase</h3><p class="price">$9.50</p></li>' * 3 + "</ul>"


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (html(f"<h1>Search</h1><p>We couldn't find anything. How about these?</p>{SUGGESTIONS}"), "ok"),
        (html('<h1>Search</h1><ul><li class="product"><h3>No products found</h3></li></ul>'), "ok"),
        (redirect("/", 302), "ok"),
        (redirect("/item/7", 302), "partial"),
    ],
    ids=["suggestions", "a row says so", "the home page", "the only hit"],
)
def test_what_a_search_shows_in_place_of_results_is_no_row(answer, verdict):
    pages = {"/search?q=saucer": answer, "/": html(SUGGESTIONS * 9), "/item/7": html(f"<h1>Saucer</h1>{SUGGESTIONS}")}
    with closing(connect(None)) as db:
        job = OfflineJob(db, goal=GOAL, paths=["/search?q={q}"], inputs=[{"q": "saucer"}, {"q": "mug"}])
        run = job.run(lambda target: pages.get(target) or search(SimpleNamespace(target=target)))
    assert (run.verdict, [row["name"] for row in job.rows]) == (verdict, [name for name in PRODUCTS if "Mug" in name])


def test_a_job_file_takes_new_lines_with_no_new_mapping(cli, site):
    site.pages["*"] = search
    (cli.folder / "job.toml").write_text(f'url = "{site.url()}search?q={{q}}"\ngoal = "{GOAL}"\nfrom = "words.txt"')
    (cli.folder / "words.txt").write_text("q\nmug")
    assert len(gluecrawl.run(cli.folder / "job.toml").rows) == 7
    (cli.folder / "words.txt").write_text("q\nmug\nblue")
    run = gluecrawl.run(cli.folder / "job.toml")
    assert len(run.rows) == 9 and not any("Saved config" in note for note in run.notes)
    assert [row["q"] for row in gluecrawl.run("job", inputs=[{"q": "tall"}]).rows] == ["tall", "tall"]


def test_nothing_is_mapped_on_a_page_with_no_results(cli, site):
    site.pages["*"] = search
    done = cli("scrape", site.url("/search?q={q}"), GOAL, "--from", "-", input="q\nzebra\nyak", code=1)
    assert "Mapping needs one that has" in done.stderr


@pytest.mark.parametrize(
    ("url", "text", "message"),
    [
        ("a.example/?q={keyword}", "word,size\nmug,1", "needs a header line with 'keyword'"),
        ("a.example/?q={keyword}", "keyword,size\nmug,1\n,2", "line 3: its keyword is empty"),
        ("a.example/?q={keyword}", 'keyword,size\n"mug,1\njug,2', "line 2: a quotation mark is never closed"),
        ("a.example/?q={keyword}", "keyword,size\nmug,red,1", "line 2: it has more columns"),
        ("a.example/?q={keyword}", "keyword,Keyword\na,b", "two columns have one name"),
        ("a.example/?q={keyword}", "keyword\n", "nothing follows the header"),
        ("a.example/?q={keyword}", None, "needs values for it"),
        ("a.example/{part}/list", "part\n..", "cannot be part of a URL's path"),
        ("{address}", "address\nftp://a.example", "line 2: Cannot fetch"),
    ],
)
def test_bad_input(tmp_path, url, text, message):
    (tmp_path / "words.csv").write_text(text or "")
    with pytest.raises(UsageError, match=message):
        describe("scrape", [url], GOAL, values={"from": text and tmp_path / "words.csv"})


def test_a_caller_of_the_api_gives_lines_and_no_file():
    with pytest.raises(UsageError, match="Only the local user"):
        describe("scrape", ["a.example/?q={q}"], GOAL, values={"from": "words.csv"}, origin="api")
    target, options = describe("scrape", ["a.example/{n}"], GOAL, values={"inputs": [{"n": 7}]}, origin="api")
    assert start_lines(target.urls, options.inputs) == {"https://a.example/7": [{"n": "7"}]}


def test_one_column_has_no_separator_and_no_comments():
    assert [row["tag"] for _, row in named_rows('tag\nred, blue\n#sale\n"a;b"', ["tag"])] == [
        "red, blue",
        "#sale",
        "a;b",
    ]


def test_a_value_stays_one_value():
    chance = random.Random(1)
    for _ in range(200):
        word = "".join(chance.choices("aé &=#/?%+{}'\\日", k=6))
        (url,) = start_lines(["https://a.example/s?q={q}&size=1"], [{"q": word}])
        assert parse_qs(urlsplit(url).query) == {"q": [word], "size": ["1"]}
