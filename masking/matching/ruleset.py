"""A compiled set of rules. It is immutable, so threads can share it."""

from collections.abc import Iterable, Sequence

from masking.matching.compiler import compile_rule
from masking.matching.findings import Candidate, Finding, Reason, Verdict, source_spans
from masking.matching.matchers import Matcher, Scan
from masking.matching.overlaps import apart_from, resolve, unyielding
from masking.matching.pattern_matcher import PatternMatcher
from masking.matching.patterns import in_plain_form
from masking.matching.repeats import find_repeats
from masking.native_re2 import ExpressionSet
from masking.rule import CREDENTIAL, RuleSpec
from masking.text.view import View

_PATTERNS_PER_SET = 250  # The states of a set's automaton grow faster than its patterns.


class _Group:
    """Rules that run together. One pass over the text decides which of their patterns need to."""

    def __init__(self, matchers: Sequence[Matcher]) -> None:
        patterns = [matcher for matcher in matchers if isinstance(matcher, PatternMatcher)]
        batches = [patterns[i : i + _PATTERNS_PER_SET] for i in range(0, len(patterns), _PATTERNS_PER_SET)]
        self._sets = [
            (ExpressionSet([in_plain_form(matcher.trigger) for matcher in batch]), batch) for batch in batches
        ]
        self._others = [matcher for matcher in matchers if not isinstance(matcher, PatternMatcher)]

    def scan(self, view: View, dropped: list[Candidate] | None = None) -> list[Candidate]:
        scan = Scan(view, dropped)
        for patterns, matchers in self._sets:
            # An explanation also shows the matches that lack their cue.
            indexes = patterns.occurring(view.data) if dropped is None else range(len(matchers))
            if view.edges:
                indexes = sorted({*indexes, *(i for i, m in enumerate(matchers) if m.trigger_needs_gap)})
            for index in indexes:
                matchers[index].scan(scan)
        for matcher in self._others:
            matcher.scan(scan)
        return scan.kept


class Ruleset:
    def __init__(self, rules: Iterable[RuleSpec], public_details: Iterable[str] = ()) -> None:
        self.rules = tuple(rules)
        self.public_details = tuple(public_details)
        matchers = sorted(map(compile_rule, self.rules), key=lambda matcher: -matcher.rule.priority)
        self._credentials = _Group([matcher for matcher in matchers if matcher.rule.data_class == CREDENTIAL])
        self._values = _Group([matcher for matcher in matchers if matcher.rule.data_class != CREDENTIAL])

    def credentials(self, view: View, dropped: list[Candidate] | None = None) -> list[Candidate]:
        return self._credentials.scan(view, dropped)

    def values(self, view: View, dropped: list[Candidate] | None = None) -> list[Candidate]:
        """Candidates of every other class, which may overlap."""
        candidates = self._values.scan(view, dropped)
        return candidates + find_repeats(view, candidates) if candidates else candidates

    def find(self, text: str) -> list[Finding]:
        return [Finding(v.start, v.end, v.rule) for v in self._verdicts(text, None)]

    def find_credentials(self, text: str) -> list[Finding]:
        """The credentials alone, for text that is about to be stored."""
        view = View([(text,)])
        found = resolve(view.data, self.credentials(view))
        return [Finding(*span, c.rule) for c, span in zip(found, source_spans(view, found), strict=True)]

    def explain(self, text: str) -> list[Verdict]:
        """Every candidate, kept or dropped, in the order of the text."""
        return sorted(self._verdicts(text, []), key=lambda verdict: (verdict.start, not verdict.kept))

    def _verdicts(self, text: str, dropped: list[Candidate] | None) -> list[Verdict]:
        view = View([(text,)])
        credentials, values = self.credentials(view, dropped), self.values(view, dropped)
        refusing = unyielding(view.data, credentials, values)
        # A credential refuses the request, so a longer value of another class must not swallow it.
        secrets = resolve(view.data, refusing)
        reported = resolve(view.data, secrets + apart_from(secrets, values))
        if dropped is not None:
            edges = {(edge, c.rule.id) for c in reported for edge in (c.start, -c.end)}
            reported += dropped + [
                Candidate(c.start, c.end, c.rule, Reason.OVERLAP)
                for c in credentials + values
                if (c.start, c.rule.id) not in edges and (-c.end, c.rule.id) not in edges
            ]
        spans = source_spans(view, reported)
        return [Verdict(*span, c.rule, c.reason) for c, span in zip(reported, spans, strict=True)]
