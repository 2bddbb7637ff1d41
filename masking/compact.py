"""Short placeholders for the model alone, such as GW_PHONE_482913, which are quicker and easier to copy.

The masked request is translated into them on its way out, and the reply back into long placeholders before
it is verified, so callers and the vault know only the long form.

Invariants:
- Numbers are random for each request, and occur nowhere else in it.
- One wrong digit, or two digits that change places, never turn one number into another.
- Only a whole code from this request is expanded. Anything that remains of one is an error, never a guess.
- The text and the verdict are the same however the reply is split.
"""

import re
import secrets
from collections.abc import Iterator

from masking.errors import DamagedPlaceholder, TruncatedPlaceholder, UnknownPlaceholder
from masking.placeholders import PLACEHOLDER, data_class_of

# OpenAI's tokenizers read three digits as one token. Larger requests get nine digits, so that a number
# which the model invents stays unlikely to be one of ours.
SHORT_DIGITS, LONG_DIGITS = 6, 9
MOST_SHORT_CODES = 100
# The numbers of one request are equal modulo this prime, as the check digits of an IBAN make them.
_MODULUS = 97

# For the model. docs/placeholders.md has the measurements that chose the wording.
INSTRUCTION = (
    "Some personal details in this conversation are written as codes. "
    "Use each code as if it were the real detail, copied exactly. Never make up a code."
)

# A code names its class with one word that the tokenizers know, so that it stays within eight tokens.
_LABELS = {
    "ACCESS_CODE": "CODE",
    "EMBEDDED_FILE": "FILE",
    "BANK_CARD": "CARD",
    "BIRTH_DATE": "BIRTHDAY",
    "GOVERNMENT_ID": "ID",
}
_KNOWN_WORDS = frozenset(
    {
        "ACCOUNT",
        "ADDRESS",
        "BANK",
        "DEVICE",
        "EMAIL",
        "IBAN",
        "LINK",
        "NAME",
        "OTHER",
        "PASSPORT",
        "PHONE",
        "PLATE",
    }
    | {
        "COMPANY",
        "CONTRACT",
        "CUSTOMER",
        "EMPLOYEE",
        "MEMBER",
        "ORDER",
        "PRODUCT",
        "PROJECT",
        "STUDENT",
        "USER",
    }
)
_OTHER_LETTERS = 3  # Any three letters fit.

CODE = re.compile(rf"GW_[A-Z]{{1,8}}_(?:[0-9]{{{LONG_DIGITS}}}|[0-9]{{{SHORT_DIGITS}}})(?![0-9])")
# What a model may leave of a code: its prefix with or without Markdown's escapes, or its number.
_PREFIXED = r"(?:GW|(?<![A-Za-z])[Gg]w)\\{0,2}[_＿](?:[A-Za-z\\_＿]{0,24})[0-9]{0,12}"
_RESPACED = r"GW[ -][A-Za-z]{1,8}[ _-][0-9]{4,12}"
_NUMBER = rf"[0-9]{{{SHORT_DIGITS},12}}"
_REMAINS = re.compile(f"{CODE.pattern}|{_PREFIXED}|{_RESPACED}|{_NUMBER}")
# The end of a text, where more text could make or change one of those.
_UNFINISHED = re.compile(
    r"(?:(?:GW|(?<![A-Za-z])[Gg]w)(?:[A-Za-z\\_＿]{0,27}|[ -][A-Za-z]{0,8}[ _-]?)[0-9]{0,12}"
    r"|G|(?<![A-Za-z])g|[0-9]{1,12})\Z"
)
_LONGEST = 48
_NUMBERS = re.compile(_NUMBER).findall
_SPLIT = re.compile(f"({PLACEHOLDER.pattern})").split


def holds_code(text: str) -> bool:
    """A request that does is refused, so that a ticket can't forge a code or replay an old one."""
    return "GW_" in text and CODE.search(text) is not None


