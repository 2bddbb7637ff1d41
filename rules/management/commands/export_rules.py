from typing import Any

from django.core.management.base import BaseCommand

from rules.authoring import packs


class Command(BaseCommand):
    help = "Prints the live rules as a TOML pack, with their synthetic samples."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(packs.export(), ending="")
