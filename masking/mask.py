"""One request, from its messages to their masked texts: block, resolve, replace."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice
from types import MappingProxyType

import msgspec

from masking.errors import Blocked, BlockedFinding
from masking.matching.findings import Candidate, Finding, source_spans
from masking.matching.known import KnownValue, find_known
from masking.matching.overlaps import covering, merge, resolve, unyielding
from masking.matching.ruleset import Ruleset
from masking.matching.spellings import Keys
from masking.rule import CREDENTIAL, Action
from masking.text.escapes import is_escaped
from masking.text.view import SEPARATOR, View
from masking.vault import Vault

_REPLACE = Action.REPLACE  # Reading a member from an enum is slow.


class Masked(msgspec.Struct):
    texts: list[str]
    vault: Vault
    hits: dict[str, int]  # By rule ID: values replaced.
    exposed: dict[str, int]  # By rule ID: values left in the text, because their class is not onboarded.
    findings: list[list[Finding]]  # For each message: what was replaced.

    def __repr__(self) -> str:
        return "<Masked>"


def mask(
    ruleset: Ruleset,
    messages: Sequence[Sequence[str]],
    actions: Mapping[str, Action] = MappingProxyType({}),
    known_values: Sequence[KnownValue] = (),
) -> Masked:
    """Each message is a sequence of text parts. A class that `actions` doesn't name is replaced."""
    view = View(messages)
    candidates = _values_or_refusal(ruleset, view)
    known: list[Candidate] = []
    if known_values:
        listed = View([(entry.value,) for entry in known_values])
        if secrets := ruleset.credentials(listed):
            _refuse(listed, unyielding(listed.data, secrets, ruleset.values(listed)), len(messages))
        known = resolve(view.data, find_known(view, listed, known_values))
        _refuse(view, [candidate for candidate in known if candidate.rule.data_class == CREDENTIAL])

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

    masked = _replace(view, findings)
    if exposed:
        visible = [c for c in resolve(view.data, exposed) if not covering(findings, c.start, c.end)]
        masked.exposed = dict(Counter(candidate.rule.id for candidate in visible))
    return masked


def _values_or_refusal(ruleset: Ruleset, view: View) -> list[Candidate]:
    credentials = ruleset.credentials(view)
    if not any(credential.rule.yields_to for credential in credentials):
        _refuse(view, credentials)
    values = ruleset.values(view)
    if credentials:
        _refuse(view, unyielding(view.data, credentials, values))
    return values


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
    merged = sorted(merge(candidates), key=lambda candidate: -candidate.rule.priority)
    findings = []
    for candidate, (start, end) in zip(merged, source_spans(view, merged), strict=True):
        index, offset = view.message_at(start)
        findings.append(BlockedFinding(candidate.rule, first_index + index, start - offset, end - offset))
    raise Blocked(findings)


def _replace(view: View, found: list[Candidate]) -> Masked:
    masked = Masked([], Vault(), {}, {}, [])
    data, hits, key, placeholder = view.data, masked.hits, Keys().key, masked.vault.placeholder
    starts, ends = view.source_spans([c.start for c in found], [c.end for c in found])
    remaining = zip(starts, ends, found, strict=True)
    done = offset = 0
    for message in view.messages:
        pieces: list[str] = []
        findings, position, limit = [], 0, offset + len(message)
        for start, end, candidate in islice(remaining, bisect_left(starts, limit) - done):
            start, end, rule = start - offset, end - offset, candidate.rule
            spelling, plain = message[start:end], data[candidate.start : candidate.end]
            escaped = view.has_escapes and is_escaped(spelling)
            pieces.append(message[position:start])
            pieces.append(placeholder(rule.data_class, key(rule, plain), spelling, escaped))
            findings.append(Finding(start, end, rule))
            hits[rule.id] = hits.get(rule.id, 0) + 1
            position = end
        pieces.append(message[position:])
        masked.texts.append("".join(pieces))
        masked.findings.append(findings)
        done, offset = done + len(findings), limit + len(SEPARATOR)
    return masked
