"""A name that is hidden also hides the handles and web addresses that spell it, such as `dokafor88`."""

import re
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
_NAMESAKES = 16
_TELLING = 6
_LONGEST_HANDLE = 64
_JOINERS = (b"", b"_", b".", b"-")
_HANDLE_BYTES = b"abcdefghijklmnopqrstuvwxyz0123456789_.-"
_AROUND = _HANDLE_BYTES + b"@"
_GOES_ON = re.compile(rb"[.-]?\w").match
_WORDS = re.compile(rb"[a-z]+").findall
# A digit, an underscore, a web address's ending, or a capital inside a word.
_LOOKS_LIKE_HANDLE = re.compile(rb"[\d_]|\.(?:com|net|org|io|me|co|cn)\b|[a-z][A-Z]").search
_WORD_EDGE = re.compile(rb"(?<![A-Za-z])|(?![A-Za-z])|(?<=[a-z])(?=[A-Z])").match
_IS_CHINESE = re.compile(r"[\u4e00-\u9fff]{2,4}").fullmatch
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
    people: defaultdict[bytes, dict[tuple[bytes, ...], _Person]] = defaultdict(dict)  # By a word of the name.
    for name, rule in islice(names.items(), _MOST_NAMES):
        words = _latin_words(name)
        person = _Person(words, name.isascii(), rule)
        for word in words if person.is_latin else sorted(words, key=len)[-1:]:
            if len(word) > 1 and len(people[word]) < _NAMESAKES:
                people[word][words] = person
    data, lowered, found, reached = view.data, view.data.lower(), [], 0
    for word, start, end in find_once(people, lowered) if people else ():
        if end <= reached or not _touches_more(lowered, start, end):
            continue
        first, last = _token(lowered, start, end)
        for person in people[word].values():
            if _spells(data, first, last, person):
                found.append(Candidate(first, last, person.rule, Reason.REPEATED))
                reached = last
                break
    return found


def _touches_more(lowered: bytes, start: int, end: int) -> bool:
    """Most hits are the name itself."""
    return bool(start and lowered[start - 1] in _AROUND) or _GOES_ON(lowered, end) is not None


def _spells(data: bytes, first: int, last: int, person: _Person) -> bool:
    token = data[first:last].lower()
    is_handle = data[first - 1 : first] == b"@" or _LOOKS_LIKE_HANDLE(data, first, last) is not None
    if not is_handle and not (
        len(person.words) == 2 and person.words[1] in token and person.words[0][:1] in token
    ):
        return False

    def on_edges(spelling: bytes) -> bool:
        start = first + token.index(spelling)
        return bool(_WORD_EDGE(data, start) and _WORD_EDGE(data, start + len(spelling)))

    # A short spelling may be a word by chance, as `make` is for 马克.
    for spelling in filter(token.__contains__, _full_spellings(person.words)):
        if (
            (is_handle or on_edges(spelling))
            if len(spelling) >= _TELLING
            else (is_handle and on_edges(spelling))
        ):
            return True
    return (
        is_handle
        and person.is_latin
        and any(map(on_edges, filter(token.__contains__, _partial_spellings(person.words))))
    )


def _latin_words(name: bytes) -> tuple[bytes, ...]:
    """The first and the last word of the name, or a Chinese surname and given name in pinyin."""
    if not name.isascii():
        text = name.decode()
        if _IS_CHINESE(text):
            surname, given = text[: len(text) // 2], text[len(text) // 2 :]
            text = f"{_SURNAMES.get(surname, surname)} {given}"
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


def _partial_spellings(words: tuple[bytes, ...]) -> Iterator[bytes]:
    for word, other in zip(words, reversed(words), strict=True):
        if len(word) >= _SHORTEST_PART:
            yield word
            yield word + other[:1]


def _token(lowered: bytes, start: int, end: int) -> tuple[int, int]:
    before, after = lowered[max(start - _LONGEST_HANDLE, 0) : start], lowered[end : end + _LONGEST_HANDLE]
    lead = before[len(before.rstrip(_HANDLE_BYTES)) :].lstrip(b".-")
    tail = after[: len(after) - len(after.lstrip(_HANDLE_BYTES))].rstrip(b".-")
    return start - len(lead), end + len(tail)
