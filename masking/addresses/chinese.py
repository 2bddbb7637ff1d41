"""Chinese addresses: a chain of markers (省 路 号 栋 室), the name before the first, and what trails the last.

The patterns read tags, not text: see chinese_tags.py. Every repetition is bounded, so time is linear.
"""

import re
from collections.abc import Iterator

from masking.addresses.chinese_tags import Tagger
from masking.addresses.evidence import Evidence

TAGGER = Tagger()
LEAD = 22  # Room for a cue and a name before the first marker.

# Tagging is the costly step, so only stretches with two markers, or a marker and a number, are tagged.
_PLACE = TAGGER.in_both_scripts("省市区县镇乡村屯庄路街道巷弄同苑园城邨湾府庭厦寓场心际馆栋幢座楼室舍号")
_MARKER = _PLACE + TAGGER.in_both_scripts("元层房组司厂店院学局部站口面旁编")
_NEAR = "[^。!?;！？；]"
STRETCH = re.compile(
    rf"[{_PLACE}](?:(?<=[0-9A-Za-z一二三四五六七八九十].)|(?<![号號])(?= ?[0-9A-Za-z]|[^。!?;]{{0,14}}?[{_MARKER}]))"
    rf"(?:{_NEAR}{{0,14}}?[{_MARKER}]){{0,60}}+{_NEAR}{{0,26}}"
)

# Phones, order numbers, dates, times and amounts are no part of an address.
NOT_A_HOUSE = re.compile(
    r"[0-9](?:[0-9]{6,}|[0-9]{2,3}[ -][0-9]{3,4}[ -][0-9]{4}|[0-9]{2,3}-[0-9]{7,8}|(?<![0-9]{2})"
    r"[0-9]{0,3}(?:[年月](?:[0-9]{1,2}[号號日])?|[日点點元块塊个個件天次台斤折岁歲%]|:[0-9]{2}|\.[0-9]|分钟|小时))"
)

_NAME = "[na01=uHBFGL-]"
_ELEMENT = "(?:[PDpdQTREOL]|r|(?<=[0a1])=*[HBFG]|(?<=0 )=*[HBF])"
_GAP = rf"{_NAME}{{0,14}}?(?:v{{2,4}}{_NAME}{{0,8}}?){{0,2}}?"
_BREAK = r"(?:[ ,]{1,3}(?![uv]*[ ,]|u|=*[OL])|-? )"
CHAIN = re.compile(
    rf"(?:[PDpdQTRrEO]|(?<=[0a1])=*[HBF])"
    rf"(?:(?:[0a-]{{0,12}}{_BREAK})?{_GAP}(?:(?<=0) )?{_ELEMENT}"
    rf"|\([^x.k:()]{{0,20}}[A-Z][^x.k:()]{{0,8}}\)){{0,40}}"
)
TAIL = re.compile(
    r"(?:[ ]?a?0[0a-]{0,14}(?<!-)(?![0a])|,a?0{3,4}(?![^,.]))?"  # A bare room number.
    r"(?P<name>-?[na1HBFG=][na01uHBFG=-]{0,13}(?:v[vna01uHBFG=]{1,7}(?![^,. ]))?(?<![-u]))?"
    r"(?P<postcode>[ ,(]{0,2}(?:=+Z[: ]{0,2}0{3,6}|0{6})(?!0)\)?)?"
)
ADDRESSEE = re.compile(r"收|先生|女士|小姐|老[师師]| ?1[3-9][0-9]")
# A second address in a list starts again from a division or a road.
NEXT_ADDRESS = re.compile(r"[0HBF]([ ,]*[,u][ ,]*)(?==*[PDp]|[n=v1d]{2,8}R0)")
STARTS_WITH_DIVISION = re.compile(r"[PD]|p[ -]?=*[PDpd]")
MORE_THAN_DIVISIONS = re.compile(r"[TRrEOHBF]|[DQ][^DQ]*n[na]{2}$")

_NUMBER = "[0a1][0a1-]{0,9} ?"
EVIDENCE = Evidence(
    (3, rf"[RrT][n=G1L]{{0,4}} ?{_NUMBER}=*[HG]|[RT] ?0|[EQDd][nv]{{0,5}}0+=*H"),  # A house number.
    (2, r"[^0 ,]R|r0+H"),
    (3, r"[0a1] ?=*B|0-0+-0|[EQ]a?0+-0"),  # A building.
    (2, r"[0a1] ?=*F|B[ ,-]?a?0|[EF]a?00|0-0+-0"),  # A floor or a room.
    (1, r"[PDpd]"),
    (2, r"[PDpd].*[PDpdQ]"),
    (1, r"[PD]"),
    (2, r"T"),
    (2, r"E"),
    (1, r"T.+T|E.+E|R.+R|B.+B"),
    (1, r"O|[DQ][^DQ]*n[na]{2}$"),
    (1, r"[RTEO].*L"),
    (2, r"Z"),
)


def find(text: str, start: int, end: int, threshold: float) -> Iterator[tuple[int, int]]:
    for stretch in STRETCH.finditer(text, start, end):
        offset = max(stretch.start() - LEAD, 0)
        piece = NOT_A_HOUSE.sub(_blank, text[offset : stretch.end()])
        for first, last in _addresses(text, offset, TAGGER.tag(piece), threshold):
            yield offset + first, offset + last


def _blank(number: re.Match[str]) -> str:
    return "." * len(number[0])


def _addresses(text: str, offset: int, tags: str, threshold: float) -> Iterator[tuple[int, int]]:
    position = floor = 0
    while chain := CHAIN.search(tags, position):
        marker, end = chain.span()
        start = _name_start(tags, floor, marker)
        if start is None:
            position = marker + 1
            continue
        if another := NEXT_ADDRESS.search(tags, marker, end):
            end = another.start(1)
        elif tail := TAIL.match(tags, end):
            name_start, name_end = tail.span("name")
            is_person = 0 < name_end - name_start <= 3 and ADDRESSEE.match(text, offset + name_end)
            end = name_start if is_person else tail.end()
        position = floor = end
        found = tags[start:end]
        cued = "k" in tags[max(start - 4, 0) : start]
        if MORE_THAN_DIVISIONS.search(found) and EVIDENCE.reaches(threshold, found, cued):
            yield start, end


def _name_start(tags: str, floor: int, marker: int) -> int | None:
    """Where the name before the first marker starts, or None if the marker stands alone (这个小区)."""
    before = tags[floor:marker].rstrip("=")
    if STARTS_WITH_DIVISION.match(tags, marker):
        postcode = len(before) - len(before.rstrip("0"))  # Taiwan writes it first.
        return floor + len(before) - (postcode if 3 <= postcode <= 6 else 0)
    outside = before.rstrip("na01=uvHBFGLQTREO-")
    name = before[len(outside) :]
    if len(name) > (12 if "k" in outside[-3:] else 7):
        name = name[max(name.rfind("v", 0, -3) + 1, len(name) - 10) :]
    bare = name.lstrip("u-")
    if len(bare) >= 2 or tags[marker] in "pd=BF":
        name = bare
    if not name and tags[marker] not in "pdr":
        return None
    return floor + len(before) - len(name)
