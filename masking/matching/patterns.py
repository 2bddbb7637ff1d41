"""RE2, called through its native layer on UTF-8 bytes: the Python wrapper costs several times a match."""

import re
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import Any

import re2
from re2 import _re2

from masking.errors import RuleError
from masking.text.characters import INVISIBLE, plain_code

Span = tuple[int, int]
# (anchor, data, start, end) -> the span of each group, which is (-1, -1) without a match.
Match = Callable[[Any, bytes, int, int], list[Span]]

ANYWHERE = _re2.RE2.Anchor.UNANCHORED
AT_START = _re2.RE2.Anchor.ANCHOR_START
WHOLE = _re2.RE2.Anchor.ANCHOR_BOTH

_SET_MEMORY = 12 << 20  # A set keeps the states that texts have led to, and starts afresh at this size.
_GROUP_NAME = re.compile(r"(?<!\\)\(\?P?<(\w+)>")
_TRIGGER = "(?P<trigger>"
_ESCAPE_CLASS_OR_BRACKET = re.compile(r"\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]])*\]|[()]")
_WIDE_CHARACTER_OR_RANGE = re.compile(r"[^\x00-\x7f](?:-[^\x00-\x7f])?")
_LAZY = re.compile(r"(?<!\\)[*+?}]\?")
_ESCAPE_OR_LOOKAROUND = re.compile(r"\\.|\(\?<?[=!]", re.DOTALL)
_LOOKAROUND = "Lookahead and lookbehind are not supported. Use the boundary and the context words instead."
_BACKREFERENCE = "Backreferences are not supported. Write each alternative out instead."
_UNSUPPORTED = {
    **dict.fromkeys(("(?=", "(?!", "(?<=", "(?<!"), _LOOKAROUND),
    **{f"\\{digit}": _BACKREFERENCE for digit in "123456789"},
    **dict.fromkeys(("\\A", "\\z", "\\Z"), "Use ^ and $, which match at the edges of a line."),
    "\\C": "\\C matches part of a character. Use a dot instead.",
    "\\u": "Write \\u4e00 as \\x{4e00}, or use \\p{Han} for any Chinese character.",
}


def _options(longest: bool = False) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.never_capture = True  # Named groups still capture.
    options.longest_match = longest
    return options


def _encode(source: str) -> bytes:
    """Text is matched in its plain form, so a pattern's full-width characters must be folded too."""

    def fold(match: re.Match[str]) -> str:
        ends = [plain_code(character) for character in match[0][::2]]
        changed = all(ord(old) != new < INVISIBLE for old, new in zip(match[0][::2], ends, strict=True))
        return "-".join(f"\\x{{{code:x}}}" for code in ends) if changed else match[0]

    return _WIDE_CHARACTER_OR_RANGE.sub(fold, source).encode()


def compile_match(source: str, field: str = "pattern", longest: bool = False) -> Match:
    match: Match = _compile(source, field, longest).Match
    return match


def _compile(source: str, field: str, longest: bool = False) -> Any:
    for construct in _ESCAPE_OR_LOOKAROUND.findall(source):
        if construct in _UNSUPPORTED:
            raise RuleError(field, "unsupported", _UNSUPPORTED[construct])
    compiled = _re2.RE2(_encode(source), _options(longest))
    if not compiled.ok():
        problem = compiled.error().decode(errors="replace").partition(":")[0]
        advice = "Check its brackets, and put a backslash before any of ( ) [ ] . + * ? meant literally."
        raise RuleError(field, "bad_pattern", f"The pattern can't be read: {problem}. {advice}")
    return compiled


def _triggers(source: str) -> Iterator[str]:
    for opening in re.finditer(re.escape(_TRIGGER), source):
        depth = 1
        for token in _ESCAPE_CLASS_OR_BRACKET.finditer(source, opening.end()):
            depth += {"(": 1, ")": -1}.get(token[0], 0)
            if not depth:
                yield f"(?:{source[opening.end() : token.start()]})"
                break


class Pattern:
    """A rule's pattern, in which three group names have a meaning.

    `value` narrows the span. `checked` is what the validator reads. `trigger` marks a cheap piece that every
    match holds, which then stands for the pattern in a PatternSet.
    """

    def __init__(self, source: str, ignore_case: bool) -> None:
        flags = "(?mi)" if ignore_case else "(?m)"
        triggers = "|".join(_triggers(source))
        source = source.replace(_TRIGGER, "(?:")
        # Of `\d{15}|\d{18}`, the longer alternative is the one that a boundary lets through.
        longest = "<value>" not in source and not _LAZY.search(source)
        compiled = _compile(flags + source, "pattern", longest)
        self.trigger = flags + (triggers or source)
        # Such a trigger may look beside the match, where the edge of a text part can stand for a non-digit.
        self.trigger_needs_gap = r"\D" in triggers
        names = _GROUP_NAME.findall(source)  # RE2 reports a repeated name only once.
        if len(names) != compiled.NumberOfCapturingGroups():
            names = [name.decode() for name, _ in sorted(compiled.NamedCapturingGroups(), key=itemgetter(1))]
        self.value_groups = [index for index, name in enumerate(names, 1) if name == "value"]
        self.checked_groups = [index for index, name in enumerate(names, 1) if name == "checked"]
        self.match: Match = compiled.Match
        if any(self.match(AT_START, probe, 0, 0)[0][0] == 0 for probe in (b"", b"a")):
            advice = "Require at least one character, for example with + in place of *."
            raise RuleError("pattern", "matches_empty", f"The pattern matches empty text. {advice}")


class PatternSet:
    """Tells in one pass which of many patterns occur in a text."""

    def __init__(self, patterns: Sequence[str]) -> None:
        options = _options()
        options.max_mem = _SET_MEMORY
        self._size = len(patterns)
        self._set = _re2.Set(ANYWHERE, options)
        # RE2 reports a failure as "no match", so the last pattern always matches.
        indexes = [self._set.Add(_encode(pattern)) for pattern in (*patterns, "^")]
        self._usable = -1 not in indexes and self._set.Compile()

    def occurring(self, data: bytes) -> Sequence[int]:
        """Indexes of the patterns that occur, or of them all where RE2 can't tell."""
        found = sorted(self._set.Match(data)) if self._usable else []
        return found[:-1] if found and found[-1] == self._size else range(self._size)
