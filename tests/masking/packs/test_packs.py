from functools import cache

import pytest

from masking.errors import RuleError
from masking.evaluate import run_sample
from masking.matching.ruleset import Ruleset
from masking.packs.loader import builtin_rules, dump_pack, parse_pack
from masking.packs.samples import parse_sample


@cache
def everything():
    return Ruleset(builtin_rules())


@pytest.mark.parametrize("rule", builtin_rules(), ids=lambda rule: rule.id)
def test_samples_pass_alone_and_among_all_rules(rule):
    for ruleset in (Ruleset([rule]), everything()):
        results = [run_sample(ruleset, rule, marked) for marked in rule.samples]
        assert [result for result in results if not result.passed] == []
        assert {bool(result.expected) for result in results} == {True, False}


def test_a_pack_survives_a_round_trip_in_any_order():
    rules = builtin_rules()
    text = dump_pack(rules)
    assert dump_pack(reversed(rules)) == text
    assert parse_pack(text) == sorted(rules, key=lambda rule: rule.id)
    assert parse_pack("\ufeff" + text.replace("\n", "\r\n")) == parse_pack(text)


RULE = '[[rules]]\nid = "a"\ndata_class = "A"\n'


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("[[rules]", "bad_pack"),
        (RULE + 'patern = "a"', "bad_pack"),
        ("a = " + "[" * 5000, "bad_pack"),
        ("format = 3", "bad_format"),
        (RULE * 2, "duplicate_id"),
    ],
    ids=lambda text: text[-12:],
)
def test_a_bad_pack_is_refused(text, reason):
    with pytest.raises(RuleError) as caught:
        parse_pack(text)
    assert caught.value.reason == reason


def test_sample_marks():
    assert parse_sample("电话<<138>>，<<<a@b>>> >> x") == ("电话138，<a@b> >> x", [(2, 5), (7, 10)])
    for marked in ("<<open", "<<>>", "<<a <<b>>"):
        with pytest.raises(RuleError):
            parse_sample(marked)
