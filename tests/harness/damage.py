"""What models are known to do to a placeholder."""

from urllib.parse import quote


def _change_digit(token):
    return token[:-3] + ("1" if token[-3] == "0" else "0") + "]]"


DAMAGE = {
    "dropped digit": lambda token: token[:-3] + "]]",
    "added digit": lambda token: token[:-2] + "a]]",
    "changed digit": _change_digit,
    "changed class": lambda token: token.replace("PHONE", "EMAIL"),
    "no id": lambda token: "[[GW_PHONE]]",
    "no id, one bracket": lambda token: "[GW_PHONE]",
    "shortened id": lambda token: token[:17] + "…]]",
    "escaped underscores": lambda token: token.replace("_", r"\_"),
    "escaped brackets": lambda token: token.replace("[", r"\[").replace("]", r"\]"),
    "lower case": str.lower,
    "upper case": lambda token: token.upper()[:-3] + "F]]",
    "lost brackets": lambda token: token[2:-2],
    "lost brackets and a digit": lambda token: token[2:-3],
    "lost closing": lambda token: token[:-2],
    "single brackets": lambda token: token[1:-1],
    "inner spaces": lambda token: f"[[ {token[2:-2]} ]]",
    "spaces for underscores": lambda token: token.replace("_", " "),
    "percent-encoded": quote,
    "Chinese brackets": lambda token: f"【{token[2:-2]}】",
    "lost prefix": lambda token: token.replace("GW_", ""),
    "lost prefix and a digit": lambda token: token.replace("GW_", "")[:-9] + token[-8:],
    "translated, with a digit lost": lambda token: f"[[电话_{token[-33:]}",
    "numbered": lambda token: "[GW_PHONE_1]",
    "elided": lambda token: token[2:15] + "...",
    "hyphens and a short id": lambda token: token[:19].replace("_", "-") + "]]",
    "braces": lambda token: "{{GW_PHONE}}",
    "only the id": lambda token: token[-34:-2],
}
