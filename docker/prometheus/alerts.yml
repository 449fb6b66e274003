groups:
  - name: kerf
    rules:
      - alert: KerfDown
        expr: up{job="kerf"} == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The admin port does not answer. Read the server's log.

      - alert: KerfStalled
        expr: kerf_rooms > 0 and rate(kerf_ticks_total[1m]) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Rooms are open, but none ticks. Restart the server, and they resume.

      - alert: KerfRestarting
        expr: resets(process_cpu_seconds_total{job="kerf"}[30m]) >= 3
        labels: { severity: warning }
        annotations:
          summary: The server keeps restarting. Read its log, and the kernel's for a lack of memory.

      - alert: KerfUdpSilent
        expr: kerf_udp_silent == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Clients get tokens, but no UDP arrives. Check the public address, the published port and the firewall.

      - alert: KerfTokensUnused
        expr: increase(kerf_tokens_total[15m]) > 2 * increase(kerf_connections_total[15m]) + 10
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Most tokens open no connection. Check the public address, the firewall, and the proxy's WebSockets.

      - alert: KerfLateTicks
        expr: rate(kerf_late_ticks_total[2m]) / rate(kerf_ticks_total[2m]) > 0.01
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Over 1% of ticks are late. There are too many rooms, or the machine is busy with something else.

      - alert: KerfNearlyFull
        expr: min without (worker) (avg_over_time(kerf_worker_load[2m])) > 0.7
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Every worker is over 70% busy. At max-load, new rooms are refused.

      - alert: KerfStorageFailing
        expr: sum without (what) (increase(kerf_storage_failures_total[5m])) > 0 or kerf_results_waiting > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The disk refuses writes, and results may be waiting in memory. Make room before you restart.

      - alert: KerfSlowDisk
        expr: rate(kerf_checkpoints_skipped_total[2m]) > 0.1 * rate(kerf_checkpoints_total[2m])
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The disk is too slow for the checkpoints, so a crash would lose more than a second.

      - alert: KerfRoomFailed
        expr: increase(kerf_room_failures_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: An error has ended a room. The log names it, and its replay is stored.

      - alert: KerfRoomsNotResumed
        expr: kerf_rooms_set_aside_total > 0
        labels: { severity: warning }
        annotations:
          summary: Some rooms could not be resumed at the last start. They are in checkpoints/aside.

      - alert: KerfDesyncs
        expr: increase(kerf_resyncs_total[15m]) > 5
        labels: { severity: warning }
        annotations:
          summary: Clients report that their copies of a room go wrong. Suspect a new build of a client.

      - alert: KerfDatagramsOverflow
        expr: rate(kerf_datagrams_overflowed_total[2m]) > 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The kernel drops datagrams before they are read. Raise net.core.rmem_max on the host.
