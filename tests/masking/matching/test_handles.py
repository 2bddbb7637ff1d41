import pytest

from masking.matching.known import KnownValue
from tests.masking.engine import all_rules, echoed


@pytest.mark.parametrize(
    ("name", "handle"),
    [
        ("Delia Okafor", "delia_okafor"),
        ("Delia Okafor", "dokafor"),
        ("Priya Nair", "pnair"),
        ("Delia Okafor", "okafor.d88"),
        ("Delia Okafor", "okafor.d"),
        ("Delia Okafor", "d.okafor"),
        ("Delia Okafor", "TheRealDelia"),
        ("Delia Okafor", "deliao77"),
        ("Delia Okafor", "www.deliaokaforphotos.com"),
        ("José O'Neil", "jose_oneil"),
        ("王小芳", "wangxiaofang88"),
        ("曾伟", "wei.zeng"),
    ],
)
def test_a_name_hides_the_handle_that_spells_it(name, handle):
    text = f"It shows up as {handle}, I think."
    assert echoed(text, known_values=[KnownValue("NAME", name)]) == [handle]
    assert echoed(f"Full name: {name}", text) == [name, handle]


def test_a_name_that_the_tagger_finds_does_too():
    assert echoed("My name is Delia Okafor.", "see dokafor88", ruleset=all_rules())[-1] == "dokafor88"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Mark Stone", "marks, stones, market_id, bookmark2"),
        ("马克", "make it"),
        ("Ann Lee", "annual_plan, sleep_ms"),
    ],
)
def test_words_that_only_hold_its_letters_stay(name, text):
    assert echoed(text, known_values=[KnownValue("NAME", name)]) == []
