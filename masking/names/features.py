"""What the network is told about each token, as row numbers in its embedding matrix."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from masking.names.table import Hashes, Table
from masking.names.tokens import SHAPES, Alphabet, Tokens

WORD_TRAITS = 6
PHRASE_LENGTHS = (2, 3, 4)
# A phrase's class is its group times FREQUENCIES, plus how frequent it is. Group 0 is "no phrase".
PHRASE_CLASSES, FREQUENCIES = 96, 5
FIRST_WORD_GROUP = 4  # The groups before it are names.
# (length, position): a token is told of the dictionary phrases that start, end or centre on it.
_PHRASE_VIEWS = ((2, 0), (2, 1), (3, 0), (3, 1), (3, 2), (4, 0), (4, 3))
_AFFIX_BITS = 11
_STEP = np.uint64(0xD6E8FEB86659FD93)

_SIZES = [SHAPES, 2**_AFFIX_BITS, 2**_AFFIX_BITS] + [PHRASE_CLASSES] * len(_PHRASE_VIEWS)
_OFFSETS = np.cumsum([0, *_SIZES[:-1]])[:, None]
FIRST_TRAIT_ROW = sum(_SIZES)
FIRST_TRAIT = len(_SIZES)


def phrase_hashes(words: Hashes) -> Hashes:
    """For each phrase length, the hash of the phrase that starts at each token."""
    padded = np.concatenate([words, np.zeros(len(PHRASE_LENGTHS), np.uint64)])
    phrases = np.empty((len(PHRASE_LENGTHS), len(words)), np.uint64)
    shorter = words
    for row, length in zip(phrases, PHRASE_LENGTHS, strict=True):
        shorter = np.add(shorter * _STEP, padded[length - 1 : length - 1 + len(words)], out=row)
    return phrases


@dataclass(frozen=True)
class Lexicon:
    alphabet: Alphabet
    words: Table  # A token's traits, as embedding rows.
    phrases: Table  # The class of two to four tokens.

    def describe(self, tokens: Tokens) -> NDArray[np.intp]:
        """One row a feature, one column a token."""
        count = len(tokens.starts)
        features = np.zeros((FIRST_TRAIT + WORD_TRAITS, count), np.intp)
        features[0] = tokens.shapes
        features[1:3] = tokens.hashes[1:] >> np.uint64(64 - _AFFIX_BITS)
        classes = self.phrases.get(phrase_hashes(tokens.hashes[0]).ravel()).reshape(-1, count)
        for row, (length, position) in enumerate(_PHRASE_VIEWS, 3):
            features[row, position:] = classes[length - 2, : count - position]
        features[:FIRST_TRAIT] += _OFFSETS
        features[FIRST_TRAIT:] = self.words.get(tokens.hashes[0]).T
        return features

    def is_word(self, text: str) -> bool:
        """Is this a phrase of the dictionary, and no name?"""
        words = self.alphabet.cut(text).hashes[0]
        if len(words) not in PHRASE_LENGTHS:
            return False
        whole = phrase_hashes(words)[len(words) - 2, :1]
        return bool(self.phrases.get(whole)[0] >= FIRST_WORD_GROUP * FREQUENCIES)
