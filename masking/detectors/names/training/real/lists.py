"""Word lists from public repositories."""

import json
import re
from collections import Counter
from dataclasses import dataclass

from masking.detectors.names.training.real import technical
from masking.detectors.names.training.real.clones import Clones
from masking.detectors.names.training.word_lists import HAN_WORD, LATIN_NAME

_CHINESE_NAMES = "wainshine/Chinese-Names-Corpus"
# The part of speech, in jieba's notation, of each of THUOCL's lists.
_TOPICS = {"IT": "n", "animal": "n", "caijing": "n", "food": "n", "medical": "n", "car": "nz", "diming": "ns"}
_TOPICS |= {"chengyu": "i", "lishimingren": "nr"}
_KIND_OF_CHAIN = re.compile("(?:快捷|连锁)?(?:酒店|宾馆|超市|便利店|大?药房)$")


def _chains(clones: Clones) -> list[str]:
    files = clones.texts("osmlab/name-suggestion-index", "data/brands/*.json")
    names = {
        _KIND_OF_CHAIN.sub("", item.get("tags", {}).get(key, ""))
        for text in files
        for item in json.loads(text)["items"]
        for key in ("brand", "brand:en", "brand:zh")
    }
    return sorted(
        name for name in names if name[1:] and (LATIN_NAME.fullmatch(name) or HAN_WORD.fullmatch(name))
    )


@dataclass(frozen=True)
class Lists:
    chinese_terms: dict[str, str]  # Each with its part of speech.
    chinese_companies: list[str]
    japanese_names: list[str]
    first_names: list[str]
    last_names: list[str]
    chains: list[str]  # Of shops, hotels and restaurants, in Latin script or in Chinese.
    code_words: Counter[str]  # In how many projects each is used.

    @classmethod
    def read(cls, clones: Clones) -> "Lists":
        def words(form: re.Pattern[str], repository: str, path: str) -> list[str]:
            lines = (line for text in clones.texts(repository, path) for line in text.splitlines())
            return [word for line in lines if form.fullmatch(word := line.partition("\t")[0].strip())]

        code_words = Counter[str]()
        for project in (*technical.code_by_project(clones), technical.logs(clones)):
            code_words.update(set(re.findall("[a-z]{2,}", " ".join(project).lower())))
        return cls(
            chinese_terms={
                term: tag
                for topic, tag in _TOPICS.items()
                for term in words(HAN_WORD, "thunlp/THUOCL", f"data/THUOCL_{topic}.txt")
                if len(term) <= 4
            },
            chinese_companies=words(HAN_WORD, "wainshine/Company-Names-Corpus", "Company-Shorter-Form*.txt"),
            japanese_names=words(HAN_WORD, _CHINESE_NAMES, "Japanese_Names_Corpus/*.txt"),
            first_names=words(LATIN_NAME, "smashew/NameDatabases", "NamesDatabases/first names/all.txt"),
            last_names=words(LATIN_NAME, "smashew/NameDatabases", "NamesDatabases/surnames/all.txt"),
            chains=_chains(clones),
            code_words=code_words,
        )
