"""What a caller may do, by the policy of its entry point in the view's release."""

from typing import Any

from rest_framework.permissions import BasePermission

from gateway_project.access.caller import REVEAL
from gateway_project.errors import GatewayError
from rules.releases.policy import EntryPolicy


def _open_policy(request: Any, view: Any) -> EntryPolicy:
    policy: EntryPolicy | None = view.release.entry_points.get(request.auth.entry_point)
    if policy is None or not policy.enabled:
        raise GatewayError("entry_point_closed")
    return policy


class EntryPointOpen(BasePermission):
    def has_permission(self, request: Any, view: Any) -> bool:
        return _open_policy(request, view).enabled


class OwnsTicket(BasePermission):
    def has_permission(self, request: Any, view: Any) -> bool:
        if request.auth.owns_ticket is False and _open_policy(request, view).checks_ticket:
            raise GatewayError("ticket_not_owned")
        return True


class CanReveal(BasePermission):
    """Not a gate: the view asks it, and a caller without it gets the masked draft."""

    def has_permission(self, request: Any, view: Any) -> bool:
        return REVEAL in request.auth.scopes and _open_policy(request, view).may_reveal
