"""Finds the encoded parts of mail source, wherever it stands: after prose, quoted, indented or cut short.

The `email` package can't do this. It needs a whole message on its own, and it reports no offsets.
"""

import binascii
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from masking.text.formats import charsets
from masking.text.offsets import Span

ENCODING_SIGN = r"(?i:transfer-encoding:[ \t]*(?:base64|quoted))"
_ENCODING = re.compile(
    r":(?<=content-transfer-encoding:)[ \t]*+(?P<name>base64|quoted-printable|8bit|binary)"
    r"[ \t]*+(?=[\r\n<])",
    re.IGNORECASE,
)
# A helpdesk that shows mail source as HTML writes its line breaks as tags.
_LINE_END = (
    r"(?:\r?\n|\r(?![\n<])|\r?(?:(?:<br ?/?>)?</(?:div|p)>\s?\s?<(?:div|p)(?: [^<>]*+)?>|<br ?/?>)(?:\r?\n)?)"
)
_MARGIN = r"[> \t]*+"
LINE_BREAK = re.compile(_LINE_END)
_IS_MARGIN = re.compile(_MARGIN).fullmatch
_HEADER_LINE = re.compile(rf"(?:[\w-]++:|[ \t]++\S)[^\r\n\0]*?(?={_LINE_END}|\Z)")
_BLANK_LINES = re.compile(rf"(?:{_LINE_END}{_MARGIN})*+")
_BEFORE_HEADER = re.compile(
    rf"(?:{_LINE_END}|\A){_MARGIN}(?:(?={_LINE_END})|(?P<boundary>--[^\s<]{{1,80}}+)(?={_LINE_END}))|\0"
)
_ENDING = rf"\0|{_MARGIN}(?=(?P<dashes>--)|(?P<header>(?i:content-transfer-encoding:)[^\r\n<]*+))"
_ENDINGS = re.compile(rf"{_LINE_END}(?:{_ENDING})")
_QUOTED_ENDINGS = re.compile(rf"{_LINE_END}(?:{_ENDING}|(?![ \t]*+>))")
_MEDIA_TYPE = re.compile(r"content-type:\s*+([\w.+-]++/[\w.+-]++)", re.IGNORECASE)
_CHARSET = re.compile(r"""charset\s?=\s?["']*+([\w.:-]{1,40})""", re.IGNORECASE)
_MAY_BE_TEXT = re.compile(r"text/|message/|multipart/|application/(?!pdf|postscript|rtf)|$").match
_NAME_LENGTH = len("content-transfer-encoding")  # The search starts at the colon, which is quicker.
_LONGEST_HEADER = 4000

_BASE64 = r"[A-Za-z0-9+/]"
# Full lines, and then the last one, which must not be the first word of some prose.
BASE64_LINES = (
    rf"(?:{_BASE64}{{16,}}+[ \t]*+{_LINE_END}{_MARGIN}(?={_BASE64}++={{0,2}}+(?![ \t]*+[\w,:'])))*+"
    rf"{_BASE64}++={{0,2}}+"
)
_BASE64_BODY = re.compile(rf"{BASE64_LINES}(?![ \t]*+[\w,:'])")
_NOT_BASE64 = re.compile(r"<[^<>]*+>|[^A-Za-z0-9+/]")


class Part(NamedTuple):
    encoding: str
    encoding_span: Span  # Of its name in the header.
    margin: str  # The quote marks or the indent before each line.
    media_type: str
    charset: str
    body: Span

    @property
    def may_be_text(self) -> bool:
        return _MAY_BE_TEXT(self.media_type) is not None


def find_parts(text: str, limit: Callable[[int], int] | None = None) -> Iterator[Part]:
    """The parts that are encoded, or that are files. Mail inside such a part is left for later.

    `limit` says, for the end of a header, where the string that holds the mail ends.
    """
    position = 0
    while header := _ENCODING.search(text, position):
        part = _part(text, header, position, limit(header.end()) if limit else len(text))
        position = part.body[1]
        if part.body[0] < part.body[1]:
            yield part


def _part(text: str, header: re.Match[str], earliest: int, limit: int) -> Part:
    header_start, margin, boundary = _start_of_header(text, header.start() - _NAME_LENGTH, earliest)
    header_end = _end_of_header(text, header.end(), margin)
    fields = text[header_start:header_end]
    media_type, charset = (
        found[1].lower() if (found := p.search(fields)) else "" for p in (_MEDIA_TYPE, _CHARSET)
    )
    encoding = header["name"].lower()
    start = end = blank.end() if (blank := _BLANK_LINES.match(text, header_end)) else header_end
    if encoding == "base64":
        end = body.end() if (body := _BASE64_BODY.match(text, start, max(limit, start))) else start
    elif encoding == "quoted-printable" or not _MAY_BE_TEXT(media_type):
        end = _end_of_body(text, start, max(limit, start), margin, boundary)
    return Part(encoding, header.span("name"), margin, media_type, charset, (start, end))


def _start_of_header(text: str, position: int, earliest: int) -> tuple[int, str, str]:
    """For a line of a header: where that header starts, its margin, and any boundary above it."""
    start, boundary = max(position - _LONGEST_HEADER, earliest), ""
    margin = LINE_BREAK.split(text[max(position - 200, start) : position])[-1]
    for gap in _BEFORE_HEADER.finditer(text, start, position):
        start, boundary = gap.end(), gap["boundary"] or ""
    return start, margin if _IS_MARGIN(margin) else "", boundary


def _end_of_header(text: str, position: int, margin: str) -> int:
    while (line_break := LINE_BREAK.match(text, position)) and text.startswith(margin, line_break.end()):
        if not (line := _HEADER_LINE.match(text, line_break.end() + len(margin))):
            break
        position = line.end()
    return position


def _end_of_body(text: str, start: int, limit: int, margin: str, boundary: str) -> int:
    """A body runs to its boundary, the end of its quotation, or the header of a mail outside it."""
    for line in (_QUOTED_ENDINGS if ">" in margin else _ENDINGS).finditer(text, start, limit):
        if line["header"]:
            header_start, inner_margin, _ = _start_of_header(text, line.end(), start)
            if "=3D" not in text[header_start : _end_of_header(text, line.end("header"), inner_margin)]:
                return header_start
        elif not line["dashes"] or (boundary and text.startswith(boundary, line.end())):
            return line.start()
    return limit


def base64_bytes(encoded: str) -> bytes:
    digits = _NOT_BASE64.sub("", encoded)
    digits = digits[:-1] if len(digits) % 4 == 1 else digits  # It was cut short.
    return binascii.a2b_base64(digits + "==")


def decode_base64(encoded: str, charset: str = "") -> str | None:
    """The text in some base64, or None if it holds something else."""
    return charsets.text_in(base64_bytes(encoded), charset)
