from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.core.management import BaseCommand

from gateway_project.rehearsal import demo
from gateway_project.rehearsal.private_gateway import is_listening, scratch_gateway
from gateway_project.rehearsal.standin import StandIn, answering


class Command(BaseCommand):
    help = "Shows the gateway at work with a stand-in model, then keeps serving. It uses no real data."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8080, help="default: %(default)s, or any if taken")
        parser.add_argument("--stream", action="store_true", help="switch streaming on, and show a stream")

    def handle(self, *args: Any, port: int, stream: bool, **options: Any) -> None:
        print(
            "Starting pii-gateway on loopback. The model is a stand-in that fills in a template.", flush=True
        )
        port = 0 if is_listening(port) else port
        with (
            suppress(KeyboardInterrupt),
            StandIn(answering(pause=0.06)) as model,
            scratch_gateway(model.url, port=port, GATEWAY_STREAMING=str(stream)) as gateway,
        ):
            demo.show_requests(gateway, model, stream)
            model.record = False
            demo.show_how_to_go_on(gateway, demo.add_users(gateway), stream)
            gateway.process.wait()
