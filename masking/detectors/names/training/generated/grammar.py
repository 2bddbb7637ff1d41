"""The little language of text/*.txt.

`# slot` opens a list of alternatives, separated by line breaks or `|`. Within one, `<slot>` draws from
another list, `{a|b|}` is a choice in place, and `\\n`, `\\t` and `¦` stand for a line break, a tab and a bar.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import NamedTuple

Draw = Callable[[], str]


class Slot(NamedTuple):
    name: str


Choice = list[list["str | Slot | Choice"]]


def _parse(pieces: Iterator[str]) -> Choice:
    choice: Choice = [[]]
    for piece in pieces:
        if piece == "}":
            break
        if piece == "|":
            choice.append([])
        elif piece == "{":
            choice[-1].append(_parse(pieces))
        elif re.fullmatch(r"<\w+>", piece):
            choice[-1].append(Slot(piece[1:-1]))
        elif piece:
            choice[-1].append(piece.replace(r"\n", "\n").replace(r"\t", "\t").replace("¦", "|"))
    return choice


class Grammar:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.drawn: dict[str, Draw] = {}  # Slots that code fills.
        self.reword: Callable[[str], str] = str
        lists: dict[str, Choice] = defaultdict(list)
        for path in sorted(Path(__file__).with_name("text").glob("*.txt")):
            for section in path.read_text("utf-8").removeprefix("# ").split("\n# "):
                name, *lines = section.splitlines()
                for line in filter(None, lines):
                    lists[name] += _parse(iter(re.split(r"([{|}]|<\w+>)", line)))
        self.lists = dict(lists)

    def terms(self, *names: str) -> list[str]:
        """The alternatives that are plain text."""
        options = (option for name in names for option in self.lists[name] if len(option) == 1)
        return [option[0] for option in options if isinstance(option[0], str)]

    def draw(self, name: str) -> str:
        return self.drawn[name]() if name in self.drawn else self._expand(self.lists[name])

    def _expand(self, choice: Choice) -> str:
        option, text = self.random.choice(choice), ""
        for part in option:
            if isinstance(part, str):
                text += self.reword(part) if len(option) > 1 else part
            else:
                text += self.draw(part.name) if isinstance(part, Slot) else self._expand(part)
        return text


def weighted(random: Random, pairs: Iterable[tuple[str, float]]) -> Draw:
    options, weights = zip(*pairs, strict=True)
    totals = list(accumulate(weights))
    return lambda: random.choices(options, cum_weights=totals)[0]
