"""Addresses in Latin script."""

import re
from collections.abc import Iterator

from masking.detectors.addresses.latin_seeds import stretches
from masking.detectors.addresses.latin_tags import TOKEN, tag
from masking.detectors.addresses.notation import LATIN
from masking.detectors.addresses.us_states import has_zip_code

ADDRESS, LAST_OF_ADDRESS, CUE = map(LATIN.compile, ("address", "last_of_address", "cue"))
STATE_AND_ZIP, LINES_BEFORE_STATE = map(LATIN.compile, ("state_and_zip", "lines_before_state"))
LABELLED_POSTCODE = LATIN.compile("labelled_postcode")
NUMBER_BEFORE_FOUR_DIGITS = LATIN.compile("number_before_four_digits")
FIVE_DIGITS, POSTCODE_LABEL = tuple(LATIN.tags("FIVE_DIGITS POSTCODE_LABEL"))
STRONG_CUE_POINTS, WEAK_CUE_POINTS = 4, 2
LABELLED_POSTCODE_UP_TO = 0.7  # The highest threshold at which a postcode is masked for its label alone.
MOST_TOKENS_BEFORE_STATE = 24
# Tags don't tell these two letters from a word. Years and sizes are left out: 2024 US, 1080 HD.
DUTCH_POSTCODE = re.compile(r", ?(?!19|20|10[028])[1-9][0-9]{3} [A-Z]{2} ['’A-Z]")

TokenSpans = Iterator[tuple[int, int]]


def find(text: str, start: int, end: int, threshold: float) -> Iterator[tuple[int, int]]:
    """Spans of the text, which may overlap."""
    for left, right in stretches(text, start, end):
        tokens = TOKEN.findall(text, left, right)
        tags = tag(tokens)
        found = list(_by_their_parts(tokens, tags, threshold))
        if FIVE_DIGITS in tags:
            found += _by_their_zip_code(tokens, tags)
        if POSTCODE_LABEL in tags and threshold <= LABELLED_POSTCODE_UP_TO:
            found += (postcode.span("code") for postcode in LABELLED_POSTCODE.finditer(tags))
        for first, last in found:
            stop = left + len("".join(tokens[:last]))
            yield stop - len("".join(tokens[first:last]).lstrip()), stop


def _by_their_parts(tokens: list[str], tags: str, threshold: float) -> TokenSpans:
    position = 0
    while address := ADDRESS.search(tags, position):
        first, last = address.span()
        town = address.start("town")
        if town > 0 and LAST_OF_ADDRESS.match(tags, town - 1):
            last = town
        position = max(last, first + 1)
        cue = CUE.search(tags, first - 5, first)
        points = 0 if cue is None else STRONG_CUE_POINTS if cue.lastgroup else WEAK_CUE_POINTS
        found = tags[first:last]
        if NUMBER_BEFORE_FOUR_DIGITS.search(found) and DUTCH_POSTCODE.search("".join(tokens[first:last])):
            points += 1
        if len(found) > 1 and LATIN.reaches(threshold, found, points):
            yield first, last


def _by_their_zip_code(tokens: list[str], tags: str) -> TokenSpans:
    """US streets are named too freely for any grammar, so these are read backwards from a sure ending."""
    for ending in STATE_AND_ZIP.finditer(tags):
        state, after_state = ending.span("state")
        if has_zip_code("".join(tokens[state:after_state]), tokens[ending.start("zip")]) and (
            lines := LINES_BEFORE_STATE.search(tags, state - MOST_TOKENS_BEFORE_STATE, state + 1)
        ):
            yield lines.start(), ending.end()
