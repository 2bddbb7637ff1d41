"""The validators that a rule can name. Each is lenient on purpose, because a strict validator leaks."""

import ipaddress
import re
from collections.abc import Callable
from operator import mul

from stdnum.iso7064 import mod_97_10

from masking.detectors import access_codes, accounts, links, numbers
from masking.detectors.credentials import VALIDATORS as CREDENTIAL_VALIDATORS
from masking.detectors.phones import has_phone_length, is_national_phone, is_possible_phone

_NOT_DIGITS = bytes(byte for byte in range(256) if byte not in b"0123456789")
_VALUES = bytes.maketrans(b"0123456789", bytes(range(10)))
_DOUBLED = bytes.maketrans(bytes(range(10)), bytes((0, 2, 4, 6, 8, 1, 3, 5, 7, 9)))
_ID_WEIGHTS = [pow(2, 17 - place, 11) for place in range(17)]
_BIRTH_DATE = re.compile(r"\d{6}(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])")
_ISSUED = re.compile(
    rb"4(?:\d{12}|\d{15}|\d{18})"  # Visa
    rb"|(?:5\d|2[2-7])\d{14}"  # Mastercard, Maestro, Mir
    rb"|3[47]\d{13}|3[0689]\d{12}(?:\d\d)?"  # American Express, Diners Club
    rb"|35\d{14}|(?:1800|2131)\d{11}"  # JCB
    rb"|(?:6\d|5[06-8]|81|9[45789])\d{14,17}"  # UnionPay, Discover, Maestro, national schemes
)
_YEAR_LONG_AGO = re.compile(r"(?<!\d)(?:19[2-9]|200)\d(?!\d)|^[4-9]\d\D|\D[4-9]\d$")
_NEW_ENERGY = "ABCDEFGHJK"
_VERSION = re.compile(r"(?!10\.)1?\d\.1?\d\.[12]?\d\.\d+|\d+\.0\.0\.0|(?!10\.)\d\d?\.\d\d?\.0\.0")


def _digits(value: str) -> bytes:
    return value.encode().translate(_VALUES, _NOT_DIGITS)


def luhn(value: str) -> bool:
    digits = _digits(value)
    return bool(digits) and (sum(digits[-1::-2]) + sum(digits[-2::-2].translate(_DOUBLED))) % 10 == 0


def bank_card(value: str) -> bool:
    if not (_ISSUED.fullmatch(value.encode().translate(None, _NOT_DIGITS)) and luhn(value)):
        return False
    # Two more digits after a whole card are the month in which it expires.
    return not (value[-3] == " " and len(_digits(value)) == 18 and luhn(value[:-3]))


def bank_account(value: str) -> bool:
    """A payment card beside a bank's name is still a card."""
    return not bank_card(value)


def has_five_digits(value: str) -> bool:
    """Fewer make a word with a number in it, such as a model or a class of licence."""
    return len(_digits(value)) >= 5


def is_long_ago(value: str) -> bool:
    """Whether a date names a year from 1920 to 2009, in four digits or in two that can't be a day."""
    return bool(_YEAR_LONG_AGO.search(value))


def resident_id(value: str) -> bool:
    """The birth date and check character of GB 11643. The region table changes, so it is left out."""
    number = value.replace(" ", "").replace("-", "").replace("×", "X").upper()
    if len(number) != 18 or not _BIRTH_DATE.match(number):
        return False
    return "10X98765432"[sum(map(mul, _digits(number), _ID_WEIGHTS)) % 11] == number[17]


def iban_checksum(value: str) -> bool:
    number = "".join(filter(str.isalnum, value))
    return bool(mod_97_10.is_valid(number[4:] + number[:4]))


def ssn(value: str) -> bool:
    """Only hyphens mark a Social Security number without a cue."""
    return "-" in value and not value.startswith("000")


def plate(value: str) -> bool:
    """A serial is mostly digits, and a new-energy one starts or ends with a letter."""
    serial = "".join(filter(str.isalnum, value))[2:].upper()
    letters = len(re.findall("[A-Z]", serial))
    if len(serial) == 6:
        return letters <= 3 and (serial[0] in _NEW_ENERGY or serial[-1] in _NEW_ENERGY)
    # These provinces are everyday words too, as in 新MATE70.
    return letters <= (2 if value[0] in "新云黑青贵" else 3)


def ipv4(value: str) -> bool:
    """Whether four numbers look more like an address than a version."""
    return not _VERSION.fullmatch(value)


def ipv6(value: str) -> bool:
    try:
        ipaddress.IPv6Address(value)
    except ValueError:
        return False
    return True


_OF_WHOLE_MATCHES: dict[str, Callable[[str], bool]] = {
    "private_link": links.is_private_link,
    "opaque_link": links.is_opaque_link,
    "access_code": access_codes.is_access_code,
    "shared_code": access_codes.states_shared_code,
    "code_statement": access_codes.states_some_code,
    "licence_key": access_codes.is_licence_key,
    "mention": accounts.mentions_a_person,
    "user_name": accounts.is_user_name,
    "handle": accounts.is_handle,
    "folder_owner": accounts.is_folder_owner,
    "bank_account": bank_account,
    "long_ago": is_long_ago,
    **CREDENTIAL_VALIDATORS,
}
# These turn a match down as a whole. For the others, the engine goes on to try the match's shorter pieces.
JUDGE_WHOLE = frozenset(_OF_WHOLE_MATCHES)

VALIDATORS: dict[str, Callable[[str], bool]] = {
    "luhn": luhn,
    "resident_id": resident_id,
    "iban": iban_checksum,
    "bank_card": bank_card,
    "ssn": ssn,
    "plate": plate,
    "ipv4": ipv4,
    "ipv6": ipv6,
    "phone": is_possible_phone,
    "national_phone": is_national_phone,
    "phone_length": has_phone_length,
    "five_digits": has_five_digits,
    "vin": numbers.is_vin,
    "singapore_id": numbers.is_singapore_id,
    "hong_kong_or_taiwan_id": numbers.is_hong_kong_or_taiwan_id,
    **_OF_WHOLE_MATCHES,
}
