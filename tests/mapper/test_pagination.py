"""Each pager is learnt on page 1 alone, and must then walk every page and stop at the last."""

import json
import re
from urllib.parse import parse_qs, urlsplit

import msgspec
import pytest

from gluecrawl.extract.counts import Claim, read_count
from gluecrawl.extract.paging import Pager, next_fetch, predict, unfollowed_pager
from gluecrawl.mapper.pagination import find_count, find_next_url, propose_pagers
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page

START = "http://shop.test/list"
LAST = 12


def link(n, text, attributes=""):
    return f'<a href="?page={n}" {attributes}>{text}</a>' if 1 <= n <= LAST else ""


def numbers(n, anchor=link, window=None):
    window = window or range(max(n - 2, 1), min(n + 2, LAST) + 1)
    return " ".join(f"<b>{k}</b>" if k == n else anchor(k, k) for k in window)


def block(n):
    return range(1, 11) if n <= 10 else range(11, LAST + 1)


def postback(n, text):
    return f"<a href=\"javascript:__doPostBack('grid','Page${n}')\">{text}</a>"


def scripted(n, text):
    return f'<a href="javascript:go({n})">{text}</a>'


def bootstrap(n):
    item = '<li class="page-item {}"><a class="page-link" href="?page={}">{}</a></li>'.format
    middle = "".join(item("active" * (k == n), k, k) for k in range(1, LAST + 1))
    return f'<ul class="pagination">{item("", n - 1, "«")}{middle}{item("disabled" * (n == LAST), n + 1, "»")}</ul>'


PAGERS = {
    "rel": lambda n: link(n + 1, "on", 'rel="next"'),
    "last page links to itself": lambda n: link(min(n + 1, LAST), "Next", 'rel="next"'),
    "one class for both": lambda n: f"<p>{link(n - 1, 'Previous', 'class=b')} {link(n + 1, 'Next', 'class=b')}</p>",
    "german": lambda n: link(n - 1, "« Zurück") + link(n + 1, "Nächste Seite »"),
    "japanese": lambda n: link(n - 1, "前へ") + link(n + 1, "次の20件"),
    "unknown language": lambda n: link(n - 1, "« Lokhu") + link(n + 1, "Okulandelayo »"),
    "unknown words": lambda n: link(1, "Qala") + link(n - 1, "Lokhu") + link(n + 1, "Oku") + link(LAST, "Gcina"),
    "older posts": lambda n: link(n + 1, "← Older posts") + link(n - 1, "Newer posts →"),
    "arrows": lambda n: link(1, "«") + link(n - 1, "‹") + link(n + 1, "›") + link(LAST, "»"),
    "icon": lambda n: link(n - 1, '<i class="fa-chevron-left"></i>') + link(n + 1, '<i class="fa-chevron-right"></i>'),
    "image": lambda n: link(n - 1, '<img src="/i/prev.gif">') + link(n + 1, '<img src="/i/next.gif">'),
    "aria": lambda n: link(n + 1, "<svg></svg>", f'aria-label="Go to next page, page {n + 1}"'),
    "numbers": lambda n: f"<div>{numbers(n)}</div>",
    "numbers and last": lambda n: f"<div>{numbers(n)} … {link(LAST, '»')}</div>",
    "numbers in blocks": lambda n: f"<div>{numbers(n, window=block(n))} {link(11, '다음') if n <= 10 else ''}</div>",
    "bootstrap": bootstrap,
    "row ranges": lambda n: "<p>" + " | ".join(
        f"{k * 10 - 9}-{k * 10}" if k == n else link(k, f"{k * 10 - 9}-{k * 10}") for k in range(1, LAST + 1)
    ) + "</p>",
    "offset": lambda n: f'<a href="?offset={n * 10}">More</a>' * (n < LAST),
    "cursor": lambda n: f'<a href="?after=c{n + 1}x">Next</a>' * (n < LAST),
    "load more": lambda n: f'<button data-url="/list/more?page={n + 1}">Load more</button>' * (n < LAST),
    "load more without an address": lambda n: '<button class="js-more">Load more</button>' * (n < LAST),
    "onclick": lambda n: f"<button onclick=\"location.href='?page={n + 1}'\">Next</button>" * (n < LAST),
    "script address": lambda n: f"<script>function go(n) {{ location.href = '/list?page=' + n; }}</script>"
    f"<div>{numbers(n, scripted)}</div>",
    "script form": lambda n: '<form name="f" method="post"><input type="hidden" name="page"></form><script>'
    f"function go(n) {{ document.f.page.value = n; document.f.submit(); }}</script><div>{numbers(n, scripted)}</div>",
    "form": lambda n: f'<form method="post"><input type="hidden" name="page" value="{n + 1}">'
    f'<input type="submit" value="Next" {"disabled" * (n == LAST)}></form>',
    "postback": lambda n: f'<form method="post"><input type="hidden" name="__VIEWSTATE" value="v"><table><tr><td>'
    f"{numbers(n, postback, block(n))} {postback(11, '...') if n <= 10 else ''}</td></tr></table></form>",
    "select": lambda n: '<select name="page" onchange="location=this.value">' + "".join(
        f'<option value="?page={k}" {"selected" * (k == n)}>{k}</option>' for k in range(1, LAST + 1)
    ) + "</select>",
}  # fmt: skip


