"""The networks of masking.detectors.names.network in torch, and their training loop."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn import functional

from masking.detectors.names.features import (
    FIRST_TRAIT_ROW,
    HASHED_FEATURES,
    PROFILE,
    STYLE_COUNTS,
    STYLE_REACH,
)
from masking.detectors.names.model import FULL_DILATIONS
from masking.detectors.names.network import GLANCE, Encoder, Floats, FullNetwork, QuickNetwork
from masking.detectors.names.training.examples import Lesson, joined
from masking.detectors.names.training.lexicon import HIDDEN_ROW

# Embeddings are stored in steps of 1/64, as whole numbers. The other weights are scaled to match.
_STEPS = 64


def _array(tensor: torch.Tensor) -> Floats:
    return np.ascontiguousarray(tensor.detach().numpy(), np.float32)


class Trainee(nn.Module):
    """The encoder. A subclass adds the layers that score its states."""

    learning_rate: float
    pages_a_step: int

    def __init__(self, rows: int, width: int, dilations: tuple[int, ...]) -> None:
        super().__init__()
        self.dilations = dilations
        self.embeddings = nn.Parameter(torch.zeros(rows, width))
        self.layers = nn.ModuleList(nn.Linear(3 * width, width, bias=False) for _ in dilations)
        self.floors = nn.Parameter(torch.full((len(dilations), width), -0.01))

    def states(self, state: torch.Tensor) -> torch.Tensor:
        for dilation, layer, floor in zip(self.dilations, self.layers, self.floors, strict=True):
            windows = torch.cat([state.roll(dilation, 0), state, state.roll(-dilation, 0)], dim=1)
            state = state + functional.relu(layer(windows) - floor) + floor
        return state

    def encoder(self) -> Encoder:
        return Encoder(
            embeddings=_array((self.embeddings * _STEPS).round()).astype(np.int16),
            dilations=np.array(self.dilations),
            kernels=_array(torch.stack([layer.weight.T for layer in self.layers])),
            floors=_array(self.floors * _STEPS),
        )


class QuickTrainee(Trainee):
    learning_rate, pages_a_step = 0.015, 2

    def __init__(self, rows: int, width: int = 8) -> None:
        super().__init__(rows, width, (1, 2))
        self.output = nn.Linear(width, 2)

    def forward(self, embedded: torch.Tensor, lesson: Lesson) -> torch.Tensor:
        return self.output(self.states(embedded)).index_select(0, torch.from_numpy(lesson.asked))

    def export(self) -> QuickNetwork:
        return QuickNetwork(self.encoder(), _array(self.output.weight.T / _STEPS), _array(self.output.bias))


class FullTrainee(Trainee):
    learning_rate, pages_a_step = 0.005, 3

    def __init__(self, rows: int, width: int = 32, hidden: int = 80) -> None:
        super().__init__(rows, width, FULL_DILATIONS)
        self.hidden = nn.Linear(len(GLANCE) * width + STYLE_COUNTS, hidden, bias=False)
        self.hidden_floor = nn.Parameter(torch.full((hidden,), -0.01))
        self.output = nn.Linear(hidden, 2)

    def forward(self, embedded: torch.Tensor, lesson: Lesson) -> torch.Tensor:
        seen = torch.from_numpy((lesson.asked[:, None] + GLANCE).clip(0, len(embedded) - 1).ravel())
        glance = self.states(embedded).index_select(0, seen).view(len(lesson.asked), -1)
        hidden = self.hidden(torch.cat([glance, torch.from_numpy(lesson.styles) / STYLE_REACH], dim=1))
        return self.output(
            functional.dropout(functional.relu(hidden - self.hidden_floor), 0.1) + self.hidden_floor
        )

    def export(self) -> FullNetwork:
        hidden = self.hidden.weight.T
        scaled = torch.cat([hidden[:-STYLE_COUNTS] / _STEPS, hidden[-STYLE_COUNTS:] / STYLE_REACH])
        rest = (scaled, self.hidden_floor, self.output.weight.T, self.output.bias)
        return FullNetwork(self.encoder(), *map(_array, rest))


def _rows(lesson: Lesson, profiles: NDArray[np.uint16], generator: np.random.Generator) -> torch.Tensor:
    """The embedding rows of each token. Some are hidden, so that the network also learns from the others."""
    traits = profiles[lesson.features[PROFILE] - FIRST_TRAIT_ROW].T
    rows = np.vstack([traits[:1], lesson.features[PROFILE + 1 :], traits[1:]])
    telling = [PROFILE, *(feature for feature in HASHED_FEATURES if feature < len(lesson.features))]
    anonymous = generator.random(rows.shape[1]) < 0.15
    for feature in telling:
        rows[feature, anonymous] = HIDDEN_ROW
    if len(telling) > 1:
        # Word pairs are the easiest feature to learn by heart.
        rows[telling[-1], generator.random(rows.shape[1]) < 0.5] = HIDDEN_ROW
    return torch.from_numpy(rows)


def fit(trainee: Trainee, lessons: Iterator[Lesson], profiles: NDArray[np.uint16], steps: int) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    generator, table = np.random.default_rng(0), trainee.embeddings
    optimiser = torch.optim.AdamW(trainee.parameters(), trainee.learning_rate, weight_decay=0.08, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        trainee.learning_rate,
        steps,
        pct_start=0.05,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    table.grad, recent = torch.zeros_like(table), 0.0
    for step in range(1, steps + 1):
        lesson = joined(list(islice(lessons, trainee.pages_a_step)))
        rows = _rows(lesson, profiles, generator)
        embedded = functional.embedding_bag(rows.T, table.detach(), mode="sum").requires_grad_()
        labels = torch.from_numpy(lesson.labels).float()
        loss = functional.binary_cross_entropy_with_logits(trainee(embedded, lesson), labels)
        optimiser.zero_grad(set_to_none=False)
        loss.backward()
        for (
            feature
        ) in rows:  # Several times quicker than torch's own backward pass through a sum of embeddings.
            table.grad.index_add_(0, feature, embedded.grad)
        optimiser.step()
        schedule.step()
        recent += loss.item()
        if step % 1000 == 0:
            print(f"step {step} of {steps}: loss {recent / 1000:.4f}", flush=True)
            recent = 0.0
