"""Shared by the engine's tests."""

import re
from functools import cache

from masking.mask import mask
from masking.matching.ruleset import Ruleset
from masking.packs.loader import builtin_rules
from masking.rule import RuleSpec

PLACEHOLDER = re.compile(r"\[\[GW_(\w+?)_[0-9a-f]{32}\]\]")


@cache
def pattern_rules():
    return Ruleset(rule for rule in builtin_rules() if not rule.detector)


@cache
def exact_rules():
    """The built-in rules without the name and address detectors, which guess."""
    return Ruleset(rule for rule in builtin_rules() if rule.detector not in ("names", "addresses"))


@cache
def all_rules():
    return Ruleset(builtin_rules())


def rule(**fields):
    return RuleSpec(**{"id": "member", "data_class": "MEMBER", **fields})


def shown(*messages, ruleset=None, **options):
    """The masked messages, joined by bars, with placeholders numbered as <PHONE1>, <PHONE2>."""
    parts = [[message] if isinstance(message, str) else message for message in messages]
    seen = {}

    def number(match):
        numbers = seen.setdefault(match[1], {})
        return f"<{match[1]}{numbers.setdefault(match[0], len(numbers) + 1)}>"

    return PLACEHOLDER.sub(number, "|".join(mask(ruleset or exact_rules(), parts, **options).texts))


def restored(masked):
    return [PLACEHOLDER.sub(lambda match: masked.vault.value(match[0]), text) for text in masked.texts]


def echoed(*messages, ruleset=None, **options):
    """The values that a draft gets back, in the order of their placeholders."""
    masked = mask(ruleset or exact_rules(), [[message] for message in messages], **options)
    return [masked.vault.value(match[0]) for match in PLACEHOLDER.finditer("".join(masked.texts))]


def values(text, *rules):
    ruleset = Ruleset(rules) if rules else pattern_rules()
    return [text[finding.start : finding.end] for finding in ruleset.find(text)]


def unnumbered(text):
    return re.sub(r"<([A-Z_]+)\d+>", r"<\1>", text)
