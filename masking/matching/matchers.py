"""A compiled rule: it proposes candidates from a term list or a detector, and judges each."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

from masking.detectors.registry import load_detector
from masking.matching.boundaries import BOUNDARIES
from masking.matching.context import Context
from masking.matching.findings import KEPT, Candidate, Reason
from masking.matching.fragments import expand_fragments
from masking.matching.literals import Literals, any_case
from masking.matching.patterns import compile_match
from masking.matching.validators import VALIDATORS
from masking.native_re2 import WHOLE
from masking.rule import RuleSpec
from masking.text.offsets import Span
from masking.text.view import BARRIER, View, plain

# Reading a member from an enum is slow, and these are on the path of every candidate.
MATCHED, BOUNDARY, VALIDATOR = Reason.MATCHED, Reason.BOUNDARY, Reason.VALIDATOR

DIGITS = b"0123456789"
_SPACE, _BARRIER = ord(" "), ord(BARRIER)
_ONE_LINE = bytes.maketrans(b"\t\n", b"  ")
_WITHIN_MESSAGE = re.compile(rb"[^\s\xff](?:[^\xff]*[^\s\xff])?").finditer


@dataclass(slots=True, repr=False)
class Scan:
    """What the rules have made of one view so far."""

    view: View
    dropped: list[Candidate] | None  # Collected only to explain.
    kept: list[Candidate] = field(default_factory=list)
    by_start: dict[int, Candidate] = field(default_factory=dict)
    by_end: dict[int, Candidate] = field(default_factory=dict)


class Matcher:
    def __init__(self, rule: RuleSpec) -> None:
        self.rule = rule
        self._bad_start, self._bad_end = BOUNDARIES[rule.boundary]
        self._validator = VALIDATORS[rule.validator] if rule.validator else None
        self._context = Context(rule.context_for, rule.context_against)
        self._needs_cue = rule.needs_context or rule.needs_label
        self._exception = None
        if rule.exceptions:
            exceptions = [
                expand_fragments(source, rule.fragments, "exceptions") for source in rule.exceptions
            ]
            for exception in exceptions:
                compile_match(exception, "exceptions")
            self._exception = compile_match("(?is)(" + ")|(".join(exceptions) + ")", "exceptions")

    def scan(self, scan: Scan) -> None:
        view = scan.view
        for start, end in self._spans(view):
            starts_well = not self._bad_start(view.data, start) or self._may_touch(view, start)
            reason = self._judge(view, start, end) if starts_well else BOUNDARY
            if reason in KEPT:
                scan.kept.append(Candidate(start, end, self.rule, reason))
            elif scan.dropped is not None:
                scan.dropped.append(Candidate(start, end, self.rule, reason))

    def _spans(self, view: View) -> Iterable[Span]:
        raise NotImplementedError

    def _may_touch(self, view: View, start: int) -> bool:
        """A value may touch the text part before it, and its own label (TEL13800138000)."""
        return start in view.edge_set or (
            view.data[start - 1] not in DIGITS and self._context.labels(view.data, start)
        )

    def _judge(self, view: View, start: int, end: int, checked: Span | None = None) -> Reason:
        data, rule = view.data, self.rule
        if self._bad_end(data, end) and end not in view.edge_set:
            return BOUNDARY
        value = data[start:end]
        if self._exception and self._exception(WHOLE, value, 0, end - start)[0][0] == 0:
            return Reason.EXCEPTION
        reason = MATCHED
        if self._needs_cue:
            context = self._context
            if not (context.labels(data, start) if rule.needs_label else context.supports(data, start, end)):
                return Reason.NO_CONTEXT
            reason = Reason.CONTEXT
        if self._validator and not self._validator((data[slice(*checked)] if checked else value).decode()):
            if not (rule.context_waives_validator and self._context.supports(data, start, end)):
                return VALIDATOR
            reason = Reason.TYPO
        return (
            Reason.CONTEXT_AGAINST
            if rule.context_against and self._context.opposes(data, start, end)
            else reason
        )


class TermMatcher(Matcher):
    def __init__(self, rule: RuleSpec) -> None:
        super().__init__(rule)
        forms = {form.translate(_ONE_LINE) for form in plain(rule.terms) if form}
        if rule.ignore_case:
            forms = {cased for form in forms for cased in any_case(form)}
        # An automaton whose terms start with the same few bytes skips over most of a text.
        by_initial = defaultdict(list)
        for form in forms:
            by_initial[form[0]].append(form)
        self._lexicon = Literals(chain.from_iterable(by_initial.values()))

    def _spans(self, view: View) -> Iterable[Span]:
        data = view.data.translate(_ONE_LINE)
        data = data.lower() if self.rule.ignore_case else data
        return ((start, end) for _, start, end in self._lexicon.find(data))


class DetectorMatcher(Matcher):
    def __init__(self, rule: RuleSpec) -> None:
        super().__init__(rule)
        self._detect = load_detector(rule.detector)
        self._detect(" ", rule.threshold)  # A damaged model fails the release, and not a request.
        self._bad_start, self._bad_end = BOUNDARIES["none"]  # A detector chooses its own edges.
        self._keeps_all = not (rule.exceptions or rule.validator or self._needs_cue or rule.context_against)

    def scan(self, scan: Scan) -> None:
        if self._keeps_all:
            scan.kept += [Candidate(start, end, self.rule, MATCHED) for start, end in self._spans(scan.view)]
        else:
            super().scan(scan)

    def _spans(self, view: View) -> Iterable[Span]:
        data, pieces = view.data, []
        spans = self._detect(view.text, self.rule.threshold)
        for start, end in view.byte_spans(spans) if spans else ():
            if start < end and data[start] > _SPACE < data[end - 1] and _BARRIER not in data[start:end]:
                pieces.append((start, end))
            else:
                pieces += [piece.span() for piece in _WITHIN_MESSAGE(data, start, end)]
        return pieces
