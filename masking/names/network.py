"""Summed embeddings, residual convolutions of kernel 3, and two scores a token."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

WIDTH = 32
DILATIONS = (1, 1, 2, 4)
# OpenBLAS starts spinning threads for a larger product, and would take a second core from the gateway.
_ROWS = 64
_TAPS = np.array([[-dilation, 0, dilation] for dilation in DILATIONS])


@dataclass(frozen=True)
class Network:
    embeddings: Floats
    kernels: Floats
    biases: Floats
    output: Floats
    output_bias: Floats

    def logits(self, features: NDArray[np.intp]) -> Floats:
        """For each token: is it inside a name, and does it begin one?"""
        count = features.shape[1]
        positions = np.arange(count + -count % _ROWS)
        state: Floats = self.embeddings.take(features, axis=0).sum(axis=0).take(positions, 0, mode="clip")
        for taps, kernel, bias in zip(_TAPS, self.kernels, self.biases, strict=True):
            windows = state.take(positions[:, None] + taps, axis=0, mode="clip")
            change = (windows.reshape(-1, _ROWS, 3 * WIDTH) @ kernel).reshape(-1, WIDTH)
            change += bias
            state += np.maximum(change, 0, out=change)
        return (state.reshape(-1, _ROWS, WIDTH) @ self.output).reshape(-1, 2)[:count] + self.output_bias
