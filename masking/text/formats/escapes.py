"""Reads the escapes of JSON, YAML, HTML, forms and quoted-printable text, one layer at a time."""

import binascii
import html
import re
from collections.abc import Iterable
from functools import cache
from urllib.parse import unquote_plus

from masking.text.offsets import Span
from masking.text.reading import Reading, without_nul

_HEX = "[0-9a-fA-F]"
_NOT_SURROGATE = rf"u(?![dD][89a-fA-F]){_HEX}{{4}}"
_BYTE_TAIL = rf"\\x[89abAB]{_HEX}"
_FOLDER = r"[\w.$-]++(?: (?:[A-Z(]|and )[\w)]*+){0,3}"
_BACKSLASH = re.compile(
    r"(\\(?:"
    rf"{_NOT_SURROGATE}(?:\\{_NOT_SURROGATE})*+"
    rf"|u[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}}|u{_HEX}{{4}}"  # An emoji, or half of one.
    rf"|x[cdCD]{_HEX}{_BYTE_TAIL}|x[eE]{_HEX}(?:{_BYTE_TAIL}){{2}}|x[2-7a-fA-F]{_HEX}"
    r"""|[nrt/"'@_\\]"""
    r"|\r?\n +(?:\\(?= ))?"  # YAML goes on in the next line.
    rf"|(?=[A-Za-z]){_FOLDER}(?:\\{_FOLDER})++"  # After a folder such as \Users, \tom is another folder.
    r"))"
)
_HAS_BACKSLASH_ESCAPE = re.compile(r"""\\(?:[nrtux/"'@_]|\r?\n )""").search
_SIGNS = {"n": "\n", "r": "\r", "t": "\t", "\r": "", "\n": ""} | {sign: sign for sign in "/\"'@_\\"}
_CODE_POINTS = re.compile(rf"(?:\\u{_HEX}{{4}})+").fullmatch
_BYTES = re.compile(rf"(?:\\x{_HEX}{{2}})+").fullmatch

_ENTITY = re.compile(rf"(&(?:(?:amp;)++|#[0-9]{{1,7}};|#[xX]{_HEX}{{1,6}};|[A-Za-z][A-Za-z0-9]{{1,13}};))")

_SOFT_BREAK = r"=\r?\n(?:>+ ?)*"
_QUOTED_TAIL = rf"(?:{_SOFT_BREAK})?=[89AB][0-9A-F]"
_QUOTED_CHARACTER = (
    rf"[CD][0-9A-F]{_QUOTED_TAIL}|E[0-9A-F](?:{_QUOTED_TAIL}){{2}}|F[0-4](?:{_QUOTED_TAIL}){{3}}"
)
_IS_QUOTED_PRINTABLE = re.compile(rf"=(?:3D|20\r?\n|{_QUOTED_CHARACTER})").search
_QUOTED_PRINTABLE = re.compile(
    rf"(=(?:{_QUOTED_CHARACTER}|3D|(?:20|09)(?![0-9])|0D(?==0A)|(?<==0D=)0A|\r?\n(?!\0)))"
)
# A capitalised word with an accented letter in Latin-1, as in M=FCller. Error=E4 looks the same, so such
# words are read only in a text where one has letters after its accent, or that has a soft line break.
_ACCENTED = r"=[EF][0-9A-F]"
_LATIN_WORD = re.compile(rf"(\b[A-Z][a-z]*+(?:{_ACCENTED}[a-z]*+)++(?![\w=&/]))")
_IS_LATIN_1 = re.compile(r"=(?<=[A-Za-z]=)(?:[EF][0-9A-F][a-z]++(?![\w=&/])|\r?\n[a-z])").search
_DROP_SOFT_BREAKS = re.compile(_SOFT_BREAK).sub

_FORM_TAIL = rf"%[89abAB]{_HEX}"
_FORM_ESCAPE = re.compile(rf"(\+|%[cdCD]{_HEX}{_FORM_TAIL}|%[eE]{_HEX}(?:{_FORM_TAIL}){{2}}|%[0-7]{_HEX})")


def read_backslashes(reading: Reading) -> Reading:
    if "\\" not in reading.text or not _HAS_BACKSLASH_ESCAPE(reading.text):
        return reading
    return reading.substitute(_BACKSLASH, _backslash_meaning, even=True)


def _backslash_meaning(escape: str) -> str:
    if escape[1] in _SIGNS:
        return _SIGNS[escape[1]]
    if _CODE_POINTS(escape):
        return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be", "replace")
    if _BYTES(escape):
        encoded = bytes.fromhex(escape.replace("\\x", ""))
        return encoded.decode("latin-1") if len(encoded) == 1 else encoded.decode(errors="replace")[0]
    return escape


def read_entities(reading: Reading) -> Reading:
    return reading.substitute(_ENTITY, _entity_meaning) if "&" in reading.text else reading


def _entity_meaning(entity: str) -> str:
    character = "&" if entity.startswith("&amp;") else html.unescape(entity)
    if len(character) == 1:
        return " " if character == "\xa0" else character
    return entity


def read_quoted_printable(reading: Reading) -> Reading:
    """For a piece of a mail that was pasted without the header that names its encoding."""
    if "=" not in reading.text or not _IS_QUOTED_PRINTABLE(reading.text):
        return reading
    return reading.substitute(_QUOTED_PRINTABLE, _quoted_meaning)


def latin_1_lines(reading: Reading) -> Reading | None:
    """The lines with a word such as M=FCller, decoded. They are read apart, as Password=F1ash looks alike."""
    text, end = reading.text, 0
    if "=" not in text or not _IS_LATIN_1(text):
        return None
    lines: list[Span] = []
    while word := _LATIN_WORD.search(text, end):
        line_end = text.find("\n", word.end())
        end = len(text) if line_end < 0 else line_end
        lines.append((text.rfind("\n", 0, word.start()) + 1, end))
    if not lines:
        return None
    return reading.copies(lines).substitute(_LATIN_WORD, lambda word: binascii.a2b_qp(word).decode("latin-1"))


def _quoted_meaning(escape: str) -> str:
    return binascii.a2b_qp(_DROP_SOFT_BREAKS("", escape)).decode(errors="replace")


def read_form_escapes(reading: Reading, spans: Iterable[Span]) -> Reading:
    escapes = (escape for span in spans for escape in _FORM_ESCAPE.finditer(reading.text, *span))
    meaning = cache(lambda escape: without_nul(unquote_plus(escape)))
    return reading.edit((*escape.span(), meaning(escape[0])) for escape in escapes)
