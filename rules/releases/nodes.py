"""Which nodes are running, and what each can read, so that a rolling upgrade takes none of them down."""

import os
import socket
from collections.abc import Iterable
from datetime import timedelta

from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils.translation import gettext as _

from rules.common.errors import Refused
from rules.models import Node
from rules.releases.release_format import readable_features

REPORT_SECONDS = 5
# A worker that can't reach the database stops serving after 30 s, so a longer silence means that it is gone.
GONE_AFTER = timedelta(seconds=40)


def own_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def report(package: str, waits_with: Iterable[str] = ()) -> None:
    """Times are the database's, so the nodes' clocks needn't agree."""
    described = {"reads": sorted(readable_features()), "package": package, "waits_with": sorted(waits_with)}
    if not Node.objects.filter(name=own_name()).update(seen_at=Now(), **described):
        Node.objects.exclude(pk__in=running()).delete()
        Node.objects.create(name=own_name(), seen_at=Now(), **described)


def leave() -> None:
    """Call it when the worker stops, so that nothing waits for it."""
    Node.objects.filter(name=own_name()).delete()


def running() -> QuerySet[Node]:
    return Node.objects.filter(seen_at__gt=Now() - GONE_AFTER)


def lacking(features: set[str]) -> list[str]:
    """The names of the running nodes that could not serve a release with these features."""
    return [node.name for node in running() if not features <= set(node.reads)]


def holding_up_builtin_rules() -> list[str]:
    return lacking({feature for node in running() for feature in node.waits_with})


def require_readable(features: set[str]) -> None:
    if names := lacking(features):
        message = _(
            "These nodes can't read this release yet. Upgrade or stop them, then try again: %(nodes)s."
        )
        raise Refused(message % {"nodes": ", ".join(names)})


def require_newest() -> None:
    """An older node would publish the inventory and the rules without the parts that it doesn't know."""
    known = readable_features()
    kinds = ("field ", "setting ", "action ")
    if any(name.startswith(kinds) and name not in known for node in running() for name in node.reads):
        raise Refused(_("This node runs an older version than others do. Publish from an upgraded node."))
