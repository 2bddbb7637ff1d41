"""The model and its file: plain arrays in one archive, with nothing to unpickle."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from masking.detectors.names.features import Lexicon, affixes, styles
from masking.detectors.names.network import Floats, FullNetwork, QuickNetwork, by_profile
from masking.detectors.names.tokens import Tokens

MODEL_PATH = Path(__file__).with_name("model.npz")
# The quick network's word is final outside these logits, which are chances of 2% and 99%.
SURELY_NOT, SURELY = np.array(-4, np.float32), np.array(5, np.float32)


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
            replace(quick, embeddings=by_profile(quick.embeddings, profiles)),
            replace(full, embeddings=by_profile(full.embeddings, profiles)),
        )

    def save(self, path: Path) -> None:
        """For a model as it was trained, with a row for each trait."""
        np.savez_compressed(path, allow_pickle=False, **dict(_arrays(self, "model")))

    def suspects(self, tokens: Tokens) -> tuple[NDArray[np.intp], Floats]:
        """The tokens that may be in a name. Each has two logits: of being in one, and of opening one."""
        features = self.lexicon.describe(tokens)
        states = self.quick.states(features)
        every = self.quick.logits(states)
        (suspects,) = (every[0] > SURELY_NOT).nonzero()
        logits = every.take(suspects, axis=1)
        (unsure,) = (logits[0] < SURELY).nonzero()
        if len(unsure):
            asked = suspects.take(unsure)
            logits[:, unsure] = self.full.logits(
                features, states, asked, affixes(tokens, asked), styles(tokens, asked)
            )
        return suspects, logits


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
