"""The background jobs that every worker runs."""

import time
from functools import partial

from django.db import Error

from gateway_project.access.directory import directory
from gateway_project.audit.counting import rollup
from gateway_project.audit.sealing import sealer
from gateway_project.logs import log_event
from gateway_project.notify import mail, sources, webhook
from gateway_project.server import memory
from gateway_project.server.background import Job
from gateway_project.server.worker import Worker
from rules.authoring import builtin
from rules.releases import live, traffic

# Detectors load their data on first use, which should not be a caller's request.
WARM_UP = "王伟 13800138000 杭州市文三路88号. Call Ann Lee on +1 415 555 0132, 12 Mill Road, Leeds LS1 9ZZ."


def jobs_of(worker: Worker) -> list[Job]:
    return [
        Job("nodes", builtin.Upgrade().refresh, at_start=True),
        Job("release", partial(_refresh_release, worker), at_start=True),
        Job("keys", directory.refresh, at_start=True, at_stop=True),
        Job("counts", traffic.flush, at_stop=True),
        Job("audit-counts", rollup.count_new_rows, seconds=2),
        Job("audit-seals", sealer.seal_new_rows, seconds=2, at_stop=True),
        Job("notices", sources.look_for_news, seconds=2),
        Job("webhook", webhook.send_due, seconds=1),
        Job("mail", mail.send_due, seconds=1),
        Job("old-notices", sources.forget_old_notices, seconds=3600),
        Job("memory", memory.give_back, seconds=2),
    ]


def _refresh_release(worker: Worker) -> None:
    previous = worker.loaded
    try:
        release = live.refresh(previous)
        if previous is None or previous.ruleset is not release.ruleset:
            release.ruleset.find(WARM_UP)
    except Exception as error:
        if not isinstance(error, Error):  # An outage says nothing against the release that we have.
            worker.loaded = None
        raise
    worker.loaded = release
    worker.confirmed_at = time.monotonic()
    if previous is None or previous.number != release.number:
        log_event("release_loaded", release=release.number)
