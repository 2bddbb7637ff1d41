"""Named pieces of a pattern. `(?&name)` stands for the fragment of that name, as one group.

RE2 refuses that syntax, so a pattern that was written without fragments keeps its meaning.
"""

import re
from collections.abc import Iterable, Mapping

from masking.errors import RuleError

MAX_EXPANDED_LENGTH = 50_000  # A few fragments that each use the next twice would grow without bound.
MAX_DEPTH = 10
FRAGMENT_NAME = re.compile(r"[a-z][a-z0-9_]*")

_QUOTED = r"\\Q.*?(?:\\E|\Z)"
_ESCAPE = r"\\."
_CHARACTER_CLASS = r"\[\^?\]?(?:\\.|\[:\w+:\]|[^\]\\])*+\]?"
# The first three are passed over: a reference inside them is plain text.
_REFERENCE = re.compile(rf"{_QUOTED}|{_ESCAPE}|{_CHARACTER_CLASS}|\(\?&(?P<name>\w+)\)", re.DOTALL)


def _references(source: str) -> list[str]:
    return (
        [match["name"] for match in _REFERENCE.finditer(source) if match["name"]] if "(?&" in source else []
    )


def used_fragments(sources: Iterable[str], fragments: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    """The fragments that the patterns need, directly or not, in the order that a reader meets them."""
    used: dict[str, str] = {}
    pending = [name for source in sources for name in _references(source)][::-1]
    while pending:
        name = pending.pop()
        if name in fragments and name not in used:
            used[name] = fragments[name]
            pending += reversed(_references(fragments[name]))
    return tuple(used.items())


def expand_fragments(source: str, fragments: Iterable[tuple[str, str]], field: str = "pattern") -> str:
    """The pattern with every reference written out. `field` is the one that an error names."""
    written = dict(fragments)
    expanded: dict[str, str] = {}

    def fragment(name: str, depth: int) -> str:
        if name not in written:
            raise RuleError(field, "unknown_fragment", f"There is no fragment named {name}. Define it.")
        if depth == MAX_DEPTH:
            message = f"A fragment uses itself, or fragments are nested more than {MAX_DEPTH} deep."
            raise RuleError("fragments", "fragment_loop", message)
        if name not in expanded:
            expanded[name] = f"(?:{write_out(written[name], depth + 1)})"
        return expanded[name]

    def write_out(text: str, depth: int) -> str:
        if sum(len(fragment(name, depth)) for name in _references(text)) > MAX_EXPANDED_LENGTH:
            message = (
                f"With its fragments written out, a pattern has at most {MAX_EXPANDED_LENGTH:,} characters."
            )
            raise RuleError(field, "fragments_too_long", message)
        return _REFERENCE.sub(lambda match: expanded[match["name"]] if match["name"] else match[0], text)

    return write_out(source, 0) if "(?&" in source else source
