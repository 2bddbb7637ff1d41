"""The inventory as a release stores it."""

from django.utils import translation

from rules.inventory.models import DataClass, EntryPoint
from rules.inventory.models.data_class import BUILTIN
from rules.inventory.models.entry_point import DEFAULT_SLUG
from rules.releases.policy import EntryPolicy


def install_defaults() -> None:
    """Add what is missing. Never undo what a person changed."""
    present = set(DataClass.objects.values_list("code", flat=True))
    with translation.override(None):
        missing = [DataClass(code, str(name)) for code, name in BUILTIN.items() if code not in present]
    DataClass.objects.bulk_create(missing, ignore_conflicts=True)
    EntryPoint.objects.get_or_create(slug=DEFAULT_SLUG, defaults={"may_reveal": True})


def snapshot() -> dict[str, EntryPolicy]:
    return {point.slug: point.policy() for point in EntryPoint.objects.prefetch_related("classifications")}
