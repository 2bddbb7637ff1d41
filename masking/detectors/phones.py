"""Phone numbers: whether one is possible, and what its spellings have in common."""

import re
from functools import cache

from phonenumbers import COUNTRY_CODE_TO_REGION_CODE, PhoneMetadata

_EXTENSION = re.compile(r"(?<=\d)[ ,]*(?:ext|x|#|转|轉|分机|分機)\D*", re.IGNORECASE)
_PUNCTUATION = b" +-.()"
_NOT_DIGITS = re.compile(r"\D+")
_CHINESE_MOBILE = re.compile(r"(?:86|086|0)?(1[3-9]\d{9})")
_AMERICAN = re.compile(r"1[ .-]?\(?\d{3}[ .)-]{1,2}\d{3}[ .-]\d{4}")
_DIALLED_ABROAD = re.compile(r"\(?00|011[ -]|\(?852\D")
# Shapes that references, tracking numbers and dimensions share with phone numbers.
_UNMARKED = re.compile(r"\d+|\d{4} \d{4} \d{4}")
_MEASURES = re.compile(r"\d\d0 \d\d0 \d{3}0")
_COUNTRIES = frozenset(map(str, COUNTRY_CODE_TO_REGION_CODE))


def _parts(value: str) -> tuple[str, str, str]:
    """The number as it is written, its digits, and its extension."""
    digits = value.encode().translate(None, _PUNCTUATION)
    if digits.isdigit():
        return value, digits.decode(), ""
    number, *extension = _EXTENSION.split(value, 1)
    return number, _NOT_DIGITS.sub("", number), "".join(extension)


def split_phone(value: str) -> tuple[str, str, str]:
    """The country code if there is one, the national number without its trunk zero, and the extension."""
    if len(value) == 11 and value[0] == "1" and value.isdigit():
        return "", value, ""
    number, digits, extension = _parts(value)
    country = ""
    if "+" in number[:2] or (len(digits) > 10 and _DIALLED_ABROAD.match(number)):
        digits = digits.lstrip("0") if digits[:3] != "011" else digits[3:]
        for size in (3, 2, 1):  # No country's code starts another's.
            if digits[:size] in _COUNTRIES:
                country = digits[:size]
    elif _AMERICAN.fullmatch(number):
        country = "1"
    elif mobile := _CHINESE_MOBILE.fullmatch(digits):
        digits = mobile[1]
    return country, digits[len(country) :].lstrip("0"), extension


@cache
def _plan(country: str) -> tuple[frozenset[int], re.Pattern[str]]:
    """The lengths and the assigned ranges of a country's numbers. Asking the library each time is slow."""
    regions = COUNTRY_CODE_TO_REGION_CODE[int(country)]
    plans = [PhoneMetadata.metadata_for_region_or_calling_code(int(country), region) for region in regions]
    kinds = [kind for p in plans if p for kind in (p.fixed_line, p.mobile, p.toll_free, p.voip) if kind]
    ranges = dict.fromkeys(kind.national_number_pattern for kind in kinds if kind.national_number_pattern)
    return frozenset(size for kind in kinds for size in kind.possible_length), re.compile("|".join(ranges))


def _is_assigned(country: str, national: str) -> bool:
    ranges, national = _plan(country)[1], national.lstrip("0")
    return bool(ranges.fullmatch(national) or ranges.fullmatch("0" + national))  # Italy keeps its zero.


def is_possible_phone(value: str) -> bool:
    """By country code and length, give or take a digit: tables of assigned ranges go stale, and then leak."""
    country, national, _ = split_phone(value)
    if not country:
        return False
    if len(national) < 6:
        return len(country) == 3 and _is_assigned(country, national)
    if _UNMARKED.fullmatch(value):
        return _is_assigned(country, national)
    if country == "86" and _CHINESE_MOBILE.match(national):
        return len(national) == 11
    return not _plan(country)[0].isdisjoint(range(len(national) - 1, len(national) + 2))


def is_national_phone(value: str) -> bool:
    """Grouping marks a phone number. Bare digits must fall in an assigned range."""
    number, national, _ = _parts(value)
    if not national.strip("0"):
        return False
    if national[0] != "0":
        grouped = len(number) - len(national) > 1 and not _MEASURES.fullmatch(number)
        return grouped or _is_assigned("1", national[-10:])
    if len(national) < 10:
        return False
    if not _UNMARKED.fullmatch(number) or (len(national) == 11 and national[1] == "7"):
        return True
    return _is_assigned("86", national) or _is_assigned("44", national)


def has_phone_length(value: str) -> bool:
    """Two mobiles typed with nothing between them pass too."""
    digits = _parts(value)[1]
    return 7 <= len(digits) <= 13 or all(map(_CHINESE_MOBILE.fullmatch, (digits[:11], digits[11:])))
