"""Turns a provider's error into one of ours. Its text may quote the request, so it is never passed on."""

import math
import re
import time
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import msgspec
from django.utils.http import parse_http_date_safe

from gateway_project.errors import GatewayError


class ProviderFault(GatewayError):
    """The provider is at fault and the request is not, so another provider may be tried."""


_TOO_LONG = "context_length_exceeded"
_FILTERED = "upstream_content_filter"
_OPTION = "upstream_option_rejected"
_QUOTA = "upstream_quota_exhausted"
_KEY = "upstream_key_rejected"
_LIMITED = "upstream_rate_limited"

# What providers write in an error's `code` or `type`, in lower case.
_CODES = {
    _TOO_LONG: "context_length_exceeded string_above_max_length exceed_context_size_error request_too_large",
    _FILTERED: "content_filter content_policy_violation data_inspection_failed datainspectionfailed",
    _OPTION: "unsupported_parameter unsupported_value unknown_parameter invalid_parameter_error "
    "invalid_json_schema invalid_function_parameters",
    _QUOTA: "insufficient_quota billing_hard_limit_reached billing_error arrearage "
    "exceeded_current_quota_error blocked_api_access",
    _KEY: "invalid_api_key invalidapikey authentication_error invalid_authentication_error",
    _LIMITED: "rate_limit_exceeded rate_limit_error",
}
_BY_CODE = {theirs: ours for ours, codes in _CODES.items() for theirs in codes.split()}
# Where a provider's code is too general, or misleads, these words in its message decide.
_BY_PHRASE = {
    "maximum context length": _TOO_LONG,  # DeepSeek, vLLM
    "prompt is too long": _TOO_LONG,  # Anthropic
    "exceeds the maximum number of tokens": _TOO_LONG,  # Gemini
    "range of input length": _TOO_LONG,  # DashScope
    "exceeded model token limit": _TOO_LONG,  # Moonshot
    "context window exceeds limit": _TOO_LONG,  # MiniMax
    "content exists risk": _FILTERED,  # DeepSeek
    "api key not valid": _KEY,  # Gemini
    "pass a valid api key": _KEY,  # Gemini
    "allocated quota exceeded": _LIMITED,  # DashScope calls its limit per minute `insufficient_quota`.
}
_GROQ_TRY_LATER = 498
_BY_STATUS = {401: _KEY, 402: _QUOTA, 413: _TOO_LONG, 429: _LIMITED, _GROQ_TRY_LATER: _LIMITED}
_BY_MINIMAX_STATUS = {1002: _LIMITED, 1004: _KEY, 1008: _QUOTA, 1026: _FILTERED, 1027: _FILTERED}
_BY_MINIMAX_STATUS |= {1039: _TOO_LONG, 2013: _OPTION, 2049: _KEY}

# The options that we send. The everyday words among them count only as an error's `param`.
_OPTION_NAMES = (
    "temperature|top_p|frequency_penalty|presence_penalty|max_tokens|max_completion_tokens|reasoning_effort"
    "|verbosity|service_tier|response_format|tool_choice|parallel_tool_calls|stream_options"
)
_OPTION_IN_PARAM = re.compile(rf"({_OPTION_NAMES}|seed|stop|stream|tools)\b").match
_OPTION_IN_MESSAGE = re.compile(rf"\b({_OPTION_NAMES}|(?<=[`'\"])developer(?=[`'\"])|^developer)\b").search
_NUMBER = re.compile(r"[0-9]{1,9}(\.[0-9]{1,9})?").fullmatch
_LONGEST_WAIT_SECONDS = 3600


def provider_error(
    body: bytes, status: int | None = None, headers: Mapping[str, str] = MappingProxyType({})
) -> GatewayError:
    """`status` is None for an error that came inside HTTP 200."""
    error = _error_object(body)
    code, option = _classify(error, status)
    extra: dict[str, Any] = {"upstream_status": status} if status else {}
    if code in (_LIMITED, None):
        return _passing_failure(code, status, headers, extra)
    if code == _OPTION and option:
        advice = (
            "Set the provider's COMPAT to system_role." if option == "developer" else "Change or remove it."
        )
        param = "messages" if option == "developer" else option
        return GatewayError(code, f"The model provider rejected '{option}'. {advice}", param=param, **extra)
    return (ProviderFault if code == _QUOTA else GatewayError)(code, **extra)


def _error_object(body: bytes) -> dict[str, Any]:
    try:
        found = msgspec.json.decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return {}
    if isinstance(found, list) and found:  # Gemini wraps it in a list.
        found = found[0]
    if not isinstance(found, dict):
        return {}
    inner = found.get("error") or found.get("base_resp") or found
    return inner if isinstance(inner, dict) else {"message": inner}


def _classify(error: dict[str, Any], status: int | None) -> tuple[str | None, str | None]:
    """Our code if the error is one that we know, and the option of ours that it names."""
    message = str(error.get("message") or error.get("status_msg") or "").lower()
    named = _OPTION_IN_PARAM(str(error.get("param"))) or _OPTION_IN_MESSAGE(message)
    numeric_code, minimax_status = error.get("code"), error.get("status_code")
    if status is None and isinstance(numeric_code, int):
        status = numeric_code
    verdicts = (
        next((ours for phrase, ours in _BY_PHRASE.items() if phrase in message), None),
        _BY_CODE.get(str(error.get("code")).lower()),
        _BY_CODE.get(str(error.get("type")).lower()),
        _BY_MINIMAX_STATUS.get(minimax_status) if isinstance(minimax_status, int) else None,
        _BY_STATUS.get(status or 0),
        _OPTION if named and status in (400, 422) else None,
    )
    return next(filter(None, verdicts), None), named[1] if named else None


def _passing_failure(
    code: str | None, status: int | None, headers: Mapping[str, str], extra: dict[str, Any]
) -> GatewayError:
    """A rate limit, or an error that we don't know. Either keeps the provider's hints about trying again."""
    transient = code == _LIMITED or status is None or status >= 500 or status in (408, 409)
    retry = {"true": True, "false": False}.get(headers.get("x-should-retry", "").lower(), transient)
    waits = _wait_headers(headers)
    if code == _LIMITED:
        return ProviderFault(code, headers=waits or {"Retry-After": "1"}, retry=retry, **extra)
    advice = "Try again." if retry else "Check the request's options and the UPSTREAM settings."
    event = f"answered HTTP {status}" if status else "reported an error inside HTTP 200"
    kind = ProviderFault if transient else GatewayError
    return kind(
        "upstream_error", f"The model provider {event}. {advice}", headers=waits, retry=retry, **extra
    )


def _wait_headers(headers: Mapping[str, str]) -> dict[str, str]:
    milliseconds, after = headers.get("retry-after-ms", ""), headers.get("retry-after", "")
    if _NUMBER(milliseconds):
        seconds = float(milliseconds) / 1000
    elif _NUMBER(after):
        seconds = float(after)
    elif moment := parse_http_date_safe(after):
        seconds = moment - time.time()
    else:
        return {}
    seconds = min(seconds, _LONGEST_WAIT_SECONDS)
    waits = {"Retry-After": str(max(math.ceil(seconds), 1))}
    if _NUMBER(milliseconds):
        waits["retry-after-ms"] = str(round(seconds * 1000))
    return waits
