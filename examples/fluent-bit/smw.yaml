# Forewarn on the SMW of a Cray XE, XK or XC.
# docs/deploy.md explains each setting.

service:
  flush: 0.2
  daemon: off
  storage.path: /var/lib/fluent-bit/storage

plugins:
  - /usr/local/lib/forewarn/out_forewarn.so

pipeline:
  inputs:
    # p0-[0-9]* leaves out p0-current, a link through which every line would be read again.
    - name: tail
      tag: cray.smw
      path: /var/opt/cray/log/p0-[0-9]*/console-*,/var/opt/cray/log/p0-[0-9]*/messages-*,/var/opt/cray/log/p0-[0-9]*/consumer-*,/var/opt/cray/log/p0-[0-9]*/nhc-*
      exclude_path: '*.gz,*.bz2,*.xz'
      path_key: path
      offset_key: offset
      db: /var/lib/fluent-bit/smw.db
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
      # The SMW's zone: consumer records name none.
      timezone: Local
      # Until this names a model trained on your logs, the starter is used.
      # model: /var/lib/forewarn/model
