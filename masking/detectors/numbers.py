"""Check digits of national and device numbers, by which they are known where no word announces them."""

from operator import mul

_VIN_VALUES = dict(
    zip("0123456789ABCDEFGHJKLMNPRSTUVWXYZ", map(int, "012345678912345678123457923456789"), strict=True)
)
_VIN_WEIGHTS = (8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2)
# By a Singapore number's first letter: what is added to its weighted sum, and each remainder's check letter.
_SINGAPORE_SERIES = {
    "S": (0, "JZIHGFEDCBA"),
    "T": (4, "JZIHGFEDCBA"),
    "F": (0, "XWUTRQPNMLK"),
    "G": (4, "XWUTRQPNMLK"),
    "M": (3, "XWUTRQPNJLK"),
}
_TAIWAN_PLACES = "ABCDEFGHJKLMNPQRSTUVXYWZIO"  # They stand for 10 to 35.


def _characters(value: str) -> str:
    return "".join(character for character in value.upper() if character.isascii() and character.isalnum())


def is_vin(value: str) -> bool:
    """The ninth character checks the rest, on vehicles made for North America and China."""
    vin = _characters(value)
    if len(vin) != len(_VIN_WEIGHTS) or not _VIN_VALUES.keys() >= set(vin) or vin[:8].isdigit():
        return False
    return "0123456789X"[sum(map(mul, map(_VIN_VALUES.__getitem__, vin), _VIN_WEIGHTS)) % 11] == vin[8]


def is_singapore_id(value: str) -> bool:
    number = _characters(value)
    if len(number) != 9 or number[0] not in _SINGAPORE_SERIES or not number[1:8].isdigit():
        return False
    offset, letters = _SINGAPORE_SERIES[number[0]]
    return letters[(offset + sum(map(mul, map(int, number[1:8]), (2, 7, 6, 5, 4, 3, 2)))) % 11] == number[8]


def is_hong_kong_or_taiwan_id(value: str) -> bool:
    number = _characters(value)
    if "(" in value:
        # A single letter has a space before it, which counts as 36.
        places = [36, *(int(character, 36) for character in number)][-9:]
        return len(number) in (8, 9) and sum(map(mul, places, range(9, 0, -1))) % 11 == 0
    if len(number) != 10 or number[0] not in _TAIWAN_PLACES or not number[1:].isdigit():
        return False
    digits = f"{_TAIWAN_PLACES.index(number[0]) + 10}{number[1:]}"
    return sum(map(mul, map(int, digits), (1, 9, 8, 7, 6, 5, 4, 3, 2, 1, 1))) % 10 == 0
