# Paging and draining, for the agent or the plugin. Try it with: forewarn check --config forewarn.yaml
system: theta
model: /var/lib/forewarn/model      # the starter's alerts page nobody and drain nothing
state_dir: /var/lib/forewarn/state
node_maps: [nodes.csv]              # Slurm says nid00001 where the console says c0-0c0s0n1

listen:
  syslog:
    - address: 127.0.0.1:5140
sinks:
  - file: {path: /var/log/forewarn/records.jsonl}

# Best first. An alert names the first that fits in its lead time. List only what your site can do.
actions:
  - {name: clone, seconds: 200}     # published figures run from 90 to 200 s
  - {name: checkpoint, seconds: 60}
  - {name: migrate, seconds: 24}    # live migration: 13 to 24 s
  - {name: drain, seconds: 0}

notify:
  - alertmanager: {url: http://127.0.0.1:9093}
  - webhook:
      url: http://127.0.0.1:8080/forewarn
      secret_header: X-Token
      secret: {env: FOREWARN_WEBHOOK_TOKEN}

silences:
  - {nodes: ['login*'], reason: another team watches these}
  - {nodes: [c3-0, 'nid[00010-00013]'], from: 2031-03-04 08:00, until: 2031-03-04 17:00, reason: blower swap}

feeds:
  - {format: smw-console, quiet_after: 2h}

slurm:
  path: /usr/bin
  conf_file: /etc/slurm/slurm.conf
  drain: true                       # the nodes of alerts, and those that are unusable
  drain_declining: false            # true: also those that are likely to fail within days
  dry_run: true                     # read the log for some weeks before you remove this line
  max_per_hour: 4
  max_nodes: 10
  max_percent: 5
  protected: ['nid[00016-00020]']
  # USR1 ends a job that does not handle it, so it goes only to jobs that ask:
  #   sbatch --comment=forewarn:checkpoint          to the job's steps
  #   sbatch --comment=forewarn:checkpoint=batch    to its batch script alone
  checkpoint_signal: USR1
  checkpoint_users: [climate]       # these users' jobs get it without asking,
  signal_batch_shell: true          # in the batch script as well as the steps
