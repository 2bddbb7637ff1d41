"""One request, from its messages to their masked texts: block, resolve, replace."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType

import msgspec

from masking.errors import Blocked, BlockedFinding, ScanError
from masking.matching.findings import Candidate
from masking.matching.known import KnownValue, find_known
from masking.matching.overlaps import covering, merge, resolve
from masking.matching.placement import Placement, place, settle, unyielding
from masking.matching.ruleset import Ruleset
from masking.matching.spellings import sharing_keys
from masking.rule import CREDENTIAL, Action, RuleSpec
from masking.text.formats.json_text import JsonText, is_json, quote_for_number
from masking.text.view import View
from masking.vault import Vault

# A placeholder is some 50 characters, so a one-digit known value could multiply a request.
MAX_GROWTH = 4
GROWTH_ALLOWANCE = 256 * 1024  # Characters, for a request of any size.
_PLACEHOLDER_LENGTH = 50

_REPLACE = Action.REPLACE  # Reading a member from an enum is slow.


class Masked(msgspec.Struct):
    texts: list[str]
    vault: Vault
    hits: dict[str, int]  # By rule ID: values replaced.
    exposed: dict[str, int]  # By rule ID: values left in the text, because their class is not onboarded.

    def __repr__(self) -> str:
        return "<Masked>"


def mask(
    ruleset: Ruleset,
    messages: Sequence[Sequence[str]],
    actions: Mapping[str, Action] = MappingProxyType({}),
    known_values: Sequence[KnownValue] = (),
) -> Masked:
    """Each message is a sequence of text parts. A class that `actions` doesn't name is replaced."""
    view = ruleset.view(messages)
    candidates = _values_or_refusal(ruleset, view)
    known, read_literally = _known(ruleset, view, messages, known_values) if known_values else ([], [])

    exposed: list[Candidate] = []
    blocked: list[Candidate] = []
    if special := {name: action for name, action in actions.items() if action != _REPLACE}:
        # Set aside before overlaps are resolved, so that they can't shield another class.
        exposed = [c for c in candidates if special.get(c.rule.data_class) == Action.NOT_ONBOARDED]
        blocked = [c for c in candidates if special.get(c.rule.data_class) == Action.BLOCK]
        if exposed or blocked:
            candidates = [c for c in candidates if c.rule.data_class not in special]

    findings = resolve(view.data, known + candidates)
    _refuse(view, [candidate for candidate in blocked if not _is_overruled(candidate, findings, known)])
    placements = place(view, findings)
    if read_literally or not view.document.is_verbatim:
        placements = settle(read_literally + placements)

    masked = _replace(view, placements)
    if exposed:
        left = settle(place(view, resolve(view.data, exposed)))
        masked.exposed = dict(
            Counter(p.candidate.rule.id for p in left if not covering(placements, p.start, p.end))
        )
    return masked


def _values_or_refusal(ruleset: Ruleset, view: View) -> list[Candidate]:
    credentials = ruleset.credentials(view)
    if not any(credential.rule.yields_to for credential in credentials):
        _refuse(view, credentials)
    values = ruleset.values(view)
    if credentials:
        _refuse(view, unyielding(view, credentials, values))
    return values


def _known(
    ruleset: Ruleset, view: View, messages: Sequence[Sequence[str]], known_values: Sequence[KnownValue]
) -> tuple[list[Candidate], list[Placement]]:
    """The known values in the view, and those that only a literal reading shows."""
    entries = [(entry.value,) for entry in known_values]
    listed = View(entries)
    if secrets := ruleset.credentials(listed):
        _refuse(listed, unyielding(listed, secrets, ruleset.values(listed)), len(messages))
    known = _known_or_refusal(view, listed, known_values)
    if view.is_literal and listed.is_literal:
        return known, []
    # What was read as an escape or a digit may be part of a name: CORP\tom, 王五一二三….
    options = ruleset.reading_options._replace(literal=True)
    literal = View(messages, options)
    return known, place(literal, _known_or_refusal(literal, View(entries, options), known_values))


