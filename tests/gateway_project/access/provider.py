"""An identity provider on a loopback socket."""

import json
import threading
import time
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

ISSUER = "https://id.example"
AUDIENCE = "pii-gateway"
CURVES = {"ES256": ec.SECP256R1, "ES384": ec.SECP384R1, "ES512": ec.SECP521R1}


@cache
def private_key(algorithm, name=""):
    if algorithm in CURVES:
        return ec.generate_private_key(CURVES[algorithm]())
    if algorithm == "EdDSA":
        return ed25519.Ed25519PrivateKey.generate()
    return rsa.generate_private_key(65537, 2048) if algorithm == "RS256" else private_key("RS256", name)


def public_jwk(kid, algorithm="ES256", **fields):
    key = private_key(algorithm, kid).public_key()
    return jwt.get_algorithm_by_name(algorithm).to_jwk(key, as_dict=True) | {"kid": kid} | fields


def claims(**changes):
    """A claim set to None is left out."""
    usual = {
        "iss": ISSUER,
        "aud": AUDIENCE,
        "exp": int(time.time()) + 600,
        "sub": "agent-4471",
        "tenant": "acme",
        "entry_point": "default",
        "tickets": ["T-1", "T-2"],
    }
    return {name: value for name, value in (usual | changes).items() if value is not None}


def sign(kid="one", algorithm="ES256", **changes):
    return jwt.encode(claims(**changes), private_key(algorithm, kid), algorithm, {"kid": kid})


class Provider:
    def __init__(self):
        self.keys = [public_jwk("one")]
        self.status = 200
        self.body = None
        self.fetches = 0
        self.answering = threading.Event()
        self.answering.set()
        self.port = 0
        self.start()
        self.url = f"http://127.0.0.1:{self.port}/keys"
        self.settings = {"JWT_JWKS_URL": self.url, "JWT_ISSUER": ISSUER, "JWT_AUDIENCE": AUDIENCE}

    def start(self):
        provider = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                provider.fetches += 1
                provider.answering.wait(10)
                body = provider.body if provider.body is not None else json.dumps({"keys": provider.keys})
                self.send_response(provider.status)
                self.send_header("Location", provider.url)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        self._server.handle_error = lambda *args: None
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()
