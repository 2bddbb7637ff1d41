import signal
import socket
import sys
from argparse import ArgumentParser
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import DatabaseError, connection
from uvicorn.supervisors import Multiprocess

from gateway_project.audit import metrics
from gateway_project.checks import require_fit_settings
from gateway_project.logs import log_event
from gateway_project.server.database import install_rules, is_migrated
from gateway_project.server.process import harden

# Longer than nginx and the SDKs keep an idle connection, so that they are the ones to close it.
KEEP_ALIVE_SECONDS = 75


class Command(BaseCommand):
    help = "Runs the gateway: the API, the admin and its static files."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", type=int, default=8080, help="default: %(default)s")
        parser.add_argument("--workers", type=int, default=1, help="one for each core; default: %(default)s")

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        if workers < 1:
            raise CommandError("--workers must be 1 or more.")
        require_fit_settings()
        listener = _bind(host, port)
        _prepare_database()
        metrics.prepare_workers()
        harden()

        config = uvicorn.Config(
            "gateway_project.asgi:application",
            workers=workers,
            loop="uvloop",
            http="gateway_project.server.protocol:GuardedProtocol",
            ws="none",
            lifespan="on",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=bool(settings.GATEWAY_TRUSTED_PROXIES),
            forwarded_allow_ips=[str(network) for network in settings.GATEWAY_TRUSTED_PROXIES],
            backlog=4096,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=settings.GATEWAY_SHUTDOWN_SECONDS,
            timeout_worker_healthcheck=30,
        )
        log_event("serving", host=host, port=listener.getsockname()[1], workers=workers)
        if workers > 1:
            Multiprocess(config, sockets=[listener]).run()
        else:
            # uvicorn raises the signal again once it has shut down, which should be a clean exit.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: sys.exit(0))
            uvicorn.Server(config).run(sockets=[listener])


def _bind(host: str, port: int) -> socket.socket:
    """Bound now, to fail early. It listens only once a worker is ready."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except (OSError, OverflowError) as error:
        raise CommandError(f"Can't listen on {host} port {port}: {error}. Choose another.") from None
    return listener


def _prepare_database() -> None:
    try:
        connection.ensure_connection()
    except DatabaseError:
        raise CommandError("Can't open the database. Check DATABASE_URL, and that it is running.") from None
    if is_migrated():
        install_rules()
    else:
        call_command("migrate", interactive=False, verbosity=0)
    connection.close()
