"""Context words: does the text beside a candidate say what it is?

A word against counts only as the candidate's label (`Order ID: …`, `/item/…`), so that it can't excuse a
value further on. A word for reaches to the end of its clause, over a list, and from a question to its answer.
"""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache

from masking.matching.patterns import compile_match
from masking.native_re2 import ANYWHERE, AT_START, WHOLE, Match
from masking.text.fields.field_map import FieldMap
from masking.text.offsets import Span
from masking.text.view import BARRIER, plain

REACH = 120  # Bytes.

_SUFFIX = r"(?:s|_?(?:no|nr|num|number|id|code|sn)s?)?"
_NUMBERED = r"s?[ _-]?(?:#|(?:no|nr|num)\.|(?:no|nr|num|number|id|code|sn|ref|reference)s?\b)"
_NUMBERED_START = "s?[ _-]?(?:#|n[oru]|id|co|sn|re)"
_LINK = r"""[ \t:=#"'*_\[(<>【「]|号|號|码|碼|是|为|為|(?:no|nr|num)\.?|numbers?|ids?|code|is|are|was"""
_LABEL = rf"(?:[.-]|(?:{_LINK})*(?:: ?\r?\n[ \t]*)?)"
_LISTED = r"(?:\d+(?:、|和|,? and |,? or |, ))*"
_URL = rf"(?:{_SUFFIX}|(?:\.[a-z0-9-]+)+)(?:/(?:details?|view|info|show))?(?:/|(?:\.html?)?\?id=)"
# In `the phone on the order is …`, the label is the phone.
_OWNER = r"[a-z ]{0,20} (?:on|for|with|of|in|under) (?:the|my|this|that|our|your) [a-z]+(?: is| was|:) *"
# One word, or a few that end in a link such as `is`, with no other number and no full stop.
_ENGLISH = r"[a-z ,'()?]{0,28}(?:\b(?:is|was|are|it's|at|on|to|via|me|us|number|no)\b|:)| ?[a-z]{0,10}"
# 号 ends a label, so one that comes later belongs to another number (手机上的取餐号).
_CHINESE = (
    r"(?:[号號][码碼]?)?[^0-9\n。!;.号號]{0,12}(?:[号號][码碼][是为為]?|[是为為:打成到了]|[新个個的][号號]是?)"
    r"|[^\x00-\x7f。]?[号號][码碼]?[是为為]?|[^\x00-\x7f。号號]{0,4}"
)
# The holder's name, as in `Contact: Dana, 555-0142`.
_HOLDER = r"[^\x00-\x7f。]{0,2}[ :]+(?:[\x{4e00}-\x{9fff}]{2,3}|(?-i:[A-Z][a-z]+(?: [A-Z][a-z]+)?))[ ,]+"
_MARKS = r"""[ \t:=#"'*_()\[\]<>|/?,.-]*"""
_ANSWER = (
    r"(?:[^0-9\n。.]{0,24}[?:]|[^0-9\n。.]{0,8}[。.]?)[ \r]*\n\s*"
    r"(?:[a-z ,':]{0,14}|[^0-9\n。!?;.]{0,5}"
    # A speaker, a word of assent and a name, as in `Customer: Sure, Jane Doe, 14/03/1987`.
    r"|(?:[a-z]{2,12}: ?)?(?:[a-z]{2,9}[,.!] )?(?:it's |it is |i'm )?"
    r"(?:(?-i:[A-Z][a-z'-]+(?: [A-Z][A-Za-z'-]+){1,2})(?:,| and) )?)"
)
_LIST = r"(?:[a-z]{0,2}[0-9][0-9 ()x-]{4}[0-9 ()x-]+(?:[ ,、/;]|或者?|和|or|and) ?)*"
_IS_MY = (
    r"[ (,-]{0,2}(?:(?:这|這|就)?是(?:我|他|她)?的?新?|(?:that's |is )(?:(?:my|his|her|our|the) (?:new )?)?)"
)

