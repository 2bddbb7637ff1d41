"""What the network is told about each token, as row numbers in its embedding matrix."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from masking.detectors.names.table import Hashes, Table
from masking.detectors.names.tokens import SHAPES, Alphabet, Tokens

WORD_TRAITS = 6
PHRASE_LENGTHS = (2, 3, 4)
# A phrase's class is its group times FREQUENCIES, plus how frequent it is. Group 0 is "no phrase".
PHRASE_CLASSES, FREQUENCIES = 96, 5
FIRST_WORD_GROUP = 4  # The groups before it are names.
# (length, position): a token is told of the dictionary phrases that start, end or centre on it.
_PHRASE_VIEWS = ((2, 0), (2, 1), (3, 0), (3, 1), (3, 2), (4, 0), (4, 3))
_AFFIX_BITS = 11
_AFFIX_SHIFT = np.array(64 - _AFFIX_BITS, np.uint64)
_STEP = np.array(0xD6E8FEB86659FD93, np.uint64)

_SIZES = [SHAPES, 2**_AFFIX_BITS, 2**_AFFIX_BITS] + [PHRASE_CLASSES] * len(_PHRASE_VIEWS)
_OFFSETS = np.cumsum([0, *_SIZES])[:, None]
FIRST_TRAIT_ROW = sum(_SIZES)
PROFILE = len(_SIZES)  # The last feature.
# The shape, the phrases that start at the token, and the profile.
QUICK_FEATURES = np.array([0, *(3 + _PHRASE_VIEWS.index((length, 0)) for length in PHRASE_LENGTHS), PROFILE])


def phrase_hashes(words: Hashes) -> Hashes:
    """For each phrase length, the hash of the phrase that starts at each token."""
    phrases = np.empty((len(PHRASE_LENGTHS), len(words)), np.uint64)
    shorter = words
    for row, length in enumerate(PHRASE_LENGTHS):
        shorter = np.multiply(shorter, _STEP, out=phrases[row])
        followed = shorter[: 1 - length]
        followed += words[length - 1 :]
    return phrases


@dataclass(frozen=True)
class Lexicon:
    alphabet: Alphabet
    words: Table  # The number of a token's profile.
    profiles: NDArray[np.uint16]  # Each set of traits that some word has, as embedding rows.
    phrases: Table  # The class of two to four tokens.

    def describe(self, tokens: Tokens) -> NDArray[np.intp]:
        """One row a feature, one column a token."""
        words = tokens.hashes[0]
        count, classes = len(words), self.phrases.get(phrase_hashes(words)).astype(np.intp)
        features = np.zeros((PROFILE + 1, count), np.intp)
        features[0] = tokens.shapes
        features[1:3] = tokens.hashes[1:] >> _AFFIX_SHIFT
        for row, (length, position) in enumerate(_PHRASE_VIEWS, 3):
            features[row, position:] = classes[length - 2, : count - position]
        features[PROFILE] = self.words.get(words)
        features += _OFFSETS
        return features

    def dictionary_words(self, text: str) -> list[tuple[int, int]]:
        """The spans of the dictionary's phrases that are no names. They may overlap."""
        tokens = self.alphabet.cut(text)
        starts, ends = tokens.starts.tolist(), tokens.ends.tolist()
        by_length = self.phrases.get(phrase_hashes(tokens.hashes[0])).tolist()
        return [
            (start, end)
            for length, classes in zip(PHRASE_LENGTHS, by_length, strict=True)
            for start, end, its_class in zip(starts, ends[length - 1 :], classes, strict=False)
            if its_class >= FIRST_WORD_GROUP * FREQUENCIES
        ]
