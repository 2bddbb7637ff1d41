import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.utils import translation
from django.utils.translation import gettext as _

from gateway_project.golive.evidence import as_html
from gateway_project.golive.report import Result
from gateway_project.golive.run import run_all


class Command(BaseCommand):
    help = "Checks whether this installation may take real traffic. Exits 1 unless every check holds."
    requires_system_checks: list[str] = []  # They are one of the checks.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--html", type=Path, metavar="FILE", help="also write the evidence as one HTML file"
        )
        parser.add_argument("--language", choices=dict(settings.LANGUAGES), default=settings.LANGUAGE_CODE)

    def handle(self, *args: Any, html: Path | None, language: str, **options: Any) -> None:
        if html:
            _write(html, "")  # To fail early, and so that an interrupted run leaves no old verdict there.
        with translation.override(language):
            report = run_all(self._show)
            self.stdout.write(
                f"\n{report.verdict}", self.style.SUCCESS if report.passed else self.style.ERROR
            )
            if html:
                _write(html, as_html(report))
        if not report.passed:
            sys.exit(1)

    def _show(self, result: Result) -> None:
        mark = self.style.SUCCESS(_("PASS")) if result.passed else self.style.ERROR(_("FAIL"))
        self.stdout.write(f"{mark}  {result.title}")
        lines = [*(f"- {problem}" for problem in result.problems), *result.evidence]
        if not result.passed:
            lines.append(f"{_('Remedy:')} {result.remedy}")
        for line in lines:
            self.stdout.write(f"      {line}")
        self.stdout.flush()


def _write(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise CommandError(f"Can't write {path}: {error.strerror}.") from None
