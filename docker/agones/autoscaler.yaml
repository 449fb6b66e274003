# Keeps rooms free across the Fleet. All three numbers count rooms, not servers.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: kerf
spec:
  fleetName: kerf
  policy:
    type: Counter
    counter:
      key: rooms
      bufferSize: 60  # As many as you open while a node and a Pod start.
      minCapacity: 120
      maxCapacity: 6000
  sync:
    type: FixedInterval
    fixedInterval:
      seconds: 10
