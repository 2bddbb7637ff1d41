"""The placeholder format, and the one definition of its namespace.

The namespace is a placeholder in any state that a model is known to leave it in. A request may hold nothing
in it. A reply may hold only whole placeholders that its own request issued.
"""

import re
import secrets
from collections.abc import Iterator

import regex

DATA_CLASS = re.compile(r"[A-Z][A-Z0-9_]{0,31}")
ID_LENGTH = 32
PLACEHOLDER = regex.compile(rf"\[\[GW_{DATA_CLASS.pattern}_[0-9a-f]{{{ID_LENGTH}}}\]\]")

# For the model. It shows no example, because models copy examples into their answers.
INSTRUCTION = (
    "Some personal details in this conversation are replaced by placeholders in double square brackets. "
    "To mention such a detail, copy its placeholder exactly, brackets included. "
    "Never shorten, translate, escape, reformat or invent a placeholder."
)

_OPEN = r"(?:\\{0,2}\[|%5B|&\#91;|[［【])"
_CLOSE = r"(?:\\{0,2}\]|%5D|&\#93;|[］】])"
_UNDERSCORE = r"(?:\\{0,2}_|%5F|&\#95;|＿)"
_SEPARATOR = rf"(?:{_UNDERSCORE}|[-\ ])"
# GW_IP and GW_NAME are everyday settings of network gateways, so they are left out.
_COMMON_CLASS = rf"(?:PHONE|EMAIL|ADDRESS|(?:ID|BANK){_UNDERSCORE}CARD|IBAN|SSN|PASSPORT|PLATE)"
# No lookahead and no anchor: more text never undoes a match, which is what lets a stream decide early.
NAMESPACE = regex.compile(
    rf"""
      {_OPEN}\ ?{_OPEN}\ ?GW{_UNDERSCORE}                          # our opening, whatever follows it
    | {_OPEN}GW{_UNDERSCORE}{_COMMON_CLASS}{_CLOSE}                # one bracket and no ID
    | (?:{_OPEN}{{1,2}}GW | (?-i:GW) | (?<![a-z])GW) (?:
          {_UNDERSCORE}{_COMMON_CLASS}{_UNDERSCORE}[0-9a-f]{{6}}   # the start of an ID
        | {_SEPARATOR}(?:[a-z0-9]|{_UNDERSCORE}){{1,32}}{_SEPARATOR}[0-9a-f]{{24}}  # most of an ID
    )
    """,
    regex.IGNORECASE | regex.VERBOSE,
)
# Longer than any match of either pattern.
LONGEST = 224

_MARK = re.compile("[Gg][Ww][-_ \\\\%&＿]")


def random_ids() -> Iterator[str]:
    """Drawn 16 at a time, because each draw is a system call."""
    while True:
        batch = secrets.token_hex(16 * ID_LENGTH // 2)
        for start in range(0, len(batch), ID_LENGTH):
            yield batch[start : start + ID_LENGTH]


def placeholder_for(data_class: str, random_id: str) -> str:
    return f"[[GW_{data_class}_{random_id}]]"


def id_of(placeholder: str) -> str:
    return placeholder[-2 - ID_LENGTH : -2]


def in_namespace(text: str, start: int = 0) -> bool:
    """Only matches that begin at `start` or later count."""
    # Every match holds the mark, which is rare and far cheaper to look for.
    mark = _MARK.search(text, start)
    return bool(mark and NAMESPACE.search(text, max(start, mark.start() - 16), concurrent=True))