# What may stand between a word for and its value.
_LABEL_GAP = compile_match(f"(?i){_LABEL}|{_OWNER}")
_CUE_GAP = compile_match(
    f"(?i)(?:{_LABEL}|{_OWNER}|{_HOLDER}|(?:{_ENGLISH}|{_CHINESE}){_MARKS}|{_ANSWER}){_LIST}"
)
# What stands between most labels and their values. All match _LABEL_GAP, and spare its search.
_USUAL_GAPS = frozenset(
    (word + link).encode()
    for word in ("", "号", "号码", " number")
    for link in ("", " ", ":", ": ", "=", "是", "为", " is ", '": "', '":"')
)
_NUMBERS = re.compile(rb"\d{2,}").findall


def _phrase(word: bytes) -> str:
    return "[ _-]?".join(re.escape(piece) for piece in word.removesuffix(b" #").decode().split())


def cue_trigger(words: Sequence[str]) -> str:
    """A plainer pattern that occurs wherever one of the words does."""
    return "(?i)" + "|".join(sorted(set(map(_trigger, plain(words)))))


def _trigger(word: bytes) -> str:
    phrase = _phrase(word)
    if len(word) <= 3 and word.isalpha():  # Without an edge, `sin` occurs in almost any English text.
        return rf"(?:^|[^a-z]){phrase}|(?-i:[a-z]{phrase[0].upper()}){phrase[1:]}"
    return phrase + _NUMBERED_START * word.endswith(b" #")


def _cue(words: Sequence[str]) -> str:
    """A Latin word stands whole, or as part of a field name such as customerPhone or phone_no.

    `order #` stands for `order number`, `order no`, `orderId` and the like.
    """
    latin, humps, numbered, choices = [], [], [], []
    for word in plain(words):
        source = _phrase(word)
        if word.endswith(b" #"):
            numbered.append(source)
        elif word[:1].isalpha() and word[-1:].isalpha():
            latin.append(source)
            if len(word) > 3 and word.isalpha():
                humps.append(source.capitalize())
        else:
            choices.append(rf"\b{source}" if word[:1].isalnum() else source)
    for template, sources in (
        (rf"(?:\b|_)(?:%s){_SUFFIX}(?:\b|_)", latin),
        (rf"(?-i:%s){_SUFFIX}\b", humps),
        (rf"(?:\b|_)(?:%s){_NUMBERED}", numbered),
    ):
        if sources:
            choices.append(template % "|".join(sources))
    return f"(?:{'|'.join(choices)})"


@lru_cache(maxsize=64)
def _supporting(words: tuple[str, ...]) -> tuple[Match | None, ...]:
    """Matches for one of the words anywhere, as a label at the end of the text, and after its value."""
    if not words:
        return None, None, None
    cue = _cue(words)
    label = f"(?i){cue}(?:{_LABEL}|{_OWNER})$"
    after = rf"(?i){_IS_MY}{cue}|[ (-]{{1,2}}{cue} ?(?:[\n,)]|$)"
    anywhere = compile_match(f"(?i){cue}", "context_for", longest=True)
    return anywhere, compile_match(label, "context_for"), compile_match(after, "context_for")


@lru_cache(maxsize=64)
def _opposing(words: tuple[str, ...]) -> tuple[Match | None, Match | None]:
    """Matches for one of the words anywhere, and for a label at the end of the text."""
    if not words:
        return None, None
    cue = _cue([word for word in words if not word.endswith("/")] or words)
    label = f"{cue}{_LABEL}{_LISTED}"
    if paths := [re.escape(word[:-1]) for word in words if word.endswith("/")]:
        label += f"|[/.](?:{'|'.join(paths)}){_URL}"
    return compile_match(f"(?i){cue}", "context_against"), compile_match(
        f"(?i)(?:{label})$", "context_against"
    )


def _pieces_holding(find: Match | None, joined: bytes) -> Iterator[int]:
    """Which pieces hold a match. Each of them ends in a barrier."""
    index = position = 0
    while find and (start := find(ANYWHERE, joined, position, len(joined))[0][0]) >= 0:
        index += joined.count(BARRIER, position, start)
        yield index
        position = joined.index(BARRIER, start)


class Stance(Enum):
    """What a key or a column heading says about a rule's candidates."""

    FOR = auto()
    AGAINST = auto()


Stances = dict[tuple[bytes, bytes], Stance]  # By parent and heading.


