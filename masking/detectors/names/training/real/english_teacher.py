"""Labels English text with dslim/bert-base-NER, which is a thousand times too slow to serve."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from masking.detectors.names.training.real.opinions import Opinion

MODEL, REVISION = "dslim/bert-base-NER", "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc"
KINDS = ("PER", "ORG", "LOC", "MISC")
_TOKENS_A_BATCH = 1024


@cache
def _teacher() -> tuple[Any, Any]:
    torch.set_num_threads(1)
    model = AutoModelForTokenClassification.from_pretrained(MODEL, revision=REVISION)
    return AutoTokenizer.from_pretrained(MODEL, revision=REVISION), model.to(torch.bfloat16).eval()


def _read(texts: Sequence[str]) -> Iterator[tuple[int, list[tuple[int, int]], list[list[float]]]]:
    """Each text's number, its word pieces, and for each piece the chances of the KINDS."""
    tokenizer, model = _teacher()
    columns = torch.tensor([[label.endswith(k) for k in KINDS] for label in model.config.id2label.values()])
    encoded = tokenizer(list(texts), truncation=True, max_length=512, return_offsets_mapping=True)
    pieces, offsets = encoded["input_ids"], encoded["offset_mapping"]
    waiting = sorted(range(len(texts)), key=lambda number: len(pieces[number]))
    while waiting:
        longest = len(pieces[waiting[-1]])
        batch = [waiting.pop() for _ in range(min(len(waiting), _TOKENS_A_BATCH // longest))]
        padded = torch.tensor([pieces[number] + [0] * (longest - len(pieces[number])) for number in batch])
        with torch.inference_mode():
            logits = model(padded, attention_mask=padded != 0).logits
        chances = (logits.float().softmax(-1) @ columns.float()).tolist()
        for number, row in zip(batch, chances, strict=True):
            yield number, offsets[number], row


def names_in(texts: Sequence[str]) -> list[list[Opinion]]:
    """The words of each text that may be part of a name. The teacher judges a word by its first piece."""
    opinions: list[list[Opinion]] = [[] for _ in texts]
    for number, offsets, chances in _read(texts):
        by_start = {start: row[0] for (start, end), row in zip(offsets, chances, strict=False) if end}
        for word in re.finditer(r"[^\W\d_]+", texts[number]):
            if (chance := by_start.get(word.start(), 0)) > 0.05:
                opinions[number].append((*word.span(), round(chance, 2)))
    return opinions


def kinds_of(words: Sequence[str]) -> list[list[float]]:
    """For each word, read alone and with a capital, the chances of the KINDS."""
    kinds: list[list[float]] = [[] for _ in words]
    for number, _, chances in _read([word.title() for word in words]):
        kinds[number] = [round(chance, 2) for chance in chances[1]]
    return kinds
