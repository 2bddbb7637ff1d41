"""Whether the settings are fit to serve with. `serve` and `check --deploy` both run these."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from django.conf import settings
from django.core import checks
from django.core.management import CommandError

from gateway_project.outbound import is_loopback, is_usable_bundle, url_scheme
from gateway_project.providers.configuration import ProviderSettings, served_models

TAG = "gateway"
# The operator's extra fields must not replace, or add a way round, what the gateway verifies.
RESERVED_FIELDS = ("model", "messages", "stream", "stream_options", "n", "tools", "functions")
RESERVED_HEADERS = ("host", "content-type", "content-length", "transfer-encoding", "accept-encoding")

Problem = tuple[int, str, str]  # Its number, what is wrong, and what to do.


@checks.register(TAG)
def check_environment(**_: Any) -> list[checks.CheckMessage]:
    """Stops every command, since a DATABASE_URL that is ignored would put data in the wrong place."""
    return [checks.Error(problem, id="gateway.E001") for problem in settings.ENVIRONMENT_PROBLEMS]


@checks.register(TAG, deploy=True)
def check_serving(**_: Any) -> list[checks.CheckMessage]:
    return as_errors("gateway", _problems())


def as_errors(prefix: str, problems: Iterable[Problem]) -> list[checks.CheckMessage]:
    return [checks.Error(text, hint=hint, id=f"{prefix}.E{number:03}") for number, text, hint in problems]


def _problems() -> Iterator[Problem]:
    if settings.DEBUG:
        yield 2, "DEBUG is on.", "Unset it: debug pages show raw values."
    yield from _model_problems()
    for provider in settings.UPSTREAMS.values():
        yield from _address_problems(provider)
        yield from _request_problems(provider)
    yield from _bundle_problems("JWT_CA_BUNDLE", settings.JWT_CA_BUNDLE)
    if len(settings.SECRET_KEY) < 32:
        yield 10, "SECRET_KEY is shorter than 32 characters.", "Use a long random one, or leave it unset."


def _not_set(variable: str) -> Problem:
    return 3, f"{variable} is not set.", "Set it in the environment or in .env. See .env.example."


def _model_problems() -> Iterator[Problem]:
    if not settings.ALLOWED_MODELS:
        yield _not_set("ALLOWED_MODELS")
        return
    yield from (_not_set(p.variable("MODELS")) for p in settings.UPSTREAMS.values() if not p.models)
    if not set(settings.ALLOWED_MODELS) <= set(served_models(settings.UPSTREAMS)):
        yield 11, "ALLOWED_MODELS has a name that no provider serves.", "Add it to a provider's MODELS."


def _address_problems(provider: ProviderSettings) -> Iterator[Problem]:
    url, proxy, name = provider.url, provider.proxy, provider.variable
    # Through a proxy elsewhere, even a loopback URL crosses the network.
    stays_here = is_loopback(url) and (not proxy or is_loopback(proxy))
    if not url:
        yield _not_set(name("URL"))
    elif url_scheme(url) is None:
        hint = "Give the whole endpoint, such as https://api.openai.com/v1/chat/completions."
        yield 4, f"{name('URL')} must be an http(s) URL with a host, and no user or password.", hint
    elif url_scheme(url) == "http" and not (stays_here or provider.allow_http):
        hint = f"Use https, or set {name('ALLOW_HTTP')}=true on a network that you trust."
        yield 5, f"{name('URL')} is not https.", hint
    if proxy and url_scheme(proxy, may_log_in=True) is None:
        yield 12, f"{name('PROXY')} must be an http(s) URL.", "Write it as http://proxy.example:3128."
    yield from _bundle_problems(name("CA_BUNDLE"), provider.ca_bundle)


def _request_problems(provider: ProviderSettings) -> Iterator[Problem]:
    header, name = provider.auth_header, provider.variable
    if not provider.api_key:
        yield _not_set(name("API_KEY"))
    if not re.fullmatch(r"[ -~]*", provider.api_key):
        yield 6, f"{name('API_KEY')} has a character that a header can't carry.", "Copy the key again."
    if not re.fullmatch(r"[A-Za-z0-9_-]+", header) or header.lower() in RESERVED_HEADERS:
        yield 7, f"{name('AUTH_HEADER')} must be the name of a header.", "Azure, for example, wants api-key."
    if reserved := [field for field in RESERVED_FIELDS if field in provider.extra_body]:
        yield 8, f"{name('EXTRA_BODY')} may not set {', '.join(reserved)}.", "Remove that from it."


def _bundle_problems(variable: str, ca_bundle: str) -> Iterator[Problem]:
    if not is_usable_bundle(ca_bundle):
        yield 9, f"{variable} can't be read as certificates.", "Give the path of a PEM file."


def require_fit_settings() -> None:
    found = checks.run_checks(tags=[TAG], include_deployment_checks=True)
    if lines := [f"  {c.id}: {c.msg} {c.hint or ''}".rstrip() for c in found if c.is_serious()]:
        raise CommandError("\n".join(["The gateway can't start with these settings:", *sorted(lines)]))
