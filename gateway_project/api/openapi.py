"""The API's OpenAPI document, built from the request contract and the error catalogue that it runs on."""

from functools import cache
from typing import Any

import msgspec

from gateway_project.api.chat.contract import ChatRequest
from gateway_project.errors import CATALOGUE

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


def _completion() -> dict[str, Any]:
    message = _object({"role": {"const": "assistant"}, "content": _STRING})
    finish_reason = {"enum": ["stop", "length", "content_filter"]}
    choice = _object({"index": {"const": 0}, "message": message, "finish_reason": finish_reason})
    fields = {"id": _STRING, "object": {"const": "chat.completion"}, "created": _INTEGER, "model": _STRING}
    usage = _object({}, prompt_tokens=_INTEGER, completion_tokens=_INTEGER, total_tokens=_INTEGER)
    return _object(fields | {"choices": {"type": "array", "items": choice}}, usage=usage)


def _model_list() -> dict[str, Any]:
    model = _object({"id": _STRING, "object": {"const": "model"}, "created": _INTEGER, "owned_by": _STRING})
    return _object({"object": {"const": "list"}, "data": {"type": "array", "items": model}})


def _responses(description: str, content: dict[str, Any], statuses: set[int]) -> dict[str, Any]:
    responses = {"200": {"description": description, "headers": _HEADERS, "content": content}}
    for status in sorted(statuses):
        codes = [code for code, kind in CATALOGUE.items() if kind.status == status]
        fields = {"message": _STRING, "type": _STRING, "param": {"type": ["string", "null"]}}
        error = _object(
            fields | {"code": {"enum": codes}}, rule_id=_STRING, data_class=_STRING, upstream_status=_INTEGER
        )
        body = _json(_object({"error": error}))
        responses[str(status)] = {"description": ", ".join(codes), "headers": _HEADERS, "content": body}
    return responses


def _probe(summary: str, *statuses: str) -> dict[str, Any]:
    responses = {
        status: {"description": summary, "content": _json({"type": "object"})} for status in statuses
    }
    return {"get": {"summary": summary, "security": [], "responses": responses}}


@cache
def document() -> dict[str, Any]:
    (request,), schemas = msgspec.json.schema_components(
        [ChatRequest], ref_template="#/components/schemas/{name}"
    )
    # 499 is only ever recorded, since its caller has left.
    statuses = {kind.status for kind in CATALOGUE.values()} - {404, 405, 499}
    draft: dict[str, Any] = _json(_completion()) | {"text/event-stream": {}}
    chat = {
        "operationId": "createChatCompletion",
        "summary": "Mask a chat request, call the model, and restore the values for pii:reveal",
        "parameters": [{"name": "X-Ticket-ID", "in": "header", "schema": _STRING}],
        "requestBody": {"required": True, "content": _json(request)},
        "responses": _responses("The draft, or its chunks when stream is true", draft, statuses),
    }
    models = {
        "operationId": "listModels",
        "summary": "The models that this caller may use",
        "responses": _responses("The models", _json(_model_list()), {401, 403, 429, 500, 503}),
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "pii-gateway", "version": "1"},
        "security": [{"caller": []}],
        "paths": {
            "/v1/chat/completions": {"post": chat},
            "/v1/models": {"get": models},
            "/healthz": _probe("Whether the process is alive", "200"),
            "/readyz": _probe("Whether it has rules and can write audit rows", "200", "503"),
        },
        "components": {
            "schemas": schemas,
            "securitySchemes": {"caller": {"type": "http", "scheme": "bearer"}},
        },
    }