def asked_for(fetch):
    sent = {name: values[0] for name, values in parse_qs(f"{urlsplit(fetch.url).query}&{fetch.body}").items()}
    if "offset" in sent:
        return int(sent["offset"]) // 10 + 1
    return int(re.search(r"\d+", sent.get("__EVENTARGUMENT") or sent.get("page") or sent.get("after") or "1")[0])


def walk(serve, first, row_count=lambda page: 10):
    def get(fetch):
        return Page(fetch.url, serve(fetch), request=fetch)

    page = get(first)
    pager = msgspec.json.decode(msgspec.json.encode(propose_pagers(page, 10)[0]), type=Pager)
    fetches = [first]
    while (fetch := next_fetch(pager, page, row_count(page))) and len(fetches) < 30:
        fetches.append(fetch)
        page = get(fetch)
    assert not unfollowed_pager(page)
    return fetches


@pytest.mark.parametrize("style", PAGERS)
def test_html_pager(style):
    def serve(fetch):
        return f'<a href="/">Home</a><ul><li>A row</li></ul>{PAGERS[style](asked_for(fetch))}'

    assert list(map(asked_for, walk(serve, Fetch(START)))) == list(range(1, LAST + 1))


ANSWERS = {
    "next address": ("", lambda n: {"next": f"/list?page={n + 1}" if n < LAST else None}),
    "nested address": ("", lambda n: {"_links": {"next": {"href": f"?page={n + 1}"}} if n < LAST else {}}),
    "page of pages": ("", lambda n: {"meta": {"current_page": n, "per_page": 10, "last_page": LAST}}),
    "has next": ("?page=1", lambda n: {"has_next": n < LAST}),
    "offset and total": ("?limit=10&offset=0", lambda n: {"total": LAST * 10}),
    "cursor": ("?after=", lambda n: {"pageInfo": {"endCursor": f"c{n + 1}x", "hasNextPage": n < LAST}}),
    "next page number": ("", lambda n: {"next_page": n + 1 if n < LAST else None}),
}


@pytest.mark.parametrize("style", ANSWERS)
def test_json_pager(style):
    query, answer = ANSWERS[style]
    fetches = walk(lambda fetch: json.dumps({"items": [{}], **answer(asked_for(fetch))}), Fetch(START + query))
    assert list(map(asked_for, fetches)) == list(range(1, LAST + 1))


def test_a_bare_json_list_is_paged_until_it_runs_short():
    fetches = walk(
        lambda fetch: json.dumps([{}] * (10 if asked_for(fetch) < 3 else 4)), Fetch(START), lambda p: len(p.json)
    )
    assert [fetch.url for fetch in fetches[1:]] == [f"{START}?page=2", f"{START}?page=3"]


def test_a_page_number_in_a_json_body():
    first = Fetch(START, "POST", '{"variables": {"q": "mug", "page": 0}}')
    fetches = walk(lambda fetch: '{"hits": [{}], "nbPages": 3}', first)
    assert [json.loads(fetch.body)["variables"] for fetch in fetches] == [{"q": "mug", "page": n} for n in range(3)]


