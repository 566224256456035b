# Set the four required variables, in the environment or in deploy/.env, then:
#   docker compose -f deploy/compose.yaml up --build
name: guard

services:
  guard:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [serve, --host, 0.0.0.0, --config, /etc/guard/guard.yaml]
    environment:
      GUARD_UPSTREAM__BASE_URL: ${UPSTREAM_URL:?the base URL that your app uses today}
      GUARD_STORE__URL: postgresql://guard@postgres/guard
      # Outside the URL, a password needs no escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?a password for the verdict store}
      GUARD_ADMIN_TOKEN: ${GUARD_ADMIN_TOKEN:?a token for the console}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - ./config:/etc/guard:ro
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    stop_grace_period: 150s  # longer than limits.drain_s
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: guard
      POSTGRES_DB: guard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?a password for the verdict store}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, guard]
      interval: 5s
      retries: 12
    volumes:
      - postgres:/var/lib/postgresql/data
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    restart: unless-stopped

  grafana:
    image: grafana/grafana:11.6.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?a password for Grafana's admin user}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GUARD_DB_USER: guard
      GUARD_DB_PASSWORD: ${POSTGRES_PASSWORD:?a password for the verdict store}
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/var/lib/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    restart: unless-stopped
    depends_on:
      - prometheus

volumes:
  postgres:
  prometheus:
  grafana:
