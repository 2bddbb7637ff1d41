from rules.models.change import Change
from rules.models.counts import DailyCount, Evaluation, ShadowRun
from rules.models.release import Release
from rules.models.rule import Bench, Rule, RuleVersion, State
from rules.models.sample import Origin, Sample

__all__ = [
    "Bench",
    "Change",
    "DailyCount",
    "Evaluation",
    "Origin",
    "Release",
    "Rule",
    "RuleVersion",
    "Sample",
    "ShadowRun",
    "State",
]
