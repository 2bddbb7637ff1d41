"""Runs both grammars over a text."""

from masking.detectors.addresses import chinese, latin
from masking.detectors.addresses.spans import merge

# A search holds the GIL, so a long text is read in blocks. They overlap by more than any address is long.
BLOCK = 32_768
OVERLAP = 512


def find_addresses(text: str, threshold: float) -> list[tuple[int, int]]:
    """The spans, in order and apart, whose evidence reaches the threshold (0 to 1)."""
    found: list[tuple[int, int]] = []
    for start in range(0, len(text), BLOCK):
        end = min(start + BLOCK + OVERLAP, len(text))
        found += latin.find(text, start, end, threshold)
        if not text.isascii():
            found += chinese.find(text, start, end, threshold)
    found.sort()  # Nearly in order already, so this is quick.
    return merge(found)
