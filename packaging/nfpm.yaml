# The .deb and the .rpm, from the tree that "make packages" lays out.
name: forewarn
version: ${VERSION}
version_schema: none
release: 1
arch: amd64
section: admin
maintainer: The Forewarn authors
license: Apache-2.0
description: |-
  Predicts the failure of a Cray's nodes from its logs
  The forewarn command, a service that runs its agent, and an output plugin
  for Fluent Bit. Training also needs the trainer bundle.
umask: 0o022

contents:
  - {src: bin/stage/usr/bin/forewarn, dst: /usr/bin/forewarn}
  - {src: bin/stage/usr/lib/forewarn, dst: /usr/lib/forewarn, type: tree}
  - {src: bin/stage/usr/lib/systemd/system/forewarn.service, dst: /usr/lib/systemd/system/forewarn.service}
  - {dst: /etc/forewarn, type: dir, file_info: {mode: 0o755}}
  - {src: packaging/forewarn.yaml, dst: /etc/forewarn/forewarn.yaml, type: config|noreplace, file_info: {mode: 0o644}}
  - {src: packaging/logrotate, dst: /etc/logrotate.d/forewarn, type: config|noreplace, file_info: {mode: 0o644}}
  - {src: bin/stage/usr/share/doc/forewarn, dst: /usr/share/doc/forewarn, type: tree}
  - {src: NOTICE, dst: /usr/share/doc/forewarn/copyright, packager: deb, file_info: {mode: 0o644}}
  - {src: bin/stage/usr/share/bash-completion/completions/forewarn, dst: /usr/share/bash-completion/completions/forewarn}
  - {src: bin/stage/usr/share/fish/vendor_completions.d/forewarn.fish, dst: /usr/share/fish/vendor_completions.d/forewarn.fish}
  - {src: bin/stage/usr/share/zsh/site-functions/_forewarn, dst: /usr/share/zsh/site-functions/_forewarn, packager: rpm}
  - {src: bin/stage/usr/share/zsh/site-functions/_forewarn, dst: /usr/share/zsh/vendor-completions/_forewarn, packager: deb}

scripts:
  postinstall: packaging/scripts/postinstall
  preremove: packaging/scripts/preremove
  postremove: packaging/scripts/postremove

overrides:
  deb:
    depends: [libc6 (>= 2.17), passwd]
  rpm:
    depends: [glibc >= 2.17, /usr/sbin/useradd]

# Old releases of rpm and dpkg read nothing newer than gzip.
deb:
  compression: gzip
rpm:
  compression: gzip
  buildhost: localhost