class CompactCodes:
    """One request's codes. `text` is the whole masked request, and `shortened` is what the model reads."""

    def __init__(self, text: str) -> None:
        pieces = _SPLIT(text)
        ordinary, placeholders = "\0".join(pieces[::2]), list(dict.fromkeys(pieces[1::2]))
        numbers = _draw_numbers(len(placeholders), ordinary)
        codes = {long: f"GW_{_label(long)}_{n}" for long, n in zip(placeholders, numbers, strict=True)}
        for index in range(1, len(pieces), 2):
            # A digit straight after a code would read as part of its number.
            pieces[index] = codes[pieces[index]] + " " * pieces[index + 1][:1].isdigit()
        self.shortened = "".join(pieces)
        self._placeholders = {code: long for long, code in codes.items()}
        self._numbers = frozenset(numbers)
        # A setting such as GW_IP is the ticket's own word, which the reply may repeat.
        self._ticket_words = frozenset(word.upper() for word in _REMAINS.findall(ordinary) if word[0] in "Gg")

    def __iter__(self) -> Iterator[str]:
        return iter(self._placeholders)

    def expand(self, match: re.Match[str]) -> str:
        """The long placeholder for a whole code, or else the text itself if it is no part of one."""
        found = match[0]
        if placeholder := self._placeholders.get(found):
            return placeholder
        if CODE.fullmatch(found):
            raise UnknownPlaceholder
        if found in self._numbers or not (found.isdigit() or found.upper() in self._ticket_words):
            raise DamagedPlaceholder
        return found

    def __repr__(self) -> str:
        return "<CompactCodes>"


class Expander:
    """Reads one text of the model's reply, whole or in pieces, and gives it back with long placeholders."""

    def __init__(self, codes: CompactCodes) -> None:
        self._codes = codes
        self._before = " "  # The last character that has gone out, which tells `gw` from the end of a word.
        self._held = ""

    def feed(self, text: str) -> str:
        text = self._before + self._held + text
        unfinished = _UNFINISHED.search(text, max(1, len(text) - _LONGEST))
        return self._release(text, unfinished.start() if unfinished else len(text))

    def finish(self, *, cut_short: bool = False) -> str:
        """Returns the held text. `cut_short` says that the output limit ended the reply."""
        held = self._held
        try:
            text = self._release(self._before + held, 1 + len(held))
        except (DamagedPlaceholder, UnknownPlaceholder):
            if cut_short:
                raise TruncatedPlaceholder from None
            raise
        if cut_short and held == "GW":
            raise TruncatedPlaceholder
        return text

    def _release(self, text: str, end: int) -> str:
        pieces, position = [], 1
        for match in _REMAINS.finditer(text, 1):
            if match.start() >= end:
                break
            if match.end() == len(text) > end:  # It began earlier than it seemed to, and may still grow.
                end = match.start()
                break
            pieces += [text[position : match.start()], self._codes.expand(match)]
            position = match.end()
        end = max(end, position)
        self._before, self._held = text[end - 1], text[end:]
        return "".join([*pieces, text[position:end]])


def _label(placeholder: str) -> str:
    data_class = data_class_of(placeholder)
    first_word = re.split(r"[^A-Z]", data_class)[0]
    return _LABELS.get(data_class) or (
        first_word if first_word in _KNOWN_WORDS else first_word[:_OTHER_LETTERS]
    )


def _draw_numbers(count: int, text: str) -> list[str]:
    taken = set(_NUMBERS(text))
    digits = (
        SHORT_DIGITS if count <= MOST_SHORT_CODES and len(taken) <= 10 * MOST_SHORT_CODES else LONG_DIGITS
    )
    pool = range(10 ** (digits - 1) + secrets.randbelow(_MODULUS), 10**digits, _MODULUS)
    numbers: dict[str, None] = {}
    while len(numbers) < count:
        if (number := str(secrets.choice(pool))) not in taken:
            numbers[number] = None
    return list(numbers)
