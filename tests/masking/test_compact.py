import json
import re
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from masking.compact import CompactCodes, Expander, holds_code
from masking.errors import DamagedPlaceholder, PlaceholderError, TruncatedPlaceholder, UnknownPlaceholder
from masking.placeholders import placeholder_for, random_ids

IDS = random_ids()
NAME, PHONE = placeholder_for("NAME", next(IDS)), placeholder_for("PHONE", next(IDS))
CODES = CompactCodes(f"{NAME} {PHONE} order 20260928 of Account_100234")
NAME_CODE, PHONE_CODE = CODES.shortened.split()[:2]


def read(pieces, codes=CODES, cut_short=False):
    expander = Expander(codes)
    return "".join(map(expander.feed, pieces)) + expander.finish(cut_short=cut_short)


def verdict(pieces):
    try:
        return read(pieces)
    except PlaceholderError as error:
        return type(error)


@pytest.mark.parametrize(
    "template", ["Dear {0}, call {1}.", "{0}{1}{0}", "{0}您好，电话{1}", "[{0}]'s _{1}_ Na"]
)
def test_an_echo_gives_the_long_placeholders_back(template):
    text = template.format(NAME, PHONE)
    for spelled in (text, json.dumps(f"to\n{text}", ensure_ascii=False)):
        codes = CompactCodes(spelled)
        assert "[[" not in codes.shortened and re.search(r"Phone_\d{6}", codes.shortened)
        assert read([codes.shortened], codes) == read(codes.shortened, codes) == spelled


def test_a_digit_after_a_value_does_not_join_its_code():
    codes = CompactCodes(f"{NAME}2号")
    assert read(codes.shortened, codes) == f"{NAME} 2号"


@pytest.mark.parametrize(
    "damage",
    [
        lambda code: code[:-1],
        lambda code: code + "1",
        lambda code: code.lower(),
        lambda code: code.replace("_", r"\_"),
        lambda code: code.replace("_", " "),
        lambda code: code.upper()[:-1],
        lambda code: code.replace("Phone", "Name"),
        lambda code: code[-6:],
    ],
)
def test_a_damaged_code_fails_closed(damage):
    text = f"Call {damage(PHONE_CODE)} today."
    assert verdict([text]) is verdict(text) is DamagedPlaceholder


def test_another_requests_code_is_unknown_and_is_refused_in_a_request():
    replayed = [CompactCodes(PHONE).shortened for _ in range(3)]
    replayed = next(code for code in replayed if code != PHONE_CODE)
    assert verdict([replayed]) is verdict(["Date_234567"]) is UnknownPlaceholder
    assert holds_code(f"电话{replayed}。") and not holds_code("Address_2 Account_100234")


def test_ordinary_text_passes_and_is_not_held():
    text = "Order_20260928, Account_100234, Address_2, report_2026.pdf, _Name_ and Phone 55012 "
    assert Expander(CODES).feed(text) == read(text) == text


def test_the_output_limit_inside_a_code_is_reported_as_that():
    for length in range(len("Name_"), len(NAME_CODE)):
        with pytest.raises(TruncatedPlaceholder):
            read([f"Dear {NAME_CODE[:length]}"], cut_short=True)
    assert read([f"Dear {NAME_CODE}"], cut_short=True) == f"Dear {NAME}"


@pytest.mark.parametrize(("count", "digits"), [(100, 6), (300, 9)])
def test_no_slip_turns_one_number_into_another(count, digits):
    text = " ".join(placeholder_for("NAME", next(IDS)) for _ in range(count))
    numbers = set(re.findall(r"\d+", CompactCodes(text).shortened))
    assert len(numbers) == count and {len(number) for number in numbers} == {digits}
    for n in numbers:
        slips = {n[:i] + digit + n[i + 1 :] for i in range(digits) for digit in "0123456789"}
        slips |= {n[:i] + n[j] + n[i + 1 : j] + n[i] + n[j + 1 :] for i, j in combinations(range(digits), 2)}
        assert slips & numbers == {n}


FRAGMENTS = [NAME_CODE, PHONE_CODE, PHONE_CODE[-6:], "Name", "Na", "Date", "100234", "12345", *"_\\-1aN好 "]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join), st.integers(1, 7))
def test_the_result_does_not_depend_on_how_the_reply_is_split(text, size):
    assert verdict([text[i : i + size] for i in range(0, len(text), size)]) == verdict([text])
