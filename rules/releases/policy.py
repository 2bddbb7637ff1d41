"""What a release holds about an entry point, and how two such policies differ."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from masking.rule import CREDENTIAL, Action

ACTION_LABELS = {
    Action.REPLACE: _("Detect and replace"),
    Action.BLOCK: _("Block"),
    Action.NOT_ONBOARDED: _("Not onboarded"),
}
SETTING_LABELS = {
    "enabled": _("Switched on"),
    "may_reveal": _("May reveal"),
    "checks_ticket": _("Checks ticket ownership"),
    "allowed_models": _("Allowed models"),
}
ALWAYS = {CREDENTIAL: Action.BLOCK}
NEVER_SENT = frozenset({"LINK", "ACCESS_CODE"})  # These open doors, so they can only be replaced or blocked.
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
        """A setting is a key of SETTING_LABELS, or the code of a data class."""
        if setting == "allowed_models":
            return list(self.allowed_models)
        if setting in SETTING_LABELS:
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
    # Whether a detector is live plays no part: "not onboarded" also keeps a future one from protecting.
    return STRENGTH[after] < STRENGTH[before]


def describe_value(setting: str, value: Any) -> str:
    if setting == "allowed_models":
        return ", ".join(value) or gettext("All models")
    if setting in SETTING_LABELS:
        return gettext("Yes") if value else gettext("No")
    return str(ACTION_LABELS[Action(value)]) if value else gettext("Default")


def describe_change(setting: str, before: Any, after: Any) -> str:
    label = SETTING_LABELS.get(setting, setting)
    return f"{label}: {describe_value(setting, before)} → {describe_value(setting, after)}"


def changes_between(before: EntryPolicy, after: EntryPolicy) -> Iterator[str]:
    for setting in [*SETTING_LABELS, *sorted(before.actions | after.actions)]:
        old, new = before.value_of(setting), after.value_of(setting)
        if old != new:
            yield describe_change(setting, old, new)


def differences(before: Mapping[str, EntryPolicy], after: Mapping[str, EntryPolicy]) -> list[str]:
    lines = []
    for slug in sorted({*before, *after}):
        if slug not in before:
            lines.append(gettext("%(slug)s: new entry point") % {"slug": slug})
        if slug not in after:
            lines.append(gettext("%(slug)s: entry point removed") % {"slug": slug})
        else:
            baseline = before.get(slug, EntryPolicy(slug=slug, actions=ALWAYS))
            lines += [f"{slug} · {change}" for change in changes_between(baseline, after[slug])]
    return lines
