"""From a caller's body to the upstream's: validate, block, mask, rebuild. It may run in a thread."""

from dataclasses import dataclass
from typing import Any

import msgspec
from django.conf import settings

from gateway_project.api.chat.contract import ChatRequest, Forwarded, ResponseFormat, parse_request
from gateway_project.audit.record import RequestRecord, RuleHit
from gateway_project.errors import GatewayError
from gateway_project.logs import log_exception
from masking.errors import Blocked, ScanError
from masking.mask import Masked, mask
from masking.matching.known import KnownValue
from masking.placeholders import INSTRUCTION, in_namespace
from masking.rule import CREDENTIAL, Action
from masking.vault import Vault
from rules.inventory.models.data_class import BUILTIN
from rules.releases import traffic
from rules.releases.live import LiveRelease
from rules.releases.policy import EntryPolicy

OTHER = "OTHER"
VAULT_ENTRY_BYTES = 250


@dataclass(slots=True, repr=False)
class Outgoing:
    """All that outlives the scan. The caller's own text is not part of it."""

    body: bytes
    vault: Vault
    model: str
    wants_json: bool
    stream: bool
    include_usage: bool

    @property
    def size(self) -> int:
        return len(self.body) + VAULT_ENTRY_BYTES * len(self.vault)


def allowed_models(policy: EntryPolicy) -> list[str]:
    narrowed = policy.allowed_models
    return [model for model in settings.ALLOWED_MODELS if not narrowed or model in narrowed]


def build_outgoing(body: bytes, release: LiveRelease, policy: EntryPolicy, record: RequestRecord) -> Outgoing:
    request = parse_request(body)
    _check_options(request, policy)
    record.model = request.model
    record.streamed = request.stream is True

    messages = [message.parts() for message in request.messages]
    masked = _mask(request, messages, release, policy, record)
    # After the scan, so that a request with a credential always hears that it must be rotated.
    for index, parts in enumerate(messages):
        if in_namespace("".join(parts)):
            raise GatewayError("placeholder_in_request", param=f"messages[{index}].content")
    if any(in_namespace(known.value) for known in request.known_values or ()):
        raise GatewayError("placeholder_in_request", param="known_values")
    traffic.record(release, policy.slug, messages, masked)
    record.rules = _hits(masked, release)
    masked.vault.seal()

    include_usage = getattr(request.stream_options, "include_usage", None) is True
    return Outgoing(
        body=_upstream_body(request, masked, include_usage),
        vault=masked.vault,
        model=request.model,
        wants_json=request.response_format == ResponseFormat("json_object"),
        stream=record.streamed,
        include_usage=include_usage,
    )


def _check_options(request: ChatRequest, policy: EntryPolicy) -> None:
    if request.stream and not settings.GATEWAY_STREAMING:
        raise GatewayError("streaming_disabled", param="stream")
    if request.stream_options and not request.stream:
        raise GatewayError(
            "invalid_request", "'stream_options' needs 'stream': true.", param="stream_options"
        )
    if request.model not in allowed_models(policy):
        raise GatewayError("model_not_allowed", param="model")


def _mask(
    request: ChatRequest,
    messages: list[list[str]],
    release: LiveRelease,
    policy: EntryPolicy,
    record: RequestRecord,
) -> Masked:
    known_values = request.known_values or []
    if known_values:
        # A type reaches the model and the audit, so it must be our word and not the caller's.
        ours = {*BUILTIN, *policy.actions, *(rule.data_class for rule in release.rules.values())}
        known_values = [
            known if known.type in ours else KnownValue(OTHER, known.value) for known in known_values
        ]
    try:
        return mask(release.ruleset, messages, policy.actions, known_values)
    except ScanError as error:
        raise GatewayError("invalid_request", str(error), param="messages") from None
    except Blocked as blocked:
        traffic.record(release, policy.slug, messages, blocked)
        rule_id, data_class = blocked.rule_id, blocked.data_class
        record.rules = [RuleHit(rule_id, blocked.version, data_class, Action.BLOCK, 1)]
        if data_class == CREDENTIAL:
            raise GatewayError("credential_detected", rule_id=rule_id) from None
        message = f"This entry point blocks {data_class}, which rule {rule_id} found. Remove that value."
        raise GatewayError("data_class_blocked", message, rule_id=rule_id, data_class=data_class) from None
    except Exception as error:
        log_exception("detection_failed", error, request_id=record.request_id)
        raise GatewayError("detection_failed") from None


def _hits(masked: Masked, release: LiveRelease) -> list[RuleHit]:
    hits = []
    for action, counts in (Action.REPLACE, masked.hits), (Action.NOT_ONBOARDED, masked.exposed):
        for rule_id, count in counts.items():
            rule = release.rule(rule_id)
            hits.append(RuleHit(rule_id, rule.version, rule.data_class, action, count))
    return hits


def _upstream_body(request: ChatRequest, masked: Masked, include_usage: bool) -> bytes:
    messages = [
        {"role": message.role, "content": text}
        for message, text in zip(request.messages, masked.texts, strict=True)
    ]
    if masked.vault and settings.GATEWAY_PLACEHOLDER_INSTRUCTION:
        # Joined, because some chat templates accept only one system message.
        if system := next((message for message in messages if message["role"] == "system"), None):
            system["content"] += f"\n\n{INSTRUCTION}"
        else:
            messages.insert(0, {"role": "system", "content": INSTRUCTION})

    body: dict[str, Any] = {**settings.UPSTREAM_EXTRA_BODY, "model": request.model, "messages": messages}
    for name in Forwarded.__struct_fields__:
        if (value := getattr(request, name)) not in (None, []):
            body[name] = {"type": value.type} if isinstance(value, ResponseFormat) else value
    if request.stream:
        body["stream"] = True
    if include_usage:
        body["stream_options"] = {"include_usage": True}
    return msgspec.json.encode(body)
