from functools import cached_property

from masking.detect import Ruleset
from rules.models import RuleVersion


class Trial:
    """The live rules as they would be with one version published. Compiled on first use."""

    def __init__(self, run_id: int, version: RuleVersion, live: Ruleset) -> None:
        self.run_id = run_id
        self.version = version
        self.live = live

    @cached_property
    def ruleset(self) -> Ruleset:
        return with_version(self.live, self.version)


def with_version(live: Ruleset, version: RuleVersion) -> Ruleset:
    rules = [rule for rule in live.rules if rule.id != version.rule.slug]
    if not version.retires:
        rules.append(version.engine_rule())
    return Ruleset(sorted(rules, key=lambda rule: rule.id))
