"""Frames server-sent events on bytes, where only CR and LF end a line (as text, U+2028 would too)."""

import codecs
from collections.abc import Iterator

from gateway_project.errors import GatewayError
from gateway_project.providers.failures import provider_error

MAX_EVENT_BYTES = 1024 * 1024


class EventReader:
    def __init__(self) -> None:
        self._line = bytearray()
        self._data: list[bytes] = []
        self._size = 0
        self._name = b""
        self._after_cr = False

    def feed(self, received: bytes) -> Iterator[bytes]:
        """Yields the data of each event that `received` completes."""
        if self._after_cr:
            received = received.removeprefix(b"\n")
        self._after_cr = received.endswith(b"\r")
        for piece in received.splitlines(keepends=True):
            text = piece.rstrip(b"\r\n")
            self._size += len(text)
            if self._size > MAX_EVENT_BYTES:
                raise GatewayError("upstream_reply_too_large")
            self._line += text
            if len(text) == len(piece):
                continue
            line = bytes(self._line).removeprefix(codecs.BOM_UTF8)
            self._line.clear()
            if line:
                self._add_field(line)
            elif data := self._end_event():
                yield data

    def _add_field(self, line: bytes) -> None:
        name, _, value = line.partition(b":")
        if name == b"data":
            self._data.append(value.removeprefix(b" "))
        elif name == b"event":
            self._name = value.strip()
        elif name == b"error":  # llama.cpp's own field.
            raise provider_error(value)

    def _end_event(self) -> bytes:
        if self._name == b"error":
            raise provider_error(b"\n".join(self._data))
        data = b"" if self._name == b"ping" else b"\n".join(self._data)
        self._name = b""
        self._data.clear()
        self._size = 0
        return data
