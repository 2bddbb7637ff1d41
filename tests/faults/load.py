"""A few callers that keep sending tickets, and the promises that must hold whatever breaks meanwhile."""

import itertools
import secrets
import sqlite3
import threading
import time
from contextlib import closing
from dataclasses import dataclass, field

import httpx
import psycopg

from gateway_project.errors import CATALOGUE
from tests.harness.gateway import chat_body, wait_until

# Not the specification's values, which the built-in rules' samples put in every database.
PHONE, EMAIL = "13762950418", "fault.case@canary.example.net"
TICKET = f"请给客户 {PHONE} 起草回访短信，抄送 {EMAIL}。"
CLIENTS = 4
MAX_REQUESTS = 20_000
ANSWERED, NO_REPLY = "answered", "no reply"
UNVERIFIED = ("identity_unavailable", "invalid_api_key")
PATIENCE = 60


@dataclass
class Sent:
    marker: str  # A word in the ticket, by which the model's side can recognise it.
    may_reveal: bool
    has_credential: bool
    response: httpx.Response | None = None
    began: float = field(default_factory=time.monotonic)

    @property
    def outcome(self):
        if self.response is None:
            return NO_REPLY
        return ANSWERED if self.response.status_code == 200 else self.response.json()["error"]["code"]


class Load:
    """A context manager. On leaving, it checks the promises, and that `errors` were the only errors."""

    def __init__(self, gateway, upstream, errors, *, token=None, headers=None, pause=0.03):
        self.sent = []
        self.token = token
        self._gateway, self._upstream, self._errors = gateway, upstream, set(errors)
        self._headers, self._pause = headers or {}, pause
        self._password = f"x{secrets.token_hex(8)}"
        self._numbers = iter(range(MAX_REQUESTS))
        self._stopping = threading.Event()
        self._clients = [threading.Thread(target=self._call) for _ in range(CLIENTS)]

    def __enter__(self):
        for client in self._clients:
            client.start()
        return self

    def __exit__(self, error, *_):
        self._stopping.set()
        for client in self._clients:
            client.join()
        if error is None:
            self._nothing_raw_left()
            self._errors_were_clear()
            self._every_reply_has_its_row()

    def wait_for(self, outcome, times=3 * CLIENTS):
        """Returns once that many new, ordinary tickets in a row have had that outcome, and gives those."""
        start = time.monotonic()

        def streak():
            latest = [sent for sent in self.sent if sent.began > start and not sent.has_credential][-times:]
            return len(latest) == times and all(sent.outcome == outcome for sent in latest) and latest

        return wait_until(streak, PATIENCE)

    def assert_model_not_called(self, refused):
        seen = b"".join(received.body for received in self._upstream.received).decode()
        assert not [sent.marker for sent in refused if sent.marker in seen]

    def _call(self):
        with httpx.Client(
            base_url=self._gateway.url, timeout=PATIENCE, trust_env=False, verify=False
        ) as http:
            for number in itertools.takewhile(lambda _: not self._stopping.wait(self._pause), self._numbers):
                sent = Sent(f"case{number}x", not self.token and number % 2 == 0, number % 7 == 6)
                text = f"{TICKET} {sent.marker}"
                if sent.has_credential:
                    text += f" postgres://app:{self._password}@db.internal/orders"
                token = self._gateway.reveal_token if sent.may_reveal else self._gateway.masked_token
                headers = {"Authorization": f"Bearer {self.token or token}", **self._headers}
                try:
                    sent.response = http.post("/v1/chat/completions", json=chat_body(text), headers=headers)
                except httpx.TransportError:
                    pass
                finally:
                    self.sent.append(sent)

    def _replies(self):
        return [sent for sent in self.sent if sent.response is not None]

    def _nothing_raw_left(self):
        gateway = self._gateway
        places = {
            "the model": repr([(received.headers, received.body) for received in self._upstream.received]),
            "a reply": "".join(
                f"{sent.response.headers} {sent.response.text}"
                for sent in self._replies()
                if not (sent.may_reveal and sent.outcome == ANSWERED)
            ),
            "the audit": repr(query(gateway, "SELECT * FROM audit_request")),
            **{path.name: path.read_text("latin-1") for path in gateway.data_dir.iterdir() if path.is_file()},
        }
        raw = [PHONE, EMAIL, self._password, gateway.masked_token, gateway.reveal_token, self.token]
        assert not [name for name, text in places.items() for value in raw if value and value in text]
        self.assert_model_not_called([sent for sent in self.sent if sent.has_credential])

    def _errors_were_clear(self):
        assert {sent.outcome for sent in self.sent} - {ANSWERED, "credential_detected"} <= self._errors
        for sent in self._replies():
            if sent.outcome == ANSWERED:
                assert not sent.has_credential and (PHONE in sent.response.text) == sent.may_reveal
            else:
                assert sent.response.status_code == CATALOGUE[sent.outcome].status
                assert sent.response.json()["error"]["message"]

    def _every_reply_has_its_row(self):
        # Without a verified caller there is no row to write.
        replies = [sent.response for sent in self._replies() if sent.outcome not in UNVERIFIED]
        statuses = {reply.headers["x-request-id"]: reply.status_code for reply in replies}
        rows = dict(query(self._gateway, "SELECT request_id, status FROM audit_request"))
        assert {request_id: rows.get(request_id) for request_id in statuses} == statuses


def query(gateway, statement):
    url = gateway.environment["DATABASE_URL"]
    path = gateway.data_dir / "gateway.sqlite3"
    connect = (
        psycopg.connect(url, autocommit=True) if url else sqlite3.connect(path, 20, isolation_level=None)
    )
    with closing(connect) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None
