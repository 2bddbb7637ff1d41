import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings
from django.core.management import BaseCommand, CommandError

from gateway_project.management.arguments import between
from gateway_project.outbound import url_scheme
from gateway_project.rehearsal.loadtest import report as reporting
from gateway_project.rehearsal.loadtest.run import run_load
from gateway_project.rehearsal.private_gateway import scratch_gateway
from gateway_project.rehearsal.standin import MODEL, StandIn, answering
from gateway_project.server.process import raise_open_file_limit


class Command(BaseCommand):
    help = (
        "Measures detection, upstream and total latency on mixed Chinese and English tickets. Without --url "
        "it starts a gateway and a stand-in of its own, which spend no tokens and leave no audit rows."
    )
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--seconds", type=between(float, 0.1, 3600), default=10, help="default: %(default)s")
        add("--clients", type=between(int, 1, 2000), default=8, help="requests at once; default: %(default)s")
        add(
            "--size", type=between(int, 200, 1_000_000), default=1024, help="of a ticket; default: 1024 bytes"
        )
        add("--workers", type=between(int, 1, 64), default=1, help="of its own gateway; default: %(default)s")
        add("--model-seconds", type=between(float, 0, 60), default=0, help="how long the stand-in takes")
        add("--json", type=Path, metavar="FILE", help="also write the result as JSON; - prints it alone")
        add("--chart", type=Path, metavar="FILE", help="also write a chart, as one HTML file")
        add("--url", help="load this running gateway instead, as the caller in LOADTEST_TOKEN")
        add("--model", help="with --url; default: the first of ALLOWED_MODELS")

    def handle(self, *args: Any, **options: Any) -> None:
        for path in filter(None, (options["json"], options["chart"])):
            if path.is_dir() or not path.parent.is_dir():
                raise CommandError(f"{path} must be a file in a folder that exists.")
        raise_open_file_limit()
        sys.setswitchinterval(0.0001)  # The stand-in shares this process.
        with _target(options) as target:
            shape = {name: options[name] for name in ("seconds", "clients", "size")}
            report = run_load(*target, **shape, progress=self._progress)
        self.stderr.write("")

        as_json = msgspec.json.format(msgspec.json.encode(report).decode())
        json_alone = options["json"] == Path("-")
        self.stdout.write(as_json if json_alone else reporting.table(report))
        if options["json"] and not json_alone:
            options["json"].write_text(as_json + "\n")
        if options["chart"]:
            options["chart"].write_text(reporting.chart(report), encoding="utf-8")
        if report.errors:
            raise CommandError(f"{report.errors:,} requests failed.")

    def _progress(self, seconds: float, requests: int, errors: int) -> None:
        ending = "\r" if sys.stderr.isatty() else "\n"
        self.stderr.write(f"{seconds:4.0f} s  {requests:,} requests  {errors:,} errors", str, ending)


@contextmanager
def _target(options: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """The gateway's URL, a caller's token and a model."""
    if url := options["url"]:
        # From the environment, because other users can read a command line.
        token = os.environ.get("LOADTEST_TOKEN")
        model = options["model"] or next(iter(settings.ALLOWED_MODELS), None)
        if not (url_scheme(url) and token and model):
            raise CommandError("--url needs an http(s) URL, a caller's key in LOADTEST_TOKEN, and --model.")
        yield url, token, model
        return
    with (
        StandIn(answering(delay=options["model_seconds"]), record=False) as model,
        scratch_gateway(model.url, workers=options["workers"]) as gateway,
    ):
        yield gateway.url, gateway.reveal_token, MODEL
