# promtool test rules rules_test.yml
rule_files: [rules.yml]
evaluation_interval: 5m

tests:
  - name: trouble that lasts fires, and a moment of it does not
    interval: 5m
    input_series:
      - {series: 'up{instance="good",job="forewarn"}', values: 1 0 1x4}
      - {series: 'up{instance="bad",job="forewarn"}', values: 0x6}
      - {series: 'forewarn_predicting{instance="good"}', values: 1 0 1x4}
      - {series: 'forewarn_predicting{instance="bad"}', values: 0x6}
      - {series: 'forewarn_quiet_feeds{instance="good"}', values: 0x6}
      - {series: 'forewarn_quiet_feeds{instance="bad"}', values: 1x6}
      - {series: 'forewarn_spool_full{instance="good"}', values: 0 1 0x4}
      - {series: 'forewarn_spool_full{instance="bad"}', values: 1x6}
      - {series: 'forewarn_receiver_failing{instance="good",receiver="pager"}', values: 0 1 0x4}
      - {series: 'forewarn_receiver_failing{instance="bad",receiver="pager"}', values: 1x6}
      - {series: 'forewarn_sink_failing{instance="good",sink="search"}', values: 1 1 0x4}
      - {series: 'forewarn_sink_failing{instance="bad",sink="search"}', values: 1x6}
      - {series: 'forewarn_slurm_failing{instance="good"}', values: 1 1 0x4}
      - {series: 'forewarn_slurm_failing{instance="bad"}', values: 1x6}
      - {series: 'forewarn_lag_seconds{instance="good"}', values: 900 900 2x4}
      - {series: 'forewarn_lag_seconds{instance="bad"}', values: -3600x6}
    alert_rule_test:
      - eval_time: 5m
        alertname: ForewarnDown
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad, job: forewarn}
            exp_annotations: {summary: "Forewarn does not answer, so no node is watched."}
      - eval_time: 5m
        alertname: ForewarnNotPredicting
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: "Forewarn has no model that raises alerts. Its /healthz says why."}
      - eval_time: 5m
        alertname: ForewarnFeedQuiet
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: "Logs have stopped reaching Forewarn, so failures may go unseen."}
      - eval_time: 5m
        alertname: ForewarnSpoolFull
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: "Forewarn refuses new logs. Repair its slowest sink, or free its disk."}
      - eval_time: 5m
        alertname: ForewarnReceiverFailing
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad, receiver: pager}
            exp_annotations: {summary: "Forewarn cannot notify pager."}
      - {eval_time: 5m, alertname: ForewarnSinkFailing}
      - eval_time: 10m
        alertname: ForewarnSinkFailing
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, sink: search}
            exp_annotations: {summary: "Forewarn cannot deliver to search, and its spool is filling."}
      - eval_time: 10m
        alertname: ForewarnSlurmFailing
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: "Slurm does not answer Forewarn, so no node is drained."}
      - eval_time: 15m
        alertname: ForewarnLagging
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: "Lines reach Forewarn over a minute from their own times. Check the senders, the clocks and timezone."}

  - name: an unkeyed topic fires and then clears, and a lesser flaw does not
    interval: 5m
    input_series:
      - {series: 'forewarn_kafka_flawed_lines_total{instance="good",flaw="unkeyed"}', values: 0x12}
      - {series: 'forewarn_kafka_flawed_lines_total{instance="good",flaw="uncounted"}', values: 0+9x12}
      - {series: 'forewarn_kafka_flawed_lines_total{instance="bad",flaw="unkeyed"}', values: 0 0 7x10}
    alert_rule_test:
      - eval_time: 10m
        alertname: ForewarnTopicUnkeyed
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad, flaw: unkeyed}
            exp_annotations: {summary: "Forewarn's Kafka topic is not keyed by node, so predictions are unreliable. Put a relay before the agents."}
      - {eval_time: 45m, alertname: ForewarnTopicUnkeyed}

  - name: a loss fires and then clears, and a restart is no loss
    interval: 5m
    input_series:
      - {series: 'forewarn_spool_damaged_total{instance="good"}', values: 3 3 0x12}
      - {series: 'forewarn_spool_damaged_total{instance="bad"}', values: 0x14}
      - {series: 'forewarn_listener_dropped_lines_total{instance="good"}', values: 0x14}
      - {series: 'forewarn_listener_dropped_lines_total{instance="bad"}', values: 0 0 7x12}
      - {series: 'forewarn_sink_dead_letters_total{instance="good",sink="search"}', values: 5x14}
      - {series: 'forewarn_sink_dead_letters_total{instance="bad",sink="search"}', values: 0 0 1x12}
      - {series: 'forewarn_lines_total{instance="good"}', values: 0+20x14}
      - {series: 'forewarn_lines_total{instance="bad"}', values: 0+1000x14}
      - {series: 'forewarn_unparsed_lines_total{instance="good"}', values: 0+10x14}
      - {series: 'forewarn_unparsed_lines_total{instance="bad"}', values: 0+100x14}
    alert_rule_test:
      - eval_time: 10m
        alertname: ForewarnLosingLogs
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: "Forewarn has lost log lines. Its log says which and why."}
      - {eval_time: 40m, alertname: ForewarnLosingLogs}
      - eval_time: 10m
        alertname: ForewarnDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, sink: search}
            exp_annotations: {summary: "search has rejected documents. Mend the cause, then run forewarn resend."}
      - eval_time: 1h
        alertname: ForewarnUnparsedLines
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: "Over 5% of lines are in a format that Forewarn does not know."}

  - name: each kind of loss fires
    interval: 5m
    input_series:
      - {series: 'forewarn_kafka_lost_messages_total{instance="good",cause="retention"}', values: 7x12}
      - {series: 'forewarn_kafka_lost_messages_total{instance="lost",cause="retention"}', values: 0 0 7x10}
      - {series: 'forewarn_kafka_overtaken_messages{instance="behind"}', values: 0 0 9 0x9}
      - {series: 'forewarn_kafka_compacted{instance="compacted"}', values: 0 0 1 0x9}
      - {series: 'forewarn_spool_dropped_alerts_total{instance="reserve"}', values: 0 0 7x10}
      - {series: 'forewarn_unstored_total{instance="disk",kind="alert"}', values: 0 0 7x10}
      - {series: 'forewarn_receiver_dropped_total{instance="pager",receiver="pager"}', values: 0 0 7x10}
      - {series: 'forewarn_unwatched_lines_total{instance="bad"}', values: 0 0 7x10}
      - {series: 'forewarn_listener_refusals_total{instance="bad",reason="denied_user"}', values: 0 0 7x10}
      - {series: 'forewarn_listener_refusals_total{instance="good",reason="not_logs"}', values: 0 0 7x10}
      - {series: 'forewarn_listener_unverified_senders_total{instance="bad"}', values: 0 0 7x10}
    alert_rule_test:
      - eval_time: 10m
        alertname: ForewarnTopicLosingLogs
        exp_alerts:
          - exp_labels: {severity: critical, instance: lost}
            exp_annotations: {summary: "Kafka removes lines before Forewarn has read them. Check the topic's retention and cleanup.policy."}
          - exp_labels: {severity: critical, instance: behind}
            exp_annotations: {summary: "Kafka removes lines before Forewarn has read them. Check the topic's retention and cleanup.policy."}
          - exp_labels: {severity: critical, instance: compacted}
            exp_annotations: {summary: "Kafka removes lines before Forewarn has read them. Check the topic's retention and cleanup.policy."}
      - {eval_time: 40m, alertname: ForewarnTopicLosingLogs}
      - eval_time: 10m
        alertname: ForewarnLosingAlerts
        exp_alerts:
          - exp_labels: {severity: critical, instance: reserve}
            exp_annotations: {summary: "A sink or receiver will never get some of Forewarn's alerts. Its log says which."}
          - exp_labels: {severity: critical, instance: disk}
            exp_annotations: {summary: "A sink or receiver will never get some of Forewarn's alerts. Its log says which."}
          - exp_labels: {severity: critical, instance: pager}
            exp_annotations: {summary: "A sink or receiver will never get some of Forewarn's alerts. Its log says which."}
      - eval_time: 10m
        alertname: ForewarnHostsUnwatched
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: "The logs name more hosts than Forewarn can follow. Look for a sender of made-up names."}
      - eval_time: 10m
        alertname: ForewarnRefusingSenders
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad, reason: denied_user}
            exp_annotations: {summary: "Forewarn turns logs away (denied_user). Its log names the sender."}
      - eval_time: 10m
        alertname: ForewarnUnverifiedSenders
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: "Some logs predict nothing, since Forewarn cannot tell who sent them. Have the sender keep its socket open."}

  - name: a loss that is found at the start fires and then clears
    interval: 5m
    input_series:
      - {series: 'process_start_time_seconds{instance="bad"}', values: 0x6}
      - {series: 'forewarn_spool_damaged_total{instance="bad"}', values: 1x6}
      - {series: 'process_start_time_seconds{instance="killed"}', values: 0x6}
      - {series: 'forewarn_listener_dropped_lines_total{instance="killed"}', values: 777x6}
      - {series: 'process_start_time_seconds{instance="removed"}', values: 0x6}
      - {series: 'forewarn_removed_sink_lost_bytes_total{instance="removed"}', values: 4096x6}
      - {series: 'forewarn_kafka_lost_messages_total{instance="bad",cause="retention"}', values: 9x6}
      - {series: 'forewarn_errors_total{instance="bad",in="state"}', values: 1x6}
    alert_rule_test:
      - eval_time: 5m
        alertname: ForewarnLosingLogs
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: "Forewarn has lost log lines. Its log says which and why."}
          - exp_labels: {severity: critical, instance: killed}
            exp_annotations: {summary: "Forewarn has lost log lines. Its log says which and why."}
          - exp_labels: {severity: critical, instance: removed}
            exp_annotations: {summary: "Forewarn has lost log lines. Its log says which and why."}
      - eval_time: 5m
        alertname: ForewarnTopicLosingLogs
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: "Kafka removes lines before Forewarn has read them. Check the topic's retention and cleanup.policy."}
      - eval_time: 5m
        alertname: ForewarnStateDamaged
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, in: state}
            exp_annotations: {summary: "Some of Forewarn's state was damaged, or cannot be saved. Its /healthz says more."}
      - {eval_time: 20m, alertname: ForewarnLosingLogs}
      - {eval_time: 20m, alertname: ForewarnStateDamaged}

  - name: drift needs enough cases, and outages count for nothing
    interval: 5m
    input_series:
      - {series: 'forewarn_backtest_precision_ratio{instance="good"}', values: 0.9x99}
      - {series: 'forewarn_backtest_precision_ratio{instance="few"}', values: 0.9x99}
      - {series: 'forewarn_backtest_precision_ratio{instance="bad"}', values: 0.9x99}
      - {series: 'forewarn_backtest_recall_ratio{instance="good"}', values: 0.8x99}
      - {series: 'forewarn_backtest_recall_ratio{instance="few"}', values: 0.8x99}
      - {series: 'forewarn_backtest_recall_ratio{instance="bad"}', values: 0.8x99}
      - {series: 'forewarn_failures_total{instance="good",outcome="caught"}', values: 0 40x98}
      - {series: 'forewarn_failures_total{instance="few",outcome="caught"}', values: 0 1x98}
      - {series: 'forewarn_failures_total{instance="bad",outcome="caught"}', values: 0 10x98}
      - {series: 'forewarn_failures_total{instance="good",outcome="missed"}', values: 0 12x98}
      - {series: 'forewarn_failures_total{instance="few",outcome="missed"}', values: 0 4x98}
      - {series: 'forewarn_failures_total{instance="bad",outcome="missed"}', values: 0 20x98}
      - {series: 'forewarn_failures_total{instance="good",outcome="outage"}', values: 0 900x98}
      - {series: 'forewarn_alerts_total{instance="good",state="cancelled"}', values: 0 900x98}
      - {series: 'forewarn_alerts_total{instance="good",state="expired"}', values: 0 6x98}
      - {series: 'forewarn_alerts_total{instance="few",state="expired"}', values: 0 4x98}
      - {series: 'forewarn_alerts_total{instance="bad",state="expired"}', values: 0 15x98}
      - {series: 'forewarn_corrected_alerts_total{instance="good",state="expired"}', values: 0x99}
      - {series: 'forewarn_corrected_alerts_total{instance="few",state="expired"}', values: 0x99}
      - {series: 'forewarn_corrected_alerts_total{instance="bad",state="expired"}', values: 0x99}
      # Most of its expired alerts proved right when a lagging file was read.
      - {series: 'forewarn_backtest_precision_ratio{instance="lagging"}', values: 0.9x99}
      - {series: 'forewarn_failures_total{instance="lagging",outcome="caught"}', values: 0 40x98}
      - {series: 'forewarn_alerts_total{instance="lagging",state="expired"}', values: 0 36x98}
      - {series: 'forewarn_corrected_alerts_total{instance="lagging",state="expired"}', values: 0 30x98}
      - {series: 'forewarn_parsed_lines_total{instance="good"}', values: 0+1000x99}
      - {series: 'forewarn_parsed_lines_total{instance="bad"}', values: 0+1000x99}
      - {series: 'forewarn_unknown_phrase_lines_total{instance="good"}', values: 0+20x99}
      - {series: 'forewarn_unknown_phrase_lines_total{instance="bad"}', values: 0+300x99}
    alert_rule_test:
      - eval_time: 2h
        alertname: ForewarnPrecisionDrift
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: "Far more of Forewarn's alerts are false than training estimated. Train it on recent logs."}
      - eval_time: 2h
        alertname: ForewarnRecallDrift
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: "Forewarn misses far more failures than training estimated. Train it on recent logs."}
      - {eval_time: 2h, alertname: ForewarnUnknownPhrases}
      - eval_time: 7h
        alertname: ForewarnUnknownPhrases
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: "Over a fifth of lines are phrases that Forewarn's model has never seen. Train it on recent logs."}
