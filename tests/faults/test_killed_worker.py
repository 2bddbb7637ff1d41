import os
import signal

from tests.faults.load import ANSWERED, NO_REPLY, Load, query
from tests.faults.processes import children
from tests.harness.gateway import wait_until


def roll_ups_match(gateway):
    both = "SELECT (SELECT count(*) FROM audit_request), (SELECT sum(requests) FROM audit_usage)"
    ((rows, counted),) = query(gateway, both)
    return rows == counted


def test_the_only_worker_is_killed(start_gateway, upstream):
    gateway = start_gateway()
    with Load(gateway, upstream, {NO_REPLY}, pause=0.002) as load:
        load.wait_for(ANSWERED, times=100)
        gateway.process.kill()
        gateway.process.wait()
    gateway.start()  # As a process manager would.
    with Load(gateway, upstream, set()) as load:
        load.wait_for(ANSWERED)
    wait_until(lambda: roll_ups_match(gateway))


def test_workers_that_are_killed_are_replaced(start_gateway, upstream):
    gateway = start_gateway(workers=2)

    def workers():
        return [pid for pid, command in children(gateway.process.pid).items() if "spawn_main" in command]

    def started():
        return gateway.log().count("release_loaded")

    wait_until(lambda: started() == 2, 60)
    with Load(gateway, upstream, {NO_REPLY}) as load:
        for killed, pid in enumerate(workers(), 1):
            load.wait_for(ANSWERED)
            os.kill(pid, signal.SIGKILL)
            wait_until(lambda killed=killed: started() == 2 + killed, 60)
        load.wait_for(ANSWERED)
    assert (killed, len(workers())) == (2, 2)
    wait_until(lambda: roll_ups_match(gateway))
