"""The inventory's items on the admin's home page."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import Count
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from rules.common import home
from rules.common.access import PUBLISH, Actor
from rules.common.admin import url_of
from rules.inventory import permissions, providers
from rules.inventory.admin.checklist import checklist, review_url
from rules.inventory.gaps import Gap, GapKind, Remedy, gaps_of
from rules.inventory.models import EntryPoint, Proposal
from rules.inventory.overview import Row, overview

MAX_NAMED = 5  # Beyond this, entry points are counted and not named.
MAX_REVIEWED_TOGETHER = 20


@home.register
def proposals(request: HttpRequest) -> Iterator[home.Item]:
    if not request.user.has_perm(permissions.DECIDE):
        return
    waiting = Proposal.objects.pending().exclude(proposed_by=request.user.pk)
    if count := waiting.count():
        listing = f"{url_of(Proposal, 'changelist')}?status__exact=pending"
        url = review_url(list(waiting)) if count <= MAX_REVIEWED_TOGETHER else listing
        yield home.Item(_("Inventory changes to approve: %(count)d") % {"count": count}, url)


@home.register
def rejections(request: HttpRequest) -> Iterator[home.Item]:
    if not request.user.has_perm(permissions.VIEW):
        return
    unread = Proposal.objects.filter(proposed_by=request.user.pk, rejection_unread=True)
    by_point = unread.values_list("entry_point", "entry_point__slug").annotate(Count("pk"))
    for key, slug, count in by_point.order_by("entry_point__slug")[:MAX_NAMED]:
        text = _("Your proposals for %(slug)s that were rejected: %(count)d") % {"slug": slug, "count": count}
        yield home.Item(text, reverse("admin:inventory_entrypoint_summary", args=[key]))


@home.register
def entry_points(request: HttpRequest) -> Iterator[home.Item]:
    if not request.user.has_perm(permissions.VIEW):
        return
    view = overview()
    for notice in providers.notices(view.live.entry_points):
        yield home.Item(notice, url_of(EntryPoint, "changelist"), attention=True)
    unfinished = [(row, gaps) for row in view.rows if (gaps := gaps_of(row))]
    if len(unfinished) > MAX_NAMED:
        yield from _by_mark(request.user, [gaps for _row, gaps in unfinished])
    else:
        yield from filter(None, (_next_step(request.user, row, gaps) for row, gaps in unfinished))


def _next_step(user: Actor, row: Row, gaps: list[Gap]) -> home.Item | None:
    task = next(task for task in checklist(user, row, gaps) if task.status == "next")
    if task.url and task.remedy in (Remedy.APPROVE, Remedy.PUBLISH):
        return None  # An approver has an item for each of these already.
    text = _("Next step for the entry point %(slug)s: %(step)s") % {
        "slug": row.point.slug,
        "step": task.title,
    }
    url = task.url if task.url and task.remedy == Remedy.SIGN_OFF else url_of(row.point, "summary")
    return home.Item(text, url, attention=not task.url)


def _by_mark(user: Actor, gaps_by_point: list[list[Gap]]) -> Iterator[home.Item]:
    counts = Counter(kind for gaps in gaps_by_point for kind in {gap.kind for gap in gaps})
    for kind in (kind for kind in GapKind if counts[kind] and kind != GapKind.PENDING):
        text = _("Entry points marked “%(mark)s”: %(count)d") % {"mark": kind.label, "count": counts[kind]}
        mine = user.has_perm(PUBLISH if kind == GapKind.UNPUBLISHED else permissions.SIGN_OFF)
        yield home.Item(text, f"{url_of(EntryPoint, 'changelist')}?mark={kind}", attention=not mine)
