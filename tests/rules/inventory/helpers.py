from django.contrib.auth.models import Group, User

from rules.authoring import publishing
from rules.common.roles import APPROVER, COMPLIANCE
from rules.inventory import approval, editing, reviews
from rules.inventory.changes import FIELD, EntryPointEdit, field_value
from rules.inventory.models import EntryPoint, Proposal
from rules.inventory.overview import overview, row_of

RECORD = {
    "owner": "Customer care",
    "purpose": "Draft replies to tickets",
    "source_system": "Help desk",
    "recipient": "A model provider",
    "recipient_country": "Singapore",
    "legal_basis": "Contract",
    "retention": "None",
    f"{FIELD}ticket.body": field_value("What the customer wrote", ["PHONE", "EMAIL"]),
}


def person(name, *groups, **flags):
    user, _ = User.objects.get_or_create(username=name, defaults={"is_staff": True, **flags})
    user.groups.add(*Group.objects.filter(name__in=groups))
    return user


def point(slug="default"):
    return EntryPoint.objects.get(slug=slug)


def edit(values, slug="default", user=None):
    revision = EntryPoint.objects.filter(slug=slug).values_list("revision", flat=True).first() or 0
    return editing.save(
        user or person("reviewer", COMPLIANCE), [EntryPointEdit(slug, revision, values)], "For a test"
    )


def approve_all():
    approval.approve(person("approver", APPROVER), list(Proposal.objects.pending()), "Agreed")


def publish():
    return publishing.publish(None, "For a test")


def make_live(values, slug="default"):
    edit(values, slug)
    approve_all()
    return publish()


def cell(code, slug="default"):
    return next(each for each in row_of(point(slug)).cells if each.code == code)


def sign_off(slug="default"):
    return reviews.sign_off(
        person("reviewer", COMPLIANCE), row_of(point(slug)), reviews.latest_expiry(), "Fine"
    )


def make_ready():
    """Fills in, classifies, publishes and signs off every entry point that is switched on."""
    rows = [row for row in overview().rows if row.point.enabled]
    for row in rows:
        edit(
            RECORD | {each.code: "not_onboarded" for each in row.cells if each.is_unclassified},
            row.point.slug,
        )
    approve_all()
    publish()
    for row in rows:
        sign_off(row.point.slug)
