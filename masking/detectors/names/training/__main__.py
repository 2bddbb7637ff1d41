"""Train the name tagger: python -m masking.detectors.names.training CLONES"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from random import Random

import torch

from masking.detectors.names.features import FIRST_TRAIT_ROW, Lexicon
from masking.detectors.names.model import MODEL_PATH, Model
from masking.detectors.names.training.examples import full_lessons, quick_lessons
from masking.detectors.names.training.fit import FullTrainee, QuickTrainee, fit
from masking.detectors.names.training.generated.chinese import Chinese
from masking.detectors.names.training.generated.corpus import Corpus
from masking.detectors.names.training.generated.english import English
from masking.detectors.names.training.generated.grammar import Grammar
from masking.detectors.names.training.lexicon import build_lexicon
from masking.detectors.names.training.mixer import Mixer
from masking.detectors.names.training.real.clones import Clones, MissingCloneError
from masking.detectors.names.training.real.lists import Lists
from masking.detectors.names.training.real.notebook import Notebook
from masking.detectors.names.training.real.shelves import real_text


def train(lexicon: Lexicon, pages: Iterator[str], steps: int) -> Model:
    rows = FIRST_TRAIT_ROW + int(lexicon.profiles.max()) + 1
    quick, full = QuickTrainee(rows), FullTrainee(rows)
    fit(quick, quick_lessons(pages, lexicon), lexicon.profiles, steps // 2)
    fit(full, full_lessons(pages, lexicon, quick.export()), lexicon.profiles, steps)
    return Model(lexicon, quick.export(), full.export())


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the name tagger on real and generated text.")
    parser.add_argument("clones", type=Path, help="the folder that holds each repository as OWNER/NAME")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--steps", type=int, default=28000, help="a step reads 24,000 characters")
    parser.add_argument("--output", type=Path, default=MODEL_PATH)
    options = parser.parse_args()

    clones, notebook = Clones(options.clones), Notebook(options.clones / "teachers")
    try:
        lists, real = Lists.read(clones), real_text(clones, notebook)
    except MissingCloneError as error:
        parser.error(str(error))
    grammar = Grammar(Random(options.seed))
    chinese, english = Chinese(grammar, lists, notebook), English(grammar, lists, notebook)
    lexicon = build_lexicon(chinese, english)
    pages = Mixer(Corpus(grammar, chinese, english), real).pages()
    torch.manual_seed(options.seed)
    train(lexicon, pages, options.steps).save(options.output)


if __name__ == "__main__":
    main()
