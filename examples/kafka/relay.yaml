# An edge for a site whose logs are in Kafka already, in a topic that another program writes.
# Run it on two hosts: one reads the whole topic, and the other stands by.
#   forewarn agent --config relay.yaml
route_only: true
state_dir: /var/lib/forewarn/relay
monitor: {address: 127.0.0.1:24281}

listen:
  kafka:
    brokers: [127.0.0.1:9092]
    topic: site-logs
    group: forewarn-relay
    format: json
    fields: {message: message, host: hostname, time: timereported, app: tag}

sinks:
  - kafka:
      brokers: [127.0.0.1:9092]
      topic: forewarn-lines
