"""Build the alphabet and the table that features are read from."""

import math
import re
import unicodedata
from bisect import bisect
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from masking.detectors.names import tokens
from masking.detectors.names.features import (
    FIRST_PHRASE_ROWS,
    FIRST_TRAIT_ROW,
    FIRST_WORD_GROUP,
    FREQUENCIES,
    PHRASE_LENGTHS,
    WORD_TRAITS,
    Lexicon,
    phrase_hashes,
)
from masking.detectors.names.table import Table
from masking.detectors.names.tokens import Alphabet
from masking.detectors.names.training import word_lists
from masking.detectors.names.training.generated.chinese import Chinese, pinyin
from masking.detectors.names.training.generated.english import English
from masking.detectors.names.training.word_lists import frequency, is_everyday

_UNKNOWN_TRAIT, _HIDDEN_TRAIT = range(2)
HIDDEN_ROW = FIRST_TRAIT_ROW + _HIDDEN_TRAIT
Traits = tuple[Hashable, ...]
_TAG_GROUPS = (
    *("nr", "nrt", "doubtful"),
    *("n ng", "v vn vd vg", "a ad an b z", "d c p r u uj y e", "m q mq", "t f s", "i l", "j nt", "nz", "ns"),
    *("nx", "own", "brand", "place", "label"),
)
_GROUP_OF = {tag: group for group, tags in enumerate(_TAG_GROUPS, 1) for tag in tags.split()}
_PUNCTUATION = str.maketrans("\0‘’“”•‧・∙–—", "\n''\"\"····--")


def _kind(character: str) -> int:
    if character in "\n\0":
        return tokens.LINE_BREAK
    if character in "=_{}[]<>/\\|*+&$#%^`;":
        return tokens.SYMBOL
    if character.isspace() and character != "\t":
        return tokens.SPACE
    if unicodedata.name(character, "").startswith("CJK") and character.isalpha():
        return tokens.HAN
    if character.isdecimal():
        return tokens.DIGIT
    if character.isupper():
        return tokens.UPPER
    return tokens.LOWER if character.islower() or "\u0300" <= character <= "\u036f" else tokens.OTHER


def build_alphabet() -> Alphabet:
    characters = [chr(code) for code in range(0x20001)]
    kinds, folded = [_kind(character) for character in characters], []
    for character, kind in zip(characters, kinds, strict=True):
        plain = unicodedata.normalize("NFKD", character)[0].lower()[0].translate(_PUNCTUATION)
        for table in ("TWVariantsRev", "HKVariantsRev") if plain not in word_lists.chinese_words() else ():
            plain = word_lists.opencc(table).get(plain, plain)
        plain = "0" if kind == tokens.DIGIT else word_lists.opencc("TSCharacters").get(plain, plain)
        folded.append(min(ord(plain), 0xFFFF))
    return Alphabet(np.array(kinds, np.uint8), np.array(folded, np.uint16))


