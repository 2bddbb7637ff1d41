"""Compiles the patterns that rule owners write, and says how to fix one that RE2 can't run."""

import re
from collections.abc import Iterator

from masking.errors import RuleError
from masking.native_re2 import AT_START, Expression, Match
from masking.text.characters import INVISIBLE, plain_code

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


def in_plain_form(source: str) -> str:
    """Text is matched in its plain form, so a pattern's full-width characters must be folded too."""

    def fold(match: re.Match[str]) -> str:
        ends = [plain_code(character) for character in match[0][::2]]
        changed = all(ord(old) != new < INVISIBLE for old, new in zip(match[0][::2], ends, strict=True))
        return "-".join(f"\\x{{{code:x}}}" for code in ends) if changed else match[0]

    return _WIDE_CHARACTER_OR_RANGE.sub(fold, source)


def compile_match(source: str, field: str = "pattern", longest: bool = False) -> Match:
    return _compile(source, field, longest).match


def _compile(source: str, field: str, longest: bool = False) -> Expression:
    for construct in _ESCAPE_OR_LOOKAROUND.findall(source):
        if construct in _UNSUPPORTED:
            raise RuleError(field, "unsupported", _UNSUPPORTED[construct])
    try:
        return Expression(in_plain_form(source), longest)
    except UnicodeEncodeError:
        raise
    except ValueError as problem:
        advice = "Check its brackets, and put a backslash before any of ( ) [ ] . + * ? meant literally."
        raise RuleError(field, "bad_pattern", f"The pattern can't be read: {problem}. {advice}") from None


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
    match holds, which then stands for the pattern in an ExpressionSet.
    """

    def __init__(self, source: str, ignore_case: bool) -> None:
        flags = "(?mi)" if ignore_case else "(?m)"
        triggers = "|".join(_triggers(source))
        source = source.replace(_TRIGGER, "(?:")
        # Of `\d{15}|\d{18}`, the longer alternative is the one that a boundary lets through.
        longest = "<value>" not in source and not _LAZY.search(source)
        compiled = _compile(flags + source, "pattern", longest)
        self.source = flags + source
        self.trigger = flags + (triggers or source)
        # Such a trigger may look beside the match, where the edge of a text part can stand for a non-digit.
        self.trigger_needs_gap = r"\D" in triggers
        names = _GROUP_NAME.findall(source)  # RE2 reports a repeated name only once.
        if len(names) != compiled.group_count:
            names = compiled.group_names
        self.value_groups = [index for index, name in enumerate(names, 1) if name == "value"]
        self.checked_groups = [index for index, name in enumerate(names, 1) if name == "checked"]
        self.match: Match = compiled.match
        if any(self.match(AT_START, probe, 0, 0)[0][0] == 0 for probe in (b"", b"a")):
            advice = "Require at least one character, for example with + in place of *."
            raise RuleError("pattern", "matches_empty", f"The pattern matches empty text. {advice}")
