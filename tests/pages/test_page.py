import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gluecrawl import Page, UsageError
from gluecrawl.pages import documents
from gluecrawl.pages.documents import pdf_text
from gluecrawl.pages.images import image_address
from gluecrawl.pages.text import inline_text

URL = "http://shop.test/docs/intro"
READINGS = ("links", "markdown", "text", "main_markdown", "main_text", "wall", "needs_browser", "title", "language")


@pytest.mark.parametrize(
    ("href", "link"),
    [
        ("/guide/", "http://shop.test/guide/"),
        ("/app.php?/board/7/", "http://shop.test/app.php?/board/7/"),
        ("/list?all#top", "http://shop.test/list?all"),
        (" ../a b/é\n ", "http://shop.test/a%20b/%C3%A9"),
        ("\\a\\b%2Fc", "http://shop.test/a/b%2Fc"),
        ("//OTHER.test:80", "http://other.test/"),
        ("#/alpha", f"{URL}#/alpha"),
        ("#!beta", f"{URL}#!beta"),
        ("#!", URL),
    ],
)
def test_links_are_what_a_browser_would_ask_for(href, link):
    assert Page(URL, f'<a href="{href}">x</a>').links == [link]


def test_links_are_web_addresses_in_order_and_each_once():
    html = """<meta http-equiv=refresh content="0; url=new"><base href="/v2/"><a href=b>1</a><a href="mailto:a@b">2</a>
    <a href="file:///x">3</a><a href="http://[">4</a><iframe src=a></iframe><a href="/v2/b#x">5</a><a name=n>6</a>"""
    assert Page(URL, html).links == [f"http://shop.test/v2/{name}" for name in ("new", "b", "a")]
    assert Page(URL, "<frameset><frame src=a></frameset>").links == ["http://shop.test/docs/a"]


def test_metadata():
    html = """\ufeff<?xml version="1.0" encoding="UTF-8"?><html lang="de"><title> A\n B </title>
    <meta name="Description" content="About"><p>Grüße</p>"""
    page = Page(URL, html)
    assert (page.title, page.description, page.language, page.text) == ("A B", "About", "de", "Grüße")
    assert Page(URL, "<svg><title>icon</title></svg>").title is None


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("10<sup>2</sup> m", "10^2 m"),
        ("10<sup>23</sup>", "10^23"),
        ("169.<sup>99</sup>", "169.99"),
        ('<span>$</span><span>1,335</span><span class="amount__cents">24</span>', "$1,335.24"),
        ("<span>$149</span><sup>99</sup>", "$149.99"),
        ("1.299<sup>99</sup> €", "1.299,99 €"),
        ("$1.50<sup>12</sup>", "$1.50^12"),
        ("The town got its railway in 1899.<sup>12</sup>", "The town got its railway in 1899.^12"),
        ("2<sup>n + 1</sup>", "2^(n + 1)"),
        ("1<sup>st</sup> Acme<sup>®</sup> H<sub>2</sub>O 10<sub>2</sub>", "1st Acme® H2O 10_2"),
        ('Open<span hidden>A</span><span style="DISPLAY: none">B</span> daily<script>1</script>', "Open daily"),
        ("<p>a</p><p>b<br>c</p><b>d</b>e&nbsp;f", "a b c de f"),
        ('<h3>Setup<a href="#setup">¶</a></h3>', "Setup"),
        ('<p><a href="#post-12">#</a>12</p>', "#12"),
    ],
)
def test_inline_text(html, text):
    assert inline_text(Page(URL, f"<div>{html}</div>").document.select_one("div")) == text


@pytest.mark.parametrize(
    ("html", "address"),
    [
        ('<img src="a.jpg" srcset="b.jpg 2x">', "a.jpg"),
        ('<img src="data:," srcset="/w_900,h_2/l.jpg 900w,/s.jpg 400w">', "/w_900,h_2/l.jpg"),
        ('<img src="a.jpg" data-lazy="true">', "a.jpg"),
        ('<picture><source srcset="p.webp"><img src="/img/spacer.gif"></picture>', "p.webp"),
        ('<img data-full="/f.png">', "/f.png"),
        ('<img src="blank.gif">', None),
    ],
)
def test_image_address(html, address):
    assert image_address(Page(URL, html).document.select_one("img")) == address


TAGS = "table tr td th caption dl dt dd div p pre code a sup ul li h1 math msup nav main noscript button form svg b"
ATTRIBUTES = ["", " hidden", " href=#", " href=x", " rowspan=0", " colspan=3", " rowspan=2 colspan=x", " class=sig"]
PIECES = st.one_of(
    st.builds("<{}{}>".format, st.sampled_from(TAGS.split()), st.sampled_from(ATTRIBUTES)),
    st.builds("</{}>".format, st.sampled_from(TAGS.split())),
    st.sampled_from(["word ", "A sentence of some length. ", "|", "\xa0", "\n", "2", "<img>", "<script>1</script>"]),
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(PIECES, max_size=40).map("".join))
def test_any_markup_can_be_read_and_reading_leaves_the_document_alone(html):
    page = Page(URL, html)
    before = page.document.html
    for name in READINGS:
        getattr(page, name)
    assert page.document.html == before


@pytest.mark.parametrize("opening", ["<div>", "<span>", "<table><tr><td>", "<dl><dd>", "<ul><li>"])
def test_deep_nesting_keeps_its_text(opening):
    page = Page(URL, opening * 2000 + "deep")
    assert "deep" in page.markdown
    assert "deep" in page.main_text
    assert page.wall is None


def pdf(content):
    return (
        b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R"
        b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
        + b"4 0 obj<</Length %d>>stream\n%s\nendstream endobj\ntrailer<</Root 1 0 R>>"
        % (len(content), content)
    )


def test_pdf_text():
    assert pdf_text(pdf(b"BT /F 12 Tf 10 100 Td (Hello) Tj 0 -20 Td (there) Tj ET")) == "Hello\nthere"
    with pytest.raises(ValueError, match="no text"):
        pdf_text(pdf(b""))
    with pytest.raises(ValueError, match="damaged"):
        pdf_text(b"%PDF-1.4 oops")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a process to a limit")
def test_a_pdf_that_would_fill_the_memory_is_refused(monkeypatch):
    monkeypatch.setattr(documents, "MOST_MEGABYTES", 30)
    words = b"BT /F 12 Tf 10 100 Td (Hello) Tj ET "
    with pytest.raises(ValueError, match="over 30 MB"):
        pdf_text(pdf(words + b"0 0 m 9 9 l S " * 400_000))
    assert pdf_text(pdf(words)) == "Hello"


def test_links_of_a_text_page():
    text = (
        '[a](a.md "A") ![pic](/p.png) [![pic](/p.png)](/b#top) [c](</c d.md>) [w](/w_(x)) <http://shop.test/e>\n'
        "See http://shop.test/f?x=1&copy=2. Not `http://shop.test/code` or [mail](mailto:a@b.c)\n"
        "```\n[g](/g)\n```\n[ref]: ../h\n[^1]: note\n"
    )
    assert [link.removeprefix("http://shop.test") for link in documents.text_links(text, URL)] == [
        *("/docs/a.md", "/b", "/c%20d.md", "/w_(x)", "/e", "/f?x=1&copy=2", "/h")
    ]


def test_bytes_are_refused_with_the_next_step():
    with pytest.raises(UsageError, match="Decode it"):
        Page(URL, b"<p>Hello</p>")
