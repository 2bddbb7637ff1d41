"""A compiled rule: it proposes candidates, and judges each by its edges, its validator and its context."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from masking.detectors.registry import FIELDS, load_detector
from masking.matching.boundaries import BOUNDARIES
from masking.matching.context import Context, Stance, Stances
from masking.matching.findings import KEPT, Candidate, Reason
from masking.matching.fragments import expand_fragments
from masking.matching.patterns import compile_match
from masking.matching.validators import VALIDATORS
from masking.native_re2 import WHOLE
from masking.rule import LINK, RuleSpec
from masking.text.offsets import Span
from masking.text.view import BARRIER, View

# Reading a member from an enum is slow, and these are on the path of every candidate.
MATCHED, BOUNDARY, VALIDATOR = Reason.MATCHED, Reason.BOUNDARY, Reason.VALIDATOR
_AGAINST = Stance.AGAINST

_SLACK = 3  # Bytes of a field beside its value, such as # or quotes.
DIGITS = b"0123456789"
_SPACE, _BARRIER = ord(" "), ord(BARRIER)
_WITHIN_MESSAGE = re.compile(rb"[^\s\xff](?:[^\xff]*[^\s\xff])?").finditer


@dataclass(slots=True, repr=False)
class Scan:
    """What the rules have made of one view so far."""

    view: View
    dropped: list[Candidate] | None  # Collected only to explain.
    kept: list[Candidate] = field(default_factory=list)
    by_start: dict[int, Candidate] = field(default_factory=dict)
    by_end: dict[int, Candidate] = field(default_factory=dict)
    stances: Stances = field(default_factory=dict)  # What the headings say to the rule that is running.


class Matcher:
    def __init__(self, rule: RuleSpec) -> None:
        self.rule = rule
        self._bad_start, self._bad_end = BOUNDARIES[rule.boundary]
        self._validator = VALIDATORS[rule.validator] if rule.validator else None
        # The words of a rule that takes whole fields are headings, which FieldRules reads.
        self._has_context = bool(rule.context_for or rule.context_against) and rule.detector != FIELDS
        self._context = (
            Context(rule.context_for, rule.context_against) if self._has_context else Context((), ())
        )
        self._finds_links = rule.data_class == LINK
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
        view, scan.stances = scan.view, self._stances(scan.view)
        for start, end in self._spans(view):
            starts_well = not self._bad_start(view.data, start) or self._may_touch(view, start)
            reason = self._judge(scan, start, end) if starts_well else BOUNDARY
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

    def _judge(self, scan: Scan, start: int, end: int, checked: Span | None = None) -> Reason:
        view, rule = scan.view, self.rule
        data = view.link_data if self._finds_links else view.data
        if self._bad_end(data, end) and end not in view.edge_set:
            return BOUNDARY
        value = data[start:end]
        if self._exception and self._exception(WHOLE, value, 0, end - start)[0][0] == 0:
            return Reason.EXCEPTION
        stance = self._stance_at(scan, start, end) if scan.stances else None
        reason = MATCHED
        if self._needs_cue:
            if not self._is_cued(data, start, end, stance):
                return Reason.NO_CONTEXT
            reason = Reason.CONTEXT
        if self._validator and not self._validator((data[slice(*checked)] if checked else value).decode()):
            if not (rule.context_waives_validator and self._is_cued(data, start, end, stance)):
                return VALIDATOR
            reason = Reason.TYPO
        if stance is _AGAINST or (
            not stance and rule.context_against and self._context.opposes(data, start, end)
        ):
            return Reason.CONTEXT_AGAINST
        return reason

    def _is_cued(self, data: bytes, start: int, end: int, stance: Stance | None) -> bool:
        if stance:
            return stance is Stance.FOR
        if self.rule.needs_label:
            return self._context.labels(data, start)
        return self._context.supports(data, start, end)

    def _stance_at(self, scan: Scan, start: int, end: int) -> Stance | None:
        """What the key or the column heading over a candidate says."""
        field = scan.view.field_map.at(start)
        if field is None or field.beside_key:
            return None
        stance = scan.stances.get((field.parent, field.heading))
        if stance is _AGAINST and not field.aligned:
            return None
        # As a label does, a heading speaks against the value itself, and not against a number in a remark.
        in_remark = (start - field.start) + (field.end - end) > _SLACK
        return None if in_remark and (stance is _AGAINST or self.rule.needs_label) else stance

    def _stances(self, view: View) -> Stances:
        if self._has_context and view.field_map.by_heading:
            return self._context.stances(view.field_map, self.rule.needs_label)
        return {}

    def reject_value(self, value: bytes) -> Reason | None:
        """Why the whole value of a field is not one of this rule's, if it isn't."""
        if self._exception and self._exception(WHOLE, value, 0, len(value))[0][0] == 0:
            return Reason.EXCEPTION
        return VALIDATOR if self._validator and not self._validator(value.decode(errors="ignore")) else None

    def deciding_word(self, view: View, candidate: Candidate) -> str:
        """The context word, key or heading behind a candidate's reason, for an explanation."""
        if candidate.reason not in (Reason.CONTEXT, Reason.TYPO, Reason.CONTEXT_AGAINST):
            return ""
        field = view.field_map.at(candidate.start)
        if field and (self.rule.detector or (field.parent, field.heading) in self._stances(view)):
            return field.heading.decode(errors="ignore")
        against = candidate.reason is Reason.CONTEXT_AGAINST
        return self._context.nearest_word(view.data, candidate.start, candidate.end, against)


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
