"""Turns what a teacher thinks into marks. Where it hesitates, the student is told nothing."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from masking.detectors.names.training import word_lists
from masking.detectors.names.training.marks import NAME, UNSURE, Stretch

# The start and end of a word or a character, and the chance that it is part of a name.
Opinion = tuple[int, int, float]

_FAINT = 0.3
_DOUBT = 0.35  # A chance this far below the certainty that is asked for means "no name".
_JOINT = re.compile(r"|[-'’·•]|\.? ?")
_ADDRESS_OR_PATH = re.compile(r"\S*(?:\w@\w+\.\w|://|www\.)\S*")
_WORD_AND_NEXT = re.compile(r"(?<![\w/.\\-])([A-Za-z][a-z]+|[A-Z]+)\b(?=((?: [A-Z]\.?)? [A-Z][a-z]+\b)?)")
# The Chinese teacher takes a title for part of the name, and the gateway leaves titles visible.
_TITLE = re.compile(
    "(?:先生|女士|小姐|太太|夫人|师傅|老师|教授|博士|医生|大夫|经理|老板|主任|主席|总理|同志|同学|阿姨|叔叔|奶奶|爷爷"
    "|妈妈|爸爸|哥哥|姐姐|妹妹|[大小]?[哥姐叔爷]|[总导氏])$"
)


def _runs(text: str, opinions: Iterable[Opinion]) -> Iterator[list[Opinion]]:
    run: list[Opinion] = []
    for start, end, chance in opinions:
        if chance >= _FAINT and text[start].isalpha():
            if run and not _JOINT.fullmatch(text, run[-1][1], start):
                yield run
                run = []
            run.append((start, end, chance))
    if run:
        yield run


def believed(text: str, opinions: Iterable[Opinion], certainty: float) -> Iterator[Stretch]:
    """A run of words is a name if the teacher is that certain of one, and leans towards all the others."""
    links = [range(*link.span()) for link in _ADDRESS_OR_PATH.finditer(text)]
    for run in _runs(text, (each for each in opinions if not any(each[0] in link for link in links))):
        start, end, chances = run[0][0], run[-1][1], [chance for _, _, chance in run]
        if max(chances) < certainty - _DOUBT:
            continue
        # The teacher often takes a lone character for a surname.
        sure = max(chances) >= certainty and min(chances) >= 0.5 and end - start > 1
        if title := _TITLE.search(text, start, end):
            end = title.start()
        yield Stretch(start, end, NAME if sure else UNSURE)


@cache
def _common_names() -> frozenset[str]:
    listed = [*word_lists.census("first")[:3000], *word_lists.census("last")[:1000]]
    return frozenset(name.lower() for name in listed if not word_lists.is_everyday(name.lower()))


def overlooked(text: str) -> Iterator[Stretch]:
    """Common names, with the capitalised word after each. No text may teach that they are none."""
    for word in _WORD_AND_NEXT.finditer(text):
        if word[1].lower() in _common_names():
            yield Stretch(word.start(), word.end() + len(word[2] or ""), UNSURE)