def _hashed(alphabet: Alphabet, phrases: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Each phrase's length in tokens and its hash, from the code that hashes at run time."""
    for batch in (phrases[at : at + 100] for at in range(0, len(phrases), 100)):
        cut = alphabet.cut(" ".join(batch))
        hashes = phrase_hashes(cut.hashes).tolist()
        bounds = np.searchsorted(cut.starts, np.cumsum([0, *(len(phrase) + 1 for phrase in batch)])).tolist()
        for first, after in pairwise(bounds):
            yield after - first, hashes[min(after - first, len(hashes)) - 1][first]


def _level(value: float, step: float = 1) -> int:
    return round(math.log(value) / step) if value > 0 else -99


def _han_traits(chinese: Chinese) -> Iterator[tuple[str, Traits]]:
    in_companies = Counter("".join(chinese.lists.chinese_companies))
    for letter in sorted({letter for word in chinese.words for letter in word} | set(chinese.given)):
        count, tag = chinese.words.get(letter, (0, ""))
        given, everyday = chinese.given.get(letter, 0), chinese.everyday[letter]
        yield (
            letter,
            (
                letter if everyday > 12 or given > 5 or letter in chinese.surnames else "rare han",
                ("surname", _level(chinese.surnames.get(letter, 0))),
                ("given", _level(given), _level(everyday + 1, 1.5)),
                ("foreign", _level(chinese.foreign[letter] / (everyday + 20))),
                ("alone", _level(count)),
                ("tag", _GROUP_OF.get(tag, 0)),
                ("in companies", _level(in_companies[letter] / (given + 20))),
                "han",
            ),
        )


def _name_ranks(english: English, part: str) -> dict[str, int]:
    """0 to 3 by rank in the census; 4 or 5 for a name of one or several other countries; 6 if rarer."""
    locales = Counter(name.lower() for names in word_lists.world_names(part).values() for name in names)
    ranks = {name: 4 + (count > 1) for name, count in locales.items()}
    for rank, name in enumerate(map(str.lower, word_lists.census(part))):
        if rank < 3000 or name not in ranks:
            ranks[name] = bisect((400, 3000, 20000), rank)
    for name in english.lists.first_names if part == "first" else english.lists.last_names:
        ranks.setdefault(name.lower(), 6)
    for name in map(str.lower, english.grammar.terms(f"en_more_{part}")):
        ranks[name] = min(ranks.get(name, 1), 1)
    return ranks


def _other_uses(english: English, chinese: Chinese) -> dict[str, Hashable]:
    """What else a word is known as. A later kind wins, and a number is the size of a town."""
    sounds = sorted({pinyin(letter) for letter, count in chinese.given.items() if count > 70})
    uses: dict[str, Hashable] = {
        word.lower(): "foreign" for words in word_lists.foreign_words() for word in words
    }
    uses |= {head + tail: "pinyin" for head in sounds for tail in sounds}
    uses |= {name.lower(): "chain" for name in english.lists.chains}
    uses |= {name.lower(): _level(size + 1, 2) for name, size in word_lists.cities().items()}
    uses |= {name.lower(): "country" for name in word_lists.countries()}
    uses |= {pinyin(letter): "syllable" for letter in chinese.given}
    uses |= {pinyin(name): "surname" for name in chinese.surnames if len(name) == 1}
    uses |= {name.lower(): "brand" for name in word_lists.brands() + english.grammar.terms("en_brand")}
    uses |= {word.lower(): "proper" for word in english.grammar.terms("en_proper")}
    uses |= {word.lower(): "dish" for word in english.grammar.terms("en_dish")}
    return uses | dict.fromkeys(english.everyday[:3000])


def _kind_trait(chances: list[float] | None) -> Hashable:
    if chances is None:
        return ("kind", None)
    person, *others = chances
    return (
        "kind",
        bisect((0.03, 0.2, 0.5, 0.8, 0.97), person),
        others.index(max(others)) if max(others) > 0.3 else None,
    )


def _latin_traits(english: English, chinese: Chinese) -> Iterator[tuple[str, Traits]]:
    first, last = _name_ranks(english, "first"), _name_ranks(english, "last")
    other, clusters = _other_uses(english, chinese), word_lists.english_clusters()
    common = [word.lower() for word in word_lists.english_frequencies() if frequency(word) > -17.0]
    # A word of one project alone would tell the network which text it is reading.
    in_code = {word: projects for word, projects in english.lists.code_words.items() if projects > 2}
    listed = {*common, *first, *last, *other, *english.kinds, *in_code}
    # Plain spellings come first, because the first of those that fold alike is kept.
    for word in sorted(listed, key=lambda word: (not word.isascii(), word)):
        if word.isalpha() and not word_lists.HAN_WORD.search(word):
            lower, title = frequency(word), frequency(word.title())
            own_row = max(lower, title) > -11.8 and (is_everyday(word) or word not in first)
            yield (
                word,
                (
                    word if own_row or len(word) == 1 or other.get(word) == "proper" else "rare word",
                    ("names", first.get(word), last.get(word)),
                    ("capitals", round(max(lower, title) / 2), max(-4, min(4, round(title - lower)))),
                    ("other", other.get(word)),
                    ("lower", clusters.get(word) if lower > -16.5 else None),
                    ("title", clusters.get(word.title()) if title > -17.5 and title > lower - 2 else None),
                    _kind_trait(english.kinds.get(word)),
                    ("in code", in_code.get(word, 0) // 3),
                ),
            )


def _word_rows(
    alphabet: Alphabet, chinese: Chinese, english: English
) -> tuple[dict[int, int], NDArray[np.uint16]]:
    signs = [*map(chr, range(33, 127)), *"\n\t。、《》【】「」·…¥£€", *("0" * size for size in range(2, 20))]
    entries = [(sign, (sign,) * WORD_TRAITS) for sign in signs if not sign.isalpha()]
    han = sorted(_han_traits(chinese), key=lambda entry: alphabet.folded[ord(entry[0])] != ord(entry[0]))
    rows: dict[Hashable, int] = {None: _UNKNOWN_TRAIT, "(hidden)": _HIDDEN_TRAIT}
    table: dict[int, list[int]] = {}
    words, traits = zip(*entries, *han, *_latin_traits(english, chinese), strict=True)
    for (length, key), its_traits in zip(_hashed(alphabet, words), traits, strict=True):
        if length == 1 and key not in table:
            table[key] = [rows.setdefault(trait, len(rows)) for trait in its_traits]
    profiles, numbers = np.unique(np.array(list(table.values()), np.uint16), axis=0, return_inverse=True)
    unknown = np.full(WORD_TRAITS, _UNKNOWN_TRAIT, np.uint16)
    return dict(zip(table, (FIRST_TRAIT_ROW + numbers).tolist(), strict=True)), np.vstack([profiles, unknown])


def _phrase_rows(alphabet: Alphabet, chinese: Chinese, english: English) -> dict[int, int]:
    phrases = {name: (size // 5000, "place") for name, size in word_lists.cities(5000).items()}
    labels = word_lists.brands() + english.grammar.terms("en_brand", "en_proper", "en_namesake")
    phrases |= dict.fromkeys(english.lists.chains, (4, "label")) | dict.fromkeys(labels, (1, "label"))
    phrases |= dict.fromkeys(english.grammar.terms("en_dish"), (30, "label"))
    phrases |= {word: entry for word, entry in chinese.words.items() if not re.match("(.)\\1\\1", word)}
    table: dict[int, int] = {}
    for (length, key), (count, tag) in zip(_hashed(alphabet, list(phrases)), phrases.values(), strict=True):
        if length in PHRASE_LENGTHS:
            its_class = _GROUP_OF.get(tag, FIRST_WORD_GROUP) * FREQUENCIES + bisect((4, 30, 300, 3000), count)
            table.setdefault(key, FIRST_PHRASE_ROWS[PHRASE_LENGTHS.index(length)] + its_class)
    return table


def build_lexicon(chinese: Chinese, english: English) -> Lexicon:
    alphabet = build_alphabet()
    words, profiles = _word_rows(alphabet, chinese, english)
    return Lexicon(alphabet, Table.build(words | _phrase_rows(alphabet, chinese, english)), profiles)
