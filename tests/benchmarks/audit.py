"""The audit's writer, seals, screens, export and purge, over a million rows in a throwaway database.

    python -m tests.benchmarks.audit [--rows N]

Set TEST_DATABASE_URL for PostgreSQL. Exits 1 if a screen takes 500 ms, if the verification takes a minute
for each million rows, or if its memory or an export's grows.
"""

import argparse
import asyncio
import os
import random
import statistics
import sys
import threading
import time

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.contrib.auth.models import User  # noqa: E402
from django.db import connection  # noqa: E402
from django.test import Client  # noqa: E402
from django.utils import timezone  # noqa: E402

from gateway_project.audit import retention, usage  # noqa: E402
from gateway_project.audit.models import Incident, Request  # noqa: E402
from gateway_project.audit.reading import export, feed  # noqa: E402
from gateway_project.audit.sealing import sealer, verification  # noqa: E402
from gateway_project.audit.sealing.sealed_tables import REQUESTS  # noqa: E402
from gateway_project.audit.storage.store import Store  # noqa: E402
from gateway_project.audit.writer import AuditWriter  # noqa: E402
from tests.gateway_project.audit.records import answered, count_everything, history  # noqa: E402

DAYS = 90
SCREEN_MS = 500


def fill(rows):
    store, group = Store(), []
    for record in history(rows, DAYS, random.Random(1)):
        group.append(record)
        if len(group) == 2000:
            store.write(group)
            group.clear()
    store.write(group)
    store.close()
    started = time.process_time()
    count_everything()
    print(f"roll-up: {(time.process_time() - started) / rows * 1e6:.1f} µs of CPU a row")
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")  # As autovacuum would have by now.


def screens():
    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get_or_create(username="benchmark", is_superuser=True, is_staff=True)[0])
    middle = Request.objects.exclude(subject_hash="").filter(id__gt=Request.objects.count() // 2).first()
    day = timezone.localdate(middle.time)
    requests = "/admin/audit/request/"
    urls = [
        "/admin/",
        *(
            f"/admin/audit/summary/?period={period}"
            for period in ("24h", "30d", "90d", "90d&entry_point=desk-3")
        ),
        requests,
        f"{requests}?before={int(middle.time.timestamp() * 1e6)}_0",
        f"{requests}?since={day}&until={day}&outcome=revealed",
        f"{requests}?caller=backend-7&outcome=placeholder_damaged",
        f"{requests}?tenant=nobody",
        f"{requests}?rule=private-key",
        f"{requests}?rule=never-fired",
        f"{requests}?subject_of={middle.id}",
        f"{requests}{middle.id}/change/",
        f"{requests}?incident={Incident.objects.first().id}",
        f"{requests}?key=3&outcome=revealed&counted={middle.id}",
        f"{requests}subjects/?since={day}&until={day}",
        "/admin/audit/incident/",
        f"/admin/audit/incident/?q={Incident.objects.first().last_request_id}",
        f"/admin/audit/incident/{Incident.objects.first().id}/change/",
    ]
    loads = {url: lambda url=url: client.get(url) for url in urls}
    for typed in (middle.request_id, "agent-17", "T-4242", "unknown"):
        loads[f"search for {typed}"] = lambda typed=typed: client.post(
            f"{requests}search/", {"value": typed}, follow=True
        )
    slowest = 0
    for name, load in loads.items():
        times = []
        for _ in range(5):
            started = time.perf_counter()
            response = load()
            times.append((time.perf_counter() - started) * 1000)
            assert response.status_code == 200, name
        note = "  (offers to keep searching)" if b"Keep searching" in response.content else ""
        print(f"{statistics.median(times):7.0f} ms  {name}{note}")
        slowest = max(slowest, statistics.median(times))
    started = time.perf_counter()
    usage.reports()["90d"].by_month()
    print(f"{(time.perf_counter() - started) * 1000:7.0f} ms  usage for the reveal register")
    return slowest < SCREEN_MS


def resident_mb():
    with open("/proc/self/statm") as statm:  # noqa: PTH123
        return int(statm.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


class Pass:
    """Times one pass over every row, and watches its memory."""

    def __init__(self, name):
        self._name, self._rows, self._memory = name, 0, []
        self._started, self._cpu = time.perf_counter(), time.process_time()

    def advance(self, rows):
        self._rows += rows
        self._memory.append(resident_mb())

    def finish(self):
        """Returns whether its memory stayed level."""
        self.seconds, cpu = time.perf_counter() - self._started, time.process_time() - self._cpu
        assert self._rows >= Request.objects.count()
        early, peak = self._memory[len(self._memory) // 20], max(self._memory)
        print(f"{self._name}: {self.seconds:.1f} s, {cpu:.1f} s of CPU; ", end="")
        print(f"{early:.0f} MB after a twentieth, {peak:.0f} MB at most")
        return peak - early < 10


def sealing(rows):
    timed, more = Pass("seal"), True
    while more:
        more = sealer.seal_new_rows()
        timed.advance(sealer.BATCH_ROWS)
    level = timed.finish()
    timed = Pass("verify")
    assert not verification.verify(advance=timed.advance).fault_count
    return timed.finish() and level and timed.seconds < 60 * max(rows / 1e6, 0.1)


def exporting(name, chunks):
    timed = Pass(name)
    for chunk in chunks:
        timed.advance(chunk.count(b"\n"))
    return timed.finish()


def writing(name, clients, more):
    async def client():
        while more(len(waits)):
            record, started = answered(), time.perf_counter()
            await writer.commit(record)
            waits.append((time.perf_counter() - started) * 1000)

    async def run():
        await asyncio.gather(*(client() for _ in range(clients)))

    writer, waits, started = AuditWriter(), [], time.process_time()
    writer.start()
    asyncio.run(run())
    writer.close()
    cpu = (time.process_time() - started) / len(waits) * 1e6
    cuts = statistics.quantiles(waits, n=100)
    print(
        f"commit, {name}: P50 {cuts[49]:.2f} ms, P99 {cuts[98]:.2f} ms, longest {max(waits):.0f} ms, ", end=""
    )
    print(f"{cpu:.0f} µs of CPU a row")


def purging():
    def purge():
        started = time.perf_counter()
        deleted = sum(retention.purge(retention.cutoff(DAYS - 10)))
        print(f"purge: {deleted:,} rows in {time.perf_counter() - started:.1f} s")
        connection.close()

    thread = threading.Thread(target=purge)
    thread.start()
    writing("during the purge", 1, lambda done: thread.is_alive() or done < 100)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    name = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
    try:
        print(f"{connection.vendor}, {rows:,} rows over {DAYS} days")
        fill(rows)
        every_row = Request.objects.all()
        met = [
            sealing(rows),
            screens(),
            exporting("export", export.json_lines(every_row)),
            exporting("export by cursor", (lines for lines, _ in feed.batches(REQUESTS, every_row, None))),
        ]
        writing("1 client", 1, lambda done: done < 3000)
        writing("32 clients", 32, lambda done: done < 30_000)
        purging()
    finally:
        connection.creation.destroy_test_db(name, verbosity=0)
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
