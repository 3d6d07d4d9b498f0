import json
import random
import re
import subprocess
import sys
from contextlib import suppress
from datetime import date, timedelta

import pytest

from benchmarks import write_currencies
from gluecrawl import Page, map_pages
from gluecrawl.errors import MappingError
from gluecrawl.extract.config import dump_config, load_config
from gluecrawl.extract.numbers import same_unit, unit_of
from gluecrawl.extract.values import converter, split_items
from gluecrawl.mapper.verifying.formats import infer_type, learn_format
from gluecrawl.pages.money import has_currency


def read(type, samples, language=None, order=None, then=None):
    convert = converter(type, learn_format("column", type, samples, language, order))
    return [convert(text) for text in then or samples]


NUMBERS = {
    "$1,299.00": 1299, "1.299,00 €": 1299, "1.299,00 EUR": 1299, "1 299": 1299, "1\u202f299,5 zł": 1299.5,
    "CHF 1'299.–": 1299, "₹1,23,456": 123456, "Rs. 499": 499, "£51.77": 51.77, "12,-": 12, "12€99": 12.99,
    "$19^99": 19.99, "$19.^99": 19.99, "-5": -5, "−3.5%": -3.5, "-$4.20": -4.2, "$-4.20": -4.2, "($1,200)": -1200,
    "(12)": 12, "($4.99/lb)": 4.99, "1.2k": 1200, "3M": 3_000_000, "$2.5bn": 2_500_000_000, "1,5 Mio. €": 1_500_000,
    "1.2万": 12_000, "₹2.5 lakh": 250_000, "1.2m views": 1_200_000, "5 m": 5, "512 MB": 512, "15 mn": 15,
    "€1.50 L": 1.5,
    "₹45 L": 4_500_000, "$4.599": 4.599, "12 km": 12, "85 m²": 85,
    "85 m^2": 85, "45%": 45, "4.5 out of 5 stars": 4.5, "4,5 von 5 Sternen": 4.5, "8.1/10": 8.1,
    "star-rating Three": 3, "★★★★☆": 4, "1½": 1.5, ".5": 0.5, "0.125": 0.125, "0,125": 0.125, "١٢٣٫٥": 123.5,
    "１，２９９円": 1299, "1e-05": 0.00001, "In stock (22 available)": 22, "$12.99 $12.99": 12.99,
    "Mug - 4": 4, "900,484[1]": 900_484, "12.5 km [a][note 2]": 12.5, "Replies [12]": 12, "[7]": 7,
    "Rp 15.000": 15_000, "1.299 €": 1299, "1,299": 1299, "12345678901234567890": 12345678901234567890,
}  # fmt: skip


@pytest.mark.parametrize(("text", "value"), NUMBERS.items())
def test_number(text, value):
    [got] = read("number", [text])
    assert (got, type(got)) == (value, type(value))


@pytest.mark.parametrize(
    "text",
    ["£10 - £20", "10-20", "£30 £25", "2 for $5", "Free", "", "one size", "10^2", "10²", "1.2.3", "2024-03-05",
     "10:30", "3 x 3", "1/2", "555 1234", "nan", "inf", "1" * 400, "1" * 40, "$5. 10 left", "#DIV/0!"],
)  # fmt: skip
def test_no_single_number_is_an_error(text):
    with pytest.raises(ValueError):
        converter("number")(text)


@pytest.mark.parametrize(
    ("samples", "language", "values"),
    [
        (["1.299", "12,50"], "en", [1299, 12.5]),
        (["1,299", "12.50"], "de", [1299, 12.5]),
        (["1.299", "899"], "en", [1299, 899]),
        (["3.125", "2.871"], "en", [3.125, 2.871]),
        (["1,799 €", "1,659 €"], "de", [1.799, 1.659]),
        (["1.299", "2.450"], "de", [1299, 2450]),
        (["1.299,00 €", "$1,299.00"], None, [1299, 1299]),
        (["900k", "1.2m"], "en", [900_000, 1_200_000]),
    ],
)
def test_marks_are_settled_by_the_whole_column(samples, language, values):
    assert read("number", samples, language) == values


def test_a_cell_against_the_columns_decimal_mark_is_an_error():
    with pytest.raises(ValueError):
        read("number", ["$12.50"], then=["12,50 €"])


def test_written_numbers_read_back():
    rng = random.Random(1)
    for _ in range(300):
        group, decimal = rng.choice([",.", ".,", " ,", "'.", "\xa0,"])
        frame = rng.choice(["{}", "${}", "{} €", "EUR {}", "from {} kr per night"])
        values = [rng.randrange(10 ** rng.randint(1, 10)) / 100 for _ in range(5)]
        texts = [frame.format(f"{v:,.2f}".translate({ord(","): group, ord("."): decimal})) for v in values]
        assert read("number", texts, rng.choice([None, "en", "de"])) == values


