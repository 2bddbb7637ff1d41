"""Finds the stretches of a text that may hold a Latin-script address: a telling word near a number."""

import string
from collections.abc import Iterator
from itertools import product

from ahocorasick_rs import BytesAhoCorasick

from masking.addresses.latin_tags import STREET_ENDINGS, WORDS

BEFORE, AFTER = 64, 96  # How far an address may reach from a seed.
LONGEST = 4096


def _outline(character: str) -> int:
    if character in string.digits:
        return ord("0")
    return ord(character.lower()) if character.isalpha() else ord(" ")


OUTLINE = bytes(_outline(chr(byte)) for byte in range(256))


def outline(text: str) -> bytes:
    """One byte a character: letters in lower case, 0 for each digit, and a blank for the rest."""
    return text.encode("latin-1", "replace").translate(OUTLINE)


def _seeds() -> dict[bytes, tuple[int, int]]:
    """Each seed, with how far before and after it a digit must stand."""
    reach = {"S": (36, 5), "T": (28, 0), "P": (8, 36), "G": (0, 6), "O": (0, 3), "C": (24, 0), "B": (0, 3)}
    seeds = {f" {word} ": reach[tag] for word, tag in WORDS.items() if tag in reach}
    seeds |= {f"{ending} ": reach["G"] for ending in STREET_ENDINGS}
    with_digit = [f" {word} 0000" for word, tag in WORDS.items() if tag in "Ae"]
    with_digit += [f" {word} 0" for word in ("apt", "apartment", "flat", "unit", "suite", "room")]
    with_digit += ["0 00000 ", "0  00000 ", "0  0000 ", "0 f "]
    for first, second in product(string.ascii_lowercase, repeat=2):
        with_digit += [f"0 0{first}{second} ", f"0{first} 0{second}0 "]
    seeds |= dict.fromkeys(with_digit, (0, 0))
    return {outline(seed): distances for seed, distances in seeds.items()}


_SEEDS = _seeds()
SEEDS = BytesAhoCorasick(list(_SEEDS))
REACH = list(_SEEDS.values())
ZERO = ord("0")


def stretches(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    view = b" " + outline(text[start:end]) + b" "
    left = right = 0
    for seed, first, last in SEEDS.find_matches_as_indexes(view, overlapping=True):
        before, after = REACH[seed]
        if view.find(ZERO, first - before if first > before else 0, last + after) < 0:
            continue
        if first - BEFORE > right or right - left > LONGEST or not right:
            if right:
                yield start + left, min(start + right, end)
            left = view.find(b" ", max(first - BEFORE, 0))
        right = last + AFTER
    if right:
        yield start + left, min(start + right, end)
