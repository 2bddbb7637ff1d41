"""The network of masking.names.network in torch, and its training loop."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from masking.names.features import FIRST_TRAIT
from masking.names.network import DILATIONS, WIDTH, Floats, Network
from masking.names.training.examples import Example
from masking.names.training.lexicon import HIDDEN_ROW

LEARNING_RATE = 0.008
AFFIXES_AND_IDENTITY = [1, 2, FIRST_TRAIT]


class Trainee(nn.Module):
    def __init__(self, rows: int) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(torch.randn(rows, WIDTH) * 0.03)
        self.layers = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH, bias=False) for _ in DILATIONS)
        self.floors = nn.Parameter(torch.zeros(len(DILATIONS), WIDTH))
        self.output = nn.Linear(WIDTH, 2)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        state = self.embeddings.index_select(0, features.flatten()).view(*features.shape, WIDTH).sum(0)
        for dilation, layer, floor in zip(DILATIONS, self.layers, self.floors, strict=True):
            windows = torch.cat([state.roll(dilation, 0), state, state.roll(-dilation, 0)], dim=1)
            state = state + functional.relu(layer(windows) - floor) + floor
        return self.output(state)

    def export(self) -> Network:
        def array(tensor: torch.Tensor) -> Floats:
            return np.ascontiguousarray(tensor.detach().numpy(), np.float32)

        return Network(
            # Steps of 1/128 cost no accuracy, and compress well.
            embeddings=array((self.embeddings * 128).round() / 128),
            kernels=array(torch.stack([layer.weight.T for layer in self.layers])),
            floors=array(self.floors),
            output=array(self.output.weight.T),
            output_bias=array(self.output.bias),
        )


def fit(examples: Iterable[Example], rows: int, steps: int, seed: int) -> Network:
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    trainee = Trainee(rows)
    optimiser = torch.optim.AdamW(trainee.parameters(), LEARNING_RATE, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, steps, pct_start=0.05)
    recent = 0.0
    for step, (described, labels) in zip(range(1, steps + 1), examples, strict=False):
        features = torch.from_numpy(described).long()
        # Hide which word it is now and then, so that the network also learns from kinds of words.
        hidden = torch.rand(features.shape[1]) < 0.15
        features[AFFIXES_AND_IDENTITY] = features[AFFIXES_AND_IDENTITY].masked_fill(hidden, HIDDEN_ROW)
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
