"""Every error that the API can give. A message says what to change, and never repeats the caller's input."""

from typing import Any, NamedTuple


class ErrorKind(NamedTuple):
    status: int
    message: str
    retry: bool = False  # Whether sending the same request again can help.


CATALOGUE = {
    "invalid_json": ErrorKind(400, "The body must be one JSON object, in UTF-8."),
    "context_length_exceeded": ErrorKind(
        400, "The request is too long for the model's context window. Shorten it, or lower the output limit."
    ),
    "upstream_content_filter": ErrorKind(400, "The model provider's content filter refused it. Reword it."),
    "upstream_option_rejected": ErrorKind(
        400, "The model provider rejected an option. Check the request's, and those in UPSTREAM_EXTRA_BODY."
    ),
    "invalid_api_key": ErrorKind(401, "Send a valid gateway key or token as 'Authorization: Bearer ...'."),
    "credential_detected": ErrorKind(
        403,
        "The request holds a credential, so it was not sent to the model. "
        "Rotate that credential, and remove it from the text.",
    ),
    "data_class_blocked": ErrorKind(403, "The request holds data that this entry point blocks. Remove it."),
    "entry_point_closed": ErrorKind(403, "This caller's entry point is unknown or switched off."),
    "provider_not_allowed": ErrorKind(
        403,
        "This entry point may not use any provider that serves this model. "
        "Have compliance allow one under Inventory > Entry points, and an approver publish it.",
    ),
    "ticket_not_owned": ErrorKind(403, "Send X-Ticket-ID with an ID that the token's tickets claim holds."),
    "not_found": ErrorKind(
        404, "No such endpoint. Use POST /v1/chat/completions, POST /v1/responses or GET /v1/models."
    ),
    "method_not_allowed": ErrorKind(405, "This endpoint does not take that method."),
    "request_timeout": ErrorKind(408, "The request arrived too slowly. Send it again.", retry=True),
    "request_too_large": ErrorKind(413, "The request is too large. Send at most 1 MiB and 1,000 messages."),
    "unsupported_media_type": ErrorKind(
        415, "Send the body uncompressed, as 'Content-Type: application/json'."
    ),
    "invalid_request": ErrorKind(422, "A field is missing, or has a value that the gateway does not accept."),
    "unsupported_field": ErrorKind(422, "The request has a field that the gateway can't scan. Remove it."),
    "model_not_allowed": ErrorKind(422, "That model is not allowed. GET /v1/models lists those that are."),
    "tool_not_allowed": ErrorKind(
        422,
        "This entry point does not list that tool. "
        "Remove it, or have compliance list it under Inventory > Entry points.",
    ),
    "streaming_disabled": ErrorKind(
        422, "Streaming is off. Remove 'stream', or ask the operator to set GATEWAY_STREAMING=true."
    ),
    "placeholder_in_request": ErrorKind(
        422,
        "The request holds a gateway placeholder, which means nothing outside the request that made it. "
        "Send the original text, and leave masked drafts out of the history.",
    ),
    "rate_limited": ErrorKind(429, "This caller is over its rate limit. Wait for Retry-After.", retry=True),
    "upstream_rate_limited": ErrorKind(429, "The model provider is limiting requests. Wait.", retry=True),
    "client_disconnected": ErrorKind(499, "The caller left before the reply."),
    "internal_error": ErrorKind(500, "The gateway failed. Give the operator the X-Request-ID.", retry=True),
    "upstream_error": ErrorKind(502, "The model provider reported an error.", retry=True),
    "upstream_key_rejected": ErrorKind(
        502, "The model provider rejected the gateway's key. Tell the operator."
    ),
    "upstream_quota_exhausted": ErrorKind(
        502, "The gateway's quota or balance at the model provider is spent. Tell the operator."
    ),
    "upstream_unreachable": ErrorKind(502, "The connection to the model provider failed.", retry=True),
    "upstream_address_refused": ErrorKind(
        502, "The provider's address is outside UPSTREAM_ALLOWED_NETWORKS."
    ),
    "upstream_invalid_reply": ErrorKind(
        502, "The model's reply has a shape that can't be verified.", retry=True
    ),
    "upstream_reply_too_large": ErrorKind(502, "The model's reply is too large. Lower the output limit."),
    "upstream_tool_call": ErrorKind(502, "The model answered with a tool call. Ask it for text.", retry=True),
    "tool_not_offered": ErrorKind(
        502, "The model called a tool that was not offered. Try again.", retry=True
    ),
    "placeholder_in_tool_call": ErrorKind(
        502, "The model put a personal value into a tool call. Give the tool a business ID to act on instead."
    ),
    "upstream_refusal": ErrorKind(502, "The model refused to answer. Reword the request."),
    "upstream_reasoning_only": ErrorKind(
        502, "The model gave reasoning but no answer. Raise the output limit, or lower reasoning_effort."
    ),
    "output_limit_too_low": ErrorKind(502, "The output limit ran out before any answer. Raise it."),
    "upstream_incomplete": ErrorKind(502, "The model's reply ended before it was complete.", retry=True),
    "placeholder_unknown": ErrorKind(
        502, "The model wrote a placeholder that this request did not issue. Try again.", retry=True
    ),
    "placeholder_damaged": ErrorKind(502, "The model damaged a placeholder. Try again.", retry=True),
    "placeholder_truncated": ErrorKind(
        502,
        "The output limit or a stop sequence cut the reply inside a placeholder. "
        "Raise max_tokens, max_completion_tokens or max_output_tokens, or change 'stop'.",
    ),
    "rules_unavailable": ErrorKind(
        503, "The detection rules can't be loaded, so nothing was sent.", retry=True
    ),
    "detection_failed": ErrorKind(503, "The detection rules failed to run, so nothing was sent.", retry=True),
    "audit_unavailable": ErrorKind(
        503, "The audit record can't be written, so there is no answer.", retry=True
    ),
    "identity_unavailable": ErrorKind(503, "The caller's identity can't be verified just now.", retry=True),
    "rate_limit_unavailable": ErrorKind(503, "The rate limit can't be checked just now.", retry=True),
    "overloaded": ErrorKind(
        503, "The gateway is at its limit of work in flight. Try again shortly.", retry=True
    ),
    "shutting_down": ErrorKind(503, "The gateway shut down before the reply was complete.", retry=True),
    "upstream_timeout": ErrorKind(504, "The model did not answer before the deadline.", retry=True),
}

_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class GatewayError(Exception):
    """`extra` joins the error object, as `param` and `rule_id` do."""

    def __init__(
        self,
        code: str,
        message: str | None = None,
        *,
        headers: dict[str, str] | None = None,
        retry: bool | None = None,
        **extra: str | int | list[dict[str, Any]] | None,
    ) -> None:
        super().__init__(code)
        kind = CATALOGUE[code]
        self.code = code
        self.status = kind.status
        self.message = message or kind.message
        self.extra = extra
        self.headers = dict(headers or {})
        if not (kind.retry if retry is None else retry):
            self.headers["x-should-retry"] = "false"
        if kind.status == 401:
            self.headers.setdefault("WWW-Authenticate", "Bearer")

    def body(self) -> dict[str, Any]:
        error_type = _TYPES.get(self.status, "invalid_request_error" if self.status < 500 else "server_error")
        error = {"message": self.message, "type": error_type, "param": None, "code": self.code}
        return {"error": error | self.extra}
