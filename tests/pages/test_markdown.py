import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gluecrawl import Page

URL = "http://shop.test/docs/intro"


def markdown(html):
    return Page(URL, html).markdown


def grid(html):
    lines = [line for line in markdown(html).splitlines() if "---" not in line]
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines]


def test_a_rowspan_repeats_its_cell():
    html = "<table><tr><th>Fruit<th>Size<tr><td rowspan=2>Pear<td>S<tr><td>L</table>"
    assert grid(html) == [["Fruit", "Size"], ["Pear", "S"], ["Pear", "L"]]
    assert Page(URL, html).text == "Fruit\tSize\nPear\tS\nPear\tL"


def test_a_colspan_keeps_later_cells_in_their_columns():
    assert grid("<table><tr><th>A<th>B<th>C<tr><td colspan=2>Total<td>9</table>")[1] == ["Total", "", "9"]


@pytest.mark.parametrize(("cell", "written"), [("on&#124;off", r"on\|off"), ("<code>on|off</code>", r"`on\|off`")])
def test_a_pipe_in_a_cell_is_escaped(cell, written):
    assert grid(f"<table><tr><td>{cell}<td>2</table>")[-1] == [written, "2"]


SPANS = st.tuples(st.integers(1, 3), st.integers(1, 3))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.lists(SPANS, min_size=2, max_size=4), min_size=2, max_size=4))
def test_any_spans_give_a_full_grid_with_every_cell_in_one_column(rows):
    html = "".join(
        "<tr>" + "".join(f"<th rowspan={down} colspan={across}>c{y}{x}" for x, (down, across) in enumerate(row))
        for y, row in enumerate(rows)
    )
    cells = grid(f"<table>{html}</table>")
    assert len(cells) == len(rows)
    assert len(set(map(len, cells))) == 1
    for y, row in enumerate(rows):
        for x in range(len(row)):
            assert f"c{y}{x}" in cells[y]
            assert len({line.index(f"c{y}{x}") for line in cells if f"c{y}{x}" in line}) == 1


def test_huge_spans_do_not_blow_up():
    html = "<table><tr><th>a<th>b" + "<tr><td rowspan=9999 colspan=1000>x<td>y" * 500
    text = markdown(html)
    assert text.count("y") == 500
    assert len(text) < len(html)


def test_blocks_in_a_data_table_stay_in_their_cell():
    html = "<table><tr><th>A<th>B<tr><td><pre>x\ny</pre><td><h3>h</h3><table><tr><td>1<td>2</table></table>"
    assert grid(html) == [["A", "B"], ["`x y`", "h 1 2"]]


def test_a_layout_table_becomes_blocks_and_a_table_inside_it_stays():
    html = "<table><tr><td>Menu<td><h1>Title</h1><table><caption>Sizes</caption><tr><th>A<th>B</table></table>"
    assert markdown(html) == "Menu\n\n# Title\n\nSizes\n\n| A | B |\n| --- | --- |"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<pre><code class="lang-js">a()</code><code class="lang-js">b()</code></pre>', "```js\na()\n\nb()\n```"),
        ("<pre>a\n```\nb</pre>", "````\na\n```\nb\n````"),
        ('<pre><code class="hljs language-sql">SELECT 1</code></pre>', "```sql\nSELECT 1\n```"),
        ("<pre><span>let</span><span> </span><span>n</span>\n<span>    </span>x</pre>", "```\nlet n\n    x\n```"),
        (
            '<div class="highlight-c"><div><pre><span class="linenos">1</span>f()<button>Copy</button></pre>',
            "```c\nf()\n```",
        ),
        ('<table><tr><td class="linenos"><pre>1</pre><td><pre>f()</pre></table>', "```\nf()\n```"),
        ("<p><b>Don’t </b>go <i>«там»</i>, <b>a <b>b</b></b>.", "**Don’t** go *«там»*, **a b**."),
        ("<p><b>Größe:</b>S or <b>M</b>", "<strong>Größe:</strong>S or **M**"),
        ("<div><br>a<br> <br>b<br><b>c<br></b>d<br></div>", "a\n\nb  \n**c**  \nd"),
        ("<p>a<b> é’ </b>b <i> ’</i> c", "a **é’** b *’* c"),
        ('<img src="/a.png" alt="A\n cat">', "![A cat](http://shop.test/a.png)"),
        ("<p>10<sup>2</sup> metres</p>", "10^2 metres"),
        ('<p>Open<span hidden>AAA</span><span style="display:none">BBB</span> daily</p>', "Open daily"),
        (
            '<button aria-expanded="false" aria-controls="r">Returns?</button><div id="r" aria-hidden="true">30 days',
            "Returns?\n\n30 days",
        ),
        ('<button aria-controls="r">Returns?</button><div id="r" hidden>30 days', "Returns?\n\n30 days"),
        ('<img src="blank.gif" data-src="/cat.jpg" alt="Cat">', "![Cat](http://shop.test/cat.jpg)"),
        ('<img src="data:image/gif;base64,R0" srcset="/s.jpg 400w, /l.jpg 900w">', "![](http://shop.test/l.jpg)"),
        (
            '<img src="data:," data-src="/c.jpg" alt="C"><noscript><img src="/c.jpg" alt="C"></noscript>',
            "![C](http://shop.test/c.jpg)",
        ),
        ('<h2>1.&nbsp;Use<a href="#use">¶</a></h2><p><b>Note:&nbsp;</b>this', "## 1. Use\n\n**Note:** this"),
        ('<code><a href="/f">f()</a></code> <a href="javascript:go()">Go</a>', "[`f()`](http://shop.test/f) Go"),
        (
            "<dl><dt>Term<dd><p>Meaning<dl><dt>Inner<dd><p>More</dl></dl>",
            "- Term\n\n  Meaning\n\n  - Inner\n\n    More",
        ),
        ('<dl><dt class="sig">f(<em>*a_b</em>)<a class="headerlink" href="#f">¶</a></dl>', "- `f(*a_b)`"),
        ('<math alttext="x^2"><mi>x</mi></math> <math><msup><mn>10</mn><mn>2</mn></msup></math>', "`x^2` 10^2"),
        ("<body><noscript>Please enable JavaScript</noscript><noscript><p>A post</p></noscript>", "A post"),
        ("<div><template shadowrootmode=open><p>Inside</p></template></div><template>No</template>", "Inside"),
    ],
)
def test_markdown(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(("base", "folder"), [("", "docs"), ('<base href="/v2/">', "v2")])
def test_addresses_are_absolute(base, folder):
    html = f'{base}<a href="faq">FAQ</a><img src="map.png" alt="Map">'
    assert markdown(html) == f"[FAQ](http://shop.test/{folder}/faq)![Map](http://shop.test/{folder}/map.png)"


def test_a_page_that_is_hidden_until_it_loads_keeps_its_text():
    assert markdown(f'<div style="display:none">{"word " * 100}</div>').count("word") == 100


def test_text_has_no_markup_and_keeps_words_apart():
    html = "<h1>T</h1><a href=a>One</a><a href=b>Two</a><p>10<sup>2</sup> *m*<ul><li><p>x</ul><pre>a\n\n\n\n  b</pre>"
    assert Page(URL, html).text == "T\n\nOne Two\n\n10^2 *m*\n\n- x\n\na\n\n\n\n  b"


def test_taken_markdown_is_the_same_and_the_page_stays_whole():
    source = '<html class="lang-en"><title>T</title><pre>x</pre><p>A <a href="/b">link</a></p>'
    page = Page(URL, source)
    assert page.take_markdown() == Page(URL, source).markdown == page.markdown
    assert page.links == Page(URL, source).links != []
