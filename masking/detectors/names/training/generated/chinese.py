"""What the dictionary says about Chinese names and words, and random text made from it."""

from collections import Counter, defaultdict
from functools import cache

from pypinyin import lazy_pinyin

from masking.detectors.names.training import word_lists
from masking.detectors.names.training.generated.grammar import Draw, Grammar, weighted
from masking.detectors.names.training.real import chinese_teacher
from masking.detectors.names.training.real.lists import Lists
from masking.detectors.names.training.real.notebook import Notebook
from masking.detectors.names.training.real.opinions import Opinion

OWN_WORDS = ("zh_lookalike", "zh_product", "zh_term", "zh_role", "zh_dish", "zh_job", "zh_kin", "zh_chatter")
OWN_BRANDS = ("zh_brand", "zh_firm", "zh_landmark")


@cache
def pinyin(character: str) -> str:
    return str(lazy_pinyin(character)[0]).replace("v", "u")


def _reviewed(tag: str, word: str, opinions: list[Opinion]) -> str:
    """Where the teacher disagrees about a word of the dictionary, the word is doubtful."""
    chance = sum(chance for _, _, chance in opinions) / len(word)
    if tag == "doubtful" and chance < 0.1:
        return "nx"
    disputed = chance > 0.9 if tag == "nx" else chance < 0.3
    return "doubtful" if disputed and len(word) > 1 else tag


class Chinese:
    def __init__(self, grammar: Grammar, lists: Lists, notebook: Notebook) -> None:
        self.grammar, self.random, self.lists = grammar, grammar.random, lists
        self.words = dict(word_lists.chinese_words())
        self.surnames: dict[str, float] = dict(word_lists.faker("person")["zh_CN"].last_names)
        for surname in grammar.terms("zh_rare_surname"):
            self.surnames.setdefault(surname, 0.01)
        for tag, slots in (("own", OWN_WORDS), ("brand", OWN_BRANDS)):
            for word in filter(word_lists.HAN_WORD.fullmatch, grammar.terms(*slots)):
                count, known = self.words.get(word, (20, "nr"))
                if known.startswith("nr") or tag == "brand":
                    self.words[word] = (count, tag)
        self.everyday = Counter[str]()
        for word, (_, tag) in self.words.items():
            if not tag.startswith(("nr", "ns", "nz", "nt")):
                self.everyday.update(word)
        self.given = self._given_characters()
        self.foreign = Counter("".join(word for word, (_, tag) in self.words.items() if tag == "nrt"))
        named = [(word, count, tag) for word, (count, tag) in self.words.items() if tag.startswith("nr")]
        opinions = notebook.ask(chinese_teacher.names_in, (word for word, _, _ in named))
        for word, count, tag in named:
            self.words[word] = (count, _reviewed(self._retag(word, tag), word, opinions[word]))
        self.words = {term: (3, tag) for term, tag in lists.chinese_terms.items()} | self.words
        for word in grammar.terms("zh_well_known"):
            self.words[word] = (500, "nr" if word[0] in self.surnames and len(word) < 4 else "nrt")
        self.by_tag = self._draws_by_tag()
        self.next_tag = {
            tag: weighted(self.random, ((to, odds) for to, odds in after.items() if to in self.by_tag))
            for tag, after in word_lists.chinese_tag_pairs().items()
        }

    def _given_characters(self) -> dict[str, float]:
        """How often each character is in a given name, less the noise of mis-tagged words."""
        counts = Counter[str]()
        for word, (_, tag) in self.words.items():
            if tag in ("nr", "nrfg") and len(word) == 3 and self.surnames.get(word[0], 0) > 0.1:
                counts.update(word[1:])
        given = {character: count - 0.06 * self.everyday[character] for character, count in counts.items()}
        for character in "".join(self.grammar.terms("zh_given_characters")):
            given[character] = max(given.get(character, 0), 0) + 40
        for character in "".join(self.grammar.terms("zh_never_given")):
            given.pop(character, None)
        return {character: count for character, count in given.items() if count > 0}

    def _retag(self, word: str, tag: str) -> str:
        """Sort the dictionary's "names" into Chinese ones, foreign ones, mere words and the doubtful rest."""
        if len(word) == 1:
            return "nx"
        if all(self.foreign[letter] > 12 + self.everyday[letter] / 30 for letter in word):
            return "nrt"
        given = min(self.given.get(letter, 0) for letter in word[1:])
        if self.surnames.get(word[0], 0) > 0.02 and len(word) < 4 and given > 8:
            return "nr"
        parts = (self.words.get(word[at : at + 2], (0, "nr")) for at in range(len(word) - 1))
        if any(count > 100 and part_tag[:2] not in ("nr", "ns", "nz") for count, part_tag in parts):
            return "nx"
        if len(word) == 2 and tag != "nrt":
            return "nx"
        return "nrt" if all(self.foreign[letter] > 5 for letter in word) else "doubtful"

    def _draws_by_tag(self) -> dict[str, Draw]:
        groups = defaultdict(list)
        for word, (count, tag) in self.words.items():
            groups[tag].append((word, count ** (0.3 if tag in ("nr", "nrt", "doubtful") else 0.78)))
        return {tag: weighted(self.random, words) for tag, words in groups.items() if tag not in ("x", "zg")}

    def given_name(self) -> Draw:
        return weighted(self.random, ((letter, count**0.9) for letter, count in self.given.items()))

    def babble(self) -> str:
        """A clause with no meaning, whose parts of speech follow each other as real ones do."""
        tag, clause = self.random.choice(("n", "v", "r", "d", "p", "c", "t", "uj")), ""
        for _ in range(self.random.randint(2, 9)):
            tag = self.next_tag.get(tag, self.next_tag["n"])()
            if tag in ("nr", "nrt") or (tag in ("n", "r") and self.random.random() < 0.04):
                clause += self.grammar.draw("zh_anyone")
            elif tag == "n" and self.random.random() < 0.15:
                clause += self.grammar.draw("zh_thing")
            else:
                clause += self.by_tag[tag]()
        return clause
