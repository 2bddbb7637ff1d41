"""Keeps a stored run from looking green once something that it relied on has changed."""

from django.utils.translation import gettext as _
from msgspec.structs import replace

from gateway_project.golive.checks import records
from gateway_project.golive.report import Report, Result, run_one
from rules.common.errors import ReleaseError
from rules.releases import live


class Present:
    """What the quick checks on records say now."""

    def __init__(self) -> None:
        try:
            release = live.current()
        except ReleaseError:
            self._number, self._results = None, []
        else:
            self._number, self._results = release.number, [run_one(check, release) for check in records.QUICK]

    def applied_to(self, report: Report) -> Report:
        """The report, in which each check that held then and does not now has failed."""
        failed_then = {result.id for result in report.results if not result.passed}
        lapsed = {
            result.id: replace(
                result, evidence=[_("This did not fail when the checks were run, and fails now.")]
            )
            for result in self._results
            if not result.passed and result.id not in failed_then
        }
        results = [*lapsed.values(), *(result for result in report.results if result.id not in lapsed)]
        if report.release != self._number:
            problem = _("Another release is live now, and this run did not check it.")
            title, remedy = _("The run checked the live release"), _("Run the checks again.")
            results.insert(0, Result("release-checked", title, remedy, problems=[problem]))
        return replace(report, results=results)
