"""The site's name, and what the rules app puts on the home page."""

from collections.abc import Iterator

from django.contrib import admin
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from rules.admin.rule_list import ATTENTION
from rules.common import access, home
from rules.common.admin import url_of
from rules.common.errors import ReleaseError
from rules.common.home import Item
from rules.inventory.snapshot import snapshot
from rules.models import Release, Rule, RuleVersion, State
from rules.releases import live

admin.site.site_header = admin.site.site_title = gettext_lazy("PII gateway")
admin.site.index_title = gettext_lazy("Home")
admin.site.index_template = "rules/home.html"
admin.site.site_url = None

SHOWN = 8


@home.register
def versions(request: HttpRequest) -> Iterator[Item]:
    user = request.user
    if user.has_perm(access.APPROVE):
        submitted = RuleVersion.objects.filter(state=State.SUBMITTED).exclude(authors=user.pk)
        yield from _listed(submitted, _("Review %(version)s"), "?state__exact=submitted")
    if user.has_perm(access.EDIT):
        mine = RuleVersion.objects.filter(Q(rule__owner=user.pk) | Q(authors=user.pk)).distinct()
        drafts = mine.filter(state=State.DRAFT)
        yield from _listed(drafts, _("Finish the draft %(version)s"), "?state__exact=draft")
        later = RuleVersion.objects.filter(rule=OuterRef("rule"), number__gt=OuterRef("number"))
        rejected = mine.filter(~Exists(later), state=State.REJECTED).exclude(decided_by=user.pk)
        yield from _listed(rejected, _("%(version)s was rejected"), "?state__exact=rejected")


def _listed(found: QuerySet[RuleVersion], text: str, query: str) -> Iterator[Item]:
    first = list(found.select_related("rule").only("number", "rule__slug").order_by("-pk")[: SHOWN + 1])
    yield from (Item(text % {"version": version}, url_of(version)) for version in first[:SHOWN])
    if first[SHOWN:]:
        yield Item(_("More like these…"), url_of(RuleVersion, "changelist") + query)


@home.register
def release(request: HttpRequest) -> Iterator[Item]:
    if not request.user.has_perm(access.PUBLISH):
        return
    url = url_of(Release, "publish")
    if count := RuleVersion.objects.filter(awaits_release=True).count():
        text = ngettext("Publish %(count)s approved version", "Publish %(count)s approved versions", count)
        yield Item(text % {"count": count}, url)
    try:
        if live.current().entry_points != snapshot():
            yield Item(_("Publish the changes to the inventory"), url)
    except ReleaseError:
        yield Item(_("The live release is damaged. Publish again to replace it."), url, attention=True)


@home.register
def rules(request: HttpRequest) -> Iterator[Item]:
    if request.user.has_perm(access.VIEW):
        for name, (label, condition) in ATTENTION.items():
            if count := Rule.objects.filter(condition()).count():
                url = f"{url_of(Rule, 'changelist')}?attention={name}"
                yield Item(f"{label}: {count}", url, attention=True)
