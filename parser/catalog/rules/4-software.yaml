# The kernel, jobs and file systems. A message that holds a program's name, a path or a target
# is named here, so that it is one phrase whatever it holds.
rules:
  - class: job
    label: error
    phrases:
      - ["* invoked oom-killer", "invoked oom-killer"]
      - - "Killed process # (*)"
        - "Killed process #"
      - "Out of memory: Kill process #"
      - "Memory cgroup out of memory"
      - "Out of memory (GS)"
      - ["DVS: lnet_mapuvm: *", "lnet_mapuvm: "]
      - "LNET: out of memory at *"
      - "oom-kill:constraint=*"
      - "oom_reaper: reaped process #"
      - "Detected # oom-kill event"
      - "slurm_load_partitions: Unable to contact slurm controller"
    match:
      - "Out of memory and no killable"
      - "Unable to contact slurm controller"
      - "UnkillableStep"
      - "TERMINATED AT * DUE TO JOB NOT ENDING WITH SIGNALS"
  - class: job
    phrases:
      - ["*: page allocation failure", "page allocation failure"]
      - "page allocation stalls for"
      - "* cpuset=* mems_allowed=*"
      - "Task in * killed as a result of limit of"
      - "Memory cgroup stats for *"
      - "fork rejected by pids controller"
      - "mem_cgroup_force_empty: memory usage of *"
    match: ["slurmstepd*error", "slurmd*error:"]

  - class: traps
    label: error
    phrases:
      - ["*[#]: segfault at *", "segfault at * ip "]
      - ["*[#] trap invalid opcode", "trap invalid opcode"]
      - ["*[#] trap divide error", "trap divide error"]
      - ["*[#] trap stack segment", "trap stack segment"]
      - ["*[#] trap int3", "trap int3"]
      - ["*[#] general protection ip:*", "general protection ip:", "general protection fault ip:"]
      - "general protection fault"
      - "invalid opcode: # ["
      - "divide error: # ["
      - "double fault"
    match: "^traps: "

  - class: panic
    label: error
    phrases:
      - - "BUG: unable to handle kernel NULL pointer dereference"
        - "kernel NULL pointer dereference"
      - - "BUG: unable to handle kernel paging request"
        - "unable to handle kernel paging request"
        - "BUG: unable to handle page fault"
      - ["Oops: # [*]", "Oops: #"]
      - ["BUG: soft lockup - CPU* stuck for #", "soft lockup - CPU"]
      - "Watchdog detected hard LOCKUP"
      - "BUG: Bad page state in process *"
      - "BUG: Bad page map in process *"
      - "BUG: Bad rss-counter state"
      - "BUG: scheduling while atomic"
      - "BUG: sleeping function called from invalid context"
      - "BUG: workqueue lockup"
      - "kernel BUG at *"
      - - "INFO: rcu_* detected stall on CPU"
        - "rcu_*detected stall"
        - "rcu_*detected expedited stall"
        - "RCU detected CPU * stall"
      - "kthread starved for # jiffies"
    match: ["^BUG: ", "list_del corruption", "list_add corruption"]
  - class: panic
    phrases:
      - ["WARNING: CPU: # PID: # at *", "^WARNING: at /"]
      - "NMI backtrace for cpu #"
      - "Sending NMI from CPU #"
  # A task may wait on anything, so this points to no class.
  - phrases: ["INFO: task * blocked for more than # seconds"]

  - class: filesystem
    label: error
    phrases:
      - ["DVS: verify_filesystem: error * encountered while mounting", "verify_filesystem: error"]
      - ["DVS: verify_filesystem: file system magic value", "verify_filesystem: file system magic value"]
      - ["DVS: read_clustered_super: no servers functioning properly", "no servers functioning properly"]
      - "LustreError: *ASSERTION("
      - "LustreError: * LBUG"
      - ["LustreError: * This client was evicted by *", "This client was evicted by *"]
    match:
      - "EXT#-fs error"
      - "XFS *Corruption"
      - "XFS *Shutting down filesystem"
      - "Remounting filesystem read-only"
      - "SQUASHFS error"
      - "Buffer I/O error"
      - "I/O error, dev "
  - class: filesystem
    phrases:
      - - "LustreError: * operation * failed with *"
        - "LustreError: * operation * to node * failed"
        - "LustreError: * The * operation failed with"
      - ["LustreError: *: Connection to MGS (at *) was lost", "Connection to MGS (at *) was lost"]
      - ["Lustre: *: Connection to * (at *) was lost", "Connection to * (at *) was lost", "Connection to service * was lost"]
      - ["Lustre: *: Connection restored to *", "Connection restored to *"]
      - ["Lustre: * Request sent has timed out for slow reply", "Request sent has timed out for slow reply"]
      - ["Lustre: * Request sent has timed out for sent delay", "Request sent has timed out for sent delay"]
      - ["Lustre: * Request sent has failed due to network error", "Request sent has failed due to network error"]
      - ["Lustre: Skipped # previous similar message", "Lustre: *Skipped # previous similar message"]
      - ["LustreError: Skipped # previous similar message", "LustreError: *Skipped # previous similar message"]
      - "LNet: * Dropping PUT from *"
      - "Lustre: Client * has started"
      - "Lustre: Server * is much newer than client version"
      - "Lustre: Unmounted *"
      - "Lustre: Evicted from * after server handle changed"
      - "DVS: file_node_up: adding *"
      - ["Lustre: * changed while waiting for the page_fault lock", "changed while waiting for the page_fault lock"]
      - ["(Filesystem_Test) WARNING: mkdir of * failed", "(Filesystem_Test) WARNING: mkdir"]
      - "mount returned error # for *"
      - "nfs: server * not responding"
    match: ["LustreError", "^Lustre: ", "^DVS: ", "(Filesystem_Test)"]
  # LNet serves both the file systems and the network.
  - phrases:
      - ["LNet: Skipped # previous similar message", "LNet: *Skipped # previous similar message"]
      - ["LNetError: Skipped # previous similar message", "LNetError: *Skipped # previous similar message"]

  # A node that fails a health check is still up, and may pass the next.
  - label: error
    match: ["FAILURES: (Admindown)", "Health check failed"]
