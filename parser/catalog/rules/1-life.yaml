# How a node's life ends and begins. A change to the first spelling of a phrase changes its id.
rules:
  # These quote what somebody typed, which may be a search for any line below.
  - phrases:
      - "PWD=* ; USER=* ; COMMAND=*"
      - "^(*) CMD (*)"
  - label: safe
    phrases: [["Invalid user * from *", "for invalid user "]]

  # Ends that an operator may have caused.
  - role: terminal
    operator: true
    phrases:
      - ["Stop NMI detected on CPU #", "Stop NMI detected"]
      - "Kernel panic - not syncing: Debug NMI"
      - "Kernel panic - not syncing: sysrq triggered crash"
    match: "Kernel panic - not syncing: *An NMI occurred"

  - role: terminal
    class: mce
    phrases:
      - "Kernel panic - not syncing: Fatal Machine check$"
      - ["L0SYSD_MCE: socket # core # bank # status *", "L0SYSD_MCE: socket"]
    match:
      - "Kernel panic - not syncing: *machine check"
      - "Kernel panic - not syncing: *MCE"
      - "Kernel panic - not syncing: *Memory failure"
      - "Kernel panic - not syncing: *broadcast exception handler"
  - role: terminal
    class: hardware
    phrases:
      - "Processor has catastrophic error"
      - "EXTERNAL_MCE_TOOL"
    match:
      - "Kernel panic - not syncing: *hardware error"
      - "Kernel panic - not syncing: NMI"
  - role: terminal
    class: job
    match:
      - "Kernel panic - not syncing: *Out of memory"
      - "Kernel panic - not syncing: *deadlocked on memory"
  - role: terminal
    class: filesystem
    phrases: "Kernel panic - not syncing: LBUG$"
    match:
      - "Kernel panic - not syncing: LBUG"
      - "Kernel panic - not syncing: VFS"
  - role: terminal
    class: panic
    phrases:
      - "Kernel panic - not syncing: Fatal exception in interrupt"
      - "Kernel panic - not syncing: Fatal exception$"
    match: "panic - not syncing"

  # Notices that other nodes are down.
  - role: down
    phrases:
      - - "WARNING: Node {node} ({nid}) is down and will not be checked"
        - "Node {node} is down and will not be checked"
      - - "ec_node_failed {nodes}"
        - "ec_node_failed*svc:{nodes}"
        - "ec_node_failed|src*|{nodes}"
        - "ec_node_failed{nodes}"
      - ["Nodes {node} not responding, setting DOWN", "Node {node} not responding, setting DOWN"]
      - "Node {node} unexpectedly rebooted"
      - "Heartbeat overdue # seconds for '{node}' (declared dead)"

  # Notices that do not prove a failure: they also follow a shutdown or a network fault.
  - role: mention
    phrases:
      - "cb_node_unavailable: node {node} found in unavailable event"
      - - "ec_node_unavailable {nodes}"
        - "ec_node_unavailable*svc:{nodes}"
        - "ec_node_unavailable|src*|{nodes}"
        - "ec_node_unavailable{nodes}"
      - "ec_heartbeat_stop{nodes}"
      - "LNet: Received down event for nid {nid}"
      - "DVS: file_node_down: removing {nodes}"
      - "Heartbeat overdue # seconds for '{node}' (might be dead)"
      - ["Nodes {node} not responding", "Node {node} not responding"]

  - role: up
    phrases:
      - ["Heartbeat restarted for '{node}'", "Heartbeat restarted for {node}"]
      - "Node {node} now responding"
      - "node {node} returned to service"

  # Only what a whole node prints. A user's systemd also says "Reached target Shutdown",
  # the initial RAM disk stops the basic targets, and any one service can be stopped alone.
  - role: shutdown
    label: safe
    phrases:
      - "Unloading nic compatibility device"
      - "bpmcd_exit:"
      - "System halted"
      - "reboot: Power down"
      - ["reboot: Restarting system", "^Restarting system$"]
      - "kexec_core: Starting new kernel"
    match:
      - "^Power down$"
      - "Switching to runlevel: 0"
      - "Switching to runlevel: 6"
      - "shutting down for system halt"
      - "shutting down for system reboot"
      - "The system is going down for * NOW"
      - "The system is going down NOW"
      - "The system will reboot now"
      - "The system will power off now"
      - "The system will halt now"
      - "System is powering down"
      - "System is rebooting"
      - "System is halting"
      - "Node reboot request *being processed"
      - "Stopped target *Multi-User"
      - "Stopping Multi-User System"
      - "Stopped target *Login Prompts"
      - "Reached target *System Shutdown"
      - "OK ] Reached target Shutdown"
      - "systemd[1]: Reached target Shutdown"
      - "systemd[1]: Shutting down$"
      - "Reached target *Unmount All Filesystems"
      - "Reached target *Final Step"
      - "Reached target *Late Shutdown Services"
      - "Reached target *Power-Off"
      - "Reached target *System Power Off"
      - "Reached target *Reboot$"
      - "Reached target *System Halt"
      - "systemd-shutdown[#]:"
      - "Syncing filesystems and block devices"
      - "Sending SIGTERM to remaining processes"

  - role: boot
    label: safe
    phrases:
      - - "^Linux version #"
        - "nid {nid}: Linux version #"
        - ": Linux version #"
        - "] Linux version #"
      - "Sending ec_node_info with boot code # (NODE_INFO_OS_BOOT) for nid {nid}"
      - "Wait4Boot: *"
      - "Start PXE over IPv#"
      - "Start HTTP Boot over IPv#"
      - "iPXE initialising devices"
      - ["^Kernel command line:", "^Command line: BOOT_IMAGE"]
      - "dracut-initqueue[#]"
    match:
      - "Booting the kernel"
      - "Booting Linux on physical CPU"
      - "EFI stub: "
      - "Freeing unused kernel "
      - "Running in initial RAM disk"
      - "Reached target *Initrd"
      - "Reached target *Switch Root"
      - "Startup finished in *(kernel)"

  - role: startup
    label: safe
    phrases:
      - "Sending ec_node_info with boot code * for nid {nid}"
      - ["LNet: Added LNI {nid}@gni [*]", "LNet: Added LNI {nid}@gni"]
      - "xtnhd has started"
      - "Boot_Check: Starting"
      - "SGI XPMEM kernel module"
      - "Lustre: Mounted *"
      - "Reached target *Multi-User System"
    match:
      - "running in system mode"
      - "Reached target *System Initialization"
      - "Reached target *Local File Systems"
      - "Reached target *Remote File Systems"
      - "Reached target *Network is Online"
  # The firmware at power-on, and the boot script that can wait many minutes for its mounts.
  - role: startup
    phrases: "ERROR: Type:#; Severity:{code}; Class:#; Subclass:*"
    match: "S01dvs: "
