"""The acceptance criterion on latency: it must have been measured."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from gateway_project.golive.report import Result, check
from gateway_project.golive.stage import Stage
from gateway_project.rehearsal.loadtest.run import run_load
from gateway_project.rehearsal.standin import answering

SECONDS = 2.0
CLIENTS = 4
# The tickets are random, and hold no credential. A rare false alarm must not make the verdict a lottery.
MAX_REFUSED_SHARE = 0.01


@check(
    "latency-measured",
    gettext_lazy("Mixed tickets are answered under load, and their latency is recorded"),
    gettext_lazy("If the errors are 403, a credential rule matches ordinary text. Try it on the test bench."),
)
def latency_measured(stage: Stage, result: Result) -> None:
    stage.model.respond = answering()
    loader = stage.loader
    load = run_load(stage.gateway.url, loader.key, loader.model, seconds=SECONDS, clients=CLIENTS)
    for kind, count in load.errors_by_kind.items():
        if kind != "HTTP 403" or count > MAX_REFUSED_SHARE * load.requests:
            result.fail(_("Requests that got %(outcome)s: %(n)s."), outcome=kind, n=count)
    text = _(
        "%(all)s tickets of 1 KB from %(clients)s clients, and a model that answers at once. Errors: %(n)s."
    )
    result.note(text, all=load.requests, clients=CLIENTS, n=load.errors)
    labels = {"detection": _("Detection"), "upstream": _("Upstream"), "total": _("Total")}
    for name, ms in load.latency.items():
        result.note(f"{labels[name]}: P50 {ms.p50:.2f} ms, P95 {ms.p95:.2f} ms, P99 {ms.p99:.2f} ms")
