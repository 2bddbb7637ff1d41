import signal

from tests.faults.load import ANSWERED, Load
from tests.gateway_project.access.provider import Provider, public_jwk, sign
from tests.gateway_project.access.redis_server import RedisServer


def test_redis_stops_or_freezes_and_returns(start_gateway, upstream, tmp_path, request):
    redis = RedisServer(tmp_path)
    request.addfinalizer(redis.stop)
    gateway = start_gateway(REDIS_URL=redis.url, GATEWAY_RATE_LIMIT_PER_MINUTE="100000")
    faults = [
        (redis.stop, redis.start),
        (
            lambda: redis.process.send_signal(signal.SIGSTOP),
            lambda: redis.process.send_signal(signal.SIGCONT),
        ),
    ]
    with Load(gateway, upstream, {"rate_limit_unavailable"}) as load:
        load.wait_for(ANSWERED)
        for cause, cure in faults:
            cause()
            load.assert_model_not_called(load.wait_for("rate_limit_unavailable"))
            cure()
            load.wait_for(ANSWERED)


def test_the_identity_provider_is_down_while_it_rotates_its_key(start_gateway, upstream, request):
    provider = Provider()
    request.addfinalizer(provider.stop)
    gateway = start_gateway(**provider.settings)
    ticket = {"X-Ticket-ID": "T-1"}
    with Load(gateway, upstream, set(), token=sign(), headers=ticket) as load:
        load.wait_for(ANSWERED)
        provider.stop()
        load.wait_for(ANSWERED)  # On the key that it has already.

    upstream.received.clear()
    provider.keys.append(public_jwk("two"))
    # Just after a fetch, an unknown key is simply a bad token.
    with Load(
        gateway, upstream, {"identity_unavailable", "invalid_api_key"}, token=sign("two"), headers=ticket
    ) as load:
        load.wait_for("identity_unavailable")
        assert upstream.received == []
        assert gateway.post("Other callers are served.").status_code == 200
        provider.start()
        load.wait_for(ANSWERED)
    assert provider.fetches <= 3
