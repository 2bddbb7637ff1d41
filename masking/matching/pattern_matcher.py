"""Runs a pattern rule. A rejected match never hides a value: shorter ends are tried, then later starts."""

import re
from bisect import bisect_left, bisect_right
from time import thread_time

from masking.errors import ScanError
from masking.matching.context import REACH, Stance, cue_trigger
from masking.matching.cue_trail import CueTrail
from masking.matching.findings import KEPT, Candidate, Reason
from masking.matching.fragments import expand_fragments
from masking.matching.matchers import BOUNDARY, DIGITS, VALIDATOR, Matcher, Scan
from masking.matching.patterns import Pattern, in_plain_form
from masking.matching.validators import JUDGE_WHOLE
from masking.matching.windows import Windows
from masking.native_re2 import ANYWHERE, AT_START
from masking.rule import CREDENTIAL, RuleSpec
from masking.text.fields.field_map import Bounds, KeyedValue
from masking.text.offsets import Span
from masking.text.view import BARRIER, View

_RETRIED = frozenset({BOUNDARY, VALIDATOR, Reason.TYPO})
_FINAL = KEPT | {Reason.EXCEPTION, Reason.NO_CONTEXT}
_RUN = re.compile(rb"[0-9]+|[A-Z]+|[a-z]+|.", re.DOTALL).match
_INSIDE_NUMBER = re.compile(rb"(?<=[0-9])[0-9]+").match
_LETTERS = bytes(letter for letter in range(128) if chr(letter).isalpha())
_NEWLINE = ord("\n")
# A rejected match is searched again only this far from its end, which keeps a scan linear.
_RETRY_BYTES = 96
_SECONDS, _SECONDS_PER_BYTE = 1.0, 1e-5  # Of CPU time, for one rule.
_SHORTER_TRIES = 6


