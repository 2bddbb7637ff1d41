"""Runs deploy/alerts.yml through Prometheus's own rule tester."""

import subprocess
from pathlib import Path

import pytest
import yaml

from tests.harness.programs import program

ALERTS = Path(__file__).parents[3] / "deploy" / "alerts.yml"
EXPOSED = 'pii_gateway_values_total{action="not_onboarded", entry_point="desk", data_class="NAME"}'
REVEALS = 'pii_gateway_reveals_total{entry_point="desk"}'
CALLS = 'pii_gateway_upstream_calls_total{model="m"}'
WEEK = 7 * 24 * 6  # In steps of ten minutes.


def requests(code, status):
    return f'pii_gateway_requests_total{{code="{code}", status="{status}"}}'


def audit_faults(kind):
    return f'pii_gateway_audit_faults_total{{kind="{kind}"}}'


def overhead(**buckets):
    bounds = {"fast": "0.1", "slow": "1", "every": "+Inf"}
    return {
        f'pii_gateway_overhead_seconds_bucket{{le="{bounds[name]}"}}': row for name, row in buckets.items()
    }


# What happens, the series that show it, the minute to look at, and the one alert that must fire by then.
BY_THE_MINUTE = [
    ("the first unprotected value", {EXPOSED: "_x90 1x30"}, 95, "UnprotectedDataLeaves"),
    ("and then a restart", {EXPOSED: "_x90 1 stale"}, 120, "UnprotectedDataLeaves"),
    ("a later one", {EXPOSED: "1x90 2x30"}, 95, "UnprotectedDataLeaves"),
    ("one that is hours old", {EXPOSED: "_x10 1x200"}, 200, None),
    ("a masked value", {EXPOSED.replace("not_onboarded", "replace"): "_x90 1+1x30"}, 95, None),
    ("reveals where there never were any", {REVEALS: "_x90 1+10x30"}, 110, "RevealsSurge"),
    ("all of them before the first scrape", {REVEALS: "_x90 500x30"}, 95, "RevealsSurge"),
    ("a few first reveals", {REVEALS: "_x90 1+1x30"}, 110, None),
    ("old reveals, and a gap in the scrapes", {REVEALS: "500x90 stale _x20 500x90"}, 160, None),
    ("a node is down", {'up{job="pii-gateway"}': "1 0x9"}, 5, "GatewayDown"),
    ("a row is dropped", {audit_faults("row_dropped"): "0 0 1x9"}, 5, "AuditRowsIncomplete"),
    ("a row is forged", {audit_faults("row_unsigned"): "0 0 1x9"}, 5, "AuditRowsUnsigned"),
    ("the disk is full", {audit_faults("write_failed"): "0+240x9"}, 5, "AuditUnwritable"),
    ("sealing has stopped", {"pii_gateway_seal_timestamp_seconds": "0x20"}, 15, "AuditSealsStale"),
    ("sealing keeps up", {"pii_gateway_seal_timestamp_seconds": "0+60x20"}, 15, None),
    ("counting has stopped", {"pii_gateway_roll_up_timestamp_seconds": "0x20"}, 18, "DashboardStale"),
    ("no rules", {requests("rules_unavailable", 503): "1+9x9"}, 8, "GatewayFailing"),
    ("the model fails", {requests("upstream_error", 502): "0+9x20", CALLS: "0+50x20"}, 15, "ModelFailing"),
    ("a filter refuses", {requests("upstream_content_filter", 400): "0+9x20", CALLS: "0+50x20"}, 15, None),
    ("a spent quota", {requests("upstream_quota_exhausted", 502): "_x20 1x9"}, 22, "ProviderRefusesGateway"),
    ("one that was raised", {requests("upstream_quota_exhausted", 502): "1x40"}, 30, None),
    (
        "damaged placeholders",
        {'pii_gateway_bad_placeholders_total{model="m", kind="damaged"}': "0+1x20", CALLS: "0+9x20"},
        15,
        "ModelDamagesPlaceholders",
    ),
    ("an open incident", {"pii_gateway_open_incidents": "0 1x9"}, 5, "CredentialAwaitsRotation"),
    ("slow commits", overhead(fast="0+1x30", slow="0+9x30", every="0+9x30"), 25, "GatewaySlow"),
]
BY_TEN_MINUTES = [
    ("as busy as a week ago", {REVEALS: f"0+50x{WEEK + 20}"}, (WEEK + 20) * 10, None),
    ("far busier", {REVEALS: f"0+5x{WEEK + 10} 6000+500x10"}, (WEEK + 20) * 10, "RevealsSurge"),
    ("idle a week ago", {REVEALS: f"7x{WEEK + 10} 7+50x10"}, (WEEK + 20) * 10, "RevealsSurge"),
]


@pytest.mark.parametrize(("step", "cases"), [("1m", BY_THE_MINUTE), ("10m", BY_TEN_MINUTES)])
def test_each_alert_fires_when_it_should_and_no_other_does(tmp_path, step, cases):
    def test(name, series, minute, alert):
        samples = [{"labels": f'{{alertname="{alert}"}}', "value": 1}] if alert else []
        query = 'count by (alertname) (ALERTS{alertstate="firing"})'
        return {
            "name": name,
            "interval": step,
            "input_series": [{"series": labels, "values": values} for labels, values in series.items()],
            "promql_expr_test": [{"expr": query, "eval_time": f"{minute}m", "exp_samples": samples}],
        }

    tests = {
        "rule_files": [str(ALERTS)],
        "evaluation_interval": step,
        "tests": [test(*case) for case in cases],
    }
    (tmp_path / "tests.yml").write_text(yaml.safe_dump(tests))
    command = [program("promtool"), "test", "rules", tmp_path / "tests.yml"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_every_alert_has_a_case():
    (group,) = yaml.safe_load(ALERTS.read_text())["groups"]
    assert {rule.get("alert") for rule in group["rules"]} == {alert for *_, alert in BY_THE_MINUTE}
