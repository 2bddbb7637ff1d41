"""Validators for secrets that a machine made."""

import base64
import re

from masking.detectors.credentials.lookalikes import (
    is_other_value,
    is_placeholder,
    is_stand_in,
    names_a_member,
)
from masking.detectors.credentials.shapes import changes_case_often, is_plain_name, reads_as_name
from masking.detectors.credentials.source_code import is_name_in_code

# No key is longer, so a longer run is a piece of an encoded file. Validators read no further than this.
LONGEST_KEY = 400

_SESSION_COOKIE = re.compile(r"sess|sid|auth|token|jwt|login|remember|ticket|key|pass|pwd", re.IGNORECASE)
_HARMLESS_COOKIE = re.compile(r"_g|_fb|_hj|hm_|utm|path|domain|expires|max-age|.*consent", re.IGNORECASE)


def is_provider_key(value: str) -> bool:
    """The prefix and the length have matched, so only a placeholder or `sk-learn-tutorial-2026` is no key."""
    return len(value) <= LONGEST_KEY and not (is_placeholder(value) or is_plain_name(value))


def is_mixed_case_key(value: str) -> bool:
    """For a prefix so short that only the look of the rest tells a key from a name or encoded zeros."""
    if "AAAAAA" in value or (value.isalpha() and reads_as_name(value[:LONGEST_KEY])):
        return False
    return is_provider_key(value) and changes_case_often(value)


def is_access_key_id(value: str) -> bool:
    # ASIA and ACCA also start ordinary words, whose vowels give them away.
    reads_as_words = value.isalpha() and sum(letter in "AEIOU" for letter in value[4:]) >= 6
    return not is_placeholder(value[:LONGEST_KEY]) and (value.startswith("AKIA") or not reads_as_words)


def is_token(value: str) -> bool:
    """An opaque value where only a token makes sense, such as after `Bearer`."""
    head = value[:LONGEST_KEY].strip("\"'`.,;")
    if len(head) < 8 or is_other_value(head) or reads_as_name(head):
        return False
    return not (is_stand_in(head) or names_a_member(head) or is_name_in_code(head))


def has_session_cookie(header: str) -> bool:
    for pair in header.split(";"):
        name, _, value = pair.strip().partition("=")
        if _HARMLESS_COOKIE.match(name) or len(value) < 6:
            continue
        if _SESSION_COOKIE.search(name) and value.isalnum() and not value.isalpha():
            return True
        if is_token(value):
            return True
    return False


def is_basic_login(value: str) -> bool:
    return bool(re.fullmatch(rb"[ -~]*:[ -~]*\n?", _decode(value)))


def is_encoded_private_key(value: str) -> bool:
    return b"PRIVATE KEY" in _decode(value)


def _decode(value: str) -> bytes:
    head = value[:LONGEST_KEY].rstrip("=")
    # Whole groups of four always decode. The few characters left over don't change what it is.
    return base64.b64decode(re.sub(r"[^A-Za-z0-9+/]", "A", head)[: len(head) // 4 * 4])
