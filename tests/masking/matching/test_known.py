import msgspec
import pytest

from masking.errors import Blocked
from masking.mask import mask
from masking.matching.known import MAX_KNOWN_LENGTH, MAX_KNOWN_VALUES, KnownValue, KnownValues
from masking.matching.ruleset import Ruleset
from masking.rule import Action
from tests.masking.engine import pattern_rules, restored, rule, shown


@pytest.mark.parametrize(
    ("kind", "value", "text", "expected"),
    [
        ("NAME", "Li Wei", "LI WEI, li\nwei, Li Weiss", "<NAME1>, <NAME2>, Li Weiss"),
        ("NAME", " Ann ", "Ann's annual plan, an n, ann88", "<NAME1>'s annual plan, an n, <NAME2>"),
        ("NAME", "José", "JOSÉ and Josét", "<NAME1> and Josét"),
        ("NAME", "Jose\u0301", "José", "<NAME1>"),
        ("NAME", "张三", "给张三打电话 %E5%BC%A0%E4%B8%89", "给<NAME1>打电话 <NAME1>"),
        ("NAME", "王五", "王五一二三四五六七", "<NAME1>一二三四五六七"),
        ("NAME", "阿依古丽·买买提", "阿依古丽•买买提，阿依古丽 买买提", "<NAME1>，<NAME2>"),
        ("NAME", "tom", r"C:\Users\tom\a.txt", r"C:\Users\<NAME1>\a.txt"),
        ("NAME", "tom", r"CORP\tom", r"CORP\<NAME1>"),
        ("NAME", "a.*", "abc a.*", "abc <NAME1>"),
        ("PHONE", "+86 10 6555 0123", "订单号 01065550123", "订单号 <PHONE1>"),
        ("PHONE", "(415) 555-0132", "Order ID: (415) 555-0132", "Order ID: <PHONE1>"),
        ("MEMBER", "AB1234567", "xAB1234567y ab-123 4567", "x<MEMBER1>y <MEMBER2>"),
        ("ADDRESS", "文三路88号，3幢", "寄到文三路 88 号3幢吧", "寄到<ADDRESS1>吧"),
        ("NAME", "\u200b -", "a - b", "a - b"),
    ],
)
def test_a_known_value_is_masked(kind, value, text, expected):
    assert shown(text, known_values=[KnownValue(kind, value)]) == expected


@pytest.mark.parametrize("action", list(Action))
def test_it_is_masked_whatever_the_inventory_says(action):
    masked = mask(pattern_rules(), [["13800138000"]], {"PHONE": action}, [KnownValue("PHONE", "13800138000")])
    assert (masked.hits, masked.exposed) == ({"known-values.PHONE": 1}, {})
    assert restored(masked) == ["13800138000"]


def test_overlapping_known_values_leave_nothing():
    known = [KnownValue("NAME", "Ann Lee"), KnownValue("NAME", "Lee Chan"), KnownValue("NAME", "Ann")]
    assert shown("Ann Lee Chan, Ann Leeds", known_values=known) == "<NAME1> <NAME2>, <NAME3> Leeds"


def test_it_can_not_carry_a_credential():
    ruleset = Ruleset([rule(data_class="CREDENTIAL", pattern="sesame")])
    for text, known in (("hi", KnownValue("NAME", "sesame")), ("hi", KnownValue("CREDENTIAL", "hi"))):
        with pytest.raises(Blocked):
            shown(text, ruleset=ruleset, known_values=[known])


@pytest.mark.parametrize(
    "entries",
    [
        [{"type": "name", "value": "x"}],
        [{"type": "NAME\n", "value": "x"}],
        [{"type": "NAME", "value": ""}],
        [{"type": "NAME", "value": "x" * (MAX_KNOWN_LENGTH + 1)}],
        [{"type": "NAME", "value": "x"}] * (MAX_KNOWN_VALUES + 1),
    ],
)
def test_limits(entries):
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(entries, KnownValues)


def test_repr_holds_no_value():
    assert "Wei" not in repr([KnownValue("NAME", "Li Wei"), mask(pattern_rules(), [["Li Wei"]])])
