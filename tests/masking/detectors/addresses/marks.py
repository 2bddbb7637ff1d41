import unicodedata

from masking.detectors.addresses import find_addresses
from masking.packs.samples import parse_sample


def found_and_expected(marked, threshold=0.5):
    """The addresses found in a sample, and those that it marks."""
    text, spans = parse_sample(unicodedata.normalize("NFKC", marked))
    found = find_addresses(text, threshold)
    return [text[start:end] for start, end in found], [text[start:end] for start, end in spans]
