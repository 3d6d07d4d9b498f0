"""A click means that element, and all that the mapper decides can be changed by clicks. In Chromium."""

import json

import pytest
from playwright.sync_api import expect

from tests.dashboard.helpers import (
    click,
    correct,
    follow,
    press,
    redrawn,
    rows_of_a_run,
    run_to_the_end,
    save,
    saved_page,
    select_text,
    submit,
    type_in,
)
from tests.mapper.test_proving import PAGERS, PATHS
from tests.support.listings import card, name_of
from tests.support.site import Reply, html
from tests.test_accepting import doubt, offer_choices, two_lists
from tests.test_child_rows import GOAL, Shop

STYLE = "<style>i { display: inline-block; width: 14px; height: 14px; background: gold }</style>"


def stars(n):
    return 1 + n % 5


def twins(numbers, more=""):
    """The two prices of the first row are equal."""
    cards = "".join(
        f'<li class="product"><h3><a href="/item/{n}">{name_of(n)}</a></h3>'
        f'<p><span class="price">£{n * 3 + 9}.00</span> '
        f'<span class="trade">£{n * 2 + 9}.00</span> <span class="stars">{"<i class=on></i>" * stars(n)}'
        f"{'<i></i>' * (5 - stars(n))}</span></p><small>Made in {1990 + n} by Works {n}</small></li>"
        for n in numbers
    )
    return html(f"{STYLE}<h1>Products</h1><ul>{cards}</ul>{more}")


def test_a_click_takes_its_own_element_and_shows_it_first(page, server, site):
    site.pages = {"/": twins(range(6), '<a rel="next" href="/2">Next</a>'), "/2": twins(range(6, 10))}
    for n in range(10):
        facts = "<li>Colour: red</li>" * (n % 2) + f"<li>Min. order: {n + 1}</li><li>Pack size: {n * 4 + 1}</li>"
        site.pages[f"/item/{n}"] = html(f"<h1>{name_of(n)}</h1><ul>{facts}</ul>")
    copy = correct(page, server, site.url(), columns="name,price:number")
    click(page, copy.locator(".trade").first, column="price")
    expect(page.locator("#pick tbody th")).to_have_text(["Page 1: 6 rows", "Page 2: 4 rows"])
    expect(page.locator("#pick td.number .cell")).to_have_text([str(n * 2 + 9) for n in range(10)])
    expect(copy.locator(".trade[data-gc-proposed]")).to_have_count(6)
    copy = save(page)
    click(page, copy.locator("i").first, new="rating")
    copy = save(page)
    select_text(page, copy.locator("small").nth(1), "1991")
    expect(page.locator("#pick [name=part]")).to_have_value("1991")
    type_in(page, "new_name", "year")
    save(page)
    follow(page, "Detail page")
    click(page, saved_page(page).get_by_text("Min. order: 1"), new="least")
    expect(page.locator("#pick tbody th")).to_have_text("3 detail pages")
    save(page)
    assert rows_of_a_run(page, server) == [
        {"name": name_of(n), "price": n * 2 + 9, "rating": stars(n), "year": 1990 + n, "least": n + 1}
        for n in range(10)
    ]


def test_a_second_click_refines_a_column_and_an_advert_is_left_out(page, server, site):
    def row(n):
        maker = f'<em class="{"brand" if n % 2 else "works"}">Works {n}</em>'
        maker = f"<div>{maker}</div>" if n % 2 else f'<div><em class="brand">Sale</em></div><p>{maker}</p>'
        return card(n).replace("</li>", f"{maker}</li>")

    advert = row(99).replace('"product"', '"product other"')
    site.pages["/"] = html(f"<h1>Products</h1><ul>{''.join(map(row, range(8)))}{advert}</ul>")
    copy = correct(page, server, site.url(), columns="name")
    click(page, copy.get_by_text("Works 1"), new="maker")
    with redrawn(page):
        page.get_by_role("row").filter(has_text="Sale").first.get_by_role("button", name="Wrong").click()
    assert "Sale" not in page.locator("#pick").inner_text()
    click(page, copy.get_by_text("Works 2"))
    copy = save(page)
    click(page, copy.get_by_text(name_of(99)), use="Not a row")
    expect(page.locator("#pick tbody th")).to_have_text("Page 1: 8 rows")
    save(page)
    assert rows_of_a_run(page, server) == [{"name": name_of(n), "maker": f"Works {n}"} for n in range(8)]


