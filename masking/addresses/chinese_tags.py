"""Chinese text as a string of tags, one for each character. chinese.toml says what the tags mean.

Beside those: 0 a digit, a a Latin letter, n any other Chinese character, v a verb or adverb that names
also use (建设), and = the leading characters of a marker, whose tag stands on its last character.
"""

import json
import string

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from masking.addresses.words import LEXICON, written_words

PLANE = 0x10000
PUNCTUATION = {"-_—–~/#·之": "-", " \t\u3000": " ", ",，、\r\n": ",", "(（": "(", ")）": ")", ":：": ":"}


class Tagger:
    def __init__(self) -> None:
        lexicon = json.loads(LEXICON.read_text("utf-8"))
        words = {word: tag for tag, listed in lexicon["words"].items() for word in listed.split()}
        words |= written_words("chinese")
        self._simplified_of = dict(zip(lexicon["traditional"], lexicon["simplified"], strict=True))
        # Strings indexed by code point are the smallest tables that str.translate takes.
        self._simplified = "".join(self._simplified_of.get(c, c) for c in map(chr, range(PLANE)))
        self._character_tags = _character_tags(words)
        longer = [word for word in words if len(word) > 1]
        self._word_tags = [_spell(words[word], len(word)) for word in longer]
        self._words = AhoCorasick(
            longer, MatchKind.LeftmostLongest, False, implementation=Implementation.ContiguousNFA
        )

    def in_both_scripts(self, characters: str) -> str:
        return characters + "".join(old for old, new in self._simplified_of.items() if new in characters)

    def tag(self, text: str) -> str:
        text = text.translate(self._simplified)
        tags = bytearray(text.translate(self._character_tags), "ascii", "replace")
        word_tags = self._word_tags
        for word, start, end in self._words.find_matches_as_indexes(text):
            tags[start:end] = word_tags[word]
        return tags.decode()


def _character_tags(words: dict[str, str]) -> str:
    tags = ["n" if 0x3400 <= point <= 0x9FFF else "." for point in range(PLANE)]
    singles = {word: tag for word, tag in words.items() if len(word) == 1}
    for characters, tag in (singles | PUNCTUATION | {string.digits: "0", string.ascii_letters: "a"}).items():
        for character in characters:
            tags[ord(character)] = tag
    return "".join(tags)


def _spell(tag: str, length: int) -> bytes:
    return (tag * length if tag in "nvxk" else tag.rjust(length, "=")).encode()
