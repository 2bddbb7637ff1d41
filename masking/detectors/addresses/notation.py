"""Reads a .grammar file, which describes addresses as named productions over named tags.

A tagger turns text into a string with one character for each token, which stands for the token's tag. A
production compiles to a regular expression over such strings. A file holds three kinds of entry:

    tag COMMA                                a tag, in capitals
    unit = UNIT_WORD DOT? NUMBER             a production, which may go on over indented lines
    has_unit (2 points) = unit               a production that also counts as evidence

A production is written like a regular expression, with names in place of characters. It may use the names
above it. Blanks mean nothing, round brackets don't capture, and # starts a comment. One that is nothing
but a set, such as [NUMBER FOUR_DIGITS], can be used inside other sets.
"""

import re
import string
import tomllib
from collections.abc import Callable
from pathlib import Path

FOLDER = Path(__file__).parent
LEXICON = FOLDER / "lexicon.json"
CERTAIN = 10  # The points that a threshold of 1 asks for.
_ROUNDING = 1e-6

_ENTRY = re.compile(
    r"^tag (?P<tag>\w+)|^(?P<name>\w+)(?: \((?P<points>\d+) points?\))? =(?P<body>.*(?:\n(?: .*|$))*)", re.M
)
_PIECE = re.compile(
    r"(?P<verbatim>\(\?P<\w+>)|(?P<group>\((?!\?))|\[(?P<set>[^\]]+)\]|(?P<name>[A-Za-z]\w+)|\s+"
)
_SET = re.compile(r"\[(\w+)\]")


class AddressGrammar:
    def __init__(self, name: str) -> None:
        self._name = name
        self._patterns: dict[str, str] = {}
        self._evidence: list[tuple[int, Callable[[str], object]]] = []
        unused = iter(string.ascii_letters + string.digits)
        for entry in _ENTRY.finditer(re.sub(" *#.*", "", (FOLDER / f"{name}.grammar").read_text("utf-8"))):
            if entry["tag"]:
                self._patterns[entry["tag"]] = f"[{next(unused)}]"
                continue
            self._patterns[entry["name"]] = _PIECE.sub(self._translate, entry["body"])
            if entry["points"]:
                self._evidence.append((int(entry["points"]), self.compile(entry["name"]).search))

    def _translate(self, piece: re.Match[str]) -> str:
        if piece["set"]:
            return f"[{'^' * piece['set'].startswith('^')}{self.tags(piece['set'].lstrip('^'))}]"
        if piece["name"]:
            pattern = self._patterns[piece["name"]]
            return pattern if _SET.fullmatch(pattern) else f"(?:{pattern})"
        return "(?:" if piece["group"] else piece["verbatim"] or ""

    def tags(self, names: str) -> str:
        """The characters that stand for these tags, or sets of tags. Blanks separate the names."""
        return "".join(self._patterns[name][1:-1] for name in names.split())

    def compile(self, production: str) -> re.Pattern[str]:
        return re.compile(self._patterns[production])

    def words(self) -> dict[str, str]:
        """Each word of the grammar's .toml file, with the name of its tag. A later list wins."""
        lists = tomllib.loads((FOLDER / f"{self._name}.toml").read_text("utf-8"))
        return {word: tag for tag, words in lists.items() for word in words.split()}

    def missing_points(self, threshold: float, tags: str) -> float:
        """How far the tags fall short of the threshold, or 0. Each kind of evidence counts once."""
        missing = threshold * CERTAIN - _ROUNDING
        for worth, search in self._evidence:
            if search(tags):
                missing -= worth
                if missing <= 0:
                    return 0
        return missing


LATIN, CHINESE = AddressGrammar("latin"), AddressGrammar("chinese")
