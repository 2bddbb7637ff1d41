"""The engine's codes, in words for rule owners."""

import re
import tomllib
from functools import cache
from pathlib import Path

from django.utils.translation import get_language, to_locale
from django.utils.translation import gettext_lazy as _

from masking.errors import RuleError
from masking.matching.findings import Reason
from masking.packs.loader import builtin_rules

FIELDS = {
    "data_class": _("Data class"),
    "description": _("Description"),
    "pattern": _("Pattern"),
    "fragments": _("Fragments"),
    "terms": _("Terms"),
    "detector": _("Detector"),
    "threshold": _("Threshold"),
    "ignore_case": _("Ignore letter case"),
    "boundary": _("Boundary"),
    "validator": _("Validator"),
    "context_for": _("Context words for"),
    "needs_context": _("Only find a value beside one of these words"),
    "needs_label": _("Only find a value whose own label, key or heading is one of these words"),
    "context_waives_validator": _("Beside one of these words, keep a value that fails the validator"),
    "context_against": _("Context words against"),
    "exceptions": _("Exceptions"),
    "yields_to": _("Masked, not refused, inside"),
    "priority": _("Priority"),
}

BOUNDARIES = {
    "alphanumeric": _("No letter or digit may touch the value"),
    "digit": _("No digit may touch it"),
    "word": _("It may not cut a word or a number"),
    "token": _("No letter, digit, hyphen or underscore may touch it"),
    "number": _("It may touch a word, but not be part of a longer number or code"),
    "code": _("It may not be part of a longer code, or be joined to one by a hyphen or a dot"),
    "dotted": _("It may not be part of a longer dotted number"),
    "key": _("No letter or digit may touch it, and it may not lie inside base64"),
    "none": _("Anything may touch it"),
}

DETECTORS = {
    "names": _("Personal names"),
    "addresses": _("Postal addresses"),
    "fields": _("Every value under a key or column heading"),
    "files": _("Files embedded in text"),
}

VALIDATORS = {
    "luhn": _("A Luhn check digit"),
    "resident_id": _("A resident ID number's birth date and check character"),
    "iban": _("An IBAN's check digits"),
    "bank_card": _("A bank card's prefix, length and check digit"),
    "ssn": _("A possible Social Security number"),
    "plate": _("A possible Chinese number plate"),
    "ipv4": _("An IPv4 address, and not a version number"),
    "ipv6": _("An IPv6 address"),
    "phone": _("A phone number's country code and length"),
    "national_phone": _("A phone number without a country code"),
    "phone_length": _("As many digits as a phone number has"),
    "five_digits": _("At least five digits"),
    "long_ago": _("A date in a year from 1920 to 2009"),
    "vin": _("A vehicle identification number's check character"),
    "singapore_id": _("A Singapore identity number's check letter"),
    "hong_kong_or_taiwan_id": _("A Hong Kong or Taiwan identity number's check digit"),
    "bank_account": _("A bank account number, and not a card number"),
    "private_link": _("A link that grants access or identifies its holder"),
    "opaque_link": _("A link that holds an opaque value"),
    "access_code": _("A keypad code, or something like a password"),
    "shared_code": _("A sentence that gives the code of a door, a locker or a device"),
    "code_statement": _("A sentence that gives the code or PIN of something"),
    "licence_key": _("A licence key, and not a filler for one"),
    "mention": _("A person's handle, and not a decorator or a package"),
    "user_name": _("A user name, and not a remark or a system account"),
    "handle": _("Something that looks like a person's handle"),
    "folder_owner": _("The name of a person's home folder"),
    "provider_key": _("Credential: a key, and not a placeholder for one"),
    "mixed_case_key": _("Credential: a key that looks random"),
    "access_key_id": _("Credential: an access key's ID"),
    "token": _("Credential: an opaque token"),
    "session_cookie": _("Credential: a session cookie"),
    "basic_login": _("Credential: an encoded user name and password"),
    "encoded_private_key": _("Credential: an encoded private key"),
    "password": _("Credential: a password in a sentence"),
    "whole_password": _("Credential: a password that stands alone"),
    "url_password": _("Credential: a password in a URL"),
    "unannounced_password": _("Credential: a password right after the word"),
    "strong_password": _("Credential: a strong password"),
    "form_password": _("Credential: a password in a form"),
    "passphrase": _("Credential: a passphrase"),
    "header_value": _("Credential: the value of an authorisation header"),
    "secret": _("Credential: the value of a secret setting"),
    "password_statement": _("Credential: a sentence that gives a password"),
    "pin_statement": _("Credential: a sentence that gives a PIN"),
    "password_aside": _("Credential: a password given in passing"),
    "password_column": _("Credential: a table's column of passwords"),
    "secret_statement": _("Credential: a sentence that gives a secret"),
    "token_assignment": _("Credential: a token assigned to a name"),
}

