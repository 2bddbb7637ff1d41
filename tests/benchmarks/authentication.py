"""CPU time to authenticate a request, the access screens, and how soon a revocation holds.

python -m tests.benchmarks.authentication
"""

import asyncio
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.conf import settings  # noqa: E402
from django.db import connection  # noqa: E402
from django.test import Client  # noqa: E402
from django.utils import timezone  # noqa: E402

from gateway_project.access import directory, keys, limits  # noqa: E402
from gateway_project.access.authentication import prepare  # noqa: E402
from gateway_project.access.models import CallerAccount  # noqa: E402
from gateway_project.audit.models import Usage  # noqa: E402
from gateway_project.rehearsal.standin import StandIn  # noqa: E402
from rules.inventory.models import EntryPoint  # noqa: E402
from tests.gateway_project.access.helpers import call_signed, decide, http_request, person  # noqa: E402
from tests.gateway_project.access.provider import Provider, public_jwk, sign  # noqa: E402
from tests.gateway_project.access.test_served import ISSUE, REVOKE  # noqa: E402
from tests.harness.gateway import Gateway, wait_until  # noqa: E402

ROUNDS = 5
REQUESTS = 200


async def fastest(label, make_token):
    best = float("inf")
    for round_number in range(ROUNDS):
        requests = [http_request(make_token(round_number * REQUESTS + n)) for n in range(REQUESTS)]
        started = time.thread_time()
        for request in requests:
            await prepare(request)
            await limits.admit(decide(request).caller)
        best = min(best, time.thread_time() - started)
    print(f"{label:42}{best / REQUESTS * 1e6:8.1f} µs")


async def measure(key):
    token = sign()
    assert (await call_signed(token)).status == 200
    await fastest("API key", lambda _: key)
    await fastest("environment token", lambda _: settings.GATEWAY_MASKED_CALLER_TOKEN)
    await fastest("JWT seen before", lambda _: token)
    for algorithm in ("RS256", "ES256", "EdDSA"):
        await fastest(f"new JWT, {algorithm}", lambda n, name=algorithm: sign(name, name, sub=f"agent-{n}"))
    tickets = [f"T-{n}" for n in range(1000)]
    await fastest("new JWT with 1,000 tickets, ES256", lambda n: sign(sub=f"agent-{n}", tickets=tickets))
    settings.GATEWAY_RATE_LIMIT_PER_MINUTE = 1_000_000
    await fastest("environment token, with a limit in memory", lambda _: settings.GATEWAY_MASKED_CALLER_TOKEN)


def issue_keys(user, first, last):
    entry_point, _ = EntryPoint.objects.get_or_create(slug="default")
    for number in range(first, last):
        account = CallerAccount.objects.create(name=f"caller-{number}", entry_point=entry_point)
        _, key = keys.issue(user, account, "benchmark")
    timings = []
    for _ in range(ROUNDS):
        started = time.thread_time()
        directory.directory.refresh()
        timings.append(time.thread_time() - started)
    print(f"{f'background refresh of {last:,} keys':42}{min(timings) * 1e6:8.1f} µs")
    return key


def register(user):
    today = timezone.localdate()
    Usage.objects.bulk_create(
        Usage(day=today - timedelta(days=day), caller="jwt", entry_point="default", tenant=f"t{n}", reveals=n)
        for day in range(30)
        for n in range(1000)
    )
    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    for page in ("revealregister", "apikey", "calleraccount"):
        timings = []
        for _ in range(ROUNDS):
            started = time.perf_counter()
            assert client.get(f"/admin/access/{page}/").status_code == 200
            timings.append(time.perf_counter() - started)
        print(f"{f'{page}, 1,000 keys and tenants':42}{min(timings) * 1e3:8.1f} ms")


def revocation():
    """From the revoking commit to the last request that either of two workers accepts."""
    with (
        tempfile.TemporaryDirectory() as folder,
        StandIn(record=False) as model,
        Gateway(Path(folder), model.url, workers=2) as gateway,
        ThreadPoolExecutor(1) as pool,
    ):
        key, close = gateway.shell(ISSUE), {"Connection": "close"}
        wait_until(lambda: all(gateway.post(token=key, headers=close).is_success for _ in range(30)))
        revoked = pool.submit(gateway.shell, f"{REVOKE}    import time; print(time.time())")
        accepted = 0
        while not revoked.done() or time.time() < float(revoked.result()) + 4:
            if gateway.post(token=key, headers=close).is_success:
                accepted = time.time()
        print(f"{'revocation, two workers':42}{max(accepted - float(revoked.result()), 0) * 1e3:8.1f} ms")


def main():
    provider = Provider()
    provider.keys += [public_jwk(algorithm, algorithm) for algorithm in ("RS256", "ES256", "EdDSA")]
    for name, value in (provider.settings | {"GATEWAY_MASKED_CALLER_TOKEN": "for-masked"}).items():
        setattr(settings, name, value)
    database = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, autoclobber=True)
    try:
        user = person("operator", superuser=True)
        issue_keys(user, 0, 10)
        asyncio.run(measure(issue_keys(user, 10, 1000)))
        register(user)
        revocation()
    finally:
        connection.creation.destroy_test_db(database, verbosity=0)
        provider.stop()


if __name__ == "__main__":
    main()
