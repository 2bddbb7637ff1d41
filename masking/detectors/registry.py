"""The detectors that a rule can name. Each is imported on first use, since it may load a model."""

from collections.abc import Callable
from pkgutil import resolve_name

# (the view's text, the rule's threshold) -> spans of that text.
Detector = Callable[[str, float], list[tuple[int, int]]]

FIELDS, FILES = "fields", "files"
DETECTORS = {
    "names": "masking.detectors.names:find_names",
    "addresses": "masking.detectors.addresses:find_addresses",
    FILES: "masking.text.formats.encoded:find_files",
    FIELDS: "",  # It reads a view's fields and not its text, so masking.matching.field_rules runs it.
}


def name_inside_word(before: str, name: str, after: str) -> bool:
    """Whether a Chinese name is here only part of a longer word, as 高峰 is of 高峰期."""
    inside_word = resolve_name("masking.detectors.names:inside_word")
    return bool(inside_word(before + name + after, len(before), len(before) + len(name)))


def load_detector(name: str) -> Detector:
    detector: Detector = resolve_name(DETECTORS[name])
    return detector
