"""Context words: does the text beside a candidate say what it is?

A word against counts only as the candidate's label (`Order ID: …`, `/item/…`), so that it can't excuse a
value further on. A word for reaches to the end of its clause, over a list, and from a question to its answer.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from masking.normalize import BARRIER, plain
from masking.patterns import ANYWHERE, AT_START, Match, compile_match

_REACH = 120  # Bytes.

_SUFFIX = r"(?:s|no|nr|num|number|id|code)?"
_LINK = r"""[ \t:=#"'*_.\[(<>【「|/-]|号|號|码|碼|编|編|是|为|為|no|nr|num|number|id|code|is|was|of"""
_LABEL = rf"(?:{_LINK}){{0,8}}(?::[ \r]*\n[ \t]*)?"
_URL = r"(?:(?:\.[a-z0-9-]+){2,4})?(?:/(?:details?|view|info|show|item))?(?:/|(?:\.html?)?\?id=)"
_CLAUSE = r"(?:[^0-9\n。!?;.,]{0,24}[.,]?[^0-9\n。!?;.,]{0,4})"
_LIST = r"(?:[0-9][0-9 ()x-]{5,22}(?:[,、/;]|或者?|和|or|and) ?){0,3}"
_ANSWER = r"[^0-9\n。.]{0,32}[。.]?\s{1,6}(?:[^0-9\n。!?;.]{0,14})"
_AFTERWARDS = (
    r"[ (,-]{0,2}(?:(?:这|這|就)?是(?:我|他|她)?的?新?|(?:that's|is) (?:my|his|her|our|the) (?:new )?)"
)


def _words(words: Sequence[str]) -> tuple[str, str]:
    """Alternatives for the words that start with a Latin letter, and for the others."""
    latin, others = [], []
    for word in plain(words):
        source = "[ _-]?".join(re.escape(piece) for piece in word.decode().split())
        (latin if word[:1].isalpha() else others).append(
            source + (_SUFFIX + r"(?:\b|_|\B$)") * word[-1:].isalpha()
        )
    return "|".join(latin), "|".join(others)


def _cue(words: Sequence[str]) -> str:
    latin, others = _words(words)
    # A Latin cue starts a word, or a hump of a field name such as customerPhone.
    humps = "|".join(re.escape(word.capitalize()) for word in words if word.isascii() and word.isalpha())
    choices = (latin and rf"(?:\b|_)(?:{latin})", humps and rf"(?-i:{humps})(?:no|num|number|id)?\b", others)
    return "(?:" + "|".join(filter(None, choices)) + ")"


@lru_cache(maxsize=256)
def _before(words: tuple[str, ...], gap: str, field: str) -> Match:
    return compile_match(f"(?i){_cue(words)}(?:{gap})$", field)


class Context:
    def __init__(self, words_for: tuple[str, ...], words_against: tuple[str, ...]) -> None:
        self._against = self._label = self._near = self._after = None
        if words_against:
            self._against = _before(words_against, f"{_LABEL}|{_URL}", "context_against")
        if words_for:
            self._label = _before(words_for, _LABEL, "context_for")
            self._near = _before(words_for, f"(?:{_CLAUSE}|{_ANSWER}){_LIST}", "context_for")
            tag = rf"(?i)(?:{_AFTERWARDS}{_cue(words_for)}|[ (-]{{1,2}}{_cue(words_for)} ?(?:[\n,)]|$))"
            self._after = compile_match(tag, "context_for")

    def opposes(self, data: bytes, start: int) -> bool:
        if self._against is None:
            return False
        before = data[start - _REACH if start > _REACH else 0 : start]
        against = self._against(ANYWHERE, before, 0, len(before))[0][0]
        if against < 0:
            return False
        # The longer label wins: 身份证编号 is not just any 编号.
        return self._label is None or not 0 <= self._label(ANYWHERE, before, 0, len(before))[0][0] <= against

    def labels(self, data: bytes, start: int) -> bool:
        before = data[max(start - _REACH, 0) : start]
        return self._label is not None and self._label(ANYWHERE, before, 0, len(before))[0][0] >= 0

    def supports(self, data: bytes, start: int, end: int) -> bool:
        if self._near is None or self._after is None:
            return False
        before = data[start - _REACH if start > _REACH else 0 : start].replace(BARRIER, b" ")
        if self._near(ANYWHERE, before, 0, len(before))[0][0] >= 0:
            return True
        after = data[end : end + _REACH]
        return self._after(AT_START, after, 0, len(after))[0][0] >= 0
