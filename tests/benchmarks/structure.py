"""Counts the labelled values that plain text hides and a format lets through.

python -m tests.benchmarks.structure [SET] [TICKETS] [--misses]
"""

import re
import sys
from contextlib import suppress

from masking.errors import Blocked
from masking.mask import mask
from tests.data.unseen import load
from tests.masking.engine import PLACEHOLDER, all_rules
from tests.masking.wrappers import WRAPPERS

_PIECES = re.compile(r"[A-Za-z]{3,}|[0-9]{3,}|[\u4e00-\u9fff]{2}").findall


def hidden_values(text, spans):
    """The labelled values that plain text hides whole, and what stays visible. None if it is refused."""
    with suppress(Blocked):
        visible = PLACEHOLDER.sub(" ", mask(all_rules(), [[text]]).texts[0])
        values = [text[start:end] for start, end, kind in spans if kind not in ("KEEP", "OTHER")]
        return [value for value in values if not any(piece in visible for piece in _PIECES(value))]
    return []


def leaks(wrapper, text, values, ruleset=None, known=()):
    """The values of which some piece reaches the model."""
    sent = mask(ruleset or all_rules(), [[wrapper.wrap(text)]], known_values=known).texts[0]
    visible, frame = wrapper.read(PLACEHOLDER.sub("~", sent)), wrapper.read(wrapper.wrap("~"))
    return [value for value in values if any(p in visible and p not in frame for p in _PIECES(value))]


def main(name="tickets_first", count="100"):
    tickets = [
        (text, values) for text, spans in load(name)[: int(count)] if (values := hidden_values(text, spans))
    ]
    print(f"{sum(len(values) for _, values in tickets)} values in {len(tickets)} tickets")
    for title, wrapper in WRAPPERS.items():
        leaked, refused = [], 0
        for text, values in tickets:
            try:
                leaked += leaks(wrapper, text, values)
            except Blocked:
                refused += 1
        print(
            f"{title:<26}{len(leaked):4} leaked {refused:3} refused",
            *leaked[:8] * ("--misses" in sys.argv),
            sep=" | ",
        )


if __name__ == "__main__":
    main(*(argument for argument in sys.argv[1:] if argument != "--misses"))
