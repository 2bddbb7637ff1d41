"""A table's chain of seals: what a seal holds, and how one is added. Any number of nodes may try at once."""

import hashlib
import re
import time
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from django.db import IntegrityError, transaction
from msgspec.structs import replace

from gateway_project.audit import signing
from gateway_project.audit.models import Seal
from gateway_project.audit.sealing.sealed_tables import BELOW_EVERY_ID, TABLES, SealedTable, StoredRow
from gateway_project.audit.storage import batches
from gateway_project.logs import log_event

PAGE_SEALS = 50


class SealedRow(msgspec.Struct, array_like=True, gc=False):
    """A row as it was when it was sealed. A later seal may list the row again, and then counts instead."""

    id: int
    time: int  # In microseconds since 1970.
    digest: bytes
    genuine: bool  # Whether the gateway's signature was on it, or it is older than signatures.
    in_progress: bool
    to_export: bool  # True in exactly one seal for each row: the first after its request ended.

    @classmethod
    def of(cls, row: StoredRow, *, genuine: bool, to_export: bool) -> "SealedRow":
        return cls(row.id, row.time, row.digest, genuine, bool(row.in_progress), to_export)


class SealContent(msgspec.Struct, array_like=True, gc=False):
    """The rows that are new since the seal before, and all that the next sealer needs to carry on."""

    chain: str
    number: int
    previous: bytes  # The hash of the seal before.
    time: float
    # Every row with an ID above after_id, up to last_id, is in `rows`. So are older ones that were amended.
    after_id: int
    last_id: int
    rows: list[SealedRow]
    open_streams: list[int]
    # The oldest seal that this one's signature vouches for. It lets a retired key be thrown away.
    vouches_from: int
    first_number: int  # The oldest seal that must still be there.
    purged_before: int  # Rows older than this may be gone.
    started: float  # When the chain was started,
    started_at_id: int  # and the newest row at that time. Rows up to it were sealed as they were found.
    exported_to_id: int  # Rows up to this one were exported from a chain that was given up.


class Checkpoint(NamedTuple):
    """Names one seal, and so all that came before it. It holds no secret."""

    chain: str
    number: int
    hash: str

    def __str__(self) -> str:
        return f"{self.chain}:{self.number}:{self.hash}"

    @classmethod
    def parse(cls, text: str) -> "Checkpoint":
        if not (parts := re.fullmatch(rf"({'|'.join(TABLES)}):([0-9]{{1,18}}):([0-9a-f]{{32}})", text)):
            raise ValueError(text)
        return cls(parts[1], int(parts[2]), parts[3])


class ChainLink:
    """A stored seal. Its content is None if it can't be read, or belongs somewhere else."""

    def __init__(self, table: SealedTable, number: int, stored: object, signature: str) -> None:
        self.table = table
        self.number = number
        self._stored = bytes(stored) if isinstance(stored, bytes | memoryview) else b""
        self._signature = signature
        self.hash = hashlib.sha256(self._stored).digest()
        try:
            content = _decode(self._stored)
        except msgspec.DecodeError:
            content = None
        self.content = (
            content if content and (content.chain, content.number) == (table.name, number) else None
        )

    @property
    def is_signed(self) -> bool:
        return self.content is not None and signing.is_signed(self._stored, self._signature)

    @property
    def needs_a_fallback_key(self) -> bool:
        return self.is_signed and signing.sign(self._stored) != self._signature

    @property
    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.table.name, self.number, self.hash[:16].hex())


_decode = msgspec.msgpack.Decoder(SealContent).decode


class UnreadableSeal(Exception):
    """Nothing can follow it until `verify_audit --start-over` has been run."""


def head(table: SealedTable) -> ChainLink | None:
    return next((ChainLink(table, *row) for row in _page(table, "-number", 1)), None)


def link(table: SealedTable, number: int) -> ChainLink | None:
    return next((ChainLink(table, *row) for row in _page(table, "number", 1, number=number)), None)


def oldest_first(table: SealedTable, start: int) -> Iterator[ChainLink]:
    while page := _page(table, "number", PAGE_SEALS, number__gte=start):
        yield from (ChainLink(table, *row) for row in page)
        start = page[-1][0] + 1


def newest_first(table: SealedTable, start: int) -> Iterator[ChainLink]:
    while page := _page(table, "-number", PAGE_SEALS, number__lte=start):
        yield from (ChainLink(table, *row) for row in page)
        start = page[-1][0] - 1


def _page(table: SealedTable, order: str, size: int, **where: int) -> list[tuple[int, object, str]]:
    """Left packed, since a page of full seals takes several times the memory once it is read."""
    seals = Seal.objects.filter(chain=table.name, **where).order_by(order)
    return list(seals.values_list("number", "content", "signature")[:size])


def following(table: SealedTable, newest: ChainLink | None) -> SealContent:
    """The next seal, with no rows in it yet."""
    if newest is None:
        return fresh_start(table, None)
    if newest.content is None:
        raise UnreadableSeal
    number = newest.number + 1
    return replace(
        newest.content,
        number=number,
        previous=newest.hash,
        time=time.time(),
        after_id=newest.content.last_id,
        rows=[],
        # Sealing goes on after a seal that we can't check, but neither vouches for it nor lets it hide.
        first_number=min(newest.content.first_number, newest.number),
        vouches_from=newest.content.vouches_from if newest.is_signed else number,
    )


def fresh_start(table: SealedTable, newest: ChainLink | None) -> SealContent:
    """A seal that relies on no earlier one. The sealer goes on from it to seal every row as it is now."""
    number, now = newest.number + 1 if newest else 1, time.time()
    given_up = newest.content if newest else None
    return SealContent(
        chain=table.name,
        number=number,
        previous=b"",
        time=now,
        after_id=BELOW_EVERY_ID,
        last_id=BELOW_EVERY_ID,
        rows=[],
        open_streams=given_up.open_streams if given_up else [],
        vouches_from=number,
        first_number=number,
        purged_before=BELOW_EVERY_ID,
        started=now,
        started_at_id=batches.newest_id(table.model),
        exported_to_id=max(given_up.last_id, given_up.exported_to_id) if given_up else BELOW_EVERY_ID,
    )


def append(content: SealContent) -> bool:
    """False if another sealer added a seal with this number first."""
    stored = msgspec.msgpack.encode(content)
    seal = Seal(chain=content.chain, number=content.number, content=stored, signature=signing.sign(stored))
    try:
        with transaction.atomic():
            seal.save()
    except IntegrityError:
        return False
    checkpoint = ChainLink(TABLES[content.chain], content.number, stored, seal.signature).checkpoint
    transaction.on_commit(lambda: log_event("audit_checkpoint", checkpoint=str(checkpoint)))
    return True
