import csv
import io
import json
import subprocess
import sys
import tracemalloc
from datetime import UTC, date, datetime
from xml.etree import ElementTree

import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.exports import workbook
from gluecrawl.exports.write import MEDIA_TYPES, ExportOptions, Table, stream, write_file, write_workbook
from tests.exports.samples import page, pages, table


def export(data, format, **options):
    return b"".join(stream(data, format, ExportOptions(**options)))


def read_csv(body, **options):
    return list(csv.reader(io.StringIO(body.decode(), newline=""), **options))


@pytest.mark.parametrize("text", ["=2*3", "+A1", "-A1", "@total", " =1", "\t1", "\n=1", "＝1", "-1+1"])
def test_csv_formulas_open_as_text_in_cells_and_headers(text):
    assert read_csv(export(table([{text: text}]), "csv")) == [[f"'{text}"], [f"'{text}"]]


def test_csv_negative_numbers_stay_numbers():
    rows = [{"a": -5, "b": "-5", "c": -0.5, "d": "-"}]
    assert export(table(rows, a="number", c="number"), "csv") == b"a,b,c,d\r\n-5,-5,-0.5,-\r\n"


def test_csv_has_a_byte_order_mark_only_for_excel():
    assert export(table([{"name": "Café"}]), "csv").decode() == "name\r\nCafé\r\n"
    excel = export(table([{"name": "Café", "n": 1}]), "csv", excel=True, separator=";")
    assert excel.decode() == "\ufeffname;n\r\nCafé;1\r\n"


def test_csv_arrays_are_json_lists_and_no_rows_still_gives_a_header():
    assert read_csv(export(table([{"tags": ["é", "b,c"], "n": None}]), "csv"))[1] == ['["é","b,c"]', ""]
    assert export(table([], a="text", b="url"), "tsv") == b"a\tb\r\n"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.fixed_dictionaries({"a": st.text(), "b c": st.text()}), min_size=1))
def test_any_text_survives(rows):
    assert json.loads(export(table(rows), "json")) == rows
    assert [json.loads(line) for line in export(table(rows), "ndjson").splitlines()] == rows
    assert len(ElementTree.fromstring(export(table(rows), "xml"))) == len(rows)
    for got, row in zip(read_csv(export(table(rows), "csv"))[1:], rows, strict=True):
        assert all(cell in (text, f"'{text}") for cell, text in zip(got, row.values(), strict=True))
        assert not any(cell.lstrip().startswith(("=", "+", "@")) for cell in got)


@pytest.mark.parametrize("count", [0, 1, 20_000])
def test_json_is_whole_across_batches(count):
    rows = [{"n": n} for n in range(count)]
    assert json.loads(export(table(rows), "json")) == rows


def test_xml_keeps_odd_names_and_markup_as_text():
    item = ElementTree.fromstring(export(table([{"name": "<b>&", 'a "b"': ["x", "y"]}]), "xml"))[0]
    assert item.findtext("name") == "<b>&"
    assert item[1].get("name") == 'a "b"'
    assert [value.text for value in item[1]] == ["x", "y"]


def test_pages_as_json():
    first = page("http://a.test/")
    assert json.loads(export(pages([first]), "json")) == {"success": True, "totalCrawled": 1, "pages": [first]}
    texts = [page("http://a.test/", "Hi", "text"), page("http://a.test/b", None, "text", status=0, error="timed out")]
    assert json.loads(export(pages(texts, "text"), "json")) == [
        {"url": "http://a.test/", "text": "Hi"},
        {"url": "http://a.test/b", "text": None, "status": 0, "error": "timed out"},
    ]
    assert json.loads(export(pages([page("u", content="urls")], "urls"), "json")) == [{"url": "u"}]


def test_pages_as_text_and_markdown():
    texts = [page("a", "One", "text"), page("b", None, "text", error="HTTP 500")]
    assert export(pages(texts, "text"), "txt") == b"Page a\n\nOne\n\nPage b\n\nError: HTTP 500\n\n"
    assert export(pages([page(url, content="urls") for url in "ab"], "urls"), "txt") == b"Page a\nPage b\n"
    assert export(pages([page("a", "# A"), page("b", "B")]), "md") == b"Page <a>\n\n# A\n\n---\n\nPage <b>\n\nB\n\n"


