"""The two networks. Each gives a token two scores: is it inside a name, and does it begin one?"""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from masking.detectors.names.features import FIRST_TRAIT_ROW, Features
from masking.detectors.names.tokens import MAX_CHARACTERS

Floats = NDArray[np.float32]

# The neighbours whose states the full network reads side by side.
GLANCE = np.array([-4, -2, -1, 0, 1, 2, 4])
# OpenBLAS starts spinning threads for a larger product, and would take a second core from the gateway.
_LARGEST_PRODUCT = 2**18


def _pieces(count: int, weights: Floats) -> tuple[int, int]:
    """How many pieces of how many rows `count` rows are cut into, to be multiplied by the weights."""
    most_fours = _LARGEST_PRODUCT // weights.size // 4  # OpenBLAS is quickest on rows in fours.
    fours = -(-count // 4)
    pieces = -(-fours // most_fours)
    return pieces, -(-fours // pieces) * 4


@cache
def _windows(dilation: int) -> NDArray[np.intp]:
    windows: NDArray[np.intp] = np.add.outer(np.arange(2 * MAX_CHARACTERS), [-dilation, 0, dilation])
    return windows


@dataclass(frozen=True)
class Encoder:
    """Sums a token's embeddings, and mixes in its neighbours' with residual convolutions of kernel 3."""

    embeddings: NDArray[np.int16]  # Whole numbers, which halves the memory that is read.
    dilations: NDArray[np.intp]
    kernels: Floats
    floors: Floats  # max(x, floor) does the work of a bias and a ReLU in one pass.

    def reading(self, profiles: NDArray[np.uint16]) -> "Encoder":
        """Training gives each trait a row. One row for a word's whole profile is quicker to read."""
        table = np.zeros((FIRST_TRAIT_ROW + len(profiles), self.embeddings.shape[1]), np.int16)
        table[:FIRST_TRAIT_ROW] = self.embeddings[:FIRST_TRAIT_ROW]
        for traits in profiles.T:
            table[FIRST_TRAIT_ROW:] += self.embeddings.take(traits, axis=0)
        return replace(self, embeddings=table)

    @cached_property
    def _layers(self) -> list[tuple[NDArray[np.intp], Floats, Floats]]:
        # Comparing whole arrays is several times quicker than broadcasting a short row.
        floors = np.tile(self.floors[:, None], (_LARGEST_PRODUCT // self.kernels[0].size, 1))
        return list(zip(map(_windows, self.dilations.tolist()), self.kernels, floors, strict=True))

    def states(self, features: Features) -> Floats:
        """Piece by row by width. The rows past the last token are padding."""
        count = features.shape[1]
        pieces, rows = _pieces(count, self.kernels[0])
        padded = np.zeros((pieces * rows, self.embeddings.shape[1]), np.float32)
        state, stacked = padded[:count], padded.reshape(pieces, rows, -1)
        state[:] = np.add.reduce(self.embeddings.take(features, axis=0), dtype=np.int16)
        for windows, kernel, floors in self._layers:
            seen = state.take(windows[: len(padded)], axis=0, mode="clip")
            change = seen.reshape(pieces, rows, -1) @ kernel
            stacked += np.maximum(change, floors[:rows], out=change)
        return stacked


@dataclass(frozen=True)
class QuickNetwork:
    """Narrow enough to read every token."""

    encoder: Encoder
    output: Floats
    output_bias: Floats

    def logits(self, features: Features) -> Floats:
        """One row a score, one column a token."""
        by_token = (self.encoder.states(features) @ self.output).reshape(-1, 2)[: features.shape[1]]
        logits: Floats = np.add(by_token.T, self.output_bias[:, None], order="C")
        return logits


@dataclass(frozen=True)
class FullNetwork:
    """A wider encoder, and a hidden layer that runs only for the tokens in question."""

    encoder: Encoder
    hidden: Floats
    hidden_floor: Floats
    output: Floats
    output_bias: Floats

    def logits(self, features: Features, asked: NDArray[np.intp], styles: NDArray[np.uint8]) -> Floats:
        """One row a score, and one column for each of the `asked` columns of the features."""
        states = self.encoder.states(features)
        states = states.reshape(-1, states.shape[-1])[: features.shape[1]]
        count = len(asked)
        pieces, rows = _pieces(count, self.hidden)
        inputs = np.zeros((pieces * rows, len(self.hidden)), np.float32)
        glance = states.take(asked[:, None] + GLANCE, axis=0, mode="clip").reshape(count, -1)
        np.concatenate([glance, styles], axis=1, out=inputs[:count])
        hidden = inputs.reshape(pieces, rows, -1) @ self.hidden
        logits: Floats = np.maximum(hidden, self.hidden_floor, out=hidden) @ self.output + self.output_bias
        return logits.reshape(-1, 2)[:count].T
