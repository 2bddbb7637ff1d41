"""Sends drafting tasks through a private gateway to one real model, in one placeholder form."""

import asyncio
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import uvloop
from django.conf import settings

from gateway_project import outbound
from gateway_project.providers.configuration import ProviderSettings
from gateway_project.rehearsal.client import Answer, GatewayClient
from gateway_project.rehearsal.model_check.tasks import DraftingTask
from gateway_project.rehearsal.private_gateway import scratch_gateway
from rules.releases.policy import SOLE_PROVIDER

VALUE_LEFT_OUT = "value_left_out"  # A draft arrived, but lacks something that the task asked for.
NO_REPLY = "no_reply"


@dataclass
class FormScore:
    sent: int = 0
    usable: int = 0
    failures: Counter[str] = field(default_factory=Counter)  # By error code.
    input_tokens: list[int] = field(default_factory=list)
    output_tokens: list[int] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    obstacle: str = ""  # Why the first task could not reach the model, in which case no other was sent.

    def add(self, task: DraftingTask, answer: Answer | None) -> None:
        self.sent += 1
        if answer is None or answer.error:
            self.failures[answer.error["code"] if answer else NO_REPLY] += 1
            return
        self.seconds.append(answer.seconds)
        for counts, name in (self.input_tokens, "prompt_tokens"), (self.output_tokens, "completion_tokens"):
            if name in answer.usage:
                counts.append(answer.usage[name])
        if task.is_done_by(answer.text):
            self.usable += 1
        else:
            self.failures[VALUE_LEFT_OUT] += 1

    @property
    def median_seconds(self) -> float | None:
        return statistics.median(self.seconds) if self.seconds else None


@dataclass(frozen=True)
class Effort:
    """How much one run may ask of a model."""

    tasks: Sequence[DraftingTask]
    output_limit: int
    concurrency: int

    def body(self, task: DraftingTask, model: str) -> dict[str, Any]:
        return {"model": model, "messages": task.messages, "max_completion_tokens": self.output_limit}


def try_form(
    provider: ProviderSettings, model: str, form: str, effort: Effort, progress: Callable[[FormScore], None]
) -> FormScore:
    # Alone, so that no other provider answers for it.
    alone = replace(provider, name=SOLE_PROVIDER, placeholders=form)
    environment: dict[str, Any] = alone.as_environment() | {
        "ALLOWED_MODELS": model,
        "GATEWAY_PLACEHOLDER_INSTRUCTION": str(settings.GATEWAY_PLACEHOLDER_INSTRUCTION),
    }
    with scratch_gateway(provider.url, **environment) as gateway:
        return uvloop.run(send_tasks(gateway.url, gateway.reveal_token, model, effort, progress))


async def send_tasks(
    url: str, key: str, model: str, effort: Effort, progress: Callable[[FormScore], None], masked: bool = True
) -> FormScore:
    """Without `masked`, the URL may be a model's own, which gives the score to compare with."""
    score, turns = FormScore(), asyncio.Semaphore(effort.concurrency)

    async def send(task: DraftingTask) -> Answer | None:
        body = effort.body(task, model)
        if masked:  # As known values, so that the score is the model's and not the detectors'.
            body["known_values"] = [{"type": name, "value": value} for name, value in task.values.items()]
        async with turns:
            try:
                answer = await client.ask(body)
            except (outbound.OutboundError, TimeoutError):
                answer = None
        score.add(task, answer)
        progress(score)
        return answer

    async with GatewayClient(url, key) as client:
        first, *others = effort.tasks
        score.obstacle = _obstacle(await send(first))
        if not score.obstacle:
            await asyncio.gather(*map(send, others))
    return score


def _obstacle(answer: Answer | None) -> str:
    if answer is None:
        return "The private gateway gave no reply."
    code = answer.error.get("code", "")
    # These come from what the model wrote, so the URL and the key work.
    is_about_the_draft = code.startswith("placeholder_") or code in ("upstream_refusal", "upstream_tool_call")
    return "" if not code or is_about_the_draft else f"{code}: {answer.error['message']}"
