"""What the networks are told about each token, as row numbers in their embedding matrices."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from masking.detectors.names import tokens as kinds
from masking.detectors.names.table import Hashes, Table, Values
from masking.detectors.names.tokens import SHAPE, SHAPES, Alphabet, Tokens

Features = NDArray[np.intp]  # One row a feature, one column a token.

# A word's profile is its set of traits: which word it is, its rank as a name, its cluster, and so on.
WORD_TRAITS = 8
PHRASE_LENGTHS = (2, 3, 4)
# A phrase's class is its group times FREQUENCIES, plus how frequent it is. The last class is "no phrase".
PHRASE_CLASSES, FREQUENCIES = 96, 5
FIRST_WORD_GROUP = 4  # The groups before it are names.
_STEP = np.array(0xD6E8FEB86659FD93, np.uint64)

# A token's features are its profile, the phrase of each length that starts at it, its shape, and the pair
# that it forms with the next token. The quick network reads all but the pair.
PROFILE, _, _, _, _SHAPE, PAIR = range(6)
LOOKED_UP = _SHAPE  # The features before it come from the table.

# The rows of an embedding matrix are those of the shapes, then of the phrases, affixes, pairs and traits.
_AFFIX_BITS, _PAIR_BITS = 12, 15
FIRST_PHRASE_ROWS = [SHAPES + order * PHRASE_CLASSES for order in range(len(PHRASE_LENGTHS))]
_FIRST_AFFIX_ROW = FIRST_PHRASE_ROWS[-1] + PHRASE_CLASSES
_FIRST_AFFIX_ROWS = np.array([[_FIRST_AFFIX_ROW], [_FIRST_AFFIX_ROW + 2**_AFFIX_BITS]])
_FIRST_PAIR_ROW = np.array(_FIRST_AFFIX_ROW + 2 * 2**_AFFIX_BITS)
FIRST_TRAIT_ROW = int(_FIRST_PAIR_ROW) + 2**_PAIR_BITS
_TO_AFFIX, _TO_PAIR = np.array(64 - _AFFIX_BITS, np.uint64), np.array(64 - _PAIR_BITS, np.uint64)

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


def affixes(tokens: Tokens, chosen: NDArray[np.intp]) -> Features:
    """The first and the last letters of the chosen tokens, which say something of a word that no list has."""
    rows: Features = (tokens.affixes(chosen) >> _TO_AFFIX).view(np.intp) + _FIRST_AFFIX_ROWS
    return rows


def phrase_hashes(words: Hashes) -> Hashes:
    """A row of the words' own hashes, and for each phrase length a row of the phrases that start at them."""
    phrases = np.empty((LOOKED_UP, len(words)), np.uint64)
    phrases[0] = shorter = words
    for further in range(1, LOOKED_UP):
        shorter = np.multiply(shorter, _STEP, out=phrases[further])
        followed = shorter[:-further]
        followed += words[further:]
    return phrases


@dataclass(frozen=True)
class Lexicon:
    alphabet: Alphabet
    rows: Table  # Of a word, the row of its profile. Of two to four tokens, the row of their class.
    profiles: NDArray[np.uint16]  # Each set of traits, counted from FIRST_TRAIT_ROW. The last is "unknown".

    @cached_property
    def unlisted(self) -> Values:
        """The rows of a word and of phrases that the table lacks."""
        no_phrase = [first + PHRASE_CLASSES - 1 for first in FIRST_PHRASE_ROWS]
        return np.array([FIRST_TRAIT_ROW + len(self.profiles) - 1, *no_phrase], np.uint32)[:, None]

    def describe(self, tokens: Tokens) -> Features:
        features = np.empty((PAIR + 1, len(tokens.hashes)), np.intp)
        hashes = phrase_hashes(tokens.hashes)
        features[:LOOKED_UP] = self.rows.get(hashes, self.unlisted)
        features[_SHAPE] = tokens.shapes
        np.add((hashes[1] >> _TO_PAIR).view(np.intp), _FIRST_PAIR_ROW, out=features[PAIR])
        return features

    def dictionary_words(self, text: str) -> list[tuple[int, int]]:
        """The spans of the dictionary's phrases that are no names. They may overlap."""
        tokens = self.alphabet.cut(text)
        starts, ends = tokens.starts.tolist(), tokens.ends.tolist()
        _, *by_length = self.rows.get(phrase_hashes(tokens.hashes), self.unlisted).tolist()
        return [
            (start, end)
            for length, first, rows in zip(PHRASE_LENGTHS, FIRST_PHRASE_ROWS, by_length, strict=True)
            for start, end, row in zip(starts, ends[length - 1 :], rows, strict=False)
            if FIRST_WORD_GROUP * FREQUENCIES <= row - first < PHRASE_CLASSES - 1
        ]
