"""Removes the reasoning that some models write into their answer's text, between tags.

Invariants:
- A block at the start of the text is reasoning. So is a later <think> block.
- A tag that the request itself holds is the caller's own text, but for <think> at the start.
- Text before a lone </think> is reasoning too: the provider's chat template had opened the block.
"""

import re

from gateway_project.errors import GatewayError

OPEN, CLOSE = "<think>", "</think>"
_CLOSERS = {
    OPEN: CLOSE,
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<reasoning>": "</reasoning>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
}
_OPENER = re.compile("|".join(map(re.escape, _CLOSERS))).match
_UNFINISHED_OPENERS = frozenset(tag[:length] for tag in _CLOSERS for length in range(len(tag)))
_LONGEST = max(map(len, _CLOSERS))
_THINK_TAG = re.compile("</?think>").search
_SPACE = re.compile(r"\s*").match


class ReasoningFilter:
    """`cautious` holds all text until a </think> or the end, for a model that has left out <think> before."""

    def __init__(self, request_body: bytes, *, cautious: bool = False) -> None:
        self.reasoned = False
        self.found_lone_close = False
        self._request_body = request_body
        self._mentioned: dict[str, bool] = {}
        self._cautious = cautious
        self._closer = ""  # While inside a block, the tag that ends it.
        self._at_start = True
        self._released = False
        self._answer: list[str] = []  # Not yet released.
        self._held = ""  # What may be the beginning of a tag.

    def feed(self, text: str) -> str:
        """Returns the part of the answer that is now certain."""
        text, self._held, position = self._held + text, "", 0
        while position < len(text):
            if self._closer:
                position = self._skip_block(text, position)
            elif self._at_start:
                position = self._read_start(text, position)
            else:
                position = self._read_answer(text, position)
        return "" if self._at_start or self._cautious else self._release()

    def finish(self, *, cut_short: bool = False) -> str:
        if self._cautious and cut_short:  # The output limit came before the end of the reasoning.
            self.reasoned = True
            return ""
        return self._release() + ("" if self._closer else self._held)

    def _release(self) -> str:
        text = "".join(self._answer)
        self._answer.clear()
        self._released |= bool(text)
        return text

    def _skip_block(self, text: str, position: int) -> int:
        end = text.find(self._closer, position)
        if end < 0:
            self._held = text[max(position, len(text) - _LONGEST) :]
            return len(text)
        end, self._closer = end + len(self._closer), ""
        return end

    def _read_start(self, text: str, position: int) -> int:
        space = _SPACE(text, position)
        assert space
        position = space.end()
        if not self.reasoned:  # The blank lines after a block are no part of the answer.
            self._answer.append(space[0])
        opener = _OPENER(text, position)
        if opener and (opener[0] == OPEN or not self._is_mentioned(opener[0])):
            self._answer.clear()
            self._closer, self.reasoned, self._cautious = _CLOSERS[opener[0]], True, False
            return opener.end()
        if text[position : position + _LONGEST] in _UNFINISHED_OPENERS:
            self._held = text[position:]
            return len(text)
        self._at_start = False
        return position

    def _read_answer(self, text: str, position: int) -> int:
        tag = _THINK_TAG(text, position)
        if tag is None:
            last = text.rfind("<", max(position, len(text) - len(CLOSE)))
            unfinished = last >= 0 and (OPEN.startswith(text[last:]) or CLOSE.startswith(text[last:]))
            end = last if unfinished else len(text)
            self._answer.append(text[position:end])
            self._held = text[end:]
            return len(text)
        if not self._cautious and (self._is_mentioned(OPEN) or self._is_mentioned(CLOSE)):
            self._answer.append(text[position : tag.end()])
        elif tag[0] == OPEN:
            self._answer.append(text[position : tag.start()])
            self._closer, self.reasoned = CLOSE, True
        elif self.reasoned and not self._cautious:  # A stray tag, after reasoning that has already ended.
            self._answer.append(text[position : tag.start()])
        else:
            self._drop_unmarked_reasoning()
        return tag.end()

    def _drop_unmarked_reasoning(self) -> None:
        self.found_lone_close = self.reasoned = self._at_start = True
        self._cautious = False
        self._answer.clear()
        if self._released:
            message = "The text so far was the model's reasoning, which it did not mark as such. Try again."
            raise GatewayError("upstream_invalid_reply", message)

    def _is_mentioned(self, tag: str) -> bool:
        if tag not in self._mentioned:
            self._mentioned[tag] = tag.encode() in self._request_body
        return self._mentioned[tag]
