"""What is proposed, whichever chooser then picks among it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import parsel
import pytest
from msgspec import structs

from gluecrawl import MappingError, Page, map_pages
from gluecrawl.extract.cells import Reader
from gluecrawl.extract.config import Column, Config, dump_config, load_config, page_record
from gluecrawl.extract.sections import Section
from gluecrawl.mapper.heal import heal
from gluecrawl.mapper.language.words import squeezed
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.propose import propose_listings, propose_single
from tests.mapper.shapes_of_pages import CITIES, LAYOUTS, NAMES, PEOPLE, PRICES, each, page
from tests.support.healing import SavedSite


def card(i):
    return (
        f'<div class="card"><h3><a href="/p/{i}">{NAMES[i % 6]} {i}</a></h3><p class="price">{PRICES[i % 6]}</p></div>'
    )


def lists_of(one):
    return propose_listings([Outline(one)])


def print_proposals():
    for layout in LAYOUTS.values():
        for records in [*lists_of(layout.page), propose_single([Outline(layout.page)])]:
            print(records.selector, records.section, records.quality, records.traits)
            for field in records.fields:
                print(field.locator, field.plural, field.values, field.labels, field.hints, field.traits, field.cost)


def test_proposals_are_the_same_in_every_process():
    command = [sys.executable, "-c", "from tests.mapper.test_proposals import print_proposals; print_proposals()"]
    root = Path(__file__).parents[2]
    first, second = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}, cwd=root).splitlines()
        for seed in ("1", "2")
    )
    assert len(first) > 500
    assert first == second


def test_a_very_long_list_is_proposed_from_a_sample_and_counted_whole():
    outline = Outline(page(f"<div class=list>{each(card, range(8000))}</div>"))
    records = propose_listings([outline])[0]
    assert records.count == 8000
    assert len(outline.kids) < 8000 * 4 / 3


def test_a_list_in_noscript_is_proposed_unless_scripts_have_run():
    html = f"<div id=app></div><noscript><div class=list>{each(card, range(30))}</div></noscript>"
    assert lists_of(page(html))[0].count == 30
    assert not lists_of(Page("http://shop.test/", html, rendered=True))


def table(rows, header=(), attributes=""):
    head = f"<tr>{each('<th>{}</th>'.format, header)}</tr>" if header else ""
    body = each(lambda row: f"<tr>{each('<td>{}</td>'.format, row)}</tr>", rows)
    return f"<table {attributes}>{head}{body}</table>"


def can_read(one, columns, later=None):
    """The config, if any, that reads these columns of values through proposals alone. It is replayed on `later`."""
    for records in lists_of(one):
        fields = [next((field for field in records.fields if field.values == values), None) for values in columns]
        if all(fields):
            named = [Column(f"c{n}", "text", **structs.asdict(field.locator)) for n, field in enumerate(fields)]
            config = load_config(
                dump_config(Config(row_selector=records.selector, section=records.section, columns=named))
            )
            read = config.rows(later or one)
            return records, [[row[column.name] for row in read] for column in named]
    return None, None


def names(numbers):
    return [f"{NAMES[i % 6]} {i}" for i in numbers]


@pytest.mark.parametrize(
    "section",
    [
        "<section><h2>{}</h2><div>{}</div></section>",
        "<h3>{}</h3><p>Made by hand.</p>{}",
        '<div><div><div class="box-title">{}</div><a href="/all">See all</a></div><div><div>{}</div></div></div>',
    ],
)
def test_each_section_is_proposed_by_its_heading_and_so_is_their_union(section):
    def shop(**parts):
        return page("<h1>Shop</h1>" + each(lambda name: section.format(name, each(card, parts[name])), parts))

    first = shop(New=range(4), Popular=range(4, 7), Reduced=range(7, 12))
    later = shop(Gifts=range(20, 23), Reduced=range(2), New=range(5, 9), Popular=range(30, 35))
    records, read = can_read(first, [names(range(4, 7))], later)
    assert (records.heading, read) == ("Popular", [names(range(30, 35))])
    union, _ = can_read(first, [names(range(12))])
    assert (union.heading, union.section, union.traits["sections"]) == ("Shop", None, 3)


def test_each_named_box_of_one_template_is_proposed_alone():
    boxes = {"top": range(9), "results": range(9, 13), "seen": range(13, 20)}
    html = each(lambda name: f"<div id={name}><div class=cards>{each(card, boxes[name])}</div></div>", boxes)
    assert can_read(page(html), [names(range(9, 13))])[1] == [names(range(9, 13))]


def test_records_that_each_have_wrappers_of_their_own():
    html = each(
        lambda i: f"<{(tag := ['div', 'section', 'span'][i % 3])}>" * (1 + i % 4) + card(i) + f"</{tag}>" * (1 + i % 4)
    )
    assert can_read(page(html), [names(range(6)), PRICES])[1] == [names(range(6)), PRICES]


@pytest.mark.parametrize("head", ["<tr><th></th>{}</tr>", "<thead><tr><td>Model</td>{}</tr></thead>"])
@pytest.mark.parametrize("side", ["th", "td"])
def test_a_turned_table_gives_a_row_for_each_column_wherever_its_lines_move(head, side):
    def compared(count, lines):
        rows = each(
            lambda key: f"<tr><{side}>{key}</{side}>{each('<td>{}</td>'.format, lines[key][:count])}</tr>", lines
        )
        return page(f"<table>{head.format(each('<th>{}</th>'.format, NAMES[:count]))}{rows}</table>")

    lines = {"Price": PRICES, "Weight": [f"{n + 2} kg" for n in range(6)], "Location": CITIES}
    config = map_pages([compared(4, lines)], columns=["name", "price", "location"])
    later = compared(6, dict(reversed(lines.items())))
    assert [tuple(row.values()) for row in config.rows(later, raw=True)] == list(
        zip(NAMES, PRICES, CITIES, strict=True)
    )


def test_a_table_with_a_heading_on_each_row_is_not_turned():
    rows = each(lambda i: f"<tr><th>{NAMES[i]}</th><td>{PRICES[i]}</td><td>{CITIES[i]}</td><td>{i} kg</td></tr>")
    sets = lists_of(page(f"<table><tr><th>Name<th>Price<th>Location<th>Weight</tr>{rows}</table>"))
    assert sets[0].count == 6
    assert not any("turned" in records.traits for records in sets)


@pytest.mark.parametrize("gap", [[], [""]])
def test_a_folded_table_gives_a_row_for_each_group_of_cells(gap):
    cells = [[NAMES[i], PRICES[i]] for i in range(5)] + [["", ""]]
    html = table([cells[i] + gap + cells[i + 1] for i in (0, 2, 4)], ["Name", "Price", *gap, "Name", "Price"])
    rows = map_pages([page(html)], columns=["name", "price"]).rows(page(html), raw=True)
    assert [list(row.values()) for row in rows] == cells[:5]


def test_a_table_in_two_halves_gives_whole_rows():
    left = table(zip(NAMES, PEOPLE, strict=True), ["Name", "Seller"], "class=fixed")
    right = table(zip(PRICES, CITIES, strict=True), ["Price", "Location"], "class=moving")
    one = page(f"<div><div>{left}</div><div>{right}</div></div>")
    rows = map_pages([one], columns=["name", "price", "location"]).rows(one, raw=True)
    assert [tuple(row.values()) for row in rows] == list(zip(NAMES, PRICES, CITIES, strict=True))


def test_tables_under_headings_of_their_own_are_no_halves():
    html = f"<h2>Goods</h2>{table(zip(NAMES, PRICES, strict=True), ['Name', 'Price'])}"
    html += f"<h2>Staff</h2>{table(zip(PEOPLE, CITIES, strict=True), ['Person', 'Town'])}"
    assert not any(field.locator.counterpart for records in lists_of(page(html)) for field in records.fields)


def test_every_column_of_a_wide_table_is_proposed():
    columns = [[str(100 * row + column) for row in range(6)] for column in range(120)]
    assert can_read(page(table(zip(*columns, strict=True), [f"c{n}" for n in range(120)])), columns)[1] == columns


@pytest.mark.parametrize(
    ("start", "line"),
    [
        ('<a href="../">../</a>\n', '<a href="{0}">{0}</a>      0{1}-Mar-2025 10:00     {2}\n'),
        (
            '<img src="/b.gif"> <a href="?C=N;O=D">Name</a>     <a href="?C=M;O=A">Last modified</a> '
            '<a href="?C=S;O=A">Size</a><hr><img src="/up.gif"> <a href="/pub/">Parent Directory</a>       -\n',
            '<img src="/f.gif" alt="[ ]"> <a href="{0}">{0}</a>    2025-03-0{1} 10:00  {2}  \n',
        ),
    ],
)
def test_an_index_of_files(start, line):
    files = [(f"report-{name}.tar.gz", n + 1, f"{n + 3}.5K") for n, name in enumerate(CITIES)]
    one = Page(
        "http://shop.test/pub/x/", f"<h1>Index of /pub/x</h1><pre>{start}{each(lambda f: line.format(*f), files)}</pre>"
    )
    rows = map_pages([one], columns=["name", "date:date", "size:text"]).rows(one)
    assert [tuple(row.values()) for row in rows] == [
        (name, f"2025-03-0{day}T10:00:00", size) for name, day, size in files
    ]


@pytest.mark.parametrize(
    ("icon", "yes", "no"),
    [
        ('<img src="/i/1.png" alt="{}" width=12>', "Yes", "No"),
        ('<span class=dot title="{}"></span>', "Sealed", "Open"),
        ('<svg role=img aria-label="{}"><path d="M0 0"/></svg>', "Included", "Not included"),
        ('<i class="fa fa-{}"></i>', "check", "times"),
        ('<img src="/icons/{}.svg">', "tick", "cross"),
    ],
)
def test_icons_are_values(icon, yes, no):
    said = [yes, no, no, yes, yes, no]
    one = page(table(zip(NAMES, PRICES, map(icon.format, said), strict=True), ["Name", "Price", "Waterproof"]))
    assert [row["waterproof"] for row in map_pages([one], columns=["name", "waterproof"]).rows(one)] == said


@pytest.mark.parametrize(
    "fact",
    [
        "<div class=fact><div class=key>{}:</div><div class=said>{}</div></div>",
        "<div><div>{}</div><div>{}</div></div>",
        "<span><span>{}:</span> <span>{}</span></span>",
        "<dt>{}</dt><dd>{}</dd>",
        "<li><b>{}:</b> {}</li>",
        "<b>{}:</b> {}<br>",
        "<p>{}: {}</p>",
    ],
)
@pytest.mark.parametrize("sampled", [(1, 2), (0, 1, 2), (0,)])
def test_nothing_labelled_for_an_empty_value_reads_its_neighbour(fact, sampled):
    def issue(n):
        facts = {"Start date": f"11/2{n}/2026", "Due date": f"04/2{n}/2027" * bool(n), "Status": f"Stage {n}"}
        return page(f"<h1>{NAMES[n]}</h1><div>{each(lambda key: fact.format(key, facts[key]), facts)}</div>")

    fields = propose_single([Outline(issue(n)) for n in sampled]).fields
    labelled = [field for field in fields if any(w > 0.8 and "Due date" in label for label, w in field.labels.items())]
    assert labelled or sampled == (0,)
    reader = Reader(issue(0))
    for field in labelled:
        assert reader.texts(field.locator, [page_record(reader.page)]) == [None], field.locator


@pytest.mark.parametrize(
    "pager", ['<a href="?p=2">2</a> <a href="?p=3">3</a> <a href="?p=2">Next »</a>', 'Page 1 of 9 <a href="?p=2">›</a>']
)
def test_a_pager_a_header_and_a_total_among_the_rows_are_no_records(pager):
    rows = [(f'<a href="/p/{i}">{NAMES[i]}</a>', PRICES[i]) for i in range(6)]
    html = table([*rows, ("Total", "£139.60"), (pager, "")], ["Name", "Price"])
    items = each(lambda i: f"<li>{rows[i][0]} <b>{PRICES[i]}</b></li>")
    for one in (page(html), page(f"<ul class=goods>{items}<li>{pager}</li></ul>")):
        assert lists_of(one)[0].count == 6


@pytest.mark.parametrize("attributes", ["", "class=goods"])
@pytest.mark.parametrize("around", ["{}", "<table><tr><td>Menu</td><td>{}</td></tr></table>"])
def test_rows_are_the_same_in_parsel_which_adds_no_tbody(attributes, around):
    rows = [
        (f'<a href="/p/{i}">{NAMES[i]}</a>', PRICES[i], table([("From", CITIES[i]), ("By", PEOPLE[i])]))
        for i in range(6)
    ]
    one = page(around.format(table(rows, ["Name", "Price", "Origin"], attributes)))
    theirs, sets = parsel.Selector(one.html), lists_of(one)
    assert any(records.count == 6 for records in sets)
    for records in sets:
        found = [squeezed(row.xpath("string()").get()) for row in theirs.css(records.selector)]
        assert found == [squeezed(row.text) for row in one.document.select(records.selector)], records.selector


def record_page(body="", data=None, title="Oak Tray | The Shop"):
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>' if data else ""
    return page(body, head=f"<title>{title}</title>{script}")


def read_later(first, value, later):
    """What the fields that give this value on the first page read from a later one."""
    fields = [field for field in propose_single([Outline(first)]).fields if field.values == [value]]
    return [Reader(later).texts(field.locator, [page_record(later)])[0] for field in fields]


def test_json_ld_is_read_whether_a_page_lists_or_nests_it():
    offer = {"price": "24.00", "availability": "https://schema.org/InStock"}
    first = record_page(data={"@type": "Product", "name": "Oak Tray", "offers": offer})
    offers = [{"price": "9.50", "availability": "OutOfStock"}]
    later = record_page(data={"@graph": [{"@type": "WebSite"}, {"@type": ["Product", "Book"], "offers": offers}]})
    assert read_later(first, "24.00", later) == ["9.50"]
    assert read_later(first, "InStock", later) == ["OutOfStock"]


def test_a_value_that_two_sources_give_is_read_from_the_other_where_one_is_gone():
    first = record_page('<p class="author">Ada Byron</p>', {"@type": "Article", "author": {"name": "Ada Byron"}})
    assert read_later(first, "Ada Byron", record_page('<p class="author">Tom Reed</p>')) == ["Tom Reed"]


def test_values_that_agree_by_chance_do_not_stand_in_for_each_other():
    first = record_page('<p class="publisher">Ada Byron</p>', {"@type": "Article", "author": {"name": "Ada Byron"}})
    assert read_later(first, "Ada Byron", record_page('<p class="publisher">Tom Reed</p>')) == [None]


def test_a_title_without_the_name_of_its_site_from_one_page():
    first, later = record_page(title="Oak Tray - Large - The Shop"), record_page(title="Kettle - The Shop")
    assert "Kettle" in read_later(first, "Oak Tray - Large", later)


def test_the_last_breadcrumb_however_long_the_trail():
    first, later = (
        record_page(f'<nav aria-label="Breadcrumb">{each("<a href=/c>{}</a>".format, trail)}</nav><h1>Oak Tray</h1>')
        for trail in (["Home", "Kitchen", "Serving trays"], ["Home", "Garden", "Tools", "Spades"])
    )
    assert read_later(first, "Serving trays", later) == ["Spades"]


def test_values_beside_the_heading_of_a_very_large_page():
    menus = each(
        lambda n: f'<div class="m{"x" * n}">{each("<p class=l{0}>Item {0}</p>".format, range(40))}</div>', range(40)
    )
    one = record_page(f'<div>{menus}</div><div><h1>Oak Tray</h1><div><p class="sum">£9.50</p></div></div>')
    assert "£9.50" in read_later(one, "£9.50", one)


@pytest.mark.parametrize(
    ("template", "values"),
    [
        ("<span>Hear from {} today</span>", PEOPLE),
        ("<span>Seen by {} of us</span>", ["3", "17", "1,200", "8", "45", "9"]),
        ('<img src="/s.png" alt="{} z 5 hvězdiček">', ["4.5", "3", "5", "2.5", "4", "1"]),
        ("<span>Shelf 2, box {}.</span>", ["3", "17", "120", "8", "45", "9"]),
    ],
)
def test_what_changes_in_a_text_of_the_template_is_proposed_alone(template, values):
    html = each(lambda i: f'<li><a href="/p/{i}">{NAMES[i]}</a> {template.format(values[i])}</li>')
    assert can_read(page(f"<ul class=goods>{html}</ul>"), [values])[1] == [values]


def test_the_last_of_a_changing_number_of_lines_is_proposed():
    html = each(lambda i: f"<li><h3>{NAMES[i]}</h3>{'<p>Offer</p>' * (1 + i % 3)}<p>{CITIES[i]}</p></li>")
    assert can_read(page(f"<ul class=goods>{html}</ul>"), [CITIES])[1] == [CITIES]


def test_healing_keeps_to_the_section_that_a_job_reads():
    def shop(*headings):
        return {
            "": each(lambda n: f"<h2>{headings[n]}</h2>{each(card, range(6 * n, 6 * n + 6))}", range(len(headings)))
        }

    columns = [Column("name", "text", selector="h3", fill=1), Column("price", "text", selector="p.price", fill=1)]
    config = Config(row_selector="div.card", section=Section("Popular"), columns=columns)
    rows = config.rows(SavedSite(shop("New", "Popular", "Reduced")).start)
    restyled = SavedSite({"": shop("New", "Popular", "Reduced")[""].replace("card", "tile").replace("price", "cost")})
    healed = heal(config, rows, restyled.start, restyled, []).config
    assert healed.rows(restyled.start) == rows
    assert healed.section.heading == "Popular"
    without = SavedSite(shop("New", "Reduced"))
    with pytest.raises(MappingError):
        heal(config, rows, without.start, without, [])
