"""The company's own details, such as its hotline, which no rule masks."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from masking.matching.findings import Candidate, Reason
from masking.matching.occurrences import Occurrences, same_words, stands_alone, widen
from masking.matching.overlaps import covering, resolve
from masking.matching.spellings import Phone, dials_trunk_zero
from masking.rule import RuleSpec
from masking.text.view import View, plain

_DETAIL = RuleSpec(id="public-details", data_class="PUBLIC")
_IS_PHONE = re.compile(rb"[+(]*\d[\d\s().-]{3,}\d(?: ?(?:ext\.?|x) ?\d+)?").fullmatch
# In these a dot or a hyphen makes another value: j.smith@ is not jsmith@.
_IS_EXACT = re.compile(rb".*[@/].*|[\d.:a-f]*[.:][\d.:a-f]*[.:][\d.:a-f]*[.:].*", re.IGNORECASE).fullmatch
_SPELLED_AT = re.compile(r" ?[\[({<](?:at|@)[\])}>] ?| at | ?艾特 ?| ?[@#] ?".encode())
_SPELLED_DOT = re.compile(r" ?[\[({<](?:dot|\.)[\])}>] ?| dot | ?(?:点|點|。) ?".encode())
_CHINESE_SERVICE = ("400", "800", "95", "10")


class PublicDetails:
    """A candidate is public only if all of it is. One that merely holds a detail is masked whole."""

    def __init__(self, details: Sequence[str]) -> None:
        forms = [form for form in plain(details) if form]
        self._exact = {form.lower() for form in forms if _IS_EXACT(form)}
        self._phones: defaultdict[str, list[Phone]] = defaultdict(list)
        for form in forms:
            if _IS_PHONE(form) and not _IS_EXACT(form):
                phone = Phone.read(form.decode())
                self._phones[phone.national].append(phone)
        self._occurrences = Occurrences(forms, reusable=True)

    def test(self, view: View) -> Callable[[Candidate], bool]:
        """Gives a test of whether a candidate in this view is public."""
        data, found = view.data, []
        for start, end, detail in self._occurrences.find(data):
            start, end = widen(data, start, end, detail)
            text = data[start:end]
            same = (
                text.lower() == detail.lower() if detail.lower() in self._exact else same_words(detail, text)
            )
            if same and stands_alone(view, start, end, "alphanumeric"):
                found.append(Candidate(start, end, _DETAIL, Reason.PUBLIC))
        places = resolve(data, found)

        def is_public(candidate: Candidate) -> bool:
            if places and covering(places, candidate.start, candidate.end):
                return True
            value, data_class = data[candidate.start : candidate.end], candidate.rule.data_class
            if data_class == "EMAIL":
                return _SPELLED_DOT.sub(b".", _SPELLED_AT.sub(b"@", value.lower())) in self._exact
            return data_class == "PHONE" and bool(self._phones) and self._is_public_phone(value)

        return is_public

    def _is_public_phone(self, value: bytes) -> bool:
        phone = Phone.read(value.decode())
        return any(_same_phone(phone, public) for public in self._phones.get(phone.national, ()))


def _same_phone(one: Phone, other: Phone) -> bool:
    """For two numbers with the same national digits."""
    if one.extension != other.extension:
        return False
    if bool(one.country) == bool(other.country):
        return one.country == other.country and bool(one.country or one.trunk_zero == other.trunk_zero)
    country, local = one.country or other.country, other if one.country else one
    if country == "86" and not local.trunk_zero:
        return local.national.startswith(_CHINESE_SERVICE)
    return local.trunk_zero == dials_trunk_zero(country)
