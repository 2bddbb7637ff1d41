"""Finds many literal strings at once, overlapping ones included."""

from collections.abc import Iterable, Iterator

from ahocorasick_rs import BytesAhoCorasick, Implementation

from masking.errors import ScanError

_CHUNK = 1 << 14  # Bounds the matches held at once, and the time for which the GIL is held.
_MATCHES_PER_BYTE = 8
_BYTES_PER_AUTOMATON = 1 << 15  # Building one holds the GIL too.


class Lexicon:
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

    def find(self, data: bytes) -> Iterator[tuple[bytes, int, int]]:
        """Yields (entry, start, end)."""
        for offset in range(0, len(data), _CHUNK):
            chunk, budget = data[offset : offset + _CHUNK + self._overlap], _CHUNK * _MATCHES_PER_BYTE
            for automaton, entries in self._automata:
                matches = automaton.find_matches_as_indexes(chunk, overlapping=True)
                if (budget := budget - len(matches)) < 0:
                    raise ScanError("Terms or known values overlap each other too often in this text.")
                for index, start, end in matches:
                    if start < _CHUNK:
                        yield entries[index], offset + start, offset + end


def any_case(form: bytes) -> set[bytes]:
    """The forms to look for in lowered data. Lowering bytes leaves letters such as É as they are."""
    if form.isascii():
        return {form.lower()}
    text = form.decode()
    return {cased.encode().lower() for cased in (text, text.lower(), text.upper(), text.title())}
