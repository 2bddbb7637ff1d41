import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import msgspec
import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.db import connection
from django.utils import timezone
from msgspec.structs import replace

from gateway_project.audit import retention
from gateway_project.audit.models import ChangeSignature, Request, Seal, Verification
from gateway_project.audit.record import RequestRecord, RuleHit
from gateway_project.audit.sealing import chain, sealer, table_check, verification
from gateway_project.audit.sealing.sealed_tables import CHANGE_COLUMNS, CHANGES, REQUESTS
from gateway_project.audit.storage.columns import REQUEST_COLUMNS
from rules.common import changelog
from rules.models import Change
from tests.gateway_project.audit.records import answered, blocked, history, store

pytestmark = pytest.mark.django_db(transaction=True)
DAY = 86400


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(sealer, "BATCH_ROWS", 4)
    monkeypatch.setattr(table_check, "BATCH_ROWS", 6)
    monkeypatch.setattr(chain, "PAGE_SEALS", 3)


def sql(statement, *parameters):
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)


def sealed(*records):
    """Returns the IDs of their rows."""
    store(*records)
    sealer.catch_up()
    return [Request.objects.get(request_id=record.request_id).id for record in records]


def faults():
    return [(fault.kind, fault.row_id) for fault in verification.verify().faults]


def kinds():
    return {kind for kind, _row_id in faults()}


def copy_row(row_id, new_id):
    row = Request.objects.get(id=row_id)
    row.id, row.request_id = new_id, f"forged-{new_id}"
    row.save(force_insert=True)
    return row.id


def log_change(reason="Why"):
    user, _ = User.objects.get_or_create(username="someone")
    return changelog.record(
        user, user, "edited", reason, {"z": 1.5, "a": [None, "王"]}, {"on": timezone.now()}
    )


def test_every_column_is_sealed():
    def columns(model):
        return {field.column for field in model._meta.fields}

    assert (
        set(REQUEST_COLUMNS) == columns(Request) - {"id", "signature"} == set(RequestRecord.__struct_fields__)
    )
    assert set(CHANGE_COLUMNS) == columns(Change)


def test_the_signed_form_of_a_row_never_changes(settings):
    """Stored signatures and seals depend on it, on both databases."""
    settings.AUDIT_SEAL_KEY = "key"
    store(answered(request_id="0" * 32, time=1798761600.25, restored={"PHONE": 1, "NAME": 2}, tenant="杭州"))
    (row,) = REQUESTS.with_ids(Request.objects.values_list("id", flat=True))
    assert row.signature == "de7c9da58397c5650cae1e3823d2450d"
    assert row.digest.hex() == "f3ce3ae66cf31f93831bc9bdcd93c886"


def test_whatever_the_gateway_writes_verifies(run):
    rng = random.Random(3)
    odd = [
        answered(
            tenant=rng.choice(["", "杭州\n'\"%s\\", "😀\u2028"]),
            time=rng.choice([1798761600, 1798761600.9996, time.time(), rng.uniform(1e9, 2e9)]),
            total_ms=rng.choice([0, 1e-9, 0.0005, 0.2905, rng.uniform(0, 1e6)]),
            restored={"ZZ": 1, "AAA": 2, "B": 3},
            prompt_tokens=rng.choice([None, 0, 2**31 - 1]),
            rules=[RuleHit("规则", 1, "X", "replace", 1)],
        )
        for _ in range(60)
    ]
    log_change()
    sealed(*history(40, 3, rng), *odd, blocked())
    store(answered())
    output = run("verify_audit")
    assert f"Intact: 102 requests and {Change.objects.count()} changes." in output
    assert "The newest 1 are signed, but not sealed yet." in output


def edit_of(column):
    field = {field.column: field for field in (*Change._meta.fields, *Request._meta.fields)}[column]
    edits = {
        "BooleanField": f'NOT "{column}"',
        "JSONField": "'[1]'",
        "DateTimeField": "'2020-01-01 00:00:00'",
    }
    is_text = field.get_internal_type() in ("TextField", "CharField")
    return edits.get(field.get_internal_type(), "'x'" if is_text else f'coalesce("{column}", 0) + 1')


