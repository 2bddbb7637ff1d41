import math
import random

import pytest

from masking.matching.extent import extent_of
from masking.matching.ruleset import Ruleset
from masking.packs.samples import parse_sample
from tests.masking.engine import pattern_rules, rule


@pytest.mark.parametrize(
    ("pattern", "size", "line_breaks"),
    [
        (r"ab?|\d{2,5}", 5, 0),
        (r"(?i)(?:a[\r\n]){3}?(?P<value>中|x)", 10, 3),
        (r"(?P<trigger>\D+){0}\d", 1, 0),
        (r"[]|(]\Q(a+\E.", 14, 0),
        (r"[^a]\x{a}\s\p{Han}", 13, 3),
        (r"a.+", math.inf, 0),
        (r"(?s)a.{2,}", math.inf, math.inf),
        ("(" * 200 + "a" + ")" * 200, math.inf, math.inf),
    ],
    ids=lambda value: str(value)[:30],
)
def test_the_extent_of_a_pattern(pattern, size, line_breaks):
    extent = extent_of(pattern)
    assert extent.line_breaks == line_breaks
    assert size - 4 <= extent.size <= size


@pytest.mark.parametrize("seed", range(3))
def test_searching_block_by_block_finds_what_a_whole_search_does(seed, monkeypatch):
    rng = random.Random(seed)
    own = [
        rule(id="long", pattern=r"(?s)(?P<trigger>BEGIN).*?END"),
        rule(id="lines", pattern=r"a.*\n.*(?P<trigger>Z)"),
    ]
    ruleset = Ruleset([*pattern_rules().rules, *own])
    samples = [parse_sample(sample)[0] for each in ruleset.rules for sample in each.samples]
    samples += ["BEGIN", "END", "a" * 300 + "\n" + "b" * 300 + "Z", *["nothing here " * 12] * 200]
    text = "".join(
        sample + rng.choice(["\n", "\n", " ", "。"]) for sample in rng.sample(samples, len(samples))
    )
    view = ruleset.view([[text]])

    def candidates():
        return sorted({(c.start, c.end, c.rule.id) for c in ruleset.credentials(view) + ruleset.values(view)})

    monkeypatch.setattr("masking.matching.pattern_set.BLOCK", 1)
    monkeypatch.setattr("masking.matching.pattern_set._WORTH_A_SECOND_PASS", 0)
    in_blocks = candidates()
    monkeypatch.setattr("masking.matching.pattern_set._SHORT_TEXT", math.inf)
    assert in_blocks == candidates()
    assert len(in_blocks) > 200
