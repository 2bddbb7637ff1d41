"""One chat request, top to bottom. The view has authenticated the caller."""

import time

from gateway_project.api.chat import replies
from gateway_project.api.chat.contract import MAX_BODY_BYTES
from gateway_project.errors import GatewayError
from gateway_project.pipeline.call import Call
from gateway_project.pipeline.protect import Outgoing, build_outgoing
from gateway_project.pipeline.verify import VerifiedReply
from masking.restore import Restorer
from rules.releases.live import LiveRelease
from rules.releases.policy import EntryPolicy

KEEP_ALIVE_SECONDS = 10


async def answer(call: Call, release: LiveRelease, policy: EntryPolicy, reveal: bool) -> None:
    worker, record = call.worker, call.record

    # Validate, block credentials, mask.
    body = await call.exchange.read_body(MAX_BODY_BYTES, worker.capacity)
    call.exchange.cancel_on_disconnect()
    await worker.wait_for_turn()
    began = time.perf_counter()
    try:
        outgoing = await worker.compute(build_outgoing, body, release, policy, record)
    finally:
        record.detection_ms = _since(began)
    del body  # Raw text should not sit in memory while the model thinks.

    try:
        call.exchange.hold(outgoing.size)
        if not worker.audit.healthy:
            raise GatewayError("audit_unavailable")
        # Call the model, verify its placeholders, restore if allowed, audit, reply.
        draft = VerifiedReply(Restorer(outgoing.vault, reveal=reveal, inside_json=outgoing.wants_json))
        record.upstream_called = True
        record.revealed = reveal
        await (_stream if outgoing.stream else _complete)(call, outgoing, draft)
    finally:
        outgoing.vault.clear()


async def _complete(call: Call, outgoing: Outgoing, draft: VerifiedReply) -> None:
    began = time.perf_counter()
    try:
        reply = await call.worker.upstream.complete(outgoing.body)
    finally:
        call.record.upstream_ms = _since(began)
    text = await call.worker.compute(draft.read_whole, reply)
    await call.reply(replies.completion(call.record, draft, text))


async def _stream(call: Call, outgoing: Outgoing, draft: VerifiedReply) -> None:
    record, exchange = call.record, call.exchange
    began = last_write = time.perf_counter()
    writing = False
    try:
        async with call.worker.upstream.stream(outgoing.body) as events:
            async for event in events:
                text = await call.worker.compute(draft.read_event, event)
                if not exchange.started:
                    record.upstream_ms = _since(began)
                    await call.open_stream()
                    data = replies.chunk(record, {"role": "assistant", "content": text})
                elif text:
                    data = replies.chunk(record, {"content": text})
                elif _since(last_write) > KEEP_ALIVE_SECONDS * 1000:
                    data = b":\n\n"  # While reasoning is being dropped, so that proxies keep waiting.
                else:
                    continue
                # Waits while the caller is slow, and so stops us reading from the model.
                writing = True
                await exchange.write(data)
                writing, last_write = False, time.perf_counter()
    except GatewayError:
        if writing:  # The deadline passed while we waited for the caller, and not for the model.
            raise GatewayError("request_timeout", "The stream was read too slowly.") from None
        raise
    finally:
        record.upstream_ms = _since(began)

    held = draft.finish()
    ending = replies.chunk(record, {"content": held}) if held else b""
    ending += replies.chunk(record, {}, draft.finish_reason)
    if outgoing.include_usage and draft.usage:
        ending += replies.usage_chunk(record, draft)
    await call.close_stream(ending + replies.DONE)


def _since(began: float) -> float:
    return (time.perf_counter() - began) * 1000
