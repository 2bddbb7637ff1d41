"""The demo's story: the specification's ticket, as each party sees it."""

import json
import secrets
import shlex
from collections.abc import Callable

import uvloop

from gateway_project import outbound
from gateway_project.providers.sse import EventReader
from gateway_project.providers.upstream import MAX_REPLY_BYTES
from gateway_project.rehearsal.private_gateway import LocalGateway
from gateway_project.rehearsal.standin import MODEL, StandIn
from rules.common.roles import APPROVER, COMPLIANCE, RULE_OWNER

TICKET = "为订单 A-20260928-17 的客户 13800138000 起草回访短信，抄送 li.wei@example.com。"
USERS = {"owner": RULE_OWNER, "approver": APPROVER, "compliance": COMPLIANCE, "admin": None}

_ADD_USERS = """
import json, sys
from django.contrib.auth.models import Group, User
for name, group, password in json.load(sys.stdin):
    user = User.objects.create_user(name, None, password, is_staff=True, is_superuser=group is None)
    user.groups.set(Group.objects.filter(name=group))
"""


def add_users(gateway: LocalGateway) -> dict[str, str]:
    """Returns their passwords."""
    passwords = {name: secrets.token_hex(8) for name in USERS}
    users = [(name, group, passwords[name]) for name, group in USERS.items()]
    gateway.manage("shell", "-c", _ADD_USERS, stdin=json.dumps(users)).check_returncode()
    return passwords


def show_requests(gateway: LocalGateway, model: StandIn, stream: bool) -> None:
    _section("The ticket", TICKET)
    masked = _ask(gateway, gateway.masked_token, TICKET)
    _section("What the model saw", model.received[-1].json["messages"][-1]["content"])
    _section("The draft for a caller without pii:reveal", masked)
    _section("The draft for a caller with pii:reveal", _ask(gateway, gateway.reveal_token, TICKET))

    calls = len(model.received)
    pasted = f"登录失败，配置如下：postgres://app:{secrets.token_urlsafe(12)}@db.internal/orders"
    refusal = _ask(gateway, gateway.masked_token, pasted)
    _section("A ticket with a credential", f"{pasted}\n   {refusal}")
    print(f"   Calls to the model: {len(model.received) - calls}")

    if stream:
        print("\nThe same draft as a stream (| marks each chunk)\n   ", end="")
        _send(gateway, gateway.reveal_token, _body(TICKET, stream=True), _print_chunks(EventReader()))
        print()


def show_how_to_go_on(gateway: LocalGateway, passwords: dict[str, str], stream: bool) -> None:
    curl = (
        f"curl -sN {gateway.url}/v1/chat/completions -H 'Authorization: Bearer {gateway.reveal_token}' "
        f"-H 'Content-Type: application/json' -d {shlex.quote(_body(TICKET, stream))}"
    )
    _section("Try it", f"{curl}\n   For the masked draft, use the token {gateway.masked_token}")
    logins = [f"{name:<11} {passwords[name]}  {group or 'Superuser'}" for name, group in USERS.items()]
    _section(f"The admin: {gateway.url}/admin/", "\n   ".join(logins))
    print("\nServing. Ctrl-C stops the demo and deletes its data.", flush=True)


def _section(title: str, text: str) -> None:
    print(f"\n{title}\n   {text}")


def _body(text: str, stream: bool = False) -> str:
    body = {"model": MODEL, "messages": [{"role": "user", "content": text}]}
    return json.dumps(body | {"stream": True} if stream else body, ensure_ascii=False)


def _ask(gateway: LocalGateway, token: str, text: str) -> str:
    received = bytearray()
    status = _send(gateway, token, _body(text), received.extend)
    reply = json.loads(received)
    if status == 200:
        return str(reply["choices"][0]["message"]["content"])
    return f"HTTP {status} {json.dumps(reply['error'])}"


def _print_chunks(reader: EventReader) -> Callable[[bytes], None]:
    def show(received: bytes) -> None:
        for data in reader.feed(received):
            if data != b"[DONE]" and (text := json.loads(data)["choices"][0]["delta"].get("content")):
                print(text, end="|", flush=True)

    return show


def _send(gateway: LocalGateway, token: str, body: str, on_bytes: Callable[[bytes], None]) -> int:
    async def exchange() -> int:
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        endpoint = outbound.Endpoint(f"{gateway.url}/v1/chat/completions", headers, outbound.tls_context(""))
        try:
            reply = await endpoint.send("POST", body.encode())
            async for received in reply.chunks(MAX_REPLY_BYTES):
                on_bytes(received)
            return reply.status
        finally:
            await endpoint.close()

    return uvloop.run(exchange())
