"""Sends notices to GATEWAY_WEBHOOK_URL, signed as the Standard Webhooks specification says."""

import asyncio
import base64
import hashlib
import hmac
import time
from functools import cache

import msgspec
from django.conf import settings

from gateway_project import outbound
from gateway_project.notify import outbox, wording
from gateway_project.notify.models import Notice

AT_ONCE = 8
REPLY_SECONDS = 15
SECRET_PREFIX = "whsec_"

_tls_context = cache(outbound.tls_context)


def send_due() -> bool:
    """The background job. Returns whether more may be waiting."""
    if not settings.GATEWAY_WEBHOOK_URL or not (deliveries := outbox.claim(webhook=True, limit=AT_ONCE)):
        return False
    failures = asyncio.run(_post_all([delivery.notice for delivery in deliveries]))
    for delivery, failure in zip(deliveries, failures, strict=True):
        outbox.settle(delivery, failure)
    return True


def signing_key() -> bytes:
    """Raises ValueError unless the secret is in base64."""
    encoded = settings.GATEWAY_WEBHOOK_SECRET.removeprefix(SECRET_PREFIX).rstrip("=")
    return base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)


async def _post_all(notices: list[Notice]) -> list[str | None]:
    return await asyncio.gather(*map(_post, notices))


async def _post(notice: Notice) -> str | None:
    """Says how it failed, if it did."""
    body = _body(notice)
    tls = _tls_context(settings.GATEWAY_WEBHOOK_CA_BUNDLE)
    endpoint = outbound.Endpoint(settings.GATEWAY_WEBHOOK_URL, _headers(notice, body), tls)
    try:
        async with asyncio.timeout(REPLY_SECONDS):
            reply = await endpoint.send("POST", body)
            await reply.close()
    except TimeoutError:
        return "timeout"
    except outbound.OutboundError:
        return "unreachable"
    finally:
        await endpoint.close()
    return None if 200 <= reply.status < 300 else f"status_{reply.status}"


def _body(notice: Notice) -> bytes:
    url = wording.link(notice)
    # The link is in the text too, since that is all that a chat tool shows.
    text = f"{wording.sentence(notice)} {url}"
    event = {"type": notice.kind, "timestamp": notice.time, "text": text, "url": url, "data": notice.data}
    return msgspec.json.encode(event)


def _headers(notice: Notice, body: bytes) -> dict[str, str]:
    # The same on every attempt, so that a receiver can drop a repeat. The time keeps two gateways' apart.
    message_id = "msg_" + hashlib.sha256(f"{notice.occurrence} {notice.time}".encode()).hexdigest()[:32]
    timestamp = str(int(time.time()))
    signature = hmac.digest(signing_key(), f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
