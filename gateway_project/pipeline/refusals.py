"""What the caller and the audit are told about a text that must not leave. Offsets go to the caller alone."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from gateway_project.audit.record import RuleHit
from gateway_project.errors import GatewayError
from gateway_project.pipeline.conversation import CallerText
from masking.errors import Blocked
from masking.rule import CREDENTIAL, Action

MAX_FINDINGS = 100


def hits_of(blocked: Blocked) -> list[RuleHit]:
    """One for each rule that fired, the most specific first."""
    counts = Counter((found.rule.id, found.rule.version, found.rule.data_class) for found in blocked.findings)
    return [RuleHit(*rule, Action.BLOCK, count) for rule, count in counts.items()]


def error_for(
    blocked: Blocked, own_texts: Sequence[CallerText], schema_strings: Sequence[CallerText]
) -> GatewayError:
    """The scan read the texts in that order, and then the known values."""
    findings = []
    for found in blocked.findings[:MAX_FINDINGS]:
        finding: dict[str, Any] = {"message": None, "start": found.start, "end": found.end}
        index = found.message
        if index < len(own_texts):
            text = own_texts[index]
            finding |= {"param": text.param} if text.message is None else {"message": text.message}
        elif (index := index - len(own_texts)) < len(schema_strings):
            # Naming the string would mean quoting the schema's keys.
            finding |= {"param": schema_strings[index].param, "start": None, "end": None}
        else:
            finding["param"] = f"known_values[{index - len(schema_strings)}].value"
        findings.append({"rule_id": found.rule.id, **finding})

    rule_id, data_class = blocked.rule_id, blocked.data_class
    if data_class == CREDENTIAL:
        return GatewayError("credential_detected", rule_id=rule_id, findings=findings)
    message = f"This entry point blocks {data_class}, which rule {rule_id} found. Remove that value."
    return GatewayError(
        "data_class_blocked", message, rule_id=rule_id, data_class=data_class, findings=findings
    )
