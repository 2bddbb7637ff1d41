from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from rules.authoring import publishing
from rules.common import access
from rules.common.admin import ReadOnlyAdmin, page, url_of
from rules.common.errors import ReleaseError
from rules.inventory.snapshot import policy_changes
from rules.models import Release, RuleVersion
from rules.releases import live, release_format
from rules.releases.policy import EntryPolicy
from rules.releases.serving import serving
from rules.templatetags.governance import who, why

_DONE = _("Done. Every worker serves the new release within two seconds.")
_ROLLBACK = _("The rules go back to the versions in that release. Classifications stay as they are.")
_ROLLBACK_FROM_DAMAGE = _(
    "The rules go back to the versions in that release. The live release is damaged, so classifications "
    "come from the inventory, with any approved changes that were waiting."
)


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
        return ", ".join(release.changes) or str(_("The inventory"))

    @page("change", "rules.view_release")
    def overview(self, request: HttpRequest, release: Release) -> HttpResponse:
        previous = Release.objects.filter(number__lt=release.number).first()
        is_live = not Release.objects.filter(number__gt=release.number).exists()
        try:
            if is_live:
                live.current()  # It may be readable, and yet not compile.
            inventory, damaged = _inventory_changes(previous, release_format.entry_points_of(release)), False
        except ReleaseError:
            inventory, damaged = [], True
        return self.render(
            request,
            "rules/release.html",
            str(release),
            release=release,
            is_live=is_live,
            rollback_target=previous if is_live else release,
            damaged=damaged,
            rule_changes=_rule_changes(release.changes),
            inventory_changes=inventory,
        )

    @page("publish", access.PUBLISH, detail=False)
    def publish(self, request: HttpRequest) -> HttpResponse:
        plan = publishing.next_release()
        return self.confirm(
            request,
            None,
            title=_("Publish a release"),
            explanation=_("A release takes every approved version, and the inventory as it stands."),
            act=lambda reason: publishing.publish(request.user, reason),
            initial={"reason": "; ".join(version.reason for version in plan.incoming)[:1000]},
            button=_("Publish"),
            done=_DONE,
            template="rules/publish.html",
            nothing_to_do=plan.changes_nothing and not plan.incoming,
            rule_changes=_rule_changes(plan.changes),
            inventory_changes=_inventory_changes(plan.base, plan.entry_points),
        )

    @page("rollback", access.PUBLISH)
    def rollback(self, request: HttpRequest, target: Release) -> HttpResponse:
        plan = publishing.rollback_to(target)
        return self.confirm(
            request,
            target,
            title=_("Roll back to release %(number)s") % {"number": target.number},
            explanation=_ROLLBACK if serving().number else _ROLLBACK_FROM_DAMAGE,
            act=lambda reason: publishing.roll_back(request.user, target, reason),
            button=_("Roll back"),
            done=_DONE,
            back=url_of(Release, "changelist"),
            template="rules/publish.html",
            nothing_to_do=plan.changes_nothing,
            rule_changes=_rule_changes(plan.changes),
        )
