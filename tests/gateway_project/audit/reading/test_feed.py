import json
import random
import signal
import subprocess
import sys
import time

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError
from msgspec.structs import replace

from gateway_project.audit.models import Seal
from gateway_project.audit.reading import feed
from gateway_project.audit.sealing import sealer, verification
from gateway_project.audit.sealing.sealed_tables import REQUESTS
from rules.common import changelog
from tests.gateway_project.audit.records import answered, blocked, store
from tests.harness.gateway import wait_until

in_process = pytest.mark.django_db(transaction=True)


@pytest.fixture
def export(run, monkeypatch):
    monkeypatch.setattr(sealer, "BATCH_ROWS", 3)
    monkeypatch.setattr(feed, "BATCH_ROWS", 5)

    def export(*arguments):
        sealer.catch_up()
        return [json.loads(line) for line in run("export_audit", *map(str, arguments)).splitlines()]

    return export


@in_process
def test_each_row_comes_once_with_how_it_ended_wherever_the_reader_stops(export):
    rng, running, written, received = random.Random(5), [], set(), []
    for step in range(60):
        # Out of order in time, as a slow request is.
        record = answered(
            time=time.time() - rng.uniform(0, 60), streamed=True, in_progress=rng.random() < 0.4
        )
        store(record)
        written.add(record.request_id)
        running += [record] * record.in_progress
        if running and rng.random() < 0.3:
            store(replace(running.pop(rng.randrange(len(running))), in_progress=False))
        if step == 20:
            verification.verify()
        if step == 40:
            sealer.start_over(REQUESTS)
        if rng.random() < 0.3:
            lines = export("--after", received[-1]["cursor"] if received else "start")
            received += lines[: rng.randint(0, len(lines))]
    store(*(replace(record, in_progress=False) for record in running))
    received += export("--after", received[-1]["cursor"])
    assert sorted(line["request_id"] for line in received) == sorted(written)
    assert not any(line["in_progress"] for line in received)


@in_process
def test_a_stream_whose_worker_died_comes_after_its_deadline(export, settings):
    store(answered(streamed=True, in_progress=True, time=time.time() - 100))
    assert export("--after", "start") == []
    settings.UPSTREAM_DEADLINE_SECONDS = 30
    assert [line["in_progress"] for line in export("--after", "start")] == [True]


@in_process
def test_a_cursor_file_carries_on_with_filters_too(export, tmp_path):
    arguments = "--cursor-file", tmp_path / "cursor", "--outcome", "refused"
    assert export(*arguments) == []
    for _ in range(2):
        *_, refusal = store(*(answered() for _ in range(8)), blocked())
        assert [line["request_id"] for line in export(*arguments)] == [refusal.request_id]
        assert export(*arguments) == []
    with pytest.raises(CommandError, match="can't be written"):
        export("--cursor-file", tmp_path / "missing" / "cursor")


@in_process
def test_the_change_log_is_exported_in_both_ways(export):
    user = User.objects.create_user("li")
    changelog.record(user, user, "edited", "理由", {"a": 1}, {"a": 2})
    plain, fed = export("--changes")[-1], export("--changes", "--after", "start")[-1]
    cursor = fed.pop("cursor")
    assert plain == fed
    assert (fed["username"], fed["action"], fed["reason"], fed["after"]) == ("li", "edited", "理由", {"a": 2})
    assert export("--changes", "--after", cursor) == export("--changes", "--until", "2020-01-01") == []
    with pytest.raises(CommandError, match="is for the changes"):
        export("--after", cursor)
    with pytest.raises(CommandError, match="only --since and --until"):
        export("--changes", "--caller", "crm")


@in_process
def test_a_cursor_that_would_skip_rows_is_refused(export):
    store(*(answered() for _ in range(12)))
    first, *_, last = (line["cursor"] for line in export("--after", "start"))
    for damaged in last[:-3], "nonsense":
        with pytest.raises(CommandError, match="whole 'cursor'"):
            export("--after", damaged)
    seals = Seal.objects.filter(chain="requests")
    seals.filter(number=4).delete()  # As a restored backup lacks it. It is then made anew.
    with pytest.raises(CommandError, match="does not have the cursor's seal"):
        export("--after", last)
    seals.filter(number__lte=2).delete()
    with pytest.raises(CommandError, match="Seals 2 to 2 were purged"):
        export("--after", first)


def test_following_a_running_gateway_across_a_stop(start_gateway, tmp_path):
    gateway = start_gateway(workers=2, GATEWAY_STREAMING="true")
    output, sent = tmp_path / "siem.jsonl", []
    for _run in range(2):
        with output.open("a") as file:
            arguments = ["export_audit", "--follow", "--cursor-file", tmp_path / "cursor"]
            command = [sys.executable, "-m", "gateway_project", *arguments]
            follower = subprocess.Popen(command, env=gateway.environment, stdout=file)
        try:
            sent += [gateway.post("hello", stream=bool(n % 2)).headers["x-request-id"] for n in range(6)]
            wait_until(lambda: output.read_text().count("\n") >= len(sent), 60)  # noqa: B023
        finally:
            follower.send_signal(signal.SIGTERM)
        assert follower.wait(30) == 0
    assert sorted(json.loads(line)["request_id"] for line in output.read_text().splitlines()) == sorted(sent)
    assert "Intact: 12 requests" in gateway.manage("verify_audit").stdout
