import asyncio
import signal
import time

import pytest

from gateway_project.access import limits, redis_buckets
from gateway_project.access.caller import Caller
from gateway_project.errors import GatewayError
from gateway_project.rehearsal.private_gateway import free_port


def caller(name="backend", limit=3, subject=""):
    return Caller(
        name=name, tenant="acme", entry_point="default", requests_per_minute=limit, subject_hash=subject
    )


async def attempt(who):
    try:
        await limits.admit(who)
    except GatewayError as error:
        return error.code, error.headers["Retry-After"]
    return "admitted"


@pytest.fixture
def burst(run):
    async def together(who, count):
        return await asyncio.gather(*(attempt(who) for _ in range(count)))

    return lambda who, count=1: run(together(who, count))


@pytest.fixture(params=["memory", "redis"])
def store(request):
    if request.param == "redis":
        request.getfixturevalue("redis_server")


@pytest.mark.parametrize("limit", [1, 3, 7, 43])
def test_a_burst_gets_exactly_the_limit(store, burst, limit):
    assert burst(caller(limit=limit), 100).count("admitted") == limit


def test_a_refusal_says_when_to_come_back_and_costs_nothing(store, burst):
    burst(caller(), 30)
    ((code, seconds),) = burst(caller())
    assert code == "rate_limited"
    assert 15 <= int(seconds) <= 20


def test_callers_and_subjects_have_their_own_buckets(store, burst):
    for who in (caller("a"), caller("b"), caller("jwt", subject="1"), caller("jwt", subject="2")):
        assert burst(who, 4).count("admitted") == 3


def test_a_callers_own_limit_overrides_the_setting(burst, settings):
    assert burst(caller(limit=None), 50).count("admitted") == 50
    settings.GATEWAY_RATE_LIMIT_PER_MINUTE = 2
    counts = [burst(caller(f"c{limit}", limit), 9).count("admitted") for limit in (None, 5, 0)]
    assert counts == [2, 5, 9]


def test_requests_are_earned_back_evenly_and_idle_buckets_are_dropped(burst, clock):
    burst(caller(), 3)
    clock.ahead = 41
    assert burst(caller(), 3).count("admitted") == 2
    clock.ahead = 1000
    assert burst(caller("other"), 9).count("admitted") == 3
    assert len(limits.buckets_for("")._full_at) == 1


def test_workers_share_a_bucket_that_expires(redis_server, burst):
    assert burst(caller(), 2).count("admitted") == 2
    limits.buckets_for.cache_clear()
    assert burst(caller(), 2).count("admitted") == 1
    (name,) = redis_server.client.keys()
    assert 0 < redis_server.client.ttl(name) <= 60


def test_while_redis_is_down_only_limited_callers_are_refused(redis_server, burst, clock, monkeypatch, capfd):
    monkeypatch.setattr(redis_buckets, "PAUSE_SECONDS", 600)
    assert burst(caller()) == ["admitted"]
    redis_server.stop()
    assert set(burst(caller(), 50)) == {("rate_limit_unavailable", "1")}
    assert burst(caller(limit=0)) == ["admitted"]
    assert capfd.readouterr().err.count("rate_limit_store_failed") == 1
    redis_server.start()
    clock.ahead = 600
    assert burst(caller(limit=50), 50) == ["admitted"] * 50


def test_a_long_queue_in_a_busy_worker_is_no_outage(redis_server, run, monkeypatch):
    monkeypatch.setattr(redis_buckets, "MAX_CONNECTIONS", 2)
    monkeypatch.setattr(redis_buckets, "TIMEOUT_SECONDS", 1)

    async def request():
        outcome = await attempt(caller(limit=1000))
        time.sleep(0.005)  # noqa: ASYNC251 (a scan, which holds the event loop)
        return outcome

    async def crowd():
        return await asyncio.gather(*(request() for _ in range(250)))

    assert set(run(crowd())) == {"admitted"}


def test_a_restart_between_requests_fails_none(redis_server, burst):
    burst(caller(limit=99), 20)
    redis_server.stop()
    redis_server.start()
    assert burst(caller(limit=99), 20) == ["admitted"] * 20


def test_a_frozen_redis_times_out_and_its_late_answers_reach_nobody(redis_server, burst, monkeypatch):
    monkeypatch.setattr(redis_buckets, "PAUSE_SECONDS", 0)
    burst(caller(), 40)
    monkeypatch.setattr(redis_buckets, "TIMEOUT_SECONDS", 0.1)
    redis_server.process.send_signal(signal.SIGSTOP)
    assert set(burst(caller(), 40)) == {("rate_limit_unavailable", "1")}
    redis_server.process.send_signal(signal.SIGCONT)
    monkeypatch.undo()
    assert burst(caller("other", 40), 40) == ["admitted"] * 40


def test_after_a_fail_over_the_connection_to_the_old_primary_is_dropped(redis_server, burst, monkeypatch):
    def connections():
        return {client["id"] for client in redis_server.client.client_list() if "eval" in client["cmd"]}

    monkeypatch.setattr(redis_buckets, "PAUSE_SECONDS", 0)
    assert burst(caller(limit=99)) == ["admitted"]
    before = connections()
    redis_server.client.replicaof("127.0.0.1", free_port())
    assert burst(caller(limit=99)) == [("rate_limit_unavailable", "1")]
    redis_server.client.replicaof("NO", "ONE")

    assert burst(caller(limit=99)) == ["admitted"]
    assert before and not before & connections()
