"""The inventory as a release stores it, and what a new installation starts with."""

from collections.abc import Mapping

from django.utils import translation
from django.utils.translation import gettext as _

from rules.inventory import providers
from rules.inventory.labels import changes_between
from rules.inventory.models import DataClass, EntryPoint
from rules.inventory.models.data_class import BUILTIN
from rules.inventory.models.entry_point import DEFAULT_SLUG
from rules.releases.policy import ALWAYS, EntryPolicy


def install_defaults() -> None:
    """Adds the built-in classes and the first entry point if they are missing, and changes nothing else."""
    present = set(DataClass.objects.values_list("code", flat=True))
    with translation.override(None):
        missing = [DataClass(code, str(name)) for code, name in BUILTIN.items() if code not in present]
    DataClass.objects.bulk_create(missing, ignore_conflicts=True)
    first = {"may_reveal": True, "awaits_providers": not providers.any_has_address()}
    EntryPoint.objects.get_or_create(slug=DEFAULT_SLUG, defaults=first)


def adopt_first_providers() -> dict[str, EntryPolicy]:
    """Completes an installation that was migrated before any provider was configured.

    Its first providers need no second person, just as if they had been there from the start. Returns the
    policies that changed, for the caller to publish in the same transaction.
    """
    point = EntryPoint.objects.filter(awaits_providers=True).first()
    if point is None or not providers.any_has_address():
        return {}
    before = point.providers
    point.providers, point.awaits_providers = providers.configured(), False
    point.save(update_fields=["providers", "awaits_providers"])
    return {} if point.providers == before else {point.slug: point.policy()}


def snapshot() -> dict[str, EntryPolicy]:
    return {point.slug: point.policy() for point in EntryPoint.objects.prefetch_related("classifications")}


def policy_changes(before: Mapping[str, EntryPolicy], after: Mapping[str, EntryPolicy]) -> list[str]:
    """How two releases' entry points differ, in one line for each change."""
    names, lines = DataClass.names(), []
    for slug in sorted({*before, *after}):
        if slug not in before:
            lines.append(_("%(slug)s: new entry point") % {"slug": slug})
        if slug not in after:
            lines.append(_("%(slug)s: entry point removed") % {"slug": slug})
        else:
            baseline = before.get(slug, EntryPolicy(slug=slug, providers=(), actions=ALWAYS))
            lines += [f"{slug} · {change}" for change in changes_between(baseline, after[slug], names)]
    return lines
