"""Personal names in Chinese and English text, found by a small tagger that runs on numpy."""

from masking.detectors.names.tagger import find_names, inside_word

__all__ = ["find_names", "inside_word"]
