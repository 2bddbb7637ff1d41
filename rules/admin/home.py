"""The site's name, and what the rules app puts on the home page."""

from collections.abc import Iterator
from datetime import timedelta

from django.contrib import admin
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop, ngettext

from rules.admin.rule_list import ATTENTION
from rules.authoring import publishing
from rules.authoring.reviewed import rollbacks
from rules.common import access, home
from rules.common.admin import url_of
from rules.common.errors import NewerRelease, ReleaseError
from rules.common.home import Item
from rules.inventory.snapshot import snapshot
from rules.models import DetailsChange, Release, Rollback, Rule, RuleVersion, State
from rules.releases import live, nodes, release_format
from rules.templatetags.governance import who

admin.site.site_header = admin.site.site_title = gettext_lazy("PII gateway")
admin.site.index_title = gettext_lazy("Home")
admin.site.index_template = "rules/home.html"
admin.site.site_url = None

# Django's own Chinese lacks these.
gettext_noop("Model name")
gettext_noop("Add link")
gettext_noop("Change or view list link")

SHOWN = 8
NEWS = timedelta(days=7)  # How long a rollback or a rejection stays on the page.


@home.register
def versions(request: HttpRequest) -> Iterator[Item]:
    user = request.user
    if user.has_perm(access.APPROVE):
        others = RuleVersion.objects.exclude(authors=user.pk)
        yield from _listed(others.filter(state=State.SUBMITTED), _("Review %(version)s"), "submitted")
        asked = others.filter(shadow__requested=True)
        yield from _listed(asked, _("Start a shadow run of %(version)s"), "draft")
    if user.has_perm(access.EDIT):
        mine = RuleVersion.objects.filter(Q(rule__owner=user.pk) | Q(authors=user.pk)).distinct()
        yield from _listed(mine.filter(state=State.DRAFT), _("Finish the draft %(version)s"), "draft")
        later = RuleVersion.objects.filter(rule=OuterRef("rule"), number__gt=OuterRef("number"))
        rejected = mine.filter(~Exists(later), state=State.REJECTED).exclude(decided_by=user.pk)
        yield from _listed(rejected, _("%(version)s was rejected"), "rejected")


def _listed(found: QuerySet[RuleVersion], text: str, state: str) -> Iterator[Item]:
    first = list(found.select_related("rule").only("number", "rule__slug").order_by("-pk")[: SHOWN + 1])
    yield from (Item(text % {"version": version}, url_of(version)) for version in first[:SHOWN])
    if first[SHOWN:]:
        yield Item(_("More like these…"), f"{url_of(RuleVersion, 'changelist')}?state__exact={state}")


@home.register
def reviewed(request: HttpRequest) -> Iterator[Item]:
    user = request.user
    undecided = {
        access.APPROVE: DetailsChange.objects.filter(state=State.SUBMITTED),
        access.PUBLISH: rollbacks.waiting(),
    }
    for permission, changes in undecided.items():
        if user.has_perm(permission):
            for change in changes.exclude(author=user.pk)[:SHOWN]:
                yield Item(_("To decide: %(change)s") % {"change": change}, url_of(change))
    for model in DetailsChange, Rollback:
        mine = model.objects.filter(author=user.pk, decided_at__gt=timezone.now() - NEWS)
        for rejected in mine.filter(state=State.REJECTED)[:SHOWN]:
            yield Item(_("Rejected: %(change)s") % {"change": rejected}, url_of(rejected), attention=True)


@home.register
def release(request: HttpRequest) -> Iterator[Item]:
    if not request.user.has_perm(access.PUBLISH):
        return
    url = url_of(Release, "publish")
    if count := RuleVersion.objects.filter(awaits_release=True).count():
        text = ngettext("Publish %(count)s approved version", "Publish %(count)s approved versions", count)
        yield Item(text % {"count": count}, url)
    if publishing.approved_details_changes().exists():
        yield Item(_("Publish the changes to the public details"), url)
    try:
        if live.current().entry_points != snapshot():
            yield Item(_("Publish the changes to the inventory"), url)
    except NewerRelease:
        text = _(
            "The live release needs a later version of the gateway. Upgrade this node, or publish again."
        )
        yield Item(text, url, attention=True)
    except ReleaseError:
        yield Item(_("The live release is damaged. Publish again to replace it."), url, attention=True)


@home.register
def rolled_back(request: HttpRequest) -> Iterator[Item]:
    recent = Release.objects.filter(published_at__gt=timezone.now() - NEWS).exclude(restores=None)
    for each in recent.select_related("published_by").defer("content", "versions", "changes")[:SHOWN]:
        text = _("%(who)s rolled back to release %(number)s")
        yield Item(
            text % {"who": who(each.published_by), "number": each.restores}, url_of(each), attention=True
        )


@home.register
def upgrade(request: HttpRequest) -> Iterator[Item]:
    """What a rolling upgrade holds back."""
    if len({tuple(reads) for reads in nodes.running().values_list("reads", flat=True)}) < 2:
        return
    definitions = RuleVersion.objects.filter(awaits_release=True).values_list("definition", flat=True)
    approved_work = release_format.features_of(definitions, snapshot().values())
    waiting = {
        _("The new built-in rules wait until these nodes are upgraded or stopped: %(nodes)s"): (
            nodes.holding_up_builtin_rules()
        ),
        _("The next release waits until these nodes are upgraded or stopped: %(nodes)s"): (
            nodes.lacking(approved_work)
        ),
    }
    for text, names in waiting.items():
        if names:
            yield Item(text % {"nodes": ", ".join(names)}, url_of(Release, "changelist"), attention=True)


@home.register
def rules(request: HttpRequest) -> Iterator[Item]:
    if request.user.has_perm(access.VIEW):
        for name, (label, condition) in ATTENTION.items():
            if count := Rule.objects.filter(condition()).count():
                url = f"{url_of(Rule, 'changelist')}?attention={name}"
                yield Item(f"{label}: {count}", url, attention=True)
