"""Train the name tagger: python -m masking.detectors.names.training"""

import argparse
from pathlib import Path
from random import Random

import numpy as np

from masking.detectors.names.model import MODEL_PATH, save
from masking.detectors.names.training.chinese import Chinese
from masking.detectors.names.training.corpus import Corpus
from masking.detectors.names.training.english import English
from masking.detectors.names.training.examples import batches, judged
from masking.detectors.names.training.fit import FULL, QUICK, fit
from masking.detectors.names.training.grammar import Grammar
from masking.detectors.names.training.lexicon import build_lexicon


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the name tagger on generated text.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--steps", type=int, default=10000, help="for each network; a step reads 8,000 fresh characters"
    )
    parser.add_argument("--output", type=Path, default=MODEL_PATH)
    options = parser.parse_args()

    grammar = Grammar(Random(options.seed))
    chinese, english = Chinese(grammar), English(grammar)
    lexicon = build_lexicon(chinese, english)
    examples = batches(Corpus(grammar, chinese, english), lexicon, np.random.default_rng(options.seed))
    full = fit(FULL, examples, lexicon.profiles, options.steps, options.seed)
    lessons = judged(full.reading(lexicon.profiles), examples)
    quick = fit(QUICK, lessons, lexicon.profiles, options.steps, options.seed)
    save(options.output, lexicon, quick, full)


if __name__ == "__main__":
    main()
