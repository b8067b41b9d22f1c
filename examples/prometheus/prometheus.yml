rule_files:
  - rules.yml

scrape_configs:
  - job_name: forewarn # rules.yml looks for this name
    scrape_interval: 30s
    static_configs:
      - targets: ["127.0.0.1:24280"]
    # Where the monitor has a token and TLS:
    # scheme: https
    # authorization: {credentials_file: /etc/prometheus/forewarn.token}
