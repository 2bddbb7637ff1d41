from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError, CommandParser

from rules.authoring import packs
from rules.common.errors import Refused, ReleaseError


class Command(BaseCommand):
    help = "Makes a draft for each rule in a TOML pack that differs from ours: all of them, or none."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--dry-run", action="store_true", help="show the diff, and write nothing")
        parser.add_argument("--user", help="import as this user, who becomes the drafts' author")
        parser.add_argument("--reason", default="", help="for the change log")

    def handle(self, *args: Any, **options: Any) -> None:
        user = User.objects.filter(username=options["user"], is_active=True).first()
        if options["user"] and user is None:
            raise CommandError(f"There is no active user named {options['user']}.")
        try:
            with options["file"].open("rb") as file:
                steps = packs.preview(user, packs.decode(file.read(packs.MAX_BYTES + 1)))
            if not options["dry_run"]:
                packs.apply(user, steps, options["reason"])
        except (OSError, ReleaseError) as error:
            raise CommandError(error) from None
        except Refused as refusal:
            raise CommandError("\n".join(["Nothing was imported.", *refusal.messages])) from None
        for step in steps:
            self._show(step)
        outcome = "Drafts that an import would make" if options["dry_run"] else "Drafts made"
        self.stdout.write(f"{outcome}: {len(steps)}.")

    def _show(self, step: packs.Step) -> None:
        origin = f"from v{step.base.number}" if step.base else "new"
        self.stdout.write(f"{step.content.rule.id} ({origin})")
        for warning in step.warnings:
            self.stdout.write(f"  ! {warning}")
        for difference in step.differences:
            for sign, lines in ("-", difference.shown.removed), ("+", difference.shown.added):
                for line in lines:
                    # A pack's text must not drive the terminal.
                    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)
                    self.stdout.write(f"  {sign} {difference.label}: {shown}")
            if difference.left_out:
                self.stdout.write(f"  … and {difference.left_out} more")
