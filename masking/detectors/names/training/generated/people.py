"""The slots that draw parts of names. The grammar puts the parts together."""

from masking.detectors.names.training import word_lists
from masking.detectors.names.training.generated.chinese import Chinese, pinyin
from masking.detectors.names.training.generated.grammar import Draw, Grammar, weighted
from masking.detectors.names.training.word_lists import frequency, is_everyday


def chinese_slots(chinese: Chinese) -> dict[str, Draw]:
    random = chinese.random
    surname = weighted(random, ((name, share**0.65) for name, share in chinese.surnames.items()))
    character = chinese.given_name()
    listed = [name for names in word_lists.mimesis("zh", "person")["names"].values() for name in names]
    listed += word_lists.faker("person")["zh_CN"].first_names
    listed = sorted(filter(word_lists.HAN_WORD.fullmatch, listed))
    # Given names that are also words, such as 胜利, are the ones that a dictionary hides.
    wordlike = [
        word
        for word, (count, _) in chinese.words.items()
        if len(word) == 2 and count < 9000 and all(chinese.given.get(letter, 0) > 45 for letter in word)
    ]
    whole_words = [
        word
        for word, (count, _) in chinese.words.items()
        if len(word) == 2
        and count < 5000
        and chinese.surnames.get(word[0], 0) > 0.03
        and chinese.given.get(word[1], 0) > 45
    ]
    sounds = ((letter, count) for letter, count in chinese.foreign.items() if count > 12)
    return {
        "zh_surname": surname,
        "zh_character": character,
        "zh_doubled": lambda: character() * 2,
        "zh_listed_given": lambda: random.choice(listed),
        "zh_wordlike_given": lambda: random.choice(wordlike),
        "zh_wordlike_name": lambda: random.choice(whole_words),
        "zh_doubtful": chinese.by_tag["doubtful"],
        "zh_famous": chinese.by_tag["nr"],
        "zh_listed_foreign": chinese.by_tag["nrt"],
        "zh_sound": weighted(random, (pair for pair in sounds if pair[1] > chinese.everyday[pair[0]] / 20)),
        "py_surname": lambda: "".join(map(pinyin, surname())).title(),
        "py_syllable": lambda: pinyin(character()),
        "py_capital": lambda: pinyin(character()).title(),
    }


def _latin_part(grammar: Grammar, part: str) -> Draw:
    random = grammar.random
    census = [name for name in word_lists.census(part) if _plausible(name)]
    common = weighted(random, ((name, 1 / (rank + 40)) for rank, name in enumerate(census)))
    world = [list(filter(_plausible, names)) for names in word_lists.world_names(part).values()]

    def abroad() -> str:
        return random.choice(random.choice(world))

    def unlisted() -> str:
        head, tail = abroad().split()[0], random.choice(census).lower()
        return head[: random.randint(2, 5)] + tail[-random.randint(3, 5) :]

    draws = [common, lambda: random.choice(census), abroad, unlisted, lambda: grammar.draw(f"en_more_{part}")]
    return lambda: random.choices(draws, (38, 19, 24, 10, 9))[0]()


def _plausible(name: str) -> bool:
    """The census lists "In" and "So", which would teach the network to doubt every sentence."""
    return not (is_everyday(name.lower()) and frequency(name.lower()) > -9)


def latin_slots(grammar: Grammar) -> dict[str, Draw]:
    listed = {*word_lists.census("first"), *word_lists.census("last")[:30000], *grammar.terms("en_more_last")}
    words = [name.lower() for name in sorted(listed) if is_everyday(name.lower())]
    return {
        "en_first": _latin_part(grammar, "first"),
        "en_last": _latin_part(grammar, "last"),
        "en_namelike_word": weighted(grammar.random, ((word, 1.5 ** frequency(word)) for word in words)),
    }
