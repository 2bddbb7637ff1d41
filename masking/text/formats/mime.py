"""Finds the encoded parts of mail source, wherever it stands: after prose, quoted, indented or cut short.

The `email` package can't do this. It needs a whole message on its own, and it reports no offsets.
"""

import binascii
import re
from collections.abc import Iterator
from typing import NamedTuple

from masking.text.formats import charsets
from masking.text.offsets import Span

ENCODING_SIGN = r"(?i:transfer-encoding:)"
_ENCODING = re.compile(
    r"content-transfer-encoding:[ \t]*+(?P<name>base64|quoted-printable|8bit|binary)[ \t]*+(?=\r?\n|<br)",
    re.IGNORECASE,
)
_LINE_END = r"(?:\r?\n|<br ?/?>(?:\r?\n)?)"
_MARGIN = r"[> \t]*+"
LINE_BREAK = re.compile(_LINE_END)
_IS_MARGIN = re.compile(_MARGIN).fullmatch
_HEADER_LINE = re.compile(r"[\w-]++:[^\r\n\0]*?(?=\r?\n|<br|\Z)|[ \t]++\S[^\r\n\0]*?(?=\r?\n|<br|\Z)")
_BLANK_LINES = re.compile(rf"(?:{_LINE_END}{_MARGIN})*+")
_END_OF_PART = re.compile(rf"{_LINE_END}{_MARGIN}(?:{_LINE_END}|--(?=\S*\w)\S++(?=\s))|\0")
_BOUNDARY_OR_END = re.compile(rf"\n{_MARGIN}--(?=[^\s\w]*+\w)\S*[^\s=](?:==|--)?(?=\s|\Z)|\n\0|\Z")
_MEDIA_TYPE = re.compile(r"content-type:\s*+([\w.+-]++/[\w.+-]++)", re.IGNORECASE)
_CHARSET = re.compile(r"""charset\s?=\s?["']*+([\w.:-]{1,40})""", re.IGNORECASE)
_MAY_BE_TEXT = re.compile(r"text/|message/|multipart/|application/(?!pdf|postscript|rtf)|$").match
_LONGEST_HEADER = 4000

_BASE64 = r"[A-Za-z0-9+/]"
# Full lines, and then the last one, which must not be the first word of some prose.
BASE64_LINES = (
    rf"(?:{_BASE64}{{16,}}+[ \t]*+{_LINE_END}{_MARGIN}(?={_BASE64}++={{0,2}}+(?![ \t]*+[\w,:'])))*+"
    rf"{_BASE64}++={{0,2}}+"
)
_BASE64_BODY = re.compile(rf"{BASE64_LINES}(?![ \t]*+[\w,:'])")
_NOT_BASE64 = re.compile(r"<br ?/?>|[^A-Za-z0-9+/]")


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


def find_parts(text: str) -> Iterator[Part]:
    """The parts that are encoded, or that are files. Mail inside such a part is left for later."""
    position = 0
    while header := _ENCODING.search(text, position):
        part, header_end = _part(text, header, position)
        position = part.body[1] if part else header_end
        if part:
            yield part


def _part(text: str, header: re.Match[str], earliest: int) -> tuple[Part | None, int]:
    before = text[max(header.start() - _LONGEST_HEADER, earliest) : header.start()]
    margin = LINE_BREAK.split(before[-200:])[-1]
    margin = margin if _IS_MARGIN(margin) else ""
    header_end = _end_of_header(text, header.end(), margin)
    fields = _END_OF_PART.split(before)[-1] + text[header.start() : header_end]
    media_type, charset = (
        found[1].lower() if (found := p.search(fields)) else "" for p in (_MEDIA_TYPE, _CHARSET)
    )
    encoding = header["name"].lower()
    start = end = blank.end() if (blank := _BLANK_LINES.match(text, header_end)) else header_end
    if encoding == "base64":
        end = body.end() if (body := _BASE64_BODY.match(text, start)) else start
    elif encoding == "quoted-printable" or not _MAY_BE_TEXT(media_type):
        end = _end_of_body(text, start, margin)
    part = Part(encoding, header.span("name"), margin, media_type, charset, (start, end))
    return part if start < end else None, header_end


def _end_of_header(text: str, position: int, margin: str) -> int:
    while (line_break := LINE_BREAK.match(text, position)) and text.startswith(margin, line_break.end()):
        if not (line := _HEADER_LINE.match(text, line_break.end() + len(margin))):
            break
        position = line.end()
    return position


def _end_of_body(text: str, start: int, margin: str) -> int:
    """A body runs to the next boundary, the end of its quotation, or the header of another mail."""
    limits = [
        _BOUNDARY_OR_END.pattern,
        r"\n(?=[> \t]*+(?i:content-type:)[^\n]*charset=(?!3D)[^\n]*[^=\r\n]\r?\n)",
    ]
    if ">" in margin:
        limits.append(r"\n(?![ \t]*+>)")
    limit = re.compile("|".join(limits)).search(text, start)
    return limit.start() if limit else len(text)


def decode_base64(encoded: str, charset: str = "") -> str | None:
    """The text in some base64, or None if it holds something else."""
    digits = _NOT_BASE64.sub("", encoded)
    digits = digits[:-1] if len(digits) % 4 == 1 else digits  # It was cut short.
    decoded = charsets.decode(binascii.a2b_base64(digits + "=="), charset)
    return decoded if charsets.is_text(decoded) else None
