rules:
  - class: job
    label: error
    phrases:
      - "* invoked oom-killer"
