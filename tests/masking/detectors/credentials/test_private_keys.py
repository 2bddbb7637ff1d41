"""Real keys, made at run time, whole and in the pieces that people paste."""

import base64

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed448, ed25519, rsa, x25519
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
    pkcs12,
)

from tests.masking.detectors.credentials.messages import refusing_rule

ALL_FORMATS = PrivateFormat.PKCS8, PrivateFormat.TraditionalOpenSSL, PrivateFormat.OpenSSH
KINDS = {
    "rsa-1024": (lambda: rsa.generate_private_key(65537, 1024), ALL_FORMATS),
    "rsa-2048": (lambda: rsa.generate_private_key(65537, 2048), ALL_FORMATS),
    "p-256": (lambda: ec.generate_private_key(ec.SECP256R1()), ALL_FORMATS),
    "p-384": (lambda: ec.generate_private_key(ec.SECP384R1()), ALL_FORMATS),
    "p-521": (lambda: ec.generate_private_key(ec.SECP521R1()), ALL_FORMATS),
    "secp256k1": (lambda: ec.generate_private_key(ec.SECP256K1()), ALL_FORMATS[:2]),
    "ed25519": (ed25519.Ed25519PrivateKey.generate, ALL_FORMATS[::2]),
    "ed448": (ed448.Ed448PrivateKey.generate, ALL_FORMATS[:1]),
    "x25519": (x25519.X25519PrivateKey.generate, ALL_FORMATS[:1]),
}


def pieces(pem):
    first, *body, last = pem.decode().splitlines()
    return {
        "no END line": "\n".join([first, *body]),
        "no BEGIN line": "\n".join([*body[1:], last]),
        "literal line breaks": "\\n".join([first, *body, last]),
        "neither line": "\n".join(body),
        "one line of the body": body[0],
        "encoded again": base64.b64encode(pem).decode(),
    }


def passed(pem):
    return [name for name, piece in pieces(pem).items() if not refusing_rule(f"内容如下{piece}请看看")]


@pytest.mark.parametrize("kind", KINDS)
def test_a_private_key_is_refused_and_its_public_half_passes(kind):
    generate, formats = KINDS[kind]
    key = generate()
    for key_format in formats:
        assert passed(key.private_bytes(Encoding.PEM, key_format, NoEncryption())) == [], key_format
    encrypted = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, BestAvailableEncryption(b"test"))
    assert passed(encrypted) == []

    public = key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    assert passed(public) == list(pieces(public))


def test_a_key_store_is_refused():
    key = ec.generate_private_key(ec.SECP256R1())
    store = pkcs12.serialize_key_and_certificates(b"shop", key, None, None, BestAvailableEncryption(b"test"))
    assert refusing_rule(base64.b64encode(store).decode()) == "private-key-body"
