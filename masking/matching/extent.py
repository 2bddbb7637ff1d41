"""How far a match of a pattern can reach, which tells how much text around a trigger must be searched."""

import math
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from masking.native_re2 import Expression

_ESCAPE = r"\\(?:[xpP]\{[^}]*\}|x[0-9a-fA-F]{2}|[pP].|[0-7]{1,3}|.)"
_CLASS = r"\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]"
_TOKENS = re.compile(
    r"(?P<quoted>\\Q.*?(?:\\E|\Z))"
    r"|(?P<flags>\(\?[a-zA-Z-]*\))|(?P<open>\((?:\?[a-zA-Z-]*:|\?P?<\w+>)?)|(?P<close>\))|(?P<choice>\|)"
    r"|(?P<repeat>(?:[*+?]|\{\d+(?:,\d*)?\})\??)"
    rf"|(?P<character>{_ESCAPE}|{_CLASS}|.)",
    re.DOTALL,
).finditer
_DOT_MATCHES_ALL = re.compile(r"\(\?[a-zA-Z]*s").search
_IS_NARROW = re.compile(r"(?!\.\Z|\[\^)(?:\\[^DSWpPx0-7]|[^\\\x80-\U0010ffff])*").fullmatch
_WIDEST_CHARACTER = 4
_DEEPEST = 100  # Groups inside groups, each of which takes a call.


class Extent(NamedTuple):
    """The most that a match can hold, or infinity. It may be too high, but never too low."""

    size: float  # In bytes.
    line_breaks: float


def extent_of(source: str) -> Extent:
    """For a pattern that RE2 has accepted."""
    dot_matches_all = _DOT_MATCHES_ALL(source) is not None

    def line_breaks(token: re.Match[str]) -> int:
        return token[0].count("\n") if token["quoted"] else _matches_line_break(token[0], dot_matches_all)

    tokens = list(_TOKENS(source))
    if _depth(tokens) > _DEEPEST:
        return Extent(math.inf, math.inf)
    return Extent(_most(iter(tokens), _size), _most(iter(tokens), line_breaks))


def _most(tokens: Iterator[re.Match[str]], weigh: Callable[[re.Match[str]], int]) -> float:
    """Reads one group, up to its closing bracket."""
    most = before = last = 0.0  # Of the alternatives so far, and of this one's items.
    for token in tokens:
        kind = token.lastgroup
        if kind == "close":
            break
        if kind == "choice":
            most, before, last = max(most, before + last), 0, 0
        elif kind == "repeat":
            times = _most_times(token[0])
            last = last * times if last and times else 0
        elif kind != "flags":
            before, last = before + last, _most(tokens, weigh) if kind == "open" else weigh(token)
    return max(most, before + last)


def _depth(tokens: list[re.Match[str]]) -> int:
    return max(accumulate(bool(token["open"]) - bool(token["close"]) for token in tokens))


def _most_times(repeat: str) -> float:
    if repeat[0] != "{":
        return 1 if repeat[0] == "?" else math.inf
    most = repeat.strip("{}?").rpartition(",")[2]
    return int(most) if most else math.inf


def _size(token: re.Match[str]) -> int:
    if token["quoted"]:
        return len(token[0].encode())
    return 1 if _IS_NARROW(token[0]) and "[:^" not in token[0] else _WIDEST_CHARACTER


@lru_cache(maxsize=1024)
def _matches_line_break(character: str, dot_matches_all: bool) -> bool:
    if len(character) == 1:
        return character == "\n" or (character == "." and dot_matches_all)
    return Expression(character).search(b"\n") == (0, 1)
