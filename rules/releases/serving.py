"""What the gateway does now, read from the live release without compiling it."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from rules.common.errors import ReleaseError
from rules.models import Release
from rules.releases import release_format
from rules.releases.policy import EntryPolicy


@dataclass(frozen=True)
class Serving:
    number: int | None = None  # None while no release can be read, and then nothing is shown as protected.
    entry_points: Mapping[str, EntryPolicy] = field(default_factory=dict)
    detectors: Counter[str] = field(default_factory=Counter)  # Live rules, by data class.


def serving() -> Serving:
    if release := Release.objects.defer("versions", "changes").first():
        with suppress(ReleaseError):
            detectors = Counter(rule.data_class for rule in release_format.rules_of(release))
            return Serving(release.number, release_format.entry_points_of(release), detectors)
    return Serving()
