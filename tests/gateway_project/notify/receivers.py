"""Real receivers on loopback: a webhook that checks with the standard's own library, and an SMTP server."""

import base64
import email
import email.policy
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller
from standardwebhooks import Webhook

from gateway_project.rehearsal.private_gateway import free_port

PUBLIC_URL = "https://gateway.example.com"


class WebhookReceiver:
    def __init__(self):
        self.secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
        self.status = 204
        self.attempts = []  # Each as its headers, its body and the status that it got.
        self.may_answer = threading.Event()
        self.may_answer.set()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body, status = self.rfile.read(int(self.headers["Content-Length"])), receiver.status
                receiver.attempts.append((dict(self.headers), body, status))
                receiver.may_answer.wait(60)
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.send_header("Content-Length", "0")
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # The sender may have given up.
        self.settings = {
            "GATEWAY_WEBHOOK_URL": f"http://127.0.0.1:{self._server.server_port}/hook",
            "GATEWAY_WEBHOOK_SECRET": self.secret,
            "GATEWAY_PUBLIC_URL": PUBLIC_URL,
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.may_answer.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def events(self):
        """Those that it accepted. It raises if one is not signed correctly."""
        verifier = Webhook(self.secret)
        return [verifier.verify(body, headers) for headers, body, status in self.attempts if status < 300]


class MailServer:
    def __init__(self):
        self.messages = []
        self.refused = set()
        self._controller = Controller(self, "127.0.0.1", free_port(), ready_timeout=60)
        self.settings = {"EMAIL_HOST": "127.0.0.1", "EMAIL_PORT": self._controller.port}

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

    async def handle_DATA(self, server, session, envelope):
        if self.refused & set(envelope.rcpt_tos):
            return "451 Try again later"
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    @property
    def recipients(self):
        return sorted(message["To"].partition("@")[0] for message in self.messages)
