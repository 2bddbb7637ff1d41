"""Phone numbers: whether one is possible, and what its spellings have in common."""

import re
from functools import cache

from phonenumbers import COUNTRY_CODE_TO_REGION_CODE, PhoneMetadata

_EXTENSION = re.compile(r"(?<=\d)[ ,]*(?:ext|x|#|转|轉|分机|分機)\D*", re.IGNORECASE)
_NOT_DIGITS = re.compile(r"\D+")
_CHINESE_MOBILE = re.compile(r"(?:86|086|0)?(1[3-9]\d{9})")
_AMERICAN = re.compile(r"1[ .-]?\(?\d{3}[ .)-]{1,2}\d{3}[ .-]\d{4}")
_COUNTRIES = frozenset(map(str, COUNTRY_CODE_TO_REGION_CODE))


def split_phone(value: str) -> tuple[str, str, str]:
    """The country code (empty if not given), the national number without its trunk zero, and the extension."""
    if len(value) == 11 and value[0] == "1" and value.isdigit():
        return "", value, ""
    number, *extension = _EXTENSION.split(value, 1)
    digits, country = _NOT_DIGITS.sub("", number), ""
    if "+" in number[:2] or digits.startswith("00"):
        digits = digits.lstrip("0")
        country = next((digits[:size] for size in (1, 2, 3) if digits[:size] in _COUNTRIES), "")
    elif _AMERICAN.fullmatch(number):
        country = "1"
    elif mobile := _CHINESE_MOBILE.fullmatch(digits):
        digits = mobile[1]
    return country, digits[len(country) :].lstrip("0"), "".join(extension)


@cache
def _lengths(country: str) -> frozenset[int]:
    """The lengths of a country's subscriber numbers."""
    lengths: set[int] = set()
    for region in COUNTRY_CODE_TO_REGION_CODE[int(country)]:
        plan = PhoneMetadata.metadata_for_region_or_calling_code(int(country), region)
        for kind in (plan.fixed_line, plan.mobile, plan.toll_free, plan.voip) if plan else ():
            lengths.update(kind.possible_length if kind else ())
    return frozenset(lengths)


def is_possible_phone(value: str) -> bool:
    """By country code and length alone: tables of assigned ranges go stale, and then leak."""
    country, national, _ = split_phone(value)
    return bool(country) and len(national) in _lengths(country)
