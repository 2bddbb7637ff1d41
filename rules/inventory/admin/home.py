from collections import defaultdict
from collections.abc import Iterator

from django.http import HttpRequest
from django.utils.translation import gettext as _

from rules.common import home
from rules.common.access import PUBLISH
from rules.common.admin import url_of
from rules.inventory import permissions
from rules.inventory.gaps import GapKind, open_gaps
from rules.inventory.models import EntryPoint, Proposal


@home.register
def proposals(request: HttpRequest) -> Iterator[home.Item]:
    if request.user.has_perm(permissions.DECIDE):
        waiting = Proposal.objects.pending().exclude(proposed_by=request.user.pk).count()
        if waiting:
            text = _("Inventory changes to approve: %(count)d") % {"count": waiting}
            yield home.Item(text, f"{url_of(Proposal, 'changelist')}?status__exact=pending")


@home.register
def gaps(request: HttpRequest) -> Iterator[home.Item]:
    if not request.user.has_perm(permissions.VIEW):
        return
    slugs = defaultdict(set)
    for gap in open_gaps():
        slugs[gap.kind].add(gap.slug)
    for kind in (kind for kind in GapKind if kind in slugs):
        text = _("Entry points marked “%(mark)s”: %(count)d") % {
            "mark": kind.label,
            "count": len(slugs[kind]),
        }
        mine = request.user.has_perm(PUBLISH if kind == GapKind.UNPUBLISHED else permissions.SIGN_OFF)
        yield home.Item(text, f"{url_of(EntryPoint, 'changelist')}?mark={kind}", attention=not mine)
