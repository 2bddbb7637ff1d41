"""Deals pages of training text from the shelves, with other names put in, and typed carelessly."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from masking.detectors.names.features import STYLE_REACH
from masking.detectors.names.training import word_lists
from masking.detectors.names.training.generated.corpus import Corpus
from masking.detectors.names.training.generated.grammar import weighted
from masking.detectors.names.training.marks import MARK, MARKED_NAME, is_held_back
from masking.detectors.names.training.real.chat import SOMEBODY

GENERATED = "generated"
# Each shelf's share of the characters that are read.
SHARES = {
    GENERATED: 32,
    "English posts": 7,
    "English articles": 4,
    "English encyclopedia": 4,
    "English dialogues": 1.5,
    "English mail": 9,
    "English news": 8,
    "English reviews": 3,
    "English comments": 2.5,
    "English support chat": 1.5,
    "Chinese posts": 1,
    "Traditional Chinese": 1,
    "Chinese articles": 6,
    "Chinese news": 1,
    "Chinese chat": 4.5,
    "Chinese reviews": 5,
    "Chinese manuals": 5.5,
    "Chinese abstracts": 1.5,
    "English manuals": 1,
    "code": 7,
    "logs": 2,
}
_VERBATIM = ("Chinese manuals", "English manuals", "code", "logs")
_GENERATED_MESSAGES, _GENERATED_NAMES = 800_000, 60_000
# A text that stands alone has nothing within reach, which the networks know as a run of empty lines.
_GAPS = ("\n", "\n\n", "\n\n\n", *["\n" * STYLE_REACH] * 3)
_LONG_WORD = re.compile(r"\b[a-z]{4,}\b")
_PRODUCT = re.compile(r"(?<![A-Za-z⟪])[A-Z][a-z][A-Za-z]+")
_IDENTIFIER = re.compile(r"(?<![A-Za-z⟪])[a-z]{4,}")
# A capitalised word in this place names a hotel, a street or a dish.
_NAMED_THING = re.compile(r"\b([Tt]he|at|in|on|near) [A-Z][a-z]+\b(?![^⟦⟪]*[⟧⟫])")
_PAGE = 8192
_PUNCTUATION = re.compile(r"""([,.:;!?()"]|'s\b)""")


class Mixer:
    def __init__(self, corpus: Corpus, real: dict[str, list[str]]) -> None:
        self._random, self._english, self._surnames = corpus.random, corpus.english, corpus.chinese.surnames
        self._first_names = set(word_lists.census("first"))
        self._traditional = str.maketrans(word_lists.opencc("STCharacters"))
        self._shelves = {
            kind: [text for text in texts if not is_held_back(text)] for kind, texts in real.items()
        }
        real_names = defaultdict(set)
        for text in (text for texts in self._shelves.values() for text in texts):
            for name in MARKED_NAME.findall(text):
                if not (
                    name.isupper() or name in word_lists.cities() or word_lists.is_everyday(name.lower())
                ):
                    real_names[self._form(name)].add(name)
        self._real_names = {form: sorted(names) for form, names in real_names.items()}
        self._made_names = {
            form: [MARK.sub("", corpus.grammar.draw(form)) for _ in range(_GENERATED_NAMES)]
            for form in sorted(self._real_names)
            if form
        }
        self._grammar = corpus.grammar
        self._shelves[GENERATED] = [corpus.message() for _ in range(_GENERATED_MESSAGES)]
        self._kind = weighted(
            self._random,
            (
                (kind, SHARES[kind] * len(texts) / sum(map(len, texts)))
                for kind, texts in self._shelves.items()
            ),
        )

    def _form(self, name: str) -> str:
        """The grammar's slot that draws names like this one, if any does."""
        if name.isascii():
            if not name.replace(" ", "").isalpha() or name == SOMEBODY:
                return ""
            if " " in name:
                return "en_full"
            return "en_given" if name.title() in self._first_names else "en_surname"
        if len(name) == 1 or name[0] in "小老阿" or not word_lists.HAN_WORD.match(name):
            return ""
        return "zh_name" if len(name) <= 3 and self._surnames.get(name[0], 0) > 0.02 else "zh_foreign"

    def _swapped(self, name: str, chance: float) -> str:
        """With that chance another name, marked. Now and then it is a place or a company instead."""
        random = self._random
        if name == SOMEBODY:
            form = random.choice(("en_given", "en_given", "en_given", "en_surname", "en_full"))
        elif random.random() >= chance or not (form := self._form(name)):
            return f"⟦{name}⟧"
        if form == "en_surname" and random.random() < 0.18:
            return self._grammar.draw("en_no_person")
        return f"⟦{random.choice((self._real_names if random.random() < 0.4 else self._made_names)[form])}⟧"

    def _renamed(self, thing: re.Match[str]) -> str:
        """Things are often named after people, so now and then only the sentence tells them apart."""
        return f"{thing[1]} {self._grammar.draw('en_eponym')}" if self._random.random() < 0.04 else thing[0]

    def _with_other_products(self, text: str, chance: float) -> str:
        """Other manuals and other code name other things, in words that no list has."""
        random, draw = self._random.random, self._grammar.draw
        text = _PRODUCT.sub(lambda word: draw("product_name") if random() < chance else word[0], text)
        return _IDENTIFIER.sub(lambda word: draw("en_coined").lower() if random() < 0.02 else word[0], text)

    def _recased(self, text: str) -> str:
        style = self._random.random()
        if style < 0.13:
            return text.lower()
        if style < 0.15:
            return text.upper()
        if style < 0.16:
            return text.title()
        if style < 0.19:
            return MARKED_NAME.sub(lambda name: name[0].lower(), text)
        if style < 0.21:  # One word in capitals is nearly always an abbreviation.
            return MARKED_NAME.sub(lambda name: name[0].upper() if " " in name[0] else name[0], text)
        return text

    def _retyped(self, text: str) -> str:
        chance = self._random.random
        if chance() < 0.08:
            text = _LONG_WORD.sub(
                lambda word: self._english.misspell(word[0]) if chance() < 0.15 else word[0], text
            )
        if chance() < 0.07:
            text = re.sub("[,.，。:：']", self._random.choice(("", " ")), text)
        elif chance() < 0.07:
            text = _PUNCTUATION.sub(r" \1 ", text).replace("' ", "'")
        # The alphabet folds most of this back, but not all: 乾 and 著 are in both scripts.
        if chance() < 0.04:
            text = text.translate(self._traditional)
        return self._recased(text)

    def _passage(self) -> str:
        kind, random = self._kind(), self._random
        shelf = self._shelves[kind]
        first = random.randrange(len(shelf))
        text = random.choice("\n ").join(shelf[first : first + random.choice((1, 1, 1, 2, 4))])
        if kind not in _VERBATIM:
            swapped = 0.15 if kind == GENERATED else 0.5
            text = _NAMED_THING.sub(self._renamed, text) if kind != GENERATED else text
            text = self._retyped(MARKED_NAME.sub(lambda name: self._swapped(name[1], swapped), text))
        else:
            text = self._with_other_products(text, 0.3 if kind == "Chinese manuals" else 0.12)
        if kind in _VERBATIM and random.random() < 0.4:
            # People write around what they paste.
            before, after = (
                self._recased(self._grammar.draw(f"{side}_paste")) for side in ("before", "after")
            )
            text = before + "\n".join(text.split("\n")[: random.randint(1, 8)]) + after
        # The engine shows the tagger this form.
        return unicodedata.normalize("NFKC", text)

    def pages(self) -> Iterator[str]:
        """Fresh text without end, in pages that the tokeniser can read at once."""
        page = "\n"
        while True:
            passage = self._passage() + self._random.choice(_GAPS)
            if len(page + passage) <= _PAGE:
                page += passage
            elif len(passage) < _PAGE:
                yield page
                page = "\n" + passage
