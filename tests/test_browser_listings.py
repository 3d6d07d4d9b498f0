"""Scrapes in a real Chromium: lists that scripts fill, lengthen, and replace."""

import json

import pytest

from tests.support.listings import GOAL, card, name_of, price_of
from tests.support.site import Reply, html

MORE = '<button id="go">Load more</button>'
# The rows come as HTML, so that no JSON endpoint can stand in for the browser.
LOADER = """
const list = document.querySelector('ul'), go = document.getElementById('go');
let page = 0, busy = false;
async function load(place = 'append') {
  if (busy) return;
  busy = true;
  const answer = await fetch('/rows?n=' + (page + 1)), rows = answer.ok ? await answer.text() : '';
  if (rows && place === 'append') list.insertAdjacentHTML('beforeend', rows); else if (rows) list.innerHTML = rows;
  page += !!rows;
  busy = false;
}
load();
"""
CLICK = "go.onclick = () => load()"
TURN = "go.onclick = () => load('replace')"
SCROLL = "onscroll = () => { if (innerHeight + scrollY > document.body.scrollHeight - 50) load() }"
SENTINEL = "new IntersectionObserver(([e]) => e.isIntersecting && page && setTimeout(load, 150)).observe(go)"


def shop(site, control, code, pages=3, size=5):
    style = "<style>li { height: 200px }</style>"
    site.pages = {
        "/": html(f'{style}<h1>Kitchen</h1><ul class="products"></ul>{control}<script>{LOADER}{code}</script>'),
        **{f"/rows?n={n + 1}": "".join(map(card, range(n * size, n * size + size))) for n in range(pages)},
        f"/rows?n={pages + 1}": "",
    }


def scrape(cli, site, *options, file="rows.csv", code=0):
    done = cli("scrape", site.url(), GOAL, "--name", "job", "-o", "rows.csv", *options, code=code)
    return [row["name"] for row in cli.rows(file)], done.stderr


def names(count):
    return [name_of(number) for number in range(count)]


@pytest.mark.parametrize(
    "control, code",
    [
        (MORE, CLICK),
        ('<button id="go">Lisää tuotteita</button>', CLICK),
        ('<button>Sort</button> <a id="go" href="#">さらに表示</a>', CLICK),
        ('<div id="go"><span>Show more</span></div>', CLICK),
        (MORE, f"fetch('/rows?n=1'); {CLICK}"),
        ('<div id="go"></div>', SCROLL),
        ('<div id="go">&nbsp;</div>', SENTINEL),
        ('<nav><button>Previous</button> <button id="go">Next</button></nav>', TURN),
    ],
    ids=[
        "load more",
        "unknown words",
        "japanese link",
        "plain div",
        "asks twice",
        "scroll event",
        "sentinel",
        "next replaces",
    ],
)
def test_every_row_comes_once_and_the_run_ends(cli, site, control, code):
    shop(site, control, code, pages=4)
    assert scrape(cli, site)[0] == names(20)
    assert site.requested.count("/rows?n=5") <= 3


def test_a_button_that_stays_but_adds_nothing(cli, site):
    code = f"let rest = {json.dumps([card(n) for n in range(15)])};"
    code += (
        "(go.onclick = () => { fetch('/clicked'); ul.insertAdjacentHTML('beforeend', rest.splice(0, 5).join('')) })()"
    )
    site.pages = {"/": html(f'<ul id="ul"></ul>{MORE}<script>{code}</script>')}
    assert scrape(cli, site, "--mode", "browser")[0] == names(15)
    assert site.requested.count("/clicked") <= 8


def test_http_mode_says_that_the_page_needs_a_browser(cli, site):
    shop(site, MORE, CLICK)
    assert "browser" in cli("scrape", site.url(), GOAL, "--mode", "http", code=1).stderr
    assert site.requested == ["/"]


@pytest.mark.parametrize(
    "control, code",
    [(MORE, CLICK), ('<button id="go">Next</button>', TURN), ('<button id="go">Tuo vielä</button>', CLICK)],
    ids=["more", "next", "unknown words"],
)
def test_a_first_page_in_plain_html_is_not_taken_for_the_whole_list(cli, site, control, code):
    shop(site, control, code, pages=4)
    page = site.pages["/"].replace("</ul>", site.pages["/rows?n=1"] + "</ul>")
    site.pages["/"] = page.replace("\nload();", "\npage = 1;")
    assert scrape(cli, site)[0] == names(20)


