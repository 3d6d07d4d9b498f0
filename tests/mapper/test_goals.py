import random

import pytest

from gluecrawl import MappingError, Page, UsageError, map_pages
from gluecrawl.columns import Wanted, parse_columns
from gluecrawl.mapper.goal.goals import read_goal
from gluecrawl.mapper.goal.wording import take_apart
from gluecrawl.mapper.language.vocabulary import phrase_index
from tests.mapper.shapes_of_pages import CITIES, LAYOUTS, NAMES, PEOPLE, PRICES, card, each, page

JOBS = page(
    "<h1>Jobs</h1>"
    + each(
        lambda i: (
            f'<div class="job"><h2><a href="/j/{i}">{NAMES[i]} Maker</a></h2><p>{PEOPLE[i]} Ltd</p>'
            f"<p>{CITIES[i]}, UK</p><p>£3{i},000 a year</p></div>"
        )
    )
)


@pytest.mark.parametrize(
    ("goal", "names"),
    [
        ("name, price and link of each product", "name price link"),
        ("Get the laptops with name, original price and link.", "name original_price link"),
        ("each book's title, price and UPC", "title price upc"),
        ("For each product, give me the name, the price (in euros) and a link to it", "name price link"),
        ("name and price of each product, and the SKU from its detail page", "name price sku"),
        ("the books and their prices", "name price"),
        ("names and prices", "name price"),
        ("who is hiring and what it pays", "company salary"),
        ("events (name, date and time, venue)", "name date_time venue"),
        ("forums with name, thread and post counts", "name thread_count post_count"),
        ("videos with name, title and view counts", "name title view_counts"),
        ("each event's name, start and end dates, please", "name start_date end_date"),
        ("For each flat I want the title and price", "title price"),
        ("all the jobs", ""),
        ("version and link of each release, with its release date", "version link release_date"),
        ("name of each museum along with opening hours", "name opening_hours"),
        ("the headline of each story plus its link", "headline link"),
        ("product titles together with prices", "product_titles price"),
        ("Scrape the job postings. For each one, get title, company, salary.", "title company salary"),
        ("Product name and price. Also the old price if there is one.", "product_name price old_price"),
        ("Is there any way to get the journal name and ISSN out of this?", "journal_name issn"),
        ("Who is hiring? I need the role and the pay", "role pay"),
        ("title and price. The vintage is shown under the label", "title price vintage"),
        ("list the men's socks: list price, download link and result", "list_price download_link result"),
        ("title (text), price (without VAT), link too", "title price_without_vat link"),
        ("Columns:\n1. Title\n2. Price\n3. Link", "title price link"),
        ("Necessary data is factory name and main products", "factory_name main_products"),
        ("job title company salary", "job_title company salary"),
    ],
)
def test_goal_names_its_columns(goal, names):
    read = read_goal(Wanted(goal=goal))
    assert ([ask.name for ask in read.asks], read.notes) == (names.split(), [])


VALUES = [
    "title",
    "price",
    "vintage",
    "shelf mark",
    "start date",
    "wins",
    "country of origin",
    "number of doors",
    "link",
]
FRAMES = [
    "{}",
    "Please get {}.",
    "{} of each wine",
    "For every wine I need {}",
    "all the wines, with {}",
    "Wines: {}",
    "Scrape the wines. We want {}. Thanks!",
]


@pytest.mark.parametrize("seed", range(200))
def test_no_listed_column_is_lost_however_the_list_is_put(seed):
    chance = random.Random(seed)
    *listed, last = values = chance.sample(VALUES, chance.randint(3, 6))
    start = chance.choice(FRAMES).format(chance.choice([", ", "; ", " | ", " / ", " and ", " + ", "\n- "]).join(listed))
    goal = start.removesuffix(" Thanks!").rstrip(".") + chance.choice(
        [", and ", ", with the ", " plus ", ". Also the ", "; include the ", " as well as "]
    )
    assert [ask.name.replace("_", " ") for ask in read_goal(Wanted(goal=goal + last)).asks] == values


LIKE_TALK = """working hours, our price, my rating, out of stock, US price, task, start, note, other names, click count,
bills included, time on site, special needs provision, fields of study, list price, show time, pull request, result"""


def test_no_name_is_taken_for_talk():
    known = [" ".join(phrase) for phrase in phrase_index("names") if not {"and", "with", "per"} & set(phrase)]
    for name in (*known, *" ".join(LIKE_TALK.lower().split()).split(", ")):
        assert take_apart(f"vintage, {name} and grape").phrases == ["vintage", name, "grape"]


def test_a_remark_makes_no_column_and_is_told():
    read = read_goal(Wanted(goal="I run a wine shop. Get the name and price, no images"))
    assert [ask.name for ask in read.asks] == ["name", "price"]
    assert ["i run a wine shop" in read.notes[0], "no images" in read.notes[1]] == [True, True]


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        ("name and price of products under £20.50", "under £20.50"),
        ("name and price of every product that is in stock", "that is in stock"),
        ("products in Leeds with name and price", "in leeds"),
        ("name and price, sorted by price", "sorted by price"),
        ("name and price, and the sum of all prices", "sum of all"),
        ("top 3 products with name and price", "top 3"),
    ],
)
def test_what_a_config_cannot_do_is_said(goal, words):
    listing = LAYOUTS["cards"].page
    config = map_pages([listing], goal)
    assert [list(row) for row in config.rows(listing)] == [["name", "price"]] * 6
    assert len(config.notes) == 1 and f'"{words}" was not applied' in config.notes[0]


