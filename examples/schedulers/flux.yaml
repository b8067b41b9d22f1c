# Draining through Flux. The service must run as the owner of the Flux instance.
# To put a node back: flux resource undrain NODE
model: /var/lib/forewarn/model
state_dir: /var/lib/forewarn/state
listen:
  syslog:
    - address: 127.0.0.1:5140
sinks:
  - file: {path: /var/log/forewarn/records.jsonl}

scheduler:
  drain_command: [flux, resource, drain, '{node}', '{reason}']
  nodes_command: [flux, resource, status, --no-header, '--format={nodelist}']
  drained_command: [flux, resource, status, --no-header, '--format={nodelist}', '--states=drain,exclude']
  drain: true
  dry_run: true                     # read the log for some weeks before you remove this line
  max_per_hour: 4
  max_nodes: 10
  max_percent: 2
