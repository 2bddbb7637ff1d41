"""What mail programs do to lines: they quote them, and they wrap them in the middle of a value."""

import re
from bisect import bisect_right
from functools import partial

from masking.native_re2 import Expression
from masking.text.offsets import Span
from masking.text.reading import SEPARATOR, Reading

_QUOTE_MARKS = re.compile(r"([\n\x0b] {0,3}(?:> ?)++)")

# These run on Reading.ascii, where `?` stands for any wide character.
_REST = r"[^\n\x00]"
_FLOWED = rf"{_REST}{{24,}}[^\s] \r?\n"  # In format=flowed, a line that goes on ends in one space.
_SOFT_BREAK = rf"{_REST}*[^=\n]=\r?\n"
_FOLDED = rf"[ -]*[\w-]+: {_REST}{{24,}}(?:\n[ \t]+[^\s:][^\n:]*)+$"  # A mail header, or a string in YAML.
# A quoted reply and the source of HTML are wrapped with no mark. These breaks may cut a value.
_CUT_VALUE = (
    rf"{_REST}{{48,}}(?:\d|\d\)|\d[-,]|[A-Z][a-z]+|\bis|\bat)\r?\n[ \t]*[\dA-Z(+]"
    rf"|{_REST}{{48,}}[a-z]\r?\n[ \t]*\d"
    rf"|{_REST}{{20,}}\?\?{_REST}{{0,16}}\r?\n(?:\?|\d)"
    # Without its tags the line may be short. A break that a tag made has no space or CR before it.
    rf"|{_REST}*(?:[^\s] \r?\n[^\s\x00]|\d \d+\r\n\d)"
)
_MARKED = rf"(?:{_FLOWED}|{_SOFT_BREAK})+ ?[^\s\x00]{_REST}*|{_FOLDED}"
_WRAPPED = Expression(rf"(?m)^(?:{_MARKED})")
_WRAPPED_UNMARKED = Expression(rf"(?m)^(?:{_MARKED}|(?:{_CUT_VALUE}){_REST}*)")
WRAPPED_SIGN = r"[^\s] \r?\n[^\s]|=\r?\n|\n[ \t]+[^\s:][^\n:]*(?:\n|$)"
_IS_ROW = re.compile(rb"(?:[^\t|,;\n]*+(?:[\t|]|[,;](?! ))){2}[^\n]*+(?<!=)(?<!=\r)\n\Z").match
_DELETES_SPACE = re.compile(r"""delsp=["']?yes""", re.IGNORECASE).search
_WIDE = r"[\u2e80-\uffef]"  # Chinese and Japanese have no spaces to break a line at.
_BREAK_IN_WORD = re.compile(rf"(=\r?\n|(?<={_WIDE}) ?\r?\n[ \t]*+| ?\r?\n[ \t]*+(?={_WIDE}))")
_BREAK = re.compile(r"( ?\r?\n(?!\0)(?<!\0\n)[ \t]*+)")
_LINE_ENDS = re.compile(r"[\n\x0b]|\Z").finditer


def drop_quote_marks(reading: Reading) -> Reading:
    return reading.substitute(_QUOTE_MARKS, lambda marks: marks[0])


def unwrapped_lines(reading: Reading, unmarked: bool) -> Reading | None:
    """The lines that may have been wrapped, joined again. `unmarked` takes in breaks that show no sign."""
    spans = _paragraphs(reading.ascii, _WRAPPED_UNMARKED if unmarked else _WRAPPED)
    if not spans:
        return None
    lines = reading.copies(spans)
    joined = lines.edit(
        (*match.span(), "") for match in _BREAK_IN_WORD.finditer(lines.text) if not _at_separator(match)
    )
    return joined.substitute(_BREAK, partial(_joiner, deletes_space=_DELETES_SPACE(reading.text) is not None))


def _paragraphs(text: bytes, wrapped: Expression) -> list[Span]:
    spans: list[Span] = []
    position = 0
    while found := wrapped.search(text, position):
        start, end = found
        position = text.rfind(b"\n", 0, end) + 1  # The last line may be wrapped in its turn.
        if _IS_ROW(text, start, position):
            continue
        if spans and start < spans[-1][1]:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _at_separator(match: re.Match[str]) -> bool:
    return "\0" in match.string[max(match.start() - 1, 0) : match.end() + 1]


def _joiner(line_break: str, deletes_space: bool) -> str:
    return "" if deletes_space and line_break[0] == " " else " "


def parted_lines(reading: Reading, joints: list[int]) -> Reading:
    """The lines that hold the joints, with a space at each."""
    ends = [match.start() for match in _LINE_ENDS(reading.text)]
    numbers = [bisect_right(ends, joint) for joint in joints]
    starts = {number: ends[number - 1] + 1 if number else 0 for number in numbers}
    lines = reading.copies((start, ends[number]) for number, start in starts.items())
    shifts, position = {}, 0
    for number, start in starts.items():
        shifts[number] = position - start
        position += ends[number] - start + len(SEPARATOR)
    places = [joint + shifts[number] for joint, number in zip(joints, numbers, strict=True)]
    return lines.edit((place, place, " ") for place in places)
