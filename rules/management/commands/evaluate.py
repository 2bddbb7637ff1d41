"""Scores the rules on labelled JSON Lines. Nothing from the files is stored."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError

from masking.errors import ScanError
from masking.evaluate import MAX_LINE_BYTES, Counts, LabelError, Labelled, Mistake, Scorer, read_labelled
from masking.matching.ruleset import Ruleset
from masking.packs.loader import builtin_rules
from rules.common.errors import ReleaseError
from rules.releases.live import refresh

_PROGRESS_SECONDS = 1.0


class Command(BaseCommand):
    help = "Prints the recall and precision of the live rules, for each type in labelled JSON Lines files."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument(
            "--misses", action="store_true", help="list each miss and false hit, with its text"
        )
        parser.add_argument(
            "--types", help="score only these, comma-separated (default: those the file labels)"
        )
        parser.add_argument(
            "--builtin", action="store_true", help="use the built-in rules, not the live ones"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        ruleset = self._ruleset(options["builtin"])
        chosen = set((options["types"] or "").upper().replace(",", " ").split())
        for path in options["files"]:
            try:
                self._evaluate(ruleset, path, chosen, options["misses"])
            except OSError as error:
                raise CommandError(f"{path}: {error.strerror}.") from None
            except (LabelError, ScanError) as error:
                raise CommandError(f"{path}: {error}") from None

    def _ruleset(self, builtin: bool) -> Ruleset:
        if not builtin:
            try:
                release = refresh(None)
            except (ReleaseError, DatabaseError):
                self.stderr.write("No release can be loaded, so these are the built-in rules.", str)
            else:
                self.stdout.write(f"Release {release.number}")
                return release.ruleset
        return Ruleset(builtin_rules())

    def _evaluate(self, ruleset: Ruleset, path: Path, chosen: set[str], list_mistakes: bool) -> None:
        scorer = Scorer(ruleset, chosen)
        mistakes: list[tuple[str, str]] = []
        for number, record in self._records(path):
            found = scorer.add(record)
            if list_mistakes:
                mistakes += [(m.label.type, _describe(number, record, m)) for m in found]
        if not scorer.texts:
            raise CommandError(f"{path}: the file is empty.")
        # A file that labels some types says nothing of the others. One that labels none is clean text.
        labelled = {name for name, counts in scorer.by_type.items() if counts.recall is not None}
        types = sorted(chosen or labelled or scorer.by_type)
        self.stdout.write(f"\n{path}: {scorer.texts:,} texts, {scorer.refused:,} refused for a credential")
        self.stdout.write(f"{'type':<14}{'recall':<28}precision")
        for name in types:
            self.stdout.write(_row(name, scorer.by_type[name]))
        self.stdout.write(_row("all", sum((scorer.by_type[name] for name in types), Counts())))
        if marked := scorer.kept + scorer.damaged:
            self.stdout.write(f"{'untouched':<14}{_share(scorer.kept / marked, scorer.kept, scorer.damaged)}")
        for name, line in mistakes:
            if name in types:
                self.stdout.write(line)

    def _records(self, path: Path) -> Iterator[tuple[int, Labelled]]:
        shown = monotonic()
        with path.open("rb") as file:
            for number, record in read_labelled(iter(partial(file.readline, MAX_LINE_BYTES + 1), b"")):
                yield number, record
                if monotonic() - shown > _PROGRESS_SECONDS:
                    shown = monotonic()
                    self.stderr.write(f"{path}: line {number:,}", str, "\r" if sys.stderr.isatty() else "\n")


def _share(share: float | None, right: int, wrong: int) -> str:
    return f"{'-' if share is None else format(share, '.2%'):>7} ({right}/{right + wrong})"


def _row(name: str, counts: Counts) -> str:
    recall = _share(counts.recall, counts.found, counts.misses)
    return f"{name:<14}{recall:<28}{_share(counts.precision, counts.true_positives, counts.false_positives)}"


def _describe(number: int, record: Labelled, mistake: Mistake) -> str:
    label = mistake.label
    kind = "missed" if mistake.missed else f"false hit by {mistake.rule_id}:"
    return f"line {number}: {kind} {label.type} {record.text[label.start : label.end]!r}"
