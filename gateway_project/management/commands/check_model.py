import sys
from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from gateway_project.checks import require_fit_settings
from gateway_project.management.arguments import between
from gateway_project.providers.configuration import PLACEHOLDER_FORMS, ProviderSettings
from gateway_project.rehearsal.model_check import summary
from gateway_project.rehearsal.model_check.tasks import LANGUAGES, MOST_TASKS, drafting_tasks
from gateway_project.rehearsal.model_check.trial import Effort, FormScore, try_form


class Command(BaseCommand):
    help = (
        "Proves that each provider's URL and key work, and measures how well each model drafts with each "
        "form of placeholder. It sends invented tickets through a private gateway, and spends tokens."
    )
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--tickets", type=between(int, 1, MOST_TASKS), default=12, help="a form; default: %(default)s")
        add("--max-tokens", type=between(int, 50, 32_000), default=1000, help="a draft; default: %(default)s")
        add("--concurrency", type=between(int, 1, 100), default=4, help="at once; default: %(default)s")
        add("--language", choices=LANGUAGES, help="default: both")
        add("--provider", choices=list(settings.UPSTREAMS), help="default: all")
        add("--model", choices=settings.ALLOWED_MODELS, help="default: all")
        add("--yes", action="store_true", help="don't ask before spending")

    def handle(self, *args: Any, **options: Any) -> None:
        require_fit_settings()
        targets = [
            (provider, model)
            for provider in settings.UPSTREAMS.values()
            for model in provider.models
            if model in settings.ALLOWED_MODELS
            and options["provider"] in (None, provider.name)
            and options["model"] in (None, model)
        ]
        if not targets:
            raise CommandError("That provider does not serve that model.")
        tasks = drafting_tasks(
            options["tickets"], [options["language"]] if options["language"] else LANGUAGES
        )
        effort = Effort(tasks, options["max_tokens"], options["concurrency"])
        self.stdout.write(summary.plan(len(targets), effort))
        self.stdout.flush()
        if sys.stdin.isatty() and not options["yes"] and input("Go on? [y/N] ").strip().lower()[:1] != "y":
            raise CommandError("Nothing was sent.")
        if failed := [f"{model} at {p.name}" for p, model in targets if not self._check(p, model, effort)]:
            raise CommandError(f"No usable draft came from {', '.join(failed)}.")

    def _check(self, provider: ProviderSettings, model: str, effort: Effort) -> bool:
        self.stdout.write(f"\nModel {model} at provider {provider.name}")
        scores: dict[str, FormScore] = {}
        for form in PLACEHOLDER_FORMS:
            score = scores[form] = try_form(
                provider, model, form, effort, partial(self._progress, form, effort)
            )
            if score.obstacle:
                self.stdout.write(f"The first request failed, so no more were sent. {score.obstacle}")
                self.stdout.write(f"This provider's settings are {provider.variable('*')}.")
                return False
        self.stdout.write(summary.table(scores))
        self.stdout.write(summary.recommendation(provider, scores))
        return any(score.usable for score in scores.values())

    def _progress(self, form: str, effort: Effort, score: FormScore) -> None:
        if sys.stderr.isatty():
            self.stderr.write(f"{form}: {score.sent} of {len(effort.tasks)}   ", str, "\r")
