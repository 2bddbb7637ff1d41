"""Addresses in Latin script."""

import re
from collections.abc import Iterator
from itertools import accumulate

from masking.detectors.addresses.latin_seeds import STREET_LINE, stretches
from masking.detectors.addresses.latin_tags import TOKEN, tag
from masking.detectors.addresses.notation import LATIN
from masking.detectors.addresses.spans import Span, excerpts, in_whole_text
from masking.detectors.addresses.us_states import has_zip_code

ADDRESS, LAST_OF_ADDRESS, CUE = map(LATIN.compile, ("address", "last_of_address", "cue"))
STATE_AND_ZIP, LINES_BEFORE_STATE = map(LATIN.compile, ("state_and_zip", "lines_before_state"))
LABELLED_POSTCODE = LATIN.compile("labelled_postcode")
NUMBER_BEFORE_FOUR_DIGITS = LATIN.compile("number_before_four_digits")
POSTCODE_LABEL, LOWER_OR_COLON = LATIN.tags("POSTCODE_LABEL"), tuple(LATIN.tags("LOWER COLON"))
STRONG_CUE_POINTS, WEAK_CUE_POINTS = 4, 2
LABELLED_POSTCODE_UP_TO = 0.7  # The highest threshold at which a postcode is masked for its label alone.
MOST_TOKENS_BEFORE_STATE = 24
# Tags don't tell these two letters from a word. Years and sizes are left out: 2024 US, 1080 HD.
DUTCH_POSTCODE = re.compile(r", ?(?!19|20|10[028])[1-9][0-9]{3} [A-Z]{2} ['’A-Z]")
UNIT_OF_A_HOME = re.compile(r"(?i) (?:apt|apartment|suite|ste|lot)\b")

TokenSpans = Iterator[Span]


def find(text: str, start: int, end: int, threshold: float) -> list[Span]:
    """Spans of the text, which may overlap."""
    if not (near := stretches(text, start, end)):
        return []
    tokens = TOKEN.findall(excerpts(text, near))
    tags = tag(tokens)
    found = list(_by_their_parts(tokens, tags, threshold))
    found += _by_their_zip_code(tokens, tags)
    if POSTCODE_LABEL in tags and threshold <= LABELLED_POSTCODE_UP_TO:
        found += (postcode.span("code") for postcode in LABELLED_POSTCODE.finditer(tags))
    if not found:
        return []
    ends = list(accumulate(map(len, tokens)))
    spans = [(ends[first] - len(tokens[first].lstrip(" ")), ends[last - 1]) for first, last in found]
    return in_whole_text(spans, near)


def _by_their_parts(tokens: list[str], tags: str, threshold: float) -> TokenSpans:
    position = 0
    while address := ADDRESS.search(tags, position):
        (first, whole), last, town = address.span(), address.start("run_on"), address.start("town")
        if town > 0 and LAST_OF_ADDRESS.match(tags, town - 1):
            whole = last = town
        # What runs on is no evidence, and may be the start of the next address.
        position = last if last > first else first + 1
        if last - first < 2:
            continue
        missing = LATIN.missing_points(threshold, tags[first:last])
        if not missing or missing <= _points_beyond_tags(tokens, tags, first, last):
            yield first, whole


def _points_beyond_tags(tokens: list[str], tags: str, first: int, last: int) -> int:
    """The evidence of the words before an address, and of spellings that its tags don't tell apart."""
    cue, spelt = CUE.search(tags, first - 5, first), "".join(tokens[first:last])
    points = 0 if cue is None else STRONG_CUE_POINTS if cue.lastgroup else WEAK_CUE_POINTS
    if NUMBER_BEFORE_FOUR_DIGITS.search(tags, first, last) and DUTCH_POSTCODE.search(spelt):
        points += 1
    # A noun after it makes the number a count: "12 North Face jackets".
    if STREET_LINE.match(spelt.lstrip()) and not tags.startswith(LOWER_OR_COLON, last):
        points += 2 if UNIT_OF_A_HOME.search(spelt) else 1
    return points


def _by_their_zip_code(tokens: list[str], tags: str) -> TokenSpans:
    """US streets are named too freely for any grammar, so these are read backwards from a sure ending."""
    for ending in STATE_AND_ZIP.finditer(tags):
        state, after_state = ending.span("state")
        if has_zip_code("".join(tokens[state:after_state]), tokens[ending.start("zip")]) and (
            lines := LINES_BEFORE_STATE.search(tags, state - MOST_TOKENS_BEFORE_STATE, state + 1)
        ):
            yield lines.start(), ending.end()
