# Every rule but GuardTargetMissing needs a minimum of traffic, so a few requests at night wake nobody.
groups:
  - name: guard-page
    rules:
      - alert: GuardTargetMissing
        expr: up{job="guard"} == 0 or absent(up{job="guard"})
        for: 3m
        labels: {severity: page}
        annotations:
          summary: Prometheus cannot reach the proxy.
          runbook: Check that the process runs and that /healthz answers; apps that use this replica get no replies.

      - alert: GuardErrors
        expr: |
          sum(increase(guard_http_responses_total{source="guard",status="5xx"}[5m]))
            / sum(increase(guard_http_responses_total[5m])) > 0.02
          and sum(increase(guard_http_responses_total{source="guard",status="5xx"}[5m])) >= 5
          and sum(increase(guard_http_responses_total[5m])) >= 20
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Over 2% of requests get an error that the proxy chose.
          runbook: Read the proxy's log. If guard_shed_total rises, add replicas; otherwise run guard doctor.

      - alert: GuardSlow
        expr: |
          histogram_quantile(0.95, sum by (policy, le) (rate(guard_added_latency_seconds_bucket[10m]))) > 10
          and sum by (policy) (increase(guard_added_latency_seconds_count[10m])) >= 50
        for: 10m
        labels: {severity: page}
        annotations:
          summary: One answer in twenty waits over 10 s for its verdict.
          runbook: If the inference queue is full, add cores or replicas; otherwise the samples or a judge are slow.

  - name: guard-ticket
    interval: 1m
    rules:
      - record: policy:guard_judged:increase1h
        expr: sum by (policy) (increase(guard_responses_total{cause!="failure"}[1h]))
      - record: policy:guard_judged:increase_day_before
        expr: sum by (policy) (increase(guard_responses_total{cause!="failure"}[1d] offset 1h))
      - record: policy:guard_stopped:increase1h
        expr: sum by (policy) (increase(guard_responses_total{cause="content"}[1h]))
      - record: policy:guard_stopped:increase_day_before
        expr: |
          sum by (policy) (increase(guard_responses_total{cause="content"}[1d] offset 1h))
          or 0 * policy:guard_judged:increase_day_before

      - alert: GuardFlagsJumped
        expr: |
          policy:guard_stopped:increase1h / policy:guard_judged:increase1h
            > 0.02 + 2 * policy:guard_stopped:increase_day_before / policy:guard_judged:increase_day_before
          and policy:guard_stopped:increase1h >= 10
          and policy:guard_judged:increase1h >= 100
          and policy:guard_judged:increase_day_before >= 100
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: The share of flagged and blocked answers is over twice that of the day before.
          runbook: Read the last hour's flags at /guard/ui, and look for a new model, prompt or threshold.

      - alert: GuardConfidenceDropped
        expr: |
          sum by (model, policy) (increase(guard_confidence_sum[1h]))
            / sum by (model, policy) (increase(guard_confidence_count[1h]))
          < sum by (model, policy) (increase(guard_confidence_sum[1d] offset 1h))
            / sum by (model, policy) (increase(guard_confidence_count[1d] offset 1h)) - 0.1
          and sum by (model, policy) (increase(guard_confidence_count[1h])) >= 100
          and sum by (model, policy) (increase(guard_confidence_count[1d] offset 1h)) >= 100
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Mean confidence is over 0.1 under that of the day before.
          runbook: Label answers in the review queue to see whether they got worse; if not, run guard calibrate again.

      - alert: GuardCheckFailing
        expr: |
          sum by (check, policy) (increase(guard_findings_total{status="failed"}[30m]))
            / sum by (check, policy) (increase(guard_findings_total[30m])) > 0.05
          and sum by (check, policy) (increase(guard_findings_total{status="failed"}[30m])) >= 10
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: A check fails on over 5% of answers, which then get the policy's on_failure.
          runbook: The verdict log gives the cause under failures, and so does /guard/ui?cause=failure.

      - alert: GuardCheckAlwaysSkipped
        expr: |
          sum by (check, policy) (increase(guard_findings_total{status="skipped"}[6h])) >= 200
          unless sum by (check, policy) (increase(guard_findings_total{status=~"scored|partial"}[6h])) > 0
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: A check has applied to no answer for six hours, so it guards nothing.
          runbook: Send what it needs, such as retrieval_context for hallucination, or take it out of the policy.

      - alert: GuardSpendJumped
        expr: |
          sum(increase(guard_upstream_tokens_total{purpose!="primary"}[1h])) / sum(increase(guard_responses_total[1h]))
          > 2 * sum(increase(guard_upstream_tokens_total{purpose!="primary"}[1d] offset 1h))
            / sum(increase(guard_responses_total[1d] offset 1h))
          and sum(increase(guard_responses_total[1h])) >= 100
          and sum(increase(guard_responses_total[1d] offset 1h)) >= 100
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: The guard spends over twice as many tokens an answer as on the day before.
          runbook: See which purpose grew on the dashboard, then lower k or sample_rate, or choose a cheaper profile.

      - alert: GuardSpendOverBudget
        expr: sum(increase(guard_upstream_tokens_total{purpose!="primary"}[1h])) > 10e6
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: The guard spent over 10 million tokens in an hour.
          runbook: Lower sample_rate or choose a cheaper profile. If the spend is expected, put your own budget in this rule.

      - alert: GuardStoreDropping
        expr: sum by (cause) (increase(guard_store_drops_total[15m])) >= 10
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Verdicts are being lost before they reach the store. Chat is not affected.
          runbook: For error, the log names the database's fault. For full, lower store.keep_passed or use PostgreSQL.
