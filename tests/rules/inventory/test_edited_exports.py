"""An export that someone edits and imports: nothing is dropped, reverted or misread without a word."""

import io
import secrets

import openpyxl
import pytest

from rules.inventory.changes import FIELD, field_value
from rules.inventory.models import DataClass, Proposal
from rules.inventory.overview import overview
from rules.inventory.sheets import importing, xlsx
from tests.rules.inventory.helpers import RECORD, edit, make_live, point


class Export:
    def __init__(self):
        self.book = openpyxl.load_workbook(io.BytesIO(xlsx.as_xlsx(overview())))

    def set(self, column, value, where="default", sheet="Inventory"):
        """Edits the first row that has a cell equal to `where`, and returns its number."""
        header, *rows = self.book[sheet].iter_rows()
        row = next(row for row in rows if where in [cell.value for cell in row])
        row[[cell.value for cell in header].index(column)].value = value
        return row[0].row

    def preview(self):
        self.book.save(saved := io.BytesIO())
        return importing.preview("a.xlsx", saved.getvalue())


@pytest.fixture
def export():
    make_live(RECORD)
    return Export()


def places(notes):
    return [(note.row, note.column) for note in notes]


def changed(shown):
    return {key: value for each in shown.plan.edits for key, value in each.values.items()}


def typed(text):
    return importing.preview("a.csv", text.encode())


def test_an_old_export_keeps_what_a_colleague_changed_and_says_so(export):
    edit({"owner": "Sales", "PHONE": "block", f"{FIELD}ticket.body": None, "tools": []})
    export.set("Purpose", "Summaries")
    shown = export.preview()
    assert (changed(shown), shown.errors) == ({"purpose": "Summaries"}, [])
    assert [note.column for note in shown.ignored_cells] == ["Owner", "Source field", "Classification"]
    assert "Owner: Customer care → Sales" in shown.ignored_cells[0].message


def test_a_cell_that_both_changed_is_a_conflict_until_its_stamp_is_cleared(export):
    edit({"owner": "Sales", "retention": "30 days"})
    row = export.set("Owner", "Billing")
    export.set("Retention", "30 days")
    assert places(export.preview().errors) == [(row, "Owner")]
    export.set("Export stamp", None)
    assert changed(export.preview()) == {"owner": "Billing"}


def test_edits_to_what_only_reports_are_named(export):
    expected = [
        (export.set("Remarks", "Please block cards"), "Remarks"),
        (export.set("Phone number", "Block", sheet="Live now"), "Sheet “Live now”, Phone number"),
        (export.set("Live now", "Block", "EMAIL"), "Live now"),
        (export.set("Data class name", "Mobile", "IP"), "Data class name"),
        (export.set("Retention", None), "Retention"),
    ]
    shown = export.preview()
    assert (changed(shown), shown.errors) == ({}, [])
    assert sorted(places(shown.ignored_cells)) == sorted(expected)


def test_a_release_after_the_export_is_no_edit_to_its_live_cells(export):
    make_live({"PHONE": "block"})
    assert [note.column for note in export.preview().ignored_cells] == ["Classification"]


def test_an_export_without_stamps_is_flagged_and_its_live_cells_are_still_compared():
    shown = typed("Entry point,Data class,Live now\ndefault,PHONE,Block\ndefault,EMAIL,检测并替换")
    assert shown.is_unstamped_export
    assert places(shown.ignored_cells) == [(2, "Live now")]


def test_a_typed_sheet_that_sets_a_value_back_withdraws_its_proposal(reviewer):
    edit({"PHONE": "not_onboarded"})
    shown = typed("Entry point,Data class,Classification\ndefault,PHONE,Default")
    assert shown.planned[0].withdrawn == list(Proposal.objects.pending())
    importing.apply(reviewer, shown.plan, "Set back")
    assert Proposal.objects.get().status == "withdrawn"


@pytest.mark.parametrize(
    ("code", "name", "hint"),
    [
        ("BANK_CRAD", "Bank card number", "belongs to Bank card number (BANK_CARD)"),
        ("CARDS", "银行卡号", "belongs to Bank card number (BANK_CARD)"),
        ("CARDS", " BANK CARD NUMBER ", "belongs to Bank card number (BANK_CARD)"),
        ("BANK_CRAD", "Cards", "Did you mean Bank card number (BANK_CARD)"),
        ("EMIAL", "Mail", "Did you mean E-mail address (EMAIL)"),
        ("ID_CARD", "Bank card number", "the name means Bank card number (BANK_CARD)"),
        ("LOYALTY", "Member number", "belongs to Member number (MEMBER_ID)"),
    ],
)
def test_a_mistyped_code_or_a_taken_name_is_an_error_in_its_row(code, name, hint):
    header = "Entry point,Data class,Data class name,Classification\ndefault,MEMBER_ID,Member number,Block"
    shown = typed(f"{header}\ndefault,{code},{name},Block")
    assert [(error.row, hint in error.message) for error in shown.errors] == [(3, True)]
    assert list(shown.plan.new_classes) == ["MEMBER_ID"]


def test_a_slip_in_an_id_adds_no_entry_point():
    edit({}, "desk-12")
    shown = typed("Entry point,Owner\ndefualt,A\ndesk_12,A\ndesk-21,A\nsms,A\nsms.,A")
    assert [(error.row, error.message.split()[9]) for error in shown.errors] == [
        (2, "default?"),
        (3, "desk-12?"),
        (6, "sms?"),
    ]


def test_a_second_column_of_remarks_is_ignored():
    shown = typed("Entry point,Remarks,Owner,Remarks\ndefault,,Sales,Ask Li")
    assert (changed(shown), shown.ignored) == ({"owner": "Sales"}, ["Remarks"])


def test_a_class_is_found_by_either_of_its_names():
    DataClass.objects.create(code="MEMBER_ID", name="Member, gold", chinese_name="会员号")
    shown = typed('Entry point,Source field,Data class\ndefault,a,会员号\ndefault,b,"member, gold"')
    assert list(changed(shown).values()) == [field_value("", ["MEMBER_ID"])] * 2


def test_what_saving_would_refuse_is_an_error_in_its_row():
    connection = f"postgres://app:{secrets.token_hex(8)}@db.example.com/crm"
    shown = typed(
        "Entry point,Source system,Output-only tools,Data class,Classification\n"
        f"default,{connection}\nsms,,Reply\ndefault,,,LINK,Not onboarded"
    )
    assert places(shown.errors) == [(2, "Source system"), (3, "Output-only tools"), (4, "Classification")]
    assert connection not in str(shown.errors)


def test_lists_are_cleared_only_by_their_own_words(reviewer):
    make_live({"tools": ["a"], "allowed_models": ["stand-in"]})
    shown = typed("Entry point,Allowed tools,Allowed models,Allowed providers\ndefault,None,None,DEFAULT")
    assert changed(shown) == {"tools": [], "allowed_models": ["None"]}
    importing.apply(reviewer, shown.plan, "No tools")
    assert point().tools == []
