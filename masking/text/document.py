"""A request's messages with their encodings taken off, and the way back.

There are three texts. The caller's messages become `Document.sent`, which differs only in that mail is
decoded; the model gets that one, with placeholders in it. `Document.text` is what the rules read. It starts
with the messages as a person would see them. Side readings follow: the tags that were taken out, base64 that
holds text, and a second reading wherever the first may be the wrong one.
"""

from bisect import bisect_right
from collections import deque
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from masking.errors import ScanError
from masking.native_re2 import ExpressionSet
from masking.placeholders import in_namespace
from masking.text.formats import encoded, escapes, lines, unknown_charset
from masking.text.formats.mail_source import MAIL_SIGN, decode_mail
from masking.text.formats.markup import TAG_NAME, render_html
from masking.text.offsets import OffsetMap, as_offsets
from masking.text.reading import MAX_DEPTH, SEPARATOR, Reading, too_deep, until_plain, without_nul

MAX_GROWTH = 8  # All the readings together, against the messages.
_SMALL = 4096

# One pass over a text tells which readers have anything to do. On most texts none has.
_SIGNS = {
    "mail": MAIL_SIGN,
    "escapes": r"\\|&[#\w]+;|=[2-3C-F][0-9A-F]",
    "escaped bytes": unknown_charset.ESCAPED_SIGN,
    "files": encoded.FILE_SIGN,
    "html": rf"(?i)</?(?:{TAG_NAME}|\w+:\w+)[\s/>]|<!--",
    "quotes": r"[\n\x0b] {0,3}>",
    "wrapped": lines.WRAPPED_SIGN,
    "base64": encoded.BASE64_SIGN,
    "form": encoded.FORM_SIGN,
}
_SIGN_NAMES, _SIGN_SET = list(_SIGNS), ExpressionSet(list(_SIGNS.values()))


def _signs(reading: Reading) -> set[str]:
    return {_SIGN_NAMES[index] for index in _SIGN_SET.occurring(reading.ascii)}


class ReadingOptions(NamedTuple):
    literal: bool = False  # Leaves backslashes, percent escapes and dictated digits as they stand.
    keep_markup: bool = (
        False  # Also reads HTML and quoted lines as they stand, for a pattern that spells them.
    )
    cut_files: bool = False  # Only for rules that hide files. Without one, a file is scanned like any text.


USUAL_OPTIONS = ReadingOptions()


