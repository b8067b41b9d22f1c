# Alerts about Forewarn itself. It sends those about nodes straight to Alertmanager.
groups:
  - name: forewarn-service
    rules:
      - alert: ForewarnDown
        expr: up{job="forewarn"} == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Forewarn does not answer, so no node is watched."}

      - alert: ForewarnNotPredicting
        expr: forewarn_predicting == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Forewarn has no model that raises alerts. Its /healthz says why."}

      - alert: ForewarnFeedQuiet
        expr: forewarn_quiet_feeds > 0
        labels: {severity: critical}
        annotations: {summary: "Logs have stopped reaching Forewarn, so failures may go unseen."}

      - alert: ForewarnSpoolFull
        expr: forewarn_spool_full == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Forewarn refuses new logs. Repair its slowest sink, or free its disk."}

      # Some losses are found at a start, before the first scrape, where increase() cannot see them.
      - alert: ForewarnLosingLogs
        expr: >-
          increase(forewarn_listener_dropped_lines_total[15m]) > 0
          or forewarn_listener_dropped_lines_total > 0 and on (job, instance) time() - process_start_time_seconds < 900
          or increase(forewarn_removed_sink_lost_bytes_total[15m]) > 0
          or forewarn_removed_sink_lost_bytes_total > 0 and on (job, instance) time() - process_start_time_seconds < 900
          or increase(forewarn_spool_damaged_total[15m]) > 0
          or forewarn_spool_damaged_total > 0 and on (job, instance) time() - process_start_time_seconds < 900
        labels: {severity: critical}
        annotations: {summary: "Forewarn has lost log lines. Its log says which and why."}

      - alert: ForewarnTopicLosingLogs
        expr: >-
          sum without (cause) (increase(forewarn_kafka_lost_messages_total[15m])) > 0
          or sum without (cause) (forewarn_kafka_lost_messages_total) > 0 and on (job, instance) time() - process_start_time_seconds < 900
          or forewarn_kafka_overtaken_messages > 0
          or forewarn_kafka_compacted == 1
        labels: {severity: critical}
        annotations: {summary: "Kafka removes lines before Forewarn has read them. Check the topic's retention and cleanup.policy."}

      - alert: ForewarnLosingAlerts
        expr: >-
          increase(forewarn_spool_dropped_alerts_total[15m]) > 0
          or sum without (kind) (increase(forewarn_unstored_total[15m])) > 0
          or sum without (receiver) (increase(forewarn_receiver_dropped_total[15m])) > 0
        labels: {severity: critical}
        annotations: {summary: "A sink or receiver will never get some of Forewarn's alerts. Its log says which."}

      - alert: ForewarnHostsUnwatched
        expr: increase(forewarn_unwatched_lines_total[15m]) > 0
        labels: {severity: critical}
        annotations: {summary: "The logs name more hosts than Forewarn can follow. Look for a sender of made-up names."}

      - alert: ForewarnRefusingSenders
        expr: increase(forewarn_listener_refusals_total{reason=~"denied_sender|denied_user|too_many_clients|too_large"}[15m]) > 0
        labels: {severity: critical}
        annotations: {summary: "Forewarn turns logs away ({{ $labels.reason }}). Its log names the sender."}

      - alert: ForewarnUnverifiedSenders
        expr: increase(forewarn_listener_unverified_senders_total[1h]) > 0
        labels: {severity: warning}
        annotations: {summary: "Some logs predict nothing, since Forewarn cannot tell who sent them. Have the sender keep its socket open."}

      - alert: ForewarnStateDamaged
        expr: >-
          increase(forewarn_errors_total{in="state"}[15m]) > 0
          or forewarn_errors_total{in="state"} > 0 and on (job, instance) time() - process_start_time_seconds < 900
        labels: {severity: warning}
        annotations: {summary: "Some of Forewarn's state was damaged, or cannot be saved. Its /healthz says more."}

      - alert: ForewarnTopicUnkeyed
        expr: increase(forewarn_kafka_flawed_lines_total{flaw="unkeyed"}[30m]) > 0
        labels: {severity: critical}
        annotations: {summary: "Forewarn's Kafka topic is not keyed by node, so predictions are unreliable. Put a relay before the agents."}

      - alert: ForewarnReceiverFailing
        expr: forewarn_receiver_failing == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Forewarn cannot notify {{ $labels.receiver }}."}

      - alert: ForewarnSinkFailing
        expr: forewarn_sink_failing == 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Forewarn cannot deliver to {{ $labels.sink }}, and its spool is filling."}

      - alert: ForewarnDeadLetters
        expr: increase(forewarn_sink_dead_letters_total[1h]) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.sink }} has rejected documents. Mend the cause, then run forewarn resend."}

      - alert: ForewarnSlurmFailing
        expr: forewarn_slurm_failing == 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Slurm does not answer Forewarn, so no node is drained."}

      - alert: ForewarnLagging
        expr: abs(forewarn_lag_seconds) > 60
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Lines reach Forewarn over a minute from their own times. Check the senders, the clocks and timezone."}

      - alert: ForewarnUnparsedLines
        expr: >-
          increase(forewarn_unparsed_lines_total[1h]) / increase(forewarn_lines_total[1h]) > 0.05
          and increase(forewarn_lines_total[1h]) > 1000
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "Over 5% of lines are in a format that Forewarn does not know."}

  - name: forewarn-drift
    interval: 5m
    rules:
      - record: forewarn:caught:increase14d
        expr: sum without (outcome) (increase(forewarn_failures_total{outcome="caught"}[14d]))
      - record: forewarn:failures:increase14d
        expr: sum without (outcome) (increase(forewarn_failures_total{outcome=~"caught|late|missed"}[14d]))
      - record: forewarn:judged_alerts:increase14d
        expr: >-
          forewarn:caught:increase14d + sum without (state) (
            increase(forewarn_alerts_total{state="expired"}[14d]) - increase(forewarn_corrected_alerts_total{state="expired"}[14d]))

      - alert: ForewarnPrecisionDrift
        expr: >-
          forewarn:caught:increase14d / forewarn:judged_alerts:increase14d < forewarn_backtest_precision_ratio - 0.2
          and forewarn:judged_alerts:increase14d >= 20
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "Far more of Forewarn's alerts are false than training estimated. Train it on recent logs."}

      - alert: ForewarnRecallDrift
        expr: >-
          forewarn:caught:increase14d / forewarn:failures:increase14d < forewarn_backtest_recall_ratio - 0.2
          and forewarn:failures:increase14d >= 20
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "Forewarn misses far more failures than training estimated. Train it on recent logs."}

      - alert: ForewarnUnknownPhrases
        expr: >-
          increase(forewarn_unknown_phrase_lines_total[6h]) / increase(forewarn_parsed_lines_total[6h]) > 0.2
          and increase(forewarn_parsed_lines_total[6h]) > 1000
        for: 6h
        labels: {severity: warning}
        annotations: {summary: "Over a fifth of lines are phrases that Forewarn's model has never seen. Train it on recent logs."}
