"""Finds the stretches of a text that may hold a Latin-script address: a telling word near a number."""

import re
import string
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick

from masking.detectors.addresses.latin_tags import COUNTIES, EIRCODE_LETTERS, PHRASES, STREET_ENDINGS, WORDS
from masking.detectors.addresses.spans import Span
from masking.detectors.addresses.us_states import STATE_NAMES

LEAD, LONGEST = 90, 240  # How far an address may reach before and after a seed.
CUE_ROOM = 9
STREET_REACH = 28  # Only a street's ending looks this far back, and a house number in words will do for it.
_SPELLED_NUMBERS = [word.title() for word, tag in WORDS.items() if tag == "SPELLED_NUMBER"]
SPELLED_NUMBER = re.compile(f"(?:{'|'.join(_SPELLED_NUMBERS)}) [A-Z]")
# A first line with no word such as "Street": a number that is no count or year, and a name with capitals.
# After a number, a W with no dot is more often watts than west.
_DIRECTION = r"(?:[NSE]|W\.|[NS][EW]|(?i:north|south|east|west))\b"
_NO_YEAR = r"(?!(?:19|20)[0-9]{2} [A-Z]\w)"
_HOUSE_NUMBER = rf"[0-9]{{3,5}}(?! W [A-Z])|[0-9]{{2}}(?= {_DIRECTION})"
STREET_LINE = re.compile(rf"\b{_NO_YEAR}(?:{_HOUSE_NUMBER})(?: [0-9]*[A-Z][\w'.-]*){{2,5}}")
NUMBER_SUFFIXES = {"st", "nd", "rd", "th", "am", "pm", "gb", "tb", "kg", "ml", "cm", "mm"}
# What no address holds: the end of a sentence or a message, Chinese, and the commonest words.
# The pattern opens with one set of characters, which a search skips to quickly, and then looks back at it.
_NEITHER_BLANK_NOR_DOT = "(?<![ .])"
_FULL_STOP = r"(?<=[a-z]{5}\.|.[0-9]{4}\.)\s(?![NS]\.?[EW]\b)"  # After a long word, or a postcode.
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


class Seed(NamedTuple):
    """What must hold around a seed before its stretch is worth tagging."""

    before: int = 0  # How far before or after the seed a digit must stand. With 0 and 0, none is needed.
    after: int = 0
    # An outline has lost its signs and capitals. This is given the text, and the seed's start and end in it.
    holds: Callable[[str, int, int], object] | None = None


# The time and the process IDs that open each line of a log, and the groups of a phone number.
_REST_OF_TIME = r":[0-9]{2}(?:[.,][0-9]+)?"
NO_HOUSE_NUMBER = re.compile(rf"[0-9](?:[0-9]{{4}}|\)? [0-9]{{3,4}}|{_REST_OF_TIME}(?: +[0-9]+){{0,2}})\Z")
_TIME_REACH = 24
_NUMBER_NEXT = re.compile(r"(?s).{0,3}[0-9]")
# A postcode stands alone. The 4ab of a link or a checksum does not.
_SHORT_WORD = re.compile(
    r"(?<![0-9A-Za-z/=&_%-])(?=[A-Za-z]{0,2}[0-9])[0-9A-Za-z]{3,7}(?![0-9A-Za-z/=&_%]|-\w{4})"
)


def _opens_with_house_number(text: str, start: int, _: int) -> bool:
    """Tells "Damrak 70, 1012 Amsterdam" from the "555-0174,anna" of a table."""
    sign = text[start + 1]
    if sign in "-.:/":
        return False
    return sign == "," or not NO_HOUSE_NUMBER.search(text, start - _TIME_REACH, start + 1)


def _follows_no_other_number(text: str, start: int, _: int) -> bool:
    return text[start] == "," or not NO_HOUSE_NUMBER.search(text, start - _TIME_REACH, start)


def _is_street_line(text: str, start: int, _: int) -> object:
    """Tells "3901 S State" from the "2227  2227 E Camera" of a log."""
    line = STREET_LINE.search(text, start - 3, start + STREET_REACH)
    return line and not text[max(line.start() - 3, 0) : line.start()].rstrip(" ")[-1:].isdigit()


def _follows_street_line(text: str, start: int, end: int) -> object:
    """For a word that ends a building's name, as in "5400 Renaissance Tower", or has a number after it."""
    return STREET_LINE.search(text, start - STREET_REACH, end) or _NUMBER_NEXT.match(text, end)


def _is_postcode(text: str, start: int, end: int) -> object:
    return _SHORT_WORD.search(text, start - 4, end + 8)


def _is_floor(text: str, start: int, _: int) -> bool:
    return text[start + 1] in "/ "


