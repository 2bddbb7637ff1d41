"""Generated training text. A name is what the grammar puts between ⟦ and ⟧."""

import re
import string
from functools import cache

import jieba

from masking.detectors.names.training import word_lists
from masking.detectors.names.training.generated import people
from masking.detectors.names.training.generated.chinese import Chinese
from masking.detectors.names.training.generated.english import English
from masking.detectors.names.training.generated.grammar import Draw, Grammar, weighted

_SWAPPED_TAGS = ("n", "v", "vn", "a", "d", "t", "r", "c", "l")


@cache
def _segment(phrase: str) -> list[str]:
    return list(jieba.cut(phrase, HMM=False))


class Corpus:
    def __init__(self, grammar: Grammar, chinese: Chinese, english: English) -> None:
        self.grammar, self.random, self.chinese, self.english = grammar, grammar.random, chinese, english
        grammar.reword = self._reword
        grammar.drawn |= people.chinese_slots(chinese) | people.latin_slots(grammar) | self._slots()

    def _slots(self) -> dict[str, Draw]:
        random, english = self.random, self.english
        languages, first_names = list(word_lists.foreign_words()), set(word_lists.census("first")[:1500])
        personal = {*word_lists.census("first"), *word_lists.census("last")[:8000]}
        places = ((name, size**0.8) for name, size in word_lists.cities().items() if name not in first_names)
        pools = {
            "letter": string.ascii_letters,
            "sign": "#-/_.:*+&@=~·()[]",
            "currency": [code for code, _ in word_lists.faker("currency")["en_US"].currencies],
            "digit": string.digits,
            "capital": string.ascii_uppercase,
            "zh_listed_company": english.lists.chinese_companies,
            "zh_listed_japanese": english.lists.japanese_names,
            "en_listed_body": [
                word.title()
                for word, kinds in english.kinds.items()
                if kinds[1] > 0.9 and word.title() not in personal
            ],
            "en_chain": [name for name in english.lists.chains if name.isascii()],
            "zh_chain": [name for name in english.lists.chains if word_lists.HAN_WORD.match(name)],
            "en_country": word_lists.countries(),
            "en_listed_brand": word_lists.brands(),
            "en_listed_job": word_lists.mimesis("en", "person")["occupation"],
            "en_food": [food for foods in word_lists.mimesis("en", "food").values() for food in foods],
            "zh_food": [food for foods in word_lists.mimesis("zh", "food").values() for food in foods],
            "zh_colour": word_lists.mimesis("zh", "text")["color"],
        }
        slots: dict[str, Draw] = {
            name: weighted(random, ((x, 1) for x in pool)) for name, pool in pools.items()
        }
        slots |= {
            f"zh_{tag}": self.chinese.by_tag[tag] for tag in (*_SWAPPED_TAGS, "ns", "nt", "nz", "nx", "i")
        }
        return slots | {
            "number": lambda: str(int(10 ** (random.random() * 3))),
            "serial": lambda: str(random.getrandbits(random.randint(16, 60))),
            "code": lambda: "".join(random.choices(string.hexdigits + "xyzKQ", k=random.randint(5, 20))),
            "zh_letter": weighted(
                random, ((letter, count**0.6) for letter, count in self.chinese.everyday.items())
            ),
            "letters": lambda: "".join(random.choices(string.ascii_uppercase, k=random.randint(2, 5))),
            "en_town": weighted(random, ((name, 1) for name in word_lists.cities() if name not in personal)),
            "zh_babble": self.chinese.babble,
            "en_babble": english.babble,
            "en_word": english.word,
            "en_Word": lambda: english.word().title(),
            "en_city": weighted(random, places),
            "en_clipped": lambda: english.word()[: random.randint(2, 5)],
            "en_coined": lambda: english.word()[:4].title() + english.word()[-4:],
            "foreign_words": lambda: " ".join(
                random.choices(random.choice(languages), k=random.randint(2, 8))
            ),
        }

    def _reword(self, phrase: str) -> str:
        """Now and then swap a word for one of its kind, so that no template is learnt by heart."""
        if self.random.random() > 0.04 * min(len(phrase), 10):
            return phrase
        words = _segment(phrase).copy()
        at = self.random.randrange(len(words))
        _, tag = self.chinese.words.get(words[at], (0, ""))
        words[at] = self.chinese.by_tag[tag]() if tag in _SWAPPED_TAGS else self.english.synonym(words[at])
        return "".join(words)

    def message(self) -> str:
        return re.sub(r"(?:^|(?<=[.?!] ))[a-z]", lambda first: first[0].upper(), self.grammar.draw("message"))
