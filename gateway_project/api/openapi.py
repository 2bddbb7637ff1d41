"""The API's OpenAPI document, built from the request contracts and the error catalogue that it runs on."""

from functools import cache
from typing import Any

import msgspec

from gateway_project.api.chat.contract import ChatRequest
from gateway_project.api.responses.contract import ResponsesRequest
from gateway_project.errors import CATALOGUE
from gateway_project.pipeline.refusals import MAX_FINDINGS

_STRING, _INTEGER = {"type": "string"}, {"type": "integer"}
_HEADERS = {
    name: {"required": True, "schema": _STRING} for name in ("X-Request-ID", "Server-Timing", "Cache-Control")
}


def _object(required: dict[str, Any], **optional: Any) -> dict[str, Any]:
    properties = required | optional
    return {
        "type": "object",
        "properties": properties,
        "required": [*required],
        "additionalProperties": False,
    }


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}


def _list(item: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": item}


def _or_null(schema: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [schema, {"type": "null"}]}


def _counts(*names: str) -> dict[str, Any]:
    return dict.fromkeys(names, _INTEGER)


def _completion() -> dict[str, Any]:
    function = _object({"name": _STRING, "arguments": _STRING})
    call = _object({"id": _STRING, "type": {"const": "function"}, "function": function})
    message = _object({"role": {"const": "assistant"}, "content": _or_null(_STRING)}, tool_calls=_list(call))
    finish_reason = {"enum": ["stop", "length", "content_filter", "tool_calls"]}
    choice = _object({"index": {"const": 0}, "message": message, "finish_reason": finish_reason})
    fields = {"id": _STRING, "object": {"const": "chat.completion"}, "created": _INTEGER, "model": _STRING}
    usage = _object(
        {},
        **_counts("prompt_tokens", "completion_tokens", "total_tokens"),
        prompt_tokens_details=_object(_counts("cached_tokens")),
        completion_tokens_details=_object(_counts("reasoning_tokens")),
    )
    return _object(fields | {"choices": _list(choice)}, usage=usage)


def _response() -> dict[str, Any]:
    status, nothing = {"enum": ["completed", "incomplete"]}, {"type": "array", "maxItems": 0}
    item = {"id": _STRING, "status": status}
    part = _object({"type": {"const": "output_text"}, "text": _STRING, "annotations": nothing})
    message = {"type": {"const": "message"}, "role": {"const": "assistant"}, "content": _list(part)}
    call = {"type": {"const": "function_call"}, "call_id": _STRING, "name": _STRING, "arguments": _STRING}
    usage = _counts("input_tokens", "output_tokens", "total_tokens") | {
        "input_tokens_details": _object(_counts("cached_tokens", "cache_write_tokens")),
        "output_tokens_details": _object(_counts("reasoning_tokens")),
    }
    fields = {
        "object": {"const": "response"},
        "created_at": _INTEGER,
        "model": _STRING,
        "output": _list({"oneOf": [_object(item | message), _object(item | call)]}),
        "error": {"type": "null"},
        "incomplete_details": _or_null(
            _object({"reason": {"enum": ["max_output_tokens", "content_filter"]}})
        ),
        "usage": _or_null(_object(usage)),
        "store": {"const": False},
        "tools": nothing,
        "tool_choice": {"const": "auto"},
        "parallel_tool_calls": {"const": True},
    }
    return _object(item | fields)


def _model_list() -> dict[str, Any]:
    model = _object({"id": _STRING, "object": {"const": "model"}, "created": _INTEGER, "owned_by": _STRING})
    return _object({"object": {"const": "list"}, "data": _list(model)})


def _error(codes: list[str]) -> dict[str, Any]:
    place = dict.fromkeys(("message", "start", "end"), _or_null(_INTEGER))
    finding = _object({"rule_id": _STRING, **place}, param=_STRING)
    fields = {"message": _STRING, "type": _STRING, "param": _or_null(_STRING), "code": {"enum": codes}}
    details = {"rule_id": _STRING, "data_class": _STRING, "upstream_status": _INTEGER}
    return _object(
        {"error": _object(fields, findings=_list(finding) | {"maxItems": MAX_FINDINGS}, **details)}
    )


def _replies(description: str, content: dict[str, Any], statuses: set[int]) -> dict[str, Any]:
    responses = {"200": {"description": description, "headers": _HEADERS, "content": content}}
    for status in sorted(statuses):
        codes = [code for code, kind in CATALOGUE.items() if kind.status == status]
        body = _json(_error(codes))
        responses[str(status)] = {"description": ", ".join(codes), "headers": _HEADERS, "content": body}
    return responses


def _probe(summary: str, *statuses: str) -> dict[str, Any]:
    responses = {
        status: {"description": summary, "content": _json({"type": "object"})} for status in statuses
    }
    return {"get": {"summary": summary, "security": [], "responses": responses}}


def _asks_the_model(operation: str, summary: str, request: Any, reply: dict[str, Any]) -> dict[str, Any]:
    # 499 is only ever recorded, since its caller has left.
    statuses = {kind.status for kind in CATALOGUE.values()} - {404, 405, 499}
    content: dict[str, Any] = _json(reply) | {"text/event-stream": {}}
    return {
        "operationId": operation,
        "summary": summary,
        "parameters": [{"name": "X-Ticket-ID", "in": "header", "schema": _STRING}],
        "requestBody": {"required": True, "content": _json(request)},
        "responses": _replies("The draft, or its events when stream is true", content, statuses),
    }


@cache
def document() -> dict[str, Any]:
    (chat_request, responses_request), schemas = msgspec.json.schema_components(
        [ChatRequest, ResponsesRequest], ref_template="#/components/schemas/{name}"
    )
    summary = "Mask a chat request, call the model, and restore the values for pii:reveal"
    chat = _asks_the_model("createChatCompletion", summary, chat_request, _completion())
    summary = "The same, in the stateless text subset of the Responses format"
    responses = _asks_the_model("createResponse", summary, responses_request, _response())
    models = {
        "operationId": "listModels",
        "summary": "The models that this caller may use",
        "responses": _replies("The models", _json(_model_list()), {401, 403, 429, 500, 503}),
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "pii-gateway", "version": "1"},
        "security": [{"caller": []}],
        "paths": {
            "/v1/chat/completions": {"post": chat},
            "/v1/responses": {"post": responses},
            "/v1/models": {"get": models},
            "/healthz": _probe("Whether the process is alive", "200"),
            "/readyz": _probe("Whether it has rules and can write audit rows", "200", "503"),
        },
        "components": {
            "schemas": schemas,
            "securitySchemes": {"caller": {"type": "http", "scheme": "bearer"}},
        },
    }
