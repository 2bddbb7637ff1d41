"""Runs many pattern rules over a text, each only where its trigger occurs.

One pass tells which triggers occur at all. In a long text a second pass, block by block, tells where. Without
it each of those rules would read the whole text, which costs more than judging all that they find.
"""

from collections import defaultdict
from collections.abc import Sequence

from masking.matching.matchers import Scan
from masking.matching.pattern_matcher import PatternMatcher
from masking.matching.windows import BLOCK_OVERLAP
from masking.native_re2 import ExpressionSet
from masking.text.offsets import Span
from masking.text.view import View

BLOCK = 700  # Bytes, and then on to the end of the line.
_WORTH_A_SECOND_PASS = 10  # Rules. The pass costs as much as that many reading the whole text.
# The states of a set's automaton grow faster than its triggers, so a set holds at most this many of them,
# and about this many characters.
_MOST_TRIGGERS, _TRIGGER_CHARACTERS = 250, 10_000
_SHORT_TEXT = 3000


class PatternSet:
    def __init__(self, matchers: Sequence[PatternMatcher]) -> None:
        self._matchers = matchers
        self._triggers = ExpressionSet([matcher.trigger for matcher in matchers])
        # Where a value may start at the edge of a text part, such a trigger can't be relied on.
        self._need_gap = [index for index, matcher in enumerate(matchers) if matcher.trigger_needs_gap]

    def scan(self, scan: Scan) -> None:
        view, matchers = scan.view, self._matchers
        # An explanation also shows the matches that lack their cue.
        indexes = self._triggers.occurring(view.data) if scan.dropped is None else range(len(matchers))
        if view.edges:
            indexes = sorted({*indexes, *self._need_gap})
        whole = (
            len(view.data) < _SHORT_TEXT or len(indexes) < _WORTH_A_SECOND_PASS or scan.dropped is not None
        )
        blocks = None if whole else self._blocks(view)
        for index in indexes:
            matchers[index].scan(scan, None if blocks is None else blocks[index])

    def _blocks(self, view: View) -> defaultdict[int, list[Span]]:
        """By the index of a rule, the blocks in which its trigger starts."""
        data, occurring = view.data, self._triggers.occurring
        blocks: defaultdict[int, list[Span]] = defaultdict(list)
        start = 0
        while start < len(data):
            end = data.find(b"\n", start + BLOCK) + 1 or len(data)
            indexes = occurring(data[start and start - 1 : end + BLOCK_OVERLAP])
            if view.edges and view.has_edge(start, end):
                indexes = sorted({*indexes, *self._need_gap})
            for index in indexes:
                spans = blocks[index]
                spans.append((spans.pop()[0] if spans and spans[-1][1] == start else start, end))
            start = end
        return blocks


def in_sets(matchers: Sequence[PatternMatcher]) -> list[PatternSet]:
    batches: list[list[PatternMatcher]] = []
    characters = _TRIGGER_CHARACTERS
    for matcher in matchers:
        if characters >= _TRIGGER_CHARACTERS or len(batches[-1]) == _MOST_TRIGGERS:
            batches.append([])
            characters = 0
        batches[-1].append(matcher)
        characters += len(matcher.trigger)
    return list(map(PatternSet, batches))
