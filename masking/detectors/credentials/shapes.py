"""Does a run of characters read as words, or as chance?"""

import re
import string

_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_CONSONANT_RUN = re.compile(r"[^aeiouy]{6}|^[^aeiouy]+$", re.IGNORECASE)
_SYLLABLES = re.compile(r"(?:[^aeiouy]{0,3}+[aeiouy]{1,3}+)++[^aeiouy]{0,3}", re.IGNORECASE)
_CASES = bytes.maketrans(string.ascii_letters.encode(), b"a" * 26 + b"A" * 26)
_NOT_LETTERS = bytes(byte for byte in range(256) if chr(byte) not in string.ascii_letters)
_SEPARATORS = re.compile(r"[\W_]+")
_WORD_AND_NUMBER = re.compile(r"([A-Z]?[a-z]+|[A-Z]+)\d{0,5}")
_DIGITS_AMONG_LETTERS = re.compile(r"[a-z]\d+[a-z]+\d+[a-z]")
_COMMON_LETTERS = b"etaoinsrlcdpumhy"  # Nine in ten letters of English, six in ten of chance.


def split_words(name: str) -> list[str]:
    """`dbPassword`, `DB_PASSWORD` and `db-password` all give db and password."""
    return [piece.lower() for piece in _PIECE.findall(name)]


def changes_case_often(text: str) -> bool:
    cases = text.encode().translate(_CASES, _NOT_LETTERS)
    return cases.count(b"Aa") + cases.count(b"aA") >= max(3, len(cases) / 5)


def is_plain_name(text: str) -> bool:
    """Words and numbers with separators between them: `prod-key-2026`, `ORD-20260928-0481`."""
    if text.isalnum():
        return _is_plain(text)
    return all(_is_plain(part) or _is_easily_said(part) for part in _SEPARATORS.split(text))


def reads_as_name(text: str) -> bool:
    """Also an identifier such as `Ed25519PrivateKey`. Random text breaks into crumbs instead of words."""
    if is_plain_name(text) or _is_camel_case(text):
        return True
    pieces = _PIECE.findall(text)
    longer = [piece for piece in pieces if len(piece) > 2]
    fewest_words = max(2, (len(pieces) - len(longer)) * 1.5)
    if len(longer) < fewest_words:
        return False
    words = [piece for piece in longer if piece[-1].islower() and _is_word(piece)]
    return (
        len(words) >= fewest_words
        and sum(map(len, words)) * 2 >= sum(map(len, pieces))
        and _common_share("".join(words)) >= 0.7
        and not _DIGITS_AMONG_LETTERS.search(text)
    )


def _is_camel_case(text: str) -> bool:
    """Humps that can be spoken, and at most one abbreviation: `KeyFlexible`, `findOneByAppIdInDb`."""
    humps = _PIECE.findall(text) if len(text) >= 11 and text.isalpha() else []
    if not 2 <= len(humps) <= len(text) / 2.5:
        return False
    spoken = [hump for hump in humps if hump[-1].islower() and _SYLLABLES.fullmatch(hump)]
    is_spoken = len(humps) - len(spoken) <= 1 and sum(map(len, spoken)) >= 0.8 * len(text)
    return is_spoken and _common_share(text) >= 0.6


def _is_plain(part: str) -> bool:
    if part.isdigit() or not part:
        return len(part) <= 12
    word = _WORD_AND_NUMBER.fullmatch(part)
    return word is not None and (len(word[1]) <= 4 or _is_word(word[1]))


def _is_word(letters: str) -> bool:
    if _CONSONANT_RUN.search(letters) or len(letters) > 20:
        return False
    return len(letters) < 12 or _common_share(letters) >= 0.8


def _is_easily_said(part: str) -> bool:
    """A long word with rarer letters, such as `configurable`."""
    return len(part) <= 16 and part.isalpha() and part.islower() and bool(_SYLLABLES.fullmatch(part))


def _common_share(letters: str) -> float:
    encoded = letters.lower().encode()
    return (len(encoded) - len(encoded.translate(None, _COMMON_LETTERS))) / len(letters)
