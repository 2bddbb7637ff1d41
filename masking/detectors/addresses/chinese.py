"""Addresses in Chinese."""

import re
from collections.abc import Iterator

from masking.detectors.addresses.chinese_grammar import (
    ASIDE,
    CHAIN,
    ESTATE_APART,
    EVIDENCE,
    LEADING_POSTCODE,
    MORE_THAN_DIVISIONS,
    NEXT_ADDRESS,
    STARTS_WITH_DIVISION,
    TAIL,
)
from masking.detectors.addresses.chinese_tags import Tagger
from masking.detectors.addresses.spans import merge

TAGGER = Tagger()
LEAD = 22  # Room for a cue and a name before the first marker.

# Tagging is the costly step, so only stretches with two markers, or a marker and a number, are tagged.
_PLACE = TAGGER.in_both_scripts(
    "省市区县镇乡村屯庄路街道巷弄同苑园城邨湾府庭厦寓场心际围馆栋幢座楼室舍元期号"
)
_MARKER = _PLACE + TAGGER.in_both_scripts("层房组司厂店院学局部站口面旁近编")
_NEAR = "[^。!?;]"
_TO_MARKER = f"[^。!?;{_MARKER}]{{0,14}}+[{_MARKER}]"
STRETCH = re.compile(
    rf"[{_PLACE}-](?<![0-9]元)"  # Not a price.
    r"(?:(?<=[0-9]-)(?=[0-9]{1,2}-[0-9]{3,4}(?![0-9]))|(?<=[0-9A-Za-z一二三四五六七八九十][^-])"
    r"|(?<=小[区區]|[花家][园園]|公寓|大[厦廈])|(?<=[区區])(?=[^。!?;,]{0,14}[0-9])"
    rf"|(?<![号號-])(?=[^。!?;,]{{0,8}}[0-9]|{_TO_MARKER}))"
    rf"(?:{_TO_MARKER}){{0,60}}+(?=({_NEAR}{{0,26}}))"
)
ADDRESSEE = re.compile(r"收|先生|女士|小姐|老[师師]|[ ,]?1[3-9][0-9]")  # What follows the name of a person.


def find(text: str, start: int, end: int, threshold: float) -> Iterator[tuple[int, int]]:
    near = [(max(found.start() - LEAD, 0), found.end(1)) for found in STRETCH.finditer(text, start, end)]
    if not near:
        return
    stretches = merge(near)
    pieces = [text[left:right] for left, right in stretches]
    tags, position = TAGGER.tag("。".join(pieces)), 0
    for (left, _), piece in zip(stretches, pieces, strict=True):
        for first, last in _addresses(piece, tags[position : position + len(piece)], threshold):
            yield left + first, left + last
        position += len(piece) + 1


def _addresses(text: str, tags: str, threshold: float) -> Iterator[tuple[int, int]]:
    position = floor = 0
    while chain := CHAIN.search(tags, position):
        marker, last = chain.span()
        says_little = last - marker == 1 and tags[marker] in "pdQOr"
        first = None if says_little else _name_start(tags, floor, marker)
        if first is None:
            position = marker + 1
            continue
        if another := NEXT_ADDRESS.search(tags, marker, last):
            last = another.start(1)
        elif tail := TAIL.match(tags, last):
            name_start, name_end = tail.span("name")
            is_person = 0 < name_end - name_start <= 3 and ADDRESSEE.match(text, name_end)
            is_predicate = name_end - name_start >= 3 and text.startswith("了", name_end)  # 水管爆了
            last = name_start if is_person or is_predicate else tail.end()
        position = floor = last
        found = tags[first:last]
        if "(" in found:
            found = ASIDE.sub("", found)
        cue = 2 if "k" in tags[first - 4 if first > 4 else 0 : first] else 0
        if MORE_THAN_DIVISIONS.search(found) and EVIDENCE.reaches(threshold, found, cue):
            yield first, last


def _name_start(tags: str, floor: int, marker: int) -> int | None:
    """Where the name before the first marker starts, or None if the marker stands alone (这个小区)."""
    floor = max(floor, marker - LEAD)
    before = tags[floor:marker].rstrip("=")
    if STARTS_WITH_DIVISION.match(tags, marker):
        postcode = LEADING_POSTCODE.search(before) if before[-1:] in "0 " else None
        return floor + (postcode.start() if postcode else len(before))
    if tags[marker] in "BG" and (estate := ESTATE_APART.search(before)):
        return floor + estate.start()
    outside = before.rstrip("nvua01=HBFGLQTREO-")
    name = before[len(outside) :]
    cued = "k" in outside[-3:]
    if len(name) > (14 if cued else 9):  # Too long for a name: it opens with prose.
        name = name[max(name.rfind("v", 0, -5) + 1, len(name) - 10) :]
    bare = name.lstrip("u-")  # 和 is prose in 和文三路, and a name in 和瑞苑.
    if not cued and (len(bare) >= 2 or tags[marker] in "pdBF"):
        name = bare
    if not name and tags[marker] not in "pdr":
        return None
    return floor + len(before) - len(name)
