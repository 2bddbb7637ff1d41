"""Invented, model-labelled support messages. Tune on `dev`, and only report the totals of `test`."""

from functools import cache
from pathlib import Path

import msgspec

from masking.errors import Blocked
from masking.mask import mask
from masking.matching.ruleset import Ruleset
from masking.packs.loader import builtin_rules
from masking.packs.templates import expand
from masking.rule import CREDENTIAL


class Case(msgspec.Struct):
    messages: list[str]
    credential: bool
    known_error: bool = False

    @property
    def texts(self):
        return [expand(message) for message in self.messages]


def read_cases(name):
    lines = Path(__file__).with_name(f"messages_{name}.jsonl").read_bytes()
    return msgspec.json.Decoder(Case).decode_lines(lines)


@cache
def credential_rules():
    """With the rules that mask a link or an access code in place of a refusal."""
    return Ruleset(rule for rule in builtin_rules() if rule.data_class in (CREDENTIAL, "LINK", "ACCESS_CODE"))


def is_masked(*texts):
    """Whether a link or an access code is masked in messages that are not refused."""
    return not refusing_rule(*texts) and bool(mask(credential_rules(), [[text] for text in texts]).hits)


def refusing_rule(*texts):
    """The ID of the rule that refuses these messages, without its prefix, or None."""
    try:
        mask(credential_rules(), [[text] for text in texts])
    except Blocked as refusal:
        return refusal.rule_id.removeprefix("credential.")
    return None
