from typing import Any

from django.core.management import BaseCommand, CommandError


class Command(BaseCommand):
    help = "Not available: use serve or demo."

    def run_from_argv(self, argv: list[str]) -> None:
        super().run_from_argv(argv[:2])

    def handle(self, *args: Any, **options: Any) -> None:
        raise CommandError("Django's development server can't run the API. Use `serve`, or `demo` to try it.")
