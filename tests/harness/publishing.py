"""Code for `Gateway.shell` that takes a new rule through approval and publishes it."""

MEMBER_NUMBER = "VIP-12345678"


def publishing(**fields):
    """`fields` replace those of the rule that finds MEMBER_NUMBER."""
    return f"""
    from types import SimpleNamespace
    from rules.inventory.models import DataClass
    from tests.gateway_project.access.helpers import person
    from tests.rules.support import published
    DataClass.objects.create(code="MEMBER", name="Member")
    team = SimpleNamespace(owner=person("owner", "Rule owner"), approver=person("approver", "Approver"))
    published(team, **{fields!r})
"""


PUBLISH = publishing()
