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
from collections.abc import Callable, Sequence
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

    def text(self, name: str, default: str = "") -> str:
        # Not Env.str, which reads a key that starts with "$" as the name of another variable.
        return os.environ.get(name, "").strip() or default

    def parse(
        self, name: str, cast: Any, default: T, expected: str, valid: Callable[[T], bool] = lambda _: True
    ) -> T:
        """django-environ casts the text. It accepts almost anything, so `valid` judges the result."""
        if not (text := self.text(name)):
            return default
        with suppress(ValueError, KeyError, OSError, ImproperlyConfigured):
            value: T = environ.Env.parse_value(text, cast)
            if valid(value):
                return value
        if (problem := f"{name} must be {expected}.") not in self.problems:
            self.problems.append(problem)
        return default

    def flag(self, name: str, default: bool = False) -> bool:
        # A mistyped "true" must not count as false.
        says_no = self.text(name).lower() in ("false", "0", "no", "off")
        return self.parse(name, bool, default, "true or false", lambda on: on or says_no)

    def seconds(self, name: str, default: float) -> float:
        # Not django-environ's float, which drops letters and so reads "2m" as 2 seconds.
        expected = "a number of seconds"
        return self.parse(name, lambda text: float(text), default, expected, lambda n: 0.001 <= n < math.inf)

    def count(self, name: str, default: int, least: int = 1) -> int:
        return self.parse(name, int, default, f"a whole number, {least} or more", lambda n: n >= least)

    def words(self, name: str, default: str = "") -> list[str]:
        return list(filter(None, environ.Env.parse_value(self.text(name, default), [str.strip])))

    def choice(self, name: str, choices: Sequence[str]) -> str:
        """The first choice is the default."""
        return self.parse(name, str.lower, choices[0], " or ".join(choices), lambda word: word in choices)

    def choices(self, name: str, choices: Sequence[str]) -> list[str]:
        expected = f"a comma-separated list chosen from {', '.join(choices)}"
        return self.parse(name, [_keyword], [], expected, lambda words: set(words) <= set(choices))

    def aliases(self, name: str) -> dict[str, str]:
        """A list whose items are `name` or `name=other name`."""
        return dict(self.parse(name, [_alias], [], "a comma-separated list of names or name=other pairs"))

    def networks(self, name: str) -> list[IPNetwork]:
        expected = "a comma-separated list of networks, such as 203.0.113.0/24"
        return self.parse(name, [lambda text: ipaddress.ip_network(text.strip())], [], expected)

    def json_object(self, name: str) -> dict[str, Any]:
        expected = 'a JSON object, such as {"enable_thinking": false}'
        return self.parse(name, json.loads, {}, expected, lambda value: isinstance(value, dict))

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
        expected = "a postgres:// URL, or a sqlite:// URL of a file"
        return self.parse(name, environ.Env.db_url_config, default, expected, _is_lasting_database)

    def secret_key(self, name: str, data_dir: Path) -> str:
        """Also makes the data folder. Without the variable, the key is generated once and kept there."""
        try:
            data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            return self.text(name) or _stored_secret(data_dir / "secret_key")
        except OSError:
            self.problems.append("GATEWAY_DATA_DIR must be a folder that this user can write to.")
            return secrets.token_urlsafe(50)


def _keyword(text: str) -> str:
    return text.strip().lower()


def _alias(text: str) -> tuple[str, str]:
    name, equals, other = (part.strip() for part in text.partition("="))
    if not name or (equals and not other):
        raise ValueError
    return name, other or name


def _is_lasting_database(config: dict[str, Any]) -> bool:
    supported = config.get("ENGINE") in ("django.db.backends.postgresql", "django.db.backends.sqlite3")
    return supported and config["NAME"] not in ("", ":memory:")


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
