"""The placeholder format."""

import re
import secrets

DATA_CLASS = re.compile(r"[A-Z][A-Z0-9_]{0,31}")


def new_placeholder(data_class: str) -> str:
    return f"[[GW_{data_class}_{secrets.token_hex(16)}]]"


def in_namespace(text: str) -> bool:
    return "[[GW_" in text
