apiVersion: 1
providers:
  - name: kerf
    type: file
    options:
      path: /etc/grafana/dashboards
