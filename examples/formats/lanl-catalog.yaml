# The catalog for LANL's System 20, whose monitor reports each node's state. lanl.yaml loads it.
rules:
  - role: terminal
    phrases: "^node status not responding"

  - role: shutdown
    label: safe
    phrases:
      - "^action start halt (command #)"
      - "^node status configured out"

  - role: boot
    label: safe
    phrases:
      - "^action start boot (command #)"
      - "^action start risBoot (command #)"
      - "^action start bootGenvmunix (command #)"
      - "^action start wait (command #)"

  # The monitor also says this of a node that never went away.
  - role: startup
    label: safe
    phrases:
      - "^node status running"
      - "^node status active"

  - class: hardware
    label: error
    phrases:
      - "psu failure"
      - "fan failure"
      - "temphigh ambient=# threshold exceeded"
      - "detected a failed network connection"
      - "Component * is in the unavailable state"
