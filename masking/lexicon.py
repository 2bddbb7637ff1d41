"""Finds many literal strings at once, overlapping ones included."""

from collections.abc import Iterable, Iterator

from ahocorasick_rs import BytesAhoCorasick, Implementation

from masking.errors import ScanError

_CHUNK = 1 << 14  # Bounds the matches held at once, and the time for which the GIL is held.
_MATCHES_PER_BYTE = 8


class Lexicon:
    def __init__(self, entries: Iterable[bytes]) -> None:
        self.entries = list(entries)
        self._overlap = max(map(len, self.entries), default=0)
        # The automaton that is quickest to build: most lexicons serve one request.
        self._automaton = BytesAhoCorasick(self.entries, implementation=Implementation.NoncontiguousNFA)

    def find(self, data: bytes) -> Iterator[tuple[int, int, int]]:
        """Yields (index of the entry, start, end)."""
        for offset in range(0, len(data), _CHUNK):
            chunk = data[offset : offset + _CHUNK + self._overlap]
            matches = self._automaton.find_matches_as_indexes(chunk, overlapping=True)
            if len(matches) > _CHUNK * _MATCHES_PER_BYTE:
                raise ScanError("Terms or known values overlap each other too often in this text.")
            for index, start, end in matches:
                if start < _CHUNK:
                    yield index, offset + start, offset + end


def any_case(form: bytes) -> set[bytes]:
    """The forms to look for in lowered data. Lowering bytes leaves letters such as É as they are."""
    if form.isascii():
        return {form.lower()}
    text = form.decode()
    return {cased.encode().lower() for cased in (text, text.lower(), text.upper(), text.title())}
