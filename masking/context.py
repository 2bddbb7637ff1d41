"""Context words: does the text beside a candidate say what it is?

A word against counts only as the candidate's label (`Order ID: …`, `/item/…`), so that it can't excuse a
value further on. A word for reaches to the end of its clause, over a list, and from a question to its answer.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from masking.normalize import BARRIER, plain
from masking.patterns import ANYWHERE, AT_START, Match, compile_match

REACH = 120  # Bytes.

_SUFFIX = r"(?:s|_?(?:no|nr|num|number|id|code|sn)s?)?"
_LINK = r"""[ \t:=#"'*_\[(<>【「]|号|號|码|碼|是|为|為|(?:no|nr|num)\.?|numbers?|ids?|code|is|are|was"""
_LABEL = rf"(?:[.-]|(?:{_LINK}){{0,8}}(?:: ?\r?\n[ \t]*)?)"
_LISTED = r"(?:\d{6,}(?:、|和|,? and |,? or |, )){0,4}"
_URL = rf"(?:{_SUFFIX}|(?:\.[a-z0-9-]+){{2,4}})(?:/(?:details?|view|info|show))?(?:/|(?:\.html?)?\?id=)"
# Up to about five English words or eight Chinese characters, with no other number and no full stop.
_WORDS = r"""(?:[a-z \t:=#"'*_()\[\]<>|/?-]{0,28}|[^0-9\n。!;.,]{0,9})"""
_CLAUSE = rf"{_WORDS}(?:[.,][ :是为]{{0,2}}|, ?(?:it's|it is|which is|号码是?|就是) ?:?)?"
_ANSWER = (
    r"(?:[^0-9\n。.]{0,24}[?:]|[^0-9\n。.]{0,8}[。.]?)[ \r]*\n\s{0,4}(?:[a-z ,':]{0,14}|[^0-9\n。!?;.]{0,5})"
)
_LIST = r"(?:[a-z]{0,2}[0-9][0-9 ()x-]{5,22}(?:[,、/;]|或者?|和|or|and) ?){0,3}"
_IS_MY = (
    r"[ (,-]{0,2}(?:(?:这|這|就)?是(?:我|他|她)?的?新?|(?:that's |is )(?:(?:my|his|her|our|the) (?:new )?)?)"
)
_NUMBERS = re.compile(rb"\d{6,}").findall


def _cue(words: Sequence[str]) -> str:
    """A Latin word stands whole, or as part of a field name such as customerPhone or phone_no."""
    latin, humps, others = [], [], []
    for word in plain(words):
        source = "[ _-]?".join(re.escape(piece) for piece in word.decode().split())
        if word[:1].isalpha() and word[-1:].isalpha():
            latin.append(source)
            humps += [source.capitalize()] * (len(word) > 3 and word.isalpha())
        else:
            others.append(r"\b" * word[:1].isalnum() + source)
    starts = [rf"(?:\b|_)(?:{'|'.join(latin)})"] * bool(latin) + [f"(?-i:{'|'.join(humps)})"] * bool(humps)
    whole = [rf"(?:{'|'.join(starts)}){_SUFFIX}(?:\b|_)"] * bool(starts)
    return f"(?:{'|'.join(whole + others)})"


@lru_cache(maxsize=256)
def _supporting(words: tuple[str, ...]) -> tuple[Match, Match, Match]:
    """Matches for a label, for a cue further back, and for a cue after the value."""
    cue = _cue(words)
    return (
        compile_match(f"(?i){cue}{_LABEL}$", "context_for"),
        compile_match(f"(?i){cue}(?:{_CLAUSE}|{_ANSWER}){_LIST}$", "context_for"),
        compile_match(rf"(?i){_IS_MY}{cue}|[ (-]{{1,2}}{cue} ?(?:[\n,)]|$)", "context_for"),
    )


@lru_cache(maxsize=256)
def _opposing(words: tuple[str, ...]) -> tuple[Match, Match]:
    """Matches for a label, and for one of the words anywhere."""
    cue = _cue([word.rstrip("/") or word for word in words if not word.endswith("/")] or words)
    source = f"{cue}{_LABEL}{_LISTED}"
    if paths := [re.escape(word[:-1]) for word in words if word.endswith("/")]:
        source += f"|[/.](?:{'|'.join(paths)}){_URL}"
    return compile_match(f"(?i)(?:{source})$", "context_against"), compile_match(
        f"(?i){cue}", "context_against"
    )


def _find(match: Match, data: bytes, start: int = 0) -> tuple[int, int]:
    return match(ANYWHERE, data, start, len(data))[0]


class Context:
    def __init__(self, words_for: tuple[str, ...], words_against: tuple[str, ...]) -> None:
        self._label, self._near, self._after = _supporting(words_for) if words_for else (None, None, None)
        self._against, self._rival = _opposing(words_against) if words_against else (None, None)

    def opposes(self, data: bytes, start: int, end: int) -> bool:
        if self._against is None:
            return False
        before = data[start - REACH if start > REACH else 0 : start]
        against = self._against(ANYWHERE, before, 0, len(before))[0][0]
        if against < 0:
            return False
        # A label carries over a list only to numbers of the same length.
        if any(len(number) != end - start for number in _NUMBERS(before, against)):
            return False
        # The longer label wins: 身份证编号 is not just any 编号.
        if self._label and 0 <= _find(self._label, before)[0] <= against:
            return False
        return not self._follows(data, end)

    def labels(self, data: bytes, start: int) -> bool:
        return self._label is not None and _find(self._label, data[max(start - REACH, 0) : start])[0] >= 0

    def supports(self, data: bytes, start: int, end: int) -> bool:
        if self._near is None:
            return False
        before = data[start - REACH if start > REACH else 0 : start].replace(BARRIER, b" ")
        cue = self._near(ANYWHERE, before, 0, len(before))[0][0]
        # A word against that comes after the cue takes the value over.
        while cue >= 0 and self._rival and (rival := _find(self._rival, before, cue + 1)[1]) >= 0:
            if self.labels(data, start):
                return True
            cue = _find(self._near, before, rival)[0]
        return cue >= 0 or self._follows(data, end)

    def _follows(self, data: bytes, end: int) -> bool:
        after = data[end : end + REACH]
        return self._after is not None and self._after(AT_START, after, 0, len(after))[0][0] >= 0
