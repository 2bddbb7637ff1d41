"""From the networks' scores to the spans of names, a block of text at a time."""

import math
from bisect import bisect
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate

from masking.detectors.names.features import PHRASE_LENGTHS, STYLE_REACH
from masking.detectors.names.model import Model

BLOCK = 7900
MARGIN = 96  # Context on each side of a block, longer than a name.
# The networks know the end of a message as more empty lines than they can see across.
EDGE = "\n" * STYLE_REACH
# Half a name is a leak, so a name takes in its doubtful neighbours.
DOUBTFUL = 0.07
LONGEST_WORD = 32
# Taken off the score of a name of one Han character. Most such characters are ordinary words.
LONE_CHARACTER = 1.0
_FIRST_HAN = "\u2e80"


@cache
def _model() -> Model:
    return Model.load()


@lru_cache
def _logit(probability: float) -> float:
    bounded = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(bounded / (1 - bounded))


def find_names(text: str, threshold: float) -> list[tuple[int, int]]:
    """The spans of personal names, in order and never overlapping. A lower threshold finds more.

    A NUL ends a message, and one message is no context for another.
    """
    if "\0" not in text:
        return _find(text, threshold)
    messages = text.split("\0")
    ends = list(accumulate(len(message) + len(EDGE) for message in messages))
    spans = []
    for start, end in _find(EDGE.join(messages), threshold):
        added = bisect(ends, start) * (len(EDGE) - 1)
        spans.append((start - added, end - added))
    return spans


def _find(text: str, threshold: float) -> list[tuple[int, int]]:
    model, needed, floor = _model(), _logit(threshold), _logit(min(threshold, DOUBTFUL))
    spans, covered = [], 0
    for block in range(0, len(text), BLOCK):
        left = max(block - MARGIN, 0)
        shift = left - len(EDGE)
        for start, end, score in _runs(model, EDGE + text[left : block + BLOCK + MARGIN] + EDGE, floor):
            start, end = max(start + shift, covered), end + shift
            score -= LONE_CHARACTER if end - start == 1 else 0
            if score >= needed and max(start, block) < end and start < block + BLOCK:
                spans.append((start, end))
                covered = end
    return spans


def inside_word(text: str, start: int, end: int) -> bool:
    """Is the span only part of a longer dictionary word, as the name 高峰 is of 高峰期?"""
    longest = max(PHRASE_LENGTHS)
    shift = max(end - longest, 0)
    nearby = text[shift : start + longest]
    return any(
        left <= start - shift
        and end - shift <= right
        and right - left > end - start
        and nearby[left:right].isalpha()
        for left, right in _model().lexicon.dictionary_words(nearby)
    )


def _runs(model: Model, window: str, floor: float) -> Iterator[tuple[int, int, float]]:
    """Runs of words in one script and on one line that score over the floor, each with its best score."""
    tokens = model.lexicon.alphabet.cut(window)
    scores, beginnings = model.logits(tokens)
    (inside,) = (scores > floor).nonzero()
    if not len(inside):
        return
    columns = [column[inside].tolist() for column in (tokens.starts, tokens.ends, scores, beginnings)]
    first = last = words = 0
    following, best, was_han = -1, -math.inf, False
    for index, start, end, score, begins in zip(inside.tolist(), *columns, strict=True):
        letter = window[start]
        if not letter.isalpha():
            # The dot of 迈克·李 joins two words, but neither starts nor ends a name.
            following += index == following and letter != "\n"
            continue
        if end - start > LONGEST_WORD:
            continue
        han = letter >= _FIRST_HAN
        if index != following or han != was_han or (begins > 0 and words > 1):
            if words:
                yield first, last, best
            first, words, best = start, 0, -math.inf
        last, words, following, was_han = end, words + 1, index + 1, han
        if score > best and (han or end - start > 1):  # Initials alone are no name.
            best = score
    if words:
        yield first, last, best
