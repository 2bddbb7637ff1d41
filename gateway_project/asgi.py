"""What each worker of `manage.py serve` loads."""

import os

import django

from gateway_project.server.process import drain_on_hang_up, harden, stop_with_supervisor

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "gateway_project.settings")
django.setup()

from gateway_project.api import openapi  # noqa: E402
from gateway_project.api.handler import handle_api  # noqa: E402
from gateway_project.checks import require_fit_settings  # noqa: E402
from gateway_project.server.application import Application  # noqa: E402

require_fit_settings()
harden()
drain_on_hang_up()
stop_with_supervisor()
application = Application(handle_api, openapi.document)
