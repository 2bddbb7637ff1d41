"""The API's DRF views. Their dispatch is async, and runs DRF's checks inline, from memory."""

from collections.abc import Sequence

from django.http import HttpRequest
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.views import APIView

from gateway_project.access import limits
from gateway_project.access.authentication import CallerAuthentication, prepare
from gateway_project.access.caller import Caller
from gateway_project.access.permissions import CanReveal, EntryPointOpen, OwnsTicket
from gateway_project.api.chat.replies import ChatWriter
from gateway_project.api.chat.request import read_chat
from gateway_project.api.responses.replies import ResponsesWriter
from gateway_project.api.responses.request import read_responses
from gateway_project.errors import GatewayError
from gateway_project.pipeline import answer
from gateway_project.pipeline.call import Call
from gateway_project.pipeline.protect import allowed_models
from gateway_project.pipeline.wire import WireFormat
from rules.releases.live import LiveRelease
from rules.releases.policy import EntryPolicy


class GatewayView(APIView):
    authentication_classes = [CallerAuthentication]
    permission_classes: Sequence[type[BasePermission]] = [EntryPointOpen]
    call: Call
    release: LiveRelease | None
    policy: EntryPolicy

    async def dispatch(self, http_request: HttpRequest) -> None:  # type: ignore[override]
        method = (http_request.method or "").lower()
        if method not in self.http_method_names:
            raise GatewayError("method_not_allowed", headers={"Allow": self.http_method_names[0].upper()})
        await prepare(http_request)
        # Taken once, so that a publish never changes the rules under a running request.
        self.release = self.call.worker.release
        context = {"view": self}
        request = Request(http_request, authenticators=self.get_authenticators(), parser_context=context)
        try:
            self.perform_authentication(request)
        finally:
            # DRF puts the request in its own context: a cycle that would keep the caller's key in memory.
            context.clear()
        caller = request.auth
        assert isinstance(caller, Caller)
        self._record(caller)
        self.call.exchange.sender = caller.share
        if self.release is None:
            raise GatewayError("rules_unavailable")
        self.check_permissions(request)
        self.policy = self.release.entry_points[caller.entry_point]
        await limits.admit(caller)
        await getattr(self, method)(request, self.release)

    def _record(self, caller: Caller) -> None:
        record = self.call.record
        record.caller, record.tenant, record.entry_point = caller.name, caller.tenant, caller.entry_point
        record.key_id = caller.key_id
        record.subject_hash, record.ticket_hash = caller.subject_hash, caller.ticket_hash
        record.release = self.release.number if self.release else 0


class AskingView(GatewayView):
    """A route that asks the model. Such routes differ only in their wire format."""

    wire: WireFormat
    http_method_names = ["post"]
    permission_classes = [EntryPointOpen, OwnsTicket]

    async def post(self, request: Request, release: LiveRelease) -> None:
        http_request = request._request
        if http_request.content_type != "application/json" or "HTTP_CONTENT_ENCODING" in http_request.META:
            raise GatewayError("unsupported_media_type")
        # Not a gate: a caller without it gets the masked draft.
        reveal = CanReveal().has_permission(request, self)
        self.call.record.permission = "reveal" if reveal else "masked"
        await answer.answer(self.call, self.wire, release, self.policy, reveal)


class ChatCompletions(AskingView):
    wire = WireFormat(read_chat, ChatWriter)


class Responses(AskingView):
    wire = WireFormat(read_responses, ResponsesWriter)


class Models(GatewayView):
    http_method_names = ["get"]

    async def get(self, request: Request, release: LiveRelease) -> None:
        models = [
            {"id": model, "object": "model", "created": 0, "owned_by": "pii-gateway"}
            for model in allowed_models(self.policy)
        ]
        await self.call.reply({"object": "list", "data": models})
