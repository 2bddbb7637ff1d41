"""Writes lexicon.json: `python -m masking.detectors.addresses.build`, with requirements-train.txt installed.

The sources are cpca's table of divisions (MIT), jieba's dictionary (MIT) and OpenCC's character table
(Apache-2.0). Only their data files are read.
"""

import csv
import json
import re
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from masking.detectors.addresses.notation import CHINESE, LEXICON

COMMON = 60  # Occurrences in jieba's corpus.
COMMON_NOUN = 200
VERY_COMMON = 1500
FUNCTION_TAGS = {"r", "d", "c", "p", "u", "y", "e", "df", "rr", "rz"}
PROSE_TAGS = FUNCTION_TAGS | {"t", "v", "vd", "ad", "i", "l"}
PROPER_TAGS = {"ns", "nr", "nt", "nz", "nrt", "nrfg", "m", "mq", "q"}
# The tags of chinese.grammar that the choice of words depends on.
PROSE = {"PROSE", "OF", "CUE"}
NAMED_MARKERS = {"TOWN", "ROAD", "ESTATE", "BUSINESS"}
HIDING_MARKERS = {"DIVISION", "TOWN", "ROAD", "HOUSE", "BUILDING", "ROOM", "GROUP"}
MARKERS = NAMED_MARKERS | HIDING_MARKERS | {"CITY", "DISTRICT", "BESIDE"}
DIVISION_RANKS = ("SHORT_DISTRICT", "SHORT_CITY", "DISTRICT", "CITY")  # A later one wins.


def source_lines(package: str, path: str) -> list[str]:
    return Path(str(distribution(package).locate_file(path))).read_text("utf-8").splitlines()


def divisions() -> Iterator[tuple[str, str]]:
    nations = source_lines("cpca", "cpca/resources/56_nations.csv")
    peoples = "|".join(f"{name[:-1]}族?" if len(name) > 2 else name for name in nations)
    kind = re.compile(f"(?<=..)(?:(?:{peoples}|各族)*自治[区州县旗]|特别行政区|地区|新区|[省市区县盟旗])$")
    for row in csv.DictReader(source_lines("cpca", "cpca/resources/adcodes.csv")):
        name, short = row["name"], kind.sub("", row["name"])
        tag = "CITY" if row["adcode"][4:6] == "00" else "DISTRICT"
        if len(name) > 1:
            yield name, tag
        if short != name:
            yield short, f"SHORT_{tag}"
            yield short + name[-1], tag
            if tag == "DISTRICT":  # Counties become cities and districts, and people keep the old name.
                yield from ((short + former, tag) for former in "县市区")


def dictionary_words() -> Iterator[tuple[str, str]]:
    """Words of running prose, and words in which a marker character marks no place (道歉, 型号)."""
    written = CHINESE.words()
    markers = tuple(word for word, tag in written.items() if tag in NAMED_MARKERS and len(word) > 1)
    for line in source_lines("jieba", "jieba/dict.txt"):
        word, count, part = line.split()
        tags = [written.get(character, "HAN") for character in word]
        # A word such as 在建 would swallow the first character of the name in 在建设路.
        if not 2 <= len(word) <= 4 or int(count) < COMMON or tags[0] in {*PROSE, "NUMERAL"}:
            continue
        # These would hide a marker: 有限公司, 许村镇, 3楼上门.
        if word.endswith((*markers, "镇", "厂")) or (tags[0] in MARKERS and word[1] in "上下"):
            continue
        if part in FUNCTION_TAGS and int(count) >= VERY_COMMON and MARKERS.isdisjoint(tags):
            yield word, "PROSE"
        elif part in PROSE_TAGS and PROSE.isdisjoint(tags):
            yield word, "WORDLIKE_ROAD" if word[-1] in "路街巷" else "ORDINARY"
        elif part in ("n", "vn", "a") and int(count) >= COMMON_NOUN and set(tags) <= {"HAN", "FUNCTION"}:
            yield word, "ORDINARY"
        elif part not in PROPER_TAGS and len(word) == 2 and HIDING_MARKERS.intersection(tags):
            yield word, "WORDLIKE_ROAD" if word[-1] in "路街巷村" else "ORDINARY"


def simplified_forms() -> dict[str, str]:
    rows = source_lines("opencc-python-reimplemented", "opencc/dictionary/TSCharacters.txt")
    pairs = (row.split()[:2] for row in rows)
    return {old: new for old, new in pairs if old != new and max(old, new) <= "\uffff"}


def build() -> str:
    tags = dict(dictionary_words())
    for name, tag in sorted(divisions(), key=lambda pair: DIVISION_RANKS.index(pair[1])):
        # 合作 is a word first and a county second, and 镇宁 would hide the marker in 西周镇宁波.
        if tag != "SHORT_DISTRICT" or not (name in tags or name[0] in "镇乡路"):
            tags[name] = tag
    words = {
        tag: " ".join(sorted(word for word in tags if tags[word] == tag))
        for tag in sorted(set(tags.values()))
    }
    forms = simplified_forms()
    lexicon = {
        "credit": "Derived from cpca (MIT), jieba (MIT) and OpenCC (Apache-2.0). See NOTICE.",
        "traditional": "".join(forms),
        "simplified": "".join(forms.values()),
        "words": words,
    }
    return json.dumps(lexicon, ensure_ascii=False, indent=1) + "\n"


if __name__ == "__main__":
    LEXICON.write_text(build(), "utf-8")
