"""The steps from a new entry point to its sign-off, with a link to each that its reader can take."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from rules.common.access import PUBLISH, Actor, who_can
from rules.common.admin import url_of
from rules.inventory import permissions
from rules.inventory.gaps import Gap, GapKind, Remedy
from rules.inventory.models import Proposal
from rules.inventory.overview import Row

TITLES = {
    Remedy.DESCRIBE: _("Describe the entry point"),
    Remedy.CLASSIFY: _("Decide about data that no rule detects"),
    Remedy.APPROVE: _("Have a second person approve"),
    Remedy.PUBLISH: _("Publish a release"),
    Remedy.SIGN_OFF: _("Sign off"),
}
BUTTONS = TITLES | {Remedy.CLASSIFY: _("Decide"), Remedy.APPROVE: _("Review the proposals")}
PERMISSIONS = {
    Remedy.DESCRIBE: permissions.EDIT,
    Remedy.CLASSIFY: permissions.EDIT,
    Remedy.APPROVE: permissions.DECIDE,
    Remedy.PUBLISH: PUBLISH,
    Remedy.SIGN_OFF: permissions.SIGN_OFF,
}


@dataclass
class Task:
    remedy: Remedy
    todo: list[tuple[str, str]]  # Each text with its link, which is empty if the reader can't act on it.
    url: str  # Empty if the step is not for this reader, or not for now.
    status: str  # "done", "next" or "later".

    @property
    def title(self) -> str:
        return str(TITLES[self.remedy])

    @property
    def button(self) -> str:
        return str(BUTTONS[self.remedy])

    @property
    def waiting_note(self) -> str:
        return " ".join([gettext("This step waits for someone else."), who_can(PERMISSIONS[self.remedy])])


def checklist(user: Actor, row: Row, gaps: list[Gap]) -> list[Task]:
    """Empty once nothing is left to do."""
    tasks: list[Task] = []
    for remedy in Remedy:
        own = [gap for gap in gaps if gap.remedy == remedy]
        is_first = not any(task.todo for task in tasks)
        may_act = user.has_perm(PERMISSIONS[remedy]) and (is_first or remedy != Remedy.SIGN_OFF)
        if remedy == Remedy.APPROVE:
            todo = [(proposal.summary, url_of(proposal)) for proposal in row.proposals.values()]
        else:
            todo = [(gap.text, _url_of_gap(row, gap) if may_act else "") for gap in own]
        status = "later" if not is_first else "next" if todo else "done"
        tasks.append(
            Task(remedy, todo, _url_of_step(user, row, remedy, own) if todo and may_act else "", status)
        )
    return tasks if any(task.todo for task in tasks) else []


def review_url(proposals: list[Proposal], step: str = "approve") -> str:
    return f"{url_of(Proposal, step)}?ids={','.join(str(proposal.pk) for proposal in proposals)}"


def _url_of_step(user: Actor, row: Row, remedy: Remedy, gaps: list[Gap]) -> str:
    if remedy == Remedy.APPROVE:
        others = [proposal for proposal in row.proposals.values() if proposal.proposed_by_id != user.pk]
        return review_url(others) if others else ""
    if any(gap.kind == GapKind.UNCLASSIFIED for gap in gaps):
        return url_of(row.point, "undetected")
    return _url_of_gap(row, gaps[0])


def _url_of_gap(row: Row, gap: Gap) -> str:
    match gap.remedy:
        case Remedy.CLASSIFY:
            return f"{url_of(row.point, 'classify')}?{urlencode({'class': gap.data_class})}"
        case Remedy.PUBLISH:
            return reverse("admin:rules_release_publish")
        case Remedy.SIGN_OFF:
            return url_of(row.point, "sign_off")
    return url_of(row.point)