@pytest.mark.parametrize(
    ("text", "language", "value"),
    [
        ("2024-03-05", None, "2024-03-05"),
        ("2024-03-05T10:00:00.000Z", None, "2024-03-05T10:00:00+00:00"),
        ("2024/3/5", None, "2024-03-05"),
        ("March 5th, 2024", None, "2024-03-05"),
        ("Posted on Tue, 5 Mar 2024 by Ann", "en", "2024-03-05"),
        ("Tue, 05 Mar 2024 14:30:00 +0100", None, "2024-03-05T14:30:00+01:00"),
        ("Mar 5, 2024 at 2:30 PM", None, "2024-03-05T14:30:00"),
        ("Mar 5, 2024 12:05 am", None, "2024-03-05T00:05:00"),
        ("Mar 5, 2024, 7:00 - 9:00 pm", None, "2024-03-05"),
        ("Mar 5, 2024, 10:00-12:00", None, "2024-03-05T10:00:00"),
        ("5 March 2024 - 14:30", None, "2024-03-05T14:30:00"),
        ("05-Mar-24", None, "2024-03-05"),
        ("March 2024", None, "2024-03"),
        ("5. März 2024", "de", "2024-03-05"),
        ("5. März 2024", None, "2024-03-05"),
        ("05.03.2024", None, "2024-03-05"),
        ("05.03.2024 - 14:30 Uhr", "de", "2024-03-05T14:30:00"),
        ("mar. 5 mars 2024", "fr", "2024-03-05"),
        ("1er août 2024", "fr", "2024-08-01"),
        ("5 de marzo de 2024", "es", "2024-03-05"),
        ("5 марта 2024 г.", "ru", "2024-03-05"),
        ("5 października 2024", "pl", "2024-10-05"),
        ("5 listopada 2024", "hr", "2024-10-05"),
        ("2024. március 5.", "hu", "2024-03-05"),
        ("2024年3月5日", "ja", "2024-03-05"),
        ("2024년 3월 5일", "ko", "2024-03-05"),
        ("5 tháng 3, 2024", "vi", "2024-03-05"),
        ("٥ مارس ٢٠٢٤", "ar", "2024-03-05"),
        ("1709632800", None, "2024-03-05T10:00:00+00:00"),
    ],
)
def test_date(text, language, value):
    assert read("date", [text], language) == [value]


@pytest.mark.parametrize(
    ("text", "language", "days"),
    [("3 days ago", None, 3), ("Posted 2w ago", "en", 14), ("Yesterday", None, 1), ("in 2 days", None, -2),
     ("vor 3 Tagen", "de", 3), ("il y a 2 jours", "fr", 2), ("вчера", "ru", 1)],
)  # fmt: skip
def test_relative_date(text, language, days):
    assert read("date", [text], language) == [(date.today() - timedelta(days)).isoformat()]


def test_a_date_without_a_year_in_a_column_of_past_dates_is_past():
    day = date.today() - timedelta(250)
    assert read("date", ["Jan 5, 2020"], then=[f"{day:%b} {day.day}"]) == [day.isoformat()]


@pytest.mark.parametrize(
    "text",
    ["soon", "31/02/2024", "March 5-7, 2024", "5 March - 7 April 2024", "1/13/2024 to 2/14/2024", "30+ days ago",
     "1402/05/12", "令和6年3月5日", "03/04/2024", "9" * 30 + " days ago", "Feb 31", "12", "March 99999999999999999999"],
)  # fmt: skip
def test_no_single_date_is_an_error(text):
    with pytest.raises(ValueError):
        converter("date")(text)


@pytest.mark.parametrize(
    ("samples", "language", "order", "first"),
    [
        (["03/04/2024", "25/04/2024"], "en-US", None, "2024-04-03"),
        (["03/04/2024", "04/25/2024"], "fr", None, "2024-03-04"),
        (["03/04/2024"], "fr", None, "2024-04-03"),
        (["03/04/2024"], "en-GB", None, "2024-04-03"),
        (["03/04/2024"], "en-US", None, "2024-03-04"),
        (["03/04/2024"], "en-US", "dmy", "2024-04-03"),
        (["24/03/04", "24/03/05"], "ja", None, "2024-03-04"),
    ],
)
def test_day_and_month_order_is_settled_by_the_whole_column(samples, language, order, first):
    assert read("date", samples, language, order)[0] == first


@pytest.mark.parametrize("language", [None, "en"])
def test_an_open_order_asks_for_the_option(language):
    with pytest.raises(MappingError, match=r"'posted'.*--date-order"):
        learn_format("posted", "date", ["03/04/2024", "05/06/2024"], language, None)


