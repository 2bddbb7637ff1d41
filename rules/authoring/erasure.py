"""Deleting a sample for good."""

from typing import cast

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from rules.common import changelog
from rules.common.access import Actor, may_erase, require
from rules.common.locking import exclusive
from rules.models import RuleVersion, Sample, sqlite_log


def erase(user: Actor, sample: Sample, reason: str) -> None:
    """Removes the text from every version of the rule. A tombstone stays, and so do approvals."""
    require(may_erase(user, sample.rule))
    with exclusive():
        text = Sample.objects.filter(pk=sample.pk).values("text")
        copies = list(Sample.objects.filter(rule=sample.rule, text__in=text, deleted_at=None))
        for version in RuleVersion.objects.filter(samples__in=copies).distinct():
            # This also voids any open form that would save the text again.
            version.edited_at = timezone.now()
            version.save(update_fields=["edited_at"])
            if version.is_open:
                version.authors.add(cast("int", user.pk))
        for copy in copies:
            copy.text = copy.key = ""
            copy.deleted_at, copy.deleted_by_id = timezone.now(), user.pk
            copy.save()
            changelog.record(user, copy, "deleted", reason, {"rule": sample.rule.slug, "origin": copy.origin})
        transaction.on_commit(sqlite_log.after_delete)


def drop_unused(samples: QuerySet[Sample]) -> None:
    """Samples that only a draft ever held go without a trace."""
    deleted, _by_model = samples.filter(versions=None).only("pk").delete()
    if deleted:
        transaction.on_commit(sqlite_log.after_delete)
