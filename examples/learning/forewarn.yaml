# An agent that keeps learning. It runs the learner by itself, so it needs forewarn-tf beside it or on the PATH.
#   forewarn agent --config forewarn.yaml
#   forewarn model status --config forewarn.yaml

# model: /var/lib/forewarn/model    # without it, the site learns its own from the starter
state_dir: /var/lib/forewarn/agent

learning:
  enabled: true
  auto_promote: false               # a better model waits for "forewarn model promote"
  every: 1h

listen:
  syslog:
    - address: 127.0.0.1:5140

sinks:
  - file:
      path: /var/log/forewarn/records.jsonl
