# Keeps rooms free across the Fleet. All three numbers count rooms, not servers.
#
# Agones gives each server at most 2 allocations a second, however many rooms it has free. So:
#   bufferSize >= rooms per server * ceil(new rooms a second / 2) + new rooms a second * seconds to add a server
# These numbers are for 4 new rooms a second, and 30 seconds to add a server: 60 * 2 + 4 * 30.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: kerf-1
spec:
  fleetName: kerf-1
  policy:
    type: Counter
    counter:
      key: rooms
      bufferSize: 240
      minCapacity: 240
      maxCapacity: 6000
  sync:
    type: FixedInterval
    fixedInterval:
      seconds: 10
