"""Runs a pattern rule. A rejected match never hides a value: shorter ends are tried, then later starts."""

import re
from bisect import bisect_left, bisect_right

from masking.context import REACH
from masking.findings import KEPT, Reason
from masking.matchers import BOUNDARY, DIGITS, VALIDATOR, Matcher, Scan
from masking.normalize import BARRIER, View, plain
from masking.patterns import ANYWHERE, AT_START, Pattern, Span
from masking.rule import CREDENTIAL, Rule

_RETRIED = frozenset({BOUNDARY, VALIDATOR, Reason.TYPO})
_RUN = re.compile(rb"[0-9]+|[A-Z]+|[a-z]+|.", re.DOTALL).match
_LETTERS = bytes(letter for letter in range(128) if chr(letter).isalpha())
_NEWLINE = ord("\n")
# A rejected match is searched again only this far from its end, which keeps a scan linear.
_RETRY_BYTES = 96
_SHORTER_TRIES = 6


class PatternMatcher(Matcher):
    def __init__(self, rule: Rule) -> None:
        super().__init__(rule)
        self._pattern = Pattern(rule.pattern, rule.ignore_case)
        # A credential's validator rejects a look-alike as a whole, and a piece of one would pass it.
        self._judges_whole = rule.data_class == CREDENTIAL
        # A pattern that must occur in any text where the rule fires.
        self.trigger = self._pattern.trigger
        if rule.needs_context:
            words = {re.escape(word.split()[0].decode()) for word in plain(rule.context_for)}
            self.trigger = "(?i)" + "|".join(sorted(words))

    def scan(self, scan: Scan) -> None:
        view, dropped, by_end, rule, pattern = scan.view, scan.dropped, scan.by_end, self.rule, self._pattern
        data, match, narrowed, checked = (
            view.data,
            pattern.match,
            pattern.value_groups,
            pattern.checked_groups,
        )
        size, position, bad_start = len(data), 0, self._bad_start
        # Up to here a value may have its cue. Beyond it, the search jumps ahead to the next cue.
        cued_until = -1 if rule.needs_context and dropped is None else size
        while position < size:
            spans = match(ANYWHERE, data, position, size)
            start, end = spans[0]
            if start < 0:
                return
            first = start
            if narrowed:
                start, end = _group(spans, narrowed)
            if start >= end or data[end - 1] == _NEWLINE or data[start] == _NEWLINE:
                start, end = _inside_message(data, start, end)
                if start >= end:
                    position = max(spans[0][1], first + 1)
                    continue
            if start > cued_until:
                cue_start, cue_end = self._context.next_cue(data, max(start - REACH, 0))
                if cue_start < 0:
                    return
                cued_until = cue_end + REACH
                if end < cue_start - REACH:
                    position = cue_start - REACH
                    continue
            if (end in by_end or view.edges) and (claimed := self._claimed(scan, start, end)):
                if dropped is not None:
                    dropped.append((start, end, rule, Reason.OVERLAP))
                position = claimed
                continue
            if bad_start(data, start) and not self._may_touch(view, start):
                reason = BOUNDARY
            else:
                reason = self._judge(view, start, end, _group(spans, checked) if checked else None)
                if reason in _RETRIED and not self._judges_whole:
                    end, reason = self._shorten(view, first, start, end, reason)
            if reason in KEPT:
                by_end[end] = candidate = start, end, rule, reason
                scan.kept.append(candidate)
                position = end
            else:
                if dropped is not None:
                    dropped.append((start, end, rule, reason))
                position = self._resume(view, first, start, end, reason)

    def _claimed(self, scan: Scan, start: int, end: int) -> int:
        """The end of a value of this class that an earlier rule found here, or 0.

        Where that value stops at the edge of a text part, a looser rule must not reach across the edge.
        """
        view = scan.view
        for stop in (end, *view.edges[bisect_right(view.edges, start) : bisect_left(view.edges, end)][:32]):
            twin = scan.by_end.get(stop)
            if (
                twin
                and twin[2].data_class == self.rule.data_class
                and (twin[0] <= start or twin[0] in view.edge_set)
            ):
                return stop
        return 0

    def _resume(self, view: View, first: int, start: int, end: int, reason: Reason) -> int:
        """Where the search goes on after a rejection."""
        if reason is not BOUNDARY and (reason is Reason.EXCEPTION or (self._judges_whole and start == first)):
            return end
        if start > first:
            position = start
        elif self.rule.boundary == "none" or not (run := _RUN(view.data, start)):
            position = start + 1
        else:
            position = run.end()
            if view.edges and (index := bisect_right(view.edges, start)) < len(view.edges):
                position = min(position, view.edges[index])
        return position if end - position < _RETRY_BYTES else end - _RETRY_BYTES

    def _shorten(self, view: View, first: int, start: int, end: int, reason: Reason) -> tuple[int, Reason]:
        """The longest end that passes, or else the longest that passes as a typo."""
        data, pattern, best = view.data, self._pattern, (end, reason)
        if not view.edges and data[start:end].isdigit():
            return best
        for _ in range(_SHORTER_TRIES):
            value = data[start:end]
            cut = start + min(len(value.rstrip(DIGITS)), len(value.rstrip(_LETTERS)), len(value) - 1)
            if view.edges and (index := bisect_left(view.edges, end)):
                cut = max(cut, view.edges[index - 1])
            if cut <= start or (spans := pattern.match(AT_START, data, first, cut))[0][0] < 0:
                break
            shorter_start, end = _group(spans, pattern.value_groups)
            if shorter_start != start or end <= start:
                break
            checked = _group(spans, pattern.checked_groups) if pattern.checked_groups else None
            reason = self._judge(view, start, end, checked)
            if reason is Reason.TYPO:
                best = best if best[1] is reason else (end, reason)
            elif reason in KEPT:
                return end, reason
        return best


def _group(spans: list[Span], groups: list[int]) -> Span:
    """The one of `groups` that took part in the match, or else the whole match."""
    for group in groups:
        if spans[group][0] >= 0:
            return spans[group]
    return spans[0]


def _inside_message(data: bytes, start: int, end: int) -> Span:
    """A pattern can match the line breaks that the view puts around its barrier."""
    return start + (data[start - 1 : start] == BARRIER), end - (data[end : end + 1] == BARRIER)
