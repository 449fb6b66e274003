# The servers of one version. docs/scaling.md explains each choice, and how to make the Secret.
# To update, make a second Fleet as that page shows. Do not edit one that is running.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: kerf-1
spec:
  # No replicas: the autoscaler sets them.
  # No allocationOverflow: it drains every allocated server before a new one exists, and it has crashed the
  # controller of Agones 1.60.
  scheduling: Packed
  template:
    metadata:
      labels:
        app: kerf  # Allocations select by this, so they find the Fleet of any version.
    spec:
      ports:
        # The admin port is not here, so no node publishes it.
        - name: game
          portPolicy: Dynamic
          containerPort: 7777
          protocol: TCPUDP
      health:
        initialDelaySeconds: 5
        periodSeconds: 5
        failureThreshold: 3
      counters:
        rooms:
          count: 0
          capacity: 60  # Of frenzy, on one core. Measure your own arenas.
        players:
          count: 0
          capacity: 960
      eviction:
        safe: OnUpgrade
      template:
        metadata:
          labels:
            app: kerf
        spec:
          # The drain, the wait for results, and 15 s to stop.
          terminationGracePeriodSeconds: 195
          enableServiceLinks: false
          containers:
            - name: kerf
              image: kerf  # Put your registry and tag here.
              args: [serve]
              env:
                - {name: KERF_LISTEN, value: "0.0.0.0:7777"}
                - {name: KERF_ADMIN_LISTEN, value: "0.0.0.0:7778"}
                - {name: KERF_DATA_DIR, value: /data}
                - {name: KERF_JOIN, value: token}
                - {name: KERF_THREADS, value: "1"}  # The default would count the node's cores.
                - {name: KERF_DRAIN_SECONDS, value: "120"}  # At least your longest round.
                - {name: KERF_COLLECT_SECONDS, value: "60"}
                - {name: KERF_REPLAY_MEGABYTES, value: "1024"}
                - {name: KERF_LOG_FORMAT, value: json}
                - name: KERF_ADMIN_TOKEN
                  valueFrom:
                    secretKeyRef: {name: kerf, key: admin-token}
                - name: KERF_SEAT_KEY
                  valueFrom:
                    secretKeyRef: {name: kerf, key: seat-key}
              # No CPU limit: throttling would stop the ticks for tens of milliseconds at a time.
              resources:
                requests: {cpu: "1", memory: 512Mi}
                limits: {memory: 1Gi}
              securityContext:
                runAsNonRoot: true
                runAsUser: 10001
                runAsGroup: 10001
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
                seccompProfile: {type: RuntimeDefault}
              volumeMounts:
                - {name: data, mountPath: /data}
          volumes:
            - name: data
              emptyDir: {sizeLimit: 4Gi}
