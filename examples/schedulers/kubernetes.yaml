# Cordoning Kubernetes nodes: running pods stay, and no new one is placed there. kubectl finds the cluster through
# KUBECONFIG or a pod's service account, whose rights are in kubernetes-role.yaml.
# To put a node back: kubectl uncordon NODE
model: /var/lib/forewarn/model
state_dir: /var/lib/forewarn/state
listen:
  syslog:
    - address: 127.0.0.1:5140
sinks:
  - file: {path: /var/log/forewarn/records.jsonl}

scheduler:
  drain_command: [kubectl, cordon, '{node}']
  nodes_command: [kubectl, get, nodes, --no-headers]
  drained_command: [kubectl, get, nodes, --no-headers, --field-selector=spec.unschedulable=true]
  drain: true
  dry_run: true                     # read the log for some weeks before you remove this line
  max_per_hour: 4
  max_nodes: 10
  max_percent: 2
