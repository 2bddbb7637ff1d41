"""The rule screens and workflows with 1,000 rules and 20,000 samples, and requests during a publish.

Run: python -m tests.benchmarks.rules
With the argument `terms`, it measures a worker's memory while 100,000 terms are published.
"""

import os
import random
import string
import sys
import tempfile
import threading
import time
from datetime import timedelta
from pathlib import Path

import django
import httpx

from gateway_project.rehearsal.private_gateway import LocalGateway
from gateway_project.rehearsal.standin import MODEL, StandIn

RULES, SAMPLES = 1000, 20_000
BACKEND = "django.contrib.auth.backends.ModelBackend"


def timed(name, job, repeats=1):
    from django.db import connection

    runs = []
    for _ in range(repeats):
        queries = []
        with connection.execute_wrapper(lambda run, *args, seen=queries: seen.append(1) or run(*args)):
            wall, cpu = time.perf_counter(), time.process_time()
            result = job()
            runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = map(min, zip(*runs, strict=True))
    print(f"{name:<44}{wall * 1000:>8.0f} ms{cpu * 1000:>8.0f} ms CPU{len(queries):>7} queries", flush=True)
    return result


def made_up_rule(number, samples):
    from masking.rule import RuleSpec

    texts = [f"会员卡<<M{number:04}-{index:06}>>已过期, please renew it" for index in range(samples)]
    texts[::2] = [f"Room M{number:04}-{index} is free on Monday" for index in range(0, samples, 2)]
    return RuleSpec(
        id=f"member.{number:04}",
        owner="benchmark",
        data_class=f"MEMBER_{number % 20}",
        pattern=rf"M{number:04}-\d{{6}}",
        samples=tuple(texts),
    )


def fill_database():
    from django.utils import timezone

    from masking.packs.loader import builtin_rules
    from rules.authoring import builtin
    from rules.models import DailyCount, Rule, Sample

    timed("first install of the built-in rules", builtin.install)
    timed("install, with nothing to do", builtin.install, 3)
    shipped = builtin_rules()
    count = RULES - len(shipped)
    each = -((Sample.objects.count() - SAMPLES) // count)
    package = shipped + [made_up_rule(number, each) for number in range(count)]
    builtin.builtin_rules = lambda: package
    builtin.install()
    # From here on they count as people's own, so that the server's start leaves them alone.
    Rule.objects.filter(package_owner="benchmark").update(package_digest="")
    DailyCount.objects.bulk_create(
        DailyCount(day=timezone.localdate() - timedelta(day), rule_id=rule.id, entry_point=point, hits=day)
        for rule in package
        for day in range(14)
        for point in ("default", "second")
    )
    print(f"{Rule.objects.count():,} rules, {Sample.objects.count():,} samples")


def workflows(owner, approver, number):
    from rules.authoring import approval, drafts, evaluation

    version = drafts.save(owner, drafts.Content(made_up_rule(number, 20)), None)
    timed("test a draft", lambda: evaluation.try_draft(version))
    timed("submit", lambda: approval.submit(owner, version, "benchmark"))
    timed("approve", lambda: approval.approve(approver, version, version.digest))
    return version


def screens(client, version):
    from rules.common.admin import url_of
    from rules.models import Bench, Change, Release, Rule, RuleVersion

    pages = {
        "home": "/admin/",
        "rules": url_of(Rule, "changelist"),
        "rules, searched and filtered": url_of(Rule, "changelist") + "?q=member&show=live",
        "a rule": url_of(Rule.objects.get(slug="member.0001")),
        "versions": url_of(RuleVersion, "changelist"),
        "approval": url_of(version),
        "the form": url_of(Rule, "add"),
        "releases": url_of(Release, "changelist"),
        "the release that added them all": url_of(Release.objects.get(number=2)),
        "publish": url_of(Release, "publish"),
        "roll them all back": url_of(Release.objects.get(number=1), "rollback"),
        "change log": url_of(Change, "changelist"),
    }
    for name, url in pages.items():
        assert timed(f"screen: {name}", lambda url=url: client.get(url), 5).status_code == 200
    for name, choice in ("the live rules", ""), ("a draft", version.pk):
        form = {
            "text": "会员卡M0001-000001，电话13800138000。" * 20,
            "entry_point": "default",
            "version": choice,
        }
        page = timed(f"screen: bench, {name}", lambda f=form: client.post(url_of(Bench, "changelist"), f), 5)
        assert "[[GW_PHONE_" in page.text


def signed_in(gateway, client):
    admin = httpx.Client(base_url=gateway.url, timeout=120, trust_env=False)
    admin.cookies["sessionid"] = client.cookies["sessionid"].value
    return admin


def long_term_list(gateway, owner, approver):
    """A worker's memory while its own admin takes 100,000 terms from a file to a release."""
    from tests.benchmarks import rig
    from tests.rules.support import FORM, hidden_fields

    def step(name, admin, url, page=None, files=None, **fields):
        page = page or admin.get(url).raise_for_status()
        form = hidden_fields(page) | fields | {"csrfmiddlewaretoken": admin.cookies["csrftoken"]}
        began = time.perf_counter()
        reply = admin.post(url, data=form, files=files)
        assert reply.status_code == (200 if files else 302), reply.text
        report(f"{name} in {time.perf_counter() - began:.1f} s")
        return reply

    def report(name):
        now, peak = (rig.megabytes(gateway.process.pid, field) for field in ("VmRSS", "VmHWM"))
        print(f"{name:<44}{now:>8.0f} MB, peak {peak:.0f} MB", flush=True)

    owner, approver, rng = signed_in(gateway, owner), signed_in(gateway, approver), random.Random(1)
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(5, 9))).title() for _ in range(5000)]
    terms = [f"{rng.choice(words)} {rng.choice(words)} {number}" for number in range(50_000)]
    terms += ["".join(chr(rng.randrange(0x4E00, 0x9000)) for _ in range(6)) for _ in range(50_000)]
    form, add = FORM | {"method": "terms", "samples": f"<<{terms[0]}>>\nnone"}, "/admin/rules/rule/add/"
    report("at the start")
    preview = step("preview", owner, add, files={"terms_file": ("terms.txt", "\n".join(terms))}, **form)
    version = step("save", owner, add, preview, columns="0", **form).headers["location"]
    step("submit", owner, version.replace("/change/", "/submit/"), reason="benchmark")
    step("approve", approver, version)
    step("publish", approver, "/admin/rules/release/publish/", reason="benchmark")
    time.sleep(2)
    report("served")
    assert approver.get("/admin/").status_code == 200
    report("the home page")
    time.sleep(15)
    report("15 s later")


