"""A value found once is hidden wherever else it stands on its own."""

from collections import defaultdict
from collections.abc import Sequence

from masking.detectors.registry import name_inside_word
from masking.matching.findings import Candidate, Reason
from masking.matching.matchers import MATCHED
from masking.matching.occurrences import Occurrences, national_forms, same_words, stands_alone, widen
from masking.rule import RuleSpec
from masking.text.view import View

_HAVE_SHORT_FORMS = frozenset({"PHONE", "ACCOUNT"})
_TWO_HAN = 6  # Bytes.
_LOOKUPS = 50  # Each is slow. Beyond this many in a request, a name simply spreads.


def find_repeats(view: View, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Other occurrences of the candidates' values, where their own rules did not fire."""
    data, values = view.data, _values(view.data, candidates)
    if not values:
        return []
    # Nearly every occurrence is a candidate already. These are their starts, by class and by end.
    starts: defaultdict[str, dict[int, int]] = defaultdict(dict)
    for candidate in candidates:
        starts[candidate.rule.data_class][candidate.end] = candidate.start
    reached: dict[tuple[bytes, str], int] = {}  # A value such as 1111 1111 overlaps itself.
    in_word: dict[bytes, bool] = {}
    found = []
    for start, end, value in Occurrences(values).find(data):
        for data_class in values[value]:
            if starts[data_class].get(end, end) <= start or start < reached.get((value, data_class), 0):
                continue
            rule = values[value][data_class]
            if not _is_repeat(view, start, end, value, rule):
                continue
            if not (data_class == "NAME" and _inside_word(data, start, end, in_word)):
                reached[value, data_class] = end
                found.append(Candidate(*widen(data, start, end, value), rule, Reason.REPEATED))
    return found


def _values(data: bytes, candidates: Sequence[Candidate]) -> dict[bytes, dict[str, RuleSpec]]:
    """Each value to look for, with a rule for each class that it was found as."""
    values: dict[bytes, dict[str, RuleSpec]] = {}
    last = None
    for candidate in candidates:
        rule = candidate.rule
        if rule is not last:
            last, data_class, finds_its_own = rule, rule.data_class, _finds_its_own(rule)
        if finds_its_own and candidate.reason is MATCHED:
            continue
        value = data[candidate.start : candidate.end]
        if data_class in values.get(value, ()):
            continue
        # One character says too little, and so does the 12 in a column of flat numbers.
        if len(value) <= 4 and (len(value.decode()) == 1 or (rule.detector and not value.isalpha())):
            continue
        values.setdefault(value, {})[data_class] = rule
        if data_class in _HAVE_SHORT_FORMS and not value.isdigit():
            for form in national_forms(value) if data_class == "PHONE" else _bare_handle(value):
                values.setdefault(form, {}).setdefault(data_class, rule)
    return values


def _bare_handle(account: bytes) -> list[bytes]:
    """`@bob_99` is also `bob_99`, but `@Spotify` says nothing about the word."""
    return [account[1:]] if account.startswith(b"@") and not account[1:].isalpha() else []


def _finds_its_own(rule: RuleSpec) -> bool:
    """Whether the rule fires on a value wherever it stands. A phone or a handle has other forms."""
    if rule.detector or rule.context_against or rule.data_class in _HAVE_SHORT_FORMS:
        return False
    sources = (rule.pattern, *(source for _, source in rule.fragments))
    return rule.boundary != "code" and not any("<value>" in source for source in sources)


def _is_repeat(view: View, start: int, end: int, value: bytes, rule: RuleSpec) -> bool:
    found = view.data[start:end]
    if rule.data_class == "IP":
        return found == value and stands_alone(view, start, end, "dotted")
    if view.field_map.has_cells and len(view.field_map.touching(start, end)) > 1:
        return False
    # The name Will is not the word will.
    if rule.detector and value.isalpha() and found not in (value, value.upper(), value.capitalize()):
        return False
    return same_words(value, found) and stands_alone(view, start, end, "alphanumeric")


def _inside_word(data: bytes, start: int, end: int, answers: dict[bytes, bool]) -> bool:
    """Chinese has no word edges, so the dictionary decides for a name of two characters."""
    if end - start != _TWO_HAN or data[start:end].isascii():
        return False
    pieces = data[max(start - _TWO_HAN, 0) : start], data[start:end], data[end : end + _TWO_HAN]
    if (place := b"".join(pieces)) not in answers and len(answers) < _LOOKUPS:
        answers[place] = name_inside_word(*(piece.decode(errors="ignore") for piece in pieces))
    return answers.get(place, False)
