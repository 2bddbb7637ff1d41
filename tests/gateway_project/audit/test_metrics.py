import re
from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from gateway_project.audit import instruments, metrics
from gateway_project.rehearsal.standin import MODEL, answering
from tests.gateway_project.audit.records import answered, blocked
from tests.harness.gateway import chat_body, wait_until
from tests.harness.models import PHONE, TICKET, echo

TOKEN = "scrape-" * 5
AUTHORIZED = {"Authorization": f"Bearer {TOKEN}"}


def samples(text, name, **labels):
    every = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    return [s.value for s in every if s.name == f"pii_gateway_{name}" and labels.items() <= s.labels.items()]


@pytest.fixture
def scrape(settings, rf):
    settings.METRICS_TOKEN = TOKEN
    metrics.instruments.cache_clear()
    yield lambda headers=AUTHORIZED: metrics.metrics_view(rf.get("/metrics", headers=headers))
    metrics.instruments.cache_clear()


@pytest.mark.parametrize(
    "header", ["", "Bearer", "Bearer ", f"Basic {TOKEN}", f"Bearer {TOKEN}x", "Bearer é"]
)
def test_a_scrape_needs_the_token(scrape, header):
    assert scrape({"Authorization": header}).status_code == 401


def test_without_a_token_there_are_no_metrics(scrape, settings):
    settings.METRICS_TOKEN = ""
    metrics.observe(answered())
    assert scrape({"Authorization": "Bearer "}).status_code == 404


def test_labels_are_bounded_and_hold_nothing_from_a_caller(scrape, monkeypatch):
    monkeypatch.setattr(instruments, "LABEL_VALUES", 3)
    metrics.observe(answered(entry_point=PHONE, status=403, error="entry_point_closed"))
    metrics.observe(answered(tenant=PHONE, model=PHONE, error=PHONE))
    for number in range(10):
        metrics.observe(answered(entry_point=f"desk-{number}"))
    text = scrape().content.decode()
    assert PHONE not in text
    assert set(re.findall('entry_point="(.*?)"', text)) == {"", "default", "desk-0", "desk-1", "other"}
    assert sum(samples(text, "requests_total")) == 12


def test_providers_and_tokens_are_counted(scrape):
    metrics.observe(answered(providers=["cn", "us"], prompt_tokens=90, completion_tokens=7))
    metrics.observe(answered(providers=["cn"], prompt_tokens=10, status=502, error="placeholder_damaged"))
    text = scrape().content.decode()
    for provider, outcome in ("cn", "failed_over"), ("us", "answered"), ("cn", "error"):
        assert samples(text, "provider_calls_total", provider=provider, outcome=outcome) == [1]
    assert samples(text, "tokens_total", caller="crm", model=MODEL, kind="prompt") == [100]
    assert samples(text, "tokens_total", caller="crm", model=MODEL, kind="completion") == [7]


def test_every_series_in_the_alerts_and_the_docs_exists(scrape):
    metrics.observe(answered(revealed=True))
    metrics.observe(blocked())
    served = set(re.findall(r"pii_gateway_\w+", scrape().content.decode()))
    for path in ("deploy/alerts.yml", "docs/metrics.md"):
        named = set(re.findall(r"pii_gateway_\w+", (Path(__file__).parents[3] / path).read_text()))
        assert named and named <= served


def test_every_worker_reports_the_sum_of_all(start_gateway, upstream):
    gateway = start_gateway(workers=2, METRICS_TOKEN=TOKEN)
    wait_until(lambda: gateway.log().count("release_loaded") == 2, 60)
    # A new connection each time, so that both workers get some.
    fresh = httpx.Client(base_url=gateway.url, headers={"Connection": "close"}, trust_env=False, timeout=60)

    def post(token):
        fresh.post(
            "/v1/chat/completions", json=chat_body(TICKET), headers={"Authorization": f"Bearer {token}"}
        )

    for token in [gateway.masked_token] * 30 + [gateway.reveal_token] * 10 + ["wrong"]:
        post(token)
    upstream.respond = answering(lambda received: echo(received).replace("]]", "", 1))
    post(gateway.reveal_token)

    def scraped():
        return fresh.get("/metrics", headers=AUTHORIZED).text

    wait_until(lambda: samples(scraped(), "bad_placeholders_total", model=MODEL, kind="damaged") == [1])
    for text in [scraped() for _ in range(6)]:
        assert samples(text, "requests_total", entry_point="default", status="200") == [40]
        assert samples(text, "requests_total", code="invalid_api_key") == [1]
        assert samples(text, "reveals_total") == [10]
        assert samples(text, "values_total", data_class="PHONE", action="replace") == [41]
        assert samples(text, "upstream_seconds_count", model=MODEL) == [41]
    wait_until(lambda: any(samples(scraped(), "roll_up_timestamp_seconds")))
