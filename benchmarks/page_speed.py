"""CPU time to read a folder of HTML pages, beside turbohtml's bare parse and markdown.

usage: page_speed.py [FOLDER]
"""

import sys
import time
from pathlib import Path

import turbohtml

from gluecrawl import Page

CRAWL = ("links", "markdown", "title", "description", "language", "wall", "needs_browser")


def best_time(work, pages):
    times = []
    for _ in range(3):
        started = time.process_time()
        for url, html in pages:
            work(url, html)
        times.append(time.process_time() - started)
    return min(times)


def reading(*names):
    def read(url, html):
        page = Page(url, html)
        return [getattr(page, name) for name in names]

    return read


def main(folder="/usr/share/doc/postgresql-doc-15/html"):
    paths = sorted(Path(folder).rglob("*.html"))
    pages = [(f"http://docs.test/{path.relative_to(folder)}", path.read_text("utf-8")) for path in paths]
    works = {
        "turbohtml parse and markdown": lambda _, html: turbohtml.parse(html).to_markdown(),
        "all that a crawl reads": reading(*CRAWL),
        **{
            name: reading(name)
            for name in ("document", "links", "markdown", "text", "wall", "needs_browser", "main_markdown")
        },
    }
    print(f"{len(pages)} pages; each time includes the parse")
    for name, work in works.items():
        print(f"{name:30}{best_time(work, pages):6.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
