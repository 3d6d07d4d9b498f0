"""--where, and the filters in a goal."""

import pytest

import gluecrawl
from gluecrawl.errors import UsageError
from gluecrawl.extract.config import Column, Config
from gluecrawl.jobs.options import parse_options
from gluecrawl.jobs.where import Where
from gluecrawl.mapper.goal.conditions import goal_filter, needed_columns
from tests.support.listings import GOAL, card, catalogue, name_of, price_of
from tests.support.site import html

COLUMNS = [("name", "text"), ("price", "number"), ("id", "text"), ("day", "date"), ("tags", "array"), ("a b", "text")]
ROW = {"name": "Moss Mug", "price": 9.5, "id": "7", "day": "2027-01-31", "tags": ["sale", "new"], "a b": None}


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ("price < 20", True),
        ("PRICE < '10' -- cheap", True),
        ("price between 10 and 20", False),
        ("id = 7 and cast(id as real) < 20 and length(name) > 3", True),
        ('name like \'%mug%\' and name = "Moss Mug" and name in ("a", "Moss Mug")', True),
        ("name = ') or ('", False),
        ("day >= '2027' and day > date('2027-02-01', '-7 days')", True),
        ("exists (select 1 from json_each(tags) where value = 'sale')", True),
        ("\"a b\" = 'x'", None),
        ("[a b] is null", True),
    ],
)
def test_expressions(expression, answer):
    assert Where(expression, COLUMNS).holds(ROW) is answer


@pytest.mark.parametrize(
    ("expression", "said"),
    [
        ("prise < 20", "names prise, which is not a column. Use: name, price"),
        ('"prise" < 20', "names prise"),
        ("price < £20", "write numbers bare"),
        ("price < $20", "outside quotes"),
        ("price < '£20'", "price holds numbers"),
        ("id < 20", "id holds text"),
        ("20 > id", "id holds text"),
        ("day > 2027-01-01", "day holds dates"),
        ("day > '31/01/2027'", "day holds dates"),
        ("tags = 'sale'", "tags holds lists"),
        ("price < avg(price)", "aggregate"),
        ("1) or (1", "brackets"),
        ("exists (select 1 from sqlite_master)", "only read"),
        ("exists (select 1 from pragma_database_list)", "only read"),
        ("length(zeroblob(1000000000))", "only read"),
        ("(with recursive n(i) as (select 1 union all select i + 1 from n) select max(i) from n)", "only read"),
        ("replace(" * 12 + "'aaaaaaaa'" + ", 'a', 'aaaaaaaa')" * 12, "time or memory"),
        ("(select count(*) from " + ", ".join(["json_each('[1,2,3,4,5,6,7,8,9]')"] * 14) + ")", "time or memory"),
    ],
)
def test_what_cannot_be_meant_or_afforded_is_refused(expression, said, monkeypatch):
    monkeypatch.setattr("gluecrawl.jobs.where.SECONDS", 0.2)
    with pytest.raises(UsageError, match=said):
        Where(expression, COLUMNS).holds(ROW)


@pytest.mark.parametrize("expression", ["price <", "", "a; drop table jobs", "name = 'x", "a\0", "1 or " * 500 + "1"])
def test_bad_syntax_is_refused_with_the_options(expression):
    with pytest.raises(UsageError, match="filter"):
        parse_options({"where": expression}, "scrape")


def shop_config():
    samples = {"price": ["£5.00"], "availability": ["In stock (3 available)", "Sold out"]}
    types = {"price": "number", "rating": "number", "pages": "number", "weight": "number", "date": "date"}
    names = ["name", "status", "availability", *types]
    columns = [Column(name=n, selector="p", type=types.get(n, "text"), samples=samples.get(n, [])) for n in names]
    return Config(row_selector="li", columns=columns)


