"""Changes that leave most rows right. Each must end in the rows from before, or in a refusal: never in between."""

import json

import pytest
from msgspec.structs import replace

from gluecrawl import MappingError, Page
from gluecrawl.extract.cells import Locator
from gluecrawl.extract.config import Column, Config
from gluecrawl.extract.paging.rules import NextLink, PageNumbers
from gluecrawl.health import verdict
from gluecrawl.health.observe import profile_of
from gluecrawl.mapper.heal import heal
from tests.support.healing import HOME, SavedSite, items, run
from tests.support.listings import name_of

KNOWN, NEW = range(1, 13), range(21, 33)
ITEM = '<li class="item"><h3 class="name">{name}</h3><p class="price">£{price:.2f}</p>MORE</li>'


def item(more=""):
    return ITEM.replace("MORE", more)


def listing(template, numbers=KNOWN, odd=None, every=4):
    """`odd` is the template of each few rows."""
    rows = "".join(items(odd if odd and n % every == 0 else template, [n]) for n in numbers)
    return f'<h1>Kitchen</h1><ul class="goods">{rows}</ul>'


def config_of(rows="ul.goods > li.item", **more):
    locators = {"name": "h3.name", "price": "p.price"} | more
    options = {name: {"selector": how} if isinstance(how, str) else how for name, how in locators.items() if how}
    return Config(row_selector=rows, columns=[Column(name=name, type="text", **how) for name, how in options.items()])


def night(config, before, after):
    """What a run gives after the change: its rows, or None if it is stale. And whether it noticed a change."""
    known = config.rows(Page(HOME, before))
    for column in config.columns:
        column.samples = [row[column.name] for row in known if row[column.name]]
        column.fill = len(column.samples) / len(known)
        del column.samples[3:]
    history, site = [run(config, Page(HOME, before), [])[1]], SavedSite({"": after})
    rows, _, findings = run(config, site.start, history)
    if not findings.drift:
        return rows, False
    try:
        healed = heal(config, known, site.start, site, findings.columns)
    except MappingError:
        return None, True
    rows, _, findings = run(healed.config, site.start, history)
    return None if findings.drift else rows, True


def rows_of(config, page):
    return config.rows(Page(HOME, page))


def assert_heals(config, before, after, unbroken=None):
    assert night(config, before, after) == (rows_of(config, unbroken or before), True)


def assert_never_wrong(config, before, after, unbroken=None):
    assert night(config, before, after) in [(rows_of(config, unbroken or before), True), (None, True)]


@pytest.mark.parametrize(
    ("markup", "how"),
    [
        ('<p class="extra">{n}07 <i>views</i></p>', {"selector": "p.extra", "pattern": r"(\d+) views"}),
        ('<span class="extra" title="2024-03-{n:02} 10:00">lately</span>', "span.extra::attr(title)"),
        ('<div class="extra"><p>All about the <b>{name}</b>, and how to use it.</p></div>', "div.extra"),
        ('<a class="extra" href="/item/{n}"><b>Details</b></a>', "a.extra::attr(href)"),
    ],
    ids=["a pattern", "an attribute", "nested text", "a link"],
)
def test_a_column_renamed_in_some_rows_heals(markup, how):
    after = listing(item(markup), odd=item(markup.replace("extra", "other")))
    assert_heals(config_of(extra=how), listing(item(markup)), after)


def test_an_optional_link_that_is_renamed_heals():
    before = listing(item(), odd=item('<a class="manual" href="/manual/{n}"><b>Manual</b></a>'), every=2)
    assert_heals(config_of(manual="a.manual::attr(href)"), before, before.replace('"manual"', '"pdf"'))


def test_an_optional_column_of_rows_without_a_wrapper_is_watched():
    def page(name):
        notes = (f'<p class="{name}">Offer {n}0 ends soon</p>' * (n % 3 == 0) for n in KNOWN)
        return "<div>" + "".join(items("<h2>{name}</h2><p>Fine.</p>", [n]) + next(notes) for n in KNOWN) + "</div>"

    note = 'following-sibling::*[self::h2 or @class="note"][1][self::p]'
    assert_never_wrong(config_of("div > h2", name=":scope", price=None, note=note), page("note"), page("hint"))


