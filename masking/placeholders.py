"""The placeholder format, and the one definition of its namespace.

The namespace is a placeholder in any state that a model is known to leave it in. A request may hold nothing
in it. A reply may hold only whole placeholders that its own request issued.
"""

import re
import secrets
from collections.abc import Iterator

import re2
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

_OPEN = r"(?:\\{0,2}\[|%5B|&#91;|[［【])"
_CLOSE = r"(?:\\{0,2}\]|%5D|&#93;|[］】])"
_UNDERSCORE = r"(?:\\{0,2}_|%5F|&#95;|＿)"
_SEPARATOR = rf"(?:{_UNDERSCORE}|[- ])"
# Not IP: GW_IP is an everyday setting of network gateways.
_CLASS = rf"(?:PHONE|EMAIL|NAME|ADDRESS|(?:ID|BANK){_SEPARATOR}CARD|IBAN|SSN|PASSPORT|PLATE)"
_ANY_CLASS_AND_ID = rf"(?-i:[A-Z][A-Z0-9_]{{0,31}})_[0-9a-f]{{{ID_LENGTH}}}"
# No lookaround and no anchor: more text never undoes a match, which is what lets a stream decide early.
_FORMS = (
    rf"{_OPEN}{_OPEN}GW{_UNDERSCORE}",  # Our opening, whatever follows it.
    rf"(?:{_OPEN}|\{{\{{){{1,2}} ?GW{_SEPARATOR}{_CLASS}"  # Other brackets, and little or no ID.
    rf"(?:{_SEPARATOR}[0-9a-f]{{0,7}})? ?(?:{_CLOSE}|\}}\}})",
    rf"(?:{_OPEN}{{1,2}} ?)?GW{_SEPARATOR}{_CLASS}{_SEPARATOR}"  # The start of an ID.
    r"(?:[0-9a-f]{8}|[0-9a-f]{0,7}(?:…|\.\.\.))",
    rf"(?:{_OPEN}{{1,2}} ?)?(?-i:GW)_{_ANY_CLASS_AND_ID}",  # Whole, but for its brackets.
    rf"\[\[{_ANY_CLASS_AND_ID}",  # Whole, but for its prefix.
)
_NAMESPACE = f"(?i){'|'.join(_FORMS)}"
# RE2 searches any amount of text in one pass, and only `regex` can tell that a match is still possible.
_find_whole = re2.compile(_NAMESPACE.encode()).search
_FIRST_CHARACTER = r"(?=[\\\[%&［【{Gg])"  # Of any form. It spares trying each of them at every place.
_find_partial = regex.compile(f"{_FIRST_CHARACTER}(?i:{'|'.join(_FORMS)})").search
LONGEST = 96  # No placeholder, and no match in the namespace, is longer.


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


def data_class_of(placeholder: str) -> str:
    return placeholder[len("[[GW_") : -3 - ID_LENGTH]


def in_namespace(text: str) -> bool:
    return _find_whole(text.encode(errors="replace")) is not None


def start_of_unfinished(text: str) -> int:
    """Where a whole placeholder may be under way at the end of `text`, or else its length."""
    match = PLACEHOLDER.search(text, max(0, len(text) - LONGEST), partial=True)
    return match.start() if match else len(text)


def start_of_suspect(text: str) -> int:
    """Where more text could still put the end of `text` in the namespace, or else its length."""
    match = _find_partial(text, max(0, len(text) - LONGEST), partial=True)
    # The last letter of "shipping" gives nothing away, and holding it would make a stream stutter.
    if match is None or (match[0] == "g" and text[-2:-1].isalpha()):
        return len(text)
    return match.start()
