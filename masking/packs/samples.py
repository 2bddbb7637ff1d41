"""A sample is text with its expected values marked <<like this>>. One with no mark is a negative sample."""

import re

from masking.errors import RuleError
from masking.packs.templates import expand
from masking.text.offsets import Span

# In <<<li@example.com>>>, the outer brackets are text.
_MARK = re.compile(r"<<(?!<)((?:(?!<<).)*?)>>", re.DOTALL)


def parse_sample(marked: str) -> tuple[str, list[Span]]:
    """The text, with its templates expanded, and the spans of its expected values."""
    text, spans = "", []
    for index, piece in enumerate(_MARK.split(expand(marked))):
        is_value = index % 2 == 1
        if (is_value and not piece.strip()) or (not is_value and "<<" in piece):
            raise RuleError("samples", "bad_mark", "Put each expected value between << and >>.")
        if is_value:
            spans.append((len(text), len(text) + len(piece)))
        text += piece
    return text, spans
