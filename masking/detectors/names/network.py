"""The two networks. Each gives a token two logits: of being inside a name, and of opening one.

In both, max(x, floor) does the work of a bias and a ReLU in one pass.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from masking.detectors.names.features import FIRST_TRAIT_ROW, PAIR, Features
from masking.detectors.names.tokens import MAX_CHARACTERS

Floats = NDArray[np.float32]
# Whole numbers, in steps of 1/STEPS, which halves the memory that is read. The weights are scaled to match.
Embeddings = NDArray[np.int16]
STEPS = 64

DILATIONS = (1, 2)  # How far to each side each convolution of the quick network looks.
# The neighbours whose embeddings the full network reads, and those whose states in the quick network.
WINDOW = np.arange(-3, 4)
GLANCE = np.array([-7, -4, -2, -1, 0, 1, 2, 4, 7])
# OpenBLAS starts spinning threads for a larger product, and would take a second core from the gateway.
_LARGEST_PRODUCT = 2**18


def by_profile(embeddings: Embeddings, profiles: NDArray[np.uint16]) -> Embeddings:
    """Training gives each trait a row. One row for a word's whole profile is quicker to read."""
    table = np.zeros((FIRST_TRAIT_ROW + len(profiles), embeddings.shape[1]), np.int16)
    table[:FIRST_TRAIT_ROW] = embeddings[:FIRST_TRAIT_ROW]
    for traits in profiles.T:
        table[FIRST_TRAIT_ROW:] += embeddings[FIRST_TRAIT_ROW:].take(traits, axis=0)
    return table


def _product(inputs: Floats, weights: Floats) -> Floats:
    """Multiplies in pieces that are small enough for one thread."""
    rows = _LARGEST_PRODUCT // weights.size // 4 * 4  # OpenBLAS is quickest on rows in fours.
    if len(inputs) <= rows:
        product: Floats = inputs.dot(weights)
        return product
    pieces, whole = len(inputs) // rows, len(inputs) // rows * rows
    product = np.empty((len(inputs), weights.shape[1]), np.float32)
    np.matmul(
        inputs[:whole].reshape(pieces, rows, -1), weights, out=product[:whole].reshape(pieces, rows, -1)
    )
    np.dot(inputs[whole:], weights, out=product[whole:])
    return product


@dataclass(frozen=True)
class QuickNetwork:
    """Residual convolutions of kernel 3, narrow enough to read every token."""

    embeddings: Embeddings
    kernels: Floats
    floors: Floats
    output: Floats
    output_bias: Floats

    @cached_property
    def _layers(self) -> list[tuple[NDArray[np.intp], Floats, Floats]]:
        windows = [np.add.outer(np.arange(MAX_CHARACTERS), [-reach, 0, reach]) for reach in DILATIONS]
        # Comparing whole arrays is several times quicker than broadcasting a short row.
        floors = np.tile(self.floors[:, None], (MAX_CHARACTERS, 1))
        return list(zip(windows, self.kernels, floors, strict=True))

    def states(self, features: Features) -> Floats:
        """One row a token."""
        summed = np.add.reduce(self.embeddings.take(features[:PAIR], axis=0), dtype=np.int16)
        states: Floats = summed.astype(np.float32)
        count = len(states)
        for windows, kernel, floors in self._layers:
            seen = states.take(windows[:count], axis=0, mode="clip").reshape(count, len(kernel))
            change = _product(seen, kernel)
            states += np.maximum(change, floors[:count], out=change)
        return states

    def logits(self, states: Floats) -> Floats:
        """One row a score, one column a token."""
        logits: Floats = self.output.dot(states.T)
        logits += self.output_bias
        return logits


@dataclass(frozen=True)
class FullNetwork:
    """Two dense layers over what stands around a token. They run only for the tokens in question."""

    embeddings: Embeddings
    first: Floats
    first_floor: Floats
    second: Floats
    second_floor: Floats
    output: Floats
    output_bias: Floats

    def logits(
        self,
        features: Features,
        states: Floats,
        asked: NDArray[np.intp],
        affixes: Features,
        styles: NDArray[np.uint8],
    ) -> Floats:
        """One row a score, one column an asked token. The affixes and styles are those of these tokens."""
        count, centres = len(asked), asked[:, None]
        rows = features.take(centres + WINDOW, axis=1, mode="clip")
        window = np.add.reduce(self.embeddings.take(rows, axis=0), dtype=np.int16).reshape(count, -1)
        spelling = self.embeddings.take(affixes.T, axis=0).reshape(count, -1)
        glance = states.take(centres + GLANCE, axis=0, mode="clip").reshape(count, -1)
        hidden = _product(np.concatenate([window, spelling, glance, styles], axis=1), self.first)
        hidden = _product(np.maximum(hidden, self.first_floor, out=hidden), self.second)
        logits: Floats = self.output.dot(np.maximum(hidden, self.second_floor, out=hidden).T)
        logits += self.output_bias
        return logits
