"""Credential samples are templates, so that no key-shaped text is ever stored.

`%{hex:32}` stands for 32 characters of an alphabet, and `%{uuid}` for a value of a fixed shape. The same
text always expands alike. Anything else in `%{...}` is ordinary text.
"""

import base64
import random
import re
import string
import uuid
from collections.abc import Callable

_ALNUM = string.ascii_letters + string.digits

ALPHABETS = {
    "digits": string.digits,
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "letters": string.ascii_letters,
    "lower": string.ascii_lowercase + string.digits,
    "upper": string.ascii_uppercase + string.digits,
    "alnum": _ALNUM,
    "base32": string.ascii_uppercase + "234567",
    "base64": _ALNUM + "+/",
    "base64url": _ALNUM + "-_",
    "dashes": "-",
    "x": "x",
    "X": "X",
}


def _draw(rng: random.Random, alphabet: str, length: int) -> str:
    return "".join(rng.choices(alphabet, k=length))


def _password(rng: random.Random) -> str:
    parts = (string.ascii_uppercase, 1), (string.ascii_lowercase, 5), ("!@#^", 1), (string.digits, 4)
    return "".join(_draw(rng, alphabet, length) for alphabet, length in parts)


def _jwt(rng: random.Random) -> str:
    parts = b'{"alg":"HS256","typ":"JWT"}', b'{"sub":"%d"}' % rng.getrandbits(32), rng.randbytes(32)
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


SHAPES: dict[str, Callable[[random.Random], str]] = {
    "password": _password,
    "uuid": lambda rng: str(uuid.UUID(bytes=rng.randbytes(16), version=4)),
    "jwt": _jwt,
    "basic": lambda rng: base64.b64encode(f"user:{_password(rng)}".encode()).decode(),
}

_TEMPLATE = re.compile(rf"%\{{(?:({'|'.join(ALPHABETS)}):([0-9]{{1,3}})|({'|'.join(SHAPES)}))\}}")


def expand(text: str) -> str:
    rng = random.Random(text)

    def fill(template: re.Match[str]) -> str:
        alphabet, length, shape = template.groups()
        return SHAPES[shape](rng) if shape else _draw(rng, ALPHABETS[alphabet], int(length))

    return _TEMPLATE.sub(fill, text)
