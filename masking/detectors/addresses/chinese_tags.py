"""Gives each character of a Chinese text a tag of chinese.grammar."""

import json
import re
import string
from functools import cache

import numpy as np
from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from masking.detectors.addresses.notation import CHINESE, LEXICON

PLANE = 0x10000
BY_FORM = {"-_~/#·": "DASH", " \t": "BLANK", ",、\r\n": "COMMA", "(": "OPEN_BRACKET", ")": "CLOSE_BRACKET"}
BY_FORM |= {":": "COLON", string.digits: "DIGIT", string.ascii_letters: "LATIN"}
# What may follow the first digit of a number that is no part of an address.
_OTHER_NUMBERS = [
    "[0-9]{6,}",  # An order or phone number.
    "(?<=[014])[0-9]{2}[ -][0-9]{3,4}[ -][0-9]{4}",  # A phone number in groups.
    "(?<=0)[0-9]{2,3}-[0-9]{7,8}",  # A landline.
    "(?<=2)0[0-9]{2}(?:年|[-/][0-9]{1,2}[-/][0-9]{1,2}(?![0-9]))",  # A year or a date.
    "[0-9]{0,4}[元块%]",
    "(?<=第.)单元",  # A unit of a course.
    "[0-9]?(?:月(?:[0-9]{1,2}[号日])?|[日点个件天次台斤折岁]|[:.][0-9]+|分钟|小时)",  # A time or a count.
]
# In 天玺7-2-1504, the first hyphen stands for 栋.
_HYPHEN_AS_BUILDING = "(?<=[一-鿿].)(?<![号码].)[0-9]{0,2}(?P<building>-)(?=[0-9]{1,2}-[0-9]{3,4}(?![0-9-]))"
SPECIAL_NUMBER = re.compile(f"[0-9](?<![0-9]{{2}})(?:{'|'.join([*_OTHER_NUMBERS, _HYPHEN_AS_BUILDING])})")
PROSE_AS_ROAD = CHINESE.compile("prose_as_road")
_HAN, _LEAD, _BUILDING, _STOP = tuple(CHINESE.tags("HAN LEAD BUILDING STOP"))


class Tagger:
    def __init__(self) -> None:
        lexicon = json.loads(LEXICON.read_text("utf-8"))
        words = {word: tag for tag, listed in lexicon["words"].items() for word in listed.split()}
        words |= CHINESE.words()
        self._scripts = lexicon["traditional"], lexicon["simplified"]
        self._simplified = np.arange(PLANE, dtype="<u4")
        self._simplified[_code_points(lexicon["traditional"])] = _code_points(lexicon["simplified"])
        self._character_tags = _character_tags(words)
        longer = [word for word in words if len(word) > 1]
        self._word_tags = [_spell(words[word], len(word)) for word in longer]
        self._words = AhoCorasick(
            longer, MatchKind.LeftmostLongest, False, implementation=Implementation.ContiguousNFA
        )

    def in_both_scripts(self, characters: str) -> str:
        pairs = zip(*self._scripts, strict=True)
        return characters + "".join(old for old, new in pairs if new in characters)

    def tag(self, text: str) -> str:
        points = self._simplified.take(_code_points(text), mode="clip")
        text = points.tobytes().decode("utf-32-le")
        tags = bytearray(self._character_tags.take(points).data)
        word_tags = self._word_tags
        for word, start, end in self._words.find_matches_as_indexes(text):
            tags[start:end] = word_tags[word]
        for number in SPECIAL_NUMBER.finditer(text):
            start, end = number.span()
            if number.lastgroup:
                tags[end - 1] = ord(_BUILDING)
            else:
                tags[start:end] = _STOP.encode() * (end - start)
        return PROSE_AS_ROAD.sub(_HAN * 2, tags.decode())


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")


def _character_tags(words: dict[str, str]) -> np.ndarray:
    tags = np.full(PLANE, ord(_STOP), np.uint8)
    tags[0x3400:0xA000] = ord(_HAN)
    singles = {word: tag for word, tag in words.items() if len(word) == 1}
    for characters, tag in (singles | BY_FORM).items():
        tags[_code_points(characters)] = ord(CHINESE.tags(tag))
    return tags


@cache  # Tens of thousands of words share a few dozen spellings.
def _spell(name: str, length: int) -> bytes:
    """The tags of a word's characters. That of a marker stands only on its last one."""
    tag = CHINESE.tags(name)
    return (
        tag * length if name in ("HAN", "ORDINARY", "PROSE", "CUE") else tag.rjust(length, _LEAD)
    ).encode()
