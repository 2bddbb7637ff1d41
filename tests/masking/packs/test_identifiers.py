"""The built-in identifier rules, together, on the ways that customers type values."""

from pathlib import Path

import pytest
from stdnum import iban, numdb

from masking.evaluate import Counts, Scorer, read_labelled
from tests.masking.engine import pattern_rules, shown, values


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("请回电13800138000谢谢，邮箱是li.wei@example.com麻烦了", "请回电<PHONE1>谢谢，邮箱是<EMAIL1>麻烦了"),
        ("138 0013 8000 / +86-138-0013-8000 / 8613800138000", "<PHONE1> / <PHONE1> / <PHONE1>"),
        ("电话１３８００１３８０００，li＠example.com", "电话<PHONE1>，<EMAIL1>"),
        ("138\u00a00013\u20118000 or 1380\u200b0138000", "<PHONE1> or <PHONE1>"),
        ("手机一三八零零幺三八零零零，即13800138000", "手机<PHONE1>，即<PHONE1>"),
        ("张三一三八零零幺三八零零零", "张三<PHONE1>"),
        ("一三八零零幺三八零零零一直打不通", "<PHONE1>一直打不通"),
        ("张三13800138000一直打不通", "张三<PHONE1>一直打不通"),
        ("周一三五 13800138000", "周一三五 <PHONE1>"),
        ("it's four one five, triple five, oh one three two", "it's <PHONE1>"),
        ("1 3 8 0 0 1 3 8 0 0 0; +44 (0)20 7946 0958; 415-555-0132 ext. 7", "<PHONE1>; <PHONE2>; <PHONE3>"),
        ("https://wa.me/8613800138000", "https://wa.me/<PHONE1>"),
        ("https://crm.example/ticket/13800138000", "https://crm.example/ticket/<PHONE1>"),
        ("座机010-65550123, +44 20 7946 0958, (415) 555-0132", "座机<PHONE1>, <PHONE2>, <PHONE3>"),
        ("退到6217000012345678907或2223000012345671", "退到<BANK_CARD1>或<BANK_CARD2>"),
        ("/u?m=li%40example.com&t=%2B8613800138000", "/u?m=<EMAIL1>&t=<PHONE1>"),
        ("/u?next=%253Fm%253Dli%2540example.com", "/u?next=%253Fm%253D<EMAIL1>"),
        (r'{"n":"hi\nli@example.com"}', r'{"n":"hi\n<EMAIL1>"}'),
        (r'"\u7535\u8bdd13800138000"', r'"\u7535\u8bdd<PHONE1>"'),
        ("&lt;li&#64;example.com&gt;", "&lt;<EMAIL1>&gt;"),
        ("LIKE '%6217000012345678907%' OR '%2223000012345671%'", "LIKE '%<BANK_CARD1>%' OR '%<BANK_CARD2>%'"),
        ("订单20261380013800012，身份证110105199003071239", "订单20261380013800012，身份证<ID_CARD1>"),
        ("订单号20260105123，13800138000", "订单号20260105123，<PHONE1>"),
        ("about my order no. 415-555-0132 is my cell", "about my order no. <PHONE1> is my cell"),
        ("the card for this purchase is 4111111111111111", "the card for this purchase is <BANK_CARD1>"),
        ("QUJD" * 25_000 + " li@example.com", "QUJD" * 25_000 + " <EMAIL1>"),
        ("a" * 70 + "li@example.com", "<EMAIL1>"),
    ],
    ids=lambda text: ascii(text[:24]),
)
def test_value_is_masked_whole(text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "ts=1767225600009",
        "Order ID: 4155550132",
        "A-20260928-17",
        "version 10.2.3.1",
        "https://item.shop.example/13800138000.html",
        "https://shop.example/orders/13800138000",
        "金额三万余元，黄金会员，高度重视",
        "Compare the Orion AP-515 with part Q9H62B",
        "二〇二六年十月一日，一二三四五",
        "trace 9f3a13800138000bc2",
        "0.13800138000 and 13800138000.50",
        "550e8400-e29b-41d4-a716-446655440000",
    ],
)
def test_business_text_stays(text):
    assert shown(text) == text


SIDE_BY_SIDE = (
    "13800138000",
    "139 0013 9000",
    "010-65550123",
    "0571 8888 6666",
    "+44 20 7946 0958",
    "(415) 555-0132",
    "110105199003071239",
    "4111 1111 1111 1111",
    "6217000012345678907",
    "GB82 WEST 1234 5698 7654 32",
    "078-05-1120",
    "203.0.113.7",
    "li@example.com",
)


@pytest.mark.parametrize("separator", [" ", ",", "/", "\n", "、", " - "])
def test_neighbours_do_not_hide_each_other(separator):
    for first in SIDE_BY_SIDE:
        for second in SIDE_BY_SIDE:
            assert values(first + separator + second) == [first, second]


@pytest.mark.parametrize("tail", [" 12/26", " 1226", " 09 27", " 2件", " 2026-01-05"])
@pytest.mark.parametrize("card", ["4111 1111 1111 1111", "6222 0212 3456 7894", "3782 822463 10005"])
def test_a_number_after_a_card_is_left_out(card, tail):
    assert values(f"卡号 {card}{tail}") == [card]


def test_every_country_s_iban():
    countries = [(entry[1], entry[3]["bban"]) for entry in numdb.get("iban").prefixes]
    assert len(countries) > 80
    for country, layout in countries:
        fields = [
            field.split("!")
            for field in layout.replace("n", "n ").replace("a", "a ").replace("c", "c ").split()
        ]
        account = "".join(("B" if kind == "a" else "7") * int(size) for size, kind in fields)
        number = country + iban.calc_check_digits(f"{country}00{account}") + account
        for spelling in (number, iban.format(number)):
            assert values(f"pay {spelling} from today") == [spelling]


def test_labelled_tickets_meet_the_targets():
    scorer = Scorer(pattern_rules())
    for path in Path(__file__).parents[2].glob("data/identifiers_*.jsonl"):
        for _, record in read_labelled(path.read_bytes().splitlines()):
            scorer.add(record)
    counts = sum(scorer.by_type.values(), Counts())
    assert counts.recall >= 0.99
    assert counts.precision >= 0.98
    assert scorer.kept / (scorer.kept + scorer.damaged) >= 0.98
    assert scorer.refused == 0
