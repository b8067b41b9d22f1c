# What healthy nodes say all day.
passages:
  ldap-reconnect: {app: nscd, lines: ["nss_ldap: reconnected to LDAP server ldap://ldap.example.org:636 after 1 attempt"]}
  ldap-down:
    app: nscd
    lines:
      - "nss_ldap: failed to bind to LDAP server ldap://ldap.example.org:636: Can't contact LDAP server"
      - "nss_ldap: reconnecting to LDAP server (sleeping {1-8} seconds)..."
  job-start: {app: slurmd, lines: ["launch task {100000-999999}.{0-9} request from UID:{1000-60000} GID:{1000-60000} HOST:10.128.{0-63}.{1-254} PORT:{1024-65000}"]}
  job-end: {app: slurmstepd, lines: ["[{100000-999999}.{0-9}] done with job"]}
  job-limit: {app: slurmstepd, lines: ["error: *** JOB {100000-999999} ON {node} CANCELLED DUE TO TIME LIMIT ***"]}
  prolog: {lines: ["prolog: job {100000-999999} of {user} starts on {node}"]}
  epilog: {lines: ["epilog: looking for leftover processes in /dev/cpuset/slurm/uid_{1000-60000}/job_{100000-999999}"]}
  drop-caches: {lines: ["{program} ({1000-65000}): drop_caches: 3"]}
  cgroup-empty: {lines: ["WARNING: mem_cgroup_force_empty: memory usage of {4096-99999} bytes or ret 0 in cgroup: /slurm/uid_{1000-60000}/job_{100000-999999}/step_0/task_{0-63}"]}
  deprecated: {lines: ["slurmstepd ({1000-65000}): memory.force_empty is deprecated and will be removed."]}
  hugetlb: {lines: ["Using mlock ulimits for SHM_HUGETLB is deprecated"]}
  perf-rate: {lines: ["perf: interrupt took too long ({2500-9000} > {2000-2499}), lowering kernel.perf_event_max_sample_rate to {20000-79000}"]}
  xfs-mount: {lines: ["XFS (dm-{0-7}): Mounting Filesystem", "XFS (dm-{0-7}): Ending clean mount"]}
  unit-runs: {app: systemd, lines: ["Starting {=unit}...", "Started {=unit}."]}
  binary-changed: {lines: ["Lustre: {1000-65000}:0:(vvp_io.c:{700-1200}:vvp_io_fault_start()) binary [0x2000{x5}:0x{x4}:0x0] changed while waiting for the page fault lock"]}
  one-off: {lines: ["{daemon}: {verb} {adjective} {noun}"]}
  one-off-long: {lines: ["{daemon}: {verb} {noun} {1-9999} for {adjective} {noun}"]}
  login: {app: sshd, by: service, lines: ["Accepted publickey for {user} from 10.{0-255}.{0-255}.{1-254} port {1024-65000} ssh2"]}
  session: {app: sshd, by: service, lines: ["pam_unix(sshd:session): session opened for user {=user} by (uid=0)", "pam_unix(sshd:session): session closed for user {=user}"]}
  cron: {app: cron, by: service, lines: ["(root) CMD (/usr/lib64/sa/sa1 {1-9} 1)"]}
  clock: {app: ntpd, by: service, lines: ["synchronized to 10.3.1.{1-4}, stratum {2-4}"]}
  aprun: {app: aprun, by: service, lines: ["apid={1000000-9999999}, Starting, user={1000-60000}, batch_id={100000-999999}.sdb, cmd_line=\"aprun -n {1-4096} ./{program}\", num_nodes={1-128}"]}
  apsys: {app: apsys, by: service, lines: ["apid={1000000-9999999}, Finishing, user={1000-60000}, batch_id={100000-999999}.sdb, exit_code=0, exitcode_array=0, exitsignal_array=0"]}
  retry-handler: {app: cxi_rh, lines: ["RH: will close sct={1-4095} because it only saw NO_MATCHING_CONN Nacks"]}
  fork-rejected: {lines: ["cgroup: fork rejected by pids controller in /jobs/{10000-99999}"]}

# Each line of chatter is drawn by weight.
chatter:
  - {say: job-start, weight: 120}
  - {say: job-end, weight: 120}
  - {say: prolog, weight: 80}
  - {say: epilog, weight: 80}
  - {say: ldap-reconnect, weight: 50}
  - {say: unit-runs, weight: 30}
  - {say: drop-caches, weight: 30}
  - {say: job-limit, weight: 8}
  - {say: cgroup-empty, weight: 8}
  - {say: deprecated, weight: 4}
  - {say: hugetlb, weight: 3}
  - {say: perf-rate, weight: 2}
  - {say: xfs-mount, weight: 3}
  - {say: binary-changed, weight: 3}
  - {say: one-off, weight: 10}
  - {say: one-off-long, weight: 6}
  - {say: login, weight: 40}
  - {say: session, weight: 30}
  - {say: cron, weight: 30}
  - {say: clock, weight: 10}
  - {say: aprun, weight: 40, machine: xc}
  - {say: apsys, weight: 40, machine: xc}
  - {say: retry-handler, weight: 6, machine: ex}
  - {say: fork-rejected, weight: 2, machine: ex}
