"""The dashboard as a person uses it, in Chromium."""

import csv
from html import escape

from playwright.sync_api import expect

from tests.dashboard.helpers import click, follow, press, run_to_the_end, save, saved_page, start_job, submit, type_in
from tests.support.listings import name_of
from tests.support.site import Reply, html


def test_create_correct_run_download_and_see_a_diff(page, make_server, shop):
    server = make_server(allow="")  # the link alone makes this the local user, who may reach loopback
    page.goto(server.link)
    start_job(page, server, shop.url, goal="name and price of each product")
    expect(page.locator("h1")).to_contain_text("24 rows")

    follow(page, "Check and correct")
    copy = saved_page(page)
    expect(copy.locator(".price[data-gc-colour='1']")).to_have_count(8)
    expect(copy.locator(".products")).to_have_css("display", "grid")
    assert copy.locator("img").first.evaluate("image => image.src.includes('/copy/files/') && image.naturalWidth")
    click(page, copy.locator(".rating").nth(1), column="price")
    expect(save(page).locator(".rating[data-gc-colour='1']")).to_have_count(8)

    press(page, "Change the column price")
    page.locator("dialog[open] [name=new_name]").fill("stars")
    submit(page, "Save")
    follow(page, "Detail page")
    click(page, saved_page(page).get_by_role("cell", name="Moss", exact=True), new="name")
    press(page, "Save the change")
    expect(page.locator("#pick [role=alert]")).to_contain_text("named twice")
    type_in(page, "new_name", "glaze")
    save(page)

    run_to_the_end(page, "Run now")
    page.get_by_text("Download").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV", exact=True).click()
    rows = [
        (row["name"], float(row["stars"]), row["glaze"])
        for row in csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    ]
    assert rows == [(item.name, round(item.rating, 1), item.glaze) for item in shop.products]

    shop.products[1].rating = 3.3
    gone = shop.products.pop()
    run_to_the_end(page, "Run again")
    follow(page, "Changes")
    expect(page.locator("tbody tr")).to_have_text(
        [" changed Slate Mug 4.9 3.3 Slate", f"removed {gone.name} {gone.rating} Plum"], use_inner_text=True
    )


def test_a_page_and_values_full_of_scripts_run_nothing(page, server, site, make_site):
    other = make_site({"*": "x"})
    call = f"top.hacked=1;fetch('{other.url('/ran')}')"
    value = f'<img src=x onerror="{call}"><script>{call}</script>'
    cards = "".join(
        f'<li class="product" onclick="{call}"><h2><a href="javascript:{call}">{name_of(n)} {escape(value)}</a></h2>'
        f'<span class="price">£{n + 5}.50</span></li>'
        for n in range(5)
    )
    away = other.url("/away")
    site.pages["/"] = html(
        f'<h1>Products</h1><ul class="products">{cards}</ul>{value}<svg onload="{call}"><image href="{away}"/></svg>'
        f'<iframe src="{away}"></iframe><iframe srcdoc="{escape(value)}"></iframe><object data="{away}"></object>'
        f'<link rel="prefetch" href="{away}"><link rel="stylesheet" href="{other.url("/a.css")}">'
        f'<img src="/a.svg" srcset="{away} 2x"><video poster="{away}"></video><img name="querySelectorAll">'
        rf'<style>@import "{away}"; h1 {{ background: u\72l({away}) }}'
        f'li {{ background: image-set("{away}" 1x) }}</style>'
        f'<form action="{away}"><button>Send</button></form><p>[link](javascript:alert(1)) ![picture]({away})</p>',
        title=escape(value),
    )
    site.pages["/a.svg"] = Reply(
        f'<svg xmlns="http://www.w3.org/2000/svg"><script>{call}</script></svg>', content_type="image/svg+xml"
    )
    other.pages["/a.css"] = Reply(f"h1 {{ color: rgb(1, 2, 3); cursor: url({away}), auto }}", content_type="text/css")
    page.goto(server.link)
    start_job(page, server, site.url(), goal="name and price of each product")
    expect(page.locator("tbody td").first).to_have_text(f"{name_of(0)} {value}")
    assert page.evaluate("window.hacked") is None

    follow(page, "Check and correct")
    saved_page(page)
    other.seen.clear()  # what Gluecrawl fetched for the copy. From here on, only the browser could ask.
    page.reload()
    copy = saved_page(page)
    expect(copy.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
    expect(copy.locator("script, iframe, object, [onclick], [onerror], [onload]")).to_have_count(0)
    for target in ("h2 a", "button"):
        click(page, copy.locator(target).first)
        press(page, "Cancel")
    picture = copy.locator("img[src^=files]").evaluate("image => image.src")
    assert page.evaluate("window.hacked") is None
    for address in (page.frames[1].url, picture):  # opened by themselves, outside the frame
        page.goto(address)
        assert page.evaluate("window.hacked") is None
    assert not other.seen

    site.pages["/"] = html(f'<h1>Notes</h1><p>{escape(value)}</p><img src="{away}" alt="A chart">', escape(value))
    start_job(page, server, site.url(), "crawl")
    expect(page.locator(".prose")).to_contain_text(value)
    expect(page.locator(".prose")).to_contain_text("A chart")
    assert page.evaluate("window.hacked") is None
    assert not other.seen