def _known_or_refusal(view: View, listed: View, known_values: Sequence[KnownValue]) -> list[Candidate]:
    known = resolve(view.data, find_known(view, listed, known_values))
    _refuse(view, [candidate for candidate in known if candidate.rule.data_class == CREDENTIAL])
    if len(known) * _PLACEHOLDER_LENGTH > MAX_GROWTH * len(view.source) + GROWTH_ALLOWANCE:
        raise ScanError(
            f"The known values occur so often that their placeholders would make the request more than "
            f"{MAX_GROWTH} times as long. Leave out very short ones, such as a single digit."
        )
    return known


def _is_overruled(blocked: Candidate, findings: list[Candidate], known: list[Candidate]) -> bool:
    """An ID number that happens to pass the card check is still an ID number."""
    cover = covering(findings, blocked.start, blocked.end)
    if cover and cover.rule.priority > blocked.rule.priority:
        return True
    return covering(known, blocked.start, blocked.end) is not None


def _refuse(view: View, candidates: list[Candidate], first_index: int = 0) -> None:
    """Raises Blocked if there is any candidate. `first_index` is the number of the view's first message."""
    if not candidates:
        return
    findings: dict[tuple[int, int, int], BlockedFinding] = {}
    for placement in sorted(settle(place(view, merge(candidates))), key=lambda p: -p.candidate.rule.priority):
        index, start, end = span = view.document.caller_span(placement.start, placement.end)
        findings.setdefault(span, BlockedFinding(placement.candidate.rule, first_index + index, start, end))
    raise Blocked(list(findings.values()))


def _replace(view: View, placements: list[Placement]) -> Masked:
    masked = Masked([], Vault(), {}, {})
    hits, placeholder, keys = masked.hits, masked.vault.placeholder, sharing_keys(placements)
    starts, done = [placement.start for placement in placements], 0
    for message, offset in zip(view.document.sent, view.document.message_starts, strict=False):
        count = bisect_left(starts, offset + len(message), done)
        found = zip(placements[done:count], keys[done:count], strict=True)
        pieces: list[str] = []
        position = 0
        slots = _json_slots if count > done and is_json(message) else _text_slots
        for start, end, rule, key, value, quote in slots(message, offset, found):
            pieces += message[position:start], quote, placeholder(rule.data_class, key, value), quote
            hits[rule.id] = hits.get(rule.id, 0) + 1
            position = end
        pieces.append(message[position:])
        masked.texts.append("".join(pieces))
        done = count
    return masked


# A span of the message, its rule, sharing key and value, and the quote that its placeholder needs.
_Replacement = tuple[int, int, RuleSpec, str, str, str]


def _text_slots(message: str, offset: int, found: Iterable[tuple[Placement, str]]) -> Iterator[_Replacement]:
    has_json = '":' in message or ";:" in message
    for placement, key in found:
        start, end, value = placement.start - offset, placement.end - offset, placement.value
        quote = quote_for_number(message, start, end) if has_json and value.isdigit() else ""
        yield start, end, placement.candidate.rule, key, value, quote


def _json_slots(message: str, offset: int, found: Iterable[tuple[Placement, str]]) -> Iterator[_Replacement]:
    """A message that is valid JSON stays so."""
    document, reached = JsonText(message), 0
    for start, end, rule, key, value, inner_quote in _text_slots(message, offset, found):
        for slot in document.slots(max(start, reached), end) if end > reached else ():
            reached = slot.end
            if (slot.start, slot.end) == (start, end):
                # JSON inside a string gets escaped quotes.
                quote = '"' if slot.is_bare else inner_quote if inner_quote.startswith("\\") else ""
                yield start, end, rule, key, value, quote
            else:
                piece = document.value(slot)
                yield slot.start, slot.end, rule, piece, piece, '"' if slot.is_bare else ""
