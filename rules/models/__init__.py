from rules.models.change import Change
from rules.models.counts import DailyCount, Evaluation, ShadowRun
from rules.models.node import Node
from rules.models.release import Release
from rules.models.reviewed import DetailsChange, Rollback
from rules.models.role import Role
from rules.models.rule import Bench, Rule, RuleVersion, State
from rules.models.sample import Origin, Sample
from rules.models.submission import LastSubmission

__all__ = [
    "Bench",
    "Change",
    "DailyCount",
    "DetailsChange",
    "Evaluation",
    "LastSubmission",
    "Node",
    "Origin",
    "Release",
    "Role",
    "Rollback",
    "Rule",
    "RuleVersion",
    "Sample",
    "ShadowRun",
    "State",
]
