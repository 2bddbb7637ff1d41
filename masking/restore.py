"""Verifies a reply's placeholders, and swaps them back for callers who may see values.

Invariants:
- The text and the verdict are the same however the reply is split.
- Only a whole placeholder from this vault yields a value. A damaged one is an error, never a guess.
- Only text that could still become a placeholder, whole or damaged, is held: at most tokens.LONGEST.
- A restored value is never looked at again.
"""

import json
import re

from masking import tokens
from masking.errors import DamagedPlaceholder, RestoredTooLarge, TruncatedPlaceholder, UnknownPlaceholder
from masking.vault import Vault

MAX_CHARACTERS = 4 * 1024 * 1024

_HEX_RUN = re.compile(f"[0-9a-fA-F]{{{tokens.ID_LENGTH},}}")


class Restorer:
    def __init__(self, vault: Vault, *, reveal: bool, inside_json: bool = False) -> None:
        self._vault = vault
        self._reveal = reveal
        self._inside_json = inside_json
        self._ids = {tokens.id_of(placeholder) for placeholder in vault.placeholders()}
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
        if cut_short and self._ids and ("[" in held or "GW" in held.upper()):
            raise TruncatedPlaceholder
        return self._ordinary(held)

    def _undecided_from(self, tail: str) -> int:
        text = self._sent + tail
        start = len(self._sent)
        whole = tokens.PLACEHOLDER.search(text, max(start, len(text) - tokens.LONGEST), partial=True)
        end = whole.start() if whole else len(text)
        if tokens.in_namespace(text[:end], start):
            raise DamagedPlaceholder
        damaged = tokens.NAMESPACE.search(text, max(start, end - tokens.LONGEST), end, partial=True)
        return (damaged.start() if damaged else end) - start

    def _ordinary(self, piece: str) -> str:
        text = self._sent + piece
        if tokens.in_namespace(text, len(self._sent)) or self._holds_an_id(text):
            raise DamagedPlaceholder
        self._sent = text[1 - tokens.ID_LENGTH :]
        return self._counted(piece)

    def _holds_an_id(self, text: str) -> bool:
        """One of our IDs is the remains of a placeholder, even when its prefix is gone."""
        return bool(self._ids) and any(
            run[offset : offset + tokens.ID_LENGTH] in self._ids
            for run in map(str.lower, _HEX_RUN.findall(text))
            for offset in range(len(run) - tokens.ID_LENGTH + 1)
        )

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
