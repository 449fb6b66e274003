# How a backend reaches the servers. Its Pods take this ServiceAccount, and the label kerf-backend: "true".
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kerf-backend
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kerf-backend
rules:
  - apiGroups: [allocation.agones.dev]
    resources: [gameserverallocations]
    verbs: [create]
  - apiGroups: [agones.dev]
    resources: [gameservers]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kerf-backend
subjects:
  - {kind: ServiceAccount, name: kerf-backend}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: kerf-backend}
---
# Anyone may reach the game port, and only backends the admin port.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: kerf
spec:
  podSelector:
    matchLabels: {app: kerf}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {protocol: UDP, port: 7777}
        - {protocol: TCP, port: 7777}
    - from:
        - podSelector:
            matchLabels: {kerf-backend: "true"}
      ports:
        - {protocol: TCP, port: 7778}
---
# This name resolves to every server's Pod, for Prometheus and the load test. It balances nothing.
apiVersion: v1
kind: Service
metadata:
  name: kerf-servers
spec:
  clusterIP: None
  selector: {app: kerf}
  ports:
    - {name: admin, port: 7778}
