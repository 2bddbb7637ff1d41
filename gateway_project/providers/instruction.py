"""What we tell the model about placeholders, in each form that it may read them.

Neither text shows an example, because models copy examples into their answers. docs/placeholders.md has the
measurements that chose the wording: repeat them before you change it.
"""

INSTRUCTIONS = {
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
# Added when the request offers tools.
TOOL_INSTRUCTION = "Never put such a stand-in for a personal detail into the arguments of a tool that acts."
