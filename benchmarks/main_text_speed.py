"""CPU time for main text, beside trafilatura's. The parse is included for both.

usage: main_text_speed.py CORPUS     (laid out as for fit_main_text.py)
Needs: pip install trafilatura
"""

import gzip
import sys
import time
from pathlib import Path

import trafilatura

from gluecrawl import Page

TOOLS = {"gluecrawl": lambda html: Page("http://site.test/", html).main_text, "trafilatura": trafilatura.extract}

for set_name in ("articles", "mixed"):
    paths = sorted(Path(sys.argv[1], "pages", set_name).glob("*.html.gz"))
    pages = [gzip.decompress(path.read_bytes()).decode() for path in paths]
    for tool, extract in TOOLS.items():
        started = time.process_time()
        for html in pages:
            extract(html)
        print(f"{set_name:10}{tool:13}{(time.process_time() - started) / len(pages) * 1000:5.1f} ms a page")
