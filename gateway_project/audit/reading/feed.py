"""Rows for a SIEM, each exactly once.

Neither time nor ID can order them for that: rows commit out of order, and a stream's row changes when it
ends. The seals do, since each row is marked for export in exactly one of them. A cursor is a place in a seal.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from gateway_project.audit.reading import export
from gateway_project.audit.sealing import chain
from gateway_project.audit.sealing.chain import ChainLink, Checkpoint
from gateway_project.audit.sealing.sealed_tables import SealedTable

BATCH_ROWS = 1000


class BrokenFeed(Exception):
    """Going on from this cursor could skip rows. The message says why."""


class Cursor(NamedTuple):
    seal: Checkpoint
    done: int  # How many of that seal's rows are behind it.

    def __str__(self) -> str:
        return f"{self.seal}:{self.done}"

    @classmethod
    def parse(cls, text: str) -> "Cursor":
        if not (parts := re.fullmatch(r"(.+):([0-9]{1,9})", text)):
            raise ValueError(text)
        return cls(Checkpoint.parse(parts[1]), int(parts[2]))


def batches(table: SealedTable, wanted: QuerySet, after: Cursor | None) -> Iterator[tuple[bytes, Cursor]]:
    """The lines that are sealed by now, and the cursor after each batch. Each line has its own cursor too."""
    places: dict[int, Cursor] = {}
    end = after
    for link in _links(table, after):
        if link.content is None:
            raise BrokenFeed(f"Seal {link.number} can't be read. Run verify_audit.")
        seal = link.checkpoint
        skip = after.done if after and after.seal == seal else 0
        for done, row in enumerate(link.content.rows[skip:], skip + 1):
            if row.to_export:
                places[row.id] = Cursor(seal, done)
        end = Cursor(seal, len(link.content.rows))
        if len(places) >= BATCH_ROWS:
            yield _lines(wanted, places), end
            places = {}
    if end and (places or end != after):
        yield _lines(wanted, places), end


def _links(table: SealedTable, after: Cursor | None) -> Iterator[ChainLink]:
    """From the cursor's own seal on, with none left out."""
    previous = after.seal if after else None
    newest = chain.head(table)
    if previous and (newest is None or newest.number < previous.number):
        raise _not_in_this_database()
    for link in chain.oldest_first(table, previous.number if previous else 0):
        if previous and link.number == previous.number and link.checkpoint != previous:
            raise _not_in_this_database()
        if previous and link.number > previous.number + 1:
            raise BrokenFeed(
                f"Seals {previous.number + 1} to {link.number - 1} were purged or removed before they were "
                "exported. Use --after start to go on with the oldest rows that are left."
            )
        previous = link.checkpoint
        yield link


def _not_in_this_database() -> BrokenFeed:
    return BrokenFeed(
        "This database does not have the cursor's seal. The cursor is from another one, a backup was "
        "restored, or the newest rows were cut off. Use --after with an earlier cursor, or with start."
    )


def _lines(wanted: QuerySet, places: dict[int, Cursor]) -> bytes:
    rows = {row["id"]: row for row in export.as_dicts(wanted.filter(id__in=places))}
    return export.encode_lines(
        [export.finished(rows[pk]) | {"cursor": str(cursor)} for pk, cursor in places.items() if pk in rows]
    )
