"""What we tell the model about placeholders, in each form that it may read them.

Neither text shows an example, because models copy examples into their answers. docs/placeholders.md has the
measurements that chose the wording: repeat them before you change it.
"""

from collections.abc import Sequence

_INSTRUCTIONS = {
    "long": (
        "Some personal details in this conversation are replaced by placeholders in double square brackets. "
        "To mention such a detail, copy its placeholder exactly, brackets included. "
        "Never shorten, translate, escape, reformat or invent a placeholder."
    ),
    "compact": (
        "Some personal details in this conversation are written as codes. "
        "Use each code as if it were the real detail, copied exactly. Never make up a code."
    ),
}


def instruction(form: str, acting_tools: Sequence[str] = ()) -> str:
    """`acting_tools` are the offered tools whose arguments may not hold a placeholder."""
    if not acting_tools:
        return _INSTRUCTIONS[form]
    return (
        f"{_INSTRUCTIONS[form]} Never put one in the arguments of these tools, which take business IDs "
        f"such as order numbers: {', '.join(acting_tools)}."
    )
