"""What we tell the model about placeholders, in each form that it may read them."""

from collections.abc import Sequence

from masking import compact, placeholders

_INSTRUCTIONS = {"long": placeholders.INSTRUCTION, "compact": compact.INSTRUCTION}


def instruction(form: str, acting_tools: Sequence[str] = ()) -> str:
    """`acting_tools` are the offered tools whose arguments may not hold a placeholder."""
    if not acting_tools:
        return _INSTRUCTIONS[form]
    return (
        f"{_INSTRUCTIONS[form]} Never put one in the arguments of these tools, which take business IDs "
        f"such as order numbers: {', '.join(acting_tools)}."
    )
