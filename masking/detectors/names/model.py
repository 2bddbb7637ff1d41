"""The model and its file: plain arrays in one archive, with nothing to unpickle."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from masking.detectors.names.features import Lexicon, detailed, styles
from masking.detectors.names.network import GLANCE, Floats, FullNetwork, QuickNetwork
from masking.detectors.names.tokens import Tokens

MODEL_PATH = Path(__file__).with_name("model.npz")
# The quick network's word is final outside these logits, which are chances of 2% and 99%.
SURELY_NOT, SURELY = np.array(-4, np.float32), np.array(5, np.float32)
FULL_DILATIONS = (1, 2)
_REACH = sum(FULL_DILATIONS) + GLANCE.max()
_AROUND = np.arange(-_REACH, _REACH + 1)[:, None]


def neighbourhood(asked: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    """The tokens that the full network sees from the asked ones. Cutting out the rest changes no score."""
    near = np.zeros(count, np.bool_)
    near.put(asked + _AROUND, True, mode="clip")
    return near.nonzero()[0]


@dataclass(frozen=True)
class Model:
    lexicon: Lexicon
    quick: QuickNetwork
    full: FullNetwork

    @classmethod
    def load(cls, path: Path = MODEL_PATH) -> "Model":
        with np.load(path, allow_pickle=False) as stored:
            trained: Model = _assemble(cls, stored, "model")
        quick, full, profiles = trained.quick, trained.full, trained.lexicon.profiles
        return cls(
            trained.lexicon,
            replace(quick, encoder=quick.encoder.reading(profiles)),
            replace(full, encoder=full.encoder.reading(profiles)),
        )

    def save(self, path: Path) -> None:
        """For a model as it was trained, with a row for each trait."""
        np.savez_compressed(path, allow_pickle=False, **dict(_arrays(self, "model")))

    def logits(self, tokens: Tokens) -> Floats:
        """The quick network's scores, but the full one's wherever it is unsure."""
        features = self.lexicon.describe(tokens)
        logits = self.quick.logits(features)
        (unsure,) = ((logits[0] > SURELY_NOT) & (logits[0] < SURELY)).nonzero()
        if len(unsure):
            kept = neighbourhood(unsure, features.shape[1])
            details = detailed(tokens, features, kept)
            logits[:, unsure] = self.full.logits(details, kept.searchsorted(unsure), styles(tokens, unsure))
        return logits


def _arrays(part: Any, name: str) -> Iterator[tuple[str, Any]]:
    """The arrays in nested dataclasses, under names such as model.quick.encoder.kernels."""
    if not is_dataclass(part):
        yield name, part
        return
    for field in fields(part):
        yield from _arrays(getattr(part, field.name), f"{name}.{field.name}")


def _assemble(kind: Any, arrays: Mapping[str, Any], name: str) -> Any:
    if not (isinstance(kind, type) and is_dataclass(kind)):
        return arrays[name]
    return kind(*(_assemble(field.type, arrays, f"{name}.{field.name}") for field in fields(kind)))
