"""A pack is a TOML file of rules, each beside its samples."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec
import tomli_w

from masking.errors import RuleError
from masking.rule import RuleSpec

FORMAT = 1
_BUILTIN = Path(__file__).parent


class _Pack(msgspec.Struct, forbid_unknown_fields=True):
    format: int = FORMAT
    rules: list[dict[str, object]] = []


def parse_pack(text: str) -> list[RuleSpec]:
    """Reads the rules without compiling them."""
    try:
        pack = msgspec.convert(tomllib.loads(text.removeprefix("\ufeff")), _Pack)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise RuleError("pack", "bad_pack", f"This is not a rule pack: {error}.") from None
    except RecursionError:
        raise RuleError("pack", "bad_pack", "This is not a rule pack: it is nested too deeply.") from None
    if pack.format != FORMAT:
        message = f"The pack has format {pack.format}, and this version reads format {FORMAT}."
        raise RuleError("pack", "bad_format", message)
    rules = [_rule(number, table) for number, table in enumerate(pack.rules, 1)]
    for rule_id, count in Counter(rule.id for rule in rules).items():
        if count > 1:
            raise RuleError("id", "duplicate_id", "The pack has this ID twice. Keep one.", rule_id)
    return rules


def _rule(number: int, table: dict[str, object]) -> RuleSpec:
    try:
        return msgspec.convert(table, RuleSpec)
    except msgspec.ValidationError as error:
        raise RuleError("pack", "bad_pack", f"Rule {number}: {error}.", str(table.get("id", ""))) from None


def dump_pack(rules: Iterable[RuleSpec]) -> str:
    """The same rules always give the same text."""
    tables = [tomli_w.dumps(msgspec.to_builtins(rule)) for rule in sorted(rules, key=lambda rule: rule.id)]
    return "\n[[rules]]\n".join([f"format = {FORMAT}\n", *tables])


@cache
def _builtin() -> tuple[RuleSpec, ...]:
    paths = sorted(_BUILTIN.rglob("*.toml"))
    return tuple(_expand(rule) for path in paths for rule in parse_pack(path.read_text(encoding="utf-8")))


def _expand(rule: RuleSpec) -> RuleSpec:
    return msgspec.structs.replace(
        rule,
        pattern=re.sub(r"(?:\A|\n) {4}", "", rule.pattern),  # A long pattern goes on over indented lines.
        context_for=_words(rule.context_for),
        context_against=_words(rule.context_against),
    )


def _words(entries: tuple[str, ...]) -> tuple[str, ...]:
    """Built-in rules share lists of context words: "@name" stands for the words in name.txt."""
    words: list[str] = []
    for entry in entries:
        if entry.startswith("@"):
            lines = (_BUILTIN / f"{entry[1:]}.txt").read_text(encoding="utf-8").splitlines()
            words += [word for line in lines if not line.startswith("#") for word in line.split(", ")]
        else:
            words.append(entry)
    return tuple(words)


def builtin_rules() -> list[RuleSpec]:
    return list(_builtin())
