# For `promtool test rules`.
rule_files: [../../alerts.yml]
tests:
  - name: a healthy worker
    interval: 1m
    input_series:
      - { series: 'up{job="reputation", instance="a"}', values: 1x30 }
      - { series: 'process_start_time_seconds{job="reputation", instance="a"}', values: 0x30 }
      - { series: 'reputation_ready{job="reputation", instance="a"}', values: 0 1x29 }
      - { series: 'reputation_events_expired_total{job="reputation", instance="a"}', values: 0x30 }
      - { series: 'reputation_event_lag{job="reputation", instance="a"}', values: 500x30 }
      - { series: 'reputation_scores_age_seconds{job="reputation", instance="a"}', values: 5x30 }
      - { series: 'reputation_pass_failures_total{job="reputation", instance="a"}', values: 0x14 1x15 }
      - { series: 'reputation_events_read_total{job="reputation", instance="a"}', values: 0+100x30 }
      - { series: 'reputation_rejections_total{job="reputation", instance="a"}', values: 0+1x30 }
    promql_expr_test:
      - { expr: 'ALERTS{alertstate="firing"}', eval_time: 30m, exp_samples: [] }

  - name: a worker with every trouble
    interval: 1m
    input_series:
      - { series: 'up{job="reputation", instance="a"}', values: 0x30 }
      - { series: 'process_start_time_seconds{job="reputation", instance="a"}', values: 0+60x30 }
      - { series: 'reputation_ready{job="reputation", instance="a"}', values: 0x26 1 0x2 }
      - { series: 'reputation_events_expired_total{job="reputation", instance="a"}', values: 7x30 }
      - { series: 'reputation_event_lag{job="reputation", instance="a"}', values: 2000000x30 }
      - { series: 'reputation_scores_age_seconds{job="reputation", instance="a"}', values: 0+60x30 }
      - { series: 'reputation_pass_failures_total{job="reputation", instance="a"}', values: 0+1x30 }
      - { series: 'reputation_events_read_total{job="reputation", instance="a"}', values: 0+100x30 }
      - { series: 'reputation_rejections_total{job="reputation", instance="a"}', values: 0+10x30 }
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 30m
        exp_samples: [{ labels: "{}", value: 8 }]
