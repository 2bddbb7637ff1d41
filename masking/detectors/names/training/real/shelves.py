"""All the real text, marked, on one shelf for each kind."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from masking.detectors.names.training.marks import NAME, UNSURE, Stretch, mark
from masking.detectors.names.training.real import (
    chat,
    chinese_teacher,
    english_teacher,
    labelled,
    prose,
    technical,
)
from masking.detectors.names.training.real.clones import Clones
from masking.detectors.names.training.real.notebook import Notebook
from masking.detectors.names.training.real.opinions import believed, overlooked

_CREDIT = re.compile(
    r"(?im)(?:author|copyright|\(c\)|©|maintainer|contribut|thanks"
    r"|(?:written|created|modified) by|作者|感谢).*"
    r"|^.*<\S+@\S+>"
)
_SAMPLE_NAME = re.compile("张三|李四|王五|赵六|小[明红王李张]")


def _english(notebook: Notebook, texts: Iterable[str]) -> Iterator[str]:
    for text, opinions in notebook.ask(english_teacher.names_in, texts).items():
        names = list(believed(text, opinions, 0.85))
        taken = {at for name in names for at in range(name.start, name.end)}
        # The teacher leans on capitals, and on sentences: it misses names in lower case, and on a short line.
        doubts = (
            doubt
            for doubt in overlooked(text)
            if doubt.start not in taken and (not text[doubt.start : doubt.end].istitle() or "\n" in text)
        )
        yield mark(text, [*names, *doubts])


def _chinese(notebook: Notebook, texts: Iterable[str], certainty: float) -> Iterator[str]:
    for text, opinions in notebook.ask(chinese_teacher.names_in, texts).items():
        # The teacher hardly reads Latin script.
        latin = (
            Stretch(*words.span(), UNSURE) for words in re.finditer(r"[A-Z][a-z]+(?:\.? [A-Z][a-z]*)*", text)
        )
        yield mark(text, [*believed(text, opinions, certainty), *latin, *overlooked(text)])


def _nameless(text: str, doubts: Iterable[Stretch] = ()) -> str:
    """Text in which only credits and sample data hold names."""
    patterns = (
        Stretch(*found.span(), UNSURE) for each in (_CREDIT, _SAMPLE_NAME) for found in each.finditer(text)
    )
    return mark(text, [*patterns, *overlooked(text), *doubts])


def _chinese_manuals(clones: Clones, notebook: Notebook) -> Iterator[str]:
    manuals = list(technical.chinese_manuals(clones))
    clauses = re.compile("[一-鿿][一-鿿·，、]{3,60}")
    opinions = notebook.ask(
        chinese_teacher.names_in, (each for text in manuals for each in clauses.findall(text))
    )
    for text in manuals:
        doubts = (
            Stretch(clause.start() + name.start, clause.start() + name.end, UNSURE)
            for clause in clauses.finditer(text)
            for name in believed(clause[0], opinions[clause[0]], 0.98)
            if name.brackets == NAME
        )
        yield _nameless(text, doubts)


def real_text(clones: Clones, notebook: Notebook) -> dict[str, list[str]]:
    shelves = {
        "English posts": labelled.english_posts(clones),
        "English articles": labelled.english_articles(clones),
        "English encyclopedia": labelled.english_encyclopedia(clones),
        "English dialogues": labelled.english_dialogues(clones),
        "English mail": _english(notebook, prose.english_mail(clones)),
        "English news": _english(notebook, prose.english_news(clones)),
        "English reviews": chain(
            _english(notebook, prose.english_reviews(clones)), map(_nameless, prose.nameless_reviews(clones))
        ),
        "English comments": chat.reddit_comments(clones),
        "English support chat": chat.support_chat(clones),
        "Chinese posts": labelled.chinese_posts(clones),
        "Traditional Chinese": labelled.traditional_chinese(clones),
        "Chinese articles": _chinese(notebook, prose.chinese_articles(clones), 0.7),
        "Chinese news": _chinese(notebook, prose.chinese_news(clones), 0.7),
        "Chinese chat": _chinese(notebook, prose.chinese_chat(clones), 0.93),
        "Chinese reviews": _chinese(notebook, prose.chinese_reviews(clones), 0.99),
        "Chinese manuals": _chinese_manuals(clones, notebook),
        "Chinese abstracts": _chinese(notebook, technical.chinese_abstracts(clones), 0.99),
        "English manuals": map(_nameless, technical.english_manuals(clones)),
        "code": (_nameless(paste) for project in technical.code_by_project(clones) for paste in project),
        "logs": map(_nameless, technical.logs(clones)),
    }
    return {kind: list(dict.fromkeys(passages)) for kind, passages in shelves.items()}
