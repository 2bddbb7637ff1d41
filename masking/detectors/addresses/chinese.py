"""Addresses in Chinese."""

import re
from collections.abc import Iterator

from masking.detectors.addresses.chinese_tags import Tagger
from masking.detectors.addresses.notation import CHINESE
from masking.detectors.addresses.spans import Span, excerpts, in_whole_text

TAGGER = Tagger()
CHAIN, TAIL, NEXT_ADDRESS, ASIDE = map(CHINESE.compile, ("chain", "tail", "next_address", "aside"))
STARTS_WITH_DIVISION = CHINESE.compile("starts_with_division")
MORE_THAN_DIVISIONS = CHINESE.compile("more_than_divisions")
LEADING_POSTCODE, ESTATE_APART = map(CHINESE.compile, ("leading_postcode", "estate_apart"))
CUE, ORDINARY, LEAD, OPEN_BRACKET = tuple(CHINESE.tags("CUE ORDINARY LEAD OPEN_BRACKET"))
CUE_POINTS = 2
# Markers that say little alone, that may have no name before them, and that may follow a bare number.
VAGUE = CHINESE.tags("SHORT_CITY SHORT_DISTRICT DIVISION BUSINESS WORDLIKE_ROAD")
NAMELESS = CHINESE.tags("SHORT_CITY SHORT_DISTRICT WORDLIKE_ROAD")
AFTER_SHORT_NAME = CHINESE.tags("SHORT_CITY SHORT_DISTRICT BUILDING ROOM")
MAY_START_WITH_DIVISION = CHINESE.tags("major_division")
PART_OF_ESTATE = CHINESE.tags("BUILDING GROUP")
IN_FIRST_NAME = CHINESE.tags("in_name DIVISION TOWN ROAD ESTATE BUSINESS")
NOT_FIRST_IN_NAME = CHINESE.tags("FUNCTION DASH")
LAST_OF_POSTCODE = CHINESE.tags("DIGIT BLANK")
ROOM_BEFORE = 22  # Room for a cue and a name before the first marker.

# Tagging is the costly step, so only stretches with two markers, or a marker and a number, are tagged.
_PLACE = TAGGER.in_both_scripts(
    "省市区县镇乡村屯庄路街道巷弄同苑园城邨湾府庭厦寓场心际围馆栋幢座楼室舍元期号"
)
_MARKER = _PLACE + TAGGER.in_both_scripts("层房组司厂店院学局部站口面旁近编")
_NEAR = "[^。!?;]"
_TO_MARKER = f"[^。!?;{_MARKER}]{{0,14}}+[{_MARKER}]"
# What makes a place marker worth a look.
_PROMISING = [
    "(?<=[0-9]-)(?=[0-9]{1,2}-[0-9]{3,4}(?![0-9]))",  # It is the first hyphen of 7-2-1504.
    "(?<=[0-9A-Za-z一二三四五六七八九十][^-])",  # It follows a number.
    "(?<=小[区區]|[花家][园園]|公寓|大[厦廈])",  # It surely names an estate.
    "(?<=[区區])(?=[^。!?;,]{0,14}[0-9])",
    f"(?<![号號-])(?=[^。!?;,]{{0,8}}[0-9]|{_TO_MARKER})",  # A number or another marker follows.
]
_NO_PRICE = "(?<![0-9]元)"
STRETCH = re.compile(
    f"[{_PLACE}-]{_NO_PRICE}(?:{'|'.join(_PROMISING)})(?:{_TO_MARKER}){{0,60}}+(?=({_NEAR}{{0,26}}))"
)
ADDRESSEE = re.compile(r"收|先生|女士|小姐|老[师師]|[ ,]?1[3-9][0-9]")  # What follows the name of a person.


def find(text: str, start: int, end: int, threshold: float) -> list[Span]:
    stretches, reach = list[Span](), -1
    for found in STRETCH.finditer(text, start, end):
        left = max(found.start() - ROOM_BEFORE, 0)
        if left < reach:
            left = stretches.pop()[0]
        reach = found.end(1)
        stretches.append((left, reach))
    if not stretches:
        return []
    joined = excerpts(text, stretches)
    return in_whole_text(_addresses(joined, TAGGER.tag(joined), threshold), stretches)


def _addresses(text: str, tags: str, threshold: float) -> Iterator[Span]:
    position = floor = 0
    while chain := CHAIN.search(tags, position):
        marker, last = chain.span()
        says_little = last - marker == 1 and tags[marker] in VAGUE
        first = None if says_little else _name_start(tags, floor, marker)
        if first is None:
            position = marker + 1
            continue
        if another := NEXT_ADDRESS.search(tags, marker, last):
            last = another.start("joint")
        elif tail := TAIL.match(tags, last):
            name_start, name_end = tail.span("name")
            is_person = 0 < name_end - name_start <= 3 and ADDRESSEE.match(text, name_end)
            is_predicate = name_end - name_start >= 3 and text.startswith("了", name_end)  # 水管爆了
            last = name_start if is_person or is_predicate else tail.end()
        position = floor = last
        found = tags[first:last]
        if OPEN_BRACKET in found:
            found = ASIDE.sub("", found)
        if MORE_THAN_DIVISIONS.search(found):
            missing = CHINESE.missing_points(threshold, found)
            if not missing or (missing <= CUE_POINTS and CUE in tags[max(first - 4, 0) : first]):
                yield first, last


def _name_start(tags: str, floor: int, marker: int) -> int | None:
    """Where the name before the first marker starts, or None if the marker stands alone (这个小区)."""
    if floor < marker - ROOM_BEFORE:
        floor = marker - ROOM_BEFORE
    before = tags[floor:marker].rstrip(LEAD)
    if tags[marker] in MAY_START_WITH_DIVISION and STARTS_WITH_DIVISION.match(tags, marker):
        postcode = LEADING_POSTCODE.search(before) if before[-1:] in LAST_OF_POSTCODE else None
        return floor + (postcode.start() if postcode else len(before))
    if tags[marker] in PART_OF_ESTATE and (estate := ESTATE_APART.search(before)):
        return floor + estate.start()
    outside = before.rstrip(IN_FIRST_NAME)
    name = before[len(outside) :]
    cued = CUE in outside[-3:]
    if len(name) > (14 if cued else 9):  # Too long for a name: it opens with prose.
        name = name[max(name.rfind(ORDINARY, 0, -5) + 1, len(name) - 10) :]
    bare = name.lstrip(NOT_FIRST_IN_NAME)  # 和 is prose in 和文三路, and a name in 和瑞苑.
    if not cued and (len(bare) >= 2 or tags[marker] in AFTER_SHORT_NAME):
        name = bare
    if not name and tags[marker] not in NAMELESS:
        return None
    return floor + len(before) - len(name)
