"""Reads settings from the environment, and notes every bad one so that all are reported together.

A note names the variable and never its value, which may be a key.
"""

import io
import ipaddress
import json
import math
import os
import re
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

import environ
from django.core.exceptions import ImproperlyConfigured

T = TypeVar("T")
IPNetwork = ipaddress.IPv4Network | ipaddress.IPv6Network


class Environment:
    def __init__(self) -> None:
        self.problems: list[str] = []
        env_file = Path(os.environ.get("GATEWAY_ENV_FILE", ".env"))
        if env_file.is_file():
            self._read_file(env_file)
        elif "GATEWAY_ENV_FILE" in os.environ and not env_file.exists():
            self.problems.append("GATEWAY_ENV_FILE must name a file that exists.")

    def _read_file(self, path: Path) -> None:
        try:
            text = path.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeDecodeError):
            self.problems.append(f"{path} must be a UTF-8 file that this user can read.")
            return
        environ.Env.read_env(io.StringIO(text))
        # django-environ skips a line that it can't read, which would leave that setting at its default.
        for number, line in enumerate(text.splitlines(), 1):
            if not re.match(r"(export )?[A-Za-z0-9_]+=|\s*(#|$)", line):
                self.problems.append(
                    f"Line {number} of {path} must be NAME=value, with no spaces before '='."
                )

    def parse(self, name: str, parser: Callable[[str], T], default: T, expected: str) -> T:
        text = self.text(name)
        try:
            return parser(text) if text else default
        except (ValueError, KeyError, OSError, ImproperlyConfigured):
            self.problems.append(f"{name} must be {expected}.")
            return default

    def text(self, name: str, default: str = "") -> str:
        # Not Env.str, which reads a key that starts with "$" as the name of another variable.
        return str(environ.Env.ENVIRON.get(name, "")).strip() or default

    def flag(self, name: str, default: bool = False) -> bool:
        words = dict.fromkeys(("true", "1", "yes", "on"), True)
        words |= dict.fromkeys(("false", "0", "no", "off"), False)
        return self.parse(name, lambda text: words[text.lower()], default, "true or false")

    def seconds(self, name: str, default: float) -> float:
        return self.parse(name, lambda text: _within(float(text), 0.001), default, "a number of seconds")

    def count(self, name: str, default: int, least: int = 1) -> int:
        expected = f"a whole number, {least} or more"
        return self.parse(name, lambda text: int(_within(int(text), least)), default, expected)

    def words(self, name: str, default: str = "") -> list[str]:
        items = environ.Env.parse_value(self.text(name, default), list)
        return [item.strip() for item in items if item.strip()]

    def networks(self, name: str) -> list[IPNetwork]:
        expected = "a comma-separated list of networks, such as 203.0.113.0/24"
        return self.parse(name, lambda _: [ipaddress.ip_network(n) for n in self.words(name)], [], expected)

    def json_object(self, name: str) -> dict[str, Any]:
        return self.parse(name, _json_object, {}, 'a JSON object, such as {"enable_thinking": false}')

    def folder(self, name: str, default: str) -> Path:
        # Not Path.expanduser, which raises for a user without a home.
        path = Path(os.path.expanduser(self.text(name, default)))  # noqa: PTH111
        if str(path).startswith("~"):
            self.problems.append(f"{name} must be set to a folder, since that home folder is unknown.")
            return Path(tempfile.mkdtemp())
        return path.absolute()

    def time_zone(self, name: str, default: str) -> str:
        return self.parse(name, lambda text: ZoneInfo(text).key, default, "a zone such as Asia/Shanghai")

    def database(self, name: str, sqlite_file: Path) -> dict[str, Any]:
        default = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(sqlite_file)}
        return self.parse(name, _database, default, "a postgres:// URL, or a sqlite:// URL of a file")

    def secret_key(self, name: str, data_dir: Path) -> str:
        """Also makes the data folder. Without the variable, the key is generated once and kept there."""
        try:
            data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            return self.text(name) or _stored_secret(data_dir / "secret_key")
        except OSError:
            self.problems.append("GATEWAY_DATA_DIR must be a folder that this user can write to.")
            return secrets.token_urlsafe(50)


def _within(number: float, least: float) -> float:
    if not least <= number < math.inf:
        raise ValueError
    return number


def _json_object(text: str) -> dict[str, Any]:
    value = json.loads(text)
    if not isinstance(value, dict):
        raise ValueError
    return value


def _database(url: str) -> dict[str, Any]:
    if not url.startswith(("postgres://", "postgresql://", "sqlite://")):
        raise ValueError
    config: dict[str, Any] = environ.Env.db_url_config(url)
    if config["NAME"] in ("", ":memory:"):
        raise ValueError
    return config


def _stored_secret(path: Path) -> str:
    if not path.exists():
        # Linked into place, so that processes starting together all read one whole key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