@pytest.mark.parametrize(
    ("goal", "expression"),
    [
        ("name and price of products under £20.50.", "price < 20.5"),
        ("name and rating under £1,200", "price < 1200"),
        ("name of each book that costs at least 100 pounds", "price >= 100"),
        ("books between £5 and £10 with name and price", "price BETWEEN 5 AND 10"),
        ("name of each book over 300 pages", "pages > 300"),
        ("name of each book rated 4 or more", "rating >= 4"),
        ("name of each book with 4 stars or more", "rating >= 4"),
        ("name and price of products no more than £20", "price <= 20"),
        ("name and price, max £20", "price <= 20"),
        ("name and price where price<20", "price < 20"),
        ("name and price of products £10-£20", None),
        ("name of each book over 4 stars and under £20", "rating > 4 AND price < 20"),
        ("name of each book with a rating above 3", "rating > 3"),
        ("name of each book where rating >= 4", "rating >= 4"),
        ("name of each post published after 2020", "date >= '2021'"),
        ("name of each issue whose status is new", "status = 'new' COLLATE NOCASE"),
        ("name and price of products under $20", None),
        ("name and price of products under 20", None),
        ("name and price of products not under £20", None),
        ("name and price of products not in stock", None),
        ("name and price of products under £5 or over £50", None),
        ("name of each product with a weight under 2 kg", None),
        ("name of each recipe under 20 minutes", None),
        ("name of each product that is in stock in Leeds", None),
        ("top 3 products with name and price", None),
    ],
)
def test_a_goals_filter_is_turned_or_said_not_to_be(goal, expression):
    config = shop_config()
    assert goal_filter(goal, config) == expression
    assert any("was not applied" in note for note in config.notes) == (expression is None)


def test_in_stock():
    texts = ["In stock (3 available)", "InStock", "Only 2 left", "Out of stock", "Unavailable", "Not available"]
    for words, kept in (("in stock", texts[:3]), ("that are sold out", texts[3:])):
        where = Where(goal_filter(f"name of products {words}", shop_config()), [("availability", "text")])
        assert [text for text in texts if where.holds({"availability": text})] == kept


def test_a_goal_gets_the_column_that_it_filters_by():
    assert needed_columns("name of each product under £20") == ("price",)
    assert needed_columns("name and cost of each product under £20") == ()
    assert needed_columns("name and price of each product") == ()


def test_a_goals_filter_is_shown_and_replayed(cli, site):
    stock = {n: "Out of stock" if n % 3 else "In stock" for n in range(1, 13)}
    cards = "".join(card(n).replace("</li>", f'<p class="stock">{text}</p></li>') for n, text in stock.items())
    site.pages["/"] = html(f'<ul class="products">{cards}</ul>')
    said = cli("scrape", site.url(), "name of each product that is in stock and under £50", "--name", "shop").stderr
    assert "price < 50" in said and "not applied" not in said
    wanted = [name_of(n) for n in stock if stock[n] == "In stock" and price_of(n) < 50]
    assert [row["name"] for row in gluecrawl.run("shop").rows] == wanted and 0 < len(wanted) < 4


def test_a_run_is_judged_before_it_is_filtered(cli, make_site):
    site = make_site(catalogue(pages=12))
    assert "Use: name, price" in cli("scrape", site.url(), GOAL, "--name", "shop", "--where", "x > 1", code=2).stderr
    assert "/?page=12" not in site.requested
    said = cli("scrape", site.url(), GOAL, "--name", "shop", "--where", "price < 20", "-o", "out.csv").stderr
    wanted = [name_of(n) for n in range(1, 49) if price_of(n) < 20]
    assert [row["name"] for row in cli.rows("out.csv")] == wanted and f"kept {len(wanted)} of 48 rows" in said
    cli.scrapy("-a", "job=shop", "-a", "where=price < 0", "-O", "none.csv")
    assert cli.rows("none.csv") == [] and len(cli.rows("out.csv")) == len(wanted)
    site.pages["/"] = html("<p>We have moved to a new shop.</p>")
    cli("run", "shop", "--where", "price < 0", code=4)
