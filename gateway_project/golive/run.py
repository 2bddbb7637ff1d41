"""Runs every check. One that can't run fails, and none of them changes a rule, a record or an audit row."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

from django.core.management import CommandError
from django.db import Error
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from gateway_project.golive.checks import load, production, records, replies, requests, tools
from gateway_project.golive.report import Check, Report, Result, StageError, run_one
from gateway_project.golive.stage import Stage, rehearse
from gateway_project.server.database import is_migrated
from rules.common.errors import ReleaseError
from rules.models import Release
from rules.releases import live

ON_SETTINGS = [production.settings_fit, production.no_reveal_token, production.services_answer]
ON_RECORDS = [*records.QUICK, records.samples_pass, records.audit_intact]
ON_STAGE = [
    requests.nothing_raw_leaves,
    requests.credentials_refused,
    replies.reveal_needs_scope,
    replies.requests_isolated,
    requests.unsupported_refused,
    replies.replies_verified,
    tools.tools_listed,
    load.latency_measured,
]
ALL: list[Check[Any]] = [*ON_SETTINGS, *ON_RECORDS, *ON_STAGE]
RUN_AGAIN = gettext_lazy("Remove that cause, and run the checks again.")


def run_all(progress: Callable[[Result], None] = lambda result: None) -> Report:
    report = Report(timezone.now(), None, "", [])

    def run(checks: Sequence[Check[Any]], subject: object, obstacle: str = "") -> None:
        for each in checks:
            result = _blocked(each, obstacle) if obstacle else run_one(each, subject)
            report.results.append(result)
            progress(result)

    run(ON_SETTINGS, None)
    try:
        release = _live_release()
    except StageError as error:
        run([*ON_RECORDS, *ON_STAGE], None, str(error))
        return report
    report.release, report.digest = release.number, release.digest
    run(ON_RECORDS, release)
    with ExitStack() as running:
        run(ON_STAGE, *_start_stage(running, release.number))
    return report


def _blocked(check: Check[Any], obstacle: str) -> Result:
    return Result(check.id, str(check.title), str(RUN_AGAIN), problems=[obstacle])


def _live_release() -> live.LiveRelease:
    try:
        if not is_migrated():
            raise StageError(_("The database is not set up for this version. Run `manage.py migrate`."))
        return live.current()
    except Error:
        raise StageError(_("The database can't be read. Check DATABASE_URL.")) from None
    except ReleaseError as error:
        raise StageError(str(error)) from None


def _start_stage(running: ExitStack, number: int) -> tuple[Stage | None, str]:
    try:
        return running.enter_context(rehearse(Release.objects.get(number=number))), ""
    except StageError as error:
        return None, str(error)
    except (CommandError, OSError):
        return None, _("The rehearsal gateway did not start. It needs valid settings and a temporary folder.")
