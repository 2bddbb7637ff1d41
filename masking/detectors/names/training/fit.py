"""The networks of masking.detectors.names.network in torch, and their training loop."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn import functional

from masking.detectors.names.features import FIRST_TRAIT_ROW, PROFILE, QUICK_FEATURES
from masking.detectors.names.network import Floats, Network
from masking.detectors.names.training.examples import Example
from masking.detectors.names.training.lexicon import HIDDEN_ROW


class Design(NamedTuple):
    width: int
    dilations: tuple[int, ...]
    learning_rate: float
    features: NDArray[np.intp]
    telling: list[int]  # Those of its features that tell which word it is: the affixes and the first trait.


FULL = Design(32, (1, 1, 2, 4), 0.008, np.arange(PROFILE + 1), [1, 2, PROFILE])
QUICK = Design(8, (1, 2), 0.03, QUICK_FEATURES, [])


class Trainee(nn.Module):
    def __init__(self, design: Design, rows: int) -> None:
        super().__init__()
        width, self.dilations = design.width, design.dilations
        self.embeddings = nn.Parameter(torch.randn(rows, width) * 0.03)
        self.layers = nn.ModuleList(nn.Linear(3 * width, width, bias=False) for _ in self.dilations)
        self.floors = nn.Parameter(torch.zeros(len(self.dilations), width))
        self.output = nn.Linear(width, 2)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        state = self.embeddings.index_select(0, features.flatten()).view(*features.shape, -1).sum(0)
        for dilation, layer, floor in zip(self.dilations, self.layers, self.floors, strict=True):
            windows = torch.cat([state.roll(dilation, 0), state, state.roll(-dilation, 0)], dim=1)
            state = state + functional.relu(layer(windows) - floor) + floor
        return self.output(state)

    def export(self) -> Network:
        def array(tensor: torch.Tensor) -> Floats:
            # Half precision is enough, and compresses well.
            return np.ascontiguousarray(tensor.detach().half().numpy(), np.float32)

        return Network(
            # Steps of 1/128 cost no accuracy, and compress well.
            embeddings=array((self.embeddings * 128).round() / 128),
            dilations=np.array(self.dilations),
            kernels=array(torch.stack([layer.weight.T for layer in self.layers])),
            floors=array(self.floors),
            output=array(self.output.weight.T),
            output_bias=array(self.output.bias),
        )


def fit(
    design: Design, examples: Iterable[Example], profiles: NDArray[np.uint16], steps: int, seed: int
) -> Network:
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    trainee = Trainee(design, int(profiles.max()) + 1)
    optimiser = torch.optim.AdamW(trainee.parameters(), design.learning_rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, design.learning_rate, steps, pct_start=0.05)
    recent = 0.0
    for step, (described, labels) in zip(range(1, steps + 1), examples, strict=False):
        traits = profiles[described[PROFILE] - FIRST_TRAIT_ROW].T
        features = torch.from_numpy(np.vstack([described[design.features[:-1]], traits]))
        # Hide which word it is now and then, so that the network also learns from kinds of words.
        hidden = torch.rand(features.shape[1]) < 0.15
        features[design.telling] = features[design.telling].masked_fill(hidden, HIDDEN_ROW)
        loss = functional.binary_cross_entropy_with_logits(
            trainee(features), torch.from_numpy(labels).float()
        )
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(trainee.parameters(), 0.5)
        optimiser.step()
        schedule.step()
        recent += loss.item()
        if step % 500 == 0:
            print(f"step {step} of {steps}: loss {recent / 500:.4f}", flush=True)
            recent = 0.0
    return trainee.export()
