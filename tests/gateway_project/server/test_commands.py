import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import httpx

from gateway_project.rehearsal.loadtest.run import Percentiles, request_bodies
from gateway_project.rehearsal.private_gateway import free_port
from tests.harness.models import PHONE

MANAGE = [sys.executable, str(Path(__file__).parents[3] / "manage.py")]


def test_the_demo_tells_its_story_keeps_serving_and_leaves_nothing(tmp_path):
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    command = [*MANAGE, "demo", "--stream", "--port", str(free_port())]
    with subprocess.Popen(command, env=environment, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as demo:
        try:
            shown = ""
            while "Serving." not in shown:
                shown += next(demo.stdout)
            _, _, url, _, authorization, _, _, _, body = shlex.split(re.search("curl .*", shown)[0])
            streamed = httpx.post(url, headers=dict([authorization.split(": ")]), json=json.loads(body))
            with httpx.Client() as browser:
                login = re.search(r"The admin: (\S+)", shown)[1] + "login/"
                form = {"csrfmiddlewaretoken": browser.get(login).cookies["csrftoken"], "username": "owner"}
                form["password"] = re.search(r"owner +(\w+)", shown)[1]
                logged_in = browser.post(login, data=form)
        finally:
            demo.terminate()

    sections = dict(re.findall(r"\n(\S.*)\n((?:   .*\n)+)", shown))
    assert "[[GW_PHONE_" in sections["What the model saw"] and PHONE not in sections["What the model saw"]
    assert PHONE not in sections["The draft for a caller without pii:reveal"]
    assert PHONE in sections["The draft for a caller with pii:reveal"]
    mail = sections["What the model saw of the mail"]
    assert [text for text in ("Park", "Connor", "5550142", "token=") if text in mail] == []
    assert "13912345678" in mail and "/help/returns" in mail and "[[GW_LINK_" in mail
    assert "O'Connor" in sections["The draft for the mail, with plain values"]
    assert "HTTP 403" in shown and "Calls to the model: 0" in shown
    assert PHONE in streamed.text and streamed.text.endswith("[DONE]\n\n")
    assert logged_in.status_code == 302
    assert demo.returncode == 0
    assert list(tmp_path.iterdir()) == []


def test_the_load_test_reports_each_stage_and_leaves_the_real_audit_alone(start_gateway, upstream, tmp_path):
    real = start_gateway()
    files = ["--json", str(tmp_path / "r.json"), "--chart", str(tmp_path / "r.html")]

    result = real.manage("loadtest", "--seconds", "0.5", "--model-seconds", "0.02", *files)

    report = json.loads((tmp_path / "r.json").read_text())
    assert result.returncode == 0 and report["requests"] > 0 and report["errors"] == 0
    assert list(report["latency"]) == ["detection", "upstream", "total"]
    assert re.search(r"P50 +P95 +P99\ndetection", result.stdout) and "requests" in result.stderr
    assert (tmp_path / "r.html").read_text().count("<svg") == 3
    assert real.audit_rows() == {} and upstream.received == []


def test_the_load_test_of_a_running_gateway_fails_when_requests_do(gateway, monkeypatch):
    monkeypatch.setitem(gateway.environment, "LOADTEST_TOKEN", "wrong")

    result = gateway.manage("loadtest", "--url", gateway.url, "--seconds", "0.2", "--json", "-")

    assert result.returncode == 1
    assert list(json.loads(result.stdout)["errors_by_kind"]) == ["HTTP 401"]


def test_percentiles_are_by_nearest_rank_and_tickets_differ():
    assert Percentiles.of(list(range(100, 0, -1))) == Percentiles(50, 95, 99)
    assert Percentiles.of([4]) == Percentiles(4, 4, 4)
    bodies = request_bodies("model", 32_768, seed=1)
    assert len(set(bodies)) == len(bodies) > 100
