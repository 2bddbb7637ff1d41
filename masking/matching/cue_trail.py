"""A shortcut for the rules that need a cue."""

from masking.matching.context import REACH, Context

_CUE_AFTER = 32  # The most bytes between a value and a cue that follows it.
_LIST_GAP = 24


class CueTrail:
    """Lets a rule that needs a cue jump from cue to cue, past the matches that have none."""

    __slots__ = ("_context", "_cue", "_data", "_spent_until", "reach")

    def __init__(self, context: Context, data: bytes) -> None:
        self._context = context
        self._data = data
        self._cue = (-1, -1)
        self._spent_until = 0
        self.reach = -1  # A match that starts up to here may have a cue.

    def skip(self, start: int, end: int, stop: int) -> int:
        """Where to search on if no cue is near this match, or else 0. No cue is looked for past `stop`."""
        earliest = max(start - REACH, self._spent_until)
        if self._cue[0] < earliest:
            self._cue = self._context.next_cue(self._data, earliest, stop)
        cue_start, cue_end = self._cue
        if cue_start < 0:
            return stop
        if end < cue_start - _CUE_AFTER:
            self._spent_until = cue_start
            return max(end, cue_start - REACH)
        self.reach = cue_end + REACH
        return 0

    def spend(self, start: int, end: int) -> None:
        """A cue reaches past this number only to the next item of a list."""
        self.reach, self._spent_until = min(end + _LIST_GAP, self._cue[1] + REACH), start