def test_rows_from_json_take_clicks_on_prices_links_and_pictures(page, server, site):
    products = [
        {"name": name_of(n), "a": n + 11.75, "b": 11.75 + 2 * n, "at": f"/item/{n}", "p": f"/p/{n}.png"}
        for n in range(8)
    ]
    site.pages = {
        "/": html(
            '<h1>Products</h1><div id="app"></div><script>fetch("/api").then(r => r.json()).then(d => app.innerHTML = '
            'd.products.map(p => `<div class="product"><img src="${p.p}" width=30 height=30><h2><a href="${p.at}">'
            '${p.name}</a></h2><b>$${p.b}</b></div>`).join(""))</script>'
        ),
        "/api": Reply(json.dumps({"products": products}), content_type="application/json"),
        **{f"/item/{n}": html(f'<h1>{name_of(n)}</h1><p class="code">K-{n}</p>') for n in range(8)},
    }
    copy = correct(page, server, site.url(), columns="name")
    assert server.db.value("SELECT count(*) FROM snapshots WHERE role = 'data'")
    for selector, name in (("b", "price"), ("h2 a", "link"), ("img", "picture")):
        click(page, copy.locator(selector).first, new=name)
        copy = save(page)
    expect(copy.locator("b[data-gc-colour]")).to_have_count(8)
    follow(page, "Detail page")
    click(page, saved_page(page).locator(".code"), new="code")
    save(page)
    assert rows_of_a_run(page, server) == [
        {"name": p["name"], "price": p["b"], "link": site.url(p["at"]), "picture": site.url(p["p"]), "code": f"K-{n}"}
        for n, p in enumerate(products)
    ]


def test_another_list_is_chosen_by_a_click_or_among_a_doubts_alternatives(page, server, site):
    site.pages["/"] = two_lists()
    correct(page, server, site.url(), columns="name,price:number")
    server.db.execute("UPDATE jobs SET name = 'shop'")
    offer_choices()
    page.reload()
    saved_page(page)
    submit(page, "Use '£10.25'")
    submit(page, "Keep it as it is")
    assert rows_of_a_run(page, server)[1] == {"name": name_of(1), "price": 15.25}
    doubt()
    submit(page, "Run again")
    expect(page.locator("h1 .badge")).to_have_text("unsure")
    follow(page, "Check and correct")
    saved_page(page)
    run_to_the_end(page, "Accept as it is")

    follow(page, "Check and correct")
    click(page, saved_page(page).get_by_text(name_of(21)), use="This list")
    with redrawn(page):
        page.get_by_label("5 rows").first.evaluate("box => { box.checked = false; box.click() }")
    save(page)
    assert rows_of_a_run(page, server) == [{"name": name_of(n), "price": n * 5 + 10.25} for n in range(20, 25)]


@pytest.mark.parametrize("kind", ["bare arrows", "all links"])
def test_a_floating_pager_is_clicked_and_leads_through_every_page(page, server, site, kind):
    for number, path in enumerate(PATHS):
        ways = PAGERS[kind](number).replace("></a>", "><i></i></a>")
        cards = "".join(map(card, range(number * 4, number * 4 + 4)))
        site.pages[path] = html(
            f'{STYLE}<ul>{cards}</ul><div class="ways" style="position:fixed;bottom:0">{ways}</div>'
        )
    copy = correct(page, server, site.url(), columns="name")
    click(page, copy.locator(".ways a").filter(has_not_text="A–C").first)
    save(page)
    assert [row["name"] for row in rows_of_a_run(page, server)] == list(map(name_of, range(28)))


