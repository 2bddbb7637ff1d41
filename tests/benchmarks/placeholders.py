"""How a real model drafts on raw values, and through the gateway with each placeholder form.

python -m tests.benchmarks.placeholders http://127.0.0.1:8601/v1/chat/completions MODEL [TASKS] [FORM...]
"""

import os
import sys
from dataclasses import replace

import django
import uvloop

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.conf import settings  # noqa: E402

from gateway_project.rehearsal.model_check import summary  # noqa: E402
from gateway_project.rehearsal.model_check.tasks import drafting_tasks  # noqa: E402
from gateway_project.rehearsal.model_check.trial import Effort, send_tasks, try_form  # noqa: E402

OUTPUT_LIMIT = 400
DEADLINE_SECONDS = 3600  # A model on a CPU is slow.


def main(url, model, count="100", *forms):
    settings.UPSTREAM_DEADLINE_SECONDS = DEADLINE_SECONDS
    provider = replace(
        settings.UPSTREAMS["default"], url=url, models={model: model}, deadline_seconds=DEADLINE_SECONDS
    )
    effort = Effort(drafting_tasks(int(count), ["en"]), OUTPUT_LIMIT, concurrency=50)
    for form in forms or ("raw", "long", "compact"):
        if form == "raw":
            score = uvloop.run(send_tasks(url, "unused", model, effort, lambda _: None, masked=False))
        else:
            score = try_form(provider, model, form, effort, lambda _: None)
        print(score.obstacle or summary.table({form: score}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
