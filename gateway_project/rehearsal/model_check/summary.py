"""A model check's plan and results, for people."""

import statistics
from collections.abc import Mapping

from gateway_project.providers.configuration import PLACEHOLDER_FORMS, ProviderSettings
from gateway_project.rehearsal.model_check.trial import Effort, FormScore

# A task with long placeholders and our instruction, rounded up.
INPUT_TOKENS_A_TASK = 350


def plan(models: int, effort: Effort) -> str:
    requests = models * len(PLACEHOLDER_FORMS) * len(effort.tasks)
    most_output = requests * effort.output_limit
    return (
        f"This sends {len(effort.tasks)} invented tickets in each placeholder form to {models} "
        f"model{'s' * (models != 1)}: {requests:,} requests in all.\n"
        f"It will spend about {requests * INPUT_TOKENS_A_TASK:,} input tokens, and at most {most_output:,} "
        "output tokens.\nNo real data is used, and nothing is added to your audit."
    )


def table(scores: Mapping[str, FormScore]) -> str:
    lines = [f"{'form':<9}{'usable':>9}{'tokens in':>11}{'tokens out':>12}{'median':>9}  failures"]
    for form, score in scores.items():
        seconds = "-" if score.median_seconds is None else f"{score.median_seconds:.1f} s"
        failures = ", ".join(f"{code} {count}" for code, count in score.failures.most_common()) or "none"
        lines.append(
            f"{form:<9}{f'{score.usable}/{score.sent}':>9}{_mean(score.input_tokens):>11}"
            f"{_mean(score.output_tokens):>12}{seconds:>9}  {failures}"
        )
    return "\n".join(lines)


def recommendation(provider: ProviderSettings, scores: Mapping[str, FormScore]) -> str:
    """The form with more usable drafts wins. In a tie compact does, since it costs fewer tokens."""
    best = max(scores, key=lambda form: (scores[form].usable, form == "compact"))
    if not scores[best].usable:
        return "No form gave a usable draft. Choose another model."
    setting = f"{provider.variable('PLACEHOLDERS')}={best}"
    return f"Recommended: {setting}{', as it is now' if best == provider.placeholders else ''}."


def _mean(counts: list[int]) -> str:
    return f"{statistics.fmean(counts):.0f}" if counts else "-"
