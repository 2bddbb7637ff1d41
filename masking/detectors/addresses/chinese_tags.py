"""Chinese text as a string of tags, one for each character. chinese.toml says what the tags mean.

Beside those: 0 a digit, a a Latin letter, n any other Chinese character, v an ordinary word that names
also use (建设), and = the leading characters of a marker, whose tag stands on its last character.
"""

import json
import re
import string

import numpy as np
from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from masking.detectors.addresses.words import LEXICON, written_words

PLANE = 0x10000
PUNCTUATION = {"-_~/#·": "-", " \t": " ", ",、\r\n": ",", "(": "(", ")": ")", ":": ":"}
# Phones, order numbers, dates, times and amounts are no part of an address.
# In 7-2-1504, the first hyphen stands for 栋.
SPECIAL_NUMBER = re.compile(
    r"[0-9](?<![0-9]{2})(?:[0-9]{6,}|(?<=[014])[0-9]{2}[ -][0-9]{3,4}[ -][0-9]{4}|(?<=0)[0-9]{2,3}-[0-9]{7,8}"
    r"|(?<=2)0[0-9]{2}(?:年|[-/][0-9]{1,2}[-/][0-9]{1,2}(?![0-9]))|[0-9]{0,4}[元块%]|(?<=第.)单元"
    r"|[0-9]?(?:月(?:[0-9]{1,2}[号日])?|[日点个件天次台斤折岁]|[:.][0-9]+|分钟|小时)"
    r"|(?<=[一-鿿].)(?<![号码].)[0-9]{0,2}(?P<building>-)(?=[0-9]{1,2}-[0-9]{3,4}(?![0-9-])))"
)
PROSE_AS_ROAD = re.compile(r"xx(?=R0+H)")  # Any word can name a road.


class Tagger:
    def __init__(self) -> None:
        lexicon = json.loads(LEXICON.read_text("utf-8"))
        words = {word: tag for tag, listed in lexicon["words"].items() for word in listed.split()}
        words |= written_words("chinese")
        self._simplified_of = dict(zip(lexicon["traditional"], lexicon["simplified"], strict=True))
        self._simplified = np.arange(PLANE, dtype="<u4")
        self._simplified[_code_points(lexicon["traditional"])] = _code_points(lexicon["simplified"])
        self._character_tags = _character_tags(words)
        longer = [word for word in words if len(word) > 1]
        self._word_tags = [_spell(words[word], len(word)) for word in longer]
        self._words = AhoCorasick(
            longer, MatchKind.LeftmostLongest, False, implementation=Implementation.ContiguousNFA
        )

    def in_both_scripts(self, characters: str) -> str:
        return characters + "".join(old for old, new in self._simplified_of.items() if new in characters)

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
                tags[end - 1 : end] = b"B"
            else:
                tags[start:end] = b"." * (end - start)
        return PROSE_AS_ROAD.sub("nn", tags.decode())


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")


def _character_tags(words: dict[str, str]) -> np.ndarray:
    tags = np.full(PLANE, ord("."), np.uint8)
    tags[0x3400:0xA000] = ord("n")
    singles = {word: tag for word, tag in words.items() if len(word) == 1}
    for characters, tag in (singles | PUNCTUATION | {string.digits: "0", string.ascii_letters: "a"}).items():
        tags[_code_points(characters)] = ord(tag)
    return tags


def _spell(tag: str, length: int) -> bytes:
    return (tag * length if tag in "nvxk" else tag.rjust(length, "=")).encode()
