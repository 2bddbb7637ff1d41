import io
import zipfile
from datetime import datetime

import openpyxl
import pytest
from django.core.exceptions import ValidationError
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.common import tables
from rules.common.workbook import MAX_UNPACKED_BYTES

ROWS = [["项目", "负责人"], ["北极星", "张伟, 李娜"], [], ["Polaris", "陶喆"]]


def workbook(*sheets):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def with_sheet(change, declared_size=None):
    source, saved = zipfile.ZipFile(io.BytesIO(workbook(ROWS))), io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            target.writestr(name, change(source.read(name)) if "sheet1" in name else source.read(name))
            if declared_size and "sheet1" in name:
                target.getinfo(name).file_size = declared_size
    return saved.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_csv_as_people_save_it(encoding, newline, separator):
    text = '项目|负责人|/北极星|"张伟, 李娜"/||/ Polaris |陶喆/'.replace("|", separator).replace("/", newline)
    assert tables.read_rows("名单.CSV", text.encode(encoding)) == ROWS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("夜鹰计划", "gb18030"), ("藍鷹計畫", "cp950"), ("隼プロジェクト", "cp932"), ("Müller", "cp1252")],
)
def test_no_encoding_is_guessed_and_each_can_be_chosen(text, encoding):
    with pytest.raises(tables.EncodingNeeded, match="Choose its encoding"):
        tables.read_rows("a.csv", text.encode(encoding))
    assert tables.read_rows("a.csv", text.encode(encoding), encoding) == [[text]]


def test_only_a_listed_encoding_is_tried():
    with pytest.raises(tables.EncodingNeeded):
        tables.read_rows("a.csv", b"a", "unicode_escape")


def test_utf_8_that_looks_odd_is_still_utf_8():
    assert tables.read_rows("a.txt", "A–Z".encode()) == [["A–Z"]]


def test_a_title_does_not_hide_the_separator():
    assert tables.read_rows("a.csv", b"Projects, 2026\na;b\nc;d\n") == [
        ["Projects, 2026"],
        ["a", "b"],
        ["c", "d"],
    ]


def test_one_column_is_not_split_at_a_stray_separator():
    assert tables.read_rows("a.csv", b"one\ntwo;three\nfour\n") == [["one"], ["two;three"], ["four"]]


def test_text_has_one_cell_a_line():
    assert tables.read_rows("a.txt", '甲, "乙\r\n\r\n丙'.encode()) == [['甲, "乙'], [], ["丙"]]


def test_xlsx_cells_read_as_people_see_them():
    data = workbook([*ROWS, [13800138000, 2.0, 2.5, datetime(2026, 3, 1), None, True]])
    assert tables.read_rows("a.xlsx", data) == [*ROWS, ["13800138000", "2", "2.5", "2026-03-01", "", "True"]]


def test_empty_sheets_are_passed_over():
    assert tables.read_rows("a.xlsx", workbook([], ROWS, [[" "]])) == ROWS


def test_a_wrong_declared_range_hides_no_rows():
    assert tables.read_rows("a.xlsx", with_sheet(lambda xml: xml.replace(b"A1:B4", b"A1:A1"))) == ROWS


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.xls", lambda: b"old", "Save the file as"),
        ("a.csv", lambda: b"a" * (tables.MAX_BYTES + 1), "over 4 MB"),
        ("a.txt", lambda: b"\n" * (tables.MAX_ROWS + 1), "rows"),
        ("a.csv", lambda: b"," * tables.MAX_CELLS, "cells"),
        ("a.csv", lambda: b"a," * (tables.MAX_FILLED_CELLS + 1), "filled cells"),
        ("a.csv", lambda: b'a,b\nc,"d\ne,f\n', "quotation mark"),
        ("a.csv", lambda: workbook(ROWS), "isn't Unicode"),
        ("a.xlsx", lambda: workbook(ROWS, ROWS), "Several sheets"),
        ("a.xlsx", lambda: b"a,b", "readable"),
        ("a.xlsx", lambda: with_sheet(lambda xml: xml[:-40]), "readable"),
        ("a.xlsx", lambda: with_sheet(lambda xml: b'<!DOCTYPE w [<!ENTITY a "a">]>' + xml), "readable"),
        ("a.xlsx", lambda: with_sheet(lambda xml: xml + b" " * MAX_UNPACKED_BYTES), "too large"),
        ("a.xlsx", lambda: with_sheet(lambda xml: xml + b" " * MAX_UNPACKED_BYTES, 100), "readable"),
        ("a.xlsx", lambda: with_sheet(lambda xml: xml.replace(b"</row>", b"<c/>" * 400_000)), "too large"),
        ("a.xlsx", lambda: with_sheet(lambda xml: xml.replace(b'<row r="4"', b'<row r="300000"')), "rows"),
    ],
)
def test_a_file_that_cannot_be_read_gets_its_cause(name, make, cause):
    with pytest.raises(ValidationError, match=cause):
        tables.read_rows(name, make())


cells = st.text("'\"=+-@＝,;|\t\n a客", min_size=1, max_size=8).map(str.strip).filter(bool)


@settings(max_examples=200)
@given(st.lists(st.lists(cells, min_size=2, max_size=2), min_size=1, max_size=4))
def test_written_csv_reads_back(rows):
    rows = [["first", "second"], *rows]
    assert tables.read_rows("a.csv", tables.write_csv(rows)) == rows
