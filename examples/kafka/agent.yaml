# Run this on two or more hosts, with the same model on each. Kafka divides the nodes among them.
#   forewarn check --config agent.yaml
#   forewarn agent --config agent.yaml

# model: /var/lib/forewarn/model    # written by "forewarn train"; without it, the starter is used
state_dir: /var/lib/forewarn/agent
monitor: {address: 127.0.0.1:24280}

listen:
  kafka:
    brokers: [127.0.0.1:9092]
    topic: forewarn-lines

sinks:
  - elasticsearch:
      url: http://127.0.0.1:9200
      index: forewarn
