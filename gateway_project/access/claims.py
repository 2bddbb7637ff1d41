"""From a JWT's verified claims to a caller. A message names the claim at fault, never its value."""

from typing import Any

import msgspec
from django.conf import settings

from gateway_project.access.caller import JWT_CALLER, TENANT, Caller, scopes
from gateway_project.audit.hashing import keyed_hash


class BadClaim(Exception):
    def __init__(self, name: str, expected: str) -> None:
        super().__init__(f"The token's '{name}' claim must be {expected}.")


class Identity(msgspec.Struct, frozen=True):
    caller: Caller
    tickets: frozenset[str]

    def __repr__(self) -> str:
        return "<Identity>"


def claim_at(claims: Any, path: str) -> Any:
    """The claim of that name, or else the nested one, as in realm_access.roles. Names may hold dots."""
    if not isinstance(claims, dict):
        return None
    if path in claims:
        return claims[path]
    nested = (claim_at(claims[name], path[len(name) + 1 :]) for name in claims if path.startswith(f"{name}."))
    return next((value for value in nested if value is not None), None)


def read_identity(claims: dict[str, Any]) -> Identity:
    if settings.JWT_AUDIENCE not in _identifiers(claims, settings.JWT_AUDIENCE_CLAIM):
        raise BadClaim(settings.JWT_AUDIENCE_CLAIM, "this gateway's JWT_AUDIENCE")
    tenant = _identifier(claims, settings.JWT_TENANT_CLAIM)
    if not TENANT.match(tenant):
        raise BadClaim(settings.JWT_TENANT_CLAIM, "at most 64 letters, digits, spaces and . : / _ -")
    scope = claim_at(claims, settings.JWT_SCOPE_CLAIM)
    granted = scope.split(" ") if isinstance(scope, str) else _identifiers(claims, settings.JWT_SCOPE_CLAIM)
    caller = Caller(
        name=JWT_CALLER,
        tenant=tenant,
        entry_point=_identifier(claims, settings.JWT_ENTRY_POINT_CLAIM),
        scopes=scopes(settings.JWT_REVEAL_SCOPE in granted),
        subject_hash=keyed_hash(_identifier(claims, settings.JWT_SUBJECT_CLAIM)),
        owns_ticket=False,
    )
    return Identity(caller, frozenset(_identifiers(claims, settings.JWT_TICKETS_CLAIM)))


def _identifier(claims: dict[str, Any], name: str) -> str:
    value = claim_at(claims, name)
    if not _is_identifier(value):
        raise BadClaim(name, "present, as a string or an integer")
    return str(value)


def _identifiers(claims: dict[str, Any], name: str) -> list[str]:
    value = claim_at(claims, name)
    values = value if isinstance(value, list) else [] if value in (None, "") else [value]
    if not all(map(_is_identifier, values)):
        raise BadClaim(name, "a string or a list of strings")
    return [str(item) for item in values]


def _is_identifier(value: object) -> bool:
    return type(value) is int or (isinstance(value, str) and bool(value.strip()))
