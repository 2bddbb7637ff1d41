"""Keeps the teachers' answers on disk, since they take longer than the training itself."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

Answer = TypeVar("Answer")
_QUESTIONS_A_SAVE = 2000


class Notebook:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder

    def ask(
        self, teacher: Callable[[Sequence[str]], list[Answer]], texts: Iterable[str]
    ) -> dict[str, Answer]:
        """The teacher's answer for each distinct text. It is asked only about those that it has not seen."""
        path = self._folder / f"{teacher.__module__.rpartition('.')[2]}.{teacher.__name__}.jsonl"
        with path.open("a+", encoding="utf-8") as pages:
            pages.seek(0)
            known: dict[str, Answer] = dict(map(json.loads, pages))
            distinct = list(dict.fromkeys(filter(str.strip, texts)))
            new = [text for text in distinct if text not in known]
            for at in range(0, len(new), _QUESTIONS_A_SAVE):
                questions = new[at : at + _QUESTIONS_A_SAVE]
                answers = dict(zip(questions, teacher(questions), strict=True))
                pages.writelines(json.dumps(pair, ensure_ascii=False) + "\n" for pair in answers.items())
                pages.flush()
                known |= answers
                print(f"{path.stem}: {at + len(questions)} of {len(new)}", flush=True)
        return {text: known[text] for text in distinct}
