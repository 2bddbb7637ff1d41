"""Train the name tagger: python -m masking.names.training"""

import argparse
from pathlib import Path
from random import Random

import numpy as np

from masking.names.model import MODEL_PATH, Model
from masking.names.training.chinese import Chinese
from masking.names.training.corpus import Corpus
from masking.names.training.english import English
from masking.names.training.examples import batches
from masking.names.training.fit import fit
from masking.names.training.grammar import Grammar
from masking.names.training.lexicon import build_lexicon


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the name tagger on generated text.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--steps", type=int, default=10000, help="each reads 8,000 fresh characters")
    parser.add_argument("--output", type=Path, default=MODEL_PATH)
    options = parser.parse_args()

    grammar = Grammar(Random(options.seed))
    chinese, english = Chinese(grammar), English(grammar)
    lexicon = build_lexicon(chinese, english)
    examples = batches(Corpus(grammar, chinese, english), lexicon, np.random.default_rng(options.seed))
    network = fit(examples, int(lexicon.words.values.max()) + 1, options.steps, options.seed)
    Model(lexicon, network).save(options.output)


if __name__ == "__main__":
    main()
