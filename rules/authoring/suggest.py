"""Writes a first pattern from the values marked in samples, for owners who don't write patterns."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from masking.packs.samples import parse_sample
from masking.text.view import plain

_CLASSES = {"digits": r"\d", "upper": "[A-Z]", "lower": "[a-z]"}
_RUN = re.compile(r"(?P<digits>[0-9]+)|(?P<upper>[A-Z]+)|(?P<lower>[a-z]+)|.", re.DOTALL)
_CODE = re.compile(r"(?P<prefix>[A-Za-z]+[-_])?(?P<body>[0-9A-Za-z]{6,})")
_MAX_SHAPES = 4


def suggest_pattern(samples: Iterable[str]) -> str:
    """Empty unless the values have a few clear shapes."""
    marked = [text[start:end] for text, spans in map(parse_sample, samples) for start, end in spans]
    values = [value.decode() for value in plain(marked)]
    shapes: defaultdict[tuple[str, ...], list[list[str]]] = defaultdict(list)
    for value in values:
        runs = list(_RUN.finditer(value))
        shapes[tuple(run.lastgroup or run[0] for run in runs)].append([run[0] for run in runs])
    if not values or not all(re.search("[0-9A-Za-z]", value) for value in values):
        return ""
    if code := _random_code(values):
        return code
    if len(shapes) > _MAX_SHAPES:
        return ""
    return "|".join(_pattern(shape, members) for shape, members in shapes.items())


def _random_code(values: Sequence[str]) -> str:
    """Letters and digits in no fixed order, after a common prefix: GC-7KQ2M9XA."""
    codes = [code for value in values if (code := _CODE.fullmatch(value))]
    bodies = [code["body"] for code in codes]
    if len(codes) < len(values) or len({code["prefix"] for code in codes}) > 1:
        return ""
    if not any(len(_RUN.findall(body)) > 3 for body in bodies):
        return ""
    letters = "".join(span for span in ("A-Z", "a-z") if re.search(f"[{span}]", "".join(bodies)))
    return f"{codes[0]['prefix'] or ''}[0-9{letters}]{_count(bodies)}"


def _pattern(shape: tuple[str, ...], members: list[list[str]]) -> str:
    pieces = []
    for position, (kind, runs) in enumerate(zip(shape, zip(*members, strict=True), strict=True)):
        is_prefix = position == 0 and kind != "digits" and len(set(runs)) == 1
        if kind in _CLASSES and not is_prefix:
            pieces.append(_CLASSES[kind] + _count(runs))
        else:
            pieces.append(runs[0] if runs[0] in "- " else re.escape(runs[0]))
    return "".join(pieces)


def _count(runs: Sequence[str]) -> str:
    shortest, longest = min(map(len, runs)), max(map(len, runs))
    return f"{{{shortest},{longest}}}" if shortest < longest else f"{{{shortest}}}" if shortest > 1 else ""
