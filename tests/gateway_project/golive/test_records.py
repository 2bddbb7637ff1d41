from datetime import date

import pytest
from django.utils import timezone

from gateway_project.golive import run
from gateway_project.golive.checks import records
from gateway_project.golive.report import MAX_PROBLEMS, check
from rules.authoring import builtin
from rules.inventory.models import SignOff
from rules.models import Rule, Sample
from rules.releases import live
from tests.rules.inventory.helpers import edit, make_live, make_ready, person


@pytest.fixture(autouse=True)
def installed(db):
    builtin.install()


@pytest.fixture
def rule():
    return Rule.objects.filter(data_class="EMAIL").first()


def problems(check):
    return "\n".join(run.run_one(check, live.current()).problems)


def failing():
    return {check.id for check in run.ON_RECORDS if problems(check)}


def test_a_fresh_install_fails_until_it_is_classified_and_reviewed():
    assert failing() == {"entry-points-classified", "entry-points-reviewed"}
    make_ready()
    assert failing() == set()


def test_a_change_that_is_not_published():
    make_ready()
    edit({"PHONE": "block"})
    assert "publish a release" in problems(records.entry_points_classified)
    assert "edited after its sign-off" in problems(records.entry_points_reviewed)


def test_a_sign_off_that_has_expired():
    make_ready()
    SignOff.objects.update(valid_until=date(2020, 1, 1))
    assert "expired" in problems(records.entry_points_reviewed)


def test_a_rule_with_no_owner_or_one_who_has_left(rule):
    Rule.objects.filter(pk=rule.pk).update(package_owner="")
    assert problems(records.rules_owned) == f"{rule.slug} has no owner."
    Rule.objects.filter(pk=rule.pk).update(owner=person("leaver", is_active=False))
    assert "switched off" in problems(records.rules_owned)


def test_a_failing_sample_is_counted_but_not_quoted(rule):
    sample = Sample.sealed(rule=rule, origin="authorised", text="write to <<li at example>>")
    rule.live.samples.add(Sample.objects.bulk_create([sample])[0])
    assert problems(records.samples_pass) == f"{rule.slug}: samples that fail: 1."


@pytest.mark.parametrize(("deleted", "lacking"), [("<<", "positive"), (r"^[^<]*$", "negative")])
def test_a_rule_whose_samples_were_deleted(rule, deleted, lacking):
    Sample.objects.filter(rule=rule, text__regex=deleted).update(deleted_at=timezone.now(), text="")
    assert problems(records.samples_pass) == f"{rule.slug} has no {lacking} sample."


def test_checks_that_can_not_run_fail():
    make_live({"enabled": False})
    results = run.run_all().results[-len(run.ON_STAGE) :]
    assert {problem for result in results for problem in result.problems} == {
        "No entry point is switched on, so there is nothing to rehearse."
    }
    assert not any(result.passed for result in results)


def test_a_check_that_raises_fails_without_its_message():
    assert problems(check("broken", "", "")(lambda release, result: {}["13800138000"])) == (
        "The check stopped on KeyError. The log says where."
    )


def test_a_long_list_of_problems_is_cut():
    many = check("many", "", "")(lambda release, result: [result.fail(str(n)) for n in range(100)])
    assert problems(many).splitlines()[MAX_PROBLEMS:] == ["More of the same: 70."]
