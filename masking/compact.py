"""Short placeholders for the model alone, such as Phone_482913, which are quicker and easier to copy.

The masked request is translated into these codes on its way out, and the reply back into long placeholders
before it is verified, so callers and the vault know only the long form.

Invariants:
- A code's number is random for each request, and occurs nowhere else in that request.
- One wrong digit, or two digits that change places, never turn one code's number into another's.
- Only a whole code from this request is expanded. What remains of one is an error, never a guess.
- The text and the verdict are the same however the reply is split.
"""

import re
import secrets
from collections.abc import Iterator

from masking.errors import DamagedPlaceholder, TruncatedPlaceholder, UnknownPlaceholder
from masking.placeholders import PLACEHOLDER, data_class_of

# For the model. docs/placeholders.md has the measurements that chose this wording and the form.
INSTRUCTION = (
    "The customer's details below are real, however odd they look. "
    "Copy each one exactly when you mention it. Write everything else in plain words."
)

# OpenAI's tokenizers read three digits as one token. Larger requests get nine digits, so that a number
# which the model invents stays unlikely to be one of ours.
SHORT_DIGITS, LONG_DIGITS = 6, 9
MOST_SHORT_CODES = 100
# The numbers of one request are equal modulo this prime, as the check digits of an IBAN make them.
_MODULUS = 97

# A code names its class with one word, short enough for the whole code to stay within eight tokens.
_LABELS = {
    "ACCESS_CODE": "Code",
    "BANK_CARD": "Card",
    "BIRTH_DATE": "Birthday",
    "EMBEDDED_FILE": "File",
    "GOVERNMENT_ID": "Id",
}
_LABEL_LETTERS = 8
_FIRST_WORD = re.compile(f"^[A-Z]{{1,{_LABEL_LETTERS}}}")

_ID = rf"(?:[0-9]{{{LONG_DIGITS}}}|[0-9]{{{SHORT_DIGITS}}})(?![0-9])"
CODE = re.compile(rf"[A-Z][a-z]{{0,{_LABEL_LETTERS - 1}}}_{_ID}")
# Other labels may be a ticket's own words, as in Account_100234. Our numbers always differ from those.
_RESERVED = re.compile(rf"(?:Name|Phone|Email|Address)_{_ID}")

# A code's number with up to two digits lost or three gained, and the word that a model joined to it.
_NUMBER = re.compile(r"(?<![0-9])[0-9]{4,12}(?![0-9])")
_JOINED_WORD = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]+)(?=\\{0,2}[_＿]\Z)")
_TRAILING_DIGITS = re.compile(r"(?<![0-9])[0-9]{0,12}\Z")
_CONTEXT = 16  # Characters before a number that can change what it means.
_SPLIT = re.compile(f"({PLACEHOLDER.pattern})").split


def holds_code(text: str) -> bool:
    """A request that does is refused, as one that holds a long placeholder is."""
    return "_" in text and _RESERVED.search(text) is not None


class CompactCodes:
    """One request's codes. `text` is the whole masked request, and `shortened` is what the model reads."""

    def __init__(self, text: str) -> None:
        pieces = _SPLIT(text)
        self._ticket_numbers = frozenset(_NUMBER.findall(" ".join(pieces[::2])))
        placeholders = list(dict.fromkeys(pieces[1::2]))
        self._placeholders = dict(zip(self._draw_numbers(len(placeholders)), placeholders, strict=True))
        codes = {long: f"{_label(long)}_{number}" for number, long in self._placeholders.items()}
        for index in range(1, len(pieces), 2):
            # A digit straight after a code would read as part of its number.
            pieces[index] = codes[pieces[index]] + " " * pieces[index + 1][:1].isdigit()
        self.shortened = "".join(pieces)
        self.openings = frozenset(f"{_label(long)}_" for long in placeholders)

    def __iter__(self) -> Iterator[str]:
        return (f"{_label(long)}_{number}" for number, long in self._placeholders.items())

    def read(self, before: str, number: str) -> tuple[int, str] | None:
        """For a whole code, the length of its opening and its long placeholder. None for any other number."""
        if placeholder := self._placeholders.get(number):
            opening = f"{_label(placeholder)}_"
            if not before.endswith(opening):
                raise DamagedPlaceholder
            return len(opening), placeholder
        if number not in self._ticket_numbers and (word := _JOINED_WORD.search(before)):
            if CODE.fullmatch(f"{word[0]}_{number}"):
                raise UnknownPlaceholder
            if f"{word[0].title()}_" in self.openings:
                raise DamagedPlaceholder
        return None

    def _draw_numbers(self, count: int) -> list[str]:
        is_small = count <= MOST_SHORT_CODES and len(self._ticket_numbers) <= 10 * MOST_SHORT_CODES
        digits = SHORT_DIGITS if is_small else LONG_DIGITS
        pool = range(10 ** (digits - 1) + secrets.randbelow(_MODULUS), 10**digits, _MODULUS)
        numbers: dict[str, None] = {}
        while len(numbers) < count:
            number = str(secrets.choice(pool))
            # Models lose count of a digit that repeats.
            if number not in self._ticket_numbers and not re.search(r"(.)\1", number):
                numbers[number] = None
        return list(numbers)

    def __repr__(self) -> str:
        return "<CompactCodes>"


class Expander:
    """Reads one text of the model's reply, whole or in pieces, and gives it back with long placeholders."""

    def __init__(self, codes: CompactCodes) -> None:
        self._codes = codes
        # Each start of an opening, the longest first: "Name_", "Name", ... "N".
        starts = {opening[:length] for opening in codes.openings for length in range(1, len(opening) + 1)}
        self._starts = sorted(starts, key=len, reverse=True)
        self._sent = ""  # The end of the text that has gone out, as context for what follows.
        self._held = ""

    def feed(self, text: str) -> str:
        text = self._sent + self._held + text
        return self._release(text, max(self._start_of_unfinished(text), len(self._sent)))

    def finish(self, *, cut_short: bool = False) -> str:
        """Returns the held text. `cut_short` says that a limit ended the reply."""
        is_part_of_a_code = "_" in self._held and not CODE.fullmatch(self._held)
        if is_part_of_a_code and cut_short:
            raise TruncatedPlaceholder
        if is_part_of_a_code and not _NUMBER.search(self._held) and not self._sent.endswith("_"):
            raise DamagedPlaceholder  # After an underscore it is a word in italics.
        text = self._sent + self._held
        return self._release(text, len(text))

    def _start_of_unfinished(self, text: str) -> int:
        digits = _TRAILING_DIGITS.search(text, max(0, len(text) - _CONTEXT))
        if digits is None:
            return len(text)
        starts = self._codes.openings if digits[0] else self._starts
        opening = next((start for start in starts if text.endswith(start, 0, digits.start())), "")
        return digits.start() - len(opening)

    def _release(self, text: str, end: int) -> str:
        pieces, position = [], len(self._sent)
        for number in _NUMBER.finditer(text, position, end):
            start = number.start()
            if code := self._codes.read(text[max(0, start - _CONTEXT) : start], number[0]):
                opening_length, placeholder = code
                pieces += [text[position : start - opening_length], placeholder]
                position = number.end()
        self._sent, self._held = text[max(0, end - _CONTEXT) : end], text[end:]
        return "".join([*pieces, text[position:end]])


def _label(placeholder: str) -> str:
    data_class = data_class_of(placeholder)
    return _LABELS.get(data_class) or _FIRST_WORD.findall(data_class)[0].title()
