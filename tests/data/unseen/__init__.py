"""Labelled support text that measures the detection rules at first sight."""

import json
import random
import re
import string
import uuid
from pathlib import Path

Span = tuple[int, int, str]

ALPHABETS = {
    "hex": "0123456789abcdef",
    "alnum": string.ascii_letters + string.digits,
    "base64url": string.ascii_letters + string.digits + "-_",
    "digits": string.digits,
    "upper": string.ascii_uppercase + string.digits,
}
RANDOM_STRING = re.compile(r"\{\{(?:uuid|(?P<alphabet>" + "|".join(ALPHABETS) + r"):(?P<length>\d+))\}\}")
LABEL = re.compile(r"⟦(?P<data_class>[A-Z_]+)\|(?P<value>[^⟦⟧]+)⟧")


def load(name: str, seed: int = 0) -> list[tuple[str, list[Span]]]:
    """Return each text of a file, such as "mail_first", with its (start, end, class) spans."""
    generator = random.Random(f"{name}:{seed}")

    def fill(match: re.Match[str]) -> str:
        if match["alphabet"] is None:
            return str(uuid.UUID(int=generator.getrandbits(128), version=4))
        return "".join(generator.choices(ALPHABETS[match["alphabet"]], k=int(match["length"])))

    with Path(__file__).with_name(f"{name}.jsonl").open(encoding="utf-8") as lines:
        return [_without_labels(RANDOM_STRING.sub(fill, json.loads(line)["text"])) for line in lines]


def _without_labels(labelled: str) -> tuple[str, list[Span]]:
    text, spans, position = "", [], 0
    for label in LABEL.finditer(labelled):
        text += labelled[position : label.start()]
        spans.append((len(text), len(text) + len(label["value"]), label["data_class"]))
        text += label["value"]
        position = label.end()
    return text + labelled[position:], spans
