# File systems.
rules:
  # A job's image or volume is not the node's own file system.
  - from: kernel
    class: filesystem
    label: error
    match:
      - "^XFS (loop*): *Shutting down"
      - "^XFS (loop*): *shut down"
      - "^XFS (nbd*): *Shutting down"
      - "^XFS (nbd*): *shut down"
      - "^XFS (rbd*): *Shutting down"
      - "^XFS (rbd*): *shut down"
      - "^EXT#-fs (loop*): Remounting filesystem read-only"
      - "^EXT#-fs (nbd*): Remounting filesystem read-only"
      - "^EXT#-fs (rbd*): Remounting filesystem read-only"
      - "^BTRFS info (device loop*): forced readonly"
      - "^BTRFS info (device nbd*): forced readonly"
      - "^BTRFS info (device rbd*): forced readonly"
  # A Cray XC node goes on to panic, and its console shows that.
  - from: kernel
    hosts: "c*-*c*s*n*"
    class: filesystem
    label: error
    match: ["^LustreError: *) LBUG$", "^LNetError: *) LBUG$"]
  # Somebody asked for this one.
  - from: kernel
    class: filesystem
    match: "^XFS (*detected at xfs_fs_goingdown"
  - from: kernel
    class: filesystem
    unusable: true
    match:
      - "^XFS (*): *Shutting down filesystem"
      - "^XFS (*): Filesystem has been shut down"
      - "^EXT#-fs (*): Remounting filesystem read-only"
      - "^BTRFS info (device *): forced readonly"
      - "^PANIC at *.c:#:{word}()"
      - "^PANIC: zfs: "
      - "Pool * has encountered an uncorrectable I/O failure and has been suspended"
      - "^LustreError: *) LBUG$"
      - "^LNetError: *) LBUG$"
  - from: kernel
    class: filesystem
    role: recovered
    match: "Pool * was suspended and is being resumed"

  - from: kernel
    class: filesystem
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
      - "^XFS (*): Filesystem has been shut down"
      - "^XFS (*): Metadata * detected at"
      - "^Aborting journal on device"
      - "^BTRFS: error (device"
      - "^BTRFS info (device *): forced readonly"
      - "^VERIFY*(*) failed"
      - "SQUASHFS error"
      - "Buffer I/O error"
      - "I/O error, dev "
  - from: kernel
    class: filesystem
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
      - "mount returned error # for *"
      - "nfs: server * not responding"
    match: ["LustreError", "^Lustre: ", "^DVS: "]
  - from: [kernel, xtnhc, xtcheckhealth]
    class: filesystem
    phrases: [["(Filesystem_Test) WARNING: mkdir of * failed", "(Filesystem_Test) WARNING: mkdir"]]
    match: "(Filesystem_Test)"
  # LNet serves both the file systems and the network.
  - from: kernel
    phrases:
      - ["LNet: Skipped # previous similar message", "LNet: *Skipped # previous similar message"]
      - ["LNetError: Skipped # previous similar message", "LNetError: *Skipped # previous similar message"]
