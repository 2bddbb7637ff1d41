"""A compiled set of rules. It is immutable, so threads can share it."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from masking.detectors.registry import FIELDS, FILES
from masking.matching.compiler import compile_rule
from masking.matching.field_rules import FieldRules, end_with_cells
from masking.matching.findings import Candidate, Finding, Reason, Verdict
from masking.matching.handles import find_handles
from masking.matching.matchers import Matcher, Scan
from masking.matching.overlaps import resolve, touching
from masking.matching.pattern_matcher import PatternMatcher
from masking.matching.pattern_set import in_sets
from masking.matching.placement import Placement, place, settle, unyielding
from masking.matching.public import PublicDetails
from masking.matching.repeats import find_repeats
from masking.rule import CREDENTIAL, RuleSpec
from masking.text.document import ReadingOptions
from masking.text.fields.reader import field_reader
from masking.text.formats.markup import TAG_NAME
from masking.text.view import View, plain

# A pattern that spells out HTML or a quote mark, which the plain view would have taken away.
_READS_MARKUP = re.compile(
    rf"(?<![P?\[^])<(?:/\??)?(?:{TAG_NAME})(?:[ >\[]|\\[sb])|\bclass=|(?<!\[)\^>"
).search


class _Group:
    """Rules that run together. One pass over the text decides which of their patterns need to."""

    def __init__(self, matchers: Sequence[Matcher]) -> None:
        patterns = [matcher for matcher in matchers if isinstance(matcher, PatternMatcher)]
        self._sets = in_sets(patterns)
        self._others = [
            m for m in matchers if not isinstance(m, PatternMatcher) and m.rule.detector != FIELDS
        ]
        self._fields = FieldRules([matcher for matcher in matchers if matcher.rule.detector == FIELDS])

    def scan(self, view: View, dropped: list[Candidate] | None = None) -> list[Candidate]:
        scan = Scan(view, dropped)
        for patterns in self._sets:
            patterns.scan(scan)
        for matcher in self._others:
            matcher.scan(scan)
        return scan.kept

    def with_fields(
        self, view: View, found: list[Candidate], dropped: list[Candidate] | None
    ) -> list[Candidate]:
        return self._fields.apply(view, found, dropped) if view.field_map.fields and self._fields else found


class Ruleset:
    def __init__(self, rules: Iterable[RuleSpec], public_details: Iterable[str] = ()) -> None:
        self.rules = tuple(rules)
        self.public_details = tuple(public_details)
        matchers = sorted(map(compile_rule, self.rules), key=lambda matcher: -matcher.rule.priority)
        self._matchers = {matcher.rule.id: matcher for matcher in matchers}
        self._credentials = _Group([matcher for matcher in matchers if matcher.rule.data_class == CREDENTIAL])
        self._values = _Group([matcher for matcher in matchers if matcher.rule.data_class != CREDENTIAL])
        self._public = PublicDetails(self.public_details) if self.public_details else None
        headings, cues = (_context_words(self.rules, of_fields) for of_fields in (True, False))
        self._field_reader = field_reader(headings, cues) if headings or cues else None
        sources = (source for rule in self.rules for source in (rule.pattern, *dict(rule.fragments).values()))
        self.reading_options = ReadingOptions(
            keep_markup=any(map(_READS_MARKUP, sources)),
            cut_files=any(rule.detector == FILES for rule in self.rules),
        )

    def view(self, messages: Sequence[Sequence[str]]) -> View:
        """The messages as these rules read them, with the fields that their words name."""
        view = View(messages, self.reading_options)
        if self._field_reader:
            view.field_map = self._field_reader.read(view.data, view.literal_signs)
        return view

    def credentials(self, view: View, dropped: list[Candidate] | None = None) -> list[Candidate]:
        return self._credentials.with_fields(view, self._credentials.scan(view, dropped), dropped)

    def values(self, view: View, dropped: list[Candidate] | None = None) -> list[Candidate]:
        """Candidates of every other class, which may overlap."""
        found = end_with_cells(view, self._values.scan(view, dropped))
        found = self._values.with_fields(view, found, dropped)
        is_public = self._public.test(view) if self._public and found else None
        if is_public:
            if dropped is not None:
                dropped += [replace(c, reason=Reason.PUBLIC) for c in found if is_public(c)]
            found = [candidate for candidate in found if not is_public(candidate)]
        more = find_repeats(view, found) + find_handles(view, found) if found else []
        return found + [c for c in more if not is_public(c)] if is_public else found + more

    def find(self, text: str) -> list[Finding]:
        view = self.view([(text,)])
        return _findings(view, _reported(view, self.credentials(view), self.values(view)))

    def find_credentials(self, text: str) -> list[Finding]:
        """The credentials alone, for text that is about to be stored."""
        view = self.view([(text,)])
        return _findings(view, settle(place(view, resolve(view.data, self.credentials(view)))))

    def explain(self, text: str) -> list[Verdict]:
        """Every candidate, kept or dropped, in the order of the text."""
        view, dropped = self.view([(text,)]), list[Candidate]()
        credentials, values = self.credentials(view, dropped), self.values(view, dropped)
        reported = _reported(view, credentials, values)
        edges = {(edge, p.candidate.rule.id) for p in reported for edge in (p.start, -p.end)}
        verdicts = [self._verdict(view, placement) for placement in reported + place(view, dropped)]
        verdicts += [
            replace(self._verdict(view, p), reason=Reason.OVERLAP, cue="")
            for p in place(view, credentials + values)
            if edges.isdisjoint(((p.start, p.candidate.rule.id), (-p.end, p.candidate.rule.id)))
        ]
        return sorted(verdicts, key=lambda verdict: (verdict.start, not verdict.kept))

    def _verdict(self, view: View, placement: Placement) -> Verdict:
        candidate = placement.candidate
        _, start, end = view.document.caller_span(placement.start, placement.end)
        cue = self._matchers[candidate.rule.id].deciding_word(view, candidate)
        return Verdict(start, end, candidate.rule, candidate.reason, cue)


def _context_words(rules: Sequence[RuleSpec], of_fields: bool) -> frozenset[bytes]:
    chosen = [rule for rule in rules if (rule.detector == FIELDS) == of_fields]
    return frozenset(
        plain(list({word for rule in chosen for word in (*rule.context_for, *rule.context_against)}))
    )


def _reported(view: View, credentials: list[Candidate], values: list[Candidate]) -> list[Placement]:
    """A credential refuses the request, so a longer value of another class must not swallow it."""
    secrets = settle(place(view, resolve(view.data, unyielding(view, credentials, values))))
    if secrets:
        values = [p.candidate for p in place(view, values) if not touching(secrets, p.start, p.end)]
    return settle(secrets + place(view, resolve(view.data, values)))


def _findings(view: View, placements: list[Placement]) -> list[Finding]:
    findings: list[Finding] = []
    for placement in placements:
        _, start, end = view.document.caller_span(placement.start, placement.end)
        # The values in one encoded part all have the span of that part.
        if not findings or end > findings[-1].end:
            findings.append(
                Finding(max(start, findings[-1].end) if findings else start, end, placement.candidate.rule)
            )
    return findings
