"""Pages that scripts fill, and a crawl of them."""

import json
import time

from tests.support.site import Reply, html


def app(code, body=""):
    """A shell whose script calls show(text)."""
    show = "const show = text => { document.getElementById('app').innerHTML = '<p>' + text + '</p>' };"
    return html(f'{body}<div id="app"></div><script>{show}{code}</script>')


def data(value, seconds=0):
    def answer(seen):
        time.sleep(seconds)
        return Reply(json.dumps(value), content_type="application/json")

    return answer


def javascript(code, **headers):
    return Reply(code, content_type="text/javascript", headers=headers)


def never(seen):
    seen.handler.server.closing.wait()


def crawl(cli, site, *options, **checks):
    pages = cli.json("crawl", site.url(), *options, **checks)["pages"]
    return {page["url"].removeprefix(site.home): page for page in pages}