@pytest.mark.parametrize(
    "html",
    [
        '<div class="carousel"><a class="next" href="#">Next</a></div>',
        '<a rel="next" href="/blog/another-story">Next post: Another story</a>',
        '<a href="/delivery">Next day delivery</a>',
        '<a href="http://other.test/?page=2">Next</a>',
        '<p>Show <b>10</b> <a href="?n=20">20</a> <a href="?n=50">50</a></p>',
        '<p><b>2024</b> <a href="/list/2023">2023</a> <a href="/list/2022">2022</a></p>',
        '<p>Size <b>1</b> <a href="/list?size=2">2</a> <a href="/list?size=3">3</a></p>'.replace(
            "<p>", "<p class=rating>"
        ),
        "".join(f'<p><a href="/t/{t}">1</a> <a href="/t/{t}?page=2">2</a></p>' for t in ("mugs", "jugs", "cups")),
        "<button>Show more</button>",
    ],
)
def test_what_is_no_pager(html):
    page = Page(START, html)
    assert (find_next_url(page), propose_pagers(page, 10), unfollowed_pager(page)) == (None, [], False)


def test_the_next_link_resolves_against_the_base():
    assert (
        find_next_url(Page(START, '<base href="/v2/"><a href="list?page=2">Next</a>'))
        == "http://shop.test/v2/list?page=2"
    )


def test_a_button_that_a_browser_has_pressed_is_not_unfollowed():
    html = "<ul></ul><button>Load more</button>"
    assert unfollowed_pager(Page(START, html))
    assert not unfollowed_pager(Page(START, html, rendered=True))


@pytest.mark.parametrize(
    ("previous", "following", "coming"),
    [
        ("/v2/page-9.html", "/v2/page-10.html", ["/v2/page-11.html", "/v2/page-12.html"]),
        ("/?o=20&n=20", "/?o=40&n=20", ["/?o=60&n=20", "/?o=80&n=20"]),
        ("/p08", "/p09", ["/p10", "/p11"]),
        ("/", "/?page=2", []),
        ("/?after=1234", "/?after=1871", []),
        ("/?p=2&t=5", "/?p=3&t=9", []),
    ],
)
def test_predict(previous, following, coming):
    fetches = predict(Fetch(START + previous), Fetch(START + following), 2)
    assert [fetch.url.removeprefix(START) for fetch in fetches] == coming


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("1,234 results", Claim(1234)),
        ("Showing <b>1</b>–<b>10</b> of <b>1,234</b> mugs", Claim(1234)),
        ("1 bis 10 von 1.234", Claim(1234)),
        ("1 234 résultats", Claim(1234)),
        ("Showing 10 of 57", Claim(57)),
        ("57 products", Claim(57)),
        (f"<b>36</b> results. Sort by <select>{'<option>Price, high to low' * 9}</select>", Claim(36)),
        ("全57件", Claim(57)),
        ("Page 1 of 40", Claim(None, 40)),
        ("<span>Page 1 of 40</span><span>400 results</span>", Claim(400, 40)),
        ("Страница 1 из 40", Claim(None, 40)),
        ("50 results per page", Claim()),
        ("Top 100 results", Claim()),
        ("We stock 5,000 products in our three shops", Claim()),
        ('<span class="cart">12 items</span>', Claim()),
        ("<b>20 results</b> <i>30 results</i>", Claim()),
        ("Page 5 of 40, 400 results", Claim()),
    ],
)
def test_the_sites_own_count(text, claim):
    count = find_count(Page(START, f"<p>{text}</p>"), 10)
    assert read_count(count, Page(START, f"<p>{text}</p>")) == claim


def test_a_count_is_read_afresh_on_each_page():
    count = find_count(Page(START, "<p>Showing 1-10 of 57</p>"), 10)
    assert read_count(count, Page(START, "<p>Hello</p><p>Showing 991-1,000 of 1,057</p>")).rows == 1057


def test_a_json_count():
    page = Page(START, '{"count": 10, "meta": {"total": 57, "totalPages": 6}}')
    assert read_count(find_count(page, 10), page) == Claim(57, 6)


@pytest.mark.parametrize(
    "item",
    [
        '<li><a href="/list?r={0}">{0}</a> ({1})</li>',
        '<li><a href="/list?r={0}">{0}</a> <span class="badge">{1}</span></li>',
        '<li class="{2}"><a href="/list?bedrooms={0}">{0}</a></li>',
        '<li><a href="/post/7{0}">On growing old pears</a> <a class="{2}" href="/post/7{0}#comments">{0}</a></li>',
    ],
)
def test_facets_and_counts_of_comments_are_no_page_numbers(item):
    items = "".join(item.format(n, n + 1, "active" * (n == 1)) for n in range(1, 6))
    assert find_next_url(Page("http://shop.test/list", f"<ul>{items}</ul>")) is None
    with_pager = Page("http://shop.test/list", f'<ul>{items}</ul><a href="/list?page=2">next</a>')
    assert find_next_url(with_pager) == "http://shop.test/list?page=2"
