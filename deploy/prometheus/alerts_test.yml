# promtool test rules deploy/prometheus/alerts_test.yml
# Each test lists every alert that fires, so a rule that fires where it should not fails too.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: three requests at night, all of them bad, wake nobody
    interval: 1m
    input_series:
      - &up {series: 'up{job="guard",instance="a"}', values: 1x300}
      - {series: 'guard_responses_total{action="pass",cause="none",policy="p"}', values: 0+10x120 1200x80 1201 1202x50}
      - {series: 'guard_responses_total{action="flag",cause="content",policy="p"}', values: 0x200 1x50}
      - {series: 'guard_confidence_count{model="m",policy="p"}', values: 0+10x120 1200x80 1203x50}
      - {series: 'guard_confidence_sum{model="m",policy="p"}', values: 0+9x120 1080x130}
      - {series: 'guard_upstream_tokens_total{purpose="sample"}', values: 0+1000x120 120000x80 130000x50}
      - {series: 'guard_http_responses_total{source="guard",status="5xx"}', values: &three 0x200 1 2 3x50}
      - {series: 'guard_added_latency_seconds_bucket{policy="p",le="10.0"}', values: 0x250}
      - {series: 'guard_added_latency_seconds_bucket{policy="p",le="20.0"}', values: *three}
      - {series: 'guard_added_latency_seconds_bucket{policy="p",le="+Inf"}', values: *three}
      - {series: 'guard_added_latency_seconds_count{policy="p"}', values: *three}
      - {series: 'guard_findings_total{check="a",policy="p",status="failed"}', values: *three}
      - {series: 'guard_findings_total{check="b",policy="p",status="skipped"}', values: *three}
      - {series: 'guard_store_drops_total{cause="error"}', values: *three}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS[1d])', eval_time: 250m, exp_samples: []}

  - name: a busy, steady proxy is quiet, whatever errors the upstream returns
    interval: 1m
    input_series:
      - *up
      - {series: 'guard_responses_total{action="pass",cause="none",policy="p"}', values: 0+80x250}
      - {series: 'guard_responses_total{action="flag",cause="content",policy="p"}', values: 0+20x250}
      - {series: 'guard_confidence_count{model="m",policy="p"}', values: &hundred 0+100x250}
      - {series: 'guard_confidence_sum{model="m",policy="p"}', values: 0+70x250}
      - {series: 'guard_upstream_tokens_total{purpose="sample"}', values: 0+50000x250}
      - {series: 'guard_upstream_tokens_total{purpose="primary"}', values: 0+1000x180 200000+900000x70}
      - {series: 'guard_http_responses_total{source="upstream",status="5xx"}', values: *hundred}
      - {series: 'guard_http_responses_total{source="guard",status="4xx"}', values: *hundred}
      - {series: 'guard_http_responses_total{source="guard",status="5xx"}', values: 0+2x250}
      - {series: 'guard_added_latency_seconds_bucket{policy="p",le="10.0"}', values: 0+97x250}
      - {series: 'guard_added_latency_seconds_bucket{policy="p",le="20.0"}', values: *hundred}
      - {series: 'guard_added_latency_seconds_bucket{policy="p",le="+Inf"}', values: *hundred}
      - {series: 'guard_added_latency_seconds_count{policy="p"}', values: *hundred}
      - {series: 'guard_findings_total{check="a",policy="p",status="failed"}', values: 0+2x250}
      - {series: 'guard_findings_total{check="a",policy="p",status="skipped"}', values: *hundred}
      - {series: 'guard_findings_total{check="a",policy="p",status="scored"}', values: 0+1x250}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS[1d])', eval_time: 250m, exp_samples: []}

  - name: a target that was never there pages
    interval: 1m
    input_series: [{series: 'up{job="other"}', values: 1x10}]
    promql_expr_test:
      - expr: &firing count by (alertname, severity) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: [{labels: '{alertname="GuardTargetMissing",severity="page"}', value: 1}]

  - name: a restart does not page, and a replica that stays down does
    interval: 1m
    input_series: [*up, {series: 'up{job="guard",instance="b"}', values: 1 0 0 1 1 0x10}]
    promql_expr_test:
      - {expr: *firing, eval_time: 2m, exp_samples: []}
      - expr: *firing
        eval_time: 10m
        exp_samples: [{labels: '{alertname="GuardTargetMissing",severity="page"}', value: 1}]

  - name: our own errors and slow verdicts page
    interval: 1m
    input_series:
      - *up
      - {series: 'guard_http_responses_total{source="upstream",status="2xx"}', values: *hundred}
      - {series: 'guard_http_responses_total{source="guard",status="5xx"}', values: 0+5x30}
      - {series: 'guard_added_latency_seconds_bucket{policy="p",le="10.0"}', values: 0+80x30}
      - {series: 'guard_added_latency_seconds_bucket{policy="p",le="20.0"}', values: *hundred}
      - {series: 'guard_added_latency_seconds_bucket{policy="p",le="+Inf"}', values: *hundred}
      - {series: 'guard_added_latency_seconds_count{policy="p"}', values: *hundred}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="GuardErrors",severity="page"}', value: 1}
          - {labels: '{alertname="GuardSlow",severity="page"}', value: 1}

  - name: worse answers open tickets, also where nothing was ever flagged before
    interval: 1m
    input_series:
      - *up
      - {series: 'guard_responses_total{action="pass",cause="none",policy="p"}', values: *hundred}
      - {series: 'guard_responses_total{action="flag",cause="content",policy="p"}', values: _x180 0+20x70}
      - {series: 'guard_confidence_count{model="m",policy="p"}', values: *hundred}
      - {series: 'guard_confidence_sum{model="m",policy="p"}', values: 0+90x180 16260+60x70}
    promql_expr_test:
      - expr: *firing
        eval_time: 230m
        exp_samples:
          - {labels: '{alertname="GuardFlagsJumped",severity="ticket"}', value: 1}
          - {labels: '{alertname="GuardConfidenceDropped",severity="ticket"}', value: 1}

  - name: a failing check is not a jump in flags
    interval: 1m
    input_series:
      - *up
      - {series: 'guard_responses_total{action="pass",cause="none",policy="p"}', values: *hundred}
      - {series: 'guard_responses_total{action="flag",cause="failure",policy="p"}', values: &late _x180 0+50x70}
      - {series: 'guard_findings_total{check="a",policy="p",status="scored"}', values: *hundred}
      - {series: 'guard_findings_total{check="a",policy="p",status="failed"}', values: *late}
    promql_expr_test:
      - expr: *firing
        eval_time: 230m
        exp_samples: [{labels: '{alertname="GuardCheckFailing",severity="ticket"}', value: 1}]

  - name: an idle check, spend and store drops open tickets
    interval: 1m
    input_series:
      - *up
      - {series: 'guard_responses_total{action="pass",cause="none",policy="p"}', values: *hundred}
      - {series: 'guard_findings_total{check="hallucination",policy="p",status="skipped"}', values: *hundred}
      - {series: 'guard_upstream_tokens_total{purpose="judge"}', values: 0+50000x180 9400000+400000x70}
      - {series: 'guard_store_drops_total{cause="error"}', values: *late}
    promql_expr_test:
      - expr: *firing
        eval_time: 230m
        exp_samples:
          - {labels: '{alertname="GuardCheckAlwaysSkipped",severity="ticket"}', value: 1}
          - {labels: '{alertname="GuardSpendJumped",severity="ticket"}', value: 1}
          - {labels: '{alertname="GuardSpendOverBudget",severity="ticket"}', value: 1}
          - {labels: '{alertname="GuardStoreDropping",severity="ticket"}', value: 1}
