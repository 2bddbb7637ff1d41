"""The validators that a rule can name. Each is lenient on purpose, because a strict validator leaks."""

import ipaddress
import re
from collections.abc import Callable
from operator import mul

from stdnum import iban

from masking.credentials import VALIDATORS as CREDENTIAL_VALIDATORS
from masking.phones import is_possible_phone

_NOT_DIGITS = bytes(byte for byte in range(256) if byte not in b"0123456789")
_VALUES = bytes.maketrans(b"0123456789", bytes(range(10)))
_DOUBLED = bytes.maketrans(bytes(range(10)), bytes((0, 2, 4, 6, 8, 1, 3, 5, 7, 9)))
_ID_WEIGHTS = [pow(2, 17 - place, 11) for place in range(17)]
_BIRTH_DATE = re.compile(r"\d{6}(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])")


def _digits(value: str) -> bytes:
    return value.encode().translate(_VALUES, _NOT_DIGITS)


def luhn(value: str) -> bool:
    digits = _digits(value)
    return bool(digits) and (sum(digits[-1::-2]) + sum(digits[-2::-2].translate(_DOUBLED))) % 10 == 0


def resident_id(value: str) -> bool:
    """The birth date and check character of GB 11643. The region table changes, so it is left out."""
    number = value.replace(" ", "").replace("-", "").upper()
    if len(number) != 18 or not _BIRTH_DATE.match(number):
        return False
    return "10X98765432"[sum(map(mul, _digits(number), _ID_WEIGHTS)) % 11] == number[17]


def iban_checksum(value: str) -> bool:
    return bool(iban.is_valid(value, check_country=False))


def ipv6(value: str) -> bool:
    try:
        ipaddress.IPv6Address(value)
    except ValueError:
        return False
    return True


VALIDATORS: dict[str, Callable[[str], bool]] = {
    "luhn": luhn,
    "resident_id": resident_id,
    "iban": iban_checksum,
    "ipv6": ipv6,
    "phone": is_possible_phone,
    **CREDENTIAL_VALIDATORS,
}
