"""JSON lists that are paged by a header, or that want a token."""

import json
import os
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from gluecrawl.extract.tokens import concealed
from tests.support.listings import name_of, price_of
from tests.support.site import Reply, html

GOODS = [{"name": name_of(n), "price": float(price_of(n))} for n in range(17)]
SHOW = """const show = goods => document.querySelector('ul').innerHTML +=
    goods.map(g => `<li class=good><h3>${g.name}</h3><b class=price>$${g.price.toFixed(2)}</b></li>`).join('');"""


def answer(value, **headers):
    return Reply(json.dumps(value), content_type="application/json", headers=headers)


def scrape(cli, site, code=0):
    cli("scrape", site.url(), "--columns", "name,price:number", "--name", "job", "-o", "rows.jsonl", code=code)
    return cli.rows("rows.jsonl") if code == 0 else None


def test_a_link_header_pages_a_list(cli, site):
    site.pages = {
        "/": answer(GOODS[:7], Link='</?c=x,z>; rel="last", </?c=q>; title="a, b"; rel="next"'),
        "/?c=q": answer(GOODS[7:14], Link='</>; rel="prev first", <?c=x,z>; REL=next'),
        "/?c=x,z": answer(GOODS[14:], Link='</?c=q>; rel="prev"'),
    }
    assert scrape(cli, site) == GOODS
    del site.pages["/?c=q"]
    scrape(cli, site, code=3)


def shop(site, tokens, name, source, size=7):
    """The API takes the latest of `tokens`, and repeats it in the address of the next page."""

    def api(seen):
        query = parse_qs(urlsplit(seen.target).query)
        if query.get(name) != tokens[-1:]:
            return Reply(status=401)
        start = int(query.get("from", [0])[0])
        following = f"/api?{name}={tokens[-1]}&from={start + size}" if start + size < len(GOODS) else None
        return answer({"goods": GOODS[start : start + size], "next": following})

    def page(seen):
        known = {
            "page": f"<meta name='api-pass' content='{tokens[-1]}'><script>const get = async () => "
            "document.querySelector('[name=api-pass]').content</script>",
            "answer": "<script>const get = async () => (await (await fetch('/pass')).json()).pass</script>",
            "script": "<script src='/app.js'></script>",
        }
        load = f"get().then(t => fetch('/api?{name}=' + t)).then(r => r.json()).then(d => show(d.goods))"
        return html(f"<ul></ul>{known[source]}<script>{SHOW}{load}</script>")

    site.pages = {
        "/": page,
        "/pass": lambda seen: answer({"pass": tokens[-1]}),
        "/app.js": lambda seen: Reply(f"const get = async () => '{tokens[-1]}'", content_type="text/javascript"),
        "*": api,
    }


def stored():
    return b"".join(
        file.read_bytes() for file in Path(os.environ["GLUECRAWL_DB"]).parent.glob("gluecrawl.db*") if file.is_file()
    )


def test_a_token_is_taken_from_its_page_on_each_run_and_not_stored(cli, site):
    shop(site, tokens := ["firstsecret"], "access_token", "page")
    assert scrape(cli, site) == GOODS
    tokens.append("secondsecret")
    assert "Healed" not in cli("run", "job", "--mode", "http").stderr
    assert cli.rows("rows.jsonl") == GOODS
    assert not any(token.encode() in stored() for token in tokens)


@pytest.mark.parametrize(("name", "source"), [("t", "answer"), ("token", "script")])
def test_a_token_that_only_scripts_know_takes_the_browser(cli, site, name, source):
    shop(site, tokens := ["a1b2c3d4e5"], name, source, size=20)
    assert scrape(cli, site) == GOODS
    tokens.append("f6g7h8i9j0")
    assert scrape(cli, site) == GOODS
    assert not any(token.encode() in stored() for token in tokens)


def test_a_token_that_was_not_known_for_one_is_healed(cli, site):
    shop(site, tokens := ["17"], "v", "script")
    assert scrape(cli, site) == GOODS
    tokens.append("18")
    assert scrape(cli, site) == GOODS


def test_a_token_that_an_earlier_release_stored_is_not_shown():
    shown = concealed(json.dumps({"endpoint": {"url": "http://shop.test/api?q=teapots&api_key=s3cr%2Fet"}}))
    assert "teapots" in shown and "s3cr" not in shown