def _word_seeds() -> dict[str, Seed]:
    reach = {"STREET_WORD": (36, 5), "STREET_OPENER": (8, 36), "CITY": (24, 0), "STREET_SUFFIX": (0, 6)}
    reach |= dict.fromkeys(("STREET_NOUN", "RARE_STREET_NOUN"), (STREET_REACH, 0))
    reach |= dict.fromkeys(("BOX_WORD", "BUILDING_WORD", "ROUTE_WORD"), (0, 3))
    reach |= {"POSTCODE_LABEL": (0, 20), "DIRECTION": (1, 0)}
    words = {word: tag for word, tag in (WORDS | PHRASES).items() if tag in reach and word[0] != "*"}
    seeds = {f" {word} ": Seed(*reach[tag]) for word, tag in words.items()}
    buildings = (word for word, tag in words.items() if tag == "BUILDING_WORD")
    seeds |= {f" {word} ": Seed(STREET_REACH, 3, _follows_street_line) for word in buildings}
    seeds |= {f"{ending} ": Seed(*reach["STREET_SUFFIX"]) for ending in STREET_ENDINGS}
    seeds |= {f" {word} {county} ": Seed() for word in ("co", "co.", "county") for county in COUNTIES}
    return seeds | dict.fromkeys((" address ", " lives at ", " live at "), Seed(after=30))


def _number_seeds() -> dict[str, Seed]:
    gaps, letters = (" ", ", "), string.ascii_lowercase
    states = [word for word, tag in WORDS.items() if tag in ("STATE_CODE", "WORDLIKE_STATE_CODE")]
    sure = [f" {state}{gap}0000" for state in states for gap in gaps]
    # The states that are tagged as other words, and the two that are often written with dots.
    other_states = ("ct", "de", "la", "ne", "n.y.", "d.c.", *STATE_NAMES)
    sure += [f" {state}{gap}00000" for state in other_states for gap in gaps]
    sure += [f"0 {direction}. " for direction in "nsew"]
    sure += [f" {word} 0" for word in ("apt", "apartment", "flat", "unit", "suite", "ste", "room")] + [
        " apt "
    ]
    seeds = dict.fromkeys(sure, Seed()) | {"0 f ": Seed(holds=_is_floor)}
    seeds |= {f"00 {direction} ": Seed(holds=_is_street_line) for direction in "nsew"}

    # A house number, a postcode and the first letter of a town.
    codes = ("00000", "0000", "000 00", "00 000", "0000 000")
    numbered, after_comma = product("0", gaps, codes, gaps, letters), product([", "], codes, " ", letters)
    seeds |= dict.fromkeys(map("".join, numbered), Seed(holds=_opens_with_house_number))
    seeds |= dict.fromkeys(map("".join, after_comma), Seed(holds=_follows_no_other_number))

    # Irish, Canadian and British postcodes.
    postcodes = list(map("".join, product(" ", EIRCODE_LETTERS, ("00", "00 "), EIRCODE_LETTERS)))
    for first, second in product(letters, repeat=2):
        postcodes += [f"0{first} 0{second}0 ", f"0{first}0{second}0 "]
        if first + second not in NUMBER_SUFFIXES:
            postcodes += [f" 0{first}{second} ", f"00{first}{second} "]
    return seeds | dict.fromkeys(postcodes, Seed(holds=_is_postcode))


_BY_OUTLINE = {outline(spelling): seed for spelling, seed in (_word_seeds() | _number_seeds()).items()}
SEEDS, _AUTOMATON = list(_BY_OUTLINE.values()), BytesAhoCorasick(list(_BY_OUTLINE))
ZERO = ord("0")


def stretches(text: str, start: int, end: int) -> list[Span]:
    """Each runs from the prose before a seed to the prose after it, since tagging is the costly step."""
    # A blank gives the first word an edge. So a seed starts one character earlier in the text.
    view = b" " + outline(text[start:end]) + b" "
    found, covered, digit = [], 0, 0
    for number, first, last in _AUTOMATON.find_matches_as_indexes(view, overlapping=True):
        if first < covered:
            continue
        before, after, holds = SEEDS[number]
        seed_start, seed_end = start + first, start + last - 2
        if before or after:
            digit = view.rfind(ZERO, first - before if first - before > covered else covered, last + after)
            if digit < 0 and (
                before < STREET_REACH or not SPELLED_NUMBER.search(text, seed_start - before, seed_start)
            ):
                continue
        if holds and not holds(text, seed_start - 1 if seed_start else 0, seed_end):
            continue
        if after and start + digit > seed_end:
            seed_end = start + digit
        if prose := PROSE.search(text, seed_end, seed_end + LONGEST):
            stop = prose.end()
            covered = stop - start
        else:  # A list of addresses. The one that is cut here is read again, whole.
            stop = min(seed_end + LONGEST, len(text))
            covered = seed_end + LONGEST - start - LEAD
        found.append((_after_prose(text, max(seed_start - LEAD, start), seed_start), stop))
    return found


def _after_prose(text: str, earliest: int, seed_start: int) -> int:
    """Where a stretch starts. A common word is taken in, with what may be the rest of a cue."""
    if not (prose := LAST_PROSE.match(text, earliest, seed_start)):
        return earliest
    return max(prose.start(1) - CUE_ROOM, 0) if text[prose.start(1)] == " " else prose.end()