class Context:
    def __init__(self, words_for: tuple[str, ...], words_against: tuple[str, ...]) -> None:
        self._cue, self._label, self._after = _supporting(words_for)
        self._rival, self._against = _opposing(words_against)

    def next_cue(self, data: bytes, position: int, stop: int) -> Span:
        return self._cue(ANYWHERE, data, position, stop)[0] if self._cue else (-1, -1)

    def _last_cue(self, data: bytes, start: int) -> tuple[bytes, int, int]:
        """The text before `start`, and the span in it of the nearest word for."""
        before = data[start - REACH if start > REACH else 0 : start]
        first = last = -1
        while self._cue and (span := self._cue(ANYWHERE, before, max(last, 0), len(before))[0])[0] >= 0:
            first, last = span
            if before[last:] in _USUAL_GAPS:
                break
        return before, first, last

    def _label_length(self, data: bytes, start: int) -> int:
        before, first, last = self._last_cue(data, start)
        if first >= 0 and (
            before[last:] in _USUAL_GAPS or _LABEL_GAP(WHOLE, before, last, len(before))[0][0] >= 0
        ):
            return len(before) - first
        return 0

    def labels(self, data: bytes, start: int) -> bool:
        # RE2 reads a pattern that ends in $ backwards, so most texts are ruled out within a few bytes.
        before = data[start - REACH if start > REACH else 0 : start]
        if self._label is None or self._label(ANYWHERE, before, 0, len(before))[0][0] < 0:
            return False
        return self._label_length(data, start) > 0

    def supports(self, data: bytes, start: int, end: int) -> bool:
        before, first, last = self._last_cue(data, start)
        if first >= 0 and (
            before[last:] in _USUAL_GAPS or self._reaches(before.replace(BARRIER, b" "), last)
        ):
            return True
        return self._follows(data, end)

    def _reaches(self, before: bytes, cue_end: int) -> bool:
        size = len(before)
        if _CUE_GAP(WHOLE, before, cue_end, size)[0][0] < 0:
            return False
        # A word against that comes after the cue takes the value over.
        rivalled = self._rival and self._rival(ANYWHERE, before, cue_end, size)[0][0] >= 0
        return not rivalled or _LABEL_GAP(WHOLE, before, cue_end, size)[0][0] >= 0

    def opposes(self, data: bytes, start: int, end: int) -> bool:
        if self._against is None:
            return False
        before = data[start - REACH if start > REACH else 0 : start]
        label = self._against(ANYWHERE, before, 0, len(before))[0][0]
        if label < 0:
            return False
        # A label carries over a list only to numbers of the same length.
        if not before.endswith((b"/", b"=")) and any(len(n) != end - start for n in _NUMBERS(before, label)):
            return False
        # The longer label wins: 身份证编号 is not just any 编号.
        return self._label_length(data, start) <= len(before) - label and not self._follows(data, end)

    def stances(self, field_map: FieldMap, as_label: bool) -> Stances:
        """The headings that say something. Each counts as if it were the value's label."""
        stances: Stances = {}
        labels, joined = field_map.labels, field_map.all_labels
        for index in sorted({*_pieces_holding(self._cue, joined), *_pieces_holding(self._rival, joined)}):
            key, label = labels[index]
            if stance := self._stance(label + b": 0", as_label):
                stances.setdefault(key, stance)
        return stances

    def _stance(self, text: bytes, as_label: bool) -> Stance | None:
        start = len(text) - 1
        if self.opposes(text, start, start + 1):
            return Stance.AGAINST
        supported = self.labels(text, start) if as_label else self.supports(text, start, start + 1)
        return Stance.FOR if supported else None

    def nearest_word(self, data: bytes, start: int, end: int, against: bool) -> str:
        find = self._rival if against else self._cue
        word, position = b"", max(start - REACH, 0)
        while find and (span := find(ANYWHERE, data, position, min(end + REACH, len(data)))[0])[0] >= 0:
            if word and span[0] >= start:
                break
            word, position = data[slice(*span)], span[1]
        return word.decode(errors="ignore").strip("_")

    def _follows(self, data: bytes, end: int) -> bool:
        after = data[end : end + REACH]
        return self._after is not None and self._after(AT_START, after, 0, len(after))[0][0] >= 0
