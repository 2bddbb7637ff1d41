import io

import openpyxl
import pytest
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import translation
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.common import tables
from rules.common.errors import Refused
from rules.inventory.changes import FIELD, field_value, values_of
from rules.inventory.gaps import open_gaps
from rules.inventory.models import DataClass, EntryPoint, Proposal
from rules.inventory.overview import overview
from rules.inventory.sheets import exporting, importing, xlsx
from tests.rules.inventory.helpers import RECORD, approve_all, edit, make_live, make_ready, point

EXPORTS = {"a.csv": exporting.as_csv, "a.xlsx": xlsx.as_xlsx}
NOTHING = importing.ImportPlan([], {})


def preview(text):
    return importing.preview("a.csv", text.encode())


def exported(name):
    return name, EXPORTS[name](overview())


def add_a_full_entry_point():
    DataClass.objects.create(code="MEMBER_ID", name="Member number", chinese_name="会员号")
    values = RECORD | {
        "name": '=HYPERLINK("http://127.0.0.1/")',
        "owner": "客服部, 张伟; 李娜",
        "retention": "0030",
        "may_reveal": True,
        "checks_ticket": False,
        "allowed_models": ["stand-in", "vendor/model-2.5"],
        "tools": ["Reply", "get_order"],
        "output_tools": ["Reply"],
        "PHONE": "block",
        "EMAIL": "replace",
        "MEMBER_ID": "not_onboarded",
        f"{FIELD}@customer.card": field_value("'-1", ["MEMBER_ID", "BANK_CARD"]),
        f"{FIELD}ticket.status": field_value("", []),
    }
    make_live(values, "sms")


@pytest.mark.parametrize("language", ["en", "zh-hans"])
@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_imports_back_unchanged(name, language):
    add_a_full_entry_point()
    edit({"EMAIL": "not_onboarded", "IP": "block"})
    with translation.override(language):
        file = exported(name)
    shown = importing.preview(*file)
    assert (shown.errors, shown.ignored, shown.ignored_cells, shown.plan) == ([], [], [], NOTHING)


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_rebuilds_the_inventory_elsewhere(name, reviewer):
    with transaction.atomic():
        add_a_full_entry_point()
        file, expected = exported(name), values_of(point("sms"))
        transaction.set_rollback(True)
    importing.apply(reviewer, importing.preview(*file).plan, "Move")
    assert {each.setting for each in Proposal.objects.pending()} == {
        "may_reveal",
        "checks_ticket",
        "tools",
        "output_tools",
        "MEMBER_ID",
    }
    assert not point("sms").may_reveal
    approve_all()
    assert values_of(point("sms")) == expected
    assert DataClass.objects.get(code="MEMBER_ID").chinese_name == "会员号"


awkward = st.text(
    st.sampled_from("'\"=+-@,;| a1客\u2028\u00a0#<&") | st.characters(min_codepoint=32, codec="utf-8")
)
lines = awkward.map(lambda text: text[:40].strip()).filter(
    lambda text: text and not {"\ufffe", "\uffff"} & {*text}
)


@settings(max_examples=30)
@given(lines, lines, lines)
def test_any_text_survives_the_round_trip(purpose, path, description):
    with transaction.atomic():
        edit({"purpose": purpose, FIELD + path: field_value(description, ["PHONE"])})
        for name in EXPORTS:
            shown = importing.preview(*exported(name))
            assert (shown.errors, shown.plan) == ([], NOTHING)
        transaction.set_rollback(True)


def test_formulas_stay_text():
    add_a_full_entry_point()
    csv = exporting.as_csv(overview())
    assert csv.startswith("\ufeff".encode())
    assert b"\"'=HYPERLINK(" in csv
    assert b",'@customer.card," in csv
    book = openpyxl.load_workbook(io.BytesIO(xlsx.as_xlsx(overview())))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value]
    assert {cell.data_type for cell in cells} == {"s"}
    assert any(cell.value.startswith("=HYPERLINK") for cell in cells)


def test_an_export_tells_live_from_unpublished_and_pending():
    edit({"PHONE": "block", "EMAIL": "not_onboarded", "PROJECT_NAME": "replace"})
    header, *rows = tables.read_rows(*exported("a.csv"))
    by_class = {
        line.get("Data class"): line for line in (dict(zip(header, row, strict=False)) for row in rows)
    }
    assert (by_class["PHONE"]["Classification"], by_class["PHONE"]["Live now"]) == (
        "Block",
        "Detect and replace",
    )
    assert "isn't published" in by_class["PHONE"]["Remarks"]
    assert by_class["EMAIL"]["Classification"] == "Default"
    assert "Awaiting approval" in by_class["EMAIL"]["Remarks"]
    assert by_class["PROJECT_NAME"]["Live now"] == "Not onboarded"