def test_a_button_among_the_rows(cli, site):
    code = f"""const rest = {json.dumps([card(n) for n in range(20)])};
    (go.onclick = () => go.parentNode.insertAdjacentHTML('beforebegin', rest.splice(0, 5).join('')))()"""
    site.pages = {"/": html(f'<ul><li class="product">{MORE}</li></ul><script>{code}</script>')}
    assert scrape(cli, site, "--mode", "browser")[0] == names(20)


def test_numbered_buttons_are_pressed_in_turn(cli, site):
    numbers = "".join(f"<button onclick=\"page = {n - 1}; load('replace')\">{n}</button>" for n in range(1, 5))
    shop(site, f'<div class="pagination">{numbers}</div>', "", pages=4)
    assert scrape(cli, site)[0] == names(20)


REDRAW = """box.onscroll = () => { const first = Math.floor(box.scrollTop / 80);
  ul.innerHTML = rows.slice(first, first + 7).join('');
  [...ul.children].forEach((li, i) => { li.style.top = (first + i) * 80 + 'px' }) }"""
RECYCLE = """ul.innerHTML = rows.slice(0, 7).join('');
box.onscroll = () => { const first = Math.floor(box.scrollTop / 80);
  for (let n = first; n < Math.min(first + 7, rows.length); n++) { const li = ul.children[n % 7];
    li.innerHTML = rows[n].replace(/<.?li[^>]*>/g, ''); li.style.top = n * 80 + 'px' } }"""


@pytest.mark.parametrize("code", [REDRAW, RECYCLE], ids=["redrawn", "recycled"])
def test_a_virtual_list_gives_each_row_once_in_order(cli, site, code):
    style = """<style>#box { height: 400px; overflow: auto } ul { position: relative; height: 9600px; margin: 0 }
        li { position: absolute } h3 { margin: 0 }</style>"""
    script = f"const rows = {json.dumps([card(n) for n in range(120)])}; {code}; box.onscroll()"
    site.pages = {"/": html(f'{style}<div id="box"><ul id="ul"></ul></div><script>{script}</script>')}
    assert scrape(cli, site, "--mode", "browser", "--max-pages", 2)[0] == names(120)


@pytest.mark.parametrize("control, code", [(MORE, CLICK), ("", SCROLL)], ids=["button", "scroll"])
def test_each_load_counts_as_a_page(cli, site, control, code):
    shop(site, control, code, pages=50)
    found, said = scrape(cli, site, "--max-pages", 4)
    assert found == names(20)
    assert "page limit" in said
    assert "/rows?n=5" not in site.requested
    assert "limit" in cli("run", "job", "--max-pages", 9, env={"GLUECRAWL_MAX_PAGES": "2"}, code=3).stderr


@pytest.mark.parametrize("control, code", [(MORE, CLICK), ("", SCROLL)], ids=["button", "scroll"])
@pytest.mark.parametrize(
    "fault", [Reply("", 503), lambda seen: seen.handler.server.closing.wait()], ids=["503", "hang"]
)
def test_a_load_that_fails_is_not_the_end_of_the_list(cli, site, control, code, fault):
    shop(site, control, code, pages=6)
    site.pages["/rows?n=5"] = fault
    found, said = scrape(cli, site, "--timeout", 4, "--retries", 0, file="rows.partial.csv", code=3)
    assert found == names(20)
    assert "more rows could not be loaded" in said


def test_a_load_that_fails_once_is_tried_again(cli, site):
    shop(site, MORE, CLICK, pages=5)
    answers = [site.pages["/rows?n=4"], Reply("", 500)]
    site.pages["/rows?n=4"] = lambda seen: answers.pop()
    assert scrape(cli, site)[0] == names(25)


def test_a_button_in_unknown_words_cannot_change_anything(cli, site):
    shop(
        site, '<button id="go">Tyhjennä kori</button>', "go.onclick = () => fetch('/empty', {method: 'POST'})", pages=1
    )
    assert "POST to /empty" in scrape(cli, site, file="rows.partial.csv", code=3)[1]
    assert scrape(cli, site, "--exclude", "/empty")[0] == names(5)
    assert "/empty" not in site.requested


@pytest.mark.parametrize("path", ["/api", "/api/more"])
def test_a_list_behind_a_withheld_request_is_not_taken_for_whole(cli, site, path):
    """The first rows come as JSON, which must not replace the browser as if it were the whole list."""
    code = """
    const show = rows => ul.insertAdjacentHTML('beforeend', rows.map(row =>
      `<li><h3><a href="${row.url}">${row.name}</a></h3><p class="price">${row.price}</p></li>`).join(''));
    fetch('/api').then(answer => answer.json()).then(show);
    go.onclick = () => fetch(PATH, {method: 'POST', body: 'x9f2'}).then(answer => answer.json()).then(show);
    """.replace("PATH", repr(path))
    rows = [{"name": name_of(n), "price": f"${price_of(n)}", "url": f"/item/{n}"} for n in range(5)]
    site.pages = {
        "/": html(f'<h1>Kitchen</h1><ul id="ul"></ul><button id="go">Tuo vielä</button><script>{code}</script>'),
        "/api": Reply(json.dumps(rows), content_type="application/json"),
    }
    found, said = scrape(cli, site, file="rows.partial.csv", code=3)
    assert found == names(5)
    assert f"POST to {path}" in said
    assert scrape(cli, site, "--max-pages", 1)[0] == names(5)
    assert {seen.method for seen in site.seen} == {"GET"}


