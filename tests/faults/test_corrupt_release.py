from tests.faults.load import ANSWERED, Load, query

COPY = """INSERT INTO rules_release (number, published_at, reason, versions, changes, content, digest)
    SELECT {number}, published_at, reason, versions, changes, {content}, digest
    FROM rules_release WHERE number = 1"""
DAMAGE = [
    "substr(content, 1, 500)",
    # Still well formed, but phones would pass.
    """replace(content, '"actions":{', '"actions":{"PHONE":"not_onboarded",')""",
]


def test_a_corrupt_release_stops_traffic_until_a_sound_one_follows(start_gateway, upstream):
    gateway = start_gateway()
    with Load(gateway, upstream, {"rules_unavailable"}) as load:
        load.wait_for(ANSWERED)
        for index, content in enumerate(DAMAGE, 1):
            query(gateway, COPY.format(number=2 * index, content=content))
            load.assert_model_not_called(load.wait_for("rules_unavailable"))
            assert gateway.http.get("/readyz").status_code == 503
            query(gateway, COPY.format(number=2 * index + 1, content="content"))
            load.wait_for(ANSWERED)


def test_a_worker_that_starts_on_a_corrupt_release_sends_nothing_until_it_is_restored(
    start_gateway, upstream
):
    gateway = start_gateway()
    gateway.stop()
    query(gateway, "UPDATE rules_release SET content = 'x' || content")
    gateway.start()
    with Load(gateway, upstream, {"rules_unavailable"}) as load:
        load.wait_for("rules_unavailable")
        assert upstream.received == []
        query(gateway, "UPDATE rules_release SET content = substr(content, 2)")
        load.wait_for(ANSWERED)
