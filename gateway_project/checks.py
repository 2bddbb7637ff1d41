"""Whether the settings are fit to serve with. `serve` and `check --deploy` both run these."""

import re
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core import checks
from django.core.management import CommandError

from gateway_project.outbound import is_loopback, tls_context, url_scheme

TAG = "gateway"
# The operator's extra fields must not replace, or add a way round, what the gateway verifies.
RESERVED_FIELDS = ("model", "messages", "stream", "stream_options", "n", "tools", "functions")
RESERVED_HEADERS = ("host", "content-type", "content-length", "transfer-encoding", "accept-encoding")


@checks.register(TAG)
def check_environment(**_: Any) -> list[checks.CheckMessage]:
    """Stops every command, since a DATABASE_URL that is ignored would put data in the wrong place."""
    return [checks.Error(problem, id="gateway.E001") for problem in settings.ENVIRONMENT_PROBLEMS]


@checks.register(TAG, deploy=True)
def check_serving(**_: Any) -> list[checks.CheckMessage]:
    return [checks.Error(text, hint=hint, id=f"gateway.E{number:03}") for number, text, hint in _problems()]


def _problems() -> Iterator[tuple[int, str, str]]:
    if settings.DEBUG:
        yield 2, "DEBUG is on.", "Unset it: debug pages show raw values."
    for name in ("UPSTREAM_URL", "UPSTREAM_API_KEY", "ALLOWED_MODELS"):
        if not getattr(settings, name):
            yield 3, f"{name} is not set.", "Set it in the environment or in .env. See .env.example."
    if url := settings.UPSTREAM_URL:
        scheme = url_scheme(url)
        if scheme is None:
            hint = "Give the whole endpoint, such as https://api.openai.com/v1/chat/completions."
            yield 4, "UPSTREAM_URL must be an http(s) URL with a host, and no user or password.", hint
        elif scheme == "http" and not (is_loopback(url) or settings.UPSTREAM_ALLOW_HTTP):
            hint = "Use https, or set UPSTREAM_ALLOW_HTTP=true on a network that you trust."
            yield 5, "UPSTREAM_URL is not https.", hint
    if not re.fullmatch(r"[ -~]*", settings.UPSTREAM_API_KEY):
        yield 6, "UPSTREAM_API_KEY has a character that a header can't carry.", "Copy the key again."
    header = settings.UPSTREAM_AUTH_HEADER
    if not re.fullmatch(r"[A-Za-z0-9_-]+", header) or header.lower() in RESERVED_HEADERS:
        yield 7, "UPSTREAM_AUTH_HEADER must be the name of a header.", "Azure, for example, wants api-key."
    if reserved := [name for name in RESERVED_FIELDS if name in settings.UPSTREAM_EXTRA_BODY]:
        yield 8, f"UPSTREAM_EXTRA_BODY may not set {', '.join(reserved)}.", "Remove that from it."
    for name in ("UPSTREAM_CA_BUNDLE", "JWT_CA_BUNDLE"):
        if (bundle := getattr(settings, name)) and not _loads(bundle):
            yield 9, f"{name} can't be read as certificates.", "Give the path of a PEM file."
    if len(settings.SECRET_KEY) < 32:
        yield 10, "SECRET_KEY is shorter than 32 characters.", "Use a long random one, or leave it unset."


def _loads(ca_bundle: str) -> bool:
    try:
        tls_context(ca_bundle)
    except OSError:
        return False
    return True


def require_fit_settings() -> None:
    found = checks.run_checks(tags=[TAG], include_deployment_checks=True)
    if lines := [f"  {c.id}: {c.msg} {c.hint or ''}".rstrip() for c in found if c.is_serious()]:
        raise CommandError("\n".join(["The gateway can't start with these settings:", *sorted(lines)]))
