import json

import pytest

from masking.matching.known import KnownValue
from masking.matching.ruleset import Ruleset
from tests.masking.engine import all_rules, echoed, rule, shown

ADDRESS = "Flat 3\n88 Harbour Road\nBristol BS1 5TT"


@pytest.mark.parametrize(
    "between", ["<br>", "<BR />\r\n", "</div><div>", "</span></p>\n<p class=a><span>", "\n> "]
)
def test_an_address_runs_over_tags_and_quote_marks(between):
    text = f"Ship to {ADDRESS.replace(chr(10), between)}."
    known = [KnownValue("ADDRESS", ADDRESS.replace("\n", ", "))]
    for options in {"ruleset": all_rules()}, {"known_values": known}:
        assert (shown(text, **options), echoed(text, **options)) == ("Ship to <ADDRESS1>.", [ADDRESS])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<b>138</b>0013<!-- -->8000", "<b><PHONE1>"),
        ("<td>7</td><td>13800138000</td>", "<td>7</td><td><PHONE1></td>"),
        ("<span>7</span><span>13800138000</span>", "<span>7</span><span><PHONE1></span>"),
        ('<a href="mailto:li@example.com">li@example.com</a>', '<a href="mailto:<EMAIL1>"><EMAIL1></a>'),
        ('<a title="a > b" data-x=13800138000>x</a>', '<a title="a > b" data-x=<PHONE1>>x</a>'),
        ("<!-- 13800138000 --><b 13900139000", "<!-- <PHONE1> --><b <PHONE2>"),
        ('<p title="13800138000>x<p>', '<p title="<PHONE1>>x<p>'),
        ("<b@example.com>", "<<EMAIL1>>"),
        ('<span class="phone">5550142</span>', '<span class="phone"><PHONE1></span>'),
        ("<b>Order ID:</b> 4155550132", "<b>Order ID:</b> 4155550132"),
    ],
)
def test_no_markup_hides_a_value(text, expected):
    assert shown(text) == expected


def test_markup_never_joins_two_messages():
    assert (
        shown("138 0013<br> ", " <br>8000", "<b", "r>13800138000") == "138 0013<br> | <br>8000|<b|r><PHONE1>"
    )


def test_an_owners_pattern_may_spell_out_tags():
    member = Ruleset([rule(pattern=r"<b>(?P<value>\d+)</b>")])
    assert shown("<p><b>12</b> 34</p>", ruleset=member) == "<p><b><MEMBER1></b> 34</p>"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (json.dumps({"name": "王芳", "zip": None}), "王芳"),
        ("Dear Sarah O&#39;Connor, hello", "Sarah O'Connor"),
        ("Dear Sarah&nbsp;<b>Connor</b>, hello", "Sarah Connor"),
        ("<p>Call<br>+44 20 \n7946 0958</p>", "+44 20 7946 0958"),
        ("<p>Call<br>+44 20 7946\r\n0958</p>", "+44 20 7946 0958"),
        ("?email=tom.baker%40example.com", "tom.baker@example.com"),
        ("> 1200 Brickell Ave\n> Apt 14B\n> Miami, FL 33131", "1200 Brickell Ave\nApt 14B\nMiami, FL 33131"),
        (f"{'Wrapped text. ' * 4}Call +44 20 \r\n7946 0958 today", "+44 20 7946 0958"),
        (f"Earlier:\n> {'Wrapped text. ' * 4}Call +44 20\n> 7946 0958 today", "+44 20 7946 0958"),
        (f"Subject: {'Wrapped text ' * 4}+44 20\r\n 7946 0958\r\nTo: x", "+44 20 7946 0958"),
        (f"format=flowed; delsp=yes\n\n{'x' * 60} li@exam \nple.com", "li@example.com"),
    ],
)
def test_a_draft_gets_the_plain_value(text, value):
    assert echoed(text, ruleset=all_rules()) == [value]


def test_a_link_comes_back_with_its_own_escapes():
    link = Ruleset([rule(data_class="LINK", pattern=r"https://[^\s\"]+", boundary="none", ignore_case=True)])
    url = "https://a.example/my%20photo?to=li%40example.com&sig=A%2Bb"
    spellings = [f'<a href="{url.replace("&", "&amp;")}">', json.dumps(url).replace("/", r"\/"), url.lower()]
    assert echoed(*spellings, ruleset=link) == [url, url, url.lower()]
