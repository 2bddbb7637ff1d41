from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from masking.detectors.addresses import find_addresses
from masking.detectors.addresses.detector import BLOCK
from masking.detectors.addresses.latin_seeds import stretches
from masking.matching.ruleset import Ruleset
from masking.packs.loader import builtin_rules

CHINESE = "浙江省杭州市西湖区文三路88号3幢2单元501室"
LATIN = "Flat 4, 12b Alder Road, Leeds LS1 9ZZ"
PIECES = [
    *"路号栋室市区镇村的在和()-,.#/ \n\0😀İß",
    *(
        "杭州",
        "花园",
        "寄到",
        "12",
        "3",
        "90210",
        "Main",
        " St",
        " Flat ",
        "LS1 9ZZ",
        " Rue ",
        CHINESE,
        LATIN,
    ),
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=40).map("".join)


def values(text, threshold=0.5):
    return [text[start:end] for start, end in find_addresses(text, threshold)]


def hidden(text, threshold):
    return {index for start, end in find_addresses(text, threshold) for index in range(start, end)}


@settings(derandomize=True, max_examples=300, deadline=None)
@given(texts)
def test_spans_are_ordered_apart_and_inside_one_message(text):
    spans = find_addresses(text, 0.5)
    assert all(0 <= start < end <= len(text) and "\0" not in text[start:end] for start, end in spans)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(texts)
def test_a_higher_threshold_never_hides_more(text):
    assert hidden(text, 0.8) <= hidden(text, 0.5) <= hidden(text, 0.2)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(texts, st.sampled_from([CHINESE, LATIN]), texts)
def test_other_messages_change_nothing(before, address, after):
    assert address in values(f"{before}\n\0\n{address}\n\0\n{after}")[len(values(before)) :]


@pytest.mark.parametrize(
    ("text", "highest"),
    [
        ("杭州市西湖区", 0),
        ("文三路", 0.2),
        ("翠竹小区", 0.3),
        ("文三路88号", 0.5),
        ("寄到文三路88号", 0.7),
        (CHINESE, 1),
        (LATIN, 1),
    ],
)
def test_more_evidence_passes_a_higher_threshold(text, highest):
    passed = [tenths / 10 for tenths in range(1, 11) if values(text, tenths / 10)]
    assert max(passed, default=0) == highest


@pytest.mark.parametrize("address", [CHINESE, LATIN])
def test_an_address_across_two_blocks_is_whole(address):
    for inside in range(len(address) + 1):
        assert values("!" * (BLOCK - inside) + address + "!" * 600) == [address]


@pytest.mark.parametrize("separator", ["\n", "; ", "\t"])
@pytest.mark.parametrize(
    "address", [CHINESE, "文三路88号", LATIN, "9 Birch Close", "Damrak 70, 1012 LM Amsterdam"]
)
def test_every_address_in_a_long_list_is_hidden(address, separator):
    text = separator.join([address] * 200)
    covered = hidden(text, 0.5)
    assert not [
        character for index, character in enumerate(text) if character.isalnum() and index not in covered
    ]


@pytest.mark.parametrize("distance", range(40))
def test_a_second_address_is_whole_at_any_distance(distance):
    assert values(f"文三路88号{'了' * (distance + 1)}武林路1234号") == ["文三路88号", "武林路1234号"]


def test_threads_get_the_same_answers():
    samples = [f"{'好' * count}寄到{CHINESE}。Or to {LATIN}." for count in range(200)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(values, samples)) == [[CHINESE, LATIN]] * 200


def test_an_exception_spares_the_shops_own_address():
    [rule] = [rule for rule in builtin_rules() if rule.detector == "addresses"]
    ruleset = Ruleset([msgspec.structs.replace(rule, exceptions=(".*文三路88号.*",))])
    text = f"从{CHINESE}寄到武林路１号"
    assert [text[finding.start : finding.end] for finding in ruleset.find(text)] == ["武林路１号"]


def test_the_rows_of_a_table_of_phone_numbers_are_not_even_tagged():
    rows = "A-20260319-868,Emma Baker,(617) 555-0174,zhao700@example.com,3202.47\n" * 20
    assert stretches(rows, 0, len(rows)) == []


def test_the_numbers_that_open_a_log_line_are_not_worth_tagging():
    log = "03-17 16:14:02.181  2227  2227 D Status: done\n081109 203615 5733 INFO dfs: done\n"
    assert stretches(log, 0, len(log)) == []


@pytest.mark.parametrize(
    "text", ["https://example.com/r/9ce3b73c-b8f0-459f-bfb9-a3e7906535ff\n", "Call +1 415 555 0126\nThanks"]
)
def test_links_and_phone_numbers_are_not_worth_tagging(text):
    assert stretches(text, 0, len(text)) == []
