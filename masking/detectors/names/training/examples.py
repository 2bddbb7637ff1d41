"""Turns marked text into features and labels, through the code that serves traffic."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from masking.detectors.names.features import FREQUENCIES, Features, Lexicon, detailed, styles
from masking.detectors.names.model import SURELY_NOT, neighbourhood
from masking.detectors.names.network import QuickNetwork
from masking.detectors.names.tokens import Tokens
from masking.detectors.names.training.lexicon import UNKNOWN_ROW
from masking.detectors.names.training.marks import MARK


class Lesson(NamedTuple):
    features: Features
    asked: NDArray[np.intp]  # The columns of the features that have a label.
    styles: NDArray[np.uint8]
    labels: NDArray[np.bool_]  # For each asked token: is it inside a name, and is it the first of one?


def _read(lexicon: Lexicon, marked: str) -> tuple[Tokens, NDArray[np.bool_], NDArray[np.bool_]]:
    """The tokens, their labels, and which of those are certain."""
    parts = MARK.split(marked)
    pieces, opened_by = parts[::2], np.array(["", *parts[1::2]])
    tokens = lexicon.alphabet.cut("".join(pieces))
    piece = np.cumsum([len(each) for each in pieces]).searchsorted(tokens.starts, side="right")
    inside = (opened_by == "⟦")[piece]
    labels = np.stack([inside, inside & (np.diff(piece, prepend=0) > 0)], axis=1)
    return tokens, labels, (opened_by != "⟪")[piece]


def _forgetful(lexicon: Lexicon, generator: np.random.Generator) -> Lexicon:
    """A lexicon without some of its rarer entries, because real text has words that no list does."""
    words, phrases = lexicon.words, lexicon.phrases
    # Rare words are those that share one identity row with many others.
    identity = lexicon.profiles[words.values, 0]
    rare = (np.bincount(identity)[identity] > 100) & (identity != UNKNOWN_ROW)
    lost_words = rare & (generator.random(len(rare)) < 0.05)
    lost_phrases = (phrases.values % FREQUENCIES < 2) & (generator.random(len(phrases.marks)) < 0.15)
    return replace(
        lexicon,
        words=replace(words, marks=words.marks * ~lost_words),
        phrases=replace(phrases, marks=phrases.marks * ~lost_phrases),
    )


def _described(
    pages: Iterable[str], lexicon: Lexicon
) -> Iterator[tuple[Tokens, Features, NDArray[np.bool_], NDArray[np.bool_]]]:
    generator = np.random.default_rng(0)
    lexicons = [lexicon, *(_forgetful(lexicon, generator) for _ in range(15))]
    for page in pages:
        tokens, labels, certain = _read(lexicon, page)
        yield tokens, lexicons[generator.integers(len(lexicons))].describe(tokens), labels, certain


def quick_lessons(pages: Iterable[str], lexicon: Lexicon) -> Iterator[Lesson]:
    """Every token that has a label."""
    for _, features, labels, certain in _described(pages, lexicon):
        (asked,) = certain.nonzero()
        yield Lesson(features, asked, np.empty((len(asked), 0), np.uint8), labels[asked])


def full_lessons(pages: Iterable[str], lexicon: Lexicon, quick: QuickNetwork) -> Iterator[Lesson]:
    """Only names, and what the quick network can't dismiss: the full one is never asked about the rest."""
    quick = replace(quick, encoder=quick.encoder.reading(lexicon.profiles))
    for tokens, features, labels, certain in _described(pages, lexicon):
        (asked,) = (certain & (labels[:, 0] | (quick.logits(features)[0] > SURELY_NOT - 1))).nonzero()
        kept = neighbourhood(asked, len(labels))
        yield Lesson(
            detailed(tokens, features, kept), kept.searchsorted(asked), styles(tokens, asked), labels[asked]
        )


def joined(lessons: list[Lesson]) -> Lesson:
    features, asked, style_counts, labels = zip(*lessons, strict=True)
    before = np.cumsum([0, *(each.shape[1] for each in features[:-1])])
    moved = [columns + shift for columns, shift in zip(asked, before, strict=True)]
    return Lesson(np.hstack(features), np.concatenate(moved), np.vstack(style_counts), np.vstack(labels))
