import os
import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from gateway_project.audit.export import json_lines
from gateway_project.audit.filters import Filters


class Command(BaseCommand):
    help = "Prints the audit as JSON Lines, oldest request first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--since", metavar="YYYY-MM-DD", help="the first day, in TIME_ZONE")
        parser.add_argument("--until", metavar="YYYY-MM-DD", help="the last day, which is included")
        parser.add_argument("--outcome", help="answered, revealed, error, or an error code")
        parser.add_argument("--entry-point")
        parser.add_argument("--caller")
        parser.add_argument("--tenant")
        parser.add_argument("--rule", help="a rule ID")

    def handle(self, *args: Any, **options: Any) -> None:
        filters = Filters(options)
        if not filters.is_valid():
            raise CommandError(" ".join(f"--{name}: {errors[0]}" for name, errors in filters.errors.items()))
        try:
            for lines in json_lines(filters):
                self.stdout.write(lines.decode(), ending="")
            self.stdout.flush()
        except BrokenPipeError:
            # The reader, such as head, has had enough. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