def test_rows_that_lose_their_only_cell_are_noticed():
    after = listing(item(), odd=item().replace('"name"', '"title"'))
    assert_never_wrong(config_of(price=None), listing(item()), after)


def test_a_row_whose_only_cell_is_built_otherwise_is_not_lost():
    member = '<li class="item"><h3 class="name"><a href="/by/{n}">{name}</a></h3><p class="price">£{price:.2f}</p></li>'
    before = listing(member, odd='<li class="item"><h3 class="name">{name}</h3></li>', every=12)
    assert_heals(config_of(), before, before.replace('"name"', '"who"'))


def test_new_rows_are_not_taken_from_embedded_data_that_is_out_of_date():
    stale = [{"name": name_of(n), "price": f"£{n}.00"} for n in KNOWN]
    unbroken = listing(item(), NEW) + f'<script type="application/json">{json.dumps(stale)}</script>'
    assert_heals(config_of(), listing(item()), unbroken.replace('class="', 'class="new-'), unbroken)


def test_rows_without_a_key_are_known_by_their_order():
    def thread(odd):
        post = '<li class="item"><h3 class="name">{}</h3><p class="{}">{}</p></li>'
        ranks = ("Guest", "Member", "Moderator", "Member")
        posts = (post.format(name_of(n % 4), odd if n % 3 == 0 else "rank", ranks[n % 4]) for n in range(16))
        return f'<h1>Kettles</h1><ul class="goods">{"".join(posts)}</ul>'

    assert_heals(config_of(price=None, rank="p.rank"), thread("rank"), thread("title"))


def test_header_rows_that_are_no_longer_left_out_are_noticed():
    rows = (items("<tr><td>{name}</td><td>{n}</td></tr>", range(start, start + 6)) for start in (1, 7))
    before = "<table>" + '<tr class="head"><th>Team</th><th>Goals</th></tr>'.join(rows) + "</table>"
    config = config_of("tr:not(.head)", name=":scope > :nth-child(1)", price=":scope > :nth-child(2)")
    assert_never_wrong(config, before, before.replace('"head"', '"top"'))


def test_a_heal_does_not_take_in_the_adverts_that_were_left_out():
    adverts = items(item().replace('"item"', '"item partner"'), (41, 42, 43))
    before = listing(item()).replace("</li>", f"</li>{adverts}", 1)
    assert_never_wrong(config_of("li.item:not(.partner)"), before, before.replace("item", "a").replace("partner", "b"))


def test_a_changed_column_does_not_bring_in_what_was_always_left_out():
    before = listing(item()).replace("</ul>", items(item().replace('"item"', '"top"'), (41, 42)) + "</ul>")
    assert_heals(config_of(), before, before.replace('"price"', '"cost"'))


def test_an_optional_column_that_is_renamed_on_a_later_page_is_noticed():
    def pages(name):
        tagged = [item(f'<a class="{each}">Offers</a>') for each in ("tag", name)]
        second = Page(f"{HOME}?page=2", listing(item(), NEW, tagged[1], every=2))
        return [Page(HOME, listing(item(), KNOWN, tagged[0], every=2)), second]

    config = config_of(tag="a.tag")
    findings = verdict.judge(config, profile_of(config, pages("label")), [profile_of(config, pages("tag"))])
    assert findings.columns == ["tag"]


def test_a_wider_selector_does_not_make_a_row_of_the_heading():
    rows = items('<tr><td><a class="name" href="/{n}">{name}</a></td><td>{n}</td></tr>', KNOWN)
    before = f"<table><tr><td><span>Car park</span></td><td>Places</td></tr>{rows}</table>"
    assert_never_wrong(config_of("tr", name="a.name", price=None), before, before.replace('"name"', '"x"', 4))


def test_an_emptied_column_is_not_taken_from_under_another_header():
    def table(cell):
        rows = "".join(f"<tr><td>{name_of(n)}</td><td>{n % 5}</td><td>{cell(n)}</td></tr>" for n in KNOWN)
        return f"<table><tr><th>Name</th><th>Home losses</th><th>Losses</th></tr>{rows}</table>"

    losses = {"selector": ":scope > :nth-child(3)", "header": "Losses"}
    config = config_of("tr:has(td)", name="td", price=None, losses=losses)
    assert night(config, table(lambda n: n % 5 + 2), table(lambda n: "")) == (None, True)


