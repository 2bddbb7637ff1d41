"""Decodes the headers and text parts of mail source. The model reads them decoded too.

A placeholder can't stand inside base64, and what goes out decoded is exactly what was scanned.
"""

import binascii
import html
import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from masking.text.formats import charsets
from masking.text.formats.escapes import read_backslashes, read_entities
from masking.text.formats.json_text import is_json
from masking.text.formats.mime import ENCODING_SIGN, LINE_BREAK, Part, decode_base64, find_parts
from masking.text.offsets import as_offsets
from masking.text.reading import Edit, Reading, until_plain, without_nul

_EQUALS = r"(?:=|\\u003[dD])"  # Some JSON encoders escape it.
MAIL_SIGN = rf"{ENCODING_SIGN}|\?[BbQq]\?|\*{_EQUALS}[\w-]+(?:'|&#|\\)|\*0{_EQUALS}|(?:\x1b|u001[bB])\$B"

_GAP = r"(?:[ \t]|\r?\n[> \t]*[ \t])*+"
_WORD = re.compile(r"=\?([\w.:*-]{1,40})\?([BbQq])\?([!->@-~ ]{0,2000}+)\?=")  # RFC 2047.
_SECTION = re.compile(r"""\*\d{0,3}\*?=(?:"([^"\n]*+)"|([^\s;"]++))""")  # RFC 2231.
_CHARSET_AND_VALUE = re.compile(r"(?:([\w-]*)'[\w-]*')?(.*)")
_WORDS = re.compile(rf"{_WORD.pattern}(?:{_GAP}{_WORD.pattern})*+")
_NEXT_SECTION = rf";{_GAP}(?:file)?name(?=\*[1-9]){_SECTION.pattern}"
_PARAMETER = re.compile(
    rf"""\*(?<=name\*)(?:0\*?=|=(?=[\w-]++'))(?:"[^"\n]*+"|[^\s;"]++)(?:{_NEXT_SECTION})*+"""
)
_JAPANESE = re.compile(r"\x1b\$B[!-~]++\x1b\([BJ]")  # ISO-2022-JP travels as it is.
_SOFT_BREAK = rf"=[ \t]*+{LINE_BREAK.pattern}"
# No encoder escapes a lone letter, digit or control character: `phone=4155550132` follows the mail.
_ESCAPE = r"=(?:0[9ACD]|1B(?=[$(])|2[0-9A-F]|3[A-F]|40|5[B-F]|60|7[B-F]|[89A-F][0-9A-F]|46(?=rom))"
_ESCAPED_RUN = r"(?:=[0-9A-F]{2}){2,}+"
_SECOND_BYTE = r"(?:(?<==[89A-F][0-9A-F])(?:{soft_break})?[0-9@-~])?"  # GBK and Big5 may leave it unescaped.


class _Wrapping(NamedTuple):
    """How the mail is written into the message. Decoded text is written back in the same way."""

    line_break: str = "\n"
    json_depth: int = 0

    def wrap(self, text: str) -> str:
        text = without_nul(text)
        if self.line_break.startswith("<"):
            text = html.escape(text, quote=False)
        if self.line_break != "\n":
            text = text.replace("\r\n", "\n").replace("\n", self.line_break)
        for _ in range(self.json_depth):
            text = json.dumps(text, ensure_ascii=False)[1:-1]
        return text


def decode_mail(reading: Reading) -> Reading:
    return until_plain(reading, _decode_outermost)


def _decode_outermost(reading: Reading) -> Reading:
    message = _Message(reading.text)
    text, edits, position = message.bare.text, list[Edit](), 0
    for part in find_parts(text, message.end_of_string):
        wrapping = message.wrapping(part)
        body = list(_body(text, part, wrapping))
        edits += _headers(text, position, part.encoding_span[0], wrapping)
        if body or (part.encoding == "quoted-printable" and part.may_be_text):
            edits.append((*part.encoding_span, "8bit"))
        edits += _headers(text, part.encoding_span[1], part.body[0], wrapping)
        edits += body
        position = part.body[1]
    edits += _headers(text, position, len(text), _Wrapping(json_depth=message.least_depth))
    return reading.edit(message.as_written(edits))


