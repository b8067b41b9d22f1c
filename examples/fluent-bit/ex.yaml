# Forewarn beside ConMan and the central syslog of an HPE Cray EX.
# docs/deploy.md explains each setting.

service:
  flush: 0.2
  daemon: off
  storage.path: /var/lib/fluent-bit/storage

plugins:
  - /usr/local/lib/forewarn/out_forewarn.so

pipeline:
  inputs:
    # Only the name of a console file tells its node, so Path_Key is needed.
    - name: tail
      tag: cray.console
      path: /var/log/conman/console.*
      exclude_path: '*.gz,*.bz2,*.xz'
      path_key: path
      offset_key: offset
      db: /var/lib/fluent-bit/console.db
      read_from_head: on
      ignore_older: 2d
      refresh_interval: 5
      buffer_max_size: 1M
      skip_long_lines: on
      storage.type: filesystem

    # Wherever your syslog server writes the nodes' messages.
    - name: tail
      tag: cray.syslog
      path: /var/log/remote/*.log
      exclude_path: '*.gz,*.bz2,*.xz'
      path_key: path
      offset_key: offset
      db: /var/lib/fluent-bit/syslog.db
      read_from_head: on
      ignore_older: 2d
      refresh_interval: 5
      buffer_max_size: 1M
      skip_long_lines: on
      storage.type: filesystem

  outputs:
    - name: forewarn
      match: cray.*
      retry_limit: no_limits
      workers: 1
      state_dir: /var/lib/forewarn/plugin
      url: http://127.0.0.1:9200
      index: forewarn
      # The zone of ConMan's host: its times name none.
      timezone: Local
      # Until this names a model trained on your logs, the starter is used.
      # model: /var/lib/forewarn/model
