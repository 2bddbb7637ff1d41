"""The entry point of `manage.py` and of the `pii-gateway` script."""

import os
import sys
import tempfile

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "gateway_project.settings")
    # Requests are small, and BLAS threads would only spin against the event loop.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    os.umask(0o077)  # The database holds samples and sessions, even in a folder that others can read.
    if sys.argv[1:2] != ["demo"]:
        execute_from_command_line(sys.argv)
        return
    # Loading the settings makes the data folder, and the demo must leave the real one alone.
    with tempfile.TemporaryDirectory(prefix="pii-gateway-") as scratch:
        os.environ.update(GATEWAY_DATA_DIR=scratch, GATEWAY_ENV_FILE=os.devnull, DATABASE_URL="")
        execute_from_command_line(sys.argv)
