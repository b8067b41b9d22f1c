# An agent beside Fluent Bit and rsyslog on the same machine:
#   forewarn check --config forewarn.yaml --fluent-bit fluent-bit.conf
#   forewarn agent --config forewarn.yaml

# model: /var/lib/forewarn/model    # written by "forewarn train"; without it, the starter is used
timezone: UTC                       # of lines that name none
state_dir: /var/lib/forewarn/agent

# Root, the agent's own user and system accounts may send. A listener's allowed_users and allowed_groups add others.
listen:
  forward:
    - address: 127.0.0.1:24224
  syslog:
    - address: 127.0.0.1:5140

# "sudo forewarn status --link" signs a browser in to the status page. These need no sudo and no link:
# monitor:
#   admin_groups: [wheel]

sinks:
  - file:
      path: /var/log/forewarn/records.jsonl
