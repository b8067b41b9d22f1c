# The edge sees every line of the machine. It parses them, and keys each by its node. It has no model.
route_only: true
timezone: Local
state_dir: /var/lib/forewarn/edge
# node_maps: [/etc/forewarn/nodes.csv]    # needed where some lines name a node by its nid

sinks:
  - kafka:
      brokers: [127.0.0.1:9092]
      topic: forewarn-lines
      # tls: {ca_file: /etc/forewarn/kafka-ca.pem}
      # sasl: {mechanism: SCRAM-SHA-512, username: forewarn, password: {file: /etc/forewarn/kafka-password}}
