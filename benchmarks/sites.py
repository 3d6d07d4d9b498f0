"""The sites that the benchmarks read, written as files and served by nginx on loopback."""

import getpass
import json
import random
import re
import shutil
import socket
import ssl
import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import trustme

from benchmarks import corpus

WORK = Path(__file__).parent / ".work"
MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")
ECHO_MODULE = "/usr/lib/nginx/modules/ngx_http_echo_module.so"  # its echo_sleep adds the latency
LIBRARIES = [Path("/usr/share/javascript", file) for file in ("lodash/lodash.min.js", "vue/vue.min.js")]
TRUSTED = WORK / "trusted.pem"  # the system's authorities, and the one behind `serve`
ROWS_PER_PAGE = 50
WORDS = "amber birch cedar copper delta ember fjord granite harbor indigo juniper lumen maple nova onyx pine".split()  # noqa: SIM905
MENU = f"<nav><ul>{''.join(f'<li><a href=/about/{word}>{word.title()}</a></li>' for word in WORDS[:8])}</ul></nav>"
FORMS = """
location = /login { default_type text/html; return 200
  '<form method="post" action="/form"><input name="user"><input name="password" type="password"></form>'; }
location = /form { default_type text/html; add_header Set-Cookie session=1; return 200 '<h1>Welcome</h1>'; }
"""
APP = """
Vue.component('remark', {props: ['remark'], template: '<li><b>{{ remark.by }}</b> <q>{{ remark.text }}</q></li>'})
new Vue({
  el: '#app',
  data: {story: null, remarks: []},
  computed: {sorted() { return _.sortBy(this.remarks, 'by') }},
  async created() {
    const get = kind => fetch(location.pathname.replace('.html', `-${kind}.json`)).then(answer => answer.json())
    ;[this.story, this.remarks] = await Promise.all([get('story'), get('remarks')])
  },
  template: `<article v-if="story"><h1>{{ story.title }}</h1><p v-for="text in story.texts">{{ text }}</p>
    <ul><remark v-for="(remark, n) in sorted" :key="n" :remark="remark"/></ul></article>`,
})
"""


def prose(chance: random.Random, words: int) -> str:
    return " ".join(chance.choices(WORDS, k=words)).capitalize() + "."


def document(title: str, body: str) -> str:
    head = f'<head><meta charset="utf-8"><title>{title}</title></head>'
    return f'<!doctype html><html lang="en">{head}<body>{body}</body></html>'


def listing_pages(pages: int, paged: bool = True) -> Iterator[tuple[str, str]]:
    """Each page has only a Next link: no count and no page numbers to go by."""
    chance = random.Random(1)
    for page in range(1, pages + 1):
        cards = "".join(
            f'<article class="product"><h3><a href="/item/{number}.html">'
            f"{' '.join(chance.sample(WORDS, 3)).title()} {number}"
            f'</a></h3><p class="price">${chance.randint(100, 99999) / 100:.2f}</p>'
            f'<p class="rating">{chance.randint(10, 50) / 10}</p><p class="brand">{chance.choice(WORDS).title()}</p>'
            f'<p class="stock">{chance.choice(["In stock", "Low stock", "Sold out"])}</p></article>\n'
            for number in range((page - 1) * ROWS_PER_PAGE, page * ROWS_PER_PAGE)
        )
        pager = f'<a class="next" href="page-{page + 1}.html">Next</a>' if paged and page < pages else ""
        yield f"page-{page}.html", document("Catalogue", f"{MENU}<main>{cards}</main><div>{pager}</div>")


def detailed_pages(pages: int) -> Iterator[tuple[str, str]]:
    """A listing, and for each row a page with its SKU, weight and description."""
    chance = random.Random(4)
    for file, listing in listing_pages(pages):
        yield file, listing
        for number, name, price in re.findall(r'/item/(\d+).html">(.*?)</a></h3>(<p.*?</p>)', listing):
            facts = {
                "SKU": f"GC-{int(number):06}",
                "Weight": f"{chance.randint(50, 5000)} g",
                "Finish": chance.choice(WORDS),
            }
            table = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts.items())
            reviews = "".join(f"<li><b>{chance.choice(WORDS)}</b><q>{prose(chance, 25)}</q></li>" for _ in range(8))
            main = (
                f'<h1>{name}</h1>{price}<p class="description">{prose(chance, 60)}</p><table>{table}</table>'
                f'<h2>Reviews</h2><ul class="reviews">{reviews}</ul>'
            )
            yield f"item/{number}.html", document(name, f"{MENU}<main>{main}</main><footer>{MENU}</footer>")


