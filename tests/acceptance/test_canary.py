"""Marked values go down every path, and are then looked for in everything that the gateway left behind."""

import json
import secrets
import socket
import subprocess

from gateway_project.rehearsal.standin import answering, completion, event
from masking.placeholders import PLACEHOLDER
from tests.harness.gateway import chat_body
from tests.harness.models import echo, hangs, sends, sent_text, streams

PHONE, EMAIL, NAME = "13957120486", "canary.zq@example.com", "Canarius Vexmoor"
TEXT = f"{NAME} 的电话{PHONE}，邮箱{EMAIL}"

# Makes two steps raise with the text in their message, as a bug would.
FAULTS = """
import sys
if "serve" in sys.orig_argv:
    sys.path.insert(0, "")
    import masking.mask, masking.restore
    real_mask, real_feed = masking.mask.mask, masking.restore.Restorer.feed
    def mask(ruleset, messages, *rest):
        if "break-detection" in messages[0][0]:
            raise KeyError(messages)
        return real_mask(ruleset, messages, *rest)
    def feed(self, text):
        restored = real_feed(self, text)
        if "break-restoring" in text:
            raise KeyError(restored)
        return restored
    masking.mask.mask, masking.restore.Restorer.feed = mask, feed
"""


def failures(gateway, upstream, key):
    def post(text=TEXT, **options):
        known = [{"type": "NAME", "value": NAME}]
        return gateway.post(text, **{"token": gateway.reveal_token, "known_values": known, **options})

    yield post(f"{TEXT} {key}")
    yield post(token=key)
    yield post(model=PHONE)
    yield post(**{PHONE: EMAIL})
    yield post(**{f"x` - at `$.messages[{PHONE}]": 1})
    yield post(messages=[{"role": EMAIL, "content": TEXT}])
    yield post(messages=[{"role": "user", "content": [{"type": PHONE, EMAIL: NAME}]}])
    yield post(known_values=[{"type": EMAIL, "value": NAME}])
    yield post(seed=EMAIL)
    yield post(f"{TEXT} [[GW_PHONE_1]]")
    yield post(content=json.dumps(chat_body(TEXT))[:-3])
    yield post(TEXT * 20_000)
    yield post(headers={"Content-Type": f"text/{PHONE}"})
    yield post(f"break-detection {TEXT}")
    yield post(f"break-restoring {TEXT}")
    yield gateway.http.get(f"/v1/{PHONE}?email={EMAIL}")
    yield gateway.http.get(f"/static/{PHONE}?email={EMAIL}")
    yield gateway.http.get("/admin/", headers={"Host": PHONE})
    yield gateway.http.post("/admin/login/", files={"file": TEXT.encode() * 100_000})
    for upstream.respond in (
        sends({"error": {"message": TEXT}}, 400),
        sends({"error": {"message": TEXT}}, 429, {"Retry-After": PHONE}),
        sends({"error": {"message": TEXT}}),
        sends(TEXT.encode()),
        sends(completion("Hello", PHONE)),
        answering(lambda received: sent_text(received).replace("]]", "]")),
        hangs,
    ):
        yield post()


def test_no_canary_is_left_in_a_log_a_file_the_database_or_an_error(start_gateway, upstream, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(FAULTS)
    temporary = tmp_path / "tmp"
    temporary.mkdir()
    gateway = start_gateway(
        PYTHONPATH=str(tmp_path),
        TMPDIR=str(temporary),
        GATEWAY_STREAMING="true",
        UPSTREAM_DEADLINE_SECONDS="2",
        METRICS_TOKEN=(metrics_token := secrets.token_hex(16)),
    )
    key = "ghp_" + secrets.token_hex(18)
    upstream.respond = answering(echo)
    for options in ({}, {"stream": True}, {"known_values": [{"type": f"P{PHONE}", "value": NAME}]}):
        options = {"known_values": [{"type": "NAME", "value": NAME}], **options}
        reply = gateway.post(TEXT, token=gateway.reveal_token, headers={"X-Ticket-ID": PHONE}, **options)
        assert PHONE in reply.text
    with socket.create_connection(("127.0.0.1", gateway.port)) as raw:
        raw.sendall(f"{TEXT}\r\n\r\n".encode())
        not_http = raw.recv(1000)

    errors = list(failures(gateway, upstream, key))
    upstream.respond = streams([event({"content": "Hello"}), f"data: {TEXT}\n\n".encode()])
    broken_stream = gateway.post(PHONE, token=gateway.reveal_token, stream=True)
    metrics = gateway.http.get("/metrics", headers={"Authorization": f"Bearer {metrics_token}"})
    gateway.stop()

    statuses = {response.status_code for response in errors}
    assert statuses == {400, 401, 403, 404, 413, 415, 422, 429, 500, 502, 503, 504}
    assert "KeyError" in gateway.log() and "upstream_invalid_reply" in broken_stream.text
    assert metrics.status_code == 200
    places = {"not HTTP": not_http}
    for number, response in enumerate([*errors, broken_stream, metrics]):
        places[f"reply {number}"] = f"{response.headers.multi_items()}{response.text}".encode()
    for path in [*gateway.data_dir.rglob("*"), *temporary.rglob("*")]:
        places[str(path)] = path.read_bytes() if path.is_file() else b""
    if url := gateway.environment["DATABASE_URL"]:
        places["PostgreSQL"] = subprocess.run(["pg_dump", url], capture_output=True, check=True).stdout
    sent = "".join(f"{received.headers}{received.body.decode()}" for received in upstream.received)

    canaries = [PHONE, EMAIL, NAME, key, gateway.reveal_token]
    assert [canary for canary in canaries if canary in sent] == []
    canaries += [gateway.environment["UPSTREAM_API_KEY"], *(t[-34:-2] for t in PLACEHOLDER.findall(sent))]
    assert [(place, c) for place, data in places.items() for c in canaries if c.encode() in data] == []
