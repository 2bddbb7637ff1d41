"""Finds credentials in text that people type into the admin, so that none is stored or put in a URL."""

import re
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import cache, lru_cache
from itertools import islice

from django.db.models import F
from django.utils.translation import gettext as _
from msgspec.structs import replace

from masking.errors import MaskingError
from masking.matching.ruleset import Ruleset
from masking.packs.loader import builtin_rules
from masking.rule import CREDENTIAL, RuleSpec
from rules.common.errors import Refused
from rules.models import RuleVersion

# Looser than a rule for tickets could be: part of one of our own keys counts too. A key's label is shorter.
_OWN_KEY = RuleSpec(id="own-key", data_class=CREDENTIAL, pattern="piigw_[0-9a-f]{12,}", boundary="none")
# A character class, an escape such as \d, a group or a count: `password=\S{8,}` holds no password.
_PATTERN_SYNTAX = re.compile(r"\[.+\]|\[\^|\\[dDwWsSpPb]|\(\?|\{\d+,?\d*\}|\.[*+]")
_TEXTS_PER_SCAN = 200


class CredentialTyped(Refused):
    """`holds` tells whether a text holds what was found, so that a form can point to the field."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        super().__init__(_("This holds a credential. Take it out, and rotate it if it is real."))
        found = tuple(secrets)
        self.holds: Callable[[str], bool] = lambda text: any(secret in text for secret in found)


class Guard:
    """The package's credential rules and the live ones. It needs no release, which may be damaged."""

    def __init__(self) -> None:
        live = RuleVersion.objects.filter(rule__live=F("pk"), rule__data_class=CREDENTIAL)
        shipped = [rule.id for rule in _of_package().rules]
        others = live.exclude(from_package=True, rule__slug__in=shipped).order_by("pk").select_related("rule")
        self._rulesets = [_of_package(), _compiled(tuple(version.engine_rule() for version in others))]

    def with_rules(self, ruleset: Ruleset) -> "Guard":
        wider = copy(self)
        wider._rulesets = [*self._rulesets, ruleset]
        return wider

    def secrets_in(self, texts: Iterable[str]) -> Iterator[str]:
        remaining = iter(dict.fromkeys(texts))
        while batch := list(islice(remaining, _TEXTS_PER_SCAN)):
            # Together they are quick to clear, but the end of one could pass for the label of the next.
            if len(batch) == 1 or self._found("\n".join(batch)):
                for text in batch:
                    yield from self._found(text)

    def secrets_in_patterns(self, patterns: Iterable[str]) -> Iterator[str]:
        spellings = (
            s for pattern in patterns for s in (pattern, re.sub(r"\\([^\w\[\]{}(])", r"\1", pattern))
        )
        return (secret for secret in self.secrets_in(spellings) if not _PATTERN_SYNTAX.search(secret))

    def _found(self, text: str) -> list[str]:
        try:
            found = [finding for ruleset in self._rulesets for finding in ruleset.find_credentials(text)]
        except MaskingError:  # What can't be checked counts as a credential.
            return [text]
        return [text[finding.start : finding.end] for finding in found]


def holds_credential(text: str) -> bool:
    return any(Guard().secrets_in([text]))


@cache
def _of_package() -> Ruleset:
    # As a release holds them, so that the engine can share what it has compiled.
    bare = (replace(rule, owner="", samples=()) for rule in builtin_rules() if rule.data_class == CREDENTIAL)
    return Ruleset([_OWN_KEY, *bare])


@lru_cache(maxsize=1)
def _compiled(rules: tuple[RuleSpec, ...]) -> Ruleset:
    return Ruleset(rules)
