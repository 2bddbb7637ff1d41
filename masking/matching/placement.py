"""Carries candidates from a view back to the messages that are sent, each with the value to restore."""

import re
import string
from urllib.parse import unquote

import msgspec
from msgspec.structs import replace

from masking.matching.findings import Candidate
from masking.matching.overlaps import Spanned, covering, merge
from masking.rule import LINK
from masking.text.formats.encoded import FILE_MARK
from masking.text.formats.markup import CELL_LINE_BREAK
from masking.text.percent import without_percent_escapes
from masking.text.view import View

_PUNCTUATION = string.punctuation.encode()
_ESCAPED_SCHEME = re.compile(r"https?%(?:25)*3a", re.IGNORECASE).match


class Placement(msgspec.Struct, gc=False):
    """Offsets count the characters of the sent messages, joined as a Document joins them."""

    start: int
    end: int
    candidate: Candidate
    value: str  # As its writer spelled it, without the escapes, tags and quote marks of its format.
    plain: bytes  # As the rules saw it.

    def __repr__(self) -> str:
        return "<Placement>"


def place(view: View, candidates: list[Candidate]) -> list[Placement]:
    data, source = view.data, view.source
    firsts, lasts = view.source_spans([c.start for c in candidates], [c.end for c in candidates])
    starts, ends = view.document.sent_spans(firsts, lasts)
    placements = [
        Placement(start, end, candidate, source[first:last], data[candidate.start : candidate.end])
        for candidate, start, end, first, last in zip(candidates, starts, ends, firsts, lasts, strict=True)
    ]
    if view.has_percent_escapes or CELL_LINE_BREAK in source or FILE_MARK in source:
        for placement in placements:
            placement.value = _restorable(view, placement)
    return placements


def _restorable(view: View, placement: Placement) -> str:
    value = placement.value.replace(CELL_LINE_BREAK, "\n")
    if FILE_MARK in value:
        return view.document.sent_text(placement.start, placement.end)
    if "%" not in value:
        return value
    if placement.candidate.rule.data_class != LINK:
        return without_percent_escapes(value)
    while _ESCAPED_SCHEME(value):  # A link inside another. Its own escapes are part of it.
        value = unquote(value)
    return value


def settle(placements: list[Placement]) -> list[Placement]:
    """Two readings may find one value. The longer finding stands, and then the more decoded spelling."""
    settled: list[Placement] = []
    for placement in sorted(placements, key=_order):
        if not settled or placement.start >= settled[-1].end:
            settled.append(placement)
        elif placement.end > (last := settled[-1]).end:
            value = _joined(last.value, placement.value)
            surest = placement if placement.candidate.rule.priority > last.candidate.rule.priority else last
            settled[-1] = replace(
                surest, start=last.start, end=placement.end, value=value, plain=value.encode()
            )
    return settled


def _order(placement: Placement) -> tuple[int, ...]:
    priority, later_reading = placement.candidate.rule.priority, placement.candidate.start
    return placement.start, -placement.end, -priority, len(placement.value), -later_reading


def _joined(first: str, second: str) -> str:
    shared = range(min(len(first), len(second), 200), 0, -1)
    return next(
        (first + second[size:] for size in shared if first.endswith(second[:size])), f"{first} {second}"
    )


def unyielding(view: View, credentials: list[Candidate], values: list[Candidate]) -> list[Candidate]:
    """The credentials that refuse a request: all but those inside a value of a class that they yield to."""
    classes = {name for credential in credentials for name in credential.rule.yields_to}
    covers = {name: merge([value for value in values if value.rule.data_class == name]) for name in classes}
    left = [c for c in credentials if not _yields(c, _without_punctuation(view.data, c), covers)]
    if not left:
        return []
    # A credential and the value that holds it may have been found in different readings.
    placed_covers = {name: settle(place(view, cover)) for name, cover in covers.items()}
    placed_cores = place(view, [_without_punctuation(view.data, credential) for credential in left])
    return [c for c, core in zip(left, placed_cores, strict=True) if not _yields(c, core, placed_covers)]


def _yields(credential: Candidate, core: Spanned, covers: dict[str, list[Spanned]]) -> bool:
    return any(covering(covers[name], core.start, core.end) for name in credential.rule.yields_to)


def _without_punctuation(data: bytes, candidate: Candidate) -> Candidate:
    text = data[candidate.start : candidate.end]
    start, end = (
        candidate.end - len(text.lstrip(_PUNCTUATION)),
        candidate.start + len(text.rstrip(_PUNCTUATION)),
    )
    return replace(candidate, start=start, end=end) if start < end else candidate
