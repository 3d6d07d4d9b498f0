"""A page reads as a visitor sees it, with no browser."""

from base64 import b64encode

import pytest

from gluecrawl import Page
from gluecrawl.pages.text import inline_text


def page(body):
    return Page("http://shop.test/", f"<!doctype html><body>{body}")


def seen(body):
    return inline_text(page(body).document.select_one("body"))


def test_streamed_parts_take_the_place_of_their_fallbacks():
    assert (
        seen(
            '<p>A</p><!--$?--><template id="B:0"></template>Loading<!--$-->more<!--/$--><!--/$--><p>E</p>'
            '<div hidden id="S:0"><p>B</p><template id="P:1"></template><!--$?--><template id="B:2"></template>'
            '…<!--/$--></div><div hidden id="S:1"><p>C</p></div><script>$RS("S:1","P:1")</script>'
            '<script>$RC("B:0","S:0")</script><div hidden id="S:2"><p>D</p></div>'
            '<template data-rci="" data-bid="B:2" data-sid="S:2"></template><div hidden id="S:9">unplaced</div>'
        )
        == "A B C D E"
    )


def test_streamed_rows_join_their_table():
    document = page(
        '<table id=t><tbody><!--$?--><template id="B:0"></template><tr><td>…</tr><!--/$--></tbody></table>'
        '<table hidden><tbody id="S:0"><tr><td>Mug<tr><td>Jug</tbody></table><script>$RR("B:0","S:0",[])</script>'
    ).document
    assert [row.text for row in document.select("#t > tbody > tr")] == ["Mug", "Jug"]
    assert len(document.select("table")) == 1


def test_shadow_roots_show_their_slots():
    card = (
        "<x-card><template shadowrootmode=open><style>h3{}</style><h3><slot name=title></slot></h3>"
        "<x-tag><template shadowrootmode=open>[<slot></slot>]</template><slot></slot></x-tag>"
        "<p><slot name=note>No note</slot></p></template>£4<b slot=title>Mug</b><i slot=gone>unshown</i></x-card>"
    )
    assert seen(card) == "Mug [£4] No note"
    assert page(card).document.select_one("x-card > h3 > b").text == "Mug"


def test_masked_addresses_are_restored():
    masked = bytes([7, *(byte ^ 7 for byte in "zoë@shop.test".encode())]).hex()
    name, host, text = (b64encode(part).decode() for part in (b"al", b"shop.test", b"al@shop.test"))
    assert page(
        f'<p><a href="/cdn-cgi/l/email-protection#{masked}"><span data-cfemail="{masked}">[email protected]</span></a>'
        f'<p><joomla-hidden-mail is-link=1 first="{name}" last="{host}" text="{text}">Protected</joomla-hidden-mail>'
        '<p><a data-cfemail="zz">broken</a>'
    ).markdown.split() == ["[zoë@shop.test](mailto:zoë@shop.test)", "[al@shop.test](mailto:al@shop.test)", "broken"]


def test_inline_styles_strike_out_and_hide():
    assert (
        page(
            '<p><span style="TEXT-DECORATION: LINE-THROUGH">$9</span> $5<i style="font-size:0px">7</i>'
            '<b style="position:absolute;left:-9999px">spam</b><u style="visibility:collapse">x</u></p>'
            '<div style="text-decoration-line:line-through"><p>Gone</p></div>'
            '<div style="font-size:0"><span style="font-size:14px;opacity:0">Fades in</span></div>'
        ).markdown
        == "~~$9~~ $5\n\n~~Gone~~\n\nFades in"
    )


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("$<span>10</span><span class=x>01</span>", "$10.01"),
        ("<span>$</span><span><b>1,299</b><small>95</small></span>", "$1,299.95"),
        ("1.299<span>95 €</span>", "1.299,95 €"),
        ("£10 <span class='align-top'>01</span>", "£10.01"),
        ("<span class=price><span>10</span><span>01</span></span>", "10.01"),
        ("10<span class=cents>01</span>", "10.01"),
        ("10<sup>01</sup> zł", "10.01 zł"),
        ("$10.<sup>01</sup>", "$10.01"),
        ("$10 <span>25</span>", "$10 25"),
        ("$10.50<span> 25</span>", "$10.50 25"),
        ("20<span>26</span>", "2026"),
        ("10<sup>12</sup>", "10^12"),
    ],
)
def test_cents_in_an_element_of_their_own(html, text):
    assert seen(f"<p>{html}</p>") == page(f"<p>{html}</p>").text == text


@pytest.mark.parametrize(
    "text", ['Name,Price\nMug,"4,5"\n', "Our stock;\n\nName;Price\r\nMug;4,5\r\n;\r\n", "\ufeffName\tPrice\nMug\t4,5"]
)
def test_csv_is_a_table(text):
    table = Page("http://shop.test/", text, headers={"content-type": "text/csv"}).document.select_one("table")
    assert table.rows() == [["Name", "Price"], ["Mug", "4,5"]]


@pytest.mark.parametrize("text", ['{"a":1}\n{"a":2}\n', 'jQuery3_1([{"a":1},{"a":2}]);', 'for(;;);[{"a":1},{"a":2}]'])
def test_json_in_its_wrappings(text):
    assert Page("http://shop.test/", text).json == [{"a": 1}, {"a": 2}]
    assert Page("http://shop.test/", text[:-4]).json is None


def test_a_notice_over_a_page_is_no_wall():
    notice = "<div><h2>We value your privacy</h2><button>Accept</button></div>"
    assert page(notice).wall == "a consent page"
    assert page(f"{notice}<h2>Opening hours</h2><p>Daily, from nine.</p>").wall is None
