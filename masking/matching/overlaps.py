"""Turns candidates into findings that don't overlap, and that leave no part of any candidate visible."""

from bisect import bisect_right
from operator import attrgetter
from typing import Protocol, TypeVar

from msgspec.structs import replace

from masking.matching.findings import Candidate

_PUNCTUATION = b" \t\r\n,;:-/+("
_END = attrgetter("end")


class _HasSpan(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


Spanned = TypeVar("Spanned", bound=_HasSpan)


def _order(candidate: Candidate) -> int:
    """By start, and the longest first. Sorting holds the GIL, and integers sort quickest."""
    return (candidate.start << 28) - candidate.end


def resolve(data: bytes, candidates: list[Candidate]) -> list[Candidate]:
    """A candidate swallows those inside it, and priority settles equal spans.

    Of two that cross, the one with the higher priority stays whole and the other keeps the rest.
    """
    findings: list[Candidate] = []
    reach = 0
    for candidate in sorted(candidates, key=_order):
        if candidate.start >= reach:
            findings.append(candidate)
            reach = candidate.end
        elif candidate.end > reach:
            _cross(data, findings, candidate)
            reach = candidate.end
        elif findings and _outranks(candidate, findings[-1]):
            findings[-1] = candidate
    return findings


def _outranks(candidate: Candidate, other: Candidate) -> bool:
    same_span = candidate.start == other.start and candidate.end == other.end
    return same_span and candidate.rule.priority > other.rule.priority


def _cross(data: bytes, findings: list[Candidate], candidate: Candidate) -> None:
    start, end = candidate.start, candidate.end
    while findings and findings[-1].end > start:
        last = findings[-1]
        if last.rule.priority >= candidate.rule.priority:
            start = end - len(data[last.end : end].lstrip(_PUNCTUATION))
            break
        findings.pop()
        if rest := data[last.start : start].rstrip(_PUNCTUATION):
            findings.append(replace(last, end=last.start + len(rest)))
    if start < end:
        findings.append(replace(candidate, start=start))


def merge(candidates: list[Candidate]) -> list[Candidate]:
    """Joins the candidates that overlap into one, under the rule with the highest priority."""
    merged: list[Candidate] = []
    for candidate in sorted(candidates, key=_order):
        if merged and candidate.start < (last := merged[-1]).end:
            surest = candidate if candidate.rule.priority > last.rule.priority else last
            merged[-1] = replace(surest, start=last.start, end=max(last.end, candidate.end))
        else:
            merged.append(candidate)
    return merged


def touching(findings: list[Spanned], start: int, end: int) -> Spanned | None:
    """The first of the resolved `findings` that overlaps the span."""
    index = bisect_right(findings, start, key=_END)
    return findings[index] if index < len(findings) and findings[index].start < end else None


def all_touching(findings: list[Candidate], start: int, end: int) -> list[Candidate]:
    first = last = bisect_right(findings, start, key=_END)
    while last < len(findings) and findings[last].start < end:
        last += 1
    return findings[first:last]


def covering(findings: list[Spanned], start: int, end: int) -> Spanned | None:
    """The one of the resolved `findings` that holds the whole span."""
    finding = touching(findings, start, end)
    return finding if finding and finding.start <= start and end <= finding.end else None
