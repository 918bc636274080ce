# Prometheus alert rules. Scrape each worker's /metrics under the job name `reputation`.
groups:
  - name: reputation
    rules:
      - alert: ReputationNoWorker
        expr: absent(up{job="reputation"} == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No worker is running. Events wait in Kafka for as long as it keeps them.

      # Over a window, since a worker that stalls exits, and is ready for a moment after each restart.
      - alert: ReputationWorkerNotReady
        expr: avg_over_time(reputation_ready[5m]) < 0.5
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} is not ready. Its /readyz says why."

      - alert: ReputationWorkerRestarting
        expr: changes(process_start_time_seconds{job="reputation"}[15m]) >= 3
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} keeps exiting. The last line of its log says why."

      - alert: ReputationEventsExpired
        # The second part is for a loss at start-up, which is counted before the first scrape.
        expr: >-
          increase(reputation_events_expired_total[1h]) > 0
          or (reputation_events_expired_total > 0 and on (job, instance) time() - process_start_time_seconds < 3600)
        labels: { severity: critical }
        annotations:
          summary: Kafka deleted events before any worker had read them.

      - alert: ReputationFallingBehind
        expr: sum(reputation_event_lag) > 100000 or sum(reputation_ledger_lag) > 1000
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The workers are not keeping up with the events.

      - alert: ReputationScoresStale
        expr: max by (instance) (reputation_scores_age_seconds) > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "A change has waited more than five minutes for its pass on {{ $labels.instance }}."

      - alert: ReputationPassesFailing
        expr: increase(reputation_pass_failures_total[5m]) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Passes keep failing on {{ $labels.instance }}. `reputation status` says why."

      - alert: ReputationEventsRejected
        expr: sum(rate(reputation_rejections_total[10m])) > 0.05 * sum(rate(reputation_events_read_total[10m]))
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: More than one event in twenty is rejected. `reputation watch --rejected` says why.
