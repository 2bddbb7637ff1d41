from collections.abc import Iterator

import msgspec

from gateway_project.audit import search
from gateway_project.audit.filters import Filters
from gateway_project.audit.record import RuleHit


def json_lines(filters: Filters) -> Iterator[bytes]:
    """A line for each request, a batch at a time."""
    encoder = msgspec.json.Encoder()
    for batch in search.batches(filters):
        for row in batch:
            del row["id"]
            row["rules"] = [dict(zip(RuleHit.__struct_fields__, hit, strict=True)) for hit in row["rules"]]
        yield encoder.encode_lines(batch)
