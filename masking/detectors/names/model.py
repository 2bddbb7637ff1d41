"""The model and its file: plain arrays in one archive, with nothing to unpickle."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from masking.detectors.names.features import QUICK_FEATURES, Lexicon
from masking.detectors.names.network import Floats, Network
from masking.detectors.names.table import Table
from masking.detectors.names.tokens import Alphabet

MODEL_PATH = Path(__file__).with_name("model.npz")
# Logits, for chances of 2% and 95%. A missed name costs more than a false one, so the first is stricter.
_SURELY_NOT, _SURELY = np.array(-4, np.float32), np.array(3, np.float32)


@dataclass(frozen=True)
class Model:
    lexicon: Lexicon
    quick: Network
    full: Network

    @classmethod
    def load(cls, path: Path = MODEL_PATH) -> "Model":
        with np.load(path, allow_pickle=False) as stored:
            lexicon = Lexicon(
                Alphabet(stored["kinds"], stored["folded"]),
                Table(stored["word_marks"], stored["word_profiles"]),
                stored["profiles"],
                Table(stored["phrase_marks"], stored["phrase_classes"]),
            )
            quick, full = (
                Network(*(stored[f"{name}_{part.name}"] for part in fields(Network))).reading(
                    lexicon.profiles
                )
                for name in ("quick", "full")
            )
        return cls(lexicon, quick, full)

    @cached_property
    def _around(self) -> NDArray[np.intp]:
        """The neighbours that the full network sees, so that cutting out the rest changes no score."""
        reach = int(self.full.dilations.sum())
        return np.arange(-reach, reach + 1)[:, None]

    def logits(self, features: NDArray[np.intp]) -> Floats:
        """The quick network's scores, but the full one's wherever it is unsure."""
        logits = self.quick.logits(features.take(QUICK_FEATURES, axis=0))
        inside = logits[:, 0].copy()
        (unsure,) = ((inside > _SURELY_NOT) & (inside < _SURELY)).nonzero()
        if len(unsure):
            near = np.zeros(len(logits), np.bool_)
            near.put(unsure + self._around, True, mode="clip")
            (kept,) = near.nonzero()
            reread = self.full.logits(features.take(kept, axis=1))
            logits[unsure] = reread.take(kept.searchsorted(unsure), axis=0)
        return logits


def save(path: Path, lexicon: Lexicon, quick: Network, full: Network) -> None:
    """The networks are as trained, with a row for each trait."""
    networks = {"quick": quick, "full": full}
    np.savez_compressed(
        path,
        allow_pickle=False,
        kinds=lexicon.alphabet.kinds,
        folded=lexicon.alphabet.folded,
        word_marks=lexicon.words.marks,
        word_profiles=lexicon.words.values,
        profiles=lexicon.profiles,
        phrase_marks=lexicon.phrases.marks,
        phrase_classes=lexicon.phrases.values,
        **{
            f"{name}_{part.name}": getattr(networks[name], part.name)
            for name in networks
            for part in fields(Network)
        },
    )