def test_renamed_rows_that_are_long_and_all_unlike_are_noticed():
    def page(odd):
        rows = (
            items(item("<i>Fact</i>" * (20 + n)), [n]).replace("item", odd if n % 4 == 0 else "item") for n in KNOWN
        )
        return f'<ul class="goods">{"".join(rows)}</ul>'

    assert_never_wrong(config_of(name="h3", price="p"), page("item"), page("top"))


def test_recommendations_in_place_of_a_later_page_are_noticed():
    def run_of(second):
        return profile_of(config, [Page(HOME, listing(item())), Page(f"{HOME}?page=2", second)])

    config, picks = config_of("li.item"), items(item(), NEW[:4])
    empty = f"<p>No results found.</p><section><h2>You may also like</h2><ul>{picks}</ul></section>"
    assert "nothing was found" in str(verdict.judge(config, run_of(empty), [run_of(listing(item(), NEW))]).drift)


def test_a_renamed_link_does_not_give_way_to_the_next_of_its_class():
    links = '<a class="button" href="/view/{n}">View</a><a class="button" href="/buy/{n}">Buy</a>'
    after = listing(item(links), odd=item(links.replace("button", "view", 1)))
    assert_never_wrong(config_of(url="a.button::attr(href)"), listing(item(links)), after)


@pytest.mark.parametrize("label", ['<p class="flag">Staff pick</p>', "<p>Staff pick</p>"])
def test_a_label_before_a_value_is_not_read_for_it(label):
    about = "<h4>About</h4>{}<p>The {{name}} will last you for many years.</p>"
    after = listing(item(about.format("")), odd=item(about.format(label)), every=3)
    config = config_of(about='.//h4[. = "About"]/following-sibling::p[1]')
    assert_never_wrong(config, listing(item(about.format(""))), after)


def test_a_column_that_goes_by_place_is_noticed_when_some_rows_shift():
    facts = "<div>{}<p>Aisle {{n}}0</p><p>{{n}}0 litres</p></div>"
    after = listing(item(facts.format("")), odd=item(facts.format("<p>Top {n}</p>")))
    assert_never_wrong(config_of(size="div > p:nth-of-type(2)"), listing(item(facts.format(""))), after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("<i>Reply {n} on Monday</i>", "<i>Reply {n} on Friday</i><i>Reply {n} on Monday</i>"),
        ("<i>Member {n}</i> began by Member {n}", "<i>Visitor {n}</i> began by Member {n}"),
        ("<i>£{n}0.00</i>", "<i>Sold out</i> <del>£{n}0.00</del>"),
    ],
    ids=["the latest of several", "a value that the row had twice", "sold out"],
)
def test_a_value_that_moves_on_in_its_row_raises_no_alarm(before, after):
    config, today = config_of(latest="i"), listing(item(before), odd=item(after))
    assert night(config, listing(item(before)), today) == (rows_of(config, today), False)


@pytest.mark.parametrize(
    "price",
    [
        {"selector": "p.sale", "fallback": Locator(selector="p.price")},
        {"selector": "li > *", "pattern": r"^(£.*)"},
    ],
    ids=["by a fallback", "by a pattern"],
)
def test_an_old_price_is_noticed_however_the_price_is_read(price):
    plain = item().replace("<p ", '<p class="sale"></p><p ')
    odd = plain.replace('<p class="price">', '<p class="price old">£999.00</p><p class="price">')
    assert_never_wrong(config_of(price=price), listing(plain), listing(plain, odd=odd))


def test_an_old_price_in_one_row_of_a_usual_size_is_noticed():
    odd = item().replace("<p ", '<p class="price">£999.00</p><p ')
    before = listing(item("<b>In stock</b>"))
    assert_never_wrong(config_of(), before, listing(item("<b>In stock</b>"), odd=odd, every=7))


def test_the_order_of_the_rows_raises_no_alarm():
    one, two = item('<p class="price"></p>'), item('<p class="price">£1.00</p>')
    before, after = listing(one, odd=two), listing(one, reversed(KNOWN), odd=two)
    assert night(config_of(), after, before) == (rows_of(config_of(), before), False)


