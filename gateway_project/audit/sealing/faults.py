"""What a verification can find, in words."""

from datetime import UTC, datetime, timedelta
from enum import StrEnum

import msgspec
from django.utils import timezone
from django.utils.translation import gettext as _

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LAST_MICROSECOND = 2 * 10**17  # Later than any real row, and still a date that Python can hold.


class FaultKind(StrEnum):
    EDITED = "edited"
    REMOVED = "removed"
    INSERTED = "inserted"
    UNSIGNED = "unsigned"
    SEAL_FOREIGN = "seal_foreign"
    SEAL_MISSING = "seal_missing"
    NO_SEALS = "no_seals"
    CUT_OFF = "cut_off"
    CHECKPOINT_TOO_OLD = "checkpoint_too_old"


class Fault(msgspec.Struct, frozen=True, order=True):
    """Sorts by its place in the table. A fault of a seal has the place of that seal's rows."""

    row_id: int
    kind: FaultKind
    table: str
    seal: int = 0
    time: int = 0  # The row's, in microseconds since 1970.
    request_id: str = ""

    def __str__(self) -> str:
        table = {"requests": _("Audit"), "changes": _("Change log")}[self.table]
        names = {"table": table, "row": self._row(), "seal": self.seal}
        return _sentences()[self.kind] % names

    def _row(self) -> str:
        details = [self.request_id] if self.request_id else []
        if 0 < self.time < _LAST_MICROSECOND:
            moment = timezone.localtime(_EPOCH + timedelta(microseconds=self.time))
            details.append(moment.isoformat(" ", "milliseconds"))
        return f"{self.row_id} ({', '.join(details)})" if details else str(self.row_id)


def _sentences() -> dict[FaultKind, str]:
    return {
        FaultKind.EDITED: _("%(table)s: row %(row)s was edited."),
        FaultKind.REMOVED: _("%(table)s: row %(row)s was removed."),
        FaultKind.INSERTED: _("%(table)s: row %(row)s was inserted."),
        FaultKind.UNSIGNED: _(
            "%(table)s: row %(row)s does not have the gateway's signature. It was inserted, edited before "
            "it was sealed, or written with another key."
        ),
        FaultKind.SEAL_FOREIGN: _(
            "%(table)s: seal %(seal)s was edited, or was made with a key that is neither AUDIT_SEAL_KEY "
            "nor one of AUDIT_SEAL_KEY_FALLBACKS."
        ),
        FaultKind.SEAL_MISSING: _("%(table)s: seal %(seal)s was removed or replaced."),
        FaultKind.NO_SEALS: _(
            "%(table)s: there are rows but no seals. Either this version of the gateway has not run yet, "
            "or the seals were removed."
        ),
        FaultKind.CUT_OFF: _(
            "%(table)s: seal %(seal)s, which a checkpoint names, is gone or differs. The newest rows were "
            "cut off, or an older backup was restored."
        ),
        FaultKind.CHECKPOINT_TOO_OLD: _(
            "%(table)s: seal %(seal)s, which a checkpoint names, is from before the last purge or from a "
            "chain that was started over. Use a newer checkpoint."
        ),
    }
