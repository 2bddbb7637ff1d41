"""Finds many literal strings at once, overlapping ones included."""

import re
from collections.abc import Collection, Iterable, Iterator
from operator import itemgetter

from ahocorasick_rs import BytesAhoCorasick, Implementation

from masking.errors import ScanError

_CHUNK = 1 << 14  # Bounds the matches held at once, and the time for which the GIL is held.
_MATCHES_PER_BYTE = 8
_BYTES_PER_AUTOMATON = 1 << 15  # Building one holds the GIL too.
_SHORT_SEARCH = 1 << 16  # Entries times bytes. Up to here, building an automaton costs more than it saves.
_SHORT_ENTRY = 256  # Without an automaton, an entry that overlaps itself is read again at each place.
# The first byte of a wide character, but for those of Chinese and Japanese, which have no letter case.
MAY_HAVE_CASE = re.compile(rb"[\xc2-\xe2\xea-\xf4]").search

Found = tuple[bytes, int, int]  # The entry, its start and its end.


class Literals:
    def __init__(self, entries: Iterable[bytes]) -> None:
        batches: list[list[bytes]] = []
        size = _BYTES_PER_AUTOMATON
        for entry in entries:
            if size >= _BYTES_PER_AUTOMATON:
                batches.append([])
                size = 0
            batches[-1].append(entry)
            size += len(entry)
        self._overlap = max((max(map(len, batch)) for batch in batches), default=0)
        # A DFA takes longer to build than it saves: most lexicons serve one request.
        self._automata = [
            (BytesAhoCorasick(batch, implementation=Implementation.ContiguousNFA), batch) for batch in batches
        ]

    def find(self, data: bytes) -> Iterator[Found]:
        for offset in range(0, len(data), _CHUNK):
            chunk, budget = data[offset : offset + _CHUNK + self._overlap], _CHUNK * _MATCHES_PER_BYTE
            for automaton, entries in self._automata:
                matches = automaton.find_matches_as_indexes(chunk, overlapping=True)
                if (budget := budget - len(matches)) < 0:
                    raise ScanError("Terms or known values overlap each other too often in this text.")
                for index, start, end in matches:
                    if start < _CHUNK:
                        yield entries[index], offset + start, offset + end


def find_once(entries: Collection[bytes], data: bytes) -> Iterable[Found]:
    """For entries that serve one text."""
    if len(entries) * len(data) > _SHORT_SEARCH or max(map(len, entries), default=0) > _SHORT_ENTRY:
        return Literals(entries).find(data)
    found = []
    for entry in entries:
        start = data.find(entry)
        while start >= 0:
            found.append((entry, start, start + len(entry)))
            start = data.find(entry, start + 1)
    return sorted(found, key=itemgetter(2))


def any_case(form: bytes) -> set[bytes]:
    """The forms to look for in lowered data. Lowering bytes leaves letters such as É as they are."""
    if not MAY_HAVE_CASE(form):
        return {form.lower()}
    text = form.decode()
    return {cased.encode().lower() for cased in (text, text.lower(), text.upper(), text.title())}
