# Each Pod of this Job plays the backend and the players of one server, and prints kerf-sim's figures.
apiVersion: batch/v1
kind: Job
metadata:
  name: kerf-load-test
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  backoffLimit: 0
  activeDeadlineSeconds: 900
  ttlSecondsAfterFinished: 3600
  template:
    metadata:
      labels:
        kerf-backend: "true"
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: kerf-sim
          image: kerf  # Put your registry and tag here.
          command: [bash, -euc]
          args:
            - |
              mapfile -t pods < <(getent ahosts "$SERVERS" | cut -d ' ' -f 1 | sort -u)
              if [ "${#pods[@]}" = 0 ]; then echo "$SERVERS names no server" >&2; exit 2; fi
              pod=${pods[JOB_COMPLETION_INDEX % ${#pods[@]}]}
              if [[ $pod == *:* ]]; then pod="[$pod]"; fi
              exec kerf-sim --server "http://$pod:$GAME_PORT" --admin "http://$pod:$ADMIN_PORT" \
                --metrics "http://$pod:$ADMIN_PORT/metrics" --arena "$ARENA" --clients "$CLIENTS" \
                --duration "$DURATION" --json -
          env:
            - {name: SERVERS, value: kerf-servers}
            - {name: GAME_PORT, value: "7777"}
            - {name: ADMIN_PORT, value: "7778"}
            - {name: ARENA, value: frenzy}
            # A server takes 64 from one address. For more, add the Job's addresses to its KERF_EXEMPT.
            - {name: CLIENTS, value: "56"}
            - {name: DURATION, value: "120"}
            - name: KERF_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: {name: kerf, key: admin-token}
          resources:
            requests: {cpu: "1", memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
