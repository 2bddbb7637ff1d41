"""Runs a rule that has a term list."""

from collections.abc import Iterable
from itertools import accumulate
from operator import itemgetter

import numpy as np

from masking.matching.literals import Literals, any_case
from masking.matching.matchers import Matcher
from masking.rule import RuleSpec
from masking.text.offsets import Span
from masking.text.view import View, plain

_BATCH = 2000  # Terms. A long list is never held in all its forms at once.
_WHITE_SPACE = b" \t\r\n"
_IS_SOLID = bytes(byte not in _WHITE_SPACE for byte in range(256))


class TermMatcher(Matcher):
    """A term's spaces may be repeated, be line breaks or be left out, and Chinese may be spaced anywhere."""

    def __init__(self, rule: RuleSpec) -> None:
        super().__init__(rule)
        terms: list[bytes] = []
        self._gaps: dict[bytes, int] = {}  # For a term of several words: a bit for each place of a space.
        for first in range(0, len(rule.terms), _BATCH):
            for form in filter(None, plain(rule.terms[first : first + _BATCH])):
                for cased in any_case(form) if rule.ignore_case else (form,):
                    terms.append(term := cased.translate(None, _WHITE_SPACE))
                    if gaps := sum(1 << gap for gap in _gaps(cased)):
                        self._gaps[term] = self._gaps.get(term, 0) | gaps
        # An automaton whose terms start with the same few bytes skips over most of a text.
        terms.sort(key=itemgetter(0))
        self._lexicon = Literals(dict.fromkeys(terms))

    def _spans(self, view: View) -> Iterable[Span]:
        data, offsets = view.data, None
        joined = data.translate(None, _WHITE_SPACE)
        for term, first, last in self._lexicon.find(joined.lower() if self.rule.ignore_case else joined):
            if offsets is None:
                offsets = np.frombuffer(data.translate(_IS_SOLID), np.bool_).nonzero()[0].data
            start, end = offsets[first], offsets[last - 1] + 1
            if end - start == last - first or self._is_spaced_as(term, data[start:end]):
                yield start, end

    def _is_spaced_as(self, term: bytes, found: bytes) -> bool:
        own = self._gaps.get(term, 0)
        return all(own >> gap & 1 or not term[gap - 1 : gap + 1].isascii() for gap in _gaps(found))


def _gaps(words: bytes) -> Iterable[int]:
    """Where the white space was, once it is taken out."""
    return accumulate(map(len, words.split()[:-1]))