class Document:
    def __init__(self, messages: Sequence[str], options: ReadingOptions = USUAL_OPTIONS) -> None:
        self.sent = list(messages)
        self.has_backslash_escapes = False
        self._options = options
        self._mail_origins: dict[int, OffsetMap] = {}
        main = self._joined()
        signs = _signs(main)
        if "mail" in signs and self._decode_mail():
            main = self._joined()
            signs = _signs(main)
        self._pending: deque[tuple[Reading, int, bool]] = deque()  # Each with its depth, and if it is markup.
        self._readings = self._read_all(main, signs) if signs else [main]
        self.text = SEPARATOR.join([reading.text for reading in self._readings])
        self.is_verbatim = self._readings == [main]

    def _joined(self) -> Reading:
        return Reading(SEPARATOR.join(map(without_nul, self.sent)))

    def _decode_mail(self) -> bool:
        for index, message in enumerate(self.sent):
            if "mail" in _signs(reading := Reading(message)) and (decoded := decode_mail(reading)).origin:
                if in_namespace(decoded.text) and not in_namespace(message):
                    raise ScanError("An encoded part of a mail holds one of our placeholders. Take it out.")
                self.sent[index], self._mail_origins[index] = decoded.text, decoded.origin
        return bool(self._mail_origins)

    def _read_all(self, main: Reading, signs: set[str]) -> list[Reading]:
        readings = [self._read(main, signs, 0, False)]
        room = MAX_GROWTH * (len(main.text) + _SMALL) - len(readings[0].text)
        while self._pending:
            reading, depth, is_markup = self._pending.popleft()
            if depth > MAX_DEPTH:
                raise too_deep()
            if (room := room - len(reading.text)) < 0:
                raise ScanError("The text holds too many encodings inside each other. Decode it first.")
            if "mail" in (signs := _signs(reading)):
                reading = decode_mail(reading)
                signs = _signs(reading)
            readings.append(self._read(reading, signs, depth, is_markup))
        return readings

    def _read(self, reading: Reading, signs: set[str], depth: int, is_markup: bool) -> Reading:
        """Takes off every layer, and notes the side readings that are then left to do."""
        layers: set[str] = set()

        def peel(outer: Reading) -> Reading:
            nonlocal signs
            layers.update(signs)
            if "escaped bytes" in signs and (unreadable := encoded.unreadable_escapes(outer)):
                self._pending.append((unreadable, depth + 1, is_markup))
            inner = self._unescape(outer) if "escapes" in signs else outer
            if inner is outer:  # Escapes come off first, since they may hide any of the rest.
                inner = self._unwrap(outer, signs - {"html"} if is_markup else signs, depth)
            if inner is not outer:
                signs = _signs(inner)
            return inner

        reading = until_plain(reading, peel)
        rewrapped = not is_markup and not layers.isdisjoint(("html", "quotes"))
        for side in (
            lines.unwrapped_lines(reading, rewrapped) if rewrapped or "wrapped" in signs else None,
            encoded.base64_texts(reading) if "base64" in signs else None,
            escapes.latin_1_lines(reading) if "escapes" in signs else None,
            encoded.form_fields(reading) if "form" in signs else None,
        ):
            if side:
                self._pending.append((side, depth + 1, is_markup))
        return reading

    def _unescape(self, reading: Reading) -> Reading:
        reading = escapes.read_quoted_printable(reading)
        if not self._options.literal:
            unescaped = escapes.read_backslashes(reading)
            self.has_backslash_escapes |= unescaped is not reading
            reading = unescaped
        return escapes.read_entities(reading)

    def _unwrap(self, reading: Reading, signs: set[str], depth: int) -> Reading:
        if "mail" in signs and reading.origin and (decoded := decode_mail(reading)) is not reading:
            return decoded  # Its lines were tags, so it could not be decoded for the model.
        if "files" in signs and self._options.cut_files:
            reading = encoded.cut_files(reading)
        if self._options.keep_markup and not depth and not signs.isdisjoint(("html", "quotes")):
            self._pending.append((reading, 1, True))
        if "form" in signs:
            reading = encoded.read_form_prose(reading)
        if "quotes" in signs:
            reading = lines.drop_quote_marks(reading)
        if "html" in signs:
            rendered = render_html(reading)
            if rendered.tags:
                self._pending.append((reading.copies(rendered.tags), depth + 1, True))
            if rendered.joints:
                self._pending.append(
                    (lines.parted_lines(rendered.reading, rendered.joints), depth + 1, False)
                )
            reading = rendered.reading
        return reading

    def sent_spans(self, starts: list[int], ends: list[int]) -> tuple[list[int], list[int]]:
        """Converts spans of `text` to spans of the sent messages, joined as `text` joins them."""
        if self.is_verbatim or not starts:
            return starts, ends
        firsts, lasts, offset = as_offsets(starts), as_offsets(ends), 0
        sent_starts, sent_ends = firsts.copy(), lasts.copy()
        last_start = max(starts)
        for reading in self._readings:
            if offset > last_start:
                break
            inside = np.flatnonzero((firsts >= offset) & (firsts < offset + len(reading.text)))
            if len(inside):
                spans = firsts[inside] - offset, np.minimum(lasts[inside] - offset, len(reading.text))
                sent_starts[inside], sent_ends[inside] = (
                    reading.origin.back(*spans) if reading.origin else spans
                )
            offset += len(reading.text) + len(SEPARATOR)
        return sent_starts.tolist(), sent_ends.tolist()

    @cached_property
    def message_starts(self) -> list[int]:
        return list(accumulate((len(message) + len(SEPARATOR) for message in self.sent), initial=0))

    def sent_text(self, start: int, end: int) -> str:
        index = bisect_right(self.message_starts, start) - 1
        return self.sent[index][start - self.message_starts[index] : end - self.message_starts[index]]

    def caller_span(self, start: int, end: int) -> tuple[int, int, int]:
        """The index of the message behind a sent span, and the span in the caller's own characters."""
        index = bisect_right(self.message_starts, start) - 1
        start, end = start - self.message_starts[index], end - self.message_starts[index]
        if origin := self._mail_origins.get(index):
            starts, ends = origin.back(as_offsets([start]), as_offsets([end]))
            start, end = int(starts[0]), int(ends[0])
        return index, start, end

    def part_edges(self, messages: Sequence[Sequence[str]]) -> list[int]:
        """Where the text parts of the messages meet in `text`."""
        edges: list[int] = []
        for index, parts in enumerate(messages):
            if inner := list(accumulate(map(len, parts[:-1]))):
                origin = self._mail_origins.get(index)
                moved = origin.forward(as_offsets(inner)).tolist() if origin else inner
                edges += [self.message_starts[index] + edge for edge in moved]
        origin = self._readings[0].origin
        return origin.forward(as_offsets(edges)).tolist() if origin and edges else edges

    def __repr__(self) -> str:
        return "<Document>"