class _Message:
    """Mail may sit in JSON or HTML. It is found without their escapes, and changed where it stands."""

    def __init__(self, written: str) -> None:
        self._written = written
        self.bare = until_plain(Reading(written), lambda inner: read_entities(read_backslashes(inner)))
        self.least_depth = int(is_json(written))
        self._end_of_string = (0, 0)  # The last that was found, with its depth.

    def as_written(self, edits: list[Edit]) -> list[Edit]:
        if not (edits and self.bare.origin):
            return edits
        starts, ends, texts = zip(*edits, strict=True)
        first, last = self.bare.origin.back(as_offsets(starts), as_offsets(ends))
        return list(zip(first.tolist(), last.tolist(), texts, strict=True))

    def _line_break(self, position: int) -> tuple[str, int, int]:
        """The line break after a header: as it reads, how deep in JSON it is, and where it is written."""
        found = LINE_BREAK.search(self.bare.text, position)
        last = found.end() if found else position
        ((start, end, _),) = self.as_written([(last - 1, last, "")])
        depth = self._written.count("\\", start, end).bit_length()
        return found[0] if found else "\n", max(depth, self.least_depth), end

    def wrapping(self, part: Part) -> _Wrapping:
        line_break, depth, _ = self._line_break(part.encoding_span[1])
        return _Wrapping(("<br>" if "<" in line_break else "\n") + part.margin, depth)

    def end_of_string(self, position: int) -> int:
        """A mail in a JSON string ends with that string."""
        _, depth, written = self._line_break(position)
        if depth and (position > self._end_of_string[0] or depth != self._end_of_string[1]):
            closing = _closing_quote(depth).search(self._written, written)
            end = closing.start() if closing else len(self._written)
            origin = self.bare.origin
            self._end_of_string = int(origin.forward(as_offsets([end]))[0]) if origin else end, depth
        return self._end_of_string[0] if depth else len(self.bare.text)


def _closing_quote(depth: int) -> re.Pattern[str]:
    """It has fewer backslashes than a quote inside the string, after any that stand for a backslash."""
    return re.compile(rf'(?<!\\)(?:\\{{{2**depth}}})*+\\{{0,{2 ** (depth - 1) - 1}}}"')


def _body(text: str, part: Part, wrapping: _Wrapping) -> Iterator[Edit]:
    start, end = part.body
    if not part.may_be_text:
        return
    if part.encoding == "base64":
        if (decoded := decode_base64(text[start:end], part.charset)) is not None:
            yield start, end, wrapping.wrap(decoded)
        return
    margin = rf"(?:[> \t]{{{len(part.margin)}}}|>*+)" if part.margin else ""
    soft_break = re.compile(_SOFT_BREAK + margin)
    piece = f"(?:{_ESCAPED_RUN}|{_ESCAPE}|{soft_break.pattern})"
    if not part.charset.startswith(("utf", "us-", "iso-8859", "windows")):
        piece += _SECOND_BYTE.format(soft_break=soft_break.pattern)
    charset = "" if "2022" in part.charset else part.charset  # Its own escapes are read in the next round.
    for run in re.compile(f"{piece}(?:{piece})*+").finditer(text, start, end):
        decoded = charsets.decode(binascii.a2b_qp(soft_break.sub("", run[0])), charset)
        if part.charset or "\ufffd" not in decoded:  # Otherwise it is left for unknown_charset.py.
            yield *run.span(), wrapping.wrap(decoded)


def _headers(text: str, start: int, end: int, wrapping: _Wrapping) -> Iterator[Edit]:
    kinds = (_WORDS, _decode_words), (_PARAMETER, _decode_parameter), (_JAPANESE, _decode_japanese)
    found = [
        (*m.span(), decode(m[0])) for pattern, decode in kinds for m in pattern.finditer(text, start, end)
    ]
    for first, last, decoded in sorted(found):
        if first >= start:
            yield first, last, wrapping.wrap(decoded)
            start = last


def _decode_japanese(run: str) -> str:
    return charsets.decode(run.encode(), "iso-2022-jp")


def _decode_words(words: str) -> str:
    """A character may be split between two words, so their bytes are joined first."""
    texts = []
    for charset, group in groupby(_WORD.findall(words), key=lambda word: word[0].lower()):
        texts.append(charsets.decode(b"".join(_word_bytes(kind, text) for _, kind, text in group), charset))
    return "".join(texts)


def _word_bytes(kind: str, text: str) -> bytes:
    if kind in "Qq":
        return binascii.a2b_qp(text, header=True)
    try:
        return binascii.a2b_base64(text + "==")
    except binascii.Error:
        return b"?"


def _decode_parameter(sections: str) -> str:
    joined = "".join(quoted or bare for quoted, bare in _SECTION.findall(sections))
    charset, value = _CHARSET_AND_VALUE.findall(joined)[0]
    return f'="{charsets.decode(unquote_to_bytes(value), charset)}"'
