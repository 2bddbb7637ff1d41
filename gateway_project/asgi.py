"""What each worker of `manage.py serve` loads."""

import os
import sys

import django

from gateway_project.server.process import harden, stop_with_supervisor

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "gateway_project.settings")
# DRF imports these if it can, for features that we don't use, at a cost of 15 MB.
sys.modules.update(dict.fromkeys({"django.contrib.postgres", "requests"} - set(sys.modules)))  # type: ignore[arg-type]
django.setup()

from gateway_project.checks import require_fit_settings  # noqa: E402
from gateway_project.server.application import Application  # noqa: E402

require_fit_settings()
harden()
stop_with_supervisor()
application = Application()
