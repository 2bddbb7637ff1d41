"""Names and expressions of source code, which stand wherever code handles a password or a key."""

import re
from itertools import pairwise

from masking.detectors.credentials.shapes import split_words

# For each letter from a to z, those that commonly follow it in English words and in the names of code.
# Nearly all pairs in such words are listed, but fewer than half of those that chance draws.
_FOLLOWERS = """
    bcdfgiklmnprstuvwxyz aeijlorsuy acehiklorstuy abdegilmnorsuy abcdefgiklmnopqrstuvwxy aefilortuy
    aeghilnorsu aeiortu abcdefgklmnoprstvxz aeosu aeinos adeilmopstuvy abdeilmopqsu acdefgiklnostuvy
    abcdefgiklmnoprstuvwx adehiloprstuy u abcdefgiklmnoprstuvy acehiklmnopqstuwy acefhilmoprstuwy
    abcdefgilmnprst aeio aehinors aceipt aeilnopst ae
"""
_COMMON_PAIRS = frozenset(
    (letter, follower)
    for letter, followers in zip("abcdefghijklmnopqrstuvwxyz", _FOLLOWERS.split(), strict=True)
    for follower in followers
)
_LONGEST_NAME = 100
# Few digits, in at most two places.
_NAME = re.compile(r"[A-Za-z_$][A-Za-z_$.]*+(?:\d{1,3}+[A-Za-z_$.]*+){0,2}")
_HUMPS = re.compile(r"(?=.*[a-z]{4})[A-Z]?[a-z]+(?:\d*[A-Z]{1,3}[a-z]{2,}|[A-Z][a-z]){2,}\d*")
_PLAINLY_A_NAME = re.compile(
    r"(?:\w+\.)?[A-Z]+\d+(?:Ed\d+)?(?:Private|Public|Secret)Key\w*\(?|(?:[a-z]{1,10}_){2,}[a-z]{1,10}"
)
_EXPRESSION = re.compile(r"[!&*@]?(?:[A-Za-z_$.,:&()\[\]{}]|->|(?<!\d)(?:\d|64|256)(?!\d))++")
_OPERATOR = re.compile(r"->|::|[(\[{]|\)\.|^:[a-z]+\(")
_METHOD_OR_ITEM = re.compile(r"(?:[A-Za-z]\w{2,60}\.){1,6}[a-z]\w{2,60}\(|[a-z_]{3,60}\['[a-z]{3}")
_DECORATED_WORDS = re.compile(r"\W*(?:[A-Z][a-z]+\d?\W*){1,2}")  # As people make up a password.
_POINTER_OR_INDEX = re.compile(r"[a-z_]+(?:->[a-z_]+|\[(?:\+\+)?[a-z](?:\+\+|[+-]1)?\])+(?:$|[,)])")


def is_name_in_code(value: str) -> bool:
    """`MixAll.LMQ_QUEUE_ID` or `raxKey2BucketKey`, which mix words with abbreviations and a number."""
    if len(value) > _LONGEST_NAME:
        return False
    if _PLAINLY_A_NAME.fullmatch(value):
        return True
    if not _NAME.fullmatch(value) or not (_HUMPS.fullmatch(value) or "_" in value[1:-1] or "." in value):
        return False
    words, share = _words_and_their_share(value)
    return words >= 2 and share >= (0.7 if value.isalnum() else 0.55)


def is_expression(value: str) -> bool:
    """`user->auth_pass` or `[]byte(name)`: words, and the punctuation of code alone."""
    if (call := _METHOD_OR_ITEM.match(value)) and _words_and_their_share(call[0])[1] >= 0.6:
        return True
    if len(value) > _LONGEST_NAME or not _OPERATOR.search(value):
        return False
    if _POINTER_OR_INDEX.match(value):
        return True
    if _DECORATED_WORDS.fullmatch(value):
        return False
    return bool(_EXPRESSION.fullmatch(value)) and _words_and_their_share(value)[1] >= 0.7


def _words_and_their_share(value: str) -> tuple[int, float]:
    pieces = split_words(value)
    words = [piece for piece in pieces if _is_spelt_like_a_word(piece)]
    return len(words), len("".join(words)) / (len("".join(pieces)) or 1)


def _is_spelt_like_a_word(piece: str) -> bool:
    if len(piece) < 3 or piece.isdigit():
        return False
    rare_pairs = set(pairwise(piece)) - _COMMON_PAIRS
    return len(rare_pairs) <= len(piece) // 7
