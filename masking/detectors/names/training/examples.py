"""Turn marked text into features and labels, through the code that serves traffic."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from masking.detectors.names.features import FREQUENCIES, Lexicon
from masking.detectors.names.network import Floats, Network
from masking.detectors.names.tokens import MAX_CHARACTERS
from masking.detectors.names.training.corpus import Corpus
from masking.detectors.names.training.lexicon import UNKNOWN_ROW

Example = tuple[NDArray[np.intp], NDArray[np.bool_] | Floats]


def encode(lexicon: Lexicon, marked: str) -> Example:
    """Features, and two labels a token: inside a name, and first of one."""
    pieces = re.split("[⟦⟧]", marked)
    bounds = np.cumsum([len(piece) for piece in pieces])
    tokens = lexicon.alphabet.cut("".join(pieces))
    piece = np.searchsorted(bounds, tokens.starts, side="right")
    inside = piece % 2 == 1
    return lexicon.describe(tokens), np.stack([inside, inside & (np.diff(piece, prepend=0) > 0)], axis=1)


def forgetful(lexicon: Lexicon, generator: np.random.Generator) -> Lexicon:
    """A lexicon without some of its rarer entries, because real text has words that no list does."""
    words, phrases = lexicon.words, lexicon.phrases
    # Rare words are those that share one identity row with many others.
    identity = lexicon.profiles[words.values, 0]
    rare = (np.bincount(identity)[identity] > 100) & (identity != UNKNOWN_ROW)
    lost_words = rare & (generator.random(len(rare)) < 0.06)
    lost_phrases = (phrases.values % FREQUENCIES < 2) & (generator.random(len(phrases.marks)) < 0.15)
    return replace(
        lexicon,
        words=replace(words, marks=words.marks * ~lost_words),
        phrases=replace(phrases, marks=phrases.marks * ~lost_phrases),
    )


def batches(corpus: Corpus, lexicon: Lexicon, generator: np.random.Generator) -> Iterator[Example]:
    """Fresh text without end."""
    lexicons = [lexicon, *(forgetful(lexicon, generator) for _ in range(15))]
    while True:
        page = "\n"
        while len(longer := page + corpus.message() + corpus.grammar.draw("gap")) <= MAX_CHARACTERS:
            page = longer
        yield encode(corpus.random.choice(lexicons), page)


def judged(teacher: Network, examples: Iterator[Example]) -> Iterator[Example]:
    """The same text, labelled with a network's probabilities, so that another learns its doubts too."""
    for features, _ in examples:
        yield features, (1 + np.tanh(teacher.logits(features) / 2)) / 2
