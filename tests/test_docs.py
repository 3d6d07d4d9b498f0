"""The manual's examples run, against the demo shop, and its links lead somewhere."""

import os
import re
import subprocess
import sys

import pytest

from docs import write_options
from tests.support.commands import BIN, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
DEMO_SHOP = "localhost:8765"
# Blocks that need a service, another site or a person have tests of their own.
NEEDS_MORE = re.compile(
    r"\b(make|pip|git|curl|crontab|scrapyd|serve|worker|mcp|edit|login|ollama|benchmarks)\b|\.example|example\."
)


@pytest.mark.parametrize("page", [page for page in PAGES if DEMO_SHOP in page.read_text()], ids=lambda page: page.name)
def test_examples(page, shop, tmp_path):
    text = page.read_text().replace(DEMO_SHOP, f"localhost:{shop.server_port}")
    env = {
        **os.environ,
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "SCRAPY_SETTINGS_MODULE": "gluecrawl.settings",
    }
    if page.name == "scrapy.md":  # it makes a project of its own
        del env["SCRAPY_SETTINGS_MODULE"]
    ran = 0
    for language, code in BLOCK.findall(text):
        if name := re.match(r"# (\S+\.(toml|py))\n", code):
            (tmp_path / name[1]).write_text(code)
        elif language in ("sh", "python") and not NEEDS_MORE.search(code):
            command = ["bash", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
            done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, input="")
            assert done.returncode == 0, code + done.stderr
            ran += 1
    assert ran


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_option_and_page_is_listed():
    assert write_options.PAGE.read_text() == write_options.page(), "Run: python -m docs.write_options"
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
