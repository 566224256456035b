global:
  scrape_interval: 15s
  evaluation_interval: 30s

rule_files:
  - alerts.yml

# List each replica: a scrape through a load balancer mixes their counters. Workers of one replica are summed for you.
scrape_configs:
  - job_name: guard
    static_configs:
      - targets: ["guard:8080"]
