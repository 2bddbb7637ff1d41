"""Puts names to the JWT subjects behind a result, from a list of staff IDs that is hashed and never kept."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, Max, Q

from gateway_project.audit.hashing import keyed_hash
from gateway_project.audit.reading.filters import Filters

MAX_CHARACTERS = 500_000
_CELL_SEPARATOR = re.compile(r"[\t,;，；、]")
_WRAPPING = " \u3000\u00a0\u200b\ufeff\"'<>()（）“”"


class SubjectCount(NamedTuple):
    name: str  # Empty if nothing that was pasted is this subject.
    requests: int
    reveals: int
    last_time: datetime
    row_id: int  # One of its requests, which stands for it in a link.


def subjects(filters: Filters, pasted: str) -> list[SubjectCount]:
    """Named subjects first, and among them those with the most reveals."""
    rows = filters.matching().filter(subject_hash__gt="").values_list("subject_hash")
    counts = rows.annotate(
        Count("id"), reveals=Count("id", Q(revealed=True)), last=Max("time"), row=Max("id")
    )
    by_hash = {digest: rest for digest, *rest in counts.order_by()}
    names: dict[str, str] = {}
    for line in pasted.splitlines():
        found = {digest: text for text in _spellings(line) if (digest := keyed_hash(text)) in by_hash}
        # A line about one person, such as a spreadsheet's row, says more than the ID alone.
        names |= dict.fromkeys(found, " ".join(line.split())[:120]) if len(found) == 1 else found
    listed = [SubjectCount(names.get(digest, ""), *rest) for digest, rest in by_hash.items()]
    return sorted(listed, key=lambda subject: (not subject.name, -subject.reveals, -subject.requests))


def _spellings(line: str) -> Iterator[str]:
    """An ID may be the line, a cell of it or a word of it, and a staff list may have it in another case."""
    cells = _CELL_SEPARATOR.split(line)
    for part in {line, *cells, *(word for cell in cells for word in cell.split())}:
        bare = part.strip(_WRAPPING)
        yield from {part, bare, bare.lower(), bare.upper()}
