import re

import pytest

from gluecrawl.mapper.instructions.filters import path_filters
from gluecrawl.mapper.model.client import named_model
from gluecrawl.pages.page import Page
from tests.mapper.mock_model import INPUT_TOKENS, configured_mock

LINKS = {
    "/blog/": "Blog",
    "/blog/hello": "Hello",
    "/2024/03/spring": "Spring is here",
    "/docs/": "Documentation",
    "/docs/api/": "API",
    "/docs/setup": "Set up",
    "/karriere": "Jobs",
    "/about": "About us",
    "/about/why-we-write-a-blog": "Why we write a blog",
    "/terms.pdf": "Terms",
}
PAGE = Page("http://site.test/", "".join(f'<a href="{path}">{text}</a>' for path, text in LINKS.items()))
BLOG = {"/blog/", "/blog/hello", "/2024/03/spring"}
DOCS = {"/docs/", "/docs/api/", "/docs/setup"}
ALL = set(LINKS)


def kept(filters):
    def matches(patterns, path):
        return any(re.search(pattern, path) for pattern in patterns)

    return {
        p for p in LINKS if (not filters.include or matches(filters.include, p)) and not matches(filters.exclude, p)
    }


@pytest.mark.parametrize(
    ("instructions", "paths"),
    [
        ("blog posts only", BLOG),
        ("Get the articles from this site", BLOG),
        ("only the documentation, but not the API reference", DOCS - {"/docs/api/"}),
        ("API docs", {"/docs/api/"}),
        ("just the docs and the blog", DOCS | BLOG),
        ("careers", {"/karriere"}),
        ("only pages under /docs/api", {"/docs/api/"}),
        ("everything but the blog", ALL - BLOG),
        ("skip the blog and the jobs", ALL - BLOG - {"/karriere"}),
        ("don't crawl PDFs", ALL - {"/terms.pdf"}),
        ("no blog. only docs", DOCS),
        ("crawl the docs site", ALL),
        ("Please crawl the whole documentation website", ALL),
        ("get all pages", ALL),
        ("recipes only", ALL),
        ("(((", ALL),
    ],
)
def test_instructions(instructions, paths):
    assert kept(path_filters(instructions, PAGE)) == paths


def test_the_note_says_what_was_not_found():
    assert "No link on the start page matches 'recipes only'" in path_filters("recipes only", PAGE).note


def test_on_a_flat_site_a_chapter_holds_its_pages():
    page = Page("http://site.test/", '<a href="tutorial.html">I. Tutorial</a><a href="sql.html">SQL</a>')
    [pattern] = path_filters("the tutorial only", page).include
    assert re.search(pattern, "/tutorial-join.html")
    assert not re.search(pattern, "/sql.html")


def test_a_model_picks_sections(monkeypatch):
    with configured_mock(monkeypatch) as server:
        server.replies = [lambda prompt: {"include": re.findall(r'(s\d+): \["/karriere', prompt), "exclude": []}]
        model = named_model()
        filters = path_filters("where I could work", PAGE, model)
        assert (kept(filters), model.input_tokens) == ({"/karriere"}, INPUT_TOKENS)
        assert kept(path_filters("crawl the docs site", PAGE, model)) == ALL

        server.replies = ["no JSON"]
        filters = path_filters("blog posts only", PAGE, model)
        assert kept(filters) == BLOG
        assert "matched without it" in filters.note
