"""The lean ASGI path of /v1/: no middleware, no signals, no thread, and no body on disk."""

import asyncio
from io import BytesIO

from django.core.handlers.asgi import ASGIRequest

from gateway_project.api.views import ChatCompletions, GatewayView, Models, Responses
from gateway_project.errors import GatewayError
from gateway_project.logs import log_exception
from gateway_project.pipeline.call import Call
from gateway_project.server.exchange import Exchange
from gateway_project.server.worker import Worker

ROUTES: dict[str, type[GatewayView]] = {
    "/v1/chat/completions": ChatCompletions,
    "/v1/responses": Responses,
    "/v1/models": Models,
}


async def handle_api(worker: Worker, exchange: Exchange) -> None:
    """Routes one request to its view, and turns whatever stops it into an audited error."""
    call = Call(worker, exchange)
    try:
        view = ROUTES.get(exchange.scope["path"].removesuffix("/"))
        if view is None:
            raise GatewayError("not_found")
        await view(call=call).dispatch(_head_of(exchange))
    except GatewayError as error:
        await call.fail(error)
    except asyncio.CancelledError:
        # The caller left, or the shutdown deadline passed. Either way the row is still owed.
        exchange.task.uncancel()
        await call.fail(GatewayError("client_disconnected" if exchange.disconnected else "shutting_down"))
    except Exception as error:
        log_exception("internal_error", error, request_id=call.record.request_id)
        await call.fail(GatewayError("internal_error"))
    finally:
        call.observe()


def _head_of(exchange: Exchange) -> ASGIRequest:
    """The body is read later, once the caller is known."""
    try:
        return ASGIRequest(exchange.scope, BytesIO())
    except (ValueError, LookupError):  # Django can't parse the Content-Type.
        raise GatewayError("unsupported_media_type") from None
