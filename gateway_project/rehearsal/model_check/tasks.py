"""Builds invented drafting tasks from the phrases in tasks.toml."""

import random
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from gateway_project.rehearsal.loadtest.tickets import invent

LANGUAGES = ("en", "zh")
MOST_TASKS = 300  # The combinations of one language.
_SEED = 1  # Every run and every model gets the same tasks, so that their results compare.


@dataclass(frozen=True)
class DraftingTask:
    messages: list[dict[str, str]]
    values: dict[str, str]  # By data class.
    wanted: list[str]  # The values that a usable draft holds.

    def is_done_by(self, draft: str) -> bool:
        # A model that reads a raw name may rightly use a part of it: "Dear Emma".
        name = self.values["NAME"]
        return all(
            any(part in draft for part in name.split()) if value == name else value in draft
            for value in self.wanted
        )


def drafting_tasks(count: int, languages: Sequence[str] = LANGUAGES) -> list[DraftingTask]:
    """The languages take turns."""
    phrases = tomllib.loads(Path(__file__).with_name("tasks.toml").read_text(encoding="utf-8"))
    by_language = [_tasks_in(phrases[language]) for language in languages]
    return [task for turn in zip(*by_language, strict=True) for task in turn][:count]


def _tasks_in(phrases: dict[str, Any]) -> list[DraftingTask]:
    rng = random.Random(_SEED)
    combinations = list(product(phrases["layouts"], phrases["problems"], phrases["requests"]))
    rng.shuffle(combinations)
    tasks = []
    for layout, problem, request in combinations:
        values = {data_class: invent(rng, kind) for data_class, kind in phrases["values"].items()}
        ticket = layout.format(problem=problem, order=invent(rng, "order"), **values)
        messages = [
            {"role": "system", "content": phrases["system"]},
            {"role": "user", "content": f"{ticket}\n\n{request['text']}"},
        ]
        tasks.append(DraftingTask(messages, values, [values[data_class] for data_class in request["wants"]]))
    return tasks