def test_the_first_old_prices_in_an_old_price_column_raise_no_alarm():
    config, offer = config_of(old_price="s"), listing(item(), odd=item("<s>£99{n}.00</s>"))
    history = [run(config, Page(HOME, listing(item())), [])[1]]
    assert not run(config, Page(HOME, offer), history)[2].drift


def test_sold_out_in_place_of_a_price_raises_no_alarm():
    after = listing(item(), odd=item().replace('"price">£{price:.2f}', '"gone">Sold out'))
    assert night(config_of(), listing(item()), after) == (rows_of(config_of(), after), False)


def test_renamed_rows_are_not_taken_for_adverts_by_a_word_that_all_rows_have():
    ad = item().replace("<li ", '<li id="ad-{n}" ')
    assert_heals(config_of(), listing(ad), listing(ad, odd=ad.replace('"item"', '"top"')))


def test_renamed_rows_with_a_single_part_are_noticed():
    link = '<li class="item"><a href="/{n}">{name}</a></li>'
    after = listing(link, odd=link.replace('"item"', '"top"'))
    assert_heals(config_of(name="a", price=None), listing(link), after)


def test_new_rows_are_found_in_the_old_box_and_not_in_a_second():
    services = f'<h2>Services</h2><ul class="help">{items(item().replace("item", "tile"), (41, 42, 43))}</ul>'
    unbroken = listing(item(), NEW) + services
    assert_heals(config_of(), listing(item()) + services, unbroken.replace('"item"', '"tile"'), unbroken)


def test_a_list_that_has_always_been_in_a_side_box_heals_with_new_rows():
    def page(numbers):
        return f"<main><p>{'A long article. ' * 50}</p></main><aside><h2>Related</h2>{listing(item(), numbers)}</aside>"

    assert_heals(config_of(), page(KNOWN), page(NEW).replace('"item"', '"tile"'), page(NEW))


def test_a_healed_column_does_not_make_a_row_of_the_pager():
    def page(numbers):
        pager = '<li><a href="/?sort=price">By price</a></li></ul>'
        return listing(item('<a class="view" href="/item/{n}">View</a>'), numbers).replace("</ul>", pager)

    config = config_of("ul.goods > li", url="a.view::attr(href)")
    assert_never_wrong(config, page(KNOWN), page(NEW).replace(' class="view"', ""), page(NEW))


def test_a_picture_caption_that_some_rows_lack_does_not_cost_those_rows():
    pictured = '<li class="item"><h3 class="name">{name}</h3><img src="/{n}.png" alt="{name}"><p>#{n}</p></li>'
    plain = '<li class="item"><h3 class="name">Guest</h3><p>#{n}</p></li>'
    before = listing(pictured, odd=plain, every=6)
    after = listing(pictured.replace("{name}</h3>", "</h3>"), odd=plain.replace("Guest", ""), every=6)
    assert night(config_of(price=None, number="p"), before, after) == (None, True)


def test_a_link_that_is_right_in_most_rows_only_is_refused():
    link = '<a class="{}" href="/item/{{n}}">View</a>'
    banner = '<a class="go" href="/offers">Offers</a>'
    numbers = range(1, 101)  # more than are sampled
    before = listing(item(link.format("view")), numbers, odd=item(banner + link.format("view")), every=52)
    assert_never_wrong(config_of(url="a.view::attr(href)"), before, before.replace('"view"', '"go"'))


def test_a_wider_selector_does_not_fill_the_known_gaps():
    blurb, note = '<div class="blurb">The {name} will last you for many years.</div>', "<div>Back in spring</div>"
    before = listing(item(blurb), odd=item(note), every=12)
    assert_never_wrong(config_of(blurb="div.blurb"), before, before.replace(' class="blurb"', ""))


def test_a_sound_column_stays_when_only_some_rows_are_renamed():
    def page(numbers, solved=()):
        rows = (
            f'<div class="item"><h3 class="name">{name_of(n)}</h3><p>'
            + '<span class="action">Solved</span>' * (n in solved)
            + f'<span class="action answers">{("No", "One", "Two", "Many")[n % 4]} answers</span></p></div>'
            for n in numbers
        )
        return f'<h1>Questions</h1><div class="all">{"".join(rows)}</div>'

    config = config_of("div.all > div.item", price=None, answers="span.answers")
    unbroken = page(NEW, solved=[25])
    assert_heals(config, page(KNOWN), unbroken.replace('"item"', '"top"', 2), unbroken)


