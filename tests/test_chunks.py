"""crawl --chunk"""

import sqlite3
from contextlib import closing
from hashlib import sha256

from hypothesis import given, settings
from hypothesis import strategies as st

import gluecrawl
from gluecrawl.pages.chunks import chunks_of
from tests.support.site import Reply, html, links


def cut(markdown, limit=60):
    return list(chunks_of("http://a.example/", markdown, limit))


def test_chunks_follow_the_headings():
    page = "Intro\n\n# Guide\n\n## Set [up](/x) `pip`\n\n```\n# no heading\n```\n\n### Deep\n\nA\n\n## Use\n\nB"
    chunks = cut(page, 200)
    paths = [[], ["Guide", "Set up pip"], ["Guide", "Set up pip", "Deep"], ["Guide", "Use"]]
    assert [chunk.headings for chunk in chunks] == paths
    assert "\n\n".join(chunk.markdown for chunk in chunks) == page


def test_an_edit_leaves_the_other_sections_alone():
    before = cut("# A\n\none\n\n# B\n\ntwo\n\n# B\n\nthree")
    after = cut("# New\n\nzero\n\n# A\n\n" + "A sentence. " * 20 + "\n\n# B\n\ntwo\n\n# B\n\nthree")
    assert after[-2:] == before[-2:] and before[1].id != before[2].id
    assert after[1].id == before[0].id and after[1].hash != before[0].hash


def test_a_long_table_repeats_its_header_and_long_code_its_fences():
    header, rows = "| a | b |\n| - | - |\n", [f"| row {n} | x |" for n in range(9)]
    parts = [chunk.markdown for chunk in cut(header + "\n".join(rows))]
    assert all(part.startswith(header) for part in parts) and len(parts) > 1
    assert [row for part in parts for row in part.splitlines()[2:]] == rows
    code = [f"    line({n})" for n in range(12)]
    parts = [chunk.markdown.splitlines() for chunk in cut("```py\n" + "\n".join(code) + "\n```")]
    assert {(part[0], part[-1]) for part in parts} == {("```py", "```")}
    assert [line for part in parts for line in part[1:-1]] == code


words = st.lists(st.text("xyz", min_size=1, max_size=30), min_size=1, max_size=12).map(" ".join)
lines = st.lists(words | st.just(""), min_size=1, max_size=5)
blocks = st.one_of(
    words,
    st.tuples(st.integers(1, 4), words).map(lambda pair: f"{'#' * pair[0]} {pair[1]}"),
    lines.map(lambda some: "```\n" + "\n".join(some) + "\n```"),
    lines.map(lambda some: "- a\n\n  ```\n" + "".join(f"  {line}\n" for line in some) + "  ```"),
    lines.map(lambda some: "| h |\n| - |\n" + "\n".join(f"| {line} |" for line in some)),
    lines.map(lambda some: "\n".join(f"> - {line}." for line in some)),
)


@settings(derandomize=True, max_examples=300, database=None, deadline=None)
@given(st.lists(blocks, max_size=8), st.integers(20, 300))
def test_nothing_is_lost_too_long_or_cut_though_it_fits(blocks, limit):
    page = "\n\n".join(blocks)
    chunks = cut(page, limit)
    texts = [chunk.markdown for chunk in chunks]
    assert all(0 < len(text) <= limit for text in texts) and len({chunk.id for chunk in chunks}) == len(chunks)
    assert [char for char in "".join(texts) if char in "xyz"] == [char for char in page if char in "xyz"]
    code = [block.removeprefix("- a\n\n") for block in blocks if block.endswith("```")]
    for whole in (*code, *(line for line in page.splitlines() if line.startswith("|"))):
        assert len(whole) > limit or any(whole in text for text in texts)


def test_a_crawl_in_chunks_and_those_to_embed_again(cli, make_site):
    def guide(use):
        return html(f"<h1>Guide</h1><p>Read this.</p><h2>Install</h2><p>With pip.</p><h2>Use</h2><p>{use}</p>")

    others = {f"/{n}": html(f"<h1>Page {n}</h1><p>Some words about {n}.</p>") for n in range(12)}
    site = make_site({"/": links("/guide", *others), "/guide": guide("Run it."), **others})
    for words in (["-o", "out/"], ["--format", "md"], ["--content", "text"]):
        cli("crawl", site.url(), "--chunk", "2000", *words, code=2)
    assert not site.seen
    said = cli("crawl", site.url(), "--chunk", "2000", "--name", "s", "-o", "a.jsonl").stderr
    assert "16 chunks from 14 pages" in said
    first = cli.rows("a.jsonl")
    use = next(chunk for chunk in first if chunk["headings"] == ["Guide", "Use"])
    assert list(use) == ["url", "id", "headings", "markdown", "hash"]
    assert use["hash"] == sha256(b"## Use\n\nRun it.").hexdigest()
    copy = gluecrawl.crawl(site.url(), chunk=2000, name="copy")
    assert copy.cached and copy.rows == first

    site.pages |= {"/guide": guide("Run it twice."), "/1": Reply("down", 500), "/2": Reply("gone", 404)}
    cli("run", "copy", "--retries", "0", "-o", "sqlite:///index.db?table=chunks")
    found = cli.json("diff", "copy", "--json")
    assert [change["key"] for change in found["changed"]] == [{"id": use["id"]}] and not found["added"]
    assert [chunk["url"] for chunk in found["removed"]] == [site.url("/2")]
    assert f"~ {use['id']} {use['url']} Guide > Use" in cli("diff", "copy").stdout
    for file, table in (("gluecrawl.db", "job_copy"), ("index.db", "chunks")):
        with closing(sqlite3.connect(cli.folder / file)) as db:
            assert db.execute(f"SELECT count(DISTINCT id) FROM {table}").fetchone() == (14,)
