"""From a caller's body to each provider's: validate, block, mask, encode. It may run in a thread."""

from collections.abc import Callable
from dataclasses import dataclass

from django.conf import settings

from gateway_project.audit.record import RequestRecord
from gateway_project.errors import GatewayError
from gateway_project.pipeline.conversation import Conversation
from gateway_project.pipeline.scan import ConversationScan
from gateway_project.pipeline.schemas import check_size, code_words
from gateway_project.pipeline.tools import check_tools
from gateway_project.providers.body import ProviderRequest, encode_request
from gateway_project.providers.configuration import ProviderSettings
from gateway_project.providers.prompt import Controls
from masking.compact import holds_code
from masking.placeholders import in_namespace
from masking.vault import Vault
from rules.releases.live import LiveRelease
from rules.releases.policy import EntryPolicy

VAULT_ENTRY_BYTES = 250  # A provider's compact codes take about as much again.


@dataclass(slots=True, repr=False)
class Outgoing:
    """All that outlives the scan. The caller's own text is not part of it."""

    requests: list[ProviderRequest]  # One for each provider that may answer, in order.
    vault: Vault
    controls: Controls
    tools: dict[str, bool]  # Those that the model may call, and whether each is for output only.
    # By placeholder, the words of the caller's own schemas that were masked. Any caller gets these back.
    schema_words: dict[str, str]

    @property
    def size(self) -> int:
        mappings = 1 + sum(request.codes is not None for request in self.requests)
        bodies = sum(len(request.body) for request in self.requests)
        return bodies + VAULT_ENTRY_BYTES * len(self.vault) * mappings


def allowed_models(policy: EntryPolicy) -> list[str]:
    return [
        model for model in settings.ALLOWED_MODELS if _is_listed(model, policy) and _providers(model, policy)
    ]


def protect(
    body: bytes,
    read: Callable[[bytes], Conversation],
    release: LiveRelease,
    policy: EntryPolicy,
    record: RequestRecord,
) -> Outgoing:
    conversation = read(body)
    controls = conversation.controls
    providers = _admit(conversation, policy)
    record.model, record.streamed = controls.model, controls.stream
    record.tools = [tool.name for tool in conversation.tools]

    scan = ConversationScan(conversation)
    prompt, vault = scan.run(release, policy, record)
    # After the scan, so that a request with a credential always hears that it must be rotated.
    scan.refuse_placeholders(in_namespace)
    if any(provider.placeholders == "compact" for provider in providers):
        scan.refuse_placeholders(holds_code)

    callable_tools = [] if controls.tool_choice == "none" else record.tools
    return Outgoing(
        requests=[encode_request(prompt, provider) for provider in providers],
        vault=vault,
        controls=controls,
        tools={name: name in policy.output_tools for name in callable_tools},
        schema_words=_masked_words(conversation, vault) if conversation.schemas else {},
    )


def _masked_words(conversation: Conversation, vault: Vault) -> dict[str, str]:
    words = code_words(conversation.schemas)
    values = {placeholder: vault.value(placeholder) or "" for placeholder in vault.placeholders()}
    return {placeholder: value for placeholder, value in values.items() if value in words}


def _admit(conversation: Conversation, policy: EntryPolicy) -> list[ProviderSettings]:
    """Refuses what this gateway or this entry point doesn't allow. Returns the providers that may answer."""
    controls = conversation.controls
    if controls.stream and not settings.GATEWAY_STREAMING:
        raise GatewayError("streaming_disabled", param="stream")
    check_tools(conversation, policy)
    check_size(conversation.schemas)
    if not _is_listed(controls.model, policy):
        raise GatewayError("model_not_allowed", param="model")
    if providers := _providers(controls.model, policy):
        return providers
    raise GatewayError("provider_not_allowed", param="model")


def _is_listed(model: str, policy: EntryPolicy) -> bool:
    return model in settings.ALLOWED_MODELS and (not policy.allowed_models or model in policy.allowed_models)


def _providers(model: str, policy: EntryPolicy) -> list[ProviderSettings]:
    return [
        provider
        for name, provider in settings.UPSTREAMS.items()
        if model in provider.models and policy.allows_provider(name)
    ]
