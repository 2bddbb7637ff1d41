"""The demo's story: the specification's ticket and a helpdesk mail, as each party sees them."""

import json
import secrets
import shlex
import textwrap
from typing import Any

from gateway_project.rehearsal.client import Answer, ask_once
from gateway_project.rehearsal.private_gateway import LocalGateway
from gateway_project.rehearsal.standin import MODEL, StandIn
from rules.common.roles import APPROVER, COMPLIANCE, RULE_OWNER

TICKET = "为订单 A-20260928-17 的客户 13800138000 起草回访短信，抄送 li.wei@example.com。"
MAIL = """\
<p>Hello, two parcels went to the wrong door. Please check with the recipients.</p>
<table>
<tr><th>Order ID</th><th>Surname</th><th>Phone</th></tr>
<tr><td>13912345678</td><td>Park</td><td>5550142</td></tr>
<tr><td>13912345679</td><td>O&#39;Connor</td><td>5550178</td></tr>
</table>
<a href="https://shop.example.com/help/returns">Returns</a>
<a href="https://mail.example.com/unsubscribe?token={token}">Unsubscribe</a>"""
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
    _section("What the model saw", _last_text(model))
    _section("The draft for a caller without pii:reveal", masked)
    _section("The draft for a caller with pii:reveal", _ask(gateway, gateway.reveal_token, TICKET))

    mail = MAIL.format(token=secrets.token_hex(16))
    _section("An HTML mail with a table and a personal link", mail)
    restored = _ask(gateway, gateway.reveal_token, mail)
    _section("What the model saw of the mail", _last_text(model))
    _section("The draft for the mail, with plain values", restored)

    calls = len(model.received)
    pasted = f"登录失败，配置如下：postgres://app:{secrets.token_urlsafe(12)}@db.internal/orders"
    refusal = _ask(gateway, gateway.masked_token, pasted)
    _section("A ticket with a credential", f"{pasted}\n{refusal}")
    print(f"   Calls to the model: {len(model.received) - calls}")

    if stream:
        _show_stream(gateway)


def show_how_to_go_on(gateway: LocalGateway, passwords: dict[str, str], stream: bool) -> None:
    body = json.dumps(_body(TICKET, stream), ensure_ascii=False)
    curl = (
        f"curl -sN {gateway.url}/v1/chat/completions -H 'Authorization: Bearer {gateway.reveal_token}' "
        f"-H 'Content-Type: application/json' -d {shlex.quote(body)}"
    )
    _section("Try it", f"{curl}\nFor the masked draft, use the token {gateway.masked_token}")
    logins = [f"{name:<11} {passwords[name]}  {group or 'Superuser'}" for name, group in USERS.items()]
    _section(f"The admin: {gateway.url}/admin/", "\n".join(logins))
    print("\nServing. Ctrl-C stops the demo and deletes its data.", flush=True)


def _section(title: str, text: str) -> None:
    print(f"\n{title}\n{textwrap.indent(text, '   ')}")


def _body(text: str, stream: bool = False) -> dict[str, Any]:
    body = {"model": MODEL, "messages": [{"role": "user", "content": text}]}
    return body | {"stream": True} if stream else body


def _ask(gateway: LocalGateway, token: str, text: str) -> str:
    answer = ask_once(gateway.url, token, _body(text))
    return f"HTTP {answer.status} {json.dumps(answer.error)}" if answer.error else answer.text


def _last_text(model: StandIn) -> str:
    return str(model.received[-1].json["messages"][-1]["content"])


def _show_stream(gateway: LocalGateway) -> None:
    shown = 0

    def show_new_pieces(answer: Answer) -> None:
        nonlocal shown
        for piece in answer.pieces[shown:]:
            print(piece, end="|", flush=True)
            shown += 1

    print("\nThe first draft as a stream (| marks each chunk)\n   ", end="")
    ask_once(gateway.url, gateway.reveal_token, _body(TICKET, stream=True), show_new_pieces)
    print()
