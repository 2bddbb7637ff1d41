"""Accounts, birth dates, bank accounts, government IDs and device IDs, with all exact rules on."""

import random

import pytest

from tests.masking.engine import shown, unnumbered


@pytest.mark.parametrize(
    ("frame", "value", "data_class"),
    [
        ("微信号{}", "lanlan_0826", "ACCOUNT"),
        ("蝦皮帳號 {} 被鎖了", "amychen0912", "ACCOUNT"),
        ("用户名 {} 想注销", "sunny_晴天", "ACCOUNT"),
        ("Thanks {}!", "@delia_okafor", "ACCOUNT"),
        ("w/ {} & friends", "@oneduran", "ACCOUNT"),
        ("C:\\Users\\{}\\AppData", "tom.nash", "ACCOUNT"),
        ("Customer: {}, order to follow", "cminh730", "ACCOUNT"),
        ("D.O.B: {}", "14th of March 1987", "BIRTH_DATE"),
        ("I was born on the {}", "3rd of May, 1980", "BIRTH_DATE"),
        ("It won't accept {} as my birth date", "29/02/1996", "BIRTH_DATE"),
        ("{}出生，中国国籍", "1972 年 9 月", "BIRTH_DATE"),
        ("{}生", "民國76年3月14日", "BIRTH_DATE"),
        ("{}生的", "一九五一年农历八月初三", "BIRTH_DATE"),
        ("Bank: Chase\nAccount: {}", "483920174655", "BANK_ACCOUNT"),
        ("BSB {}", "062-000", "BANK_ACCOUNT"),
        ("郵局 700 帳號 {}", "0001234-0567890", "BANK_ACCOUNT"),
        ("银行账号：{}", "6217000012345678907", "BANK_CARD"),
        ("SIN {}", "046 454 286", "GOVERNMENT_ID"),
        ("Medicare {}", "2123 45670 1", "GOVERNMENT_ID"),
        ("DL# {}", "D123-4567-8901", "GOVERNMENT_ID"),
        ("NI number: {}", "ab123456c", "GOVERNMENT_ID"),
        ("社保卡号：{}", "A12345678", "GOVERNMENT_ID"),
        ("IMEI: {}", "35-209900-176148-1", "DEVICE_ID"),
        ("vin: {}", "wvwzzz1jzxw000001", "DEVICE_ID"),
        ("mac地址 {}", "a4:5e:60:c1:77:0d", "DEVICE_ID"),
    ],
    ids=ascii,
)
def test_a_value_is_masked_whole_as_its_class(frame, value, data_class):
    assert shown(frame.format(value)) == frame.format(f"<{data_class}1>")


@pytest.mark.parametrize(
    "text",
    [
        "我的会员号是M20260012，订单号20260928001",
        "Member number 88123456, customer ID C-449201, account #4471920",
        "my bank says the payment reference 40817263 failed",
        "建行转账10000000元没到账",
        "生日礼物3月14日前能到吗",
        "Ordered 14/03/2026, founded on 12 March 1998",
        "    @cached_property\n    def total(self):",
        "@Override\npublic void run() {",
        " * @memberOf shop",
        'import x from "@scope/package"',
        "03-17 16:14:02.181  2227  2227 D PowerManagerService: wake",
        "081110 195500 14389 INFO Received block blk_-4433556521525567493",
        "FedEx says 371290485612772 was delivered",
        "listening on 127.0.0.1:8080",
    ],
    ids=ascii,
)
def test_business_ids_other_dates_and_code_stay(text):
    assert shown(text) == text


def in_random_groups(digits, rng):
    """The last group has two digits or more, since a single one after a number is read as a count."""
    cuts = sorted(rng.sample(range(1, len(digits) - 1), rng.randint(2, 4)))
    groups = [digits[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    return rng.choice(" -").join(groups)


@pytest.mark.parametrize(
    ("cue", "start", "length"),
    [
        ("phone number is ", "41", 10),
        ("手机", "139", 11),
        ("卡号", "62", 19),
        ("card number: ", "4", 16),
        ("身份证号", "110105", 18),
        ("SSN ", "2", 9),
        ("passport number ", "5", 9),
        ("bank account ", "4", 12),
        ("NHS number ", "9", 10),
        ("IMEI ", "86", 15),
    ],
    ids=ascii,
)
def test_digits_beside_a_clear_cue_are_hidden_however_they_are_grouped(cue, start, length):
    rng = random.Random(cue)
    numbers = [start + "".join(rng.choices("0123456789", k=length - len(start))) for _ in range(300)]
    texts = [cue + in_random_groups(number, rng) for number in numbers]
    assert [text for text in texts if any(map(str.isdigit, unnumbered(shown(text))))] == []