def test_a_refused_job_keeps_each_click_and_asks_for_a_dates_order(page, server, site):
    cards = "".join(
        card(n).replace("</li>", f'<p class="q">0{n + 1}/02/2027</p><p class="z">Shelf {n}</p></li>') for n in range(6)
    )
    site.pages["/"] = html(f"<h1>Products</h1><ul>{cards}</ul>").replace(' lang="en"', "")
    copy = correct(page, server, site.url(), columns="name,zork:date,blick")
    click(page, copy.get_by_text("Shelf 2"), column="blick")
    copy = save(page)
    click(page, copy.get_by_text("03/02/2027"), column="zork")
    expect(page.locator("#pick .notice.warn")).to_contain_text("Choose the type “date, day first”")
    press(page, "Save the change")
    expect(page.locator("#pick [role=alert]")).to_contain_text("day first or month first")
    with redrawn(page):
        page.select_option("#pick [name=type]", "date:dmy")
    save(page)
    assert rows_of_a_run(page, server)[2] == {"name": name_of(2), "zork": "2027-02-03", "blick": "Shelf 2"}


def test_a_dropped_column_comes_back_by_undo_and_any_version_from_the_jobs_page(page, server, site):
    site.pages["/"] = twins(range(6))
    copy = correct(page, server, site.url(), columns="name,price:number")
    server.db.execute("UPDATE snapshots SET created_at = '2020-01-01T00:00:00Z'")
    server.db.execute("UPDATE configs SET created_at = '2019-01-01T00:00:00Z'")
    page.reload()
    expect(page.locator(".pane > .notice")).to_contain_text("If the site has changed since, press “Refresh”")
    click(page, copy.locator(".trade").nth(1), column="price")
    save(page)
    press(page, "Change the column price")
    submit(page, "Drop the column")
    expect(page.locator("#rows th")).to_have_count(1)
    submit(page, "Undo")
    saved_page(page)
    expect(page.locator("#rows td.number").nth(1)).to_have_text("11")
    page.locator(".trail a").last.click()
    submit(page, "Go back to version 1")
    assert rows_of_a_run(page, server)[1] == {"name": name_of(1), "price": 12}


def test_child_rows_are_corrected_on_their_records_page(page, server, site):
    shop = Shop()
    targets = ["/", "/?page=2", *(f"/p/{n}{query}" for n in range(12) for query in ("", "?page=2", "?page=3"))]
    site.pages = {target: shop(target) for target in targets}
    correct(page, server, site.url(), goal=GOAL)
    follow(page, "Detail page")
    expect(page.locator("#rows th")).to_contain_text(["reviewer", "score"])
    click(page, saved_page(page).get_by_text("It came in").first, new="days")
    type_in(page, "part", "2")
    save(page)
    days = [number + 2 for count in shop.counts for number in range(count)]
    assert rows_of_a_run(page, server) == [row | {"days": n} for row, n in zip(shop.rows, days, strict=True)]


def test_rows_in_a_closed_tab_or_for_browsers_with_no_scripts_can_be_clicked(page, server, site):
    first = "".join(card(n).replace("</li>", f"<p>{'Finely made. ' * 8}</p></li>") for n in range(6))
    second = "".join(f'<div class="spare"><h3>{name_of(n)}</h3><b>£{n}.50</b></div>' for n in range(20, 23))
    second = second.replace("£22.50", "<s>Gone</s>")
    site.pages["/"] = html(f"<noscript><ul>{first}</ul></noscript><section hidden>{second}</section>")
    correct(page, server, site.url(), columns="name")
    page.get_by_label("Show hidden parts").check()
    copy = saved_page(page)
    click(page, copy.get_by_text(name_of(1)), use="This list")
    click(page, copy.get_by_text(name_of(21)))
    save(page)
    with redrawn(page):
        press(page, "Leave out row 9")
    with redrawn(page):
        page.locator("#pick").get_by_label("Leave out 1 row").first.check()
    save(page)
    assert [row["name"] for row in rows_of_a_run(page, server)] == list(map(name_of, [*range(6), 20, 21]))
