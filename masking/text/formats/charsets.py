"""Bytes to text, in the charset that a mail names."""

import re
from encodings import normalize_encoding
from encodings.aliases import aliases

# Mail programs name a narrow charset and then use its superset, so readers do as browsers do.
_SUPERSETS = {
    "ascii": "utf_8",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "latin_1": "cp1252",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
# Asking Python for an unknown name would leave that piece of a request in its cache of codecs.
_CODECS = {name for name in aliases.values() if not name.endswith(("_codec", "_13", "mbcs"))} | {"koi8_u"}
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f\ufffd]").findall
_TOLERATED = 20  # One damaged character in this many.


def decode(encoded: bytes, charset: str = "") -> str:
    name = normalize_encoding(charset.partition("*")[0]).lower() if charset else ""
    name = aliases.get(name, name)
    return encoded.decode(_SUPERSETS.get(name, name) if name in _CODECS else "utf_8", "replace")


def text_in(encoded: bytes, charset: str = "") -> str | None:
    """None if the bytes are no text. Text that was cut short or slightly damaged still counts."""
    decoded = decode(encoded, charset)
    whole = decoded.removesuffix("\ufffd")
    return decoded if len(_NOT_TEXT(whole)) * _TOLERATED < len(whole) else None