@pytest.mark.parametrize("column", [*REQUEST_COLUMNS, "signature"])
def test_an_edit_of_any_column_names_its_row(column):
    ids = sealed(*(answered() for _ in range(3)))
    sql(f'UPDATE audit_request SET "{column}" = {edit_of(column)} WHERE id = %s', ids[1])
    assert faults() == [("edited", ids[1])]


def test_the_command_names_the_first_of_several_faults(run):
    ids = sealed(*(records := [answered() for _ in range(30)]))
    sql("UPDATE audit_request SET revealed = true WHERE id IN (%s, %s)", ids[5], ids[25])
    sql("DELETE FROM audit_request WHERE id IN (%s, %s)", ids[12], ids[29])
    assert faults() == [("edited", ids[5]), ("removed", ids[12]), ("edited", ids[25]), ("removed", ids[29])]
    with pytest.raises(
        CommandError, match=f"4. The first: Audit: row {ids[5]} .{records[5].request_id}"
    ) as error:
        run("verify_audit")
    assert error.value.returncode == 1


def test_an_inserted_row_is_named_wherever_it_is(capfd):
    store(*(answered() for _ in range(9)))
    ids = list(Request.objects.order_by("id").values_list("id", flat=True))
    Request.objects.filter(id=ids[4]).delete()  # A gap, such as a rolled-back write leaves.
    sealer.catch_up()
    inserted = [("inserted", copy_row(ids[0], row_id)) for row_id in (-(2**63), 0, ids[4])]
    at_the_end = ("unsigned", copy_row(ids[0], None))
    assert faults() == [*inserted, at_the_end]
    sealer.catch_up()
    assert faults() == [*inserted, at_the_end]
    assert "audit_rows_unsigned" in capfd.readouterr().err


def test_an_edit_before_the_seal_is_found():
    sealer.catch_up()
    store(answered(revealed=True))
    Request.objects.update(revealed=False)
    sealer.catch_up()
    assert kinds() == {"unsigned"}


def test_a_value_that_cannot_be_read_fails_only_its_row():
    ids = sealed(*(answered() for _ in range(5)))
    unreadable = "x'ff'" if connection.vendor == "sqlite" else "'Infinity'"
    sql(f"UPDATE audit_request SET time = {unreadable}, total_ms = {unreadable} WHERE id = %s", ids[3])
    if connection.vendor == "sqlite":
        sql("UPDATE audit_request SET caller = x'ff' WHERE id = %s", ids[3])
    assert faults() == [("edited", ids[3])]


def test_the_change_log_is_sealed_too():
    sealer.catch_up()
    edited, removed, kept = (log_change().pk for _ in range(3))
    sealer.catch_up()
    assert faults() == []
    sql("UPDATE rules_change SET reason = 'Other' WHERE id = %s", edited)
    sql("DELETE FROM rules_change WHERE id = %s", removed)
    (forged,) = Change.objects.bulk_create([Change(kind="x", action="approved")])
    ChangeSignature.objects.create(pk=forged.pk, signature=ChangeSignature.objects.get(pk=kept).signature)
    sealer.catch_up()
    assert faults() == [("edited", edited), ("removed", removed), ("unsigned", forged.pk)]
    assert str(verification.latest().faults[0]).startswith(f"Change log: row {edited} (")


def test_a_stream_is_sealed_while_it_runs_and_when_it_ends():
    stream = answered(streamed=True, in_progress=True, revealed=True)
    (row_id,) = sealed(stream)
    running = Request.objects.get()
    store(replace(stream, in_progress=False, restored={"PHONE": 1}, completion_tokens=9))
    sealed(*(answered() for _ in range(12)))
    assert faults() == []
    running.save()  # An older version, with its true signature.
    assert faults() == [("edited", row_id)]


def test_a_running_stream_cannot_be_removed_or_ended_by_hand():
    sealer.catch_up()
    removed, ended = sealed(*(answered(streamed=True, in_progress=True, revealed=True) for _ in range(2)))
    Request.objects.filter(id=removed).delete()
    Request.objects.update(in_progress=False, revealed=False)
    sealer.catch_up()
    assert faults() == [("removed", removed), ("unsigned", ended)]


def test_a_late_amendment_by_the_gateway_is_no_fault():
    answer, stream = answered(), answered(streamed=True, in_progress=True, time=time.time() - DAY)
    first, _ = sealed(answer, stream)
    sealer.catch_up()
    assert chain.head(REQUESTS).content.open_streams == []
    as_first_written = Request.objects.get(id=first)
    store(replace(answer, status=503, error="audit_unavailable"), replace(stream, in_progress=False))
    assert faults() == []
    as_first_written.save()
    assert faults() == [("edited", first)]


