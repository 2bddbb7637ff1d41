"""However a reply is cut into events and reads, it gives what the whole reply gives."""

import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openai._streaming import SSEDecoder

from gateway_project.errors import GatewayError
from gateway_project.pipeline.protect import Outgoing
from gateway_project.pipeline.verify import VerifiedReply
from gateway_project.providers.body import ProviderRequest
from gateway_project.providers.prompt import Controls
from gateway_project.providers.reasoning import ReasoningFilter
from gateway_project.providers.reply import ReplyReader
from gateway_project.providers.sse import MAX_EVENT_BYTES, EventReader
from gateway_project.rehearsal.standin import completion, event
from masking.placeholders import PLACEHOLDER
from masking.vault import Vault
from tests.harness.damage import DAMAGE

VAULT = Vault()
TOKEN = VAULT.placeholder("PHONE", "key", '138"0013')
WORDS = ["您好", "😀", "\u2028", "\r\n", " ", "[", "]", "\\", "%5B", "g", "GW", "W", "_", "PHONE", "abcdef12"]
fragments = st.one_of(
    st.just(TOKEN),
    st.lists(st.sampled_from(WORDS), max_size=6).map("".join),
    st.lists(st.sampled_from(WORDS), max_size=6).map("".join),
    st.sampled_from([*(damage(TOKEN) for damage in DAMAGE.values()), TOKEN[:4], TOKEN[:20]]),
)


def cut(sequence, data):
    cuts = data.draw(st.sets(st.integers(0, len(sequence)), max_size=30))
    return [sequence[start:end] for start, end in pairwise(sorted({0, *cuts, len(sequence)}))]


def new_reply(reveal, inside_json):
    request = ProviderRequest("default", "model", b"{}", codes=None, has_stop=False)
    controls = Controls(model="model", answer_format="json_object" if inside_json else None)
    reader = ReplyReader(ReasoningFilter(request.body))
    return VerifiedReply(Outgoing([request], VAULT, controls, {}, {}), request, reader, reveal)


def outcome(read):
    try:
        return read()
    except GatewayError as error:
        return error.status, error.code


@settings(max_examples=500)
@given(
    st.lists(fragments, max_size=4).map("".join),
    st.sampled_from(["stop", "length"]),
    st.sampled_from([b"\n", b"\r\n", b"\r"]),
    st.fixed_dictionaries({"reveal": st.booleans(), "inside_json": st.booleans()}),
    st.data(),
)
def test_a_stream_equals_the_whole_reply_failures_included(text, reason, newline, options, data):
    events = [event({"content": piece}) for piece in ["", *cut(text, data)]] + [event({}, reason)]
    reads = cut(b": comment\n".join(events).replace(b"\n", newline), data)
    whole, streamed, sent = new_reply(**options), new_reply(**options), []

    def stream():
        reader = EventReader()
        for read in reads:
            sent.extend(streamed.read_event(payload) for payload in reader.feed(read))
        return "".join(sent) + streamed.finish().text

    body = json.dumps(completion(text, reason)).encode()
    assert outcome(stream) == outcome(lambda: whole.read_whole(body).text)
    assert not any("[[GW_" in PLACEHOLDER.sub("", piece) for piece in sent)


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(["data:", "data", " ", ":", "\n", "\r", "\r\n", "x", "\u2028", "id"])), st.data()
)
def test_the_reader_agrees_with_the_openai_sdks(words, data):
    wire = "".join(words).encode() + b"\n\n"
    reader = EventReader()

    ours = [payload.decode() for read in cut(wire, data) for payload in reader.feed(read)]

    assert ours == [sse.data for sse in SSEDecoder().iter_bytes(iter([wire])) if sse.data]


@pytest.mark.parametrize("line", [b"x" * 1024, b"data: " + b"x" * 1024 + b"\n"])
def test_an_endless_event_is_refused(line):
    reader = EventReader()
    with pytest.raises(GatewayError, match="upstream_reply_too_large"):
        for _ in range(MAX_EVENT_BYTES // 1024 + 1):
            assert list(reader.feed(line)) == []
