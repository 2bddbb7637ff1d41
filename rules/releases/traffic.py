"""Daily counts by rule, and shadow runs. Requests add to memory, and the background thread does the rest."""

import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from masking.rule import Action
from rules.models import DailyCount, ShadowRun, sqlite_log
from rules.releases.live import LiveRelease

# Between two flushes, shadow runs get this much text and CPU. Requests beyond it are counted as skipped.
SHADOW_REQUESTS = 64
SHADOW_CHARACTERS = 64 * 1024
SHADOW_SECONDS = 0.015

Messages = Sequence[Sequence[str]]
CountKey = tuple[str, str, str]  # Entry point, rule ID, data class.


class CountedHit(Protocol):
    @property
    def rule_id(self) -> str: ...
    @property
    def data_class(self) -> str: ...
    @property
    def action(self) -> str: ...
    @property
    def count(self) -> int: ...


@dataclass(repr=False)
class _Batch:
    hits: Counter[CountKey] = field(default_factory=Counter)
    exposed: Counter[CountKey] = field(default_factory=Counter)
    shadow: defaultdict[int, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    waiting: deque[tuple[LiveRelease, Messages]] = field(default_factory=deque)
    characters: int = 0


_lock = threading.Lock()
_batch = _Batch()
_seconds_left = 0.0


def add(release: LiveRelease, entry_point: str, messages: Messages, hits: Iterable[CountedHit]) -> None:
    """Takes one request's hits as its audit row has them, so that the two can't disagree."""
    with suppress(Exception), _lock:  # Statistics never fail a request.
        for hit in hits:
            counter = _batch.exposed if hit.action == Action.NOT_ONBOARDED else _batch.hits
            counter[entry_point, hit.rule_id, hit.data_class] += hit.count
        if release.shadows:
            _hand_over(release, messages)


def _hand_over(release: LiveRelease, messages: Messages) -> None:
    size = sum(len(part) + 1 for message in messages for part in message)
    if len(_batch.waiting) < SHADOW_REQUESTS and _batch.characters + size <= SHADOW_CHARACTERS:
        _batch.waiting.append((release, messages))
        _batch.characters += size
    else:
        _skip(_batch, release)


def _skip(batch: _Batch, release: LiveRelease) -> None:
    for trial in release.shadows:
        batch.shadow[trial.run_id]["skipped"] += 1


def flush() -> None:
    """Text is dropped before any write. Counts that can't be written wait for the next flush."""
    global _batch
    with _lock:
        batch, _batch = _batch, _Batch()
    _run_shadows(batch)
    try:
        if batch.hits or batch.exposed or batch.shadow:
            _write(batch)
    except Exception:
        with _lock:
            _batch.hits.update(batch.hits)
            _batch.exposed.update(batch.exposed)
            for run_id, counts in batch.shadow.items():
                _batch.shadow[run_id].update(counts)
        raise
    sqlite_log.truncate_if_due()


def _run_shadows(batch: _Batch) -> None:
    global _seconds_left
    _seconds_left = min(_seconds_left + SHADOW_SECONDS, SHADOW_SECONDS)  # An overrun is paid back.
    while batch.waiting:
        release, messages = batch.waiting.popleft()
        if _seconds_left <= 0:
            _skip(batch, release)
            continue
        texts = ["".join(message) for message in messages]
        for trial in release.shadows:
            try:
                trial.prepare()
                started = time.thread_time()
                batch.shadow[trial.run_id].update(trial.compare(texts))
                _seconds_left -= time.thread_time() - started
            except Exception:
                batch.shadow[trial.run_id]["failed"] += 1
                _seconds_left = min(_seconds_left, 0)


def _write(batch: _Batch) -> None:
    day = connection.ops.adapt_datefield_value(timezone.localdate())
    # Sorted, so that two nodes lock rows in the same order.
    rows = [(day, *key, batch.hits[key], batch.exposed[key]) for key in sorted({*batch.hits, *batch.exposed})]
    table = DailyCount._meta.db_table
    with transaction.atomic(), connection.cursor() as cursor:
        # The ORM's upsert can overwrite a column, but not add to it.
        cursor.executemany(
            f"INSERT INTO {table} (day, entry_point, rule_id, data_class, hits, exposed)"
            " VALUES (%s, %s, %s, %s, %s, %s) ON CONFLICT (day, entry_point, rule_id, data_class) DO UPDATE"
            f" SET hits = {table}.hits + excluded.hits, exposed = {table}.exposed + excluded.exposed",
            rows,
        )
        for run_id, counts in sorted(batch.shadow.items()):
            ShadowRun.objects.filter(pk=run_id).update(**{name: F(name) + n for name, n in counts.items()})
