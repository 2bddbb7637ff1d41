"""Turns marked text into features and labels, through the code that serves traffic."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from masking.detectors.names.features import (
    FIRST_PHRASE_ROWS,
    FIRST_TRAIT_ROW,
    FREQUENCIES,
    LOOKED_UP,
    PAIR,
    PHRASE_CLASSES,
    PROFILE,
    STYLE_REACH,
    Features,
    Lexicon,
    affixes,
    styles,
)
from masking.detectors.names.model import SURELY_NOT
from masking.detectors.names.network import GLANCE, STEPS, WINDOW, Floats, QuickNetwork, by_profile
from masking.detectors.names.tokens import Tokens
from masking.detectors.names.training.marks import MARK


class Lesson(NamedTuple):
    features: Features
    asked: NDArray[np.intp]  # The columns of the features that have a label.
    labels: NDArray[np.bool_]  # For each asked token: is it inside a name, and is it the first of one?
    # These are for the full network alone, with a row for each asked token.
    affixes: Features = np.empty((0, 0), np.intp)
    surroundings: Floats = np.empty((0, 0), np.float32)  # The quick network's states, and the style.


def _read(lexicon: Lexicon, marked: str) -> tuple[Tokens, NDArray[np.bool_], NDArray[np.bool_]]:
    """The tokens, their labels, and which of those are certain."""
    parts = MARK.split(marked)
    pieces, opened_by = parts[::2], np.array(["", *parts[1::2]])
    tokens = lexicon.alphabet.cut("".join(pieces))
    piece = np.cumsum([len(each) for each in pieces]).searchsorted(tokens.starts, side="right")
    inside = (opened_by == "⟦")[piece]
    labels = np.stack([inside, inside & (np.diff(piece, prepend=0) > 0)], axis=1)
    return tokens, labels, (opened_by != "⟪")[piece]


def _chances_to_forget(lexicon: Lexicon) -> NDArray[np.float64]:
    """By row. Real text has words that no list does, so the rarer entries sometimes read as unlisted."""
    chances = np.zeros(FIRST_TRAIT_ROW + len(lexicon.profiles))
    for first in FIRST_PHRASE_ROWS:
        chances[first : first + PHRASE_CLASSES] = 0.15 * (np.arange(PHRASE_CLASSES) % FREQUENCIES < 2)
    # Rare words are those that share one identity with many others.
    identity = lexicon.profiles[:, 0]
    chances[FIRST_TRAIT_ROW:] = 0.05 * (np.bincount(identity)[identity] > 100)
    return chances


def _described(
    pages: Iterable[str], lexicon: Lexicon
) -> Iterator[tuple[Tokens, Features, NDArray[np.bool_], NDArray[np.bool_]]]:
    generator, chances = np.random.default_rng(0), _chances_to_forget(lexicon)
    for page in pages:
        tokens, labels, certain = _read(lexicon, page)
        features = lexicon.describe(tokens)
        listed = features[:LOOKED_UP]
        forgotten = generator.random(listed.shape, np.float32) < chances.take(listed)
        forgotten[PROFILE] |= listed[PROFILE] < FIRST_TRAIT_ROW  # The table's rare false match.
        np.copyto(listed, lexicon.unlisted, where=forgotten)
        yield tokens, features, labels, certain


def quick_lessons(pages: Iterable[str], lexicon: Lexicon) -> Iterator[Lesson]:
    """Every token that has a label."""
    for _, features, labels, certain in _described(pages, lexicon):
        (asked,) = certain.nonzero()
        yield Lesson(features[:PAIR], asked, labels[asked])


def full_lessons(pages: Iterable[str], lexicon: Lexicon, quick: QuickNetwork) -> Iterator[Lesson]:
    """Only names, and what the quick network can't dismiss: the full one is never asked about the rest."""
    quick = replace(quick, embeddings=by_profile(quick.embeddings, lexicon.profiles))
    for tokens, features, labels, certain in _described(pages, lexicon):
        states = quick.states(features)
        (asked,) = (certain & (labels[:, 0] | (quick.logits(states)[0] > SURELY_NOT - 1))).nonzero()
        near = np.zeros(len(labels), np.bool_)
        near.put(asked[:, None] + WINDOW, True, mode="clip")
        (kept,) = near.nonzero()
        glance = states.take(asked[:, None] + GLANCE, axis=0, mode="clip")
        glance = glance.reshape(len(asked), len(GLANCE) * states.shape[1]) / STEPS
        yield Lesson(
            features.take(kept, axis=1),
            kept.searchsorted(asked),
            labels[asked],
            affixes(tokens, asked).T,
            np.hstack([glance, styles(tokens, asked) / STYLE_REACH], dtype=np.float32),
        )


def joined(lessons: list[Lesson]) -> Lesson:
    features, asked, labels, their_affixes, surroundings = zip(*lessons, strict=True)
    before = np.cumsum([0, *(each.shape[1] for each in features[:-1])])
    moved = np.concatenate([columns + shift for columns, shift in zip(asked, before, strict=True)])
    return Lesson(
        np.hstack(features), moved, np.vstack(labels), np.vstack(their_affixes), np.vstack(surroundings)
    )