def test_another_list_does_not_stand_in_for_one_whose_rows_are_empty():
    others = "<ol>" + items("<li><h4>{name}</h4><b>£{price:.2f}</b></li>", NEW) + "</ol>"
    assert night(config_of(), listing(item()) + others, listing('<li class="item"></li>') + others) == (None, True)


def test_a_value_stays_under_its_label_though_another_is_more_alike():
    def page(numbers, judge, topic):
        facts = "<dl><dt>Judge</dt><dd>{}</dd><dt>Topic</dt><dd>{}</dd></dl>"
        rows = (items(item(facts.format(judge(n), topic(n))), [n]) for n in numbers)
        return f'<h1>Cases</h1><ul class="goods">{"".join(rows)}</ul>'

    config = config_of(judge='.//dt[normalize-space() = "Judge"]/following-sibling::dd[1]')
    unbroken = page(NEW, lambda n: name_of(70 + n % 2), lambda n: name_of(n + 60))
    before = page(KNOWN, lambda n: name_of(n + 40), lambda n: "Tax")
    assert_heals(config, before, unbroken.replace('"item"', '"case"'), unbroken)


def test_a_renamed_value_in_new_rows_is_read_by_the_same_tags():
    def page(numbers, last):
        where = "<h4 class='where'><a>{}</a> <a>{}</a></h4>"
        rows = (items(item(where.format(name_of(n + 140), last(n))), [n]) for n in numbers)
        return f'<h1>Fairs</h1><ul class="goods">{"".join(rows)}</ul>'

    config, unbroken = config_of(land="h4.where > a:nth-of-type(2)"), page(NEW, lambda n: name_of(n + 70))
    assert_heals(config, page(KNOWN, lambda n: name_of(n + 60)), unbroken.replace("where", "x"), unbroken)


def test_a_heal_does_not_take_two_rows_for_one():
    groups = [[1], [2], [3, 4], *([n] for n in range(5, 18))]
    days = (
        f'<div class="day"><b>Day {at}</b>{items(item().replace("li", "div"), own)}</div>'
        for at, own in enumerate(groups)
    )
    before = f"<h1>Events</h1><main>{''.join(days)}</main>"
    assert_never_wrong(config_of("div.day > div.item"), before, before.replace('class="', 'class="new-'))


def test_a_heal_does_not_drop_the_rows_that_have_no_name():
    bare = items('<li class="item"><p class="price">£{price:.2f}</p></li>', NEW)
    before = listing(item()).replace("</ul>", f"</ul><div><ul class='goods'>{bare}</ul></div>")
    assert_never_wrong(config_of(), before, before.replace("goods", "a").replace("item", "b"))


def test_a_heal_does_not_add_items_to_a_page_that_was_full():
    def profile(config, page):
        return profile_of(config, [Page(HOME, f'{page}<a rel="next" href="/?page=2">Next</a>')])

    linked = item('<a href="/item/{n}">More</a>')
    old, new = (replace(config_of(rows), pager=NextLink("a[rel=next]")) for rows in ("li.item", "li"))
    history = [profile(old, listing(linked))]
    assert verdict.judge(new, profile(new, listing(linked, [1, 30, *KNOWN[1:]])), history).drift
    assert not verdict.judge(new, profile(new, listing(linked, [30, *KNOWN[:-1]])), history).drift
    assert not verdict.judge(new, profile(new, listing(linked, range(1, 25))), history).drift


def test_an_optional_price_that_is_renamed_in_new_rows_is_noticed():
    free = '<li class="item"><h3 class="name">{name}</h3><p class="free">Free</p></li>'
    unbroken = listing(item(), NEW, odd=free)
    assert_never_wrong(config_of(), listing(item(), odd=free), unbroken.replace('"price"', '"cost"', 2), unbroken)


