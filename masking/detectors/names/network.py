"""Summed embeddings, residual convolutions of kernel 3, and two scores a token."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from masking.detectors.names.features import FIRST_TRAIT_ROW
from masking.detectors.names.tokens import MAX_CHARACTERS

Floats = NDArray[np.float32]

# OpenBLAS starts spinning threads for a larger product, and would take a second core from the gateway.
_LARGEST_PRODUCT = 2**18


@cache
def _windows(dilation: int) -> NDArray[np.intp]:
    windows: NDArray[np.intp] = np.add.outer(np.arange(2 * MAX_CHARACTERS), [-dilation, 0, dilation])
    return windows


@dataclass(frozen=True)
class Network:
    embeddings: Floats
    dilations: NDArray[np.intp]
    kernels: Floats
    floors: Floats  # max(x, floor) does the work of a bias and a ReLU in one pass.
    output: Floats
    output_bias: Floats

    def reading(self, profiles: NDArray[np.uint16]) -> "Network":
        """Training gives each trait a row. One row for a word's whole profile is quicker to read."""
        summed = sum(self.embeddings.take(traits, axis=0) for traits in profiles.T)
        return replace(self, embeddings=np.vstack([self.embeddings[:FIRST_TRAIT_ROW], summed]))

    @cached_property
    def _most_rows(self) -> int:
        return int(_LARGEST_PRODUCT // self.kernels[0].size)

    # Adding a whole array is several times quicker than broadcasting a short row.
    @cached_property
    def _biases(self) -> Floats:
        return np.tile(self.output_bias, (self._most_rows, 1))

    @cached_property
    def _layers(self) -> list[tuple[NDArray[np.intp], Floats, Floats]]:
        floors = np.tile(self.floors[:, None], (self._most_rows, 1))
        return list(zip(map(_windows, self.dilations.tolist()), self.kernels, floors, strict=True))

    def logits(self, features: NDArray[np.intp]) -> Floats:
        """For each token: is it inside a name, and does it begin one?"""
        count, width = features.shape[1], len(self.output)
        pieces = -(-count // self._most_rows)
        rows = -(-count // pieces)
        padded = np.zeros((pieces * rows, width), np.float32)
        state = padded[:count]
        np.add.reduce(self.embeddings.take(features, axis=0), out=state)
        stacked = padded.reshape(pieces, rows, width)
        for windows, kernel, floors in self._layers:
            seen = state.take(windows[: len(padded)], axis=0, mode="clip")
            change = seen.reshape(pieces, rows, -1) @ kernel
            stacked += np.maximum(change, floors[:rows], out=change)
        logits = stacked @ self.output
        logits += self._biases[:rows]
        return logits.reshape(-1, 2)[:count]
