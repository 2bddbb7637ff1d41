import csv
import html
import io
import json
import random

import pytest

from masking.matching.known import KnownValue
from masking.matching.ruleset import Ruleset
from masking.rule import Action
from tests.masking.engine import all_rules, echoed, rule, shown, unnumbered

SURNAMES = ["Novak", "Stone", "van der Berg", "O'Neil", "Green", "May", "王"]


def delimited(delimiter, **options):
    def write(rows):
        file = io.StringIO()
        csv.writer(file, delimiter=delimiter, **options).writerows(rows)
        return file.getvalue()

    return write


def markdown(rows):
    lines = [f"| {' | '.join(cell.replace(chr(10), '<br>') for cell in row)} |" for row in rows]
    return "\n".join([lines[0], "|" + ":---|" * len(rows[0]), *lines[1:]])


def html_table(rows):
    cell = '<td style="border:solid 1pt">\r\n<p class=MsoNormal>{}<o:p></o:p></p>\r\n</td>'.format
    body = ("".join(cell(html.escape(text).replace("\n", "<br>")) for text in row) for row in rows)
    return f"<table><tbody>\r\n<tr>{'</tr><tr>'.join(body)}</tr></tbody></table>"


TABLES = {
    "commas": delimited(","),
    "all quoted": delimited(",", quoting=csv.QUOTE_ALL),
    "semicolons": delimited(";", lineterminator="\n"),
    "tabs": delimited("\t"),
    "markdown": markdown,
    "html": html_table,
    "arrays": lambda rows: json.dumps(rows, indent=1),
}
SETTINGS = {
    "alone": lambda table: table,
    "in prose": lambda table: f"Hi, here is the list, as promised:\n{table}\nThanks, and sorry",
    "under a title": lambda table: f"\ufeffCustomer export,,,,\n\n{table}",
    "in JSON": lambda table: json.dumps({"id": 123, "export": table, "next": "Kept, too"}),
    "quoted": lambda table: "\n" + "".join(f"> {line}" for line in table.splitlines(keepends=True)),
}


@pytest.mark.parametrize("setting", SETTINGS.values(), ids=SETTINGS)
@pytest.mark.parametrize("write", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize(
    "header",
    ["id,Last Name,note,ssn,Order ID", "ID,SURNAME,Note,SSN,order_id", "序号,收货人,备注,ssn,订单号"],
)
def test_a_heading_decides_for_its_whole_column(header, write, setting):
    rng = random.Random(1)
    notes = ["late", "", 'said "no, thanks"', "two\nlines", "请尽快，谢谢"]
    rows = [
        [str(n), SURNAMES[n % 7], notes[n % 5], str(rng.randrange(10**7, 10**9)), f"41555501{n:02}"]
        for n in range(1, 30)
    ]
    text = setting(write([header.split(","), *rows]))
    assert echoed(text) == [cell for row in rows for cell in (row[1], row[3])]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "id,name,ssn\n1,Ann Lee,078051120\n2,Bob Ray,219099999",
            "id,name,ssn\n1,<NAME>,<SSN>\n2,<NAME>,<SSN>",
        ),
        (
            "姓名,电话,身份证\n高山,65550123,110105900307123\n白云,65550124,110105900307124",
            "姓名,电话,身份证\n<NAME>,<PHONE>,<ID_CARD>\n<NAME>,<PHONE>,<ID_CARD>",
        ),
        ("姓名，电话\n高山，65550123\n白云，65550124", "姓名，电话\n<NAME>，<PHONE>\n<NAME>，<PHONE>"),
        ("姓名 电话\n高山 65550123\n白云 65550124", "姓名 电话\n<NAME> <PHONE>\n<NAME> <PHONE>"),
        ("surname, zip\nStone, 33131\nThanks\n", "surname, zip\n<NAME>, <ADDRESS>\nThanks\n"),
        ("ID  SURNAME  ZIP\n1   Stone    33131", "ID  SURNAME  ZIP\n1   <NAME>    <ADDRESS>"),
        (
            " id | surname\n----+--------\n  1 | Stone\n(1 row)",
            " id | surname\n----+--------\n  1 | <NAME>\n(1 row)",
        ),
        ("surname\nStone\nGreen\nLong\n\nThanks", "surname\n<NAME>\n<NAME>\n<NAME>\n\nThanks"),
        (
            "id,surname\n1,Stone\n\n,\n2,Green\nThanks, all",
            "id,surname\n1,<NAME>\n\n,\n2,<NAME>\nThanks, all",
        ),
        ("id,surname\n1,Stone\n\nsku,product\nA1,Mug", "id,surname\n1,<NAME>\n\nsku,product\nA1,Mug"),
        ("id,note,surname\n1,late, again,Stone", "id,note,surname\n1,late, again,<NAME>"),
        ("key,value\nsurname,Stone\nplan,Pro", "key,value\nsurname,<NAME>\nplan,Pro"),
        ("Surname\tStone\nPhone\t5550142\nPlan\tPro", "Surname\t<NAME>\nPhone\t<PHONE>\nPlan\tPro"),
        ("Surname,Stone\nZip,33131\nPlan,Pro", "Surname,<NAME>\nZip,<ADDRESS>\nPlan,Pro"),
        (
            "| Field | Value |\n|---|---|\n| Surname | Stone |\n| Plan | Pro |",
            "| Field | Value |\n|---|---|\n| Surname | <NAME> |\n| Plan | Pro |",
        ),
        ("name,sku,price\nBlue Mug,A1,4\nRed Mug,A2,5", "name,sku,price\nBlue Mug,A1,4\nRed Mug,A2,5"),
        ("surname,note: x,at@utc,{q100}\nStone,1,2,3", "surname,note: x,at@utc,{q100}\n<NAME>,1,2,3"),
        ("Hi, see: id,surname\n1,Stone", "Hi, see: id,surname\n1,<NAME>"),
        ("id,note,ssn\n1,too late,very sorry,78051120", "id,note,ssn\n1,too late,very sorry,<SSN>"),
        (
            "<tr><th>Order<br>no</th><th>Last<br>name</th></tr><tr><td>1<td>Stone</tr>",
            "<tr><th>Order<br>no</th><th>Last<br>name</th></tr><tr><td>1<td><NAME></tr>",
        ),
        (
            '{"columns": ["id", "surname", "ssn"], "rows": [[1, "Stone", 78051120], [2, null, ""]]}',
            '{"columns": ["id", "surname", "ssn"], "rows": [[1, "<NAME>", "<SSN>"], [2, null, ""]]}',
        ),
        (
            "INSERT INTO t (id, surname) VALUES (1, 'Stone'),\n(2, 'Long');",
            "INSERT INTO t (id, surname) VALUES (1, '<NAME>'),\n(2, '<NAME>');",
        ),
        ("order,qty\ncall 415-555-0132,1", "order,qty\ncall <PHONE>,1"),
        ("请提供姓名，电话\n好的，稍等", "请提供姓名，电话\n好的，稍等"),
    ],
)
def test_tables_as_people_paste_them(text, expected):
    assert unnumbered(shown(text)) == expected


