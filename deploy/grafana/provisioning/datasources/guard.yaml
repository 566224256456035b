apiVersion: 1
datasources:
  - name: Prometheus
    uid: guard-prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    jsonData:
      timeInterval: 15s
  # Anyone who can log in to Grafana can run SQL as this user. ../../reader.sql makes one that sees no text.
  - name: Verdict store
    uid: guard-store
    type: grafana-postgresql-datasource
    access: proxy
    url: postgres:5432
    user: $GUARD_DB_USER
    secureJsonData:
      password: $GUARD_DB_PASSWORD
    jsonData:
      database: guard
      sslmode: disable
      postgresVersion: 1500
