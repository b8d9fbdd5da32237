import json
from datetime import date
from io import BytesIO

import numpy as np
import pandas as pd
from openpyxl import load_workbook
from python_calamine import CalamineWorkbook

from frontier_lp.files import excel, export


def test_json_has_no_value_that_a_strict_parser_refuses():
    table = pd.DataFrame({"estimate": [1.5, -np.inf, np.inf, np.nan], "name": list("abcd")})
    records = json.loads(export.as_json({"units": table}, ""))["units"]
    assert [record["estimate"] for record in records] == [1.5, None, None, None]


def test_csv_has_a_byte_order_mark_where_excel_needs_one():
    assert export.as_csv(pd.DataFrame({"farm": ["Å"]})) == b"\xef\xbb\xbffarm\r\n\xc3\x85\r\n"
    assert export.as_csv(pd.DataFrame({"farm": ["A"]})) == b"farm\r\nA\r\n"


def test_a_table_too_long_for_a_sheet_goes_on_in_the_next(monkeypatch):
    monkeypatch.setattr(excel, "_SHEET_ROWS", 4)
    table = pd.DataFrame({"change": range(9)})
    book = pd.read_excel(BytesIO(excel.as_excel({"changes": table}, "")), None, engine="openpyxl")
    assert list(book) == ["changes", "changes 2", "changes 3", "summary"]
    assert pd.concat(list(book.values())[:3], ignore_index=True).equals(table)


def test_a_workbook_reads_back_as_it_was_written():
    table = pd.DataFrame(
        {
            "=name": ["=1+1", "{=A1}", " <a & b> ", "_x0041_\x01"],
            "size": [0.1 + 0.2, 1e-300, np.nan, 23488.5],
            "count": pd.array([1, None, 3, 4], "Int64"),
            "mixed": [1, "two", 3.5, True],
            "bound": [np.inf, 1, 2, 3],
            "day": pd.to_datetime(["2021-03-01", None, "2022-01-01", "2023-01-01"]),
        }
    )
    content = excel.as_excel({"units": table, "none": table[:0]}, "")
    book = CalamineWorkbook.from_filelike(BytesIO(content))
    rows = book.get_sheet_by_name("units", load_merged_cells=False).to_python()
    assert rows[0] == list(table.columns)
    assert [row[0] for row in rows[1:]] == table["=name"].tolist()
    assert rows[1][1:] == [0.1 + 0.2, 1, 1, "inf", date(2021, 3, 1)]
    assert rows[2][1:] == [1e-300, "", "two", 1, ""]
    assert rows[4][3] is True
    assert load_workbook(BytesIO(content))["units"]["A2"].data_type == "s"


def test_numbers_in_csv_keep_every_digit():
    values = np.random.default_rng(0).lognormal(0, 30, 200)
    table = pd.DataFrame({"size": [*values, np.nan], "row": range(201)})
    _, *lines, last = export.as_csv(table).decode().split()
    assert [float(line.split(",")[0]) for line in lines] == values.tolist()
    assert last == ",200"
