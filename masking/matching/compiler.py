"""Checks a rule's fields and compiles it."""

from weakref import WeakValueDictionary

from masking.detectors.registry import DETECTORS, FIELDS
from masking.errors import RuleError, ScanError
from masking.matching.boundaries import BOUNDARIES
from masking.matching.matchers import DetectorMatcher, Matcher
from masking.matching.pattern_matcher import PatternMatcher
from masking.matching.term_matcher import TermMatcher
from masking.matching.validators import VALIDATORS
from masking.placeholders import DATA_CLASS
from masking.rule import CREDENTIAL, RuleSpec
from masking.text.view import plain

MAX_TERMS = 100_000
MAX_TERM_LENGTH = 200

# A new release shares most of its rules with the one being served.
_in_use: WeakValueDictionary[RuleSpec, Matcher] = WeakValueDictionary()


def compile_rule(rule: RuleSpec) -> Matcher:
    matcher = _in_use.get(rule)
    if matcher is None:
        try:
            _check(rule)
            _check_terms(rule)
            matcher = _in_use[rule] = _kind(rule)(rule)
        except RuleError as error:
            raise RuleError(error.field, error.reason, error.message, rule.id) from None
        except (ScanError, UnicodeEncodeError):
            message = "The rule holds a broken character. Type its text again."
            raise RuleError("terms" if rule.terms else "pattern", "bad_pattern", message, rule.id) from None
    return matcher


def _kind(rule: RuleSpec) -> type[Matcher]:
    if rule.detector:
        return Matcher if rule.detector == FIELDS else DetectorMatcher
    return PatternMatcher if rule.pattern else TermMatcher


def _check(rule: RuleSpec) -> None:
    if not DATA_CLASS.fullmatch(rule.data_class):
        message = "Write the data class in capitals, digits and underscores, such as MEMBER_ID."
        raise RuleError("data_class", "bad_data_class", message)
    if bool(rule.pattern) + bool(rule.terms) + bool(rule.detector) != 1:
        raise RuleError("pattern", "one_source", "Give exactly one of a pattern, a term list and a detector.")
    for field, choices in (("boundary", BOUNDARIES), ("validator", VALIDATORS), ("detector", DETECTORS)):
        choice = getattr(rule, field)
        if choice not in choices and (choice or field == "boundary"):
            raise RuleError(field, "unknown_choice", f"Choose a {field} from: {', '.join(sorted(choices))}.")
    if not 0 <= rule.threshold <= 1:
        raise RuleError("threshold", "bad_threshold", "Give a threshold between 0 and 1.")
    needs_words = rule.needs_context or rule.needs_label or rule.context_waives_validator
    if (needs_words or rule.detector == FIELDS) and not rule.context_for:
        raise RuleError(
            "context_for", "context_missing", "This rule relies on context words. Add at least one."
        )
    for field in ("context_for", "context_against"):
        if not all(plain(getattr(rule, field))):
            raise RuleError(field, "blank_entry", "A context word is blank. Remove it.")
    if rule.yields_to and (rule.data_class != CREDENTIAL or CREDENTIAL in rule.yields_to):
        message = "Only a credential rule can yield, and only to a class that is masked, such as LINK."
        raise RuleError("yields_to", "bad_yield", message)


def _check_terms(rule: RuleSpec) -> None:
    if len(rule.terms) > MAX_TERMS:
        raise RuleError("terms", "too_many_terms", f"A list holds at most {MAX_TERMS:,} terms. Split it.")
    if any(len(term) > MAX_TERM_LENGTH for term in rule.terms):
        raise RuleError("terms", "term_too_long", f"A term has at most {MAX_TERM_LENGTH} characters.")
