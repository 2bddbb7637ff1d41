"""A compiled rule: it proposes candidates from a pattern, a term list or a detector, and judges each."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from masking.boundaries import BOUNDARIES
from masking.context import Context
from masking.detectors import load_detector
from masking.findings import KEPT, Candidate, Reason
from masking.lexicon import Lexicon, any_case
from masking.normalize import BARRIER, View, plain
from masking.patterns import ANYWHERE, AT_START, WHOLE, Pattern, Span, compile_match
from masking.rule import CREDENTIAL, Rule
from masking.validators import VALIDATORS

MATCHED, BOUNDARY, VALIDATOR, TYPO = Reason.MATCHED, Reason.BOUNDARY, Reason.VALIDATOR, Reason.TYPO

_RETRIED = frozenset({BOUNDARY, VALIDATOR, TYPO})
_RUN = re.compile(rb"[0-9]+|[A-Z]+|[a-z]+|.", re.DOTALL).match
_DIGITS = b"0123456789"
_LETTERS = bytes(letter for letter in range(128) if chr(letter).isalpha())
_WITHIN_MESSAGE = re.compile(rb"[^\s\xff](?:[^\xff]*[^\s\xff])?").finditer
# A rejected match is searched again only this far from its end, which keeps a scan linear.
_RETRY_BYTES = 96
_SHORTER_TRIES = 8


class Matcher:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self._bad_start, self._bad_end = BOUNDARIES[rule.boundary]
        self._validator = VALIDATORS[rule.validator] if rule.validator else None
        self._context = Context(rule.context_for, rule.context_against)
        self._exception = None
        if rule.exceptions:
            for exception in rule.exceptions:
                compile_match(exception, "exceptions")
            self._exception = compile_match("(?is)(" + ")|(".join(rule.exceptions) + ")", "exceptions")

    def scan(self, view: View, kept: list[Candidate], dropped: list[Candidate] | None) -> None:
        for start, end in self._spans(view):
            reason = self._judge(view, start, end) if self._may_start(view, start) else BOUNDARY
            if reason in KEPT:
                kept.append((start, end, self.rule, reason))
            elif dropped is not None:
                dropped.append((start, end, self.rule, reason))

    def _spans(self, view: View) -> Iterable[Span]:
        raise NotImplementedError

    def _may_start(self, view: View, start: int) -> bool:
        data = view.data
        if not self._bad_start(data, start) or start in view.edge_set:
            return True
        # A label may touch its value: TEL13800138000.
        return data[start - 1] not in _DIGITS and self._context.labels(data, start)

    def _judge(self, view: View, start: int, end: int, checked: Span | None = None) -> Reason:
        data, rule = view.data, self.rule
        if self._bad_end(data, end) and end not in view.edge_set:
            return BOUNDARY
        if self._exception and self._exception(WHOLE, data[start:end], 0, end - start)[0][0] == 0:
            return Reason.EXCEPTION
        reason = MATCHED
        if rule.needs_context:
            if not self._context.supports(data, start, end):
                return Reason.NO_CONTEXT
            reason = Reason.CONTEXT
        if self._validator and not self._validator(data[slice(*checked or (start, end))].decode()):
            if not (rule.context_waives_validator and self._context.supports(data, start, end)):
                return VALIDATOR
            reason = TYPO
        return Reason.CONTEXT_AGAINST if self._context.opposes(data, start, end) else reason


class PatternMatcher(Matcher):
    """A rejected match never hides a value: shorter ends are tried, and then later starts."""

    def __init__(self, rule: Rule) -> None:
        super().__init__(rule)
        self.pattern = Pattern(rule.pattern, rule.ignore_case)
        # A credential's validator rejects a look-alike as a whole, and a piece of one would pass it.
        self._judges_whole = rule.data_class == CREDENTIAL

    def scan(self, view: View, kept: list[Candidate], dropped: list[Candidate] | None) -> None:
        data, rule, match, narrowed = view.data, self.rule, self.pattern.match, self.pattern.value_groups
        checked, size, position = self.pattern.checked_groups, len(data), 0
        while position < size:
            spans = match(ANYWHERE, data, position, size)
            first = spans[0][0]
            if first < 0:
                return
            start, end = _group(spans, narrowed) if narrowed else spans[0]
            if data[end - 1] == 10 or data[start : start + 1] == b"\n":
                start, end = _inside_message(data, start, end)
            if start >= end:
                position = max(spans[0][1], first + 1)
                continue
            reason = BOUNDARY
            if self._may_start(view, start):
                reason = self._judge(view, start, end, _group(spans, checked) if checked else None)
                if reason in _RETRIED and not self._judges_whole:
                    end, reason = self._shorten(view, first, start, end, reason)
            if reason in KEPT:
                kept.append((start, end, rule, reason))
                position = end
                continue
            if dropped is not None:
                dropped.append((start, end, rule, reason))
            if reason is Reason.EXCEPTION or (self._judges_whole and reason is VALIDATOR and start == first):
                position = end
            else:
                position = max(start if start > first else self._next_start(view, start), end - _RETRY_BYTES)

    def _next_start(self, view: View, start: int) -> int:
        run = _RUN(view.data, start)
        if run is None or self.rule.boundary == "none":
            return start + 1
        if view.edges and (index := bisect_right(view.edges, start)) < len(view.edges):
            return min(run.end(), view.edges[index])
        return run.end()

    def _shorten(self, view: View, first: int, start: int, end: int, reason: Reason) -> tuple[int, Reason]:
        """The longest end that passes, or else the longest that passes as a typo."""
        data, best = view.data, (end, reason)
        for _ in range(_SHORTER_TRIES):
            value = data[start:end]
            cut = start + min(len(value.rstrip(_DIGITS)), len(value.rstrip(_LETTERS)), len(value) - 1)
            if view.edges and (index := bisect_left(view.edges, end)):
                cut = max(cut, view.edges[index - 1])
            if cut <= start or (spans := self.pattern.match(AT_START, data, first, cut))[0][0] < 0:
                break
            shorter_start, end = _group(spans, self.pattern.value_groups)
            if shorter_start != start or end <= start:
                break
            checked = self.pattern.checked_groups
            reason = self._judge(view, start, end, _group(spans, checked) if checked else None)
            if reason is TYPO:
                best = best if best[1] is TYPO else (end, reason)
            elif reason in KEPT:
                return end, reason
        return best


def _group(spans: list[Span], groups: list[int]) -> Span:
    """The one of `groups` that took part in the match, or else the whole match."""
    return next((spans[group] for group in groups if spans[group][0] >= 0), spans[0])


def _inside_message(data: bytes, start: int, end: int) -> Span:
    """A pattern can match the line breaks that the view puts around its barrier."""
    return start + (data[start - 1 : start] == BARRIER), end - (data[end : end + 1] == BARRIER)


class TermMatcher(Matcher):
    def __init__(self, rule: Rule) -> None:
        super().__init__(rule)
        forms = {form for form in plain(rule.terms) if form}
        self._lexicon = Lexicon({c for form in forms for c in any_case(form)} if rule.ignore_case else forms)

    def _spans(self, view: View) -> Iterable[Span]:
        data = view.data.lower() if self.rule.ignore_case else view.data
        return ((start, end) for _, start, end in self._lexicon.find(data))


class DetectorMatcher(Matcher):
    def __init__(self, rule: Rule) -> None:
        super().__init__(rule)
        self._detect = load_detector(rule.detector)
        self._bad_start, self._bad_end = BOUNDARIES["none"]  # A detector chooses its own edges.

    def _spans(self, view: View) -> Iterable[Span]:
        spans = self._detect(view.text, self.rule.threshold)
        for start, end in view.byte_spans(spans) if spans else ():
            for piece in _WITHIN_MESSAGE(view.data, start, end):
                yield piece.span()