class PatternMatcher(Matcher):
    def __init__(self, rule: RuleSpec) -> None:
        super().__init__(rule)
        self._pattern = Pattern(expand_fragments(rule.pattern, rule.fragments), rule.ignore_case)
        # A credential's validator rejects a look-alike as a whole, and a piece of one would pass it.
        self._judges_whole = rule.data_class == CREDENTIAL or rule.validator in JUDGE_WHOLE
        # A pattern that must occur in any text where the rule fires.
        self.trigger = in_plain_form(
            cue_trigger(rule.context_for) if self._needs_cue else self._pattern.trigger
        )
        self.trigger_needs_gap = self._pattern.trigger_needs_gap and not self._needs_cue
        distance = REACH if self._needs_cue else 0
        self._windows = Windows(in_plain_form(self._pattern.source), self.trigger, distance)

    def scan(self, scan: Scan, blocks: list[Span] | None = None) -> None:
        """`blocks` are where the trigger starts, if that is known."""
        view, scan.stances = scan.view, self._stances(scan.view)
        data = view.link_data if self._finds_links else view.data
        windows = [(0, len(data))] if blocks is None else self._windows.around(data, blocks)
        # An explanation takes no shortcut, so that it can show every match that was dropped.
        if scan.dropped is not None or not self._needs_cue:
            self._search(scan, data, windows, None)
            return
        self._search(scan, data, windows, CueTrail(self._context, view.data))
        for heading, stance in scan.stances.items():
            if stance is Stance.FOR:
                fields = view.field_map.by_heading[heading]
                cells = [(field.start, field.end) for field in fields if not self._has_found(scan, field)]
                self._search(scan, data, cells, None)

    def _has_found(self, scan: Scan, field: KeyedValue) -> bool:
        found = scan.by_start.get(field.start)
        return found is not None and found.end == field.end and found.rule.data_class == self.rule.data_class

    def _search(self, scan: Scan, data: bytes, windows: list[Span], cues: CueTrail | None) -> None:
        view, match, value_groups = scan.view, self._pattern.match, self._pattern.value_groups
        whole_numbers = scan.dropped is None and self.rule.boundary != "none"
        has_cells = view.field_map.has_cells and self.rule.data_class != CREDENTIAL
        searches, deadline = 0, 0.0
        for position, stop in windows:
            while position < stop and (groups := match(ANYWHERE, data, position, stop))[0][0] >= 0:
                if not (searches := searches + 1) & 255:
                    deadline = self._check_time(deadline, len(data))
                if has_cells:
                    groups = self._within_cell(view, data, groups)
                first, last = groups[0]
                start, end = _group(groups, value_groups) if value_groups else (first, last)
                if start >= end or data[end - 1] == _NEWLINE or data[start] == _NEWLINE:
                    start, end = _inside_message(data, start, end)
                if start >= end:
                    position = max(last, first + 1)
                elif (
                    whole_numbers
                    and data[start - 1] in DIGITS  # By far the commonest rejection.
                    and start == first
                    and (after := _past_number(view, start, end))
                ) or (cues and start > cues.reach and (after := cues.skip(start, end, stop))):
                    position = after
                else:
                    position = self._settle(scan, groups, start, end, cues)

    def _within_cell(self, view: View, data: bytes, groups: list[Span]) -> list[Span]:
        """A value ends with its cell, if the pattern also matches there."""
        first, last = groups[0]
        cell = view.field_map.at(_group(groups, self._pattern.value_groups)[0])
        if cell is None or last <= cell.end or cell.bounds is not Bounds.CELL:
            return groups
        shorter = self._pattern.match(AT_START, data, first, cell.end)
        return shorter if shorter[0][0] >= 0 else groups

    def _settle(self, scan: Scan, groups: list[Span], start: int, end: int, cues: CueTrail | None) -> int:
        """Keeps or drops one match, and returns where the search goes on."""
        view, first = scan.view, groups[0][0]
        if (end in scan.by_end or start in scan.by_start or (view.edges and view.has_edge(start, end))) and (
            claimed := self._claimed(scan, start, end)
        ):
            position, reason = claimed, Reason.OVERLAP
        elif self._bad_start(view.data, start) and not self._may_touch(view, start):
            position, reason = self._resume(view, first, start, end), BOUNDARY
        else:
            checked = self._pattern.checked_groups
            reason = self._judge(scan, start, end, _group(groups, checked) if checked else None)
            if reason in _RETRIED and not self._judges_whole:
                end, reason = self._shorten(scan, first, start, end, reason)
            final = reason in _FINAL or (self._judges_whole and reason is not BOUNDARY and start == first)
            position = end if final else self._resume(view, first, start, end)

        if reason in KEPT:
            scan.by_start[start] = scan.by_end[end] = candidate = Candidate(start, end, self.rule, reason)
            scan.kept.append(candidate)
        elif scan.dropped is not None:
            scan.dropped.append(Candidate(start, end, self.rule, reason))
        if cues and view.data[end - 1] in DIGITS:
            cues.spend(start, end)
        return position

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
        if twin and self._needs_cue and self._is_twin(twin):
            return twin.end
        edges = view.edges
        for stop in (
            (end, *edges[bisect_right(edges, start) : bisect_left(edges, end)][:32]) if edges else (end,)
        ):
            twin = scan.by_end.get(stop)
            if twin and self._is_twin(twin) and (twin.start <= start or twin.start in view.edge_set):
                return stop
        return 0

    def _is_twin(self, found: Candidate) -> bool:
        """A credential that may yield must not stand in for one that refuses the request."""
        rule = self.rule
        return found.rule.data_class == rule.data_class and set(found.rule.yields_to) <= set(rule.yields_to)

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

    def _shorten(self, scan: Scan, first: int, start: int, end: int, reason: Reason) -> tuple[int, Reason]:
        """The longest end that passes, or else the longest that passes as a typo."""
        view, pattern, best = scan.view, self._pattern, (end, reason)
        data = view.link_data if self._finds_links else view.data
        if data[start:end].isdigit() and not (view.edges and view.has_edge(start, end)):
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
            reason = self._judge(scan, start, end, checked)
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


def _past_number(view: View, start: int, end: int) -> int:
    """Where to search on if the match starts in the middle of a number, or else 0."""
    index = bisect_left(view.edges, start)
    next_edge = view.edges[index] if index < len(view.edges) else len(view.data) + 1
    inside = _INSIDE_NUMBER(view.data, start, next_edge) if end < next_edge else None
    return max(inside.end(), end - _RETRY_BYTES) if inside else 0


def _inside_message(data: bytes, start: int, end: int) -> Span:
    """A pattern can match the line breaks that the view puts around its barrier."""
    return start + (data[start - 1 : start] == BARRIER), end - (data[end : end + 1] == BARRIER)
