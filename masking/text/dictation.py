"""Reads numbers given one digit at a time: 一三八零零, `one three eight` and `1 3 8 0 0`."""

import re
from collections.abc import Iterator
from itertools import pairwise

from masking.native_re2 import Expression
from masking.text.characters import CONTINUED, INVISIBLE, Codes

_SPELLINGS = (
    "零 〇 ○ 洞 zero oh",
    "一 幺 壹 one",
    "二 两 兩 贰 貳 two",
    "三 叁 參 three",
    "四 肆 four",
    "五 伍 five",
    "六 陆 陸 six",
    "七 柒 拐 seven",
    "八 捌 eight",
    "九 玖 nine",
)
_DIGITS = {
    word: str(digit) for digit, words in enumerate(_SPELLINGS) for word in (*words.split(), str(digit))
}
_REPEATS = {"double": 2, "triple": 3}
_HAN = "".join(word for word in _DIGITS if not word.isascii())
_WORD = "|".join(word for word in _DIGITS if word.isascii() and word.isalpha())
_SAID = rf"(?:(?:double|triple) )?(?:{_WORD})"
_PAUSE = "[ ,、-]{0,2}"
_RUN = Expression(
    rf"(?:\d{{1,4}}[ -]?){{0,3}}[{_HAN}](?:(?:[ -]?\d){{0,8}}{_PAUSE}[{_HAN}]){{2}}"
    rf"(?:{_PAUSE}[{_HAN}]|[ -]?\d)*"
    rf"|\b(?i:{_SAID}(?:[ ,-]{{1,2}}{_SAID}){{6,}})\b"
    r"|\b\d(?:[ -]\d){6,}\b"
)
_DIGIT = re.compile(rf"(?:(double|triple) )?({_WORD}|[0-9{_HAN}])", re.IGNORECASE)
_MOBILE = re.compile(r"1[3-9]\d{9}")
_SHORTEST = 7
_LONGEST = 64


def _runs(data: bytes) -> Iterator[tuple[int, str]]:
    """Each run of dictated digits, with its offset in characters."""
    position = offset = 0
    for start, end in _RUN.spans(data):
        offset += len(data[position:start].decode())
        run = data[start:end].decode()
        yield offset, run
        position, offset = end, offset + len(run)


def _digits(run: str) -> list[tuple[int, int, str]]:
    """The span in `run` and the value of each digit."""
    digits = []
    for match in _DIGIT.finditer(run):
        start, end = match.span()
        copies = _REPEATS[match[1].lower()] if match[1] else 1
        digit = _DIGITS[match[2].lower()]
        digits += [(start + n, end if n == copies - 1 else start + n + 1, digit) for n in range(copies)]
        if len(digits) > _LONGEST:
            return []
    # In 张三一三八… the first numeral ends a name.
    if not run[0].isascii() and digits[0][2] != "0" and _MOBILE.fullmatch("".join(d[2] for d in digits[1:])):
        return digits[1:]
    return digits if len(digits) >= _SHORTEST else []


def join_digits(data: bytes, codes: Codes) -> list[int]:
    """Writes each dictated number into `codes` as plain digits, and returns where a value may start or end.

    A pause may end a value, and so may the last numerals, which can begin a word (一直, 两个).
    """
    edges = []
    for offset, run in _runs(data):
        digits = _digits(run)
        if not digits:
            continue
        codes[offset + digits[0][0] : offset + digits[-1][1]] = INVISIBLE
        for start, end, digit in digits:
            codes[offset + start] = ord(digit)
            codes[offset + start + 1 : offset + end] = CONTINUED
        breaks = [
            after
            for before, after in pairwise(digits)
            if before[1] < after[0] or run[before[0]].isascii() != run[after[0]].isascii()
        ]
        cuts = [*digits[:2], *digits[-2:], *(breaks if len(breaks) < len(digits) // 2 else ())]
        edges += [offset + start for start, _, _ in cuts] + [offset + digits[-1][1]]
    return edges
