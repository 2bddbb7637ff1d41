"""A compiled set of rules. It is immutable, so threads can share it."""

from collections.abc import Iterable, Sequence

from masking.matching.compiler import compile_rule
from masking.matching.findings import Candidate, Finding, Reason, Verdict
from masking.matching.matchers import Matcher, Scan
from masking.matching.overlaps import apart_from, resolve
from masking.matching.pattern_matcher import PatternMatcher
from masking.matching.patterns import PatternSet
from masking.matching.repeats import find_repeats
from masking.rule import CREDENTIAL, RuleSpec
from masking.text.view import View

__all__ = ["Finding", "Reason", "Ruleset", "Verdict"]

_PATTERNS_PER_SET = 250  # The states of a set's automaton grow faster than its patterns.


class _Group:
    """Rules that run together. One pass over the text decides which of their patterns need to."""

    def __init__(self, matchers: Sequence[Matcher]) -> None:
        patterns = [matcher for matcher in matchers if isinstance(matcher, PatternMatcher)]
        batches = [patterns[i : i + _PATTERNS_PER_SET] for i in range(0, len(patterns), _PATTERNS_PER_SET)]
        self._sets = [(PatternSet([matcher.trigger for matcher in batch]), batch) for batch in batches]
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
    def __init__(self, rules: Iterable[RuleSpec]) -> None:
        self.rules = tuple(rules)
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

    def explain(self, text: str) -> list[Verdict]:
        """Every candidate, kept or dropped, in the order of the text."""
        return sorted(self._verdicts(text, []), key=lambda verdict: (verdict.start, not verdict.kept))

    def _verdicts(self, text: str, dropped: list[Candidate] | None) -> list[Verdict]:
        view = View([(text,)])
        credentials, values = self.credentials(view, dropped), self.values(view, dropped)
        # A credential refuses the request, so a longer value of another class must not swallow it.
        secrets = resolve(view.data, credentials)
        reported = resolve(view.data, secrets + apart_from(secrets, values))
        if dropped is not None:
            edges = {(edge, rule.id) for start, end, rule, _ in reported for edge in (start, -end)}
            reported += dropped + [
                (start, end, rule, Reason.OVERLAP)
                for start, end, rule, _ in credentials + values
                if (start, rule.id) not in edges and (-end, rule.id) not in edges
            ]
        starts, ends = view.source_spans([c[0] for c in reported], [c[1] for c in reported])
        return [Verdict(s, e, c[2], c[3]) for s, e, c in zip(starts, ends, reported, strict=True)]
