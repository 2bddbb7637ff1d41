"""Finds the stretches of a text that may hold a Latin-script address: a telling word near a number."""

import re
import string
from collections.abc import Iterator
from itertools import product

from ahocorasick_rs import BytesAhoCorasick

from masking.detectors.addresses.latin_tags import COUNTIES, EIRCODE_LETTERS, PHRASES, STREET_ENDINGS, WORDS
from masking.detectors.addresses.us_states import STATE_NAMES

LEAD, LONGEST = 90, 240  # How far an address may reach before and after a seed.
CUE_ROOM = 9
STREET_REACH = 28  # Only a street's ending looks this far back, and a house number in words will do for it.
_SPELLED_NUMBERS = [word.title() for word, tag in WORDS.items() if tag == "SPELLED_NUMBER"]
SPELLED_NUMBER = re.compile(f"(?:{'|'.join(_SPELLED_NUMBERS)}) [A-Z]")
NUMBER_SUFFIXES = {"st", "nd", "rd", "th", "am", "pm", "gb", "tb", "kg", "ml", "cm", "mm"}
# What no address holds: the end of a sentence or a message, Chinese, and the commonest words.
# The pattern opens with one set of characters, which a search skips to quickly, and then looks back at it.
_NEITHER_BLANK_NOR_DOT = "(?<![ .])"
_FULL_STOP = r"(?<=[a-z]{5}\.|.[0-9]{4}\.)\s"  # After a word too long for an abbreviation, or a postcode.
_AT_AFTER_NO_NUMBER = "(?<![0-9] )(?<![0-9]. )at"  # "apartment 4B at 120 Riverside Drive" is one address.
_COMMON_WORD = (
    f"to|{_AT_AFTER_NO_NUMBER}|is|I|[Ww]e|[Mm]y|it|for|but|from|was|you|[Pp]lease|with|that|this|not|so|has"
    "|have|can|will|when|until|before|if|as|be|are|were|our|your|he|she|they|there"
)
_SHORT_WORD_AHEAD = "(?<= )(?=[a-zIWMP][a-z]{0,5}+ )"
PROSE = re.compile(
    f"([ .!?;\0⺀-鿿](?:{_NEITHER_BLANK_NOR_DOT}|{_FULL_STOP}|{_SHORT_WORD_AHEAD}(?:{_COMMON_WORD}) ))"
)
LAST_PROSE = re.compile(f"(?s:.*){PROSE.pattern}")


def _outline(character: str) -> int:
    if character in string.digits:
        return ord("0")
    return ord(character.lower()) if character.isalpha() else ord(" ")


OUTLINE = bytes(_outline(chr(byte)) for byte in range(256))


def outline(text: str) -> bytes:
    """One byte a character: letters in lower case, 0 for each digit, and a blank for the rest."""
    return text.encode("latin-1", "replace").translate(OUTLINE)


