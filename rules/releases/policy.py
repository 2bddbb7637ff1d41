"""What a release holds about an entry point, and which changes to it weaken protection."""

from typing import Any

import msgspec

from masking.rule import CREDENTIAL, Action

SWITCHES = ("enabled", "may_reveal", "checks_ticket")
NAME_LISTS = ("allowed_models", "providers", "tools", "output_tools")
SETTINGS = (*SWITCHES, *NAME_LISTS)

ALWAYS = {CREDENTIAL: Action.BLOCK}
# These can only be replaced or blocked: links and codes open doors, and a file can't be scanned.
NEVER_SENT = frozenset({"LINK", "ACCESS_CODE", "EMBEDDED_FILE"})
SOLE_PROVIDER = "default"  # The name of the provider that UPSTREAM_URL configures.
UNDECIDED = ""
STRENGTH = {Action.NOT_ONBOARDED: 0, UNDECIDED: 1, Action.REPLACE: 1, Action.BLOCK: 2}


class EntryPolicy(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What the gateway lets one entry point do.

    An unknown field may be a restriction, so a release that holds one is refused. Releases stored before
    a field existed take its default, so a default must never change.
    """

    slug: str
    enabled: bool = True
    may_reveal: bool = False
    allowed_models: tuple[str, ...] = ()  # Empty means all of ALLOWED_MODELS.
    checks_ticket: bool = True
    # Always a list of names and never "all", so that a provider configured later gets no traffic.
    providers: tuple[str, ...] = (SOLE_PROVIDER,)
    tools: tuple[str, ...] = ()  # Every function tool that a request may offer.
    output_tools: tuple[str, ...] = ()  # Those of `tools` whose arguments may be restored.
    # A missing class is replaced. So a detector protects from the moment that it is live, whether a
    # release, an upgrade or a rollback brings it, and none of them has to touch a classification.
    actions: dict[str, Action] = {}

    def __post_init__(self) -> None:
        # A stored release may have left a class of the same code unprotected before it was built in.
        for code in NEVER_SENT:
            if self.actions.get(code) == Action.NOT_ONBOARDED:
                del self.actions[code]

    def allows_provider(self, name: str) -> bool:
        return name in self.providers

    def value_of(self, setting: str) -> Any:
        """A setting is one of SETTINGS, or the code of a data class."""
        if setting in NAME_LISTS:
            return list(getattr(self, setting))
        if setting in SWITCHES:
            return getattr(self, setting)
        return str(self.actions.get(setting, UNDECIDED))


def weakens(setting: str, before: Any, after: Any) -> bool:
    match setting:
        case "enabled" | "may_reveal":
            return bool(after and not before)
        case "checks_ticket":
            return bool(before and not after)
        case "allowed_models":
            return bool(before) and not (after and set(after) <= set(before))
        case "providers" | "tools" | "output_tools":
            return not set(after) <= set(before)
    # Whether a detector is live plays no part: "not onboarded" also keeps a future one from protecting.
    return STRENGTH[after] < STRENGTH[before]