def test_a_column_that_is_gone_is_not_healed_to_a_text_that_all_rows_share():
    def page(maker):
        rows = (items(item(f"{maker(n)}<p>Fast Dispatch</p>"), [n]) for n in KNOWN)
        return f'<h1>Kitchen</h1><ul class="goods">{"".join(rows)}</ul>'

    before = page(lambda n: f'<p class="maker">{("Acme Tools", "Bolt Works")[n % 2]}</p>')
    assert night(config_of(maker="p.maker"), before, page(lambda n: "")) == (None, True)


def test_a_value_that_is_gone_from_its_label_is_not_taken_from_the_next():
    def page(heard):
        facts = "<dl><dt>Heard</dt><dd>{}</dd><dt>Published</dt><dd>{}/04/2026</dd></dl>"
        rows = (items(item(facts.format(heard(n), n + 13)), [n]) for n in KNOWN)
        return f'<h1>Cases</h1><ul class="goods">{"".join(rows)}</ul>'

    config = config_of(heard='.//dt[normalize-space() = "Heard"]/following-sibling::dd[1]')
    assert night(config, page(lambda n: f"{n + 10}/04/2026"), page(lambda n: "")) == (None, True)


def test_a_renamed_row_that_is_only_a_part_of_its_card_is_noticed():
    card = '<article><img src="/{n}.jpg"><div class="facts"><h3>{name}</h3><p>£{price:.2f}</p></div></article>'
    config = config_of("article > div.facts", name="h3", price="p")
    after = listing(card, NEW, odd=card.replace("facts", "other"))
    assert_never_wrong(config, listing(card), after, listing(card, NEW))


def test_another_part_of_each_card_does_not_hide_a_row_that_is_missed():
    part = '<div class="side"><p class="price">£1.00</p></div>'
    card = f'<article><div class="facts"><h3>{{name}}</h3><p class="price">£{{price:.2f}}</p></div>{part}</article>'
    after = listing(card, NEW, odd=card.replace("facts", "other"))
    assert_never_wrong(config_of("article > div.facts", name="h3"), listing(card), after, listing(card, NEW))


def test_a_column_of_list_prices_is_not_turned_to_the_current_ones():
    offer = item().replace('<p class="price">', '<p class="price rrp">£9{price:.2f}</p><p class="price">')
    unbroken = listing(offer, NEW)
    assert_never_wrong(config_of(), listing(offer), unbroken.replace('"item"', '"card"'), unbroken)


def test_new_values_are_not_cut_to_look_like_the_known_ones():
    def page(numbers, more):
        towns = (("Leeds", "York", "Bath")[n % 3] + more * (n % 4 == 0) for n in numbers)
        rows = (items(item(f'<p class="town">{town}</p>'), [n]) for n, town in zip(numbers, towns, strict=True))
        return f'<h1>Kitchen</h1><ul class="goods">{"".join(rows)}</ul>'

    unbroken = page(NEW, ", Hull")
    assert_never_wrong(config_of(town="p.town"), page(KNOWN, ""), unbroken.replace('"town"', '"where"'), unbroken)


@pytest.mark.parametrize("odd", range(50, 53))
def test_one_changed_row_of_a_long_page_heals(odd):
    numbers = range(1, 100)
    after = listing(item(), numbers, odd=item().replace('"price"', '"cost"'), every=odd)
    assert_heals(config_of(), listing(item(), numbers), after)


def test_a_row_of_another_kind_that_has_most_cells_is_no_advert():
    news = item('<a href="/news/{n}">More</a><i class="by">Staff</i>')
    review = item('<a href="/review/{n}">More</a>').replace('"item"', '"item important"')
    config, after = config_of(by="i.by", link="a::attr(href)"), listing(news, NEW, odd=review, every=12)
    assert night(config, listing(news), after) == (rows_of(config, after), False)


def test_page_numbers_in_a_renamed_box_are_still_followed():
    before = (
        listing(item()) + '<nav class="pages"><b>1</b> <a href="/?offset=12">2</a> <a href="/?offset=24">3</a></nav>'
    )
    config = replace(config_of(), pager=PageNumbers("nav.pages"))
    site = SavedSite({"": before.replace('class="', 'class="new-')})
    healed = heal(config, rows_of(config, before), site.start, site).config
    assert healed.read_listing(site.start).next.url == f"{HOME}?offset=12"
