"""The views of a page, and the configs that answers to them make."""

import random
import re

import pytest

from gluecrawl import Page
from gluecrawl.columns import Wanted
from gluecrawl.mapper.answers.draft import Draft
from gluecrawl.mapper.answers.forms import Answer, AnswerError, ColumnAnswer
from gluecrawl.mapper.answers.written import admitted
from gluecrawl.mapper.live.sampling import SavedPages
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.views.page_map import PageMap

WORDS = ["Amber", "Birch", "Cedar", "Dune", "Ember", "Flint", "Grove", "Heath"]


def listing(card, count=8):
    return "<main><ul>" + "".join(f"<li class=item>{card(n)}</li>" for n in range(count)) + "</ul></main>"


class Desk:
    def __init__(self, *markups, rows="li.item", names=()):
        self.pages = [Page(f"http://shop.test/{number}", markup) for number, markup in enumerate(markups)]
        self.map, self.rows = PageMap(list(map(Outline, self.pages))), [rows]
        self.draft = Draft(self.map, SavedPages(self.pages), Wanted(), names, Answer(rows=self.rows))
        self.skeleton = self.draft.skeleton.text()

    def line(self, value):
        return re.findall(rf'^ *(\d+) .*"{re.escape(value)}"', self.skeleton, re.M)[-1]

    def tried(self, at, skip=None, **more):
        return self.draft.tried(Answer(rows=self.rows, skip=skip, columns=[ColumnAnswer(name="c", at=at, **more)]))

    def read(self, at, page=None, **more):
        config = self.tried(at, **more).config
        page = Page("http://shop.test/", page) if page else self.pages[0]
        return [row["c"] for row in config.rows(page)]


def test_a_class_that_differs_in_each_record_splits_no_line():
    desk = Desk(listing(lambda n: f'<div class="post-{WORDS[n].lower()}"><b class="c{n} title">{WORDS[n]}</b></div>'))
    assert len(desk.skeleton.splitlines()) == 2
    assert desk.tried(desk.line("Amber")).config.columns[0].selector == "b.title"


@pytest.mark.parametrize(
    "fact",
    [
        "<dt>{0}</dt><dd>{1}</dd>",
        "<p>{0}: {1}</p>",
        "<b>{0}:</b> {1}<br>",
        "<div class=fact><span class=label>{0}</span><span>{1}</span></div>",
    ],
)
def test_a_labelled_value_is_found_by_its_label_in_any_order(fact):
    def page(chance):
        facts = [
            [(label, f"{label[0]}{n}") for label in ("Size", "Depth", "Age") if chance.random() < 0.8] for n in range(8)
        ]
        for each in facts:
            chance.shuffle(each)
        cards = [
            f"<h3>{WORDS[n]}</h3><div>{''.join(fact.format(*pair) for pair in each)}</div>"
            for n, each in enumerate(facts)
        ]
        return listing(cards.__getitem__), [dict(each)["Depth"] for each in facts if "Depth" in dict(each)]

    for seed in range(10):
        chance = random.Random(seed)
        (first, depths), (later, later_depths) = page(chance), page(chance)
        desk = Desk(first)
        at = re.findall(rf'^ *(\d+) .*"(?:Depth: )?{depths[0]}"', desk.skeleton, re.M)[-1]
        assert desk.read(at, later, pattern=r"(\w\d)") == later_depths


def test_a_table_cell_is_found_by_its_header():
    def table(order):
        rows = [{"Name": word, "Size": f"{n} m"} for n, word in enumerate(WORDS)]
        body = "".join("<tr class=r>" + "".join(f"<td>{row[key]}" for key in order) for row in rows)
        return f"<table><tr>{''.join(f'<th>{key}' for key in order)}{body}</table>"

    desk = Desk(table(["Name", "Size"]), rows="tr.r")
    assert desk.read(desk.line("Amber"), table(["Size", "Name"])) == WORDS


def test_lines_can_be_alternatives_or_all_their_like_siblings():
    desk = Desk(
        listing(lambda n: f"<{'bi'[n % 2]}>{WORDS[n]}</{'bi'[n % 2]}><p><a href=/a>x{n}</a><a href=/b>y{n}</a></p>")
    )
    assert desk.read(f"{desk.line('Amber')}|{desk.line('Birch')}") == WORDS
    assert desk.read(f"{desk.line('x0')}*", type="array")[0] == ["x0", "y0"]
    assert desk.read(f"{desk.line('x0')}*")[0] == "x0, y0"
    assert desk.read(f"{desk.line('y0')}@href")[0] == "http://shop.test/b"


def test_like_siblings_may_be_wrapped_and_bring_their_own_commas():
    desk = Desk(listing(lambda n: f"<p><b><a href=/a>x{n},</a></b> and <b><a href=/b>y{n}</a></b></p>"))
    assert desk.read(f"{desk.line('x0,')}*")[0] == "x0, y0"


def test_a_title_with_a_colon_is_no_label():
    titles = ["Swap: Amber", "Wanted: Birch", *WORDS[2:]]
    desk = Desk(listing(lambda n: f"<div class=part>{titles[n]}</div><div class=part>£{n}</div>"))
    assert desk.read(desk.line("Swap: Amber")) == titles


def test_an_attribute_is_written_alike_after_a_line_and_a_selector():
    desk = Desk(listing(lambda n: f'<a href="/{n}" title="a@b">{WORDS[n]}</a>'))
    assert desk.read('a[title="a@b"]@href')[1] == "http://shop.test/1"


