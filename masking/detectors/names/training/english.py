"""What the word lists say about English names and words, and random text made from them."""

from collections import defaultdict

from masking.detectors.names.training import sources
from masking.detectors.names.training.grammar import Grammar, weighted

RAREST = -20.0


def frequency(spelling: str) -> float:
    return sources.english_frequencies().get(spelling, RAREST)


def is_everyday(word: str) -> bool:
    """Written in lower case far more often than with a capital, as no mere name is."""
    return word.isalpha() and word.islower() and frequency(word) - frequency(word.title()) > 0.3


class English:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar, self.random = grammar, grammar.random
        following = defaultdict(list)
        own = set(" ".join(grammar.terms("en_function_word")).split())
        for first, second, count in sources.english_pairs():
            if second in own or is_everyday(second):
                following[first].append((second, int(count) ** 0.8))
        self.next_word = {word: weighted(self.random, after) for word, after in following.items()}
        self.everyday = [word for word in sources.english_frequencies() if frequency(word) > -17]
        self.everyday = list(filter(is_everyday, self.everyday))
        self.word = weighted(self.random, ((word, 1.6 ** frequency(word)) for word in self.everyday))
        alike = defaultdict(list)
        for word in self.everyday:
            alike[sources.english_clusters().get(word, 0)].append((word, 2 ** frequency(word)))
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
        draw = self.by_cluster.get(sources.english_clusters().get(word, 0))
        return draw() if draw and word.islower() else word

    def misspell(self, word: str) -> str:
        at = self.random.randrange(1, len(word) - 1)
        middle = self.random.choice((word[at + 1], word[at + 1] + word[at], word[at] + word[at : at + 2]))
        return word[:at] + middle + word[at + 2 :]
