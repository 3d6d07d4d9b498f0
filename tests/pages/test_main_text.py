import random

from gluecrawl import Page
from gluecrawl.pages.content.trees import Forest

SENTENCE = "The kettle boils a litre of water in three minutes, and then switches itself off. "
MENU = "".join(f'<li><a href="/{n}">Section {n}</a>' for n in range(8))


def site_page(content):
    return Page(
        "http://shop.test/",
        f"""<div class="top"><a href="/"><img src="logo.png" alt="Logo"></a><ul>{MENU}</ul></div>
        <div class="cookie-notice">We use cookies to improve your visit. By going on, you agree to that.</div>
        <div class="page"><div class="content">{content}</div>
        <div class="sidebar"><h3>Popular</h3><ul>{MENU}</ul></div></div>
        <div class="footer"><p>Copyright Example Ltd. All rights reserved.</p></div>""",
    )


def test_boilerplate_goes_and_the_content_stays_whole():
    paragraphs = "".join(f"<p>Part {n}. {SENTENCE * 4}</p>" for n in range(3))
    page = site_page(
        f"""<h1>Kettles</h1>{paragraphs}<h2>Use</h2><pre>boil()</pre><p>Done.</p>
        <figure><img src="k.jpg" alt="K"><figcaption>A kettle</figcaption></figure>
        <table><tr><th>Size<th>Watts<tr><td>S<td>900</table>{paragraphs.replace("Part", "Note")}"""
    )
    for text in (page.main_text, page.main_markdown):
        assert text.count(SENTENCE.strip()) == 24
        assert all(word in text for word in ("Use", "boil()", "Done.", "900"))
        assert not any(word in text for word in ("Section", "cookies", "Popular", "Copyright", "logo"))
    assert page.main_markdown.startswith("# Kettles")
    assert "![K](http://shop.test/k.jpg)" in page.main_markdown


def test_a_short_page_keeps_its_main_element():
    html = f"<nav>{MENU}</nav><main><h1>Hi</h1><a href=a>On</a></main><footer>Legal</footer>"
    assert Page("http://shop.test/", html).main_text == "Hi\n\nOn"


def test_a_page_with_little_or_no_text():
    assert Page("http://shop.test/", "").main_text == ""
    assert Page("http://shop.test/", "hello").main_text == "hello"


def test_a_nav_that_is_never_closed_does_not_take_the_content_with_it():
    assert SENTENCE in Page("http://shop.test/", f"<nav><ul>{MENU}</ul><h1>T</h1><p>{SENTENCE * 5}").main_text


def test_the_forest_sums_what_walking_each_tree_gives():
    draw = random.Random(0)

    def tree(depth):
        if not depth or draw.random() < 0.2:
            return draw.randint(-40, 40)
        return [draw.randrange(4), draw.randrange(5), tree(depth - 1), tree(depth - 1)]

    def walk(node, values):
        return node if isinstance(node, int) else walk(node[2 if values[node[0]] <= node[1] else 3], values)

    trees = [tree(4) for _ in range(20)]
    forest = Forest(trees, 5)
    for _ in range(200):
        values = [draw.randrange(-1, 11) / 2 for _ in range(5)]
        assert forest.score(values) == sum(walk(node, values) for node in trees)
