# For `promtool test rules`. Each case has a server in trouble, beside some that only look so.
rule_files: [../../docker/prometheus/alerts.yml]
evaluation_interval: 15s

tests:
  - interval: 15s
    input_series:
      - { series: 'up{job="kerf",instance="bad"}', values: 1x60 0x20 }
      - { series: 'up{job="kerf",instance="restarted"}', values: 1x77 0 0 0 }
      - { series: 'up{job="other",instance="other"}', values: 0x80 }
    promql_expr_test:
      - <<: &firing { expr: 'count by (alertname, instance) (ALERTS{alertstate="firing"})', eval_time: 20m }
        exp_samples:
          - { labels: '{alertname="KerfDown",instance="bad"}', value: 1 }

  - interval: 15s
    input_series:
      - { series: 'kerf_rooms{instance="bad"}', values: 2x80 }
      - { series: 'kerf_ticks_total{instance="bad"}', values: 0+900x40 36000x40 }
      - { series: 'kerf_rooms{instance="busy"}', values: 2x80 }
      - { series: 'kerf_ticks_total{instance="busy"}', values: 0+900x80 }
      - { series: 'kerf_rooms{instance="empty"}', values: 0x80 }
      - { series: 'kerf_ticks_total{instance="empty"}', values: 36000x80 }
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - { labels: '{alertname="KerfStalled",instance="bad"}', value: 1 }

  - interval: 15s
    input_series:
      - { series: 'process_cpu_seconds_total{job="kerf",instance="bad"}', values: 0+1x20 0+1x20 0+1x20 0+1x20 }
      - { series: 'process_cpu_seconds_total{job="kerf",instance="upgraded"}', values: 0+1x30 0+1x30 0+1x30 }
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - { labels: '{alertname="KerfRestarting",instance="bad"}', value: 1 }

  - interval: 15s
    input_series:
      - { series: 'kerf_ticks_total{instance="bad"}', values: 0+1000x80 }
      - { series: 'kerf_late_ticks_total{instance="bad"}', values: 0+11x80 }
      - { series: 'kerf_ticks_total{instance="fine"}', values: 0+1000x80 }
      - { series: 'kerf_late_ticks_total{instance="fine"}', values: 0+9x80 }
      - { series: 'kerf_ticks_total{instance="idle"}', values: 0x80 }
      - { series: 'kerf_late_ticks_total{instance="idle"}', values: 0x80 }
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - { labels: '{alertname="KerfLateTicks",instance="bad"}', value: 1 }

  - interval: 15s
    input_series:
      - { series: 'kerf_worker_load{instance="bad",worker="0"}', values: 0.72x80 }
      - { series: 'kerf_worker_load{instance="bad",worker="1"}', values: 0.9x80 }
      - { series: 'kerf_worker_load{instance="uneven",worker="0"}', values: 0.68x80 }
      - { series: 'kerf_worker_load{instance="uneven",worker="1"}', values: 0.9x80 }
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - { labels: '{alertname="KerfNearlyFull",instance="bad"}', value: 1 }

  - interval: 15s
    input_series:
      - { series: 'kerf_storage_failures_total{instance="bad",what="replay"}', values: 0+3x80 }
      - { series: 'kerf_storage_failures_total{instance="bad",what="result"}', values: 0+1x80 }
      - { series: 'kerf_results_waiting{instance="waiting"}', values: 2x80 }
      - { series: 'kerf_storage_failures_total{instance="mended",what="replay"}', values: 0+3x10 30x70 }
      - { series: 'kerf_results_waiting{instance="mended"}', values: 2x10 0x70 }
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - { labels: '{alertname="KerfStorageFailing",instance="bad"}', value: 1 }
          - { labels: '{alertname="KerfStorageFailing",instance="waiting"}', value: 1 }

  - interval: 15s
    input_series:
      - { series: 'kerf_checkpoints_total{instance="bad"}', values: 0+100x80 }
      - { series: 'kerf_checkpoints_skipped_total{instance="bad"}', values: 0+11x80 }
      - { series: 'kerf_checkpoints_total{instance="fine"}', values: 0+100x80 }
      - { series: 'kerf_checkpoints_skipped_total{instance="fine"}', values: 0+9x80 }
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - { labels: '{alertname="KerfSlowDisk",instance="bad"}', value: 1 }

  - interval: 15s
    input_series:
      - { series: 'kerf_room_failures_total{instance="bad"}', values: 0x70 1x10 }
      - { series: 'kerf_room_failures_total{instance="long_ago"}', values: 0x5 1x75 }
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - { labels: '{alertname="KerfRoomFailed",instance="bad"}', value: 1 }

  - interval: 15s
    input_series:
      - { series: 'kerf_rooms_set_aside_total{instance="bad"}', values: 1x80 }
      - { series: 'kerf_rooms_set_aside_total{instance="fine"}', values: 0x80 }
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - { labels: '{alertname="KerfRoomsNotResumed",instance="bad"}', value: 1 }

  - interval: 15s
    input_series:
      - { series: 'kerf_resyncs_total{instance="bad"}', values: 0x70 6x10 }
      - { series: 'kerf_resyncs_total{instance="fine"}', values: 0x70 4x10 }
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - { labels: '{alertname="KerfDesyncs",instance="bad"}', value: 1 }

  - interval: 15s
    input_series:
      - { series: 'kerf_datagrams_overflowed_total{instance="bad"}', values: 0+30x80 }
      - { series: 'kerf_datagrams_overflowed_total{instance="one_burst"}', values: 0x75 5000x5 }
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - { labels: '{alertname="KerfDatagramsOverflow",instance="bad"}', value: 1 }

  - interval: 15s
    input_series:
      - { series: 'kerf_udp_silent{instance="bad"}', values: 0x60 1x20 }
      - { series: 'kerf_udp_silent{instance="mended"}', values: 1x60 0x20 }
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - { labels: '{alertname="KerfUdpSilent",instance="bad"}', value: 1 }

  - interval: 15s
    input_series:
      - { series: 'kerf_tokens_total{instance="bad"}', values: 0+10x80 }
      - { series: 'kerf_connections_total{instance="bad"}', values: 0+4x80 }
      - { series: 'kerf_tokens_total{instance="fine"}', values: 0+10x80 }
      - { series: 'kerf_connections_total{instance="fine"}', values: 0+6x80 }
      - { series: 'kerf_tokens_total{instance="few"}', values: 0x40 8x40 }
      - { series: 'kerf_connections_total{instance="few"}', values: 0x80 }
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - { labels: '{alertname="KerfTokensUnused",instance="bad"}', value: 1 }
