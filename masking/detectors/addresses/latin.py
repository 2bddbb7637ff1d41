"""Addresses in Latin script."""

import re
from collections.abc import Iterator

from masking.detectors.addresses.latin_grammar import ADDRESS, EVIDENCE
from masking.detectors.addresses.latin_seeds import stretches
from masking.detectors.addresses.latin_tags import TOKEN, tag

COMPLETE = re.compile(r"[456ipCA]|(?<=C)n")
# Tags don't tell these two letters from a word. Years and sizes are left out: 2024 US, 1080 HD.
DUTCH_POSTCODE = re.compile(r", ?(?!19|20|10[028])[1-9][0-9]{3} [A-Z]{2} ['’A-Z]")
CUE = re.compile(r"(?:(?P<strong>k[xXc]?)|c):?/{0,2}$")


def find(text: str, start: int, end: int, threshold: float) -> Iterator[tuple[int, int]]:
    for left, right in stretches(text, start, end):
        tokens = TOKEN.findall(text, left, right)
        tags, position = tag(tokens), 0
        while address := ADDRESS.search(tags, position):
            first, last = address.span()
            town = address.start("town")
            if town > 0 and COMPLETE.match(tags, town - 1):
                last = town  # What follows a postcode or a country is the rest of the message.
            position = max(last, first + 1)
            cue = CUE.search(tags, first - 5, first)
            points = 0 if cue is None else 4 if cue.lastgroup else 2
            found, written = tags[first:last], "".join(tokens[first:last]).lstrip()
            if "n,4" in found and DUTCH_POSTCODE.search(written):
                points += 1
            if len(found) > 1 and EVIDENCE.reaches(threshold, found, points):
                stop = left + len("".join(tokens[:last]))
                yield stop - len(written), stop
