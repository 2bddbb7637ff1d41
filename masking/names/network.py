"""Summed embeddings, residual convolutions of kernel 3, and two scores a token."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from masking.names.tokens import MAX_CHARACTERS

Floats = NDArray[np.float32]

WIDTH = 32
DILATIONS = (1, 1, 2, 4)
# OpenBLAS starts spinning threads for a larger product, and would take a second core from the gateway.
_ROWS = 64
_POSITIONS = np.arange(MAX_CHARACTERS)
_WINDOWS: list[NDArray[np.intp]] = [np.add.outer(_POSITIONS, [-step, 0, step]) for step in DILATIONS]


@dataclass(frozen=True)
class Network:
    embeddings: Floats
    kernels: Floats
    floors: Floats  # max(x, floor) does the work of a bias and a ReLU in one pass.
    output: Floats
    output_bias: Floats

    @cached_property
    def _tiled_floors(self) -> Floats:
        return np.tile(self.floors[:, None], (_ROWS, 1))

    def logits(self, features: NDArray[np.intp]) -> Floats:
        """For each token: is it inside a name, and does it begin one?"""
        count = features.shape[1]
        padded = count + -count % _ROWS
        summed = self.embeddings.take(features, axis=0).sum(axis=0)
        state: Floats = summed.take(_POSITIONS[:padded], axis=0, mode="clip")
        stacked = state.reshape(-1, _ROWS, WIDTH)
        for windows, kernel, floor in zip(_WINDOWS, self.kernels, self._tiled_floors, strict=True):
            change = state.take(windows[:padded], axis=0, mode="clip").reshape(-1, _ROWS, 3 * WIDTH) @ kernel
            stacked += np.maximum(change, floor, out=change)
        return (stacked @ self.output).reshape(-1, 2)[:count] + self.output_bias