def test_pages_as_csv():
    header, row = read_csv(export(pages([page("http://a.test/")]), "csv"))
    cells = dict(zip(header, row, strict=True))
    assert (cells["title"], cells["markdown"], cells["links"]) == ("T", "Hello", '["http://a.test/"]')


def test_rows_cannot_be_markdown():
    with pytest.raises(UsageError, match="csv"):
        stream(table([{"a": 1}]), "md")


def test_xlsx_cells_are_typed_and_text_stays_text(tmp_path):
    row = {"f": "=1+1", "n": -5, "id": 12345678901234567, "day": "2024-02-29", "old": "1850-01-01", "r": "<r><</r>"}
    write_file(table([row | {"tags": ["a"]}], day="date", old="date"), tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx")["shop"][2]
    expected = ["=1+1", -5, "12345678901234567", datetime(2024, 2, 29), "1850-01-01", "<r><</r>", '["a"]']
    assert [cell.value for cell in cells] == expected
    assert cells[0].data_type == "s"


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.text("a_x041 <&>]{}\r\n\0\x1b\uffff😀", min_size=1) | st.integers(-9, 9) | st.none(), min_size=1))
@example(["_x0041_", "_x0041\0", True, 1e-7, *range(30)])
def test_any_cell_survives_in_xlsx(cells):
    row = {f"c{n} <{{}}>": cell for n, cell in enumerate(cells)} | {"last": "end"}
    sheet = openpyxl.load_workbook(io.BytesIO(export(table([row, row], 'R&"D"'), "xlsx")))['R&"D"']
    got = [[unescape(cell) if isinstance(cell, str) else cell for cell in line] for line in sheet.values]
    assert got == [list(row), list(row.values()), list(row.values())]
    assert sheet.freeze_panes == "A2" and sheet["A1"].font.b


def test_workbook_has_a_sheet_a_job_and_overflows_to_more_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 2)
    rows = [{"n": n} for n in range(5)]
    write_workbook([table(rows, "a/b"), table(rows[:2], "A:B"), table([], "x" * 40, n="text")], tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert book.sheetnames == ["a_b", "a_b (2)", "a_b (3)", "A_B (4)", "x" * 31]
    assert [row[0] for sheet in book.worksheets[:3] for row in list(sheet.values)[1:]] == [0, 1, 2, 3, 4]


def test_xlsx_refuses_a_cell_that_excel_would_cut(tmp_path):
    with pytest.raises(GluecrawlError, match=r"Row 1 .* 'body'"):
        write_file(table([{"body": "x" * 32_768}]), tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


def test_parquet_types_fit_the_whole_column(tmp_path):
    first = {"i": 2**60, "f": 1, "day": "2024-01-02", "at": "2024-01-02T03:00:00+01:00", "tags": ["a"], "t": None}
    rows = [first] * 2000 + [first | {"f": 1.5, "t": "x"}]
    write_file(table(rows, i="number", f="number", day="date", at="date", tags="array"), tmp_path / "a.parquet")
    got = pyarrow.parquet.read_table(tmp_path / "a.parquet").to_pylist()
    assert len(got) == 2001
    assert got[-1] == rows[-1] | {"day": date(2024, 1, 2), "at": datetime(2024, 1, 2, 2, tzinfo=UTC)}


@pytest.mark.parametrize("format", MEDIA_TYPES)
def test_every_format_takes_pages(format):
    assert export(pages([page("http://a.test/"), page("http://a.test/b", None, status=0, error="lost")]), format)


@pytest.mark.parametrize("format", ["csv", "json", "jsonl", "xml"])
def test_memory_is_flat(format):
    rows = (json.dumps({"a": "x" * 2000}) for _ in range(4000))
    tracemalloc.start()
    size = sum(map(len, stream(Table("t", [("a", "text")], rows), format)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < size / 5


def test_importing_the_exports_loads_no_heavy_library():
    code = "import sys, gluecrawl.exports.write; print({'turbohtml', 'scrapy', 'pyarrow'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
