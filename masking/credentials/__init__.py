"""Validators that tell a secret from a placeholder, a variable or a word."""

from collections.abc import Callable

VALIDATORS: dict[str, Callable[[str], bool]] = {}