@pytest.mark.parametrize(
    ("samples", "type"),
    [
        (["£51.77", "£3"], "number"),
        (["1.299,00 €"], "number"),
        (["US$ 5", "12%"], "number"),
        (["£10 - £20", "£5"], "text"),
        (["02134", "10001"], "text"),
        (["9780141036144"], "text"),
        (["iPhone 15", "Pixel 8"], "text"),
        (["5 March 2024", "6 May 2024"], "date"),
        (["03/04/2024"], "date"),
        (["Board meeting of 5 March 2024"], "text"),
        (["Mar 5", "Mar 6"], "text"),
        (["1.2.3", "1.10.20"], "text"),
        ([], "text"),
    ],
)
def test_inferred_type(samples, type):
    assert infer_type(samples, "en") == type


def test_month_names_need_no_dateparser():
    code = (
        "import sys; from gluecrawl.mapper.verifying.formats import *;"
        "read = converter('date', learn_format('d', 'date', ['5 mai 2024'], 'fr'));"
        "print(read('6 août 2024'), 'dateparser' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["2024-08-06", "False"]


@pytest.mark.parametrize("type", ["number", "date"])
def test_any_text_gives_a_value_or_a_value_error(type):
    rng = random.Random(2)
    pieces = [
        *"0123456789",
        *"0123456789 .,-/:'^()½²€$年月日k٣",
        "2024",
        "00",
        " March ",
        " days ago",
        "pm",
        "T",
        "e9",
        "in ",
    ]
    for _ in range(5000):
        with suppress(ValueError):
            value = converter(type)("".join(rng.choices(pieces, k=rng.randint(1, 10))))
            assert isinstance(value, int | float) if type == "number" else re.match(r"\d{4}", value)


def test_footnote_marks_leave_a_column_its_type():
    assert infer_type(["900,484[1]", "12,000"], "en") == "number"
    assert read("date", ["5 March 2024[12]", "2024-03-06[3]", "March 2024[4]"]) == [
        "2024-03-05",
        "2024-03-06",
        "2024-03",
    ]


@pytest.mark.parametrize(
    "items", [["Remote", "$81,000 - $106,000"], ["₹1,23,456", "12,50 €", "new"], ["36", "38", "40"], ["2023", "2024"]]
)
def test_an_array_is_not_split_inside_a_number(items):
    assert split_items([",".join(items)], ",") == split_items([", ".join(items)], ",") == items


@pytest.mark.parametrize(
    ("text", "value"),
    [("(3,400)", -3400), ("( 75 )", -75), ("$(1,200.50)", -1200.5), ("(1,200) €", -1200), ("(3.5%)", -3.5),
     ("(3.5)%", -3.5), ("(1.2M)", -1_200_000), ("(USD 40)", -40), ("1,200-", -1200), ("12.50 −", -12.5),
     ("12.50- €", -12.5), ("－５", -5), ("▼1.2%", -1.2), ("2019-", 2019), ("¥1,200-", 1200), ("499/-", 499)],
)  # fmt: skip
def test_a_negative_is_known_though_the_samples_had_none(text, value):
    assert read("number", ["1,200", "560.25"], then=[text]) == [value]


@pytest.mark.parametrize(
    ("name", "samples", "values"),
    [
        ("reviews", ["(12)", "(1,204)", "0"], [12, 1204, 0]),
        ("net_loss", ["(12)", "(1,204)"], [-12, -1204]),
        ("price", ["€12-", "€40-"], [12, 40]),
        ("debit", ["12,50-", "1.040,00-"], [-12.5, -1040]),
    ],
)
def test_marks_that_every_value_has(name, samples, values):
    assert list(map(converter("number", learn_format(name, "number", samples, None)), samples)) == values


@pytest.mark.parametrize(
    ("text", "value"),
    [("99¢", 0.99), ("85p", 0.85), ("50 cents", 0.5), ("$0.99¢", 0.99), ("From $5 per night", 5), ("12.50", 12.5),
     ("Sale price $8.00 USD", 8), ("$4 + free shipping", 4), ("1億2,000万円", 120_000_000), ("PHP 120", 120),
     ("Back in 3 weeks", None), ("Save 20%", None), ("20%", None), ("Save $5", None), ("$5 off", None),
     ("3 left", None), ("Free shipping over $50", None), ("Noch 2 Stück", None), ("残り3点", None),
     ("Members get this for just $5 this week", None)],
)  # fmt: skip
def test_a_column_of_prices_reads_only_prices(text, value):
    convert = converter("number", learn_format("price", "number", ["$1.50", "$20.00", "Ships in 2 days"], "en"))
    if value is None:
        with pytest.raises(ValueError):
            convert(text)
    else:
        assert convert(text) == value


def test_a_column_of_sentences_is_still_read():
    assert read("number", ["In stock (22 available)"], then=["Only 3 left in stock"]) == [3]
    assert read("number", ["Save $5", "Save $12"]) == [5, 12]
    with pytest.raises(ValueError):
        read("number", ["12.99", "8.50"], then=["Back in 3 weeks"])


@pytest.mark.parametrize("samples", [["١٬٢٣٤٫٥٠ د.إ"], ["₹१,२३४.५०"], ["৳১,২৩৪.৫০"], ["฿๑,๒๓๔.๕๐"], ["۱٬۲۳۴٫۵"]])
def test_other_scripts_digits(samples):
    assert (read("number", samples), infer_type(samples, None)) == ([1234.5], "number")


@pytest.mark.parametrize(
    ("text", "unit"),
    [("€5", "EUR"), ("5 SEK", "SEK"), ("$5", "$"), ("$5 CAD", "CAD"), ("US$5", "USD"), ("5 zł", "PLN"), ("5 kr.", "kr"),
     ("R$ 5", "BRL"), ("PHP 1,299", "PHP"), ("PHP 80", "PHP"), ("Top 10", None), ("12 KM", "km"), ("5%", "%"),
     ("1.2k views", "views"), ("12", None), ("Sold out", None)],
)  # fmt: skip
def test_unit(text, unit):
    assert unit_of(text) == unit


def test_units_that_may_be_one():
    assert all(same_unit(*pair) for pair in [("$", "USD"), ("kr", "SEK"), ("¢", "$"), ("review", "reviews")])
    assert not any(same_unit(*pair) for pair in [("$", "EUR"), ("USD", "SEK"), ("kg", "lb"), ("m", "ms"), ("$", None)])


def test_the_currency_tables_are_cldrs():
    written = json.loads(write_currencies.TARGET.read_bytes())
    assert {"USD", "KES", "XOF"} < set(written["codes"].split()) & set(write_currencies.tables()["codes"].split())
    assert all(has_currency(f"{code} 1,200.00") for code in written["codes"].split())


@pytest.mark.parametrize(
    ("text", "language", "offset"),
    [("14 July 2026 18:30 CEST", None, "+02:00"), ("Jul 14, 2026 6:30 PM EDT", None, "-04:00"),
     ("Jul 14, 2026, 6:30 p.m. ET", None, "-04:00"), ("2026-07-14 18:30:00 (JST)", None, "+09:00"),
     ("14. Juli 2026, 18:30 Uhr MESZ", "de", "+02:00"), ("14 July 2026 18:30 GMT+2", None, "+02:00"),
     ("14 July 2026 18:30 UTC+5:30", None, "+05:30"), ("14 July 2026 18:30 (UTC-0330)", None, "-03:30"),
     ("14 July 2026 18:30-20:00 BST", None, "+01:00"), ("14 July 2026 18:30 Europe/Lisbon", None, "+01:00"),
     ("Tue Jul 14 18:30:00 PDT 2026", None, "-07:00"), ("2026年7月14日 18:30 CST", "zh-CN", "+08:00"),
     ("14 July 2026 18:30 IST", "en-IN", "+05:30"), ("14 July 2026 18:30 IST", "en", ""),
     ("14 juillet 2026 à 18h30 et après", "fr", ""), ("14 July 2026 18:30 Room/Hall", None, "")],
)  # fmt: skip
def test_time_zone(text, language, offset):
    assert read("date", [text], language) == [f"2026-07-14T18:30:00{offset}"]


def test_a_config_of_format_1_learns_its_kind_from_its_samples():
    column = {"name": "price", "type": "number", "selector": "b", "format": {"decimal": "."}, "samples": ["$4.50"]}
    config = load_config(json.dumps({"format": 1, "row_selector": "p", "columns": [column]}))
    page = Page("http://shop.test/", "<p><b>$3.25</b><p><b>Back in 3 weeks</b>")
    assert config.rows(page) == [{"price": 3.25}, {"price": None}]


def test_a_saved_pattern_names_currencies_in_a_word():
    dishes = ["Fish pie", "Leek soup", "Plum tart", "Roast hen", "Oat cake"]
    lines = "".join(
        f"<li><b>{dish}</b><p>{n + 4},50 zł {dish.lower()} for one</p></li>" for n, dish in enumerate(dishes)
    )
    page = Page("http://shop.test/", f"<h1>Menu</h1><ul>{lines}</ul>")
    config = map_pages([page], columns="name,price:number")
    saved = dump_config(config)
    assert "{currency}" in saved and len(saved) < 2000 and load_config(saved) == config
    assert load_config(saved).rows(page)[0] == {"name": "Fish pie", "price": 4.5}
