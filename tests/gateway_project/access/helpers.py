from types import SimpleNamespace

from django.contrib.auth.models import Group, User
from django.test import RequestFactory
from rest_framework.request import Request

from gateway_project.access.authentication import CallerAuthentication, prepare
from gateway_project.access.permissions import CanReveal, EntryPointOpen, OwnsTicket
from gateway_project.errors import GatewayError
from rules.releases.policy import EntryPolicy

POLICIES = [
    EntryPolicy(slug="default", may_reveal=True),
    EntryPolicy(slug="masked"),
    EntryPolicy(slug="batch", checks_ticket=False),
    EntryPolicy(slug="off", enabled=False, may_reveal=True),
]
VIEW = SimpleNamespace(release=SimpleNamespace(entry_points={policy.slug: policy for policy in POLICIES}))


def http_request(token, ticket="T-1", scheme="Bearer"):
    headers = {"HTTP_AUTHORIZATION": f"{scheme} {token}"} if token is not None else {}
    if ticket is not None:
        headers["HTTP_X_TICKET_ID"] = ticket.encode().decode("latin-1")
    return RequestFactory().post("/", **headers)


def decide(http):
    """The steps that the endpoint's view takes, and what came of them."""
    request = Request(http, authenticators=[CallerAuthentication()], parser_context={"view": VIEW})
    caller = None
    try:
        caller = request.auth
        assert EntryPointOpen().has_permission(request, VIEW)
        assert OwnsTicket().has_permission(request, VIEW)
    except GatewayError as error:
        return SimpleNamespace(status=error.status, caller=caller, error=error, reveals=False)
    return SimpleNamespace(status=200, caller=caller, reveals=CanReveal().has_permission(request, VIEW))


def call(token, **options):
    return decide(http_request(token, **options))


async def call_signed(token, **options):
    http = http_request(token, **options)
    await prepare(http)
    return decide(http)


def person(name, *groups, superuser=False):
    user = User.objects.create_user(name, is_staff=True, is_superuser=superuser)
    user.groups.set(Group.objects.filter(name__in=groups))
    return user


class Clock:
    """Stands in for the `time` module, and can jump ahead."""

    def __init__(self, time):
        self.ahead = 0
        self.time = lambda: time.time() + self.ahead
        self.monotonic = lambda: time.monotonic() + self.ahead
