"""What keys, headings and cells do to the candidates: rules that take whole fields, and the ends of cells."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from masking.matching.findings import Candidate, Reason
from masking.matching.matchers import Matcher
from masking.matching.overlaps import all_touching, resolve
from masking.text.fields.field_map import Bounds, KeyedValue
from masking.text.fields.headings import endings, heading_words
from masking.text.fields.table_lines import unheaded_cells
from masking.text.offsets import Span
from masking.text.view import View, plain

_MADE_OF_WORDS = frozenset({"NAME", "ADDRESS"})
_HAS_DIGIT = re.compile(rb"\d").search
_HAS_WORD = re.compile(rb"[0-9A-Za-z\x80-\xff]").search
_MAY_CROSS_CELLS = re.compile(rb"[,;]\S|[\t|]|\n\d+\Z").search
_NOT_WORDS = b" _-:."
_SHORT_NUMBER = 4


class _Meaning(NamedTuple):
    """What a heading says about the values under it."""

    matcher: Matcher | None = None  # The rule that takes them.
    needs_company: bool = False  # A bare `name` may be a product's.
    rules_out: frozenset[str] = frozenset()  # Classes that a detector should not report there.


_NO_MEANING = _Meaning()


class FieldRules:
    """The rules whose detector is `fields`. The longest entry that ends a heading decides what it means."""

    def __init__(self, matchers: Sequence[Matcher]) -> None:
        self._meanings: dict[str, _Meaning] = {}
        for matcher in matchers:
            for entry in plain(matcher.rule.context_against):
                rules_out = self._meanings.get(word := _joined(entry), _NO_MEANING).rules_out
                self._meanings[word] = _Meaning(rules_out=rules_out | {matcher.rule.data_class})
        for matcher in reversed(matchers):  # The highest priority has the last word.
            for entry in plain(matcher.rule.context_for):
                rules_out = self._meanings.get(word := _joined(entry), _NO_MEANING).rules_out
                self._meanings[word] = _Meaning(matcher, entry.endswith(b"?"), rules_out)

    def __bool__(self) -> bool:
        return bool(self._meanings)

    def apply(
        self, view: View, candidates: list[Candidate], dropped: list[Candidate] | None
    ) -> list[Candidate]:
        keys = {(field.parent, field.heading) for field in view.field_map.fields}
        meanings = {key: meaning for key in keys if (meaning := self._meaning(*key)) is not _NO_MEANING}
        if any(meaning.rules_out for meaning in meanings.values()):
            ruled_out = [c for c in candidates if c.rule.detector and _is_ruled_out(view, c, meanings)]
            if dropped is not None:
                dropped += [replace(candidate, reason=Reason.CONTEXT_AGAINST) for candidate in ruled_out]
            gone = set(map(id, ruled_out))
            candidates = [candidate for candidate in candidates if id(candidate) not in gone]
        if not any(meaning.matcher for meaning in meanings.values()):
            return candidates
        return candidates + list(_whole_fields(view, meanings, resolve(view.data, candidates), dropped))

    def _meaning(self, parent: bytes, heading: bytes) -> _Meaning:
        words = heading_words(heading)
        for path in (heading_words(parent) + words, words) if parent else (words,):
            for ending, is_whole in endings(path):
                if (meaning := self._meanings.get(ending)) and (is_whole or not meaning.needs_company):
                    return meaning
        return _NO_MEANING


def _joined(entry: bytes) -> str:
    return "".join(heading_words(entry))


_Meanings = dict[tuple[bytes, bytes], _Meaning]


def _is_ruled_out(view: View, candidate: Candidate, meanings: _Meanings) -> bool:
    field = view.field_map.at(candidate.start)
    if field is None or field.bounds is Bounds.PROSE or not field.aligned or candidate.end > field.end:
        return False
    return candidate.rule.data_class in meanings.get((field.parent, field.heading), _NO_MEANING).rules_out


def _whole_fields(
    view: View, meanings: _Meanings, found: list[Candidate], dropped: list[Candidate] | None
) -> Iterator[Candidate]:
    personal: set[int] = set()  # Records.
    doubtful: list[tuple[KeyedValue, Candidate]] = []
    votes: Counter[tuple[int, bytes]] = Counter()  # In a doubtful column, cells found less cells not found.
    by_span = {(c.start, c.end): c for c in found}
    for field in view.field_map.fields:
        matcher, needs_company, _ = meanings.get((field.parent, field.heading), _NO_MEANING)
        if matcher is None:
            continue
        rule, value = matcher.rule, view.data[field.start : field.end]
        exact = by_span.get((field.start, field.end))  # The usual case, which needs no search.
        others = [exact] if exact else all_touching(found, field.start, field.end)
        if needs_company:
            votes[field.record, field.heading] += (
                1 if any(o.rule.data_class == rule.data_class for o in others) else -1
            )
        if _is_covered(view.data, field, rule.data_class, others):
            personal.update(() if needs_company else (field.record,))
        elif reason := matcher.reject_value(value) or _repeats_heading(value, field):
            if dropped is not None:
                dropped.append(Candidate(field.start, field.end, rule, reason))
        elif needs_company:
            if field.bounds is Bounds.CELL or not value.islower():  # `name: nginx` is a program's.
                doubtful.append((field, Candidate(field.start, field.end, rule, Reason.CONTEXT)))
        else:
            personal.add(field.record)
            yield Candidate(field.start, field.end, rule, Reason.CONTEXT)
    yield from (
        c for field, c in doubtful if field.record in personal or votes[field.record, field.heading] >= 0
    )


def _repeats_heading(value: bytes, field: KeyedValue) -> Reason | None:
    """As in `first_name=first_name`, or in a file of translations."""
    same = value.lower().translate(None, _NOT_WORDS) == field.heading.lower().translate(None, _NOT_WORDS)
    return Reason.EXCEPTION if same else None


def _is_covered(data: bytes, field: KeyedValue, data_class: str, others: Sequence[Candidate]) -> bool:
    """Whether other rules have found the value, and with edges that are more exact than the field's."""
    # Another class doesn't count: it may be one that the entry point leaves visible.
    others = [other for other in others if other.rule.data_class == data_class]
    if not others or (others[0].start <= field.start and field.end <= others[0].end):
        return bool(others)
    edges = [field.start, *(edge for other in others for edge in (other.start, other.end)), field.end]
    rest = b"".join(data[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    in_prose = field.bounds is Bounds.PROSE
    if data_class == "NAME" or (data_class == "ADDRESS" and not in_prose):
        return not _HAS_WORD(rest)
    return (in_prose and data_class not in _MADE_OF_WORDS) or not _HAS_DIGIT(rest)


def end_with_cells(view: View, candidates: list[Candidate]) -> list[Candidate]:
    """Cuts each candidate that runs over several cells of a table into one for each cell."""
    data, has_cells, kept = view.data, view.field_map.has_cells, []
    for candidate in candidates:
        if has_cells or (candidate.rule.detector and _MAY_CROSS_CELLS(data, candidate.start, candidate.end)):
            kept += _pieces(view, candidate)
        else:
            kept.append(candidate)
    return kept


def _pieces(view: View, candidate: Candidate) -> list[Candidate]:
    data, start, end = view.data, candidate.start, candidate.end
    if (field := view.field_map.at(start)) and end <= field.end:
        return [candidate]
    fields = view.field_map.touching(start, end)
    cells: list[Span] = [(field.start, field.end) for field in fields if field.bounds is Bounds.CELL]
    if not cells and candidate.rule.detector and _MAY_CROSS_CELLS(data, start, end):
        cells = [(a, b) for a, b in unheaded_cells(view.literal_signs(), start) if a < end and b > start]
    if not cells or (cells[0][0] <= start and end <= cells[0][1]):
        return [candidate]
    cuts = [start, *(edge for cell in cells for edge in cell if start < edge < end), end]
    pieces = []
    for first, last in pairwise(cuts):
        text = data[first:last].strip(b' \t\r\n,;|"')
        # A detector takes a row's ID or a quantity for a house number.
        opens_row = data[first - 1 : first] in (b"\n", b"")
        is_count = text.isdigit() and (opens_row or (bool(fields) and len(text) <= _SHORT_NUMBER))
        if _HAS_WORD(text) and not (candidate.rule.detector and is_count):
            first = data.index(text, first)
            pieces.append(replace(candidate, start=first, end=first + len(text)))
    return pieces