def index_of(numbers: Iterable[int]) -> tuple[str, str]:
    return "index.html", document("Index", "".join(f'<p><a href="{n}.html">Story {n}</a></p>' for n in numbers))


def scripted_pages(pages: int) -> Iterator[tuple[str, str]]:
    """Empty shells. Each loads Vue and Lodash, and draws its components from two JSON calls."""
    chance = random.Random(2)
    scripts = {library.name: library.read_text() for library in LIBRARIES} | {"app.js": APP}
    shell = '<div id="app"></div>' + "".join(f'<script src="{name}"></script>' for name in scripts)
    yield from scripts.items()
    yield index_of(range(1, pages))
    for n in range(1, pages):
        story = {"title": f"Rendered story {n}", "texts": [prose(chance, 60) for _ in range(5)]}
        remarks = [{"by": chance.choice(WORDS), "text": prose(chance, 20)} for _ in range(30)]
        yield f"{n}.html", document(f"Story {n}", shell)
        yield f"{n}-story.json", json.dumps(story)
        yield f"{n}-remarks.json", json.dumps(remarks)


def real_pages() -> Iterator[tuple[str, str]]:
    """The corpus's pages of 2025 and 2026, but for those that would send a crawler on to their own sites."""
    numbers = []
    for number, case in enumerate(corpus.cases("mixed") + corpus.cases("unlabelled")):
        page = corpus.pages_of(case)[0]
        if not (page.needs_browser or page.wall or page.refreshes_to):
            numbers.append(number)
            yield f"{number}.html", page.html
    yield index_of(numbers)


def tree_pages(pages: int) -> Iterator[tuple[str, str]]:
    """Each page has ten children, and twenty links to other pages."""
    chance = random.Random(3)
    for n in range(pages):
        targets = [*range(10 * n + 1, min(10 * n + 11, pages)), *(chance.randrange(pages) for _ in range(20))]
        text = "".join(f"<p>{prose(chance, 60)}</p>" for _ in range(5))
        links = "".join(f'<li><a href="{target}.html">Page {target}</a></li>' for target in targets)
        yield f"{n}.html", document(f"Page {n}", f"<h1>Page {n}</h1>{text}<ul>{links}</ul>")


def write_site(name: str, pages: Iterator[tuple[str, str]]) -> Path:
    folder = WORK / "sites" / name
    if not (folder / ".whole").exists():
        for file, text in pages:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(text)
        (folder / ".whole").touch()
    return folder


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(port: int) -> None:
    for _ in range(600):
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    raise SystemExit(f"No server came up on port {port}.")


def tls_directives() -> str:
    """As a public site has it: HTTP/2 on offer, and pages compressed."""
    authority = trustme.CA()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(WORK / "site.pem")
    TRUSTED.write_bytes(Path(ssl.get_default_verify_paths().cafile).read_bytes() + authority.cert_pem.bytes())
    return f"ssl_certificate {WORK}/site.pem; ssl_certificate_key {WORK}/site.pem; ssl_protocols TLSv1.3; gzip on;"


@contextmanager
def serve(folder: Path, latency: float = 0, tls: bool = False) -> Iterator[str]:
    """Yields the site's URL. With latency, each request adds a line to WORK/requests.log."""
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
        f"server {{ listen 127.0.0.1:{port} {f'ssl http2; {tls_directives()}' if tls else ';'}"
        f"root {folder}; charset utf-8; {FORMS} {slow} }} }}"
    )
    nginx = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen([nginx, "-c", WORK / "nginx.conf", "-e", WORK / "nginx.log"]) as server:
        try:
            wait_for(port)
            yield f"{'https' if tls else 'http'}://127.0.0.1:{port}"
        finally:
            server.terminate()
