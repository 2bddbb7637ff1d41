"""The networks of masking.detectors.names.network in torch, and their training loop."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn import functional

from masking.detectors.names.features import FIRST_TRAIT_ROW, PAIR, PROFILE, STYLE_COUNTS, STYLE_REACH
from masking.detectors.names.network import (
    DILATIONS,
    GLANCE,
    STEPS,
    WINDOW,
    Embeddings,
    Floats,
    FullNetwork,
    QuickNetwork,
)
from masking.detectors.names.training.examples import Lesson, joined
from masking.detectors.names.training.lexicon import HIDDEN_ROW

_QUICK_WIDTH = 8
_DROPOUT = 0.1  # Without it, a long training learns its pages by heart.


def _array(tensor: torch.Tensor) -> Floats:
    return np.ascontiguousarray(tensor.detach().numpy(), np.float32)


class Trainee(nn.Module):
    """The embeddings. A subclass adds the layers that read them."""

    learning_rate: float
    pages_a_step: int

    def __init__(self, rows: int, width: int) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(torch.zeros(rows, width))

    def whole_embeddings(self) -> Embeddings:
        return _array((self.embeddings * STEPS).round()).astype(np.int16)


class QuickTrainee(Trainee):
    learning_rate, pages_a_step = 0.015, 2

    def __init__(self, rows: int) -> None:
        super().__init__(rows, _QUICK_WIDTH)
        self.layers = nn.ModuleList(nn.Linear(3 * _QUICK_WIDTH, _QUICK_WIDTH, bias=False) for _ in DILATIONS)
        self.floors = nn.Parameter(torch.full((len(DILATIONS), _QUICK_WIDTH), -0.01))
        self.output = nn.Linear(_QUICK_WIDTH, 2)

    def forward(self, state: torch.Tensor, _: torch.Tensor, lesson: Lesson) -> torch.Tensor:
        for dilation, layer, floor in zip(DILATIONS, self.layers, self.floors, strict=True):
            windows = torch.cat([state.roll(dilation, 0), state, state.roll(-dilation, 0)], dim=1)
            state = state + functional.relu(layer(windows) - floor) + floor
        return self.output(state).index_select(0, torch.from_numpy(lesson.asked))

    def export(self) -> QuickNetwork:
        kernels = torch.stack([layer.weight.T for layer in self.layers])
        rest = (kernels, self.floors * STEPS, self.output.weight / STEPS, self.output.bias[:, None])
        return QuickNetwork(self.whole_embeddings(), *map(_array, rest))


class FullTrainee(Trainee):
    learning_rate, pages_a_step = 0.005, 3

    def __init__(self, rows: int, width: int = 16, first: int = 80, second: int = 32) -> None:
        super().__init__(rows, width)
        inputs = (len(WINDOW) + 2) * width + len(GLANCE) * _QUICK_WIDTH + STYLE_COUNTS
        self.first, self.second = nn.Linear(inputs, first, bias=False), nn.Linear(first, second, bias=False)
        self.first_floor, self.second_floor = (nn.Parameter(torch.full((n,), -0.01)) for n in (first, second))
        self.output = nn.Linear(second, 2)

    def forward(self, embedded: torch.Tensor, affixes: torch.Tensor, lesson: Lesson) -> torch.Tensor:
        seen = torch.from_numpy((lesson.asked[:, None] + WINDOW).clip(0, len(embedded) - 1).ravel())
        window = embedded.index_select(0, seen).view(len(lesson.asked), -1)
        hidden = torch.cat([window, affixes.flatten(1), torch.from_numpy(lesson.surroundings)], dim=1)
        hidden = functional.dropout(hidden, _DROPOUT)
        for layer, floor in ((self.first, self.first_floor), (self.second, self.second_floor)):
            hidden = functional.relu(layer(hidden) - floor) + floor
        return self.output(hidden)

    def export(self) -> FullNetwork:
        first = self.first.weight.T
        scaled = torch.cat([first[:-STYLE_COUNTS] / STEPS, first[-STYLE_COUNTS:] / STYLE_REACH])
        rest = (scaled, self.first_floor, self.second.weight.T, self.second_floor, self.output.weight)
        return FullNetwork(self.whole_embeddings(), *map(_array, (*rest, self.output.bias[:, None])))


def _rows(
    lesson: Lesson, profiles: NDArray[np.uint16], generator: np.random.Generator
) -> tuple[torch.Tensor, torch.Tensor]:
    """The embedding rows of the tokens and affixes. Some are hidden, so that the others are learnt from."""
    traits = FIRST_TRAIT_ROW + profiles[lesson.features[PROFILE] - FIRST_TRAIT_ROW].T.astype(np.intp)
    rows, affixes = np.vstack([traits[:1], lesson.features[PROFILE + 1 :], traits[1:]]), lesson.affixes.copy()
    anonymous = generator.random(rows.shape[1]) < 0.15
    rows[PROFILE, anonymous] = HIDDEN_ROW
    if len(affixes):
        affixes[anonymous[lesson.asked]] = HIDDEN_ROW
        # Word pairs are the easiest feature to learn by heart.
        rows[PAIR, anonymous | (generator.random(rows.shape[1]) < 0.5)] = HIDDEN_ROW
    return torch.from_numpy(rows), torch.from_numpy(affixes)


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
        rows, affix_rows = _rows(lesson, profiles, generator)
        embedded = functional.embedding_bag(rows.T, table.detach(), mode="sum").requires_grad_()
        affixes = functional.embedding(affix_rows, table.detach()).requires_grad_()
        labels = torch.from_numpy(lesson.labels).float()
        loss = functional.binary_cross_entropy_with_logits(trainee(embedded, affixes, lesson), labels)
        optimiser.zero_grad(set_to_none=False)
        loss.backward()
        # Several times quicker than torch's own backward pass through a sum of embeddings.
        for feature in rows:
            table.grad.index_add_(0, feature, embedded.grad)
        if affixes.grad is not None:
            table.grad.index_add_(0, affix_rows.flatten(), affixes.grad.flatten(0, 1))
        optimiser.step()
        schedule.step()
        recent += loss.item()
        if step % 1000 == 0:
            print(f"step {step} of {steps}: loss {recent / 1000:.4f}", flush=True)
            recent = 0.0
