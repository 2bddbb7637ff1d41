"""The model file: plain arrays in one archive, with nothing to unpickle."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from masking.names.features import Lexicon
from masking.names.network import Network
from masking.names.table import Table
from masking.names.tokens import Alphabet

MODEL_PATH = Path(__file__).with_name("model.npz")


@dataclass(frozen=True)
class Model:
    lexicon: Lexicon
    network: Network

    @classmethod
    def load(cls, path: Path = MODEL_PATH) -> "Model":
        with np.load(path, allow_pickle=False) as stored:
            lexicon = Lexicon(
                Alphabet(stored["kinds"], stored["folded"]),
                Table(stored["word_marks"], stored["word_traits"]),
                Table(stored["phrase_marks"], stored["phrase_classes"]),
            )
            return cls(lexicon, Network(*(stored[part.name].astype(np.float32) for part in fields(Network))))

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path,
            allow_pickle=False,
            kinds=self.lexicon.alphabet.kinds,
            folded=self.lexicon.alphabet.folded,
            word_marks=self.lexicon.words.marks,
            word_traits=self.lexicon.words.values,
            phrase_marks=self.lexicon.phrases.marks,
            phrase_classes=self.lexicon.phrases.values,
            **{name: weights.astype(np.float16) for name, weights in vars(self.network).items()},
        )
