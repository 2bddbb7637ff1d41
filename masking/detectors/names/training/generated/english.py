"""What the word lists say about English names and words, and random text made from them."""

from collections import defaultdict

from masking.detectors.names.training import word_lists
from masking.detectors.names.training.generated.grammar import Grammar, weighted
from masking.detectors.names.training.real import english_teacher
from masking.detectors.names.training.real.lists import Lists
from masking.detectors.names.training.real.notebook import Notebook
from masking.detectors.names.training.word_lists import frequency, is_everyday


def _proper_nouns() -> list[str]:
    """In lower case, the words that are often written with a capital."""
    spellings = (
        word for word in word_lists.english_frequencies() if word.istitle() and frequency(word) > -18
    )
    return [
        word.lower()
        for word in spellings
        if word.isalpha() and word.isascii() and frequency(word) > frequency(word.lower()) - 1
    ]


class English:
    def __init__(self, grammar: Grammar, lists: Lists, notebook: Notebook) -> None:
        self.grammar, self.random, self.lists = grammar, grammar.random, lists
        # What the teacher takes each proper noun for: a person, an organisation, a place or something else.
        self.kinds = notebook.ask(english_teacher.kinds_of, _proper_nouns())
        following = defaultdict(list)
        own = set(" ".join(grammar.terms("en_function_word")).split())
        for first, second, count in word_lists.english_pairs():
            if second in own or is_everyday(second):
                following[first].append((second, int(count) ** 0.8))
        self.next_word = {word: weighted(self.random, after) for word, after in following.items()}
        self.everyday = [word for word in word_lists.english_frequencies() if frequency(word) > -17]
        self.everyday = list(filter(is_everyday, self.everyday))
        self.word = weighted(self.random, ((word, 1.6 ** frequency(word)) for word in self.everyday))
        alike = defaultdict(list)
        for word in self.everyday:
            alike[word_lists.english_clusters().get(word, 0)].append((word, 2 ** frequency(word)))
        self.by_cluster = {
            cluster: weighted(self.random, words) for cluster, words in alike.items() if cluster
        }

    def babble(self) -> str:
        """A clause with no meaning, in which each word may really follow the last."""
        words = [self.grammar.draw("en_function_word")]
        for _ in range(self.random.randint(2, 9)):
            words.append(self.next_word.get(words[-1], self.word)())
        if self.random.random() < 0.25:
            words[self.random.randrange(len(words))] = self.grammar.draw("en_namelike_word")
        if self.random.random() < 0.2:
            words.insert(self.random.randint(0, len(words)), self.grammar.draw("en_anyone"))
        return " ".join("I" if word == "i" else word for word in words)

    def synonym(self, word: str) -> str:
        """A word that is used alike."""
        draw = self.by_cluster.get(word_lists.english_clusters().get(word, 0))
        return draw() if draw and word.islower() else word

    def misspell(self, word: str) -> str:
        at = self.random.randrange(1, len(word) - 1)
        middle = self.random.choice((word[at + 1], word[at + 1] + word[at], word[at] + word[at : at + 2]))
        return word[:at] + middle + word[at + 2 :]
