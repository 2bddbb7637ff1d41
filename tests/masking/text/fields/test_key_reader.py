import json
from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest
import yaml

from masking.matching.ruleset import Ruleset
from tests.masking.engine import all_rules, echoed, exact_rules, rule, shown, unnumbered

RECORD = {
    "order_id": "4155550132",
    "first_name": "Sky",
    "lastName": "van der Berg",
    "product name": "Blue Mug",
    "收货人": "高山",
    "address2": "Apt 14B",
    "ZIP": "33131",
    "billing-phone": "5550142",
    "dob": "1987-03-14",
    "created": "2026-01-02",
}
PERSONAL = ["Sky", "van der Berg", "高山", "Apt 14B", "33131", "5550142", "1987-03-14"]


def xml(record, as_attributes=False):
    named = {key.replace(" ", "_"): value for key, value in record.items()}
    root = ElementTree.Element("row", named if as_attributes else {})
    for key, value in () if as_attributes else named.items():
        ElementTree.SubElement(root, key, {"lang": "en"} if key == "ZIP" else {}).text = value
    return ElementTree.tostring(root, "unicode")


def lines(form):
    return lambda record: "\n".join(form.format(*pair) for pair in record.items())


FORMATS = {
    "json": json.dumps,
    "compact json": lambda record: json.dumps(record, separators=",:", ensure_ascii=False),
    "nested json": lambda record: json.dumps({"customer": record}, indent=2),
    "json in json": lambda record: json.dumps({"payload": json.dumps(record)}),
    "json in a cell": lambda record: 'order,data\n1,"' + json.dumps(record).replace('"', '""') + '"',
    "json in a form": lambda record: urlencode({"payload": json.dumps(record)}),
    "pairs": lambda record: json.dumps([{"name": key, "value": value} for key, value in record.items()]),
    "python": repr,
    "yaml": lambda record: yaml.safe_dump({"rows": [record]}, sort_keys=False),
    "unicode yaml": lambda record: yaml.safe_dump(record, sort_keys=False, allow_unicode=True),
    "xml": xml,
    "xml attributes": lambda record: xml(record, as_attributes=True),
    "form": urlencode,
    "inputs": lines('<input name="{}" type="text" value="{}">'),
    "labels": lines("{}: {}"),
    "bold labels": lines("**{}:** {}"),
    "chinese labels": lines("{}：{}"),
    "labels above": lines("{}:\n{}\n"),
    "html labels": lines("<p><b>{}:</b>&nbsp;{}</p>"),
    "html rows": lines("<tr><th>{}</th><td>{}</td></tr>"),
}


@pytest.mark.parametrize("write", FORMATS.values(), ids=FORMATS)
def test_a_key_decides_for_its_value(write):
    assert echoed(write(RECORD)) == PERSONAL


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"name": {"first": "Sky", "last": "Stone"}}', '{"name": {"first": "<NAME>", "last": "<NAME>"}}'),
        ('{"customer": {"id": 4, "name": "Sky"}}', '{"customer": {"id": 4, "name": "<NAME>"}}'),
        ('{"name": "Sky", "zip": "33131"}', '{"name": "<NAME>", "zip": "<ADDRESS>"}'),
        ('{"zip": "33131", "items": [{"name": "Mug"}]}', '{"zip": "<ADDRESS>", "items": [{"name": "Mug"}]}'),
        (
            '{"phone": {"type": "home", "number": "5550142"}}',
            '{"phone": {"type": "home", "number": "<PHONE>"}}',
        ),
        ('{"order_ids": ["4155550132", "4155550133"]}', '{"order_ids": ["4155550132", "4155550133"]}'),
        ("surnames:\n- Stone\n- Green\nplan: Pro", "surnames:\n- <NAME>\n- <NAME>\nplan: Pro"),
        (
            "name:\n  first: Sky\n  last: Stone\nplan: Pro",
            "name:\n  first: <NAME>\n  last: <NAME>\nplan: Pro",
        ),
        ("<a:Surname><![CDATA[Stone]]></a:Surname>", "<a:Surname><![CDATA[<NAME>]]></a:Surname>"),
        ('<field name="surname">Stone</field>', '<field name="surname"><NAME></field>'),
        ('<Customer FirstName="Hope" LastName="Stone">', '<Customer FirstName="<NAME>" LastName="<NAME>">'),
        ('<address zip="33131">The Mill</address>', '<address zip="<ADDRESS>"><ADDRESS></address>'),
        (
            '<input id="order" name="surname" value="Stone">',
            '<input id="order" name="surname" value="<NAME>">',
        ),
        ('<span class="surname">Stone</span>', '<span class="surname"><NAME></span>'),
        ("user%5Bsurname%5D=Stone&x=1", "user%5Bsurname%5D=<NAME>&x=1"),
        ("First Name: Sky Last Name: Stone Plan: Pro", "First Name: <NAME> Last Name: <NAME> Plan: Pro"),
        ("First name\nSky\nLast name\nStone\nPlan\nPro", "First name\n<NAME>\nLast name\n<NAME>\nPlan\nPro"),
        ("收货人：高山，电话：5550142，尽快", "收货人：<NAME>，电话：<PHONE>，尽快"),
        ("【收货人】：高山\n【备注】：尽快", "【收货人】：<NAME>\n【备注】：尽快"),
        ("Phone: 415-555-0132 after 5pm", "Phone: <PHONE> after 5pm"),
        ("level=info surname=Stone took=3ms", "level=info surname=<NAME> took=3ms"),
    ],
)
def test_keys_in_other_shapes(text, expected):
    assert unnumbered(shown(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "first_name = models.CharField(max_length=30)",
        "User(first_name=first_name, last_name=form.last)",
        "  lastName: string;\n  address?: Address;",
        '{"first_name": ["This field is required."], "last_name": "Last name"}',
        "metadata:\n  name: nginx\n  address: 0x7ffe",
        "Address: I would like to change it, please",
        "联系人：请问什么时候发货",
        "I can't change my address\nPlease help",
    ],
)
def test_code_and_prose_after_a_key_stay(text):
    assert shown(text, ruleset=all_rules()) == text


def test_an_owners_rule_reads_lists_and_pairs():
    member = Ruleset([rule(pattern=r"\d{6}", needs_context=True, context_for=("member",))])
    text = json.dumps(
        {"members": ["111111", "222222"], "fields": [{"key": "Member no.", "value": 333333}]}, indent=2
    )
    assert echoed(text, ruleset=member) == ["111111", "222222", "333333"]


def test_an_explanation_names_the_heading_or_the_word():
    verdicts = exact_rules().explain("id,Surname\n1,Stone\n\nmy cell is 555-0132. Order ID: 415-555-0133")
    cues = {(verdict.rule.id, verdict.kept, verdict.cue) for verdict in verdicts}
    assert {
        ("field.name", True, "Surname"),
        ("phone.cued", True, "cell"),
        ("phone.us", False, "Order ID"),
    } <= cues


def test_rules_may_have_very_many_words_between_them():
    words = [tuple(f"heading {list_} word {n}x" for n in range(2000)) for list_ in "abcdefghijkl"]
    rules = [rule(id=some[0], detector="fields", context_for=some) for some in words]
    assert echoed('{"heading l word 1999x": "Sky"}', ruleset=Ruleset(rules)) == ["Sky"]
