"""The errors that no other test causes, and a guard that keeps it so for every code in the catalogue."""

import json
import re
import socket
from pathlib import Path

from gateway_project.errors import CATALOGUE
from gateway_project.rehearsal.standin import answering
from tests.gateway_project.api.support import make_policy_live, post_response
from tests.harness.gateway import error_of, wait_until
from tests.harness.models import PHONE, TICKET, echo

# Loaded by the server's interpreter. The name detector and the restorer each raise on a word of their own.
FAULTS = """
import sys
if "serve" in sys.orig_argv:
    sys.path.insert(0, "")
    from masking.detectors import names
    from masking.restore import Restorer
    def breaking(real, word):
        def call(*args):
            if any(isinstance(text, str) and word in text for text in args):
                raise KeyError(args)
            return real(*args)
        return call
    names.find_names = breaking(names.find_names, "breaks a detector")
    Restorer.feed = breaking(Restorer.feed, "breaks restoring")
"""


def test_a_detector_that_raises_fails_closed_and_any_other_bug_is_500(start_gateway, upstream, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(FAULTS)
    gateway = start_gateway(PYTHONPATH=str(tmp_path))
    upstream.respond = answering(echo)
    text = f"{TICKET} This breaks a detector."

    refused = [gateway.post(text), gateway.post(text * 2000), post_response(gateway, input=text)]

    assert [error_of(response) for response in refused] == [(503, "detection_failed")] * 3
    assert upstream.received == []
    assert not gateway.audit_rows()[refused[0].headers["x-request-id"]]["upstream_called"]
    assert error_of(gateway.post(f"{TICKET} This breaks restoring.")) == (500, "internal_error")
    assert gateway.post(TICKET).status_code == 200
    assert "KeyError" in gateway.log() and PHONE not in gateway.log()


def test_a_blocked_class_and_a_body_that_never_arrives(start_gateway, upstream):
    gateway = start_gateway(GATEWAY_READ_TIMEOUT_SECONDS="1")
    make_policy_live(gateway, {"PHONE": "block"})
    wait_until(lambda: gateway.post(TICKET).status_code != 200)
    with socket.create_connection(("127.0.0.1", gateway.port)) as caller:
        caller.sendall(
            f"POST /v1/responses HTTP/1.1\r\nAuthorization: Bearer {gateway.masked_token}\r\n"
            "Content-Type: application/json\r\nContent-Length: 100\r\n\r\n{".encode()
        )
        timed_out = caller.makefile().read().partition("\n\n")[2]

    blocked = gateway.post(TICKET)

    (finding,) = blocked.json()["error"]["findings"]
    assert error_of(blocked) == (403, "data_class_blocked")
    assert TICKET[finding["start"] : finding["end"]] == PHONE
    assert json.loads(timed_out)["error"]["code"] == "request_timeout"


def test_some_test_of_a_running_gateway_names_every_code():
    tests = Path(__file__).parents[2]
    # The audit's tests write codes into records of their own, which causes nothing.
    files = [path for path in tests.rglob("test_*.py") if not {"audit", "browser"} & set(path.parts[-2:])]
    named = {code for path in files for code in re.findall(r'"(\w+)"', path.read_text())}
    assert set(CATALOGUE) - named == set()
