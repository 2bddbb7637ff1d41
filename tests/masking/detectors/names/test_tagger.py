import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from masking.detectors.names import find_names, inside_word
from masking.detectors.names.tagger import BLOCK
from masking.text.reading import SEPARATOR

TICKET = "收件人：欧阳晓峰，请尽快发货。My name is Laura Whitfield and it is late.\n"
PIECES = [*"王李的·-'. \n\0\t😀İß𠮷\ud800", "张伟", "先生", "John", " Smith", "Mr ", "138", TICKET]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join)


def names(text, threshold=0.6):
    return [text[start:end] for start, end in find_names(text, threshold)]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(texts, st.floats(0, 1))
def test_spans_are_ordered_words_on_one_line(text, threshold):
    spans = find_names(text, threshold)
    assert all(before[1] <= after[0] for before, after in pairwise(spans))
    for start, end in spans:
        assert 0 <= start < end <= len(text)
        assert text[start].isalpha()
        assert "\n" not in text[start:end]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(texts)
def test_a_lower_threshold_loses_nothing(text):
    assert set(find_names(text, 0.9)) <= set(find_names(text, 0.6)) <= set(find_names(text, 0.3))


@pytest.mark.parametrize("text", ["", " ", "\n", "\0", "1", "a" * 3 * BLOCK, " " * 3 * BLOCK], ids=len)
def test_text_without_words_has_no_names(text):
    assert names(text) == []


def test_a_name_is_found_once_and_whole_wherever_a_block_ends():
    for before in range(BLOCK - len(TICKET), BLOCK + 2):
        assert names("\n" * before + TICKET) == ["欧阳晓峰", "Laura Whitfield"]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(texts.filter(lambda text: "\0" not in text) | st.sampled_from(["email", "grant", "order"])))
def test_a_message_has_the_same_names_whatever_stands_beside_it(messages):
    assert names(SEPARATOR.join(messages)) == [name for message in messages for name in names(message)]


def test_a_long_text_loses_no_name_and_needs_no_more_memory():
    def measure(copies):
        text = TICKET * copies
        tracemalloc.start()
        count = len(find_names(text, 0.6))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return count, peak

    names(TICKET)
    (_, short_peak), (count, long_peak) = measure(200), measure(3000)
    assert count == 6000
    assert long_peak - short_peak < 200 * count  # The spans themselves.


def test_threads_do_not_disturb_each_other():
    texts = [TICKET[cut:] * 30 for cut in range(24)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(names, texts)) == [names(text) for text in texts]


def test_running_needs_no_training_code():
    code = "import sys, masking.detectors.names as n; n.find_names('x', 0.5); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "masking.detectors.names.tagger" in loaded.split()
    assert not {"masking.detectors.names.training", "torch", "jieba"} & set(loaded.split())


@pytest.mark.parametrize(
    ("text", "name", "inside"),
    [
        ("高峰期别送", "高峰", True),
        ("精神文明建设", "文明", True),
        ("给高峰打电话", "高峰", False),
        ("高峰", "高峰", False),
        ("高峰 期", "高峰", False),
        ("请诸葛亮来", "诸葛", False),
    ],
)
def test_only_a_longer_word_that_is_no_name_hides_a_span(text, name, inside):
    start = text.index(name)
    assert inside_word(text, start, start + len(name)) is inside
