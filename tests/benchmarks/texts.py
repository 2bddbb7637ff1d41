"""Request bodies of several kinds, so that no benchmark rests on the load test's easy tickets alone."""

import csv
import io
import json
import random
from functools import cache
from pathlib import Path

from gateway_project.rehearsal.loadtest.tickets import invent, ticket
from gateway_project.rehearsal.standin import MODEL
from masking.matching.ruleset import Ruleset
from masking.packs.loader import builtin_rules
from masking.rule import CREDENTIAL
from tests.data import unseen

POOL_BYTES = 2 * 1024 * 1024
DATA = Path(__file__).parents[1] / "data"


def _joined(pieces, separator):
    def make(rng, size):
        chosen, room = [], size
        while room > 0:
            chosen.append(rng.choice(pieces()))
            room -= len(chosen[-1].encode()) + len(separator)
        return separator.join(chosen).encode()[:size].decode(errors="ignore")

    return make


def _accepted(texts):
    """A refusal is quick, and would flatter us."""
    rules = Ruleset(rule for rule in builtin_rules() if rule.pattern)
    return [text for text in texts if all(found.rule.data_class != CREDENTIAL for found in rules.find(text))]


@cache
def _tickets():
    lines = (DATA / "tickets_test.jsonl").read_text().splitlines()
    return _accepted(json.loads(line)["text"] for line in lines)


@cache
def _mail():
    return _accepted(text for half in ("first", "second") for text, _ in unseen.load(f"mail_{half}"))


def _table(rng, size):
    out = io.StringIO()
    rows = csv.writer(out)
    rows.writerow(["order_id", "name", "phone", "email", "amount", "tracking"])
    while out.tell() < size - 100:
        rows.writerow(
            [invent(rng, kind) for kind in ("order", "en_name", "us_phone", "email", "amount", "tracking")]
        )
    return out.getvalue()


KINDS = {
    "generated": ticket,
    "tickets": _joined(_tickets, "\n"),
    "mail": _joined(_mail, "\n\n"),
    "table": _table,
}


def bodies(kind, size):
    """`kind` is one of KINDS, or the path of a text file, from which runs of whole lines are taken."""
    rng = random.Random(1)
    make = KINDS.get(kind) or _runs_of(Path(kind).read_text(errors="replace").splitlines(keepends=True))
    texts = _accepted(make(rng, size) for _ in range(min(1000, max(8, POOL_BYTES // size))))
    requests = ({"model": MODEL, "messages": [{"role": "user", "content": text}]} for text in texts)
    return [json.dumps(request, ensure_ascii=False).encode() for request in requests]


def _runs_of(lines):
    def make(rng, size):
        start = rng.randrange(len(lines))
        run = "".join(lines[start : start + size] + lines[: min(start, size)])
        return run.encode()[:size].decode(errors="ignore")

    return make
