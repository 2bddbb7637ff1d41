"""The audit's writer, screens, export and purge, over a million rows in a throwaway database.

    python -m tests.benchmarks.audit [--rows N]

Set TEST_DATABASE_URL for PostgreSQL. Exits 1 if a screen takes 500 ms, or the export's memory grows.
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

from gateway_project.audit import export, retention, rollup  # noqa: E402
from gateway_project.audit.filters import Filters  # noqa: E402
from gateway_project.audit.models import Incident, Request  # noqa: E402
from gateway_project.audit.store import Store  # noqa: E402
from gateway_project.audit.usage import caller_usage  # noqa: E402
from gateway_project.audit.writer import AuditWriter  # noqa: E402
from tests.gateway_project.audit.records import answered, history  # noqa: E402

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
    rollup.catch_up()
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
        "/admin/audit/incident/",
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
    caller_usage(DAYS)
    print(f"{(time.perf_counter() - started) * 1000:7.0f} ms  usage for the reveal register")
    return slowest < SCREEN_MS


def resident_mb():
    with open("/proc/self/statm") as statm:  # noqa: PTH123
        return int(statm.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def exporting():
    filters = Filters({})
    assert filters.is_valid()
    lines, memory, started = 0, [], time.perf_counter()
    for chunk in export.json_lines(filters):
        lines += chunk.count(b"\n")
        memory.append(resident_mb())
    assert lines == Request.objects.count()
    early, peak = memory[len(memory) // 20], max(memory)
    print(f"export: {lines:,} rows in {time.perf_counter() - started:.1f} s; ", end="")
    print(f"{early:.0f} MB after a twentieth, {peak:.0f} MB at most")
    return peak - early < 10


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
        met = [screens(), exporting()]
        writing("1 client", 1, lambda done: done < 3000)
        writing("32 clients", 32, lambda done: done < 30_000)
        purging()
    finally:
        connection.creation.destroy_test_db(name, verbosity=0)
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