def _seeds() -> dict[bytes, tuple[int, int]]:
    """Each seed, with how far before and after it a digit must stand. With 0 and 0, it is enough alone."""
    reach = {"STREET_WORD": (36, 5), "STREET_OPENER": (8, 36), "CITY": (24, 0), "STREET_SUFFIX": (0, 6)}
    reach |= dict.fromkeys(("STREET_NOUN", "RARE_STREET_NOUN"), (STREET_REACH, 0))
    reach |= dict.fromkeys(("BOX_WORD", "BUILDING_WORD", "ROUTE_WORD"), (0, 3))
    reach |= {"POSTCODE_LABEL": (0, 20), "DIRECTION": (1, 0)}
    seeds = {
        f" {word} ": reach[tag] for word, tag in (WORDS | PHRASES).items() if tag in reach and word[0] != "*"
    }
    seeds |= {f"{ending} ": reach["STREET_SUFFIX"] for ending in STREET_ENDINGS}
    states = [word for word, tag in WORDS.items() if tag in ("STATE_CODE", "WORDLIKE_STATE_CODE")]
    with_digit = [f" {state}{gap}0000" for state in states for gap in (" ", ", ")]
    # The states that are tagged as other words, and the two that are often written with dots.
    other_states = ("ct", "de", "la", "ne", "n.y.", "d.c.", *STATE_NAMES)
    with_digit += [f" {state}{gap}00000" for state in other_states for gap in (" ", ", ")]
    with_digit += [f"0 {direction}. " for direction in "nsew"]
    with_digit += [f" {word} 0" for word in ("apt", "apartment", "flat", "unit", "suite", "room")]
    with_digit += ["0 f "]
    # A house number, a postcode and the first letter of a town; then British and Canadian postcodes.
    gaps, codes = (" ", ", "), ("00000", "0000", "000 00", "00 000", "0000 000")
    with_digit += map("".join, product("0", gaps, codes, gaps, string.ascii_lowercase))
    with_digit += map("".join, product([", "], codes, " ", string.ascii_lowercase))
    with_digit += map("".join, product(" ", EIRCODE_LETTERS, ("00", "00 "), EIRCODE_LETTERS))
    for first, second in product(string.ascii_lowercase, repeat=2):
        with_digit += [f"0{first} 0{second}0 ", f"0{first}0{second}0 "]
        if first + second not in NUMBER_SUFFIXES:
            with_digit += [f" 0{first}{second} ", f"00{first}{second} "]
    seeds |= dict.fromkeys(with_digit, (0, 0))
    seeds |= {f" {word} {county} ": (0, 0) for word in ("co", "co.", "county") for county in COUNTIES}
    seeds |= dict.fromkeys((" address ", " lives at ", " live at "), (0, 30))
    return {outline(seed): distances for seed, distances in seeds.items()}


_SEEDS = _seeds()
SEEDS = BytesAhoCorasick(list(_SEEDS))
REACH = list(_SEEDS.values())
ZERO = ord("0")
# An outline can't tell "Damrak 70, 1012 Amsterdam" from the "555-0174,anna" of a table. The sign can.
OPENS_WITH_TWO_NUMBERS = [seed.startswith(b"0 00") for seed in _SEEDS]
# Where a seed's postcode follows a gap, how far into the seed the gap starts.
GAP_BEFORE_POSTCODE = [gap.start(1) if (gap := re.match(rb"0?( +)00", seed)) else None for seed in _SEEDS]
INSIDE_A_NUMBER = "-.:/"
# Nor can it tell a house number from the time and the process IDs that open each line of a log.
_TIME = r"[0-9]:[0-9]{2}(?:[.,][0-9]+)?"
NO_HOUSE_NUMBER = re.compile(rf"(?:[0-9]{{5}}|{_TIME}(?: +[0-9]+){{0,2}})\Z")
_TIME_REACH = 24


def _follows_no_house_number(text: str, gap: int) -> bool:
    return text[gap] != "," and NO_HOUSE_NUMBER.search(text, max(gap - _TIME_REACH, 0), gap) is not None


def stretches(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Each runs from the prose before a seed to the prose after it, since tagging is the costly step."""
    view = b" " + outline(text[start:end]) + b" "
    covered = 0
    for seed, first, last in SEEDS.find_matches_as_indexes(view, overlapping=True):
        if first < covered or (OPENS_WITH_TWO_NUMBERS[seed] and text[start + first] in INSIDE_A_NUMBER):
            continue
        gap = GAP_BEFORE_POSTCODE[seed]
        if gap is not None and _follows_no_house_number(text, start + first + gap - 1):
            continue
        before, after = REACH[seed]
        digit = view.rfind(ZERO, first - before if first - before > covered else covered, last + after)
        if (
            digit < 0
            and (before or after)
            and not (
                before >= STREET_REACH and SPELLED_NUMBER.search(text, start + first - before, start + first)
            )
        ):
            continue
        seed_start, seed_end = start + first, start + max(last - 2, digit)
        left = max(seed_start - LEAD, start)
        if prose := LAST_PROSE.match(text, left, seed_start):
            left = max(prose.start(1) - CUE_ROOM, start) if text[prose.start(1)] == " " else prose.end()
        if prose := PROSE.search(text, seed_end, seed_end + LONGEST):
            stop = prose.end()
            covered = stop - start
        else:  # A list of addresses. The one that is cut here is read again, whole.
            stop = seed_end + LONGEST
            covered = stop - start - LEAD
        yield left, stop