CHOICES = {"boundary": BOUNDARIES, "detector": DETECTORS, "validator": VALIDATORS}

REASONS = {
    Reason.MATCHED: _("It matches the rule."),
    Reason.CONTEXT: _("It matches, and a context word is near."),
    Reason.TYPO: _("It fails the validator, but a context word says that it is a typo."),
    Reason.REPEATED: _("The same value was found elsewhere in the text."),
    Reason.BOUNDARY: _("It is part of a longer word, number or code."),
    Reason.VALIDATOR: _("It fails the validator."),
    Reason.NO_CONTEXT: _("None of the rule's context words is near."),
    Reason.CONTEXT_AGAINST: _("A context word against comes just before it."),
    Reason.EXCEPTION: _("It is one of the rule's exceptions."),
    Reason.OVERLAP: _("Another value covers it."),
    Reason.PUBLIC: _("It is one of the company's public details."),
}

_ADVICE = {
    "bad_pattern": _(
        "The pattern can't be read. Check its brackets, and put a backslash before any of "
        "( ) [ ] . + * ? meant literally."
    ),
    "unsupported": _(
        "Lookahead, lookbehind, backreferences and \\A \\z \\Z \\C \\u are not supported. Use the boundary "
        "and the context words, and \\p{Han} for a Chinese character."
    ),
    "matches_empty": _("The pattern matches empty text. Require at least one character: + in place of *."),
    "one_source": _("Give exactly one of a pattern, a term list and a detector."),
    "context_missing": _("This rule relies on context words. Add at least one."),
    "blank_entry": _("A context word is blank. Remove it."),
    "too_many_terms": _("The list has too many terms. Split it between two rules."),
    "term_too_long": _("A term is too long. Put one term on each line."),
    "bad_data_class": _("Write the data class in capitals, digits and underscores, such as MEMBER_ID."),
    "unknown_choice": _("This version of the gateway has no such choice. The form lists those that it has."),
    "bad_threshold": _("Give a threshold between 0 and 1."),
    "bad_yield": _("Only a credential rule can yield, and only to a class that is masked, such as LINK."),
    "unknown_fragment": _("The pattern uses a fragment that isn't defined. Check its name."),
    "fragment_loop": _("A fragment uses itself, or fragments are nested too deeply."),
    "fragments_too_long": _("With its fragments written out, the pattern is too long."),
    "bad_pack": _("This is not a rule pack as Export writes it. Check its syntax and its field names."),
    "bad_format": _("The pack has a format that this version can't read. Upgrade the gateway first."),
    "duplicate_id": _("The pack has this ID twice. Keep one."),
    "bad_mark": _("Put each expected value between << and >>."),
}


def advice(error: RuleError) -> str:
    """The engine writes English, and can be more exact than its reason code."""
    if get_language() == "en" or error.reason not in _ADVICE:
        return error.message
    places = [_("line %(number)s") % {"number": n} for n in re.findall(r"\bline (\d+)", error.message)]
    places += re.findall(r"(?:field `|`\$\.)(\w+)", error.message)
    return f"{_ADVICE[error.reason]} ({', '.join(places)})" if places else str(_ADVICE[error.reason])


def description(text: str) -> str:
    """A built-in rule's description in the reader's language. Any other stays as its owner wrote it."""
    return _descriptions(get_language() or "en").get(text, text)


@cache
def _descriptions(language: str) -> dict[str, str]:
    path = Path(__file__).parents[1] / "locale" / to_locale(language) / "descriptions.toml"
    by_id = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return {rule.description: by_id[rule.id] for rule in builtin_rules() if rule.id in by_id}
