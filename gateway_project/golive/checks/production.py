"""Whether this process's settings are fit for production."""

import asyncio

from django.conf import settings
from django.core.checks import WARNING, run_checks
from django.db import connection
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from gateway_project.errors import GatewayError
from gateway_project.golive.report import Result, check
from gateway_project.providers.configuration import ProviderSettings
from gateway_project.signin import oidc

MIN_TOKEN_LENGTH = 32
# Django's warnings about HSTS, the redirect and secure cookies, which one setting of ours answers.
NO_TLS = {"security.W004", "security.W008", "security.W012", "security.W016"}


@check(
    "settings-fit",
    gettext_lazy("The settings are fit for production"),
    gettext_lazy(
        "Correct these in the server's environment, and restart it. docs/settings.md describes each."
    ),
)
def settings_fit(_nothing: None, result: Result) -> None:
    for message in run_checks(include_deployment_checks=True):
        if message.is_silenced() or not message.is_serious(WARNING):
            continue
        if message.id in NO_TLS:
            result.fail(_("Serve behind a TLS proxy, and set GATEWAY_BEHIND_TLS_PROXY=true."))
        else:
            result.fail(f"{message.id}: {message.msg} {message.hint or ''}".strip())
    if "*" in settings.ALLOWED_HOSTS:
        result.fail(_("ALLOWED_HOSTS allows any host. List the gateway's own names."))
    if connection.vendor == "postgresql" and settings.SECRET_KEY_IS_GENERATED:
        result.fail(_("SECRET_KEY is not set, so each node makes its own. Give all nodes the same one."))
    for name in ("GATEWAY_MASKED_CALLER_TOKEN", "METRICS_TOKEN"):
        if 0 < len(getattr(settings, name)) < MIN_TOKEN_LENGTH:
            text = _("%(name)s has fewer than %(n)s characters. Use a long random value, or unset it.")
            result.fail(text, name=name, n=MIN_TOKEN_LENGTH)
    for provider in settings.UPSTREAMS.values():
        _note_network(provider, result)


def _note_network(provider: ProviderSettings, result: Result) -> None:
    if provider.allow_http:
        text = _("%(name)s is on, so the network to the model must be one that you trust.")
        result.note(text, name=provider.variable("ALLOW_HTTP"))
    if not provider.allowed_networks:
        text = _("%(name)s is not set, so only your firewall limits where requests go.")
        result.note(text, name=provider.variable("ALLOWED_NETWORKS"))


@check(
    "no-reveal-token",
    gettext_lazy("No reveal token is in the environment"),
    gettext_lazy("Give that backend an approved API key or signed claims, unset the variable, and restart."),
)
def no_reveal_token(_nothing: None, result: Result) -> None:
    if settings.GATEWAY_REVEAL_CALLER_TOKEN:
        result.fail(_("GATEWAY_REVEAL_CALLER_TOKEN is set. It reveals without anyone's approval."))


@check(
    "services-answer",
    gettext_lazy("The identity providers and Redis answer, where they are set"),
    gettext_lazy("Check the URL, its certificate, and that the firewall lets the gateway reach it."),
)
def services_answer(_nothing: None, result: Result) -> None:
    asyncio.run(_ask_services(result))
    if settings.OIDC_ISSUER:
        if oidc.provider_answers():
            result.note(_("The provider of single sign-on answers."))
        else:
            result.fail(
                _("OIDC_ISSUER did not answer with a discovery document that names it as the issuer.")
            )
    if not (result.evidence or result.problems):
        result.note(_("None of them is set."))


async def _ask_services(result: Result) -> None:
    # Each client is imported only where it is set, since a worker that runs this page keeps it.
    if settings.JWT_JWKS_URL:
        from gateway_project.access.jwks import SigningKeys

        keys = SigningKeys(settings.JWT_JWKS_URL)
        await keys.load()
        if not keys.reachable:
            result.fail(_("JWT_JWKS_URL did not answer with a key set."))
        elif not keys:
            result.fail(_("JWT_JWKS_URL publishes no signing key that the gateway accepts."))
        else:
            result.note(_("The identity provider publishes a usable key."))
    if settings.REDIS_URL:
        from gateway_project.access.redis_buckets import RedisBuckets

        buckets = RedisBuckets(settings.REDIS_URL)
        try:
            await buckets.take("go-live", 0)
            result.note(_("Redis runs the rate limiter's script."))
        except GatewayError:
            result.fail(_("REDIS_URL did not answer, or may not run scripts."))
        await buckets.close()
