"""Postal addresses in Chinese and Latin script, found by two grammars."""

from masking.detectors.addresses.detector import find_addresses

__all__ = ["find_addresses"]
