"""A rehearsal gateway: the real `serve` in a child process, with a copy of the live release.

Its database, audit, log, keys and model are its own. It is never given a provider's URL or key.
"""

import json
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from gateway_project.golive.rehearsed import Rehearsed
from gateway_project.golive.report import StageError
from gateway_project.golive.ticket import Ticket, ticket_for
from gateway_project.pipeline.protect import allowed_models
from gateway_project.rehearsal.client import Answer, ask_once
from gateway_project.rehearsal.private_gateway import LocalGateway, scratch_gateway
from gateway_project.rehearsal.standin import MODEL, Received, Responder, StandIn, answering
from rules.models import Release
from rules.releases import release_format
from rules.releases.policy import EntryPolicy

WAIT_SECONDS = 60
# Added to the copy, since a real entry point may block what the load's tickets hold. No real ID has a colon.
LOAD_SLUG = "go-live:load"


@dataclass(frozen=True, repr=False)
class StageCaller:
    """A caller in the rehearsal."""

    policy: EntryPolicy
    key: str
    has_scope: bool

    @property
    def may_reveal(self) -> bool:
        return self.has_scope and self.policy.may_reveal

    @property
    def model(self) -> str:
        return next(iter(allowed_models(self.policy)), MODEL)

    @property
    def ticket(self) -> Ticket:
        return ticket_for(self.policy)


def echo(received: Received) -> str:
    return str(received.json["messages"][-1]["content"])


class Stage:
    def __init__(self, gateway: LocalGateway, model: StandIn, actors: list[StageCaller]) -> None:
        self.gateway = gateway
        self.model = model
        # Two for each entry point that is switched on.
        self.actors = [actor for actor in actors if actor.policy.slug != LOAD_SLUG]
        self.loader = next(actor for actor in actors if actor.policy.slug == LOAD_SLUG)
        self.streams = [False, True] if settings.GATEWAY_STREAMING else [False]
        # The protocol is the same at every entry point, so one of them stands for all, revealing if any does.
        self.pair = sorted(self.actors, key=lambda actor: not actor.policy.may_reveal)[:2]

    def ask(
        self, actor: StageCaller, fields: dict[str, Any], model: Responder | None = None, stream: bool = False
    ) -> Rehearsed:
        self.model.received.clear()
        self.model.respond = model or answering(echo)
        body = {"model": actor.model, "stream": stream} | fields
        answer = self.send(actor.key, body)
        return Rehearsed(answer.status, answer.headers, answer.body, sent=list(self.model.received))

    def send(self, key: str, body: dict[str, Any]) -> Answer:
        return ask_once(self.gateway.url, key, body)

    def audit_rows(self) -> dict[str, dict[str, Any]]:
        lines = _manage(self.gateway, "export_audit").splitlines()
        return {row["request_id"]: row for row in map(json.loads, lines)}

    def log_through(self, answer: Rehearsed) -> str:
        """A request is logged just after its reply."""
        _wait_for(lambda: answer.request_id in self.gateway.log())
        return self.gateway.log()


@contextmanager
def rehearse(release: Release) -> Iterator[Stage]:
    policies = {slug: p for slug, p in release_format.entry_points_of(release).items() if p.enabled}
    if not policies:
        raise StageError(_("No entry point is switched on, so there is nothing to rehearse."))
    policies[LOAD_SLUG] = EntryPolicy(slug=LOAD_SLUG, providers=tuple(settings.UPSTREAMS))
    content = release_format.encode(
        release_format.rules_of(release), policies, release_format.public_details_of(release)
    )
    with StandIn() as model, scratch_gateway(model.url, **_shared_settings(model.url)) as gateway:
        # The new database has published a release 1 of its own, and the highest number is live.
        copy = {"number": release.number + 1, "content": content, "digest": release_format.digest_of(content)}
        given = json.dumps({"release": copy, "entry_points": list(policies)})
        code = "from gateway_project.golive.seed import seed; seed()"
        keys = json.loads(_manage(gateway, "shell", "--no-imports", "-c", code, stdin=given))
        actors = [
            StageCaller(policies[slug], key, has_scope)
            for slug, pair in keys.items()
            for key, has_scope in zip(pair, (False, True), strict=True)
        ]
        stage = Stage(gateway, model, actors)
        _wait_for(lambda: f'"event":"release_loaded","release":{copy["number"]}}}' in gateway.log())
        _wait_for(lambda: stage.send(actors[0].key, {}).status != 401)  # The worker has read the new keys.
        yield stage


def _shared_settings(stand_in_url: str) -> dict[str, Any]:
    """Those that shape a request or its reply. The stand-in answers under each provider's name."""
    shared = {
        "UPSTREAMS": ",".join(settings.UPSTREAMS),
        "ALLOWED_MODELS": ",".join(settings.ALLOWED_MODELS) or MODEL,
        "GATEWAY_PLACEHOLDER_INSTRUCTION": str(settings.GATEWAY_PLACEHOLDER_INSTRUCTION),
        "GATEWAY_STREAMING": str(settings.GATEWAY_STREAMING),
    }
    on_loopback: dict[str, Any] = {"url": stand_in_url, "allowed_networks": [], "proxy": "", "ca_bundle": ""}
    for provider in settings.UPSTREAMS.values():
        shared |= replace(provider, api_key=secrets.token_hex(16), **on_loopback).as_environment()
    return shared


def _manage(gateway: LocalGateway, *args: str, stdin: str = "") -> str:
    done = gateway.manage(*args, stdin=stdin)
    if done.returncode:
        raise StageError(_("The rehearsal gateway could not run `%(command)s`.") % {"command": args[0]})
    return done.stdout


def _wait_for(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + WAIT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise StageError(_("The rehearsal gateway did not respond in time."))
        time.sleep(0.05)
