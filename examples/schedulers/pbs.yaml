# Draining through PBS. The service's user must be a PBS Operator or Manager.
# To put a node back: pbsnodes -r -C '' NODE
model: /var/lib/forewarn/model
state_dir: /var/lib/forewarn/state
listen:
  syslog:
    - address: 127.0.0.1:5140
sinks:
  - file: {path: /var/log/forewarn/records.jsonl}

scheduler:
  drain_command: [/opt/pbs/bin/pbsnodes, -o, -C, '{reason}', '{node}']
  nodes: ['cn[001-512]']            # the hosts, as PBS names them
  drained_command: [/opt/pbs/bin/pbsnodes, -l]
  drain: true
  dry_run: true                     # read the log for some weeks before you remove this line
  max_per_hour: 4
  max_nodes: 10
  max_percent: 2
