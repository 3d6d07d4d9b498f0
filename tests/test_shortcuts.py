"""Quick ways to an answer give what the plain ways do."""

from hypothesis import example, given, settings
from hypothesis import strategies as st
from scrapy.http import Headers

from gluecrawl import Page
from gluecrawl.downloads.http import as_headers
from gluecrawl.pages.text import inline_text, says_more_than

PIECES = (
    *("word", " ", "\xad\u200b", "$10", "<sup>99</sup>", "<p>", "</p>", "<div>", "</div>", "<div hidden>"),
    *("<span style='color:red;DISPLAY: none'>", "</span>", "<noscript>a</noscript>", "<template>b</template>"),
)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES)))
@example(["word", "<div hidden>", "word"])
def test_a_quick_look_never_finds_more_text_than_there_is(pieces):
    body = Page("http://a.test/", "<body>x" + "".join(pieces)).document.select_one("body")
    assert not says_more_than(len(inline_text(body)), body)


def test_a_quick_look_finds_long_text():
    assert says_more_than(7, Page("http://a.test/", "<p>four<p>more<p hidden>x").document.select_one("body"))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from([b"Set-Cookie", b"set-cookie", b"ETag", b"link"]), st.binary())))
def test_headers_are_as_scrapy_makes_them(pairs):
    assert list(as_headers(pairs).items()) == list(Headers(pairs).items())
