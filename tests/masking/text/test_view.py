from itertools import accumulate, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from masking.text.view import View


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("Ａ１＠，\u3000\u00a0–—", "A1@,  --"),
        ("1\u200b\u00ad\ufeff2\ufe0f\u20e3٣④𝟝²", "12345²"),
        ("%40 %2540 %E4%B8%AD %31%33", "@ @ 中 13"),
        ("50%41 %13 %ff %", "50%41 %13 %ff %"),
        (r"\n \\n \u0040 \/ \d \ud83d", "\n \n @ / \\d \ufffd"),
        ("&amp; &amp;#64; &#x40; &nbsp; &nope; &#0;", "& @ @   &nope; \ufffd"),
        ("幺三八，零零一三", "1380013"),
        ("一二三四五六", "一二三四五六"),
        ("e\u0301 e\u0323\u0302 1\u03362", "é ệ 12"),
        ("1 2 3 4 5 6 7", "1234567"),
    ],
)
def test_plain_form(source, text):
    assert View([[source]]).text == text


ATOMS = [
    *"a1 ,中一三八零幺%\\&;#\0\n\u200b\u0301１😀",
    "%40",
    "%E4%B8%AD",
    "%25",
    "\\n",
    "\\u4e00",
    "&#49;",
    "&amp;",
]
ATOMS += ["一三八零零", "1 2 3 4 ", "one two three four ", "double five ", "%E2%80%8B"]
TEXT = st.one_of(st.lists(st.sampled_from(ATOMS), max_size=24).map("".join), st.text(max_size=20))


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.lists(TEXT, max_size=3), min_size=1, max_size=3))
def test_each_character_maps_to_its_own_stretch_of_the_source(messages):
    view = View(messages)
    offsets = list(accumulate((len(character.encode()) for character in view.text), initial=0))
    starts, ends = view.source_spans(offsets[:-1], offsets[1:])
    stretches = list(zip(starts, ends, strict=True))

    assert len(view.forms()) == len(messages)
    assert set(view.edges) <= set(offsets)
    assert all(0 <= start < end <= len(view.source) for start, end in stretches)
    assert all(end <= start for (_, end), (start, _) in pairwise(stretches))
    for character, (start, end) in zip(view.text, stretches, strict=True):
        stretch = view.source[start:end]
        # A dictated digit, or an escaped letter, reads differently on its own.
        if not (character.isascii() and character.isalnum()) and character != "\0":
            assert View([[stretch]]).text == character
        elif character.isalpha():
            assert stretch[0] in "%&\\" or View([[stretch]]).text == character
