"""Rebuilds a JSON Schema from masked strings. Only JSON Schema's own vocabulary passes as it came."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from gateway_project.errors import GatewayError
from gateway_project.pipeline.conversation import CallerSchema

MAX_DEPTH = 64  # Levels of objects and lists.
MAX_BYTES = 128 * 1024  # Of all a request's schemas together.

_DEFINITIONS = {"$defs", "definitions"}
_NAMED_SCHEMAS = {"properties", "patternProperties", "dependentSchemas", *_DEFINITIONS}
_INNER_SCHEMAS = {"items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "propertyNames"}
_INNER_SCHEMAS |= {"additionalProperties", "unevaluatedProperties", "anyOf", "oneOf", "allOf", "not"}
_INNER_SCHEMAS |= {"if", "then", "else"}
_SAMPLE_DATA = {"enum", "const", "default", "examples", "example"}
_BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
_BOUNDS |= {"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"}
_WORDED = {"type", "format", "title", "description", "required", "pattern", "$schema", "$id", "$comment"}
_TYPE_NAMES = {"object", "array", "string", "number", "integer", "boolean", "null"}
# No personal value is written in these formats, so a placeholder never has to fit one.
_TIME_FORMATS = ("date-time", "time", "duration")
_STRING_CONSTRAINTS = ("format", "pattern", "minLength", "maxLength")
# What libraries write for "any integer". Some of them look like phone or card numbers.
_INTEGER_LIMITS = {2**bits - less for bits in (15, 16, 31, 32, 53, 63, 64) for less in (0, 1)}
_LONGEST_CUE = 64  # A cue is scanned again with each sample, so a long one would multiply the work.
_CODE_WORD = re.compile(r"[a-z][A-Za-z_]{0,63}[0-9]?").fullmatch
_LOCAL_REFERENCE = re.compile(r"(#/(?:\$defs|definitions)/)([^/]+)").fullmatch


def check_size(items: Sequence[CallerSchema]) -> None:
    size = 0
    for item in items:
        level: list[Any] = [item.schema]
        for _ in range(MAX_DEPTH):
            level = [child for node in level for child in _children(node) if isinstance(child, dict | list)]
            if not level:
                break
        else:
            message = f"A schema is nested more than {MAX_DEPTH} levels deep. Flatten it."
            raise GatewayError("invalid_request", message, param=item.param)
        size += len(msgspec.json.encode(item.schema))
        if size > MAX_BYTES:
            message = f"The request's schemas are larger than {MAX_BYTES // 1024} KiB together. Shorten them."
            raise GatewayError("invalid_request", message, param=item.param)


def _children(node: Any) -> Any:
    return node.values() if isinstance(node, dict) else node or ()


def code_words(items: Sequence[CallerSchema]) -> set[str]:
    """The keys and fixed choices that are written as a program's words are, such as unit_price.

    A customer called Price gets that one masked, and the caller's program still needs it back as it was.
    """
    words: list[Any] = []
    nodes: list[Any] = [item.schema for item in items]
    while nodes:
        node = nodes.pop()
        nodes += (child for child in _children(node) if isinstance(child, dict | list))
        if isinstance(node, dict):
            choices = node.get("enum")
            words += [*node, node.get("const"), *(choices if isinstance(choices, list) else ())]
    return {word for word in words if isinstance(word, str) and _CODE_WORD(word)}


class SchemaMasker:
    """`mask` gives a string's masked form. `loosen` says that the model has placeholders to write."""

    def __init__(self, mask: Callable[[str], str], param: str, *, loosen: bool) -> None:
        self._mask = mask
        self._param = param
        self._loosen = loosen
        self._renamed: dict[str, str] = {}

    def schema(self, node: Any, field: str = "value") -> Any:
        """`field` is the property that the node describes, which is the cue for its sample data."""
        if isinstance(node, list):
            return [self.schema(item, field) for item in node]
        if not isinstance(node, dict):
            return self._value(field, node)
        masked = dict(filter(None, (self._keyword(key, value, field) for key, value in node.items())))
        if self._loosen:
            _move_constraints_to_description(masked)
        return masked

    def _keyword(self, key: str, value: Any, field: str) -> tuple[str, Any] | None:
        """None leaves the keyword out."""
        if key in _NAMED_SCHEMAS and isinstance(value, dict):
            return key, self._named(value, self._definition if key in _DEFINITIONS else self._mask)
        if key in _INNER_SCHEMAS:
            return key, self.schema(value, field)
        if key in _SAMPLE_DATA:
            return key, self._sample(key, value, field)
        if key in _BOUNDS and isinstance(value, int | float):
            return (key, value) if self._is_harmless_bound(value) else None
        if key == "pattern" and isinstance(value, str):
            # Escapes would hide a value from the scan: li\.wei@example\.com.
            unchanged = [self._mask(text) == text for text in (value, re.sub(r"\\(?=\W)", "", value))]
            return (key, value) if all(unchanged) else None
        if key == "$ref" and isinstance(value, str):
            local = _LOCAL_REFERENCE(value)
            return key, local[1] + self._definition(local[2]) if local else self._mask(value)
        if key == "title" and value == field.capitalize() and field.isalpha():
            # pydantic's copy of the key. Capitalised and alone, a word such as Grant would read as a name.
            return (key, value) if self._mask(field) == field else None
        if key in _WORDED:
            return key, self._words(key, value)
        return self._pair(key, value)

    def _named(self, schemas: dict[str, Any], rename: Callable[[str], str]) -> dict[str, Any]:
        masked = {rename(name): self.schema(node, name[-_LONGEST_CUE:]) for name, node in schemas.items()}
        if len(masked) < len(schemas):
            message = "Two keys of a schema are spellings of one personal value. Rename them."
            raise GatewayError("invalid_request", message, param=self._param)
        return masked

    def _definition(self, name: str) -> str:
        """A placeholder can't stand in a reference, and no reply shows this name, so a plain one will do."""
        if self._mask(name) == name:
            return name
        return self._renamed.setdefault(name, f"Renamed{len(self._renamed) + 1}")

    def _words(self, key: str, value: Any) -> Any:
        if isinstance(value, list):
            return [self._words(key, item) for item in value]
        if not isinstance(value, str):
            return self._value(key, value)
        return value if key == "type" and value in _TYPE_NAMES else self._mask(value)

    def _sample(self, key: str, value: Any, field: str) -> Any:
        masked = self._value(field, value)
        if key in ("enum", "const") and _types_of(masked) != _types_of(value):
            message = "A number in a schema's enum or const is a personal value. Make that field a string."
            raise GatewayError("invalid_request", message, param=self._param)
        return masked

    def _value(self, key: str, value: Any) -> Any:
        return value if value is None or isinstance(value, bool) else self._pair(key, value)[1]

    def _pair(self, key: str, value: Any) -> tuple[str, Any]:
        """Scanned as a JSON text, so that the key is the cue for its value."""
        document = self._mask(msgspec.json.encode({key: value}).decode())
        (masked,) = msgspec.json.decode(document, type=dict[str, Any]).items()
        return masked

    def _is_harmless_bound(self, number: float) -> bool:
        text = str(number)
        return abs(number) in _INTEGER_LIMITS or len(text.strip("-0.")) <= 4 or self._mask(text) == text


def _types_of(value: Any) -> list[type]:
    return list(map(type, value if isinstance(value, list) else [value]))


def _move_constraints_to_description(node: dict[str, Any]) -> None:
    """A provider enforces these as the model writes, which would make it invent a value that fits."""
    moved = [key for key in _STRING_CONSTRAINTS if key in node and node[key] not in _TIME_FORMATS]
    if moved:
        constraints = ", ".join(f"{key} {node.pop(key)}" for key in moved)
        note = f"Unless it holds a placeholder or code from the conversation, copied exactly: {constraints}"
        node["description"] = f"{node['description']}\n{note}" if node.get("description") else note