@pytest.mark.parametrize(
    "text",
    [
        "entry_point,may_reveal,source_field,data_class,classification\nsms,no,body,PHONE,block\nsms,no,body,EMAIL,block",
        "Our inventory\n\nENTRY POINT;Source Field;May Reveal;Data classes;Classification\r\n"
        " SMS ;body;FALSE;phone, E-mail address;BLOCK\r\n;;;;\r\n",
        "入口,来源字段,数据类别,处理方式,可还原\nｓｍｓ,body,电话号码、电子邮箱,,否\n,,PHONE,拦截,\n,,EMAIL,拦截,",
    ],
)
def test_sheets_as_people_type_them(text):
    shown = preview(text)
    assert shown.errors == []
    assert [(each.slug, each.values) for each in shown.plan.edits] == [
        ("sms", {"PHONE": "block", "EMAIL": "block", f"{FIELD}body": field_value("", ["EMAIL", "PHONE"])})
    ]


def test_errors_name_their_row_and_column():
    shown = preview(
        "Title\n"
        "Entry point,Owner,May reveal,Source field,Data class,Classification,Colour\n"
        "sms,Care,perhaps\n"
        "\n"
        "sms,Sales\n"
        "no spaces,Care\n"
        "sms,,,body,PHONES\n"
        "sms,,,,PHONE,hide\n"
        "sms,,,,,block\n"
        "sms,,,,CREDENTIAL,replace\n"
        ",Care\n"
        f"web,{'x' * 201}\n"
        "Total\n"
        "sms,Care,no,body,PHONE,block,red,stray\n"
    )
    assert [(error.row, error.column) for error in shown.errors] == [
        (3, "May reveal"),
        (5, "Owner"),
        (6, "Entry point"),
        (7, "Data class"),
        (8, "Classification"),
        (9, "Data class"),
        (10, "Classification"),
        (11, "Entry point"),
        (12, "Owner"),
        (13, "Entry point"),
        (14, ""),
    ]
    assert shown.ignored == ["Colour"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2", "No header"),
        ("Entry point,Owner\n", "no rows"),
        ("Entry point,Owner,owner\nsms,a,b", "twice"),
        ("Entry point,Owner\n" + "sms,a\n" * 40_001, "over 40000 rows"),
        ("Entry point,Owner\n" + "".join(f"sms{n},a\n" for n in range(301)), "300 entry points"),
    ],
    ids=range(5),
)
def test_a_file_that_cannot_be_read_as_an_inventory(text, cause):
    with pytest.raises(ValidationError, match=cause):
        preview(text)


def test_the_inventory_may_follow_a_cover_sheet():
    book = openpyxl.Workbook()
    book.active.append(["Our inventory"])
    for title in "Data", "Last year":
        book.create_sheet(title).append(["Entry point", "Owner"])
        book[title].append(["sms", title])
    book.save(saved := io.BytesIO())
    shown = importing.preview("a.xlsx", saved.getvalue())
    assert (shown.plan.edits[0].values, shown.ignored) == ({"owner": "Data"}, ["Sheet", "Last year"])


def test_too_many_source_fields():
    text = "Entry point,Source field\n" + "".join(f"sms,field{n}\n" for n in range(201))
    assert "at most 200" in preview(text).errors[0].message


def test_blank_cells_and_missing_rows_change_nothing(reviewer):
    make_ready()
    edit({"allowed_models": ["stand-in"]}, "other")
    text = "Entry point,Owner,Allowed models,Source field,Data class\ndefault,,,ticket.body,\nother,,,,"
    assert preview(text).plan == NOTHING
    assert {gap.slug for gap in open_gaps()} == {"other"}


def test_an_import_saves_nothing_if_the_inventory_moved_since_its_preview(reviewer):
    text = "Entry point,Owner,Data class,Data class name\nnew,Care,MEMBER_ID,Member\ndefault,Care,,"
    plan = preview(text).plan
    edit({"purpose": "Moved"})
    with pytest.raises(Refused, match="Someone changed"):
        importing.apply(reviewer, plan, "Late")
    assert EntryPoint.objects.count() == 1
    assert not DataClass.objects.filter(code="MEMBER_ID").exists()


def test_a_preview_belongs_to_whoever_uploaded_it(reviewer, root):
    sealed = importing.seal(reviewer, NOTHING)
    assert importing.unseal(reviewer, sealed) == NOTHING
    for user, text in (root, sealed), (reviewer, sealed[:-1]):
        with pytest.raises(Refused):
            importing.unseal(user, text)
