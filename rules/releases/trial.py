"""The live rules as they would be with one version published."""

from collections.abc import Iterable

from masking.matching.ruleset import Ruleset
from masking.rule import RuleSpec
from rules.models import RuleVersion


def rules_with(rules: Iterable[RuleSpec], version: RuleVersion) -> list[RuleSpec]:
    others = [rule for rule in rules if rule.id != version.rule.slug]
    return sorted(others if version.retires else [*others, version.engine_rule()], key=lambda rule: rule.id)


def with_version(live: Ruleset, version: RuleVersion) -> Ruleset:
    return Ruleset(rules_with(live.rules, version), live.public_details)


class Trial:
    """One shadow run in one worker. It compiles on first use, so that it never delays a new release."""

    def __init__(self, run_id: int, version: RuleVersion, live: Ruleset) -> None:
        self.run_id = run_id
        self._version = version
        self._live = live
        self._shadow: Ruleset | None = None

    def prepare(self) -> Ruleset:
        self._shadow = self._shadow or with_version(self._live, self._version)
        return self._shadow

    def compare(self, texts: list[str]) -> dict[str, int]:
        """One request's contribution to the run's counts."""
        live, shadow = (
            [(index, found) for index, text in enumerate(texts) for found in ruleset.find(text)]
            for ruleset in (self._live, self.prepare())
        )
        before, after = ([(i, f.start, f.end, f.rule.data_class) for i, f in side] for side in (live, shadow))
        fired = any(found.rule.id == self._version.rule.slug for _, found in shadow)
        return {"requests": 1, "fired": int(fired), "differed": int(before != after)}