def test_questions_find_values_that_have_no_label():
    assert map_pages([JOBS], "who is hiring and what it pays").rows(JOBS)[1] == {
        "company": "Tom Reed Ltd",
        "salary": "£31,000 a year",
    }


def test_a_goal_with_no_columns_takes_what_the_records_have():
    assert map_pages([JOBS], "all the jobs").rows(JOBS)[1] == {
        "title": "Oak Tray Maker",
        "company": "Tom Reed Ltd",
        "location": "Lyon, UK",
        "salary": "£31,000 a year",
        "url": "http://shop.test/j/1",
    }


def test_a_goal_with_no_columns_takes_a_table_by_its_headers():
    table = LAYOUTS["a table"].page
    assert map_pages([table], "the table").rows(table)[1] == {
        "city": "Lyon",
        "goals_for": 41,
        "ga": 9,
        "coach": "Tom Reed",
    }


def test_types_are_inferred_from_a_goal():
    listing = LAYOUTS["values in attributes"].page
    config = map_pages([listing], "title, rating, date, SKU and picture")
    assert [column.type for column in config.columns] == ["text", "number", "date", "text", "url"]


def test_dates_that_read_both_ways_are_never_guessed():
    listing = Page("http://shop.test/", each(lambda i: card(i, f"<time>0{i + 1}/02/2024</time>")))
    with pytest.raises(MappingError, match="--date-order"):
        map_pages([listing], columns="name,date:date")
    assert map_pages([listing], columns="date:date", date_order="dmy").rows(listing)[0] == {"date": "2024-02-01"}
    inferred = map_pages([listing], "name and date")
    assert inferred.rows(listing)[0]["date"] == "01/02/2024" and "--date-order" in inferred.notes[0]


LACKED = """isbn phone email rating author colour weight sku date location description image
old_price shipping_cost member_price pdf_url warranty"""


@pytest.mark.parametrize("layout", ["cards", "cards with no classes", "a table with a total", "framework state"])
def test_a_column_that_the_site_lacks_is_never_filled(layout):
    for name in LACKED.split():
        assert map_pages([LAYOUTS[layout].page], columns=["name", name]).missing == [name]


@pytest.mark.parametrize("goal", ["name and price of each product", "all the products", "title and link of each post"])
@pytest.mark.parametrize(
    "body",
    [
        "",
        "<h1>No results</h1><p>Try another search.</p>",
        "<h1>About</h1>"
        + each(lambda i: f"<h2>Chapter {NAMES[i]}</h2><p>{'We have made things for many years. ' * 4}</p>", range(3)),
    ],
)
def test_a_page_with_no_records_is_refused(body, goal):
    with pytest.raises(MappingError, match="No records"):
        map_pages([page(body)], goal)


@pytest.mark.parametrize(
    ("example", "cells"),
    [
        ("Lyon", CITIES),
        ("9.50", PRICES),
        ("Mia Wong", PEOPLE),
        ("/p/3", [f"http://shop.test/p/{i}" for i in range(6)]),
    ],
)
def test_an_example_pins_a_column(example, cells):
    listing = page(each(lambda i: card(i, f"<i>{CITIES[i]}</i><p>Thrown for us with {PEOPLE[i]}'s own hands</p>")))
    config = map_pages([listing], columns="name,it", examples={"it": example})
    assert [row["it"] for row in config.rows(listing)] == cells


def test_an_example_that_is_not_on_the_page_is_refused():
    with pytest.raises(MappingError, match=r"example for 'price'.*£1\.23.*title"):
        map_pages([LAYOUTS["cards"].page], columns="name,price", examples={"price": "£1.23"})


@pytest.mark.parametrize("typed", ["name;price", "name | price", "name\tprice", '["name", "price"]', "'name','price'"])
def test_columns_may_be_typed_in_any_usual_form(typed):
    assert [column.name for column in parse_columns(typed)] == ["name", "price"]


def test_columns_without_commas_are_refused():
    with pytest.raises(UsageError, match="commas"):
        map_pages([LAYOUTS["cards"].page], columns="name price")


def test_an_example_is_not_cut_out_of_another_number():
    listing = page(each(lambda i: card(i, f"<i>Rated 4{i}.5 by buyers</i>")))
    assert map_pages([listing], columns="name,it", examples={"it": "43"}).missing == ["it"]


@pytest.mark.parametrize("offer", ["Was $9{i} Now $2{i}", "Was $9{i} Now $2{i} Save $70", "RRP: $9{i}, ours $2{i}"])
def test_the_price_is_not_the_amount_that_it_is_compared_with(offer):
    item = '<li><h3><a href="/p/{i}">{name}</a></h3><p class="price">' + offer + "</p></li>"
    listing = page(f"<ul>{each(lambda i: item.format(i=i, name=NAMES[i]))}</ul>")
    assert [row["price"] for row in map_pages([listing], "name and price").rows(listing)] == list(range(20, 26))


def test_an_endless_goal_is_refused():
    with pytest.raises(UsageError, match="at most"):
        read_goal(Wanted(goal="name, " * 1000))
