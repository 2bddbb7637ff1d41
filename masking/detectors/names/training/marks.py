"""Training text carries its labels inline: ⟦a name⟧, and ⟪a stretch that may or may not be one⟫."""

import re
import zlib
from collections.abc import Iterable
from typing import NamedTuple

NAME, UNSURE = "⟦⟧", "⟪⟫"
MARK = re.compile("([⟦⟧⟪⟫])")
MARKED_NAME = re.compile("⟦([^⟧]*)⟧")
_NO_MARKS = str.maketrans(NAME + UNSURE, "[][]")


class Stretch(NamedTuple):
    start: int
    end: int
    brackets: str  # NAME or UNSURE.


def mark(text: str, stretches: Iterable[Stretch]) -> str:
    """Of two stretches that overlap, the one that starts first is kept whole, and the other is cut short."""
    text, pieces, done = text.translate(_NO_MARKS), [], 0
    for start, end, brackets in sorted(stretches):
        if (start := max(start, done)) < end:
            pieces += [text[done:start], brackets[0], text[start:end], brackets[1]]
            done = end
    return "".join(pieces) + text[done:]


def unmark(marked: str) -> tuple[str, list[Stretch]]:
    text, stretches, opened = "", [], 0
    for piece in MARK.split(marked):
        if piece in ("⟦", "⟪"):
            opened = len(text)
        elif piece in ("⟧", "⟫"):
            stretches.append(Stretch(opened, len(text), NAME if piece == "⟧" else UNSURE))
        else:
            text += piece
    return text, stretches


def is_held_back(marked: str) -> bool:
    """One passage in ten is never trained on, so that it can be measured on."""
    return zlib.crc32(MARK.sub("", marked).encode(errors="replace")) % 10 == 0