@pytest.mark.parametrize("header", ["", "id,备注\n", "id,地址\n"])
def test_an_address_leaves_the_next_rows_id(header):
    masked = shown(f"{header}99,杭州市文三路88号3栋\n100,杭州市文三路90号5栋", ruleset=all_rules())
    assert masked == f"{header}99,<ADDRESS1>\n100,<ADDRESS2>"


def test_an_address_over_several_columns_keeps_the_rows_shape():
    masked = shown("street,city,state,zip,qty\n12 Elm Street,Portland,OR,97201,3", ruleset=all_rules())
    assert unnumbered(masked).splitlines()[1].split(",")[::4] == ["<ADDRESS>", "3"]


def test_a_heading_switches_the_name_detector_off():
    table = "sku,{}\nA1,Mary Jane Smith"
    found = [echoed(table.format(heading), ruleset=all_rules()) for heading in ("signed by", "product name")]
    assert found == [["Mary Jane Smith"], []]


def test_merged_cells_keep_their_columns():
    table = (
        "<table><tr><th>Team</th><th>Role</th><th>Surname</th></tr>"
        "<tr><td rowspan=2>Blue</td><td>Lead</td><td>Stone</td></tr><tr><td>Aide</td><td>Green</td></tr>"
        '<tr><td colspan="2">Spare</td><td>Long</td></tr></table>'
    )
    assert echoed(table) == ["Stone", "Green", "Long"]


def test_an_owners_rule_reads_headings_too():
    member = rule(pattern=r"\d{6}", needs_context=True, context_for=("member",), context_against=("order",))
    rows = "".join(f"\n{n:06},{n + 500:06}" for n in range(40))
    assert echoed(f"memberNo,order{rows}", ruleset=Ruleset([member])) == [f"{n:06}" for n in range(40)]


def test_a_greedy_pattern_ends_with_its_cell():
    greedy = rule(pattern=r"M-\S+", context_for=("member",))
    assert (
        shown("member,qty,spare\nM-1,2,M-3", ruleset=Ruleset([greedy]))
        == "member,qty,spare\n<MEMBER1>,2,<MEMBER2>"
    )


def test_no_heading_speaks_against_a_known_value():
    known = [KnownValue("PHONE", "4155550132")]
    assert shown("id,Order ID\n1,4155550132", known_values=known) == "id,Order ID\n1,<PHONE1>"


def test_no_heading_speaks_against_a_row_that_has_lost_a_cell():
    assert echoed("id,Order ID,note\n1,4155550132,a\n2,415-555-0133") == ["415-555-0133"]


def test_a_class_that_is_left_visible_does_not_shield_a_column():
    masked = shown("id,username\n1,li@example.com", actions={"EMAIL": Action.NOT_ONBOARDED})
    assert masked == "id,username\n1,<ACCOUNT1>"
