"""Runs a pattern rule. A rejected match never hides a value: shorter ends are tried, then later starts."""

import re
from bisect import bisect_left, bisect_right
from time import thread_time

from masking.errors import ScanError
from masking.matching.context import REACH, cue_trigger
from masking.matching.findings import KEPT, Reason
from masking.matching.matchers import BOUNDARY, DIGITS, VALIDATOR, Matcher, Scan
from masking.matching.patterns import ANYWHERE, AT_START, Pattern, Span
from masking.rule import CREDENTIAL, RuleSpec
from masking.text.view import BARRIER, View

_RETRIED = frozenset({BOUNDARY, VALIDATOR, Reason.TYPO})
_FINAL = KEPT | {Reason.EXCEPTION, Reason.NO_CONTEXT}
_RUN = re.compile(rb"[0-9]+|[A-Z]+|[a-z]+|.", re.DOTALL).match
_INSIDE_NUMBER = re.compile(rb"(?<=[0-9])[0-9]+").match
_LETTERS = bytes(letter for letter in range(128) if chr(letter).isalpha())
_NEWLINE = ord("\n")
# A rejected match is searched again only this far from its end, which keeps a scan linear.
_RETRY_BYTES = 96
_CUE_AFTER = 32  # The most bytes between a value and a cue that follows it.
_LIST_GAP = 24
_SECONDS, _SECONDS_PER_BYTE = 1.0, 1e-5  # Of CPU time, for one rule.
_SHORTER_TRIES = 6


class PatternMatcher(Matcher):
    def __init__(self, rule: RuleSpec) -> None:
        super().__init__(rule)
        self._pattern = Pattern(rule.pattern, rule.ignore_case)
        # A credential's validator rejects a look-alike as a whole, and a piece of one would pass it.
        self._judges_whole = rule.data_class == CREDENTIAL
        # A pattern that must occur in any text where the rule fires.
        self.trigger = cue_trigger(rule.context_for) if rule.needs_context else self._pattern.trigger
        self.trigger_needs_gap = self._pattern.trigger_needs_gap and not rule.needs_context

    def scan(self, scan: Scan) -> None:
        view, dropped, rule, pattern = scan.view, scan.dropped, self.rule, self._pattern
        data, match, by_start, by_end = view.data, pattern.match, scan.by_start, scan.by_end
        size, position, bad_start, value_groups = len(data), 0, self._bad_start, pattern.value_groups
        # A rule that needs a cue jumps from cue to cue. An explanation shows the matches in between too.
        follows_cues = rule.needs_context and dropped is None
        cued_until, spent_until = -1 if follows_cues else size, 0
        whole_numbers = dropped is None and rule.boundary != "none"
        next_edge = -1 if view.edges else size + 1
        searches, deadline, cue_start, cue_end = 0, 0.0, -1, -1
        while position < size:
            if not (searches := searches + 1) & 255:
                deadline = self._check_time(deadline, size)
            spans = match(ANYWHERE, data, position, size)
            first, end = spans[0]
            if first < 0:
                return
            start, end = _group(spans, value_groups) if value_groups else (first, end)
            if start >= end or data[end - 1] == _NEWLINE or data[start] == _NEWLINE:
                start, end = _inside_message(data, start, end)
                if start >= end:
                    position = max(spans[0][1], first + 1)
                    continue
            if start > next_edge:
                index = bisect_left(view.edges, start)
                next_edge = view.edges[index] if index < len(view.edges) else size + 1
            after_digit = whole_numbers and data[start - 1] in DIGITS and start == first and end < next_edge
            if after_digit and (inside := _INSIDE_NUMBER(data, start, next_edge)):
                position = max(inside.end(), end - _RETRY_BYTES)  # By far the commonest rejection.
                continue
            if start > cued_until:
                if cue_start < (earliest := max(start - REACH, spent_until)):
                    cue_start, cue_end = self._context.next_cue(data, earliest)
                    if cue_start < 0:
                        return
                if end < cue_start - _CUE_AFTER:
                    position = max(end, cue_start - REACH)
                    spent_until = cue_start
                    continue
                cued_until = cue_end + REACH

            if (end in by_end or start in by_start or next_edge <= end) and (
                claimed := self._claimed(scan, start, end)
            ):
                position, reason = claimed, Reason.OVERLAP
            elif bad_start(data, start) and not self._may_touch(view, start):
                position, reason = self._resume(view, first, start, end), BOUNDARY
            else:
                checked = _group(spans, pattern.checked_groups) if pattern.checked_groups else None
                reason = self._judge(view, start, end, checked)
                if reason in _RETRIED and not self._judges_whole:
                    end, reason = self._shorten(view, first, start, end, reason)
                final = reason in _FINAL or (self._judges_whole and reason is not BOUNDARY and start == first)
                position = end if final else self._resume(view, first, start, end)

            if reason in KEPT:
                by_start[start] = by_end[end] = candidate = start, end, rule, reason
                scan.kept.append(candidate)
            elif dropped is not None:
                dropped.append((start, end, rule, reason))
            if follows_cues and data[end - 1] in DIGITS:
                # A cue reaches past a number only to the next item of a list.
                cued_until, spent_until = end + _LIST_GAP, start

    def _check_time(self, deadline: float, size: int) -> float:
        """One search is linear, but with a pattern such as `M\\d+(.*Z)?` each of them reads to the end."""
        now = thread_time()
        if deadline and now > deadline:
            raise ScanError(f"The rule {self.rule.id} takes too long on this text.")
        return deadline or now + _SECONDS + size * _SECONDS_PER_BYTE

    def _claimed(self, scan: Scan, start: int, end: int) -> int:
        """The end of a value of this class that an earlier rule found here, or 0.

        A looser rule must not stretch that value over the next number, or into the next text part.
        """
        view, twin = scan.view, scan.by_start.get(start)
        if twin and self.rule.needs_context and twin[2].data_class == self.rule.data_class:
            return twin[1]
        edges = view.edges
        for stop in (
            (end, *edges[bisect_right(edges, start) : bisect_left(edges, end)][:32]) if edges else (end,)
        ):
            twin = scan.by_end.get(stop)
            if (
                twin
                and twin[2].data_class == self.rule.data_class
                and (twin[0] <= start or twin[0] in view.edge_set)
            ):
                return stop
        return 0

    def _resume(self, view: View, first: int, start: int, end: int) -> int:
        """The next place inside a rejected match where a value could start."""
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
