"""Writes a first pattern from the values marked in samples, for owners who don't write patterns."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile

from masking.packs.samples import parse_sample
from masking.text.view import plain

_CLASSES = {"digits": r"\d", "upper": "[A-Z]", "lower": "[a-z]"}
_RUN = re.compile(r"(?P<digits>[0-9]+)|(?P<upper>[A-Z]+)|(?P<lower>[a-z]+)|.", re.DOTALL)
_CODE = re.compile(r"[0-9A-Za-z]{4,}")
_PREFIX = re.compile(r"[A-Za-z]+[-_]|[A-Za-z]{2,}")
_MAX_SHAPES = 4
_MAX_FIXED_RUNS = 3  # Of letters or digits, in a code that one sample shows. More look random.


def suggest_pattern(samples: Iterable[str]) -> str:
    """Empty unless the values have a few clear shapes."""
    marked = [text[start:end] for text, spans in map(parse_sample, samples) for start, end in spans]
    values = [value.decode() for value in plain(marked)]
    if not values or not all(re.search("[0-9A-Za-z]", value) for value in values):
        return ""
    prefix = _common_prefix(values)
    if code := _random_code([value.removeprefix(prefix) for value in values]):
        return prefix + code
    shapes = _by_shape(values)
    if len(shapes) > _MAX_SHAPES:
        return ""
    bodies = [value.removeprefix(prefix) for value in values]
    if prefix and len(_by_shape(bodies)) == 1:
        return prefix + _pattern(bodies, has_prefix=False)
    return "|".join(_pattern(members) for members in shapes.values())


def _common_prefix(values: Sequence[str]) -> str:
    """Letters that all the values start with. They are what tells a value from any other code."""
    shared = takewhile(lambda column: len(set(column)) == 1, zip(*values, strict=False))
    prefix = _PREFIX.match("".join(column[0] for column in shared))
    if prefix is None or prefix[0] in values:
        return ""
    # One random code starts with two letters half of the time.
    return prefix[0] if len(set(values)) > 1 or len(prefix[0]) > 2 or not prefix[0].isalpha() else ""


def _by_shape(values: Iterable[str]) -> dict[tuple[str, ...], list[str]]:
    shapes = defaultdict(list)
    for value in values:
        shapes[tuple(run.lastgroup or run[0] for run in _RUN.finditer(value))].append(value)
    return shapes


def _random_code(bodies: Sequence[str]) -> str:
    """Letters and digits in no fixed order, such as 7KQ2M9XA."""
    shapes = _by_shape(bodies)
    runs = max(map(len, shapes))
    is_fixed_order = len(shapes) == 1 and (len(set(bodies)) > 1 or runs <= _MAX_FIXED_RUNS)
    if is_fixed_order or runs < _MAX_FIXED_RUNS or not all(map(_CODE.fullmatch, bodies)):
        return ""
    letters = "".join(span for span in ("A-Z", "a-z") if re.search(f"[{span}]", "".join(bodies)))
    return f"[0-9{letters}]{_count(bodies)}"


def _pattern(values: list[str], has_prefix: bool = True) -> str:
    """For values of one shape."""
    pieces = []
    for position, runs in enumerate(zip(*map(_RUN.finditer, values), strict=True)):
        kind, texts = runs[0].lastgroup, [run[0] for run in runs]
        is_prefix = has_prefix and position == 0 and kind != "digits" and len(set(texts)) == 1
        if kind and not is_prefix:
            pieces.append(_CLASSES[kind] + _count(texts))
        else:
            pieces.append(texts[0] if texts[0] in "- " else re.escape(texts[0]))
    return "".join(pieces)


def _count(runs: Sequence[str]) -> str:
    shortest, longest = min(map(len, runs)), max(map(len, runs))
    return f"{{{shortest},{longest}}}" if shortest < longest else f"{{{shortest}}}" if shortest > 1 else ""
