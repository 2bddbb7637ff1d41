"""What a run found. It names rules, entry points and settings, but no sample's text or secret."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar

import msgspec
from django.utils.translation import gettext as _

from gateway_project.logs import log_exception

Subject = TypeVar("Subject")
MAX_PROBLEMS = 30


class StageError(Exception):
    """The rehearsal can't go on. The message is for the report."""


class Result(msgspec.Struct):
    id: str
    title: str
    remedy: str
    evidence: list[str] = []
    problems: list[str] = []

    @property
    def passed(self) -> bool:
        return not self.problems

    def fail(self, text: str, /, **values: object) -> None:
        line = text % values if values else text
        if line not in self.problems:
            self.problems.append(line)

    def note(self, text: str, /, **values: object) -> None:
        self.evidence.append(text % values if values else text)

    def shorten(self) -> None:
        if (more := len(self.problems) - MAX_PROBLEMS) > 0:
            self.problems[MAX_PROBLEMS:] = [_("More of the same: %(count)s.") % {"count": more}]


class Report(msgspec.Struct):
    time: datetime
    release: int | None
    digest: str
    results: list[Result]

    @property
    def passed(self) -> bool:
        return all(result.passed for result in self.results)

    @property
    def verdict(self) -> str:
        counts = {"failed": sum(not result.passed for result in self.results), "all": len(self.results)}
        if self.passed:
            return _("Ready to go live: all %(all)s checks hold.") % counts
        return _("Not ready to go live. Checks that fail: %(failed)s of %(all)s.") % counts


@dataclass(frozen=True)
class Check(Generic[Subject]):
    id: str
    title: object
    remedy: object
    examine: Callable[[Subject, Result], None]

    def blank(self) -> Result:
        return Result(self.id, str(self.title), str(self.remedy))


def check(
    id: str, title: object, remedy: object
) -> Callable[[Callable[[Subject, Result], None]], Check[Subject]]:
    return lambda examine: Check(id, title, remedy, examine)


def run_one(check: Check[Any], subject: object) -> Result:
    result = check.blank()
    try:
        check.examine(subject, result)
    except StageError as error:
        result.fail(str(error))
    except Exception as error:
        log_exception("golive_check_failed", error, check=check.id)
        result.fail(_("The check stopped on %(error)s. The log says where."), error=type(error).__name__)
    result.shorten()
    return result
