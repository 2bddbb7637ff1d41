"""What the networks are told about each token, as row numbers in their embedding matrices."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from masking.detectors.names import tokens as kinds
from masking.detectors.names.table import Hashes, Table
from masking.detectors.names.tokens import SHAPE, SHAPES, Alphabet, Tokens

Features = NDArray[np.intp]  # One row a feature, one column a token.

# A word's profile is its set of traits: which word it is, its rank as a name, its cluster, and so on.
WORD_TRAITS = 8
PHRASE_LENGTHS = (2, 3, 4)
# A phrase's class is its group times FREQUENCIES, plus how frequent it is. Group 0 is "no phrase".
PHRASE_CLASSES, FREQUENCIES = 96, 5
FIRST_WORD_GROUP = 4  # The groups before it are names.
_STEP = np.array(0xD6E8FEB86659FD93, np.uint64)

# Every token gets the basic features: its profile, its shape, and the phrases that start at it.
# Those that the full network reads also get the details: the phrases that started a little earlier,
# as (length, tokens ago), their first and last letters, and the pair that they form with the next token.
PROFILE, _SHAPE, _FIRST_PHRASE = range(3)
BASIC_FEATURES = _FIRST_PHRASE + len(PHRASE_LENGTHS)
_EARLIER_PHRASES = ((2, 1), (3, 1), (3, 2), (4, 3))
_HASH_BITS = (12, 12, 14)
_FIRST_HASHED = BASIC_FEATURES + len(_EARLIER_PHRASES)
HASHED_FEATURES = range(_FIRST_HASHED, _FIRST_HASHED + len(_HASH_BITS))

_SIZES = [SHAPES, *[PHRASE_CLASSES] * (_FIRST_HASHED - _FIRST_PHRASE), *(2**bits for bits in _HASH_BITS)]
FIRST_TRAIT_ROW = sum(_SIZES)
_OFFSETS = np.array([FIRST_TRAIT_ROW, 0, *np.cumsum(_SIZES[:-1])])[:, None]
_HASH_SHIFTS = 64 - np.array(_HASH_BITS, np.uint64)[:, None]
# Where each unhashed feature is copied from, among the basic ones.
_SOURCES = np.array(
    [*range(BASIC_FEATURES), *(_FIRST_PHRASE + PHRASE_LENGTHS.index(size) for size, _ in _EARLIER_PHRASES)]
)[:, None]
_TOKENS_AGO = np.array([0] * BASIC_FEATURES + [ago for _, ago in _EARLIER_PHRASES])[:, None]
_DETAIL_OFFSETS = np.vstack([_OFFSETS[:_FIRST_HASHED] - _OFFSETS[_SOURCES[:, 0]], _OFFSETS[_FIRST_HASHED:]])

STYLE_REACH = 20
STYLE_COUNTS = 8
_STYLE_BOUNDS = np.array([[-STYLE_REACH], [STYLE_REACH]])


def _style_counters() -> Hashes:
    """For each shape, eight counters of one byte in one integer, so that one running sum adds them all."""
    counters = np.zeros((SHAPES, STYLE_COUNTS), np.uint8)
    counted = [
        SHAPE[kinds.LOWER],
        SHAPE[kinds.UPPER, :, 0],  # Capitalised.
        SHAPE[kinds.UPPER, :, 1],  # All in capitals.
        SHAPE[: kinds.UPPER + 1, :, :, :, 0],  # A word with no space before it.
        SHAPE[kinds.DIGIT],
        SHAPE[kinds.HAN],
        SHAPE[kinds.SYMBOL],
        SHAPE[kinds.OTHER],
    ]
    for counter, shapes in enumerate(counted):
        counters[shapes, counter] = 1
    return counters.view(np.uint64).ravel()


_STYLE_COUNTERS = _style_counters()


def styles(tokens: Tokens, chosen: NDArray[np.intp]) -> NDArray[np.uint8]:
    """How many tokens of each kind surround each chosen one. This tells code and logs from prose."""
    running = np.add.accumulate(_STYLE_COUNTERS.take(tokens.shapes))
    before, after = running.take(chosen + _STYLE_BOUNDS, mode="clip")
    counts: NDArray[np.uint8] = (after - before).view(np.uint8)
    return counts.reshape(-1, STYLE_COUNTS)


def phrase_hashes(words: Hashes) -> Hashes:
    """For each phrase length, the hash of the phrase that starts at each token."""
    phrases = np.empty((len(PHRASE_LENGTHS), len(words)), np.uint64)
    shorter = words
    for row, length in enumerate(PHRASE_LENGTHS):
        shorter = np.multiply(shorter, _STEP, out=phrases[row])
        followed = shorter[: 1 - length]
        followed += words[length - 1 :]
    return phrases


def detailed(tokens: Tokens, basic: Features, chosen: NDArray[np.intp]) -> Features:
    """The basic features and the details of the chosen tokens."""
    features = np.empty((len(_OFFSETS), len(chosen)), np.intp)
    features[:_FIRST_HASHED] = basic.take(np.maximum(chosen - _TOKENS_AGO, 0) + _SOURCES * basic.shape[1])
    hashed = features[_FIRST_HASHED:].view(np.uint64)
    hashed[:2] = tokens.affixes(chosen)
    hashed[2] = tokens.hashes.take(chosen) * _STEP + tokens.hashes.take(chosen + 1, mode="clip")
    hashed >>= _HASH_SHIFTS
    features += _DETAIL_OFFSETS
    return features


@dataclass(frozen=True)
class Lexicon:
    alphabet: Alphabet
    words: Table  # The number of a token's profile.
    profiles: NDArray[np.uint16]  # Each set of traits that some word has, as embedding rows.
    phrases: Table  # The class of two to four tokens.

    def describe(self, tokens: Tokens) -> Features:
        """The basic features of every token."""
        features = np.empty((BASIC_FEATURES, len(tokens.hashes)), np.intp)
        features[PROFILE] = self.words.get(tokens.hashes)
        features[_SHAPE] = tokens.shapes
        features[_FIRST_PHRASE:] = self.phrases.get(phrase_hashes(tokens.hashes))
        features += _OFFSETS[:BASIC_FEATURES]
        return features

    def dictionary_words(self, text: str) -> list[tuple[int, int]]:
        """The spans of the dictionary's phrases that are no names. They may overlap."""
        tokens = self.alphabet.cut(text)
        starts, ends = tokens.starts.tolist(), tokens.ends.tolist()
        by_length = self.phrases.get(phrase_hashes(tokens.hashes)).tolist()
        return [
            (start, end)
            for length, classes in zip(PHRASE_LENGTHS, by_length, strict=True)
            for start, end, its_class in zip(starts, ends[length - 1 :], classes, strict=False)
            if its_class >= FIRST_WORD_GROUP * FREQUENCIES
        ]
