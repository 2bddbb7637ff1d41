"""Turns candidates into findings that don't overlap, and that leave no part of any candidate visible."""

from bisect import bisect_right
from operator import itemgetter

from masking.matching.findings import Candidate

_PUNCTUATION = b" \t\r\n,;:-/+("


def _order(candidate: Candidate) -> int:
    """By start, and the longest first. Sorting holds the GIL, and integers sort quickest."""
    return (candidate[0] << 28) - candidate[1]


def resolve(data: bytes, candidates: list[Candidate]) -> list[Candidate]:
    """A candidate swallows those inside it, and priority settles equal spans.

    Of two that cross, the one with the higher priority stays whole and the other keeps the rest.
    """
    findings: list[Candidate] = []
    reach = 0
    for candidate in sorted(candidates, key=_order):
        if candidate[0] >= reach:
            findings.append(candidate)
            reach = candidate[1]
        elif candidate[1] > reach:
            _cross(data, findings, candidate)
            reach = candidate[1]
        elif (
            findings
            and candidate[:2] == findings[-1][:2]
            and candidate[2].priority > findings[-1][2].priority
        ):
            findings[-1] = candidate
    return findings


def _cross(data: bytes, findings: list[Candidate], candidate: Candidate) -> None:
    start, end, rule, reason = candidate
    while findings and findings[-1][1] > start:
        last_start, last_end, last_rule, last_reason = findings[-1]
        if last_rule.priority >= rule.priority:
            start = end - len(data[last_end:end].lstrip(_PUNCTUATION))
            break
        findings.pop()
        if rest := data[last_start:start].rstrip(_PUNCTUATION):
            findings.append((last_start, last_start + len(rest), last_rule, last_reason))
    if start < end:
        findings.append((start, end, rule, reason))


def touching(findings: list[Candidate], start: int, end: int) -> Candidate | None:
    """The first of the resolved `findings` that overlaps the span."""
    index = bisect_right(findings, start, key=itemgetter(1))
    return findings[index] if index < len(findings) and findings[index][0] < end else None


def covering(findings: list[Candidate], start: int, end: int) -> Candidate | None:
    """The one of the resolved `findings` that holds the whole span."""
    finding = touching(findings, start, end)
    return finding if finding and finding[0] <= start and end <= finding[1] else None


def apart_from(findings: list[Candidate], candidates: list[Candidate]) -> list[Candidate]:
    return [c for c in candidates if not touching(findings, c[0], c[1])] if findings else candidates
