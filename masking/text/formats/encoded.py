"""Encoded data outside a mail's text parts: files are cut out, and base64 and forms are read."""

import binascii
import re
from collections.abc import Iterator

from masking.native_re2 import Expression
from masking.text.formats import charsets, unknown_charset
from masking.text.formats.escapes import read_form_escapes
from masking.text.formats.mime import BASE64_LINES, base64_bytes, decode_base64, find_parts
from masking.text.offsets import Span
from masking.text.reading import Edit, Reading, without_nul

FILE_MARK = "\ufdd0"  # Stands for a file. Unicode keeps this code point for a program's own use.

# How PNG, JPEG, GIF, PDF, ZIP, WebP, WAV, old Office, gzip and MP3 files begin in base64.
_SIGNATURE = r"iVBORw0KGg|/9j/[24]|R0lGOD[dl]|JVBERi0|UEsDB|UklGR|0M8R4KGx|H4sI[AC]|SUQz[AB]"
FILE_SIGN = rf"(?i:transfer-encoding:|;base64,)|{_SIGNATURE}|begin [0-7]{{3}} "
_FILE_START = Expression(rf"(?i:data:)|{_SIGNATURE}|begin [0-7]")
_FILE = re.compile(
    rf"(?i:data:(?P<type>[\w.+/-]{{0,100}}+)(?:;[\w.=-]{{1,60}}+){{0,4}}?;base64,)\s?"
    rf"(?P<data>{BASE64_LINES}(?:(?:%2[BbFf]|%3[Dd]|%0[AaDd])[A-Za-z0-9+/]*+)*+)"
    rf"|(?<![A-Za-z0-9+/])(?={_SIGNATURE})(?=[A-Za-z0-9+/_-]{{48}}){BASE64_LINES}[\w-]*+={{0,2}}+"
    r"|begin [0-7]{3} [^\n\0]{1,200}\n(?:[ -`]{1,62}\r?\n)++end\b"  # uuencode.
)

_DIGIT = r"[A-Za-z0-9+/_-]"
# Encoded text mixes both letter cases, which paths, hex IDs and numbers seldom do.
BASE64_SIGN = rf"[a-z0-9]{_DIGIT}?[A-Z]{_DIGIT}{{8}}"
_BASE64 = Expression(rf"(?:{_DIGIT}{{40,}}\r?\n[ \t]*)+{_DIGIT}+={{0,2}}|{_DIGIT}{{14,}}={{0,2}}")
_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_IS_UTF8_TEXT = re.compile(rb"(?:[\t\n\r -~]|[\xc2-\xf4](?:[\x80-\xbf]{1,3}|\Z))+").fullmatch
_IS_OBJECT_ID = re.compile(r"\d{1,10}").fullmatch  # Sites encode those, and no label says what they are.
# Both decode to bytes that may look like GBK.
_IS_NUMBER_OR_WORDS = re.compile(rb"[A-Za-z_-]*+\d{7}|[\d_-]{12}|(?:[A-Z_-]{0,3}+[a-z]{2,}+)++\d?\Z").match
_LONE_WORD = re.compile(r"\s+\S*\Z")

# A value whose spaces are plus signs, or that holds JSON or HTML. An encoder leaves no @ or / as it is.
_FORM_TEXT = r"[\w.~*%+-]*"
FORM_SIGN = rf"={_FORM_TEXT}(?:[\w.]\+[\w%]|%(?:2[026]|3[Cc]|5[Cc]|2[Cc]\+))"
_FORM_FIELD = Expression(rf"[\w.%\[\]-]+{FORM_SIGN}{_FORM_TEXT}[@/=]?")
_IS_PROSE = re.compile(r"\+[a-z]{2,10}\+|%2[2C]\+|%3A\+|%22%3A").search
_NAMES_SECRET = re.compile(
    r"pass|pwd|secret|token|key", re.IGNORECASE
).search  # Its plus signs may be its own.
_LONGEST_LINK = 2000


def cut_files(reading: Reading) -> Reading:
    """Run it after the mail's text parts have been decoded: any part that is still encoded is a file."""
    bodies = [part.body for part in find_parts(reading.text)]
    reading = reading.edit((*body, FILE_MARK) for body in bodies if reading.text[body[0]] != FILE_MARK)
    return reading.edit(_loose_files(reading))


def _loose_files(reading: Reading) -> Iterator[Edit]:
    reached = 0
    for start, _ in _FILE_START.spans(reading.ascii):
        if start >= reached and (match := _FILE.match(reading.text, start)):
            reached = match.end()
            if _is_file(match):
                yield start, reached, FILE_MARK


def _is_file(match: re.Match[str]) -> bool:
    declared_text = match["data"] and match["type"].lower().startswith(("text/", "application/json"))
    return not declared_text or decode_base64(match["data"]) is None


def find_files(text: str, threshold: float) -> list[Span]:
    """The detector that a rule names as `files`."""
    return [match.span() for match in re.finditer(FILE_MARK, text)] if FILE_MARK in text else []


def base64_texts(reading: Reading) -> Reading | None:
    """What the runs of base64 say, where that is text. A value in one hides the whole run."""
    edits: list[Edit] = []
    text = reading.ascii
    for start, end in _BASE64.spans(text):
        if not _starts_as_text(digits := text[start:end]):
            continue
        run = digits.translate(_URL_SAFE).decode()
        if "\n" in run and not run.endswith("=") and len("".join(run.split())) % 4:
            run = _LONE_WORD.sub("", run)  # The first word of the line after it.
        content = base64_bytes(run)
        decoded = FILE_MARK if unknown_charset.is_text(content) else charsets.text_in(content)
        if decoded is not None and not _IS_OBJECT_ID(decoded):
            edits.append((start, start + len(run), without_nul(decoded)))
    return reading.excerpts(edits) if edits else None


def _starts_as_text(run: bytes) -> bool:
    """Rules out IDs, paths and random tokens before the whole run is decoded."""
    if run.islower() or run.isupper() or run.isdigit():
        return False
    opening = binascii.a2b_base64(run[:12].translate(_URL_SAFE))
    return _IS_UTF8_TEXT(opening) is not None or (
        unknown_charset.may_start_text(opening) and not _IS_NUMBER_OR_WORDS(run)
    )


def unreadable_escapes(reading: Reading) -> Reading | None:
    """A file for each run of escapes in an unknown charset. It is read apart, so a link stays whole."""
    edits = [(*span, FILE_MARK) for span in unknown_charset.escaped_spans(reading.ascii)]
    return reading.excerpts(edits) if edits else None


def _form_spans(reading: Reading) -> list[Span]:
    return [
        (start, end) for start, end in _FORM_FIELD.spans(reading.ascii) if reading.text[end - 1] not in "@/="
    ]


def read_form_prose(reading: Reading) -> Reading:
    """Decodes the fields that are surely sentences or JSON. A link must keep its escapes."""
    text, spans = reading.text, []
    for start, end in _form_spans(reading):
        key, _, value = text[start:end].partition("=")
        before = text[max(start - _LONGEST_LINK, 0) : start].rpartition(" ")[2].rpartition("\n")[2]
        if _IS_PROSE(value) and "/" not in before and "?" not in before and not _NAMES_SECRET(key):
            spans.append((start, end))
    return read_form_escapes(reading, spans)


def form_fields(reading: Reading) -> Reading | None:
    """The other fields of a form or a query that read differently once they are decoded."""
    if not (spans := _form_spans(reading)):
        return None
    fields = reading.copies(spans)
    return read_form_escapes(fields, [(0, len(fields.text))])
