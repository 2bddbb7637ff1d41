"""Each provider's settings, read from the environment. docs/providers.md explains them to operators."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gateway_project.environment import Environment, IPNetwork
from rules.releases.policy import SOLE_PROVIDER

PLACEHOLDER_FORMS = ("long", "compact")
COMPAT_SWITCHES = ("system_role", "max_tokens", "thought_signature")

_NAME = re.compile(r"[a-z][a-z0-9_]{0,31}")


@dataclass(frozen=True, repr=False)  # No repr, because it holds the key.
class ProviderSettings:
    name: str
    url: str
    api_key: str
    models: dict[str, str]  # From the name that callers use to the provider's own.
    auth_header: str
    extra_body: dict[str, Any]
    ca_bundle: str
    allow_http: bool
    allowed_networks: list[IPNetwork]
    deadline_seconds: float
    proxy: str
    placeholders: str
    compat: list[str]

    def variable(self, setting: str) -> str:
        """The name to give an operator for one of these settings, such as UPSTREAM_CN_URL."""
        return _variable(self.name, setting)

    def as_environment(self) -> dict[str, str]:
        """The variables that give a private gateway this provider."""
        texts = {
            "URL": self.url,
            "API_KEY": self.api_key,
            "MODELS": ",".join(f"{ours}={theirs}" for ours, theirs in self.models.items()),
            "AUTH_HEADER": self.auth_header,
            "EXTRA_BODY": json.dumps(self.extra_body),
            "CA_BUNDLE": self.ca_bundle and str(Path(self.ca_bundle).absolute()),
            "ALLOW_HTTP": str(self.allow_http),
            "ALLOWED_NETWORKS": ",".join(map(str, self.allowed_networks)),
            "DEADLINE_SECONDS": str(self.deadline_seconds),
            "PROXY": self.proxy,
            "PLACEHOLDERS": self.placeholders,
            "COMPAT": ",".join(self.compat),
        }
        return {self.variable(setting): text for setting, text in texts.items()}


def read_providers(
    env: Environment, allowed_models: list[str], deadline: float
) -> dict[str, ProviderSettings]:
    """The providers by name, in the order in which they are tried."""
    names = [name.lower() for name in env.words("UPSTREAMS", SOLE_PROVIDER)]
    if not (names and all(map(_NAME.fullmatch, names))) or len(set(names)) < len(names):
        env.problems.append("UPSTREAMS must list different names of letters and digits, such as cn,us.")
        names = [SOLE_PROVIDER]
    return {name: _read_provider(env, name, allowed_models, deadline) for name in names}


def served_models(providers: dict[str, ProviderSettings]) -> list[str]:
    return list(dict.fromkeys(model for provider in providers.values() for model in provider.models))


def _variable(provider: str, setting: str) -> str:
    return f"UPSTREAM_{setting}" if provider == SOLE_PROVIDER else f"UPSTREAM_{provider.upper()}_{setting}"


def _read_provider(
    env: Environment, name: str, allowed_models: list[str], deadline: float
) -> ProviderSettings:
    def own(setting: str) -> str:
        return _variable(name, setting)

    def own_or_shared(setting: str) -> str:
        return own(setting) if env.text(own(setting)) else _variable(SOLE_PROVIDER, setting)

    return ProviderSettings(
        name=name,
        # Never shared, so that one provider's key can't go to another's address.
        url=env.text(own("URL")),
        api_key=env.text(own("API_KEY")),
        models=env.aliases(own("MODELS")) or {model: model for model in allowed_models},
        auth_header=env.text(own_or_shared("AUTH_HEADER"), "Authorization"),
        extra_body=env.json_object(own_or_shared("EXTRA_BODY")),
        ca_bundle=env.text(own_or_shared("CA_BUNDLE")),
        allow_http=env.flag(own_or_shared("ALLOW_HTTP")),
        allowed_networks=env.networks(own_or_shared("ALLOWED_NETWORKS")),
        deadline_seconds=env.seconds(own("DEADLINE_SECONDS"), deadline),
        proxy=env.text(own_or_shared("PROXY")),
        placeholders=env.choice(own_or_shared("PLACEHOLDERS"), PLACEHOLDER_FORMS),
        compat=env.choices(own_or_shared("COMPAT"), COMPAT_SWITCHES),
    )
