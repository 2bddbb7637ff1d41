"""From the network's scores to the spans of names, a block of text at a time."""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from masking.names.model import Model

BLOCK = 4096
MARGIN = 96  # Context on each side of a block, longer than a name.
EDGE = "\n" * 3  # The network knows the ends of a text as empty lines.
# Half a name is a leak, so a name takes in its doubtful neighbours.
DOUBTFUL = 0.2


class Candidate(NamedTuple):
    start: int
    end: int
    score: float


@cache
def _model() -> Model:
    return Model.load()


def find_names(text: str, threshold: float) -> list[tuple[int, int]]:
    """The spans of personal names, in order and never overlapping. A lower threshold finds more."""
    found = candidates(_model(), text, min(threshold, DOUBTFUL))
    return [(start, end) for start, end, score in found if score >= threshold]


def candidates(model: Model, text: str, floor: float) -> Iterator[Candidate]:
    covered = 0
    for block in range(0, len(text), BLOCK):
        left = max(block - MARGIN, 0)
        shift = left - len(EDGE)
        for start, end, score in _runs(model, EDGE + text[left : block + BLOCK + MARGIN] + EDGE, floor):
            start, end = max(start + shift, covered), end + shift
            if start < end and end > block and start < block + BLOCK:
                covered = end
                yield Candidate(start, end, score)


def _runs(model: Model, window: str, floor: float) -> Iterator[Candidate]:
    """Runs of tokens that score over the floor, cut where a new name begins."""
    tokens = model.lexicon.alphabet.cut(window)
    logits = model.network.logits(model.lexicon.describe(tokens))
    (inside,) = (logits[:, 0] > math.log(max(floor, 1e-6) / (1 - floor))).nonzero()
    columns = inside, tokens.starts.take(inside), tokens.ends.take(inside), logits.take(inside, axis=0)
    run: list[Candidate] = []
    previous = -1
    for index, start, end, (logit, begins) in zip(*(column.tolist() for column in columns), strict=True):
        if index != previous + 1 or (begins > 0 and len(run) > 1) or window[start] == "\n":
            yield from _trimmed(run, window)
            run = []
        run.append(Candidate(start, end, (1 + math.tanh(logit / 2)) / 2))
        previous = index
    yield from _trimmed(run, window)


def _trimmed(run: list[Candidate], window: str) -> Iterator[Candidate]:
    """A run without the punctuation at its ends, scored by its surest word."""
    words = [token for token in run if window[token.start].isalpha()]
    if words:
        yield Candidate(words[0].start, words[-1].end, max(token.score for token in words))
