"""A name that is hidden also hides the handles and web addresses that spell it, such as `dokafor88`."""

import re
import string
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from anyascii import anyascii

from masking.matching.findings import Candidate, Reason
from masking.matching.literals import find_once
from masking.rule import RuleSpec
from masking.text.view import View

_MOST_NAMES = 2000  # Beyond that the request is an export, whose handles have a column of their own.
_SHORTEST_PART = 3
_NAMESAKES = 64
_TELLING = 6
_LONGEST_HANDLE = 64
_JOINERS = (b"", b"_", b".", b"-")
_HANDLE_BYTES = (string.ascii_letters + string.digits + "_.-").encode()
_IS_PART_OF_MORE = re.compile(rb"(?<=[\w@.-])").match
_GOES_ON = re.compile(rb"[.-]?\w").match
_WORDS = re.compile(rb"[a-z]+").findall
_LOOKS_LIKE_HANDLE = re.compile(rb"\d|[A-Za-z]_[A-Za-z]|[a-z][A-Z]").search
_IS_WEB_ADDRESS = re.compile(rb"\.(?:com|net|org|io|me|co|cn)\b").search
_WORD_EDGE = re.compile(rb"(?<![A-Za-z])|(?![A-Za-z])|(?<=[a-z])(?=[A-Z])").match
_IS_CHINESE = re.compile(r"[\u4e00-\u9fff]{2,4}").fullmatch
# By code point. Asking the library for each name would cost more than the search.
_PINYIN = [""] * 0x4E00 + [sys.intern(anyascii(chr(code)).lower()) for code in range(0x4E00, 0xA000)]
# Characters that are read differently as a surname.
_SURNAMES = {
    "曾": "zeng",
    "单": "shan",
    "解": "xie",
    "仇": "qiu",
    "区": "ou",
    "查": "zha",
    "朴": "piao",
    "沈": "shen",
}


class _Person(NamedTuple):
    words: tuple[bytes, ...]
    is_latin: bool  # One syllable of pinyin says too little.
    rule: RuleSpec


def find_handles(view: View, candidates: Iterable[Candidate]) -> list[Candidate]:
    data = view.data
    return handles_of(
        view, {data[c.start : c.end]: c.rule for c in candidates if c.rule.data_class == "NAME"}
    )


def handles_of(view: View, names: dict[bytes, RuleSpec]) -> list[Candidate]:
    """Each handle is reported under the rule that found its name."""
    people: defaultdict[bytes, list[_Person]] = defaultdict(list)
    for name, rule in islice(names.items(), _MOST_NAMES):
        person = _Person(_latin_words(name), name.isascii(), rule)
        for clue in _clues(person):
            if len(people[clue]) < _NAMESAKES:
                people[clue].append(person)
    data, found, reached = view.data, [], 0
    for clue, start, end in find_once(people, data.lower()) if people else ():
        # Most hits are the name itself.
        if end <= reached or not (
            _IS_PART_OF_MORE(data, start, start) or _GOES_ON(data, end) or clue not in people[clue][0].words
        ):
            continue
        first, last = _token(data, start, end)
        if owner := next((person for person in people[clue] if _spells(data, first, last, person)), None):
            found.append(Candidate(first, last, owner.rule, Reason.REPEATED))
            reached = last
    return found


def _clues(person: _Person) -> Iterable[bytes]:
    """Every spelling of the name holds one of these."""
    if person.is_latin:
        return [word for word in person.words if len(word) >= _SHORTEST_PART] or _full_spellings(person.words)
    longest = max(reversed(person.words), key=len, default=b"")
    return (longest,) if len(longest) > _SHORTEST_PART else _full_spellings(person.words)


def _spells(data: bytes, first: int, last: int, person: _Person) -> bool:
    token, words = data[first:last].lower(), person.words
    is_handle = data[first - 1 : first] == b"@" or _LOOKS_LIKE_HANDLE(data, first, last) is not None
    # Every full spelling holds the last word.
    if not (is_handle and person.is_latin) and (len(words) == 1 or words[1] not in token):
        return False

    def on_edges(spelling: bytes) -> bool:
        start = first + token.index(spelling)
        return bool(_WORD_EDGE(data, start) and _WORD_EDGE(data, start + len(spelling)))

    # A short spelling may be a word by chance, as `make` is for 马克.
    full = [spelling for spelling in _full_spellings(words) if spelling in token]
    if any(len(s) >= _TELLING and (is_handle or on_edges(s) or _IS_WEB_ADDRESS(token)) for s in full):
        return True
    partial = [spelling for spelling in _partial_spellings(words) if person.is_latin and spelling in token]
    return is_handle and any(map(on_edges, full + partial))


def _latin_words(name: bytes) -> tuple[bytes, ...]:
    """The first and the last word of the name, or a Chinese surname and given name in pinyin."""
    if not name.isascii():
        text = name.decode()
        if _IS_CHINESE(text):
            surname, given = text[: len(text) // 2], text[len(text) // 2 :]
            return (_SURNAMES.get(surname) or surname.translate(_PINYIN)).encode(), given.translate(
                _PINYIN
            ).encode()
        name = anyascii(text).encode()
    words = _WORDS(name.lower().replace(b"'", b""))
    return (words[0], words[-1]) if len(words) > 1 else tuple(words)


def _full_spellings(words: tuple[bytes, ...]) -> Iterator[bytes]:
    if len(words) == 2 and min(map(len, words)) > 1:
        first, last = words
        for joiner in _JOINERS:
            yield first + joiner + last
            yield last + joiner + first
        if len(last) >= _SHORTEST_PART:
            yield first[:1] + last
            for joiner in b".", b"_":
                yield first[:1] + joiner + last
                yield last + joiner + first[:1]


def _partial_spellings(words: tuple[bytes, ...]) -> Iterator[bytes]:
    for word, other in zip(words, reversed(words), strict=True):
        if len(word) >= _SHORTEST_PART:
            yield word
            yield word + other[:1]


def _token(data: bytes, start: int, end: int) -> tuple[int, int]:
    before, after = data[max(start - _LONGEST_HANDLE, 0) : start], data[end : end + _LONGEST_HANDLE]
    lead = before[len(before.rstrip(_HANDLE_BYTES)) :].lstrip(b".-")
    tail = after[: len(after) - len(after.lstrip(_HANDLE_BYTES))].rstrip(b".-")
    return start - len(lead), end + len(tail)
