# Forewarn's agent. docs/configuration.md, in the manual, has every key. After a change:
#   runuser -u forewarn -- forewarn check --config /etc/forewarn/forewarn.yaml
#   systemctl reload forewarn

# model: /var/lib/forewarn/model    # written by "forewarn train"; without it, the starter is used
timezone: Local                     # of lines that name none
state_dir: /var/lib/forewarn/agent

listen:
  forward:
    - address: 127.0.0.1:24224
  syslog:
    - address: 127.0.0.1:5140

sinks:
  - file:
      path: /var/log/forewarn/records.jsonl
  # - elasticsearch:
  #     url: https://search.example.org:9200
  #     username: forewarn
  #     password: {file: /etc/forewarn/search.password}    # root:forewarn, mode 0640
