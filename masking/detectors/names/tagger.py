"""From the networks' scores to the spans of names, a block of text at a time."""

import math
from bisect import bisect
from functools import cache, lru_cache
from itertools import accumulate

import numpy as np

from masking.detectors.names import tokens as kinds
from masking.detectors.names.features import PHRASE_LENGTHS, STYLE_REACH
from masking.detectors.names.model import Model

BLOCK = 12_000
MARGIN = 96  # Context on each side of a block, longer than a name.
# The networks know the end of a message as more empty lines than they can see across.
EDGE = "\n" * STYLE_REACH
# Half a name is a leak, so a name takes in its doubtful neighbours.
DOUBTFUL = 0.04
# Taken off the score of a name of one Han character. Most such characters are ordinary words.
LONE_CHARACTER = 1.0
_LATIN, _HAN, _JOINT, _BREAK = range(4)


def _roles() -> list[int]:
    """What a token of each shape can be in a name."""
    roles = np.full(kinds.SHAPE.shape, _JOINT)
    roles[[kinds.LOWER, kinds.UPPER]], roles[kinds.HAN] = _LATIN, _HAN
    roles[kinds.LINE_BREAK] = roles[:, len(kinds.LENGTHS)] = _BREAK
    return list(map(int, roles.flat))


_ROLES = _roles()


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
    # These signs would make the signature at the end of a JSON string look like code.
    text = text.replace('"}', "\n\n")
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
        shift, after = left - len(EDGE), block + BLOCK
        for start, end, score in _runs(model, EDGE + text[left : after + MARGIN] + EDGE, floor):
            if score >= (needed if end - start > 1 else needed + LONE_CHARACTER):
                start, end = start + shift, end + shift
                if start < after and end > block and end > covered:
                    spans.append((start if start > covered else covered, end))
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


def _runs(model: Model, window: str, floor: float) -> list[tuple[int, int, float]]:
    """Runs of words in one script and on one line that score over the floor, each with its best score."""
    tokens = model.lexicon.alphabet.cut(window)
    suspects, logits = model.suspects(tokens)
    if not len(suspects):
        return []
    columns = [column.take(suspects).tolist() for column in (tokens.starts, tokens.ends, tokens.shapes)]
    runs = []
    first = last = words = 0
    following, best, script = -1, -math.inf, _LATIN
    for index, start, end, shape, score, opens in zip(
        suspects.tolist(), *columns, *logits.tolist(), strict=True
    ):
        if score <= floor:
            continue
        role = _ROLES[shape]
        if role > _HAN or not window[start].isalpha():
            # The dot of 迈克·李 joins two words, but neither starts nor ends a name.
            following += index == following and role == _JOINT
            continue
        if index != following or role != script or (opens > 0 and words > 1):
            if words:
                runs.append((first, last, best))
            first, words, best, script = start, 0, -math.inf, role
        last, words, following = end, words + 1, index + 1
        if score > best and (role == _HAN or end - start > 1):  # Initials alone are no name.
            best = score
    return [*runs, (first, last, best)] if words else runs
