"""What the spellings of one value have in common, so that they share a placeholder."""

import ipaddress
from contextlib import suppress

from masking.detectors.phones import split_phone
from masking.rule import RuleSpec

_GROUPED = frozenset({"ID_CARD", "BANK_CARD", "IBAN", "SSN", "PASSPORT", "PLATE"})
_SEPARATORS = b" \t\r\n-."


class Keys:
    """One for each request, since a number without a country code takes the first that it was seen with."""

    def __init__(self) -> None:
        self._countries: dict[str, str] = {}

    def key(self, rule: RuleSpec, value: bytes) -> str:
        if rule.data_class in _GROUPED:
            return value.translate(None, _SEPARATORS).upper().decode().replace("·", "")
        text = value.decode()
        if rule.data_class == "PHONE":
            return self._phone(text)
        if rule.data_class == "IP" and ":" in text:
            with suppress(ValueError):
                return ipaddress.IPv6Address(text).compressed
        if rule.ignore_case or rule.detector or rule.data_class == "EMAIL":
            return " ".join(text.lower().split())
        return text

    def _phone(self, text: str) -> str:
        country, national, extension = split_phone(text)
        if len(national) < 5:
            return text
        if country and self._countries.setdefault(national, country) != country:
            national = f"+{country}{national}"
        return f"{national}x{extension}" if extension else national
