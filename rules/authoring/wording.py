"""The engine's codes, in words for rule owners."""

from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from masking.errors import RuleError
from masking.matching.findings import Reason

FIELDS = {
    "data_class": _("Data class"),
    "description": _("Description"),
    "pattern": _("Pattern"),
    "terms": _("Terms"),
    "detector": _("Detector"),
    "threshold": _("Threshold"),
    "ignore_case": _("Ignore letter case"),
    "boundary": _("Boundary"),
    "validator": _("Validator"),
    "context_for": _("Context words for"),
    "needs_context": _("Only find a value beside one of these words"),
    "context_waives_validator": _("Beside one of these words, keep a value that fails the validator"),
    "context_against": _("Context words against"),
    "exceptions": _("Exceptions"),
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

DETECTORS = {"names": _("Personal names"), "addresses": _("Postal addresses")}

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
    "bad_mark": _("Put each expected value between << and >>."),
}


def advice(error: RuleError) -> str:
    """The engine writes English, and can be more exact than its reason code."""
    return error.message if get_language() == "en" else str(_ADVICE.get(error.reason, error.message))
