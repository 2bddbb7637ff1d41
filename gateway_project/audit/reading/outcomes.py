"""How a request can end, in words for people who don't read the API's documentation."""

from django.utils.translation import gettext_lazy as _

from gateway_project.errors import CATALOGUE

# A refusal is about the request. Any other error is a failure: the gateway's, or the model's.
REFUSALS = {code for code, kind in CATALOGUE.items() if kind.status < 500} - {"upstream_rate_limited"}

ERROR_WORDS = {
    "invalid_json": _("The request was not JSON"),
    "context_length_exceeded": _("The request was too long for the model"),
    "upstream_content_filter": _("The provider's content filter refused it"),
    "upstream_option_rejected": _("The provider rejected an option"),
    "invalid_api_key": _("The caller's key was not valid"),
    "credential_detected": _("It held a credential"),
    "data_class_blocked": _("It held a blocked data class"),
    "entry_point_closed": _("Its entry point is unknown or off"),
    "ticket_not_owned": _("The ticket is not the caller's"),
    "provider_not_allowed": _("No provider of that model is allowed"),
    "not_found": _("No such route"),
    "method_not_allowed": _("Wrong HTTP method"),
    "request_timeout": _("The caller was too slow"),
    "request_too_large": _("The request was too large"),
    "unsupported_media_type": _("Wrong content type"),
    "invalid_request": _("A field was missing or wrong"),
    "unsupported_field": _("It had a field that can't be scanned"),
    "model_not_allowed": _("That model is not allowed"),
    "tool_not_allowed": _("That tool is not allowed"),
    "streaming_disabled": _("Streaming is off"),
    "placeholder_in_request": _("It held a placeholder"),
    "rate_limited": _("The caller was over its rate limit"),
    "upstream_rate_limited": _("The provider was limiting requests"),
    "client_disconnected": _("The caller left before the reply"),
    "internal_error": _("The gateway failed"),
    "upstream_error": _("The provider reported an error"),
    "upstream_key_rejected": _("The provider rejected the gateway's key"),
    "upstream_quota_exhausted": _("The provider's quota is spent"),
    "upstream_unreachable": _("The provider could not be reached"),
    "upstream_address_refused": _("The provider's address is not allowed"),
    "upstream_invalid_reply": _("The model's reply could not be verified"),
    "upstream_reply_too_large": _("The model's reply was too large"),
    "upstream_tool_call": _("The model answered with a tool call"),
    "tool_not_offered": _("The model called a tool that was not offered"),
    "placeholder_in_tool_call": _("The model put a placeholder in a tool call"),
    "upstream_refusal": _("The model refused to answer"),
    "upstream_reasoning_only": _("The model gave reasoning but no answer"),
    "output_limit_too_low": _("The output limit ran out before any answer"),
    "upstream_incomplete": _("The model's reply broke off"),
    "placeholder_unknown": _("The model invented a placeholder"),
    "placeholder_damaged": _("The model damaged a placeholder"),
    "placeholder_truncated": _("The output limit cut a placeholder"),
    "rules_unavailable": _("The rules could not be loaded"),
    "detection_failed": _("The rules failed to run"),
    "audit_unavailable": _("The audit could not be written"),
    "identity_unavailable": _("The caller could not be verified"),
    "rate_limit_unavailable": _("The rate limit could not be checked"),
    "overloaded": _("The gateway was overloaded"),
    "shutting_down": _("The gateway was shutting down"),
    "upstream_timeout": _("The model did not answer in time"),
}


def error_words(code: str) -> str:
    return str(ERROR_WORDS.get(code, code))
