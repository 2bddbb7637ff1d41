"""The releases' pages: what each changed, publishing, and rolling back."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from rules.authoring import publishing
from rules.authoring.reviewed import rollbacks
from rules.common import access
from rules.common.admin import ReadOnlyAdmin, page, url_of
from rules.common.errors import ReleaseError
from rules.inventory.snapshot import policy_changes
from rules.models import Release, Rollback, RuleVersion, State
from rules.releases import live, plans, release_format
from rules.releases.plans import Plan
from rules.releases.policy import EntryPolicy
from rules.releases.serving import serving
from rules.templatetags.governance import who, why

_DONE = _("Done. Every worker serves the new release within two seconds.")
_ROLLBACK = _("The rules and the public details go back to that release. Classifications stay as they are.")
_ROLLBACK_FROM_DAMAGE = _(
    "The rules and the public details go back to that release. The live release is damaged, so "
    "classifications come from the inventory, with any approved changes that were waiting."
)


def changes_in(plan: Plan) -> dict[str, Any]:
    return _changes(plan.base, plan.changes, plan.entry_points, plan.public_details)


def _next_release() -> dict[str, Any]:
    """What the publish page needs. The plan isn't kept, since it may hold long lists of terms."""
    plan = publishing.next_release()
    reasons = [version.reason for version in plan.incoming] + [c.reason for c in plan.details_changes]
    return {
        "shown": plan.mark,
        "initial": {"reason": "; ".join(dict.fromkeys(reasons))[:1000] or _("Changes to the inventory")},
        "nothing_to_do": plan.changes_nothing,
        "changes": changes_in(plan),
    }


def _changes(
    before: Release | None,
    rules: Mapping[str, list[int | None]],
    entry_points: Mapping[str, EntryPolicy],
    public_details: tuple[str, ...],
) -> dict[str, Any]:
    """For the template rules/release_changes.html."""
    was_public = set(plans.public_details_in(before))
    return {
        "rules": _rule_changes(rules),
        "made_public": sorted(set(public_details) - was_public),
        "masked_again": sorted(was_public - set(public_details)),
        "inventory": _inventory_changes(before, entry_points),
    }


def _rule_changes(changes: Mapping[str, list[int | None]]) -> list[dict[str, Any]]:
    versions = RuleVersion.objects.filter(rule__slug__in=list(changes))
    keys: dict[tuple[str, int | None], int] = {
        (slug, number): pk for pk, slug, number in versions.values_list("pk", "rule__slug", "number")
    }
    page_of = url_of(RuleVersion, "changelist") + "{}/change/"  # reverse() is slow a thousand times over.
    return [
        {
            "slug": slug,
            "before": before,
            "after": after,
            "url": page_of.format(keys.get((slug, after or before))),
        }
        for slug, (before, after) in sorted(changes.items())
    ]


def _inventory_changes(before: Release | None, after: Mapping[str, EntryPolicy]) -> list[str]:
    with suppress(ReleaseError):
        return policy_changes(release_format.entry_points_of(before) if before else {}, after)
    return []


@admin.register(Release)
class ReleaseAdmin(ReadOnlyAdmin):
    change_list_template = "rules/release_list.html"
    list_display = ["__str__", "published_at", "publisher", "summary", "short_reason"]
    list_per_page = 30

    def get_queryset(self, request: HttpRequest) -> QuerySet[Release]:
        return Release.objects.select_related("published_by").defer("content", "versions")

    @admin.display(description=_("published by"))
    def publisher(self, release: Release) -> str:
        return who(release.published_by)

    @admin.display(description=_("why"))
    def short_reason(self, release: Release) -> str:
        return Truncator(why(release.reason)).chars(80)

    @admin.display(description=_("what changed"))
    def summary(self, release: Release) -> str:
        if release.restores:
            return _("Rollback to release %(number)s") % {"number": release.restores}
        if len(release.changes) > 3:
            return _("%(count)s rules") % {"count": len(release.changes)}
        return ", ".join(release.changes) or str(_("The inventory or the public details"))

    @page("change", "rules.view_release")
    def overview(self, request: HttpRequest, release: Release) -> HttpResponse:
        previous = Release.objects.filter(number__lt=release.number).first()
        is_live = not Release.objects.filter(number__gt=release.number).exists()
        try:
            if is_live:
                live.current()  # It may be readable, and yet not compile.
            entry_points, damaged = release_format.entry_points_of(release), False
            changes = _changes(previous, release.changes, entry_points, plans.public_details_in(release))
        except ReleaseError:
            changes, damaged = {"rules": _rule_changes(release.changes)}, True
        confirmed = Rollback.objects.filter(base=release.number - 1, state=State.APPROVED)
        return self.render(
            request,
            "rules/release.html",
            str(release),
            release=release,
            is_live=is_live,
            rollback_target=previous if is_live else release,
            request_behind=confirmed.select_related("author").first(),
            damaged=damaged,
            changes=changes,
        )

    @page("publish", access.PUBLISH, detail=False)
    def publish(self, request: HttpRequest) -> HttpResponse:
        listed = _next_release()
        return self.confirm(
            request,
            None,
            title=_("Publish a release"),
            explanation=_("A release takes all approved changes, and the inventory as it stands."),
            act=lambda reason: publishing.publish(request.user, reason, seen=listed["shown"]),
            button=_("Publish"),
            done=_DONE,
            template="rules/publish.html",
            **listed,
        )

    @page("rollback", access.PUBLISH)
    def rollback(self, request: HttpRequest, target: Release) -> HttpResponse:
        if request.method == "GET" and (asked := rollbacks.waiting().filter(target=target.number).first()):
            return redirect(url_of(asked))
        plan, is_alone = publishing.rollback_to(target), publishing.may_undo_alone(target)
        act: Callable[..., object]
        if is_alone:
            act, button, done = partial(publishing.roll_back, request.user, target), _("Roll back"), _DONE
            note = _("You may undo the newest release by yourself for a day. Everyone concerned is told.")
        else:
            act = partial(rollbacks.ask_for, request.user, target, plan.base or target)
            button = _("Ask a second approver")
            done = _("Asked. Nothing changes until another approver confirms it from their home page.")
            note = _("A rollback can take protection away, so a second approver must confirm this one.")
        return self.confirm(
            request,
            target,
            title=_("Roll back to release %(number)s") % {"number": target.number},
            explanation=f"{_ROLLBACK if serving().number else _ROLLBACK_FROM_DAMAGE} {note}",
            act=act,
            shown=[plan.mark, is_alone],
            button=button,
            done=done,
            back=url_of(Release, "changelist"),
            template="rules/publish.html",
            nothing_to_do=plan.changes_nothing,
            changes=changes_in(plan),
        )
