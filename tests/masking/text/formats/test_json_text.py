import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from masking.matching.known import KnownValue
from masking.matching.ruleset import Ruleset
from tests.masking.engine import exact_rules, rule, shown


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"phone": 5550142, "n": [13800138000, 2]}', '{"phone": "<PHONE1>", "n": ["<PHONE2>", 2]}'),
        ("[-13800138000.5e3]", '["<PHONE1>"]'),
        ('Log: {"phone": 5550142} ok', 'Log: {"phone": "<PHONE1>"} ok'),
        (r'["{\"phone\": 5550142}"]', r'["{\"phone\": \"<PHONE1>\"}"]'),
        ("13800138000", "<PHONE1>"),
    ],
)
def test_a_placeholder_for_a_number_is_quoted(text, expected):
    assert shown(text) == expected


PIECES = st.sampled_from(
    [*'"\\\n\t ,:{}[]<>=&M1', "<b>", "王", "om", "13800138000", "=?utf-8?q?=22?=", "phone", "=22"]
)
TEXTS = st.lists(PIECES, max_size=8).map("".join)
DOCUMENTS = st.recursive(
    TEXTS | st.sampled_from([13800138000, 1.5, -11, None, True]),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(TEXTS, inner, max_size=4) | inner.map(json.dumps)
    ),
    max_leaves=8,
)
GREEDY = Ruleset([rule(pattern=r"(?s)M.{1,12}|1.?|ru", boundary="none")])


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(DOCUMENTS, max_size=3), st.booleans(), st.sampled_from([None, 1]))
def test_valid_json_stays_valid(document, ascii_only, indent):
    text = json.dumps(document, ensure_ascii=ascii_only, indent=indent)
    for ruleset in exact_rules(), GREEDY:
        sent = shown(text, ruleset=ruleset, known_values=[KnownValue("NAME", "tom")])
        assert len(json.loads(sent)) == len(document)
        assert "13800138000" not in sent or ruleset is not GREEDY