def test_another_signed_row_cannot_take_a_sealed_one_s_place():
    (victim,) = sealed(answered(revealed=True, time=time.time() - 5))
    store(blocked())
    Request.objects.filter(id=victim).delete()
    Request.objects.update(id=victim)
    assert faults() == [("edited", victim)]


def test_several_nodes_make_one_chain():
    def node(seed):
        try:
            for record in history(15, 1, random.Random(seed)):
                store(record)
                sealer.seal_new_rows()
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as nodes:
        list(nodes.map(node, range(3)))
    sealer.catch_up()
    listed = [row.id for link in chain.oldest_first(REQUESTS, 0) for row in link.content.rows]
    assert listed == list(Request.objects.order_by("id").values_list("id", flat=True))
    assert (len(listed), faults()) == (45, [])


def test_an_upgrade_seals_the_older_rows_and_no_unsigned_one_after():
    store(*(answered() for _ in range(10)), answered(streamed=True, in_progress=True, time=1e9))
    Request.objects.update(signature=None, restored=None, providers=None, tools=None)
    assert "no_seals" in kinds()
    assert verification.problems() == []
    old = Request.objects.earliest("id").id
    Request.objects.filter(id=old).update(caller="other")
    forged = copy_row(old, None)
    assert faults() == [("edited", old), ("unsigned", forged)]


@pytest.mark.parametrize("number", [1, 2, 4])
@pytest.mark.parametrize("damage", ["removed", "garbled", "rewritten"])
def test_a_damaged_seal_is_a_fault(number, damage, settings):
    sealed(*(answered() for _ in range(16)))
    assert faults() == []
    content, seal = chain.link(REQUESTS, number).content, Seal.objects.filter(chain="requests", number=number)
    seal.update(content=b"?") if damage == "garbled" else seal.delete()
    if damage == "rewritten":
        Request.objects.filter(id=content.rows.pop().id).delete()
        key, settings.AUDIT_SEAL_KEY = settings.AUDIT_SEAL_KEY, "a guess"
        chain.append(content)
        settings.AUDIT_SEAL_KEY = key
        sealed(answered())  # The gateway must not vouch for it by sealing on.
    assert kinds() & {"seal_foreign", "seal_missing", "cut_off"}


def forge(content):
    fields = {"content": msgspec.msgpack.encode(content), "signature": "0" * 32}
    Seal.objects.update_or_create(chain=content.chain, number=content.number, defaults=fields)


@pytest.mark.parametrize("claimed_first", [0, 1, 99])
def test_a_forged_seal_cannot_excuse_removals_even_once_sealing_has_gone_on(run, claimed_first):
    sealed(*(answered() for _ in range(8)))
    forged = chain.following(REQUESTS, chain.head(REQUESTS))
    Request.objects.all().delete()
    Seal.objects.filter(chain="requests").delete()
    forge(replace(forged, time=0.0, first_number=forged.number + claimed_first, purged_before=2**62))
    assert "seal_foreign" in kinds()
    sealed(answered())
    run("purge_audit")
    assert "seal_foreign" in kinds()


def test_seals_that_claim_to_be_old_are_not_purged(run):
    ids = sealed(*(answered() for _ in range(12)))
    Request.objects.filter(id__in=ids[:8]).delete()
    for number in (1, 2):
        forge(replace(chain.link(REQUESTS, number).content, time=0.0, rows=[]))
    run("purge_audit")
    assert "seal_foreign" in kinds()


@pytest.mark.parametrize("kept_seals", [0, 2])
def test_a_checkpoint_shows_that_the_newest_rows_were_cut_off(run, capfd, kept_seals):
    ids = sealed(*(answered() for _ in range(16)))
    logged = [json.loads(line)["checkpoint"] for line in capfd.readouterr().err.splitlines()]
    checkpoint = [text for text in logged if text.startswith("requests")][-1]
    assert f"Checkpoint: {checkpoint}" in run("verify_audit", "--checkpoint", checkpoint)

    Request.objects.filter(id__gte=ids[8]).delete()
    Seal.objects.filter(chain="requests", number__gt=kept_seals).delete()
    sealed(*(answered() for _ in range(12)))
    assert kinds() == kinds() == {"cut_off"}  # By the checkpoint of the last good run.
    Verification.objects.all().delete()
    assert "Intact" in run("verify_audit")
    with pytest.raises(CommandError, match="cut off"):
        run("verify_audit", "--checkpoint", checkpoint)
    with pytest.raises(CommandError, match="whole checkpoint"):
        run("verify_audit", "--checkpoint", checkpoint[:-1])


