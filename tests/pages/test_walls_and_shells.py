import pytest

from gluecrawl import Page

URL = "http://shop.test/"
FORM = '<form><label>Email <input name="u"></label><input type="password"><button>Go</button></form>'
PROSE = f"<p>{'The server explains what it could not do, and the client decides what comes next. ' * 5}</p>"
CHROME = f"<nav>{'<li><a href=/>Home and garden</a>' * 30}</nav><footer>{PROSE * 6}</footer>"
CARDS = "<ul>" + "<li><a href=p>Blue kettle</a> £20" * 3 + "</ul>"


@pytest.mark.parametrize(
    ("html", "wall"),
    [
        ("<title>Just a moment...</title><script>go()</script>", "a challenge page"),
        ("<h1>shop.test</h1><p>Verify you are human to go on.<p>Ray ID: <code>8a</code>", "a challenge page"),
        ("<title>Shop</title><h1>Access Denied</h1>", "a challenge page"),
        (f"<title>Sign in | Shop</title>{CHROME}{FORM}", "a login page"),
        (f"<title>Shop</title>{CHROME}<h1>Welcome back</h1>{FORM}", "a login page"),
        ("<p>Please log in to continue.</p>", "a login page"),
        (f"<title>Shop</title>{CHROME}<h1>Oops! Something went wrong</h1>", "an error page"),
        ("<title>503 Service Temporarily Unavailable</title>", "an error page"),
        ("<h1>404 - Page not found</h1><ul>" + "<li><a href=/>Home</a>" * 4, "an error page"),
        ("<h1>Error 500</h1>", "an error page"),
        ("<h1>Shop</h1><p>We hit a snag. Please try again later.</p>", "an error page"),
    ],
)
def test_walls(html, wall):
    assert Page(URL, html).wall == wall


@pytest.mark.parametrize(
    "html",
    [
        f"<title>404 Not Found - HTTP guide</title><h1>404 Not Found</h1>{PROSE}",
        "<h1>Error</h1><p>Raise <code>Error</code> to stop.</p>",
        "<h1>Login</h1><p>Each user has a name and a key.</p>",
        "<h1>Error handling</h1><p>Short.</p>",
        "<h1>Forbidden</h1><p>A novel.</p><p>£7.99</p>",
        f"<h1>Kettles</h1>{FORM}{CARDS}",
        "<h1>Kettle</h1><p>This item is temporarily unavailable.</p>",
        "<h1>Kettles</h1><p>No results.</p>",
        '{"title": "Something went wrong"}',
        "",
    ],
)
def test_pages_that_are_not_walls(html):
    assert Page(URL, html).wall is None


@pytest.mark.parametrize(
    "html",
    [
        '<div id="root"></div><script src="app.js"></script>',
        f'{CHROME}<main><p>Loading…</p></main><script type="module" src="app.js"></script>',
        "<h1>Shop</h1><ul></ul><button>Load more</button><script>list.innerHTML = rows</script>",
        f'{PROSE}<div id="out"></div><script>document.getElementById("out").append(row)</script>',
        f'{PROSE}<table><thead><tr><th>Name</thead><tbody></tbody></table><script src="app.js"></script>',
        '<h1>Quotes</h1><script>for (q of quotes) document.write("<div>" + q)</script>',
        f'{PROSE}<p>{{{{ item.name }}}}</p><script src="app.js"></script>',
    ],
)
def test_shells_need_a_browser_until_they_are_rendered(html):
    assert Page(URL, html).needs_browser
    assert not Page(URL, html, rendered=True).needs_browser


@pytest.mark.parametrize(
    "html",
    [
        '<div id="root"></div>',
        f'<h1>Kettles</h1>{CARDS}<div class="clear"></div><script src="stats.js"></script>',
        f'<div id="root">{PROSE}</div><div id="modal"></div><script src="app.js"></script>',
        "<p>Hello</p><script>document.write(new Date().getFullYear())</script>",
        '<ul></ul><script type="application/ld+json">{}</script>',
    ],
)
def test_static_pages_need_no_browser(html):
    assert not Page(URL, html).needs_browser


def test_a_hash_route_needs_a_browser():
    assert Page(f"{URL}#/alpha", f"{PROSE * 20}<script>route()</script>").needs_browser
