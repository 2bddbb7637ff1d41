"""The “Export stamp” column: digests of what each row held when it was exported.

With them an import can tell a cell that its user edited from one that a colleague has changed since, and
the server has nothing to remember. They are no secret and prove nothing: a file without them imports too.
"""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

import msgspec

from rules.inventory.labels import plain

_PAIR = re.compile(r"\b([0-9a-f]{8})-([0-9a-f]{6})\b")  # The digests of a key and of its value.


def stamp(slug: str, values: Mapping[str, Any]) -> str:
    return " ".join(f"{_key_digest(slug, key)}-{_value_digest(value)}" for key, value in values.items())


def for_readers(column: str, code: str, text: str) -> tuple[str, str]:
    """The key and value under which a cell that imports ignore is stamped. A record's row has no code."""
    return f"{column}:{code}", plain(text)


class Exported:
    """What a file's stamps say about the moment of its export."""

    def __init__(self) -> None:
        self._stamped: dict[str, tuple[str, int]] = {}

    def __bool__(self) -> bool:
        return bool(self._stamped)

    def add(self, row: int, cell: str) -> None:
        self._stamped |= {key: (value, row) for key, value in _PAIR.findall(cell.lower())}

    def row_of(self, slug: str, key: str) -> int | None:
        """The row whose stamp covers this key, if any does."""
        return self._stamped.get(_key_digest(slug, key), ("", None))[1]

    def held(self, slug: str, key: str, value: Any) -> bool:
        return self._stamped.get(_key_digest(slug, key), ("", None))[0] == _value_digest(value)


def _key_digest(slug: str, key: str) -> str:
    return hashlib.blake2s(f"{slug}\n{key}".encode(), digest_size=4).hexdigest()


def _value_digest(value: Any) -> str:
    return hashlib.blake2s(msgspec.json.encode(value, order="sorted"), digest_size=3).hexdigest()
