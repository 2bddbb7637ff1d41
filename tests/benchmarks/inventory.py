"""Time and queries of the inventory's screens: `python -m tests.benchmarks.inventory`.

Each entry point has 20 source fields, 4 classifications, a proposal, and 30 days of counts for each class.
"""

# ruff: noqa: E402
import html
import os
import re
import time
from datetime import timedelta

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, reset_queries, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from rules.authoring import builtin
from rules.common.admin import url_of
from rules.inventory.changes import FIELD, field_value
from rules.inventory.models import EntryPoint, Proposal, SourceField
from rules.inventory.models.data_class import BUILTIN, FIXED
from rules.models import DailyCount
from tests.rules.inventory.helpers import RECORD, edit, person, point, publish
from tests.rules.support import hidden_fields

ROUNDS = 3
SIZES = (10, 200)
CODES = [code for code in BUILTIN if code not in FIXED]


def grow(first, last):
    fields = {
        f"{FIELD}customer.field_{n}": field_value("From the CRM", CODES[n % 10 :][:2]) for n in range(19)
    }
    days = [timezone.localdate() - timedelta(days=n) for n in range(30)]
    for slug in (f"desk-{number}" for number in range(first, last)):
        edit(RECORD | fields | dict.fromkeys(CODES[:4], "block") | {"IP": "not_onboarded"}, slug)
        DailyCount.objects.bulk_create(
            DailyCount(day=day, entry_point=slug, rule_id=code.lower(), data_class=code, hits=7)
            for day in days
            for code in CODES
        )
    publish()


def fastest(label, request):
    timings = []
    for _ in range(ROUNDS):
        reset_queries()
        with transaction.atomic(), CaptureQueriesContext(connection) as queries:
            started, cpu = time.perf_counter(), time.process_time()
            response = request()
            timings.append((time.perf_counter() - started, time.process_time() - cpu))
            transaction.set_rollback(True)
        assert response.status_code in (200, 302), label
    wall, cpu = (min(column) * 1000 for column in zip(*timings, strict=True))
    print(f"  {label:34}{wall:8.0f} ms{cpu:8.0f} ms CPU{len(queries):6} queries")
    return response


def measure(client):
    desk = point("desk-1")
    pages = {
        "matrix": url_of(EntryPoint, "changelist"),
        "admin home": reverse("admin:index"),
        "entry point": url_of(desk, "summary"),
        "its form": url_of(desk),
        "classify": f"{url_of(desk, 'classify')}?class=PHONE",
        "proposals": url_of(Proposal, "changelist"),
        "source fields": url_of(SourceField, "changelist"),
        "printable record of all": url_of(EntryPoint, "record"),
    }
    for label, url in pages.items():
        fastest(label, lambda url=url: client.get(url))

    def upload(kind, content):
        return client.post(url_of(EntryPoint, "upload"), {"file": SimpleUploadedFile(f"a.{kind}", content)})

    for kind in "xlsx", "csv":
        content = fastest(f"export {kind}", lambda k=kind: client.get(url_of(EntryPoint, k))).content
        fastest(f"preview of that {kind}", lambda k=kind, c=content: upload(k, c))
    plan = re.search('name="plan" value="([^"]+)"', upload("csv", content.replace(b"desk-", b"copy-")).text)
    form = {"plan": html.unescape(plan[1]), "reason": "Benchmark"}
    saved = fastest("import as many new ones", lambda: client.post(url_of(EntryPoint, "import"), form))
    keys = ",".join(str(proposal.pk) for proposal in Proposal.objects.pending())
    approve = f"{url_of(Proposal, 'approve')}?ids={keys}"
    confirmation = hidden_fields(client.get(approve)) | {"reason": "Benchmark"}
    approved = fastest("approve every proposal", lambda: client.post(approve, confirmation))
    assert saved.status_code == approved.status_code == 302


def main():
    name = connection.creation.create_test_db(verbosity=0, autoclobber=True)
    try:
        builtin.install()
        client = Client(headers={"Host": "localhost"})
        client.force_login(person("root", is_superuser=True))
        for first, last in zip((0, *SIZES), SIZES, strict=False):
            grow(first, last)
            print(f"{last} entry points, {connection.vendor}")
            measure(client)
    finally:
        connection.creation.destroy_test_db(name, verbosity=0)


if __name__ == "__main__":
    main()
