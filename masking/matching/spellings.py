"""Which spellings share a placeholder.

They do only when they are surely one value, and a ticket can't be about their difference. A placeholder
restores to one spelling, so `Mcdonald` and `McDonald` each need their own.
"""

import ipaddress
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from phonenumbers import ndd_prefix_for_region, region_code_for_country_code

from masking.detectors.phones import split_phone
from masking.matching.placement import Placement
from masking.rule import LINK

_GROUPED = frozenset(
    {"ID_CARD", "BANK_CARD", "IBAN", "SSN", "PASSPORT", "PLATE", "BANK_ACCOUNT", "GOVERNMENT_ID", "DEVICE_ID"}
)
_SEPARATORS = b" \t\r\n-."
_NOT_DIGITS = bytes(byte for byte in range(256) if byte not in b"0123456789")
_GROUPS = re.compile(r"\d+").findall
_IS_PHONE = re.compile(r"[-+\d\s().·/_,*~#]+(?:(?:ext\.?|extension|x|转|轉|分机|分機) ?\d+)?", re.I).fullmatch
_CHINESE_MOBILE = re.compile(r"1[3-9]\d{9}").fullmatch
_CHINESE_LANDLINE = re.compile(r"\(?0(?:10|2\d|[3-9]\d\d)\)?[ -]?\d{3,4}[ -]?\d{4}").fullmatch
_AMERICAN = re.compile(r"\(?[2-9]\d\d[ )./-]*\d{3}[ .-]*\d{4}\b").match


class Phone(NamedTuple):
    country: str
    national: str
    extension: str
    trunk_zero: bool  # Written, and not in the brackets that mark it as optional.
    text: str

    @classmethod
    def read(cls, text: str) -> "Phone":
        country, national, extension = split_phone(text)
        if not country and _CHINESE_MOBILE(national):
            return cls("86", national, extension, False, text)
        return cls(
            country, national, extension, f"0{national}" in "".join(_GROUPS(text.replace("(0)", ""))), text
        )

    def is_local_form_of(self, other: "Phone") -> bool:
        """Digits alone don't say so: (207) 946-0958 is not +44 20 7946 0958."""
        if other.trunk_zero or self.trunk_zero != dials_trunk_zero(other.country):
            return False
        if other.country == "1":
            return _AMERICAN(self.text) is not None
        if self.trunk_zero and other.country == "86" and _CHINESE_LANDLINE(self.text):
            return True
        groups = _GROUPS(self.text.lstrip("(").removeprefix("0"))
        return self.trunk_zero and groups == _GROUPS(other.text)[-len(groups) :]


@cache
def dials_trunk_zero(country: str) -> bool:
    """Whether the country's numbers start with a 0 that callers from abroad leave out."""
    return ndd_prefix_for_region(region_code_for_country_code(int(country)), True) == "0"


def sharing_keys(placements: list[Placement]) -> list[str]:
    """A key for each placement. Those of one class that have the same key share a placeholder."""
    phones = {placement.plain for placement in placements if placement.candidate.rule.data_class == "PHONE"}
    phone_keys = _phone_keys(phones) if len(phones) > 1 else {}
    return [
        phone_keys.get(placement.plain, "")
        if placement.candidate.rule.data_class == "PHONE"
        else _key(placement)
        for placement in placements
    ]


def _key(placement: Placement) -> str:
    rule, data_class = placement.candidate.rule, placement.candidate.rule.data_class
    if data_class in _GROUPED:
        return placement.plain.translate(None, _SEPARATORS).upper().decode().replace("·", "")
    if data_class in (LINK, "EMBEDDED_FILE"):
        return placement.value
    text = " ".join(placement.plain.decode().split())
    if data_class == "IP" and ":" in text:
        with suppress(ValueError):
            return ipaddress.IPv6Address(text).compressed
    return text.lower() if data_class == "EMAIL" or (rule.terms and rule.ignore_case) else text


def _phone_keys(spellings: Iterable[bytes]) -> dict[bytes, str]:
    keys: dict[bytes, str] = {}
    # Only numbers that end alike can be one, and most requests have no two that do.
    alike: defaultdict[bytes, list[bytes]] = defaultdict(list)
    for spelling in spellings:
        keys[spelling] = spelling.decode()
        alike[spelling.translate(None, _NOT_DIGITS)[-5:]].append(spelling)
    for group in alike.values():
        phones = {s: Phone.read(keys[s]) for s in group if len(group) > 1 and _IS_PHONE(keys[s])}
        abroad: defaultdict[str, list[Phone]] = defaultdict(list)
        for phone in phones.values():
            abroad[phone.national] += [phone] * bool(phone.country)
        for spelling, phone in phones.items():
            keys[spelling] = _phone_key(phone, abroad[phone.national])
    return keys


def _phone_key(phone: Phone, abroad: list[Phone]) -> str:
    """`abroad` are the spellings with the same national number that name a country."""
    if not phone.country:
        countries = {other.country for other in abroad[:20] if phone.is_local_form_of(other)}
        if len(countries) != 1:
            return (
                f"{' '.join(_GROUPS(phone.text)) if phone.extension else ''.join(_GROUPS(phone.text))} local"
            )
        phone = phone._replace(country=countries.pop(), trunk_zero=False)
    return f"{phone.country} {'0' * phone.trunk_zero}{phone.national} {phone.extension} international"
