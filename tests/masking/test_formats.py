"""Whatever plain text hides stays hidden in every format, wherever the format's line breaks fall."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from masking.errors import ScanError
from masking.mask import mask
from masking.matching.known import KnownValue
from tests.data.unseen import load
from tests.masking.engine import echoed, exact_rules
from tests.masking.wrappers import WRAPPERS, hidden_values, leaks

TICKET = (
    "Write to li.wei@example.com about 4111 1111 1111 1111.\n王芳的电话是13800138000, says Zoë O'Neil & co."
)
VALUES = ["li.wei@example.com", "4111 1111 1111 1111", "王芳", "13800138000", "Zoë O'Neil"]
KNOWN = [KnownValue("NAME", "王芳"), KnownValue("NAME", "Zoë O'Neil")]

every_format = pytest.mark.parametrize("wrapper", WRAPPERS.values(), ids=WRAPPERS)


@every_format
def test_values_are_hidden_and_come_back_plain_at_every_line_offset(wrapper):
    for offset in range(77):
        text = "\n".join(f"{'x' * offset} {line}" for line in TICKET.splitlines())
        assert leaks(wrapper, text, VALUES, exact_rules(), KNOWN) == [], offset
        assert [
            value for value in echoed(wrapper.wrap(text), known_values=KNOWN) if value in VALUES
        ] == VALUES


@pytest.fixture(scope="module")
def tickets():
    labelled = [(text, hidden_values(text, spans)) for text, spans in load("tickets_first")[:60]]
    return [(text, values) for text, values in labelled if values]


@every_format
def test_no_labelled_value_that_plain_text_hides_reaches_the_model(wrapper, tickets):
    assert len(tickets) > 25
    assert [value for text, values in tickets for value in leaks(wrapper, text, values)] == []


@pytest.mark.parametrize(
    "name", [name for name, wrapper in WRAPPERS.items() if "Transfer" not in wrapper.wrap("")]
)
def test_text_without_a_value_goes_out_as_it_came(name):
    text = WRAPPERS[name].wrap('订单 A-77 is "late" & <b>lost</b>\n\\o/ 50%')
    assert mask(exact_rules(), [[text]]).texts == [text]


def test_known_values_can_not_multiply_a_request():
    digits = [KnownValue("OTHER", digit) for digit in "0123456789"]
    assert len(mask(exact_rules(), [["1;" * 1000]], known_values=digits).vault) == 1
    with pytest.raises(ScanError, match="single digit"):
        mask(exact_rules(), [["1;" * 10_000]], known_values=digits)


SYNTAX = [
    *"<>\"'\\\n\t =&%+|,;:[]{}()\0",
    "\r\n",
    "> ",
    "<b>",
    "</td>",
    "<td>",
    "<br>",
    '<a href="',
    "<!--",
    "-->",
]
SYNTAX += [
    "=3D",
    "=\n",
    "=E7=8E=8B",
    "=?utf-8?b?546L?=",
    "&amp;",
    "&#0;",
    "%40",
    "\\n",
    "\\u0000",
    "\\ud83d",
    "王",
    "😀",
]
SYNTAX += [
    "Content-Transfer-Encoding: ",
    "base64\n\n",
    "quoted-printable\n\n",
    "aGVsbG8gd29ybGQh",
    "data:;base64,",
]
SYNTAX += ["surname", "zip", "name", "value", "Stone", "a,b\n", "x" * 50, "a+bc+d"]
NOISE = st.lists(st.sampled_from(SYNTAX), max_size=12).map("".join)


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.lists(st.lists(NOISE, min_size=2, max_size=2), min_size=1, max_size=2))
def test_broken_syntax_never_hides_a_value_from_the_scan(surroundings):
    messages = [[before, " li@example.com ", after] for before, after in surroundings]
    masked = mask(exact_rules(), messages, known_values=KNOWN)
    assert len(masked.texts) == len(messages)
    assert all("[[GW_" in text and "li@" not in text for text in masked.texts)
