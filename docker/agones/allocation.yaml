# Asks for one room: on a server that is in use, or else on a fresh one. Send it with `kubectl create`.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  scheduling: Packed
  selectors:
    - gameServerState: Allocated
      matchLabels:
        app: kerf
      matchExpressions:
        - {key: kerf-drain, operator: NotIn, values: ["true"]}
      counters:
        rooms: {minAvailable: 1}
    - gameServerState: Ready
      matchLabels:
        app: kerf
      matchExpressions:
        - {key: kerf-drain, operator: NotIn, values: ["true"]}
      counters:
        rooms: {minAvailable: 1}
  # The fullest first, so that the others empty and can be scaled away.
  priorities:
    - {type: Counter, key: rooms, order: Ascending}
  counters:
    rooms: {action: Increment, amount: 1}
