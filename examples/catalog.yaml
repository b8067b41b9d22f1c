# A site's own catalog. Use it with --catalog, or under "catalogs" in the configuration.
# Its rules come before the built-in ones, and the first rule that matches decides.
rules:
  # A node that has lost a GPU keeps logging but can run no job, so count it as failed.
  - match: ["NVRM: Xid (*): 79,", "GPU has fallen off the bus"]
    role: terminal
    unusable: true

  # Likewise a node that Cray's health checker takes out of service.
  - match: "FAILURES: (Admindown)"
    role: terminal
    unusable: true

  # Here only operators send this NMI, so it is a shutdown and no failure.
  - match: "Stop NMI detected"
    role: shutdown

  # A monitor of our own reports dead nodes, by name or by Slurm host list.
  - phrases: "nodewatch: {node} missed # heartbeats"
    role: down

  # One phrase whatever the pump is called, and a class of our own.
  - phrases: "coolant flow low on pump *"
    class: cooling
    label: error

  # Our prologue prints this before every job. The model need not see it.
  - match: "^site-prolog|"
    label: safe