def test_rendered_pages_follow_their_pager(cli, site):
    def page(number):
        rows = json.dumps("".join(map(card, range(number * 5 - 5, number * 5))))
        pager = f'<a rel="next" href="/?page={number + 1}">Next</a>' * (number < 3)
        return html(f'<ul id="ul"></ul>{pager}<script>ul.innerHTML = {rows}</script>')

    site.pages = {"/": page(1), "/?page=2": page(2), "/?page=3": page(3)}
    assert scrape(cli, site)[0] == names(15)


def test_scrolling_beside_a_pager_gives_no_row_twice(cli, site):
    def rows(number):
        return "".join(map(card, range(number * 5 - 5, number * 5))) * (number < 5)

    for number in range(1, 6):
        pager = f'<a rel="next" href="/?page={number + 1}">Next</a>' * (number < 4)
        code = f"""let page = {number}; onscroll = async () => {{ const mine = onscroll; onscroll = null;
          ul.insertAdjacentHTML('beforeend', await (await fetch('/rows?page=' + ++page)).text()); onscroll = mine }}"""
        site.pages[f"/?page={number}"] = html(f'<ul id="ul">{rows(number)}</ul>{pager}<script>{code}</script>')
        site.pages[f"/rows?page={number}"] = rows(number)
    site.pages["/"] = site.pages["/?page=1"]
    assert scrape(cli, site, "--mode", "browser")[0] == names(20)


def test_rows_from_a_json_endpoint_replay_without_a_browser(cli, site):
    code = """let page = 0;
    (go.onclick = async () => { const { items } = await (await fetch('/api?page=' + ++page)).json();
      for (const p of items) ul.insertAdjacentHTML('beforeend',
        `<li class="product"><h3><a href="${p.url}">${p.name}</a></h3>
        <span class="price">£${p.price.toFixed(2)}</span></li>`) })()"""
    site.pages = {"/": html(f'<ul id="ul"></ul>{MORE}<script>{code}</script>')}
    for page in range(1, 12):
        numbers = range(page * 5 - 5, min(page * 5, 23))
        items = [{"name": name_of(n), "price": price_of(n), "url": f"/item/{n}"} for n in numbers]
        site.pages[f"/api?page={page}"] = Reply(json.dumps({"items": items}), content_type="application/json")
    assert scrape(cli, site, "--header", "X-Key: open-sesame-42")[0] == names(23)
    assert "open-sesame" not in cli("show", "job", "--json").stdout
    site.seen.clear()
    done = cli("run", "job", "-o", "again.csv", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert cli.rows("again.csv") == cli.rows("rows.csv")
    assert "playwright" not in done.stderr
    assert "/" not in site.requested


@pytest.mark.parametrize("all_in_one_root", [False, True])
def test_a_list_of_shadow_roots_is_loaded_to_its_end(cli, site, all_in_one_root):
    inner = '<div id="list"></div><my-button><template shadowrootmode="open"><button><slot></slot></button></template>'
    inner += "Load more</my-button>"
    code = """
    const root = document.querySelector('my-shop')?.shadowRoot ?? document, button = root.querySelector('my-button');
    let page = 0;
    async function load() {
      for (const row of (await (await fetch('/rows?n=' + ++page)).text()).split('\\n').filter(Boolean)) {
        root.getElementById('list').appendChild(document.createElement('my-card'))
          .attachShadow({mode: 'open'}).innerHTML = '<style>li { color: red }</style>' + row;
      }
    }
    button.onclick = load; load()"""
    body = f'<my-shop><template shadowrootmode="open">{inner}</template></my-shop>' if all_in_one_root else inner
    site.pages = {
        "/": html(f"<h1>Kitchen</h1>{body}<script>{code}</script>"),
        **{f"/rows?n={n + 1}": "\n".join(card(m).replace("\n", "") for m in range(n * 5, n * 5 + 5)) for n in range(4)},
        "*": "",
    }
    assert scrape(cli, site)[0] == names(20)
