"""Keys and headings in any spelling: `first_name`, `firstName` and `First Name:` are one heading."""

import re
from collections.abc import Iterable, Iterator

# What may follow the word that says what a field holds.
_FILLERS = (
    "no",
    "nr",
    "num",
    "number",
    "numbers",
    "line",
    "value",
    "values",
    "text",
    "list",
    "号",
    "號",
    "码",
    "碼",
)
_NOTE = re.compile(r"\([^()]*\)")
_TOKENS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\x00-\x7f]").findall
_SELF_CONTAINED = 7  # A word this long is found even with nothing before it, as in `billingpostcode`.


def heading_words(heading: bytes) -> list[str]:
    """Each Chinese character is a word. A note in brackets is left out."""
    return [token.lower() for token in _TOKENS(_NOTE.sub(" ", heading.decode(errors="ignore")))]


def endings(words: list[str]) -> Iterator[tuple[str, bool]]:
    """What the heading ends in, without spaces and the longest first, and whether that is all of it."""
    while words:
        joined = "".join(words)
        for first in range(len(words)):
            ending = "".join(words[first:])
            yield ending, not first
            if ending.endswith("s"):
                yield ending.removesuffix("es" if ending.endswith("sses") else "s"), not first
        for first in range(1, len(joined) - _SELF_CONTAINED + 1):
            yield joined[first:], False
        is_line_number = words[-1].isdigit() and not "".join(words[-2:-1]).isdigit()
        words = words[:-1] if is_line_number or words[-1] in _FILLERS else []


def as_labels(parent: bytes, heading: bytes) -> list[bytes]:
    """A heading as it is written, and in plain words: `phone1` and `"phone": {"value"` both say `phone`."""
    words = heading_words(parent) + heading_words(heading)
    while words[1:] and (words[-1].isdigit() or words[-1] in ("value", "values", "text", "list")):
        words.pop()
    return [heading, "".join(f" {word}" if word.isascii() else word for word in words).encode()]


def heading_pattern(entries: Iterable[bytes]) -> str:
    """RE2 for the end of any heading that may end in one of the entries. It errs towards matching."""
    anywhere, at_word_start, humps = set(), set(), set()
    for words in filter(None, map(heading_words, entries)):
        source = "[ _./-]?".join(words) if words[0].isascii() else " ?".join(words)
        if not words[0].isascii() or len("".join(words)) >= _SELF_CONTAINED:
            anywhere.add(source)
        elif len(source) > 1:
            at_word_start.add(source)
            humps.add(f"{source[0].upper()}(?i:{source[1:]})")
    choices = [
        template % "|".join(sorted(sources))
        for template, sources in (("(?i:%s)", anywhere), (r"(?:\b|_)(?i:%s)", at_word_start), ("%s", humps))
        if sources
    ]
    fillers = "|".join((*_FILLERS, "id", "code", "e?s", r"\d", "#", r"\."))
    nothing = r"[^\x00-\x{10ffff}]"
    return rf"(?:{'|'.join(choices) or nothing})(?:[ _-]?(?i:{fillers}))*(?: ?\([^()\n]*\))?"
