"""Rules and shortcuts that the governance tests share."""

import html
import re
import secrets

from django.db import connection

from masking.rule import RuleSpec
from rules.authoring import approval, drafts, history, publishing
from rules.authoring.drafts import Content
from rules.authoring.reviewed import rollbacks
from rules.models import Release, Rule
from rules.releases import live, release_format

TOKEN = RuleSpec(
    id="token",
    owner="package",
    data_class="CREDENTIAL",
    pattern="tok_[a-f0-9]{16}",
    samples=("use <<tok_%{hex:16}>>", "tok_short"),
)
PHONE = RuleSpec(
    id="phone",
    owner="package",
    data_class="PHONE",
    pattern=r"1[3-9]\d{9}",
    samples=("call <<13800138000>> now", "order 12345"),
)
MEMBER = {
    "id": "member",
    "data_class": "MEMBER",
    "pattern": r"VIP-\d{8}",
    "samples": ("card <<VIP-12345678>>", "room VIP-12"),
}
FORM = {
    "id": "member",
    "new_class": "Member",
    "method": "pattern",
    "pattern": MEMBER["pattern"],
    "samples": "\r\n".join(MEMBER["samples"]),
    "threshold": "0.5",
    "boundary": "alphanumeric",
    "priority": "50",
}


def credential():
    return f"tok_{secrets.token_hex(8)}"


def draft(user, authorised=(), **fields):
    """A draft of the member rule, or of the rule that `id` names, after whatever version it has."""
    content = Content(RuleSpec(**MEMBER | fields), authorised)
    rule = Rule.objects.filter(slug=content.rule.id).first()
    return drafts.save(user, content, history.starting_point(rule.versions.all()) if rule else None)


def submitted(user, **fields):
    version = draft(user, **fields)
    approval.submit(user, version, "needed")
    return version


def approved(team, **fields):
    version = submitted(team.owner, **fields)
    approval.approve(team.approver, version, version.digest)
    return version


def published(team, **fields):
    version = approved(team, **fields)
    publishing.publish(team.approver, "go")
    version.refresh_from_db()
    return version


def lettered(letter):
    """The fields of a rule that has nothing to do with any other."""
    return {"id": letter.lower(), "pattern": rf"{letter}-\d{{4}}", "samples": (f"<<{letter}-1234>>", "none")}


def overwrite(content, digest=None):
    with connection.cursor() as cursor:
        values = [content, digest or release_format.digest_of(content), Release.objects.first().number]
        cursor.execute("UPDATE rules_release SET content = %s, digest = %s WHERE number = %s", values)


def found(text):
    return [text[finding.start : finding.end] for finding in live.refresh(None).ruleset.find(text)]


def served():
    return {rule.id: rule.version for rule in live.refresh(None).ruleset.rules}


def hidden_fields(page):
    inputs = re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', page.text)
    return {name: html.unescape(value) for name, value in inputs if name != "csrfmiddlewaretoken"}


def confirm(client, url, follow=False, **fields):
    """Opens a confirmation page and sends its form, as a browser would."""
    return client.post(url, hidden_fields(client.get(url)) | fields, follow=follow)


def roll_back_together(team, number):
    asked = rollbacks.ask_for(
        team.approver, Release.objects.get(number=number), Release.objects.first(), "back"
    )
    return rollbacks.approve(team.both, asked)
