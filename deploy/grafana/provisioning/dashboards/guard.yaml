apiVersion: 1
providers:
  - name: guard
    type: file
    options:
      path: /var/lib/grafana/dashboards