def test_a_key_can_be_rotated_and_then_thrown_away(settings):
    def node(key, *fallbacks):
        settings.AUDIT_SEAL_KEY, settings.AUDIT_SEAL_KEY_FALLBACKS = key, list(fallbacks)

    node("old")
    log_change()
    sealed(amended := answered(), answered())
    store(replace(amended, status=503, error="audit_unavailable"))
    node("new", "old")
    sealed(answered())
    store(answered())
    node("old")  # A node that has not been told yet.
    sealed(answered())
    node("new", "old")
    assert faults() == []
    node("new")
    assert faults() == []
    node("other")
    assert "seal_foreign" in kinds()


def test_a_purge_keeps_the_chain_whole_and_hides_no_edit(run, settings, monkeypatch):
    settings.AUDIT_RETENTION_DAYS = 30
    then = time.time() - 40 * DAY
    with monkeypatch.context() as long_ago:
        long_ago.setattr(time, "time", lambda: then)
        sealed(*(answered() for _ in range(10)))
    backdated, _late, removed, _kept = sealed(answered(), answered(time=then), answered(), answered())
    settings.AUDIT_SEAL_KEY, settings.AUDIT_SEAL_KEY_FALLBACKS = "new", [settings.AUDIT_SEAL_KEY]
    assert faults() == []
    settings.AUDIT_SEAL_KEY_FALLBACKS = []  # So the expired seals are known only by their place in the chain.
    run("purge_audit")
    assert (Request.objects.count(), faults()) == (3, [])
    assert Seal.objects.filter(chain="requests").earliest("number").number == 4

    Request.objects.filter(id=backdated).update(time=timezone.now() - timedelta(days=40))
    Request.objects.filter(id=removed).delete()
    run("purge_audit")
    assert faults() == [("removed", backdated), ("removed", removed)]


def test_a_purge_may_be_interrupted_or_run_beside_a_verification(monkeypatch):
    monkeypatch.setattr(retention, "STEP_ROWS", 5)
    sealed(*(answered(time=1e9) for _ in range(20)), answered())
    steps = retention.purge(retention.cutoff(1))
    assert verification.verify(advance=lambda rows: next(steps, None)).faults == []


def test_a_purge_with_the_wrong_key_deletes_nothing(run, settings):
    sealed(answered(time=1e9))
    settings.AUDIT_SEAL_KEY = "another"
    with pytest.raises(CommandError, match="Nothing was deleted"):
        run("purge_audit")
    assert Request.objects.exists()


def test_starting_over_records_the_faults_and_seals_what_is_there(run, settings):
    ids = sealed(*(answered() for _ in range(10)))
    before = str(chain.head(REQUESTS).checkpoint)
    Request.objects.filter(id=ids[2]).delete()
    Seal.objects.filter(chain="requests", number=3).update(content=b"?")
    assert "Intact: 9 requests" in run("verify_audit", "--start-over", "Ticket SEC-12")
    line = Change.objects.get(action="sealed anew")
    assert line.reason == "Ticket SEC-12" and "seal 3 was edited" in line.before["first fault"]
    with pytest.raises(CommandError, match="started over"):
        run("verify_audit", "--checkpoint", before)
    Request.objects.filter(id=ids[3]).delete()
    assert faults() == [("removed", ids[3])]

    settings.AUDIT_SEAL_KEY = "the old one is lost"
    assert "Intact: 8 requests" in run("verify_audit", "--start-over", "Lost key")
    assert chain.head(CHANGES).is_signed


def test_an_edited_verdict_is_not_believed():
    sealed(answered())
    Request.objects.update(caller="other")
    assert verification.verify().fault_count == verification.latest().fault_count == 1
    sql("""UPDATE audit_verification SET verdict = replace(verdict, '"fault_count":1', '"fault_count":0')""")
    assert verification.latest() is None
