"""Argument types that the commands share."""

from argparse import ArgumentTypeError
from collections.abc import Callable


def between(kind: Callable[[str], float], least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) <= most:
            raise ArgumentTypeError(f"must be from {least:,} to {most:,}")
        return value

    return number