def test_a_written_position_gives_way_to_a_name():
    desk = Desk(listing(lambda n: f"<span class=name>{WORDS[n]}</span><span class=price>£{n}.50</span>"))
    assert desk.tried("span:nth-child(2)").config.columns[0].selector == "span.price"


def test_a_column_is_proved_on_the_second_page():
    pages = [listing(lambda n, tag=tag: f"<h3>{WORDS[n]}</h3><{tag}>{n} m</{tag}>") for tag in "bi"]
    columns = [ColumnAnswer(name="name", at="h3"), ColumnAnswer(name="size", at="b")]
    faults = Desk(*pages).draft.tried(Answer(rows=[], columns=columns)).faults
    assert faults == ["size: this reads nothing after the first page."]


def test_the_check_shows_the_emptiest_row_and_what_was_left_out():
    markup = listing(
        lambda n: f"<h3>{WORDS[n]}</h3>" + ("<b>£1</b>" if n > 1 else "<i>ask us</i>" if n else "<u>Ad</u>")
    )
    columns = [ColumnAnswer(name="name", at="h3"), ColumnAnswer(name="price", at="b")]
    check = Desk(markup).draft.tried(Answer(rows=[], skip=":has(u)", columns=columns)).check
    assert 'A row without price reads "Birch ask us"' in check and 'not rows: "Amber Ad"' in check


def test_a_record_page_shows_what_is_wanted_however_far_down_it_stands():
    filler = "".join(
        f"<div class=box{word}{'x' * n}><p>{word} words {n}</p></div>" for word in WORDS for n in range(40)
    )
    desk = Desk(f"<h1>Kettle</h1>{filler}<dl><dt>Colour<dd>Red<dt>Weight<dd>2 kg</dl>", rows="page", names=["weight"])
    assert desk.read(desk.line("2 kg")) == ["2 kg"] and len(desk.skeleton) < 7000
    assert "Heath words 30" not in desk.skeleton and "Heath words 30" in desk.draft.skeleton.find("heath words 30")


def test_rows_in_json_are_answered_in_the_same_way():
    body = (
        '{"items": [' + ", ".join(f'{{"name": "{word}", "info": {{"n": {n}}}}}' for n, word in enumerate(WORDS)) + "]}"
    )
    desk = Desk(body, rows="r1")
    assert desk.read(desk.line("Amber")) == WORDS and desk.read("info.n")[1] == "1"
    assert "not a plain path" in desk.tried("'made up'").faults[0]


@pytest.mark.parametrize(
    "selector",
    [
        "h3 > a.title::attr(href)",
        "li:has(> h3):not(.ad), tr:nth-child(2n)",
        './/dt[normalize-space() = "a/b"]/following-sibling::dd[1]',
        "(.//span[contains(@class, 'p')][not(ancestor::del)])[last()]/text()",
        "../preceding-sibling::h2[1] | ./a/@href",
        ".//p[b[contains(., 'Date')]]",
    ],
)
def test_a_plain_path_is_admitted(selector):
    assert admitted(selector) == selector


@pytest.mark.parametrize(
    "selector",
    [
        "string('made up')",
        "(concat(., 'made up'))",
        "normalize-space(.)",
        "('made up')",
        "(42)",
        "//*[//*[//*]]",
        ".//*[count(//*) > 1]",
        ".//*/following::*",
        ".//*[../*[../*]]",
        ".//*//*//*//*//*//*",
        "* ~ * ~ * ~ * ~ * ~ b",
        "a[",
    ],
)
def test_a_selector_that_makes_up_text_or_runs_away_is_refused(selector):
    with pytest.raises(AnswerError):
        admitted(selector)


@pytest.mark.parametrize("at", ["input::attr(value)", "script", "b::attr(data-token)", "//meta/@content"])
def test_code_and_tokens_cannot_be_read(at):
    card = '<b data-token="t">x</b><input value="t"><script>t</script><meta name="csrf-token" content="t">'
    assert "not values of a record" in Desk(listing(lambda n: card)).tried(at).faults[0]


def test_a_column_that_is_empty_under_its_header_can_be_chosen():
    body = "".join(f"<tr class=r><td>{word}<td>" for word in WORDS)
    desk = Desk(f"<table><tr><th>Name<th>Due{body}</table>", rows="tr.r")
    at = re.search(r'(\d+) td.2. under "Due" .empty.', desk.skeleton)[1]
    tried = desk.draft.tried(Answer(rows=[], columns=[ColumnAnswer(name="n", at="td"), ColumnAnswer(name="d", at=at)]))
    assert not tried.faults and tried.config.columns[1].header == "Due"


def test_the_lists_beside_the_chosen_one_leave_out_its_parts():
    events = "".join(f"<div class=event><b>Fair {n}</b> <i>{n}:30 pm</i></div>" for n in range(1, 6))
    posts = listing(lambda n: f"<h3>{WORDS[n]}</h3><p><span>One {n}</span><span>Two {n}</span></p>")
    desk = Desk(f"{posts}<section><h2>Events</h2>{events}</section>")
    others = desk.map.beside(desk.draft.rows)
    assert "Fair 1 1:30 pm" in others and "Amber" not in others and "One" not in others


def test_a_word_that_joins_values_is_not_cut_from_their_ends():
    desk = Desk(listing(lambda n: f"<p><a href=/a>Holland</a><a href=/b>y{n}</a></p>"))
    config = desk.tried(f"{desk.line('Holland')}*").config
    config.columns[0].join = " and "
    assert config.rows(desk.pages[0])[0]["c"] == "Holland and y0"
