"""A notice in words, in the active language."""

from django.apps import apps
from django.conf import settings

from gateway_project.notify.kinds import NoticeKind
from gateway_project.notify.models import Notice


def sentence(notice: Notice) -> str:
    names = dict(notice.data)
    if "object_kind" in names:
        names["object"] = f"{apps.get_model(names['object_kind'])._meta.verbose_name} {names['object_id']}"
    return " ".join((NoticeKind(notice.kind).label % names).split())


def link(notice: Notice) -> str:
    return f"{settings.GATEWAY_PUBLIC_URL}{notice.path}"
