# Example Prometheus alerts. They expect a scrape job named pii-gateway: see docs/metrics.md.
#
# increase() can't see the events that create a series, because it has no earlier sample to subtract. Where
# the first event matters, a rule adds the series that were not there before: `... unless ... offset`.
groups:
  - name: pii-gateway
    rules:
      - alert: GatewayDown
        expr: up{job="pii-gateway"} == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} can't be scraped."

      - alert: AuditUnwritable
        expr: sum by (instance) (increase(pii_gateway_audit_faults_total{kind="write_failed"}[2m])) > 0
        for: 3m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} can't write its audit, and answers 503."
          remedy: Check the database and its disk. Don't restart the gateway, which holds the unwritten rows.

      - alert: AuditRowsIncomplete
        expr: sum by (instance, kind) (increase(pii_gateway_audit_faults_total{kind=~"row_refused|row_dropped"}[15m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} could not keep the whole row of some failed requests ({{ $labels.kind }})."
          remedy: None of them got an answer. Their request IDs are in the log.

      - alert: AuditRowsUnsigned
        expr: sum(increase(pii_gateway_audit_faults_total{kind="row_unsigned"}[1h])) > 0
        labels: {severity: page}
        annotations:
          summary: The audit or the change log has new rows that the gateway did not sign.
          remedy: Run verify_audit. Someone wrote to the database, or the nodes differ in AUDIT_SEAL_KEY.

      - alert: AuditSealsStale
        expr: time() - max(pii_gateway_seal_timestamp_seconds) > 120
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: New rows of the audit are not being sealed.
          remedy: Look for job_failing in the log, and run verify_audit.

      - alert: GatewayFailing
        expr: |
          sum by (code) (rate(pii_gateway_requests_total{code=~"rules_unavailable|detection_failed|identity_unavailable|rate_limit_unavailable|overloaded|internal_error"}[2m])) > 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "Callers keep getting {{ $labels.code }}."

      - alert: ModelFailing
        expr: |
          sum(rate(pii_gateway_requests_total{code=~"upstream_.*", status!="400"}[5m]))
            / sum(rate(pii_gateway_upstream_calls_total[5m])) > 0.05
        for: 10m
        labels: {severity: page}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls to the model fail."

      - alert: ProviderRefusesGateway
        expr: |
          sum by (code) (
            (pii_gateway_requests_total{code=~"upstream_key_rejected|upstream_quota_exhausted"}
              unless last_over_time(pii_gateway_requests_total[1h] offset 10m))
            or increase(pii_gateway_requests_total{code=~"upstream_key_rejected|upstream_quota_exhausted"}[10m])
          ) > 0
        labels: {severity: page}
        annotations:
          summary: "Callers get {{ $labels.code }}, and trying again can't help."
          remedy: Replace the provider's key, or raise its quota. The audit's rows name the provider.

      - alert: ModelDamagesPlaceholders
        expr: |
          sum by (model) (increase(pii_gateway_bad_placeholders_total{kind!="truncated"}[1h]))
            / sum by (model) (increase(pii_gateway_upstream_calls_total[1h])) > 0.02
          and sum by (model) (increase(pii_gateway_upstream_calls_total[1h])) > 50
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.model }} damages a placeholder in {{ $value | humanizePercentage }} of its replies."
          remedy: Keep GATEWAY_PLACEHOLDER_INSTRUCTION on, lower the temperature, or use another model.

      - alert: CredentialAwaitsRotation
        expr: max(pii_gateway_open_incidents) > 0
        labels: {severity: ticket}
        annotations:
          summary: "{{ $value }} blocked credentials await rotation."
          remedy: Rotate each, then close it under Audit > Rotation incidents.

      - alert: UnprotectedDataLeaves
        expr: |
          sum by (entry_point, data_class) (
            (max_over_time(pii_gateway_values_total{action="not_onboarded"}[1h])
              unless pii_gateway_values_total offset 1h)
            or increase(pii_gateway_values_total{action="not_onboarded"}[1h])
          ) > 0
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.entry_point }} sends {{ $labels.data_class }} values to the model unmasked."
          remedy: Classify the class in the inventory, or silence this pair if the exposure is accepted.

      - record: entry_point:reveals:increase1h
        expr: |
          sum by (entry_point) (
            (max_over_time(pii_gateway_reveals_total[1h])
              unless last_over_time(pii_gateway_reveals_total[1d] offset 1h))
            or increase(pii_gateway_reveals_total[1h])
          )

      # With `unless`, an entry point that had no reveals a week ago surges too.
      - alert: RevealsSurge
        expr: |
          entry_point:reveals:increase1h > 100
          unless entry_point:reveals:increase1h
            <= 5 * sum by (entry_point) (increase(pii_gateway_reveals_total[1h] offset 1w))
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.entry_point }} reveals over five times as often as at this hour last week."

      - alert: GatewaySlow
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(pii_gateway_overhead_seconds_bucket[5m]))) > 0.1
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} adds {{ $value | humanizeDuration }} at P99."
          remedy: Add workers, or check the database's commit latency.

      - alert: DashboardStale
        expr: time() - max(pii_gateway_roll_up_timestamp_seconds) > 600
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: The dashboard and the reveal register are more than ten minutes behind.
          remedy: Look for job_failing in the log.
