"""Reads and writes rule packs: TOML files of rules, each beside its samples.

Format 2 adds named fragments. A rule takes a copy of those that it uses, so it stands alone once it is read.
"""

import tomllib
from collections import ChainMap, Counter
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import msgspec
import tomli_w

from masking.errors import RuleError
from masking.matching.fragments import FRAGMENT_NAME, used_fragments
from masking.rule import RuleSpec

FORMAT = 2
_BUILTIN = Path(__file__).parent
_SHARED_FRAGMENTS = _BUILTIN / "fragments.toml"

_Written = str | list[str]  # A pattern, or its pieces in order.


class _Pack(msgspec.Struct, forbid_unknown_fields=True):
    format: int = FORMAT
    fragments: dict[str, _Written] = {}
    rules: list[dict[str, object]] = []


class _WrittenPatterns(msgspec.Struct):
    """The fields of a rule that a pack spells differently from a RuleSpec."""

    pattern: _Written = ""
    fragments: dict[str, _Written] = {}


def parse_pack(text: str) -> list[RuleSpec]:
    """Reads the rules without compiling them."""
    return _rules(_read(text), {})


def _read(text: str) -> _Pack:
    try:
        pack = msgspec.convert(tomllib.loads(text.removeprefix("\ufeff")), _Pack)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise RuleError("pack", "bad_pack", f"This is not a rule pack: {error}.") from None
    except RecursionError:
        raise RuleError("pack", "bad_pack", "This is not a rule pack: it is nested too deeply.") from None
    if not 1 <= pack.format <= FORMAT:
        message = f"The pack has format {pack.format}, and this version reads formats up to {FORMAT}."
        raise RuleError("pack", "bad_format", message)
    return pack


def _rules(pack: _Pack, shared: dict[str, str]) -> list[RuleSpec]:
    fragments = shared | _fragments(pack.fragments)
    rules = [_rule(number, table, fragments) for number, table in enumerate(pack.rules, 1)]
    for rule_id, count in Counter(rule.id for rule in rules).items():
        if count > 1:
            raise RuleError("id", "duplicate_id", "The pack has this ID twice. Keep one.", rule_id)
    return rules


def _fragments(table: Mapping[str, _Written]) -> dict[str, str]:
    if not all(map(FRAGMENT_NAME.fullmatch, table)):
        message = "Write a fragment's name in small letters, digits and underscores, such as area_code."
        raise RuleError("pack", "bad_pack", message)
    return {name: "".join(pieces) for name, pieces in table.items()}


def _rule(number: int, table: dict[str, object], fragments: dict[str, str]) -> RuleSpec:
    try:
        written = msgspec.convert(table, _WrittenPatterns)
        rule = msgspec.convert(table | {"pattern": "".join(written.pattern), "fragments": ()}, RuleSpec)
    except msgspec.ValidationError as error:
        raise RuleError("pack", "bad_pack", f"Rule {number}: {error}.", str(table.get("id", ""))) from None
    available = ChainMap(_fragments(written.fragments), fragments)
    return msgspec.structs.replace(
        rule, fragments=used_fragments((rule.pattern, *rule.exceptions), available)
    )


def dump_pack(rules: Iterable[RuleSpec]) -> str:
    """The same rules always give the same text."""
    tables = [_table(rule) for rule in sorted(rules, key=lambda rule: rule.id)]
    return "\n[[rules]]\n".join([f"format = {FORMAT}\n", *tables])


def _table(rule: RuleSpec) -> str:
    table = tomli_w.dumps(msgspec.to_builtins(msgspec.structs.replace(rule, fragments=())))
    return f"{table}\n[rules.fragments]\n{tomli_w.dumps(dict(rule.fragments))}" if rule.fragments else table


@cache
def _builtin() -> tuple[RuleSpec, ...]:
    packs = {path: _read(path.read_text(encoding="utf-8")) for path in sorted(_BUILTIN.rglob("*.toml"))}
    shared = _fragments(packs[_SHARED_FRAGMENTS].fragments)
    return tuple(_with_shared_words(rule) for pack in packs.values() for rule in _rules(pack, shared))


def _with_shared_words(rule: RuleSpec) -> RuleSpec:
    return msgspec.structs.replace(
        rule, context_for=_words(rule.context_for), context_against=_words(rule.context_against)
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
