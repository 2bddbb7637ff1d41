"""Verifies a reply's placeholders, and swaps them back for callers who may see values.

Invariants:
- The text and the verdict are the same however the reply is split.
- Only a whole placeholder from this vault yields a value. A damaged one is an error, never a guess.
- Only text that could still become a placeholder, whole or damaged, is held: at most two long ones.
- A restored value is never looked at again.
- A value that lands in JSON is escaped for it, whether or not JSON was asked for.
"""

import re
from functools import cached_property

from masking import placeholders
from masking.errors import DamagedPlaceholder, RestoredTooLarge, TruncatedPlaceholder, UnknownPlaceholder
from masking.json_reply import JsonFollower
from masking.vault import Vault

MAX_CHARACTERS = 4 * 1024 * 1024  # Of restored values, in one reply.

_SPLIT = re.compile(f"({placeholders.PLACEHOLDER.pattern})").split
_PART = 10  # Hex digits of an ID: 40 bits, too many to turn up by chance.
_HEX_RUN = re.compile(f"[0-9a-fA-F]{{{_PART},}}")


class Restorer:
    def __init__(self, vault: Vault, *, reveal: bool, inside_json: bool = False) -> None:
        self._vault = vault
        self._reveal = reveal
        self._json = JsonFollower(inside_json)
        self._shown: set[str] = set()
        self.restored: dict[str, int] = {}  # By data class: the distinct values that have been handed out.
        self._sent = ""  # The end of the ordinary text that has gone out, as context for what follows.
        self._held = ""
        self._room = MAX_CHARACTERS

    def feed(self, text: str) -> str:
        """Returns the text that is now safe to send."""
        already_sent = len(self._sent)
        # Ordinary text and whole placeholders in turn, beginning and ending with ordinary text.
        pieces = _SPLIT(self._sent + self._held + text)
        tail = pieces[-1]
        pieces[-1] = tail[: placeholders.start_of_unfinished(tail)]
        # One search serves all the pieces. If it fails, the first fault in the text is the one to report.
        damaged = self._is_damaged("\0".join(pieces[::2]))
        for index in range(1, len(pieces), 2):
            if damaged and self._is_damaged(pieces[index - 1]):
                break
            self._verify(pieces[index])
        if damaged:
            raise DamagedPlaceholder

        decided = max(placeholders.start_of_suspect(pieces[-1]), already_sent if len(pieces) == 1 else 0)
        pieces[-1], self._held = tail[:decided], tail[decided:]
        self._sent = pieces[-1][-_PART:]
        pieces[0] = pieces[0][already_sent:]
        return self._restore(pieces, self._json)

    def restore_json(self, document: str) -> str:
        """Verifies and restores a whole JSON text apart from the reply, such as a tool's arguments."""
        pieces = _SPLIT(document)
        if self._is_damaged("\0".join(pieces[::2])):
            raise DamagedPlaceholder
        for placeholder in pieces[1::2]:
            self._verify(placeholder)
        return self._restore(pieces, JsonFollower(is_json=True))

    def finish(self, *, cut_short: bool = False) -> str:
        """Returns the held text. `cut_short` says that the output limit ended the reply."""
        held, self._held = self._held, ""
        if cut_short and self._vault and ("[" in held or "GW" in held.upper()):
            raise TruncatedPlaceholder
        if held and self._is_damaged(self._sent + held):
            raise DamagedPlaceholder
        return held

    def _is_damaged(self, text: str) -> bool:
        # Part of an ID is the remains of a placeholder, whatever else has happened to it.
        return placeholders.in_namespace(text) or any(
            run[offset : offset + _PART] in self._id_parts
            for run in map(str.lower, _HEX_RUN.findall(text))
            for offset in range(len(run) - _PART + 1)
        )

    @cached_property
    def _id_parts(self) -> set[str]:
        ids = map(placeholders.id_of, self._vault.placeholders())
        return {part for id_ in ids for part in (id_[:_PART], id_[_PART : 2 * _PART], id_[-_PART:])}

    def _verify(self, placeholder: str) -> None:
        value = self._vault.value(placeholder)
        if value is None:
            raise UnknownPlaceholder
        if self._reveal:
            self._room -= len(value)
            if self._room < 0:
                raise RestoredTooLarge

    def _restore(self, pieces: list[str], follower: JsonFollower) -> str:
        """`pieces` are ordinary text and verified placeholders in turn."""
        if self._reveal and self._vault:
            follower.read(pieces[0])
            for index in range(1, len(pieces), 2):
                self._count(pieces[index])
                pieces[index] = follower.spell(self._vault.value(pieces[index]) or "")
                follower.read(pieces[index + 1])
        return "".join(pieces)

    def _count(self, placeholder: str) -> None:
        if placeholder not in self._shown:
            self._shown.add(placeholder)
            data_class = placeholders.data_class_of(placeholder)
            self.restored[data_class] = self.restored.get(data_class, 0) + 1
