"""Verifies a reply's placeholders, and swaps them back for callers who may see values.

Invariants:
- The text and the verdict are the same however the reply is split.
- Only a whole placeholder from this vault yields a value. A damaged one is an error, never a guess.
- Only text that could still become a placeholder, whole or damaged, is held: at most 2 * tokens.LONGEST.
- A restored value is never looked at again.
"""

import json
import re
from functools import cached_property

from masking import tokens
from masking.errors import DamagedPlaceholder, RestoredTooLarge, TruncatedPlaceholder, UnknownPlaceholder
from masking.vault import Vault

MAX_CHARACTERS = 4 * 1024 * 1024

_PART = 10  # Hex digits of an ID: 40 bits, too many to turn up by chance.
_HEX_RUN = re.compile(f"[0-9a-fA-F]{{{_PART},}}")


class Restorer:
    def __init__(self, vault: Vault, *, reveal: bool, inside_json: bool = False) -> None:
        self._vault = vault
        self._reveal = reveal
        self._inside_json = inside_json
        self._sent = ""  # The end of the ordinary text that has gone out, as context for what follows.
        self._held = ""
        self._room = MAX_CHARACTERS

    def feed(self, text: str) -> str:
        """Returns the text that is now safe to send."""
        text = self._held + text
        pieces = []
        position = 0
        for match in tokens.PLACEHOLDER.finditer(text):
            pieces.append(self._ordinary(text[position : match.start()]))
            pieces.append(self._swap(match[0]))
            position = match.end()
        tail = text[position:]
        undecided = self._undecided_from(tail)
        pieces.append(self._ordinary(tail[:undecided]))
        self._held = tail[undecided:]
        return "".join(pieces)

    def finish(self, *, cut_short: bool = False) -> str:
        """Returns the held text. `cut_short` says that the output limit ended the reply."""
        held, self._held = self._held, ""
        if cut_short and self._vault and ("[" in held or "GW" in held.upper()):
            raise TruncatedPlaceholder
        return self._ordinary(held)

    def _undecided_from(self, tail: str) -> int:
        before = self._sent + tail[: tokens.start_of_unfinished(tail)]
        if tokens.in_namespace(before):
            raise DamagedPlaceholder
        return max(tokens.start_of_suspect(before) - len(self._sent), 0)

    def _ordinary(self, piece: str) -> str:
        text = self._sent + piece
        if piece and (tokens.in_namespace(text) or self._holds_part_of_an_id(text)):
            raise DamagedPlaceholder
        self._sent = text[-_PART:]
        return self._counted(piece)

    def _holds_part_of_an_id(self, text: str) -> bool:
        """That is the remains of a placeholder, whatever else has happened to it."""
        return any(
            run[offset : offset + _PART] in self._id_parts
            for run in map(str.lower, _HEX_RUN.findall(text))
            for offset in range(len(run) - _PART + 1)
        )

    @cached_property
    def _id_parts(self) -> set[str]:
        ids = map(tokens.id_of, self._vault.placeholders())
        return {part for id_ in ids for part in (id_[:_PART], id_[_PART : 2 * _PART], id_[-_PART:])}

    def _swap(self, placeholder: str) -> str:
        value = self._vault.value(placeholder)
        if value is None:
            raise UnknownPlaceholder
        self._sent = ""
        if not self._reveal:
            return self._counted(placeholder)
        return self._counted(json.dumps(value, ensure_ascii=False)[1:-1] if self._inside_json else value)

    def _counted(self, piece: str) -> str:
        self._room -= len(piece)
        if self._room < 0:
            raise RestoredTooLarge
        return piece
