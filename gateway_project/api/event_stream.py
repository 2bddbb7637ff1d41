"""Encodes one server-sent event for a caller."""

from typing import Any

import msgspec

# Escaped, because some clients split lines at these three.
_LINE_SEPARATORS = [(separator.encode(), b"\\u%04x" % ord(separator)) for separator in "\x85\u2028\u2029"]


def encode_event(data: dict[str, Any], name: str = "") -> bytes:
    encoded = msgspec.json.encode(data)
    for separator, escape in _LINE_SEPARATORS:
        encoded = encoded.replace(separator, escape)
    return b"event: %b\ndata: %b\n\n" % (name.encode(), encoded) if name else b"data: %b\n\n" % encoded
