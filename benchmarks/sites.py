"""The sites that the benchmarks read, written as files and served by nginx on loopback."""

import getpass
import json
import random
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

WORK = Path(__file__).parent / ".work"
MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")
ECHO_MODULE = "/usr/lib/nginx/modules/ngx_http_echo_module.so"  # its echo_sleep adds the latency
COLUMNS = ("name", "price", "rating", "brand", "stock", "link")
ROWS_PER_PAGE = 50
WORDS = "amber birch cedar copper delta ember fjord granite harbor indigo juniper lumen maple nova onyx pine".split()  # noqa: SIM905


def document(title: str, body: str) -> str:
    head = f'<head><meta charset="utf-8"><title>{title}</title></head>'
    return f'<!doctype html><html lang="en">{head}<body>{body}</body></html>'


def listing_pages(pages: int) -> Iterator[tuple[str, str]]:
    """Each page has only a Next link: no count and no page numbers to go by."""
    chance = random.Random(1)
    menu = "".join(f'<li><a href="/about/{word}">{word.title()}</a></li>' for word in WORDS[:8])
    for page in range(1, pages + 1):
        cards = "".join(
            f'<article class="product"><h3><a href="/item/{number}">'
            f"{' '.join(chance.sample(WORDS, 3)).title()} {number}"
            f'</a></h3><p class="price">${chance.randint(100, 99999) / 100:.2f}</p>'
            f'<p class="rating">{chance.randint(10, 50) / 10}</p><p class="brand">{chance.choice(WORDS).title()}</p>'
            f'<p class="stock">{chance.choice(["In stock", "Low stock", "Sold out"])}</p></article>\n'
            for number in range((page - 1) * ROWS_PER_PAGE, page * ROWS_PER_PAGE)
        )
        pager = f'<a class="next" href="page-{page + 1}.html">Next</a>' if page < pages else ""
        yield (
            f"page-{page}.html",
            document("Catalogue", f"<nav><ul>{menu}</ul></nav><main>{cards}</main><div>{pager}</div>"),
        )


def scripted_pages(pages: int) -> Iterator[tuple[str, str]]:
    """Empty shells, each filled by a script from its own JSON."""
    chance = random.Random(2)
    yield "index.html", document("Index", "".join(f'<p><a href="{n}.html">Story {n}</a></p>' for n in range(1, pages)))
    yield (
        "app.js",
        (
            "fetch(location.pathname.replace('.html', '.json')).then(r => r.json()).then(story => {"
            "document.getElementById('app').innerHTML = "
            "`<article><h1>${story.title}</h1><p>${story.text}</p></article>`})"
        ),
    )
    for n in range(1, pages):
        yield f"{n}.html", document(f"Story {n}", '<div id="app"></div><script src="app.js"></script>')
        yield f"{n}.json", json.dumps({"title": f"Rendered story {n}", "text": " ".join(chance.choices(WORDS, k=300))})


def tree_pages(pages: int) -> Iterator[tuple[str, str]]:
    """Each page has ten children, and twenty links to other pages."""
    chance = random.Random(3)
    for n in range(pages):
        targets = [*range(10 * n + 1, min(10 * n + 11, pages)), *(chance.randrange(pages) for _ in range(20))]
        text = "".join(f"<p>{' '.join(chance.choices(WORDS, k=60))}</p>" for _ in range(5))
        links = "".join(f'<li><a href="{target}.html">Page {target}</a></li>' for target in targets)
        yield f"{n}.html", document(f"Page {n}", f"<h1>Page {n}</h1>{text}<ul>{links}</ul>")


def write_site(name: str, pages: Iterator[tuple[str, str]]) -> Path:
    folder = WORK / "sites" / name
    if not (folder / ".whole").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for file, text in pages:
            (folder / file).write_text(text)
        (folder / ".whole").touch()
    return folder


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serve(folder: Path, latency: float = 0) -> Iterator[str]:
    """Yields the site's URL. Each request adds a line to WORK/requests.log."""
    port = free_port()
    slow = f"location / {{ echo_sleep {latency}; echo_exec @file; }} location @file {{ }}" if latency else ""
    WORK.mkdir(exist_ok=True)
    (WORK / "requests.log").write_text("")
    log = f"{WORK}/requests.log" if latency else "off"
    temporary = " ".join(f"{kind}_temp_path {WORK};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (WORK / "nginx.conf").write_text(
        f"{f'load_module {ECHO_MODULE};' if latency else ''} daemon off;"
        f"user {getpass.getuser()}; pid {WORK}/nginx.pid;"
        f"events {{}} http {{ include /etc/nginx/mime.types; access_log {log}; keepalive_requests 1000000; {temporary}"
        f"server {{ listen 127.0.0.1:{port}; root {folder}; {slow} }} }}"
    )
    nginx = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen([nginx, "-c", WORK / "nginx.conf", "-e", WORK / "nginx.log"]) as server:
        try:
            time.sleep(0.3)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
