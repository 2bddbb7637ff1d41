import os
import resource
import shutil
import sqlite3
from contextlib import ExitStack, closing, contextmanager

import psycopg
import pytest

from tests.faults.load import ANSWERED, Load, query
from tests.faults.processes import Cluster
from tests.gateway_project.audit.pgbouncer import PgBouncer
from tests.harness.gateway import error_of, wait_until


def ride_out(gateway, upstream, outage):
    with Load(gateway, upstream, {"audit_unavailable"}) as load:
        load.wait_for(ANSWERED)
        with outage:
            load.wait_for("audit_unavailable")
            load.assert_model_not_called(load.wait_for("audit_unavailable"))
            assert gateway.http.get("/readyz").status_code == 503
            assert gateway.http.get("/healthz").status_code == 200
        load.wait_for(ANSWERED)
    assert gateway.http.get("/readyz").status_code == 200
    counts = """SELECT (SELECT count(*) FROM audit_request) = (SELECT sum(requests) FROM audit_usage),
        (SELECT count(*) FROM audit_request WHERE error = 'credential_detected')
            = (SELECT sum(count) FROM audit_incident)"""
    wait_until(lambda: all(query(gateway, counts)[0]), 60)


def assert_intact(gateway):
    result = gateway.manage("verify_audit")
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture(scope="module")
def on_postgresql(start_shared_gateway):
    with Cluster() as cluster:
        gateway = start_shared_gateway(DATABASE_URL=cluster.url)
        yield cluster, gateway
        gateway.stop()


@pytest.fixture(scope="module")
def on_sqlite(start_shared_gateway):
    gateway = start_shared_gateway(DATABASE_URL="")
    yield gateway
    gateway.stop()


@pytest.mark.parametrize("fault", ["stopped", "frozen", "read_only"])
def test_postgresql_fails_and_returns(on_postgresql, upstream, fault):
    cluster, gateway = on_postgresql
    ride_out(gateway, upstream, getattr(cluster, fault)())
    assert_intact(gateway)


def test_a_restart_between_requests_costs_no_request(on_postgresql, upstream):
    cluster, gateway = on_postgresql
    assert gateway.post("hello").status_code == 200
    with cluster.stopped():
        pass
    assert gateway.post("hello").status_code == 200


def test_behind_pgbouncer_in_transaction_mode(start_gateway, upstream):
    with Cluster() as cluster, PgBouncer(cluster.url) as pooler:
        gateway = start_gateway(DATABASE_URL=pooler.url)
        with Load(gateway, upstream, set(), pause=0.005) as load:
            load.wait_for(ANSWERED, times=100)
            # Each of the pool's server connections at once, as other clients would get them.
            with ExitStack() as held:
                for _ in range(PgBouncer.POOL_SIZE):
                    other = held.enter_context(psycopg.connect(pooler.url))
                    assert other.execute("SHOW statement_timeout").fetchone() == ("0",)
                    assert other.execute("SHOW idle_in_transaction_session_timeout").fetchone() == ("0",)
                    assert other.execute("SELECT count(*) FROM pg_prepared_statements").fetchone() == (0,)
        upstream.received.clear()
        ride_out(gateway, upstream, cluster.stopped())
        assert_intact(gateway)
        gateway.stop()


@pytest.mark.parametrize("files", [["", "-wal", "-shm"], [""], ["-wal"]], ids=["all", "database", "log"])
def test_sqlite_files_that_are_replaced_fail_closed(start_gateway, upstream, files):
    gateway = start_gateway(DATABASE_URL="")
    assert gateway.post("hello").status_code == 200
    for suffix in files:
        path = gateway.data_dir / f"gateway.sqlite3{suffix}"
        shutil.copy(path, path.with_name("restored"))
        path.with_name("restored").replace(path)
    assert error_of(gateway.post("hello")) == (503, "audit_unavailable")
    upstream.received.clear()
    assert {error_of(gateway.post("hello")) for _ in range(20)} == {(503, "audit_unavailable")}
    assert not upstream.received and gateway.http.get("/readyz").status_code == 503
    wait_until(lambda: "audit_database_replaced" in gateway.log())


def test_a_backup_copied_into_the_file_fails_closed_but_a_vacuum_does_not(start_gateway, upstream, tmp_path):
    gateway = start_gateway(DATABASE_URL="")
    database, backup = gateway.data_dir / "gateway.sqlite3", tmp_path / "backup.sqlite3"

    def status_after(*statements):
        for statement in (*statements, "PRAGMA wal_checkpoint(TRUNCATE)"):
            query(gateway, statement)
        return gateway.post("hello").status_code

    grow = "CREATE TABLE filler AS SELECT zeroblob(1000000)"
    assert status_after(f"VACUUM INTO '{backup}'", grow) == 200
    assert status_after("DROP TABLE filler", "VACUUM") == 200
    assert status_after("INSERT INTO audit_seal VALUES (0, 'filler', 0, zeroblob(1000000), '')") == 200
    shutil.copyfile(backup, database)
    assert {error_of(gateway.post("hello")) for _ in range(20)} == {(503, "audit_unavailable")}


@contextmanager
def full_disk(pid):
    """No write to any file succeeds, the log included. Unlike filling a volume, this needs no privileges."""
    limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="needs prlimit")
def test_the_disk_is_full(on_sqlite, upstream):
    ride_out(on_sqlite, upstream, full_disk(on_sqlite.process.pid))


def test_another_program_holds_the_sqlite_lock(on_sqlite, upstream):
    @contextmanager
    def locked():
        with closing(sqlite3.connect(on_sqlite.data_dir / "gateway.sqlite3", 20)) as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield

    ride_out(on_sqlite, upstream, locked())
