"""A name that is hidden also hides the handles and web addresses that spell it, such as `dokafor88`."""

import re
import string
import sys
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

import msgspec
from anyascii import anyascii

from masking.matching.findings import Candidate, Reason
from masking.matching.literals import find_once
from masking.rule import RuleSpec
from masking.text.view import View

_MOST_NAMES = 2000  # Beyond that the request is an export, whose handles have a column of their own.
_SHORTEST_PART = 3
_NAMESAKES = 64
_TELLING, _TELLING_IN_PINYIN = 5, 6  # Letters of a spelling.
_LONGEST_HANDLE = 64
_HANDLE_BYTES = (string.ascii_letters + string.digits + "_.-").encode()
_SPACE = ord(" ")
# Lowers what a handle may hold, and turns everything else into spaces.
_TO_TOKENS = bytes(byte if byte in _HANDLE_BYTES else _SPACE for byte in range(256)).lower()
_STANDS_ALONE = re.compile(rb"(?<![\w@.-])[A-Za-z]++(?![.-]?\w)").match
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


class _Person(msgspec.Struct):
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
    if not people:
        return []
    data, tokens = view.data, view.data.translate(_TO_TOKENS)
    found: list[Candidate] = []
    reached = 0
    for clue, start, end in find_once(people, tokens):
        if end <= reached:
            continue
        namesakes = people[clue]
        # Most hits are the name itself.
        if (word := _STANDS_ALONE(data, start)) and word.end() == end and clue in namesakes[0].words:
            continue
        first, last = _token(tokens, start, end)
        is_handle = data[first - 1 : first] == b"@" or _LOOKS_LIKE_HANDLE(data, first, last) is not None
        for person in namesakes:
            if _spells(data, first, tokens[first:last], is_handle, person):
                found.append(Candidate(first, last, person.rule, Reason.REPEATED))
                reached = last
                break
    return found


def _clues(person: _Person) -> list[bytes]:
    """Every spelling of the name holds one of these."""
    words = person.words
    if person.is_latin:
        return [word for word in words if len(word) >= _SHORTEST_PART] or _full_spellings(words)
    longest = max(words[::-1], key=len) if words else b""
    return [longest] if len(longest) > _SHORTEST_PART else _full_spellings(words)


def _spells(data: bytes, first: int, token: bytes, is_handle: bool, person: _Person) -> bool:
    """`token` is in lower case, and starts at `first`."""
    words, spellings = person.words, []
    # Every full spelling holds the last word.
    if len(words) == 2 and words[1] in token and len(token) > len(words[1]):
        spellings = [spelling for spelling in _full_spellings(words) if spelling in token]
    for spelling in spellings:
        # A short spelling may be a word by chance, as `make` is for 马克.
        if len(spelling) >= (_TELLING if person.is_latin else _TELLING_IN_PINYIN) and (
            is_handle or _IS_WEB_ADDRESS(token) or _is_on_edges(data, first, token, spelling)
        ):
            return True
    if is_handle and person.is_latin:
        spellings += [spelling for spelling in _partial_spellings(words) if spelling in token]
    return is_handle and any(_is_on_edges(data, first, token, spelling) for spelling in spellings)


def _is_on_edges(data: bytes, first: int, token: bytes, spelling: bytes) -> bool:
    start = first + token.index(spelling)
    return bool(_WORD_EDGE(data, start) and _WORD_EDGE(data, start + len(spelling)))


def _latin_words(name: bytes) -> tuple[bytes, ...]:
    """The first and the last word of the name, or a Chinese surname and given name in pinyin."""
    if not name.isascii():
        text = name.decode()
        if _IS_CHINESE(text):
            surname, given = text[: len(text) // 2], text[len(text) // 2 :]
            surname = _SURNAMES.get(surname) or surname.translate(_PINYIN)
            return surname.encode(), given.translate(_PINYIN).encode()
        name = anyascii(text).encode()
    words = _WORDS(name.lower().replace(b"'", b""))
    return (words[0], words[-1]) if len(words) > 1 else tuple(words)


def _full_spellings(words: tuple[bytes, ...]) -> list[bytes]:
    if len(words) < 2 or len(words[0]) < 2 or len(words[1]) < 2:
        return []
    first, last = words
    pairs = [(first, last), (last, first)]
    spellings = [joiner.join(pair) for pair in pairs for joiner in (b"", b"_", b".", b"-")]
    if len(last) >= _SHORTEST_PART:
        initial = first[:1]
        spellings += initial + last, initial + b"." + last, initial + b"_" + last
        spellings += last + b"." + initial, last + b"_" + initial
    return spellings


def _partial_spellings(words: tuple[bytes, ...]) -> list[bytes]:
    """One word, alone or with the other's initial."""
    first, last = words[0], words[-1]
    spellings = [first, first + last[:1]] if len(first) >= _SHORTEST_PART else []
    return [*spellings, last, last + first[:1]] if len(last) >= _SHORTEST_PART else spellings


def _token(tokens: bytes, start: int, end: int) -> tuple[int, int]:
    lead = tokens[start - _LONGEST_HANDLE if start > _LONGEST_HANDLE else 0 : start].rpartition(b" ")[2]
    tail = tokens[end : end + _LONGEST_HANDLE].partition(b" ")[0]
    return start - len(lead.lstrip(b".-")), end + len(tail.rstrip(b".-"))