def publish_under_load(gateway, client):
    """The publish goes through the server's own admin, so it shares a process with the requests."""
    from tests.rules.support import hidden_fields

    page, admin = "/admin/rules/release/publish/", signed_in(gateway, client)
    opened = hidden_fields(admin.get(page))
    api = httpx.Client(base_url=gateway.url, timeout=120, trust_env=False)
    api.headers["Authorization"] = f"Bearer {gateway.masked_token}"
    body = {"model": MODEL, "messages": [{"role": "user", "content": f"M{RULES:04}-000001 13800138000"}]}
    seen, done = [], threading.Event()

    def call():
        while not done.wait(0.005):
            began = time.perf_counter()
            reply = api.post("/v1/chat/completions", json=body)
            seen.append((began, time.perf_counter() - began, reply.status_code, "GW_MEMBER" in reply.text))

    caller = threading.Thread(target=call)
    caller.start()
    try:
        time.sleep(3)
        started = time.perf_counter()
        form = opened | {"reason": "benchmark", "csrfmiddlewaretoken": admin.cookies["csrftoken"]}
        assert admin.post(page, data=form).status_code == 302
        published = time.perf_counter()
        time.sleep(3)
    finally:
        done.set()
        caller.join()
    live = next(began for began, *_, masked in seen if masked)
    print(f"publish took {published - started:.2f} s, and was served {live - published:.2f} s later")
    for name, first, last in ("before", started - 2, started), ("during", started, max(live, published)):
        times = sorted(took * 1000 for began, took, *_ in seen if first <= began + took and began <= last)
        median, p99 = times[len(times) // 2], times[len(times) * 99 // 100]
        print(f"{len(times)} requests {name} it: P50 {median:.1f}, P99 {p99:.1f}, max {times[-1]:.1f} ms")
    print(f"errors: {sum(status != 200 for _, _, status, _ in seen)}")


def main():
    with tempfile.TemporaryDirectory() as folder, StandIn(record=False) as model:
        gateway = LocalGateway(Path(folder), model.url)
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(gateway.environment, DJANGO_SETTINGS_MODULE="gateway_project.settings")
        django.setup()
        from django.contrib.auth.models import User
        from django.core.management import call_command
        from django.test import Client

        from rules.authoring import packs
        from rules.common import locking

        call_command("migrate", run_syncdb=True, verbosity=0)
        owner, approver = (User.objects.create_superuser(name) for name in ("owner", "approver"))
        owners_client, client = Client(SERVER_NAME="localhost"), Client(SERVER_NAME="localhost")
        owners_client.force_login(owner, BACKEND)
        client.force_login(approver, BACKEND)
        if "terms" in sys.argv:
            with gateway:
                long_term_list(gateway, owners_client, client)
            return
        fill_database()
        screens(client, workflows(owner, approver, RULES))
        pack = timed("export", packs.export).replace('\nid = "', '\nid = "copy.')
        with gateway:
            publish_under_load(gateway, client)
        steps = timed("import: check 1,000 new rules", lambda: packs.preview(owner, pack))
        locking.BULK_SECONDS = 60  # So that a busy machine gives a figure, and not a refusal.
        timed("import: write them", lambda: packs.apply(owner, steps))


if __name__ == "__main__":
    main()
