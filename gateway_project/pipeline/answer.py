"""One request, top to bottom. The view has authenticated the caller."""

import time

from gateway_project.audit.record import RequestRecord
from gateway_project.errors import GatewayError
from gateway_project.pipeline.call import Call
from gateway_project.pipeline.conversation import MAX_BODY_BYTES
from gateway_project.pipeline.protect import Outgoing, protect
from gateway_project.pipeline.verify import VerifiedReply
from gateway_project.pipeline.wire import Ending, ReplyWriter, WireFormat
from gateway_project.providers.attempt import Attempt
from gateway_project.providers.failures import ProviderFault
from rules.releases.live import LiveRelease
from rules.releases.policy import EntryPolicy

KEEP_ALIVE_SECONDS = 10


async def answer(
    call: Call, wire: WireFormat, release: LiveRelease, policy: EntryPolicy, reveal: bool
) -> None:
    worker, record = call.worker, call.record

    # Validate, block credentials, mask.
    body = await call.exchange.read_body(MAX_BODY_BYTES, worker.capacity)
    call.exchange.cancel_on_disconnect()
    outgoing = await call.compute(len(body), _timed_protect, body, wire, release, policy, record)
    del body  # Raw text should not sit in memory while the model thinks.

    try:
        call.exchange.hold(outgoing.size)
        if not worker.audit.healthy:
            raise GatewayError("audit_unavailable")
        record.upstream_called = True
        record.revealed = reveal and bool(outgoing.vault)  # Until we know what was really restored.
        writer = wire.writer(record)

        # Call the model, verify its placeholders, and restore them if the caller may see values.
        for attempt in worker.upstream.attempts(outgoing.requests):
            record.providers.append(attempt.request.provider)
            reply = VerifiedReply(outgoing, attempt.request, attempt.reader, reveal)
            try:
                with attempt:
                    if outgoing.controls.stream:
                        ending = await _stream(call, attempt, reply, writer)
                    else:
                        ending = await _complete(call, attempt, reply)
                break
            except ProviderFault:
                if call.has_sent_text or not attempt.has_fallback:
                    raise
            finally:
                if usage := attempt.reader.usage:
                    record.prompt_tokens, record.completion_tokens = usage.prompt, usage.completion

        # Audit, reply.
        record.restored = reply.restored
        if not outgoing.controls.stream:
            await call.reply(writer.whole(ending))
        elif outgoing.controls.stream_usage:
            await call.close_stream(writer.last_events(ending))
        else:
            await call.close_stream(writer.last_events(ending._replace(usage=None)))
    finally:
        outgoing.vault.clear()


def _timed_protect(
    body: bytes, wire: WireFormat, release: LiveRelease, policy: EntryPolicy, record: RequestRecord
) -> Outgoing:
    """Timed here, so that the wait for a turn doesn't count as detection."""
    began = time.perf_counter()
    try:
        return protect(body, wire.read, release, policy, record)
    finally:
        record.detection_ms = _since(began)


async def _complete(call: Call, attempt: Attempt, reply: VerifiedReply) -> Ending:
    began = time.perf_counter()
    try:
        body = await attempt.complete()
    finally:
        call.record.upstream_ms += _since(began)
    return await call.compute(len(body), reply.read_whole, body)


async def _stream(call: Call, attempt: Attempt, reply: VerifiedReply, writer: ReplyWriter) -> Ending:
    record, exchange = call.record, call.exchange
    last_write = time.perf_counter()
    began = last_write - record.upstream_ms / 1000  # Earlier attempts count too.
    writing = False
    try:
        async with attempt.stream() as events:
            async for event in events:
                text = await call.compute(len(event), reply.read_event, event)
                if not exchange.started:
                    record.upstream_ms = _since(began)
                    await call.open_stream(writer)
                    data = writer.text_events(text)
                elif text:
                    data = writer.text_events(text)
                elif _since(last_write) > KEEP_ALIVE_SECONDS * 1000:
                    data = b":\n\n"  # While reasoning is being dropped, so that proxies keep waiting.
                else:
                    continue
                if text:
                    call.has_sent_text, record.restored = True, reply.restored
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
    return await call.compute(attempt.reader.held_characters, reply.finish)


def _since(began: float) -> float:
    return (time.perf_counter() - began) * 1000
